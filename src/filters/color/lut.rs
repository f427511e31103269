use crate::filters::{Context, FileContent, FileKind, Filter, Kind, KnownAnswer, Param, Role, Values};
use crate::io::{Cube, Lookup};
use crate::plan::{Encoding, Graph, Image, Pass, Table, code};

static FILE: FileKind = FileKind {
    none: "none",
    noun: "a .cube, .3dl or HaldCLUT file",
    extensions: Cube::EXTENSIONS,
    content: FileContent::Lut,
};

pub static FILTER: Filter = Filter {
    name: "lut",
    title: "Colour lookup table",
    help: "Applies a look from a LUT file.",
    params: &[Param::new(
        "file",
        "File",
        Kind::File(&FILE),
        "A 1D or 3D table that expects sRGB. Without one, nothing changes.",
    )],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer =
    KnownAnswer { settings: "", input: &[[0.1, 0.2, 1.5, 0.4]], expected: &[[0.1, 0.2, 1.5, 0.4]] };

/// A file's tables, ready for planning.
pub struct Lut {
    /// They lack only their input.
    passes: Vec<Pass>,
    pub bytes: usize,
}

impl Lut {
    pub fn new(Cube { curves, lattice }: Cube) -> Self {
        let bytes = curves.iter().chain(&lattice).map(|lookup| size_of_val(&lookup.values[..])).sum();
        let curves = curves.map(|curves| pass("1D lookup", "lut_curves", curves));
        let lattice = lattice.map(|lattice| pass("3D lookup", "lut_lattice", lattice));
        Self { passes: curves.into_iter().chain(lattice).collect(), bytes }
    }
}

fn build(graph: &mut Graph, mut image: Image, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    if let Some(file) = FILE.file(values.text("file")) {
        for pass in &context.inputs.lut(&file)?.passes {
            image = graph.apply(image, Encoding::Encoded, pass.clone());
        }
    }
    Ok(image)
}

fn pass(name: &'static str, function: &'static str, Lookup { size, domain: [low, high], values }: Lookup) -> Pass {
    let scale = [0, 1, 2, 2].map(|c| (size - 1) as f32 / (high[c] - low[c]));
    let pass = Pass::point(name, code!("color/lut"), function).arg(Table::new(values)).arg(size as i32);
    pass.arg([low[0], low[1], low[2], 0.0]).arg(scale).cost(3.0)
}
