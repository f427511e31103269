//! From the text of a user's `.cl` file to a filter, and from that to its pass.

use std::path::Path;
use std::sync::Arc;

use super::header::{Declared, Halo, Header};
use super::reads::reads_only_its_own_pixel;
use crate::filters::{Param, Registry, Value, Values};
use crate::plan::{Encoding, Graph, Image, Kernel, Key, Pass, Reach, Shape, Span, UserSource, code};

/// What the compiler calls the user's file. The real path stays out of the source.
pub(super) const MARKER: &str = "darkslide-user-source";

#[derive(Clone)]
pub struct UserKernel {
    pub name: String,
    pub title: String,
    pub help: String,
    pub params: Arc<[Param]>,
    pub source: Arc<UserSource>,
    encoding: Encoding,
    /// `None` if it may read anywhere.
    halo: Option<Halo>,
    keeps_alpha: bool,
    shows_non_finite: bool,
}

impl PartialEq for UserKernel {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.source.hash == other.source.hash
    }
}

impl std::fmt::Debug for UserKernel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)
    }
}

fn capitalized(name: &str) -> String {
    name[..1].to_uppercase() + &name[1..].replace(['-', '_'], " ")
}

/// The type `Params`, and the macros with which `user.cl` takes and passes on its values.
fn declarations(params: &[Declared]) -> String {
    let (mut fields, mut arguments, mut values) = (String::new(), String::new(), String::new());
    for (index, param) in params.iter().enumerate() {
        fields += &format!("#line {} \"{MARKER}\"\nfloat {};\n", param.line, param.name);
        arguments += &format!(", float value{index}");
        values += &format!(", value{index}");
    }
    format!(
        "typedef struct {{\nfloat darkslide_first;\n{fields}#line 1 \"darkslide\"\n}} Params;\n\
         #define DARKSLIDE_PARAMS {arguments}\n\
         #define DARKSLIDE_VALUES {{0.0f{values}}}\n"
    )
}

impl UserKernel {
    /// Reads the header. Only a device can say whether the rest compiles.
    pub fn parse(file: &Path, text: &str) -> Result<Arc<Self>, String> {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase().replace(' ', "-");
        let header =
            Header::parse(text, &stem).map_err(|(line, problem)| format!("{}:{line}: {problem}", file.display()))?;
        let source = UserSource {
            file: file.to_owned(),
            hash: Key::of_bytes(text.as_bytes()).hex(),
            declarations: declarations(&header.params),
            text: format!("#line 1 \"{MARKER}\"\n{text}\n"),
        };
        let param = |Declared { name, help, unit, number, .. }| Param {
            label: capitalized(&name).into(),
            name: name.into(),
            help: help.into(),
            unit: unit.into(),
            // Its author reads the same number in the kernel.
            is_shown_in_hundredths: false,
            ..Param::number("", "", number, "")
        };
        Ok(Arc::new(Self {
            title: header.title.unwrap_or_else(|| capitalized(&header.name)),
            name: header.name,
            help: header.help,
            params: header.params.into_iter().map(param).collect(),
            source: Arc::new(source),
            encoding: header.encoding,
            halo: header.halo.or(reads_only_its_own_pixel(text).then_some(Halo::Pixels(0))),
            keeps_alpha: header.keeps_alpha,
            shows_non_finite: false,
        }))
    }

    pub fn file(&self) -> &Path {
        &self.source.file
    }

    /// The kernel that is white where this one's result is not finite, and black elsewhere.
    pub fn showing_non_finite(&self) -> Arc<Self> {
        Arc::new(Self { shows_non_finite: true, ..self.clone() })
    }

    pub fn build(
        &self,
        graph: &mut Graph,
        image: Image,
        values: &Values,
        registry: &Registry,
    ) -> Result<Image, String> {
        if registry.is_stopped(&self.source.hash) {
            return Err(format!(
                "{} was running when Darkslide crashed or was stopped. Switch its step off and on to try it again",
                self.file().display()
            ));
        }
        let number = |(param, value): (&Param, &Value)| match *value {
            Value::Number(distance) if param.unit == "px" => graph.scaled(distance),
            Value::Number(number) => number,
            _ => 0.0,
        };
        let numbers: Vec<f64> = values.iter().map(number).collect();
        let halo = self.halo.map(|halo| match halo {
            Halo::Pixels(pixels) => pixels,
            Halo::Param(index) => numbers[index].abs().ceil() as i32,
        });
        let span = halo.map_or(Span::Whole, Span::Halo);
        // The guess is a kernel that reads all of its reach.
        let cost = 2.0 + 0.3 * (2.0 * halo.unwrap_or(1).min(16) as f32 + 1.0).powi(2);

        // A launch is at least one work-group, which must be short even if each pixel reads thousands of others.
        let shape = if graph.shapes.cpu { Shape::new([1, 1], [32, 2]) } else { graph.shapes.square() };
        let kernel = Kernel::new(code!("user/user"), "darkslide_user", shape);
        let image = graph.convert(image, self.encoding);
        let pass = Pass::kernel("your kernel", Kernel { user: Some(self.source.clone()), ..kernel })
            .reading(image, Reach::new(span, span))
            .cost(cost)
            .uneven(4.0)
            .arg(graph.size(image))
            .arg(graph.scaled(1.0))
            .arg(self.keeps_alpha)
            .arg(self.shows_non_finite);
        let pass = numbers.into_iter().fold(pass, Pass::arg);
        Ok(graph.derive(Image { opaque: image.opaque && self.keeps_alpha, ..image }, pass))
    }
}
