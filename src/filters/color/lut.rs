use crate::filters::files::Files;
use crate::filters::{Context, FileKind, Filter, Kind, KnownAnswer, Param, Role, Values};
use crate::io::{Cube, Lookup};
use crate::plan::{Encoding, Graph, Image, Pass, Table, code};

const NONE: &str = "none";

pub static FILTER: Filter = Filter {
    name: "lut",
    title: "Colour lookup table",
    help: "Applies a look from a LUT file.",
    params: &[Param::new(
        "file",
        "File",
        Kind::File(&FileKind { none: NONE, noun: "a .cube file", extensions: &["cube"] }),
        "A 1D or 3D table that expects sRGB. Without one, nothing changes.",
    )],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer =
    KnownAnswer { settings: "", input: &[[0.1, 0.2, 1.5, 0.4]], expected: &[[0.1, 0.2, 1.5, 0.4]] };

/// The file's passes, which lack only their input.
static CUBES: Files<Vec<Pass>> = Files::new();

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    if values.text("file") == NONE {
        return Ok(image);
    }
    let passes = CUBES.get(values.text("file"), |path| {
        let Cube { curves, lattice } = Cube::open(path)?;
        let curves = curves.map(|curves| pass("1D lookup", "lut_curves", curves));
        Ok(curves.into_iter().chain(lattice.map(|lattice| pass("3D lookup", "lut_lattice", lattice))).collect())
    })?;
    Ok(passes.into_iter().fold(image, |image, pass| graph.apply(image, Encoding::Encoded, pass)))
}

fn pass(name: &'static str, function: &'static str, Lookup { size, domain: [low, high], values }: Lookup) -> Pass {
    let scale = [0, 1, 2, 2].map(|c| (size - 1) as f32 / (high[c] - low[c]));
    let pass = Pass::point(name, code!("color/lut"), function).arg(Table::new(values)).arg(size as i32);
    pass.arg([low[0], low[1], low[2], 0.0]).arg(scale).cost(3.0)
}
