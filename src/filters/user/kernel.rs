//! From a user's `.cl` file to a filter, and from that to its pass.

use std::path::Path;

use super::header::{Halo, Header};
use crate::filters::{Filter, Kind, Number, Param, Role, Value, Values};
use crate::plan::{Code, Encoding, Graph, Image, Kernel, Key, Origin, Pass, Reach, code};

/// What the compiler calls the user's file. The real path stays out of the source.
const MARKER: &str = "darkslide-user-source";
const LARGEST_FILE: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub struct UserKernel {
    pub origin: Origin,
    /// Before and after the kernel that calls it.
    code: [Code; 2],
    encoding: Encoding,
    halo: Halo,
    keeps_alpha: bool,
    reports: bool,
}

/// Steps in the history refer to every version that was ever loaded, and each is a few kilobytes.
fn forever(text: impl Into<String>) -> &'static str {
    text.into().leak()
}

/// The file's text, with its line ends and byte order mark evened out so that they do not change its hash.
pub fn read_source(file: &Path) -> Result<String, String> {
    let failed = |problem: String| format!("cannot read the kernel {}: {problem}", file.display());
    let metadata = file.metadata().map_err(|error| failed(error.to_string()))?;
    if !metadata.is_file() || metadata.len() > LARGEST_FILE {
        return Err(failed("it is not a text file of up to 1 MiB".to_owned()));
    }
    let text = String::from_utf8(std::fs::read(file).map_err(|error| failed(error.to_string()))?)
        .ok()
        .filter(|text| !text.contains('\0'));
    let text = text.ok_or_else(|| failed("it is not UTF-8 text".to_owned()))?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

pub fn hash(source: &str) -> String {
    Key::of_bytes(source.as_bytes()).hex()
}

fn capitalized(name: &str) -> &'static str {
    forever(name[..1].to_uppercase() + &name[1..].replace(['-', '_'], " "))
}

/// Reads the header. Only a device can say whether the rest compiles.
pub fn parse(file: &Path, source: &str) -> Result<&'static Filter, String> {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase().replace(' ', "-");
    let header =
        Header::parse(source, &stem).map_err(|(line, problem)| format!("{}:{line}: {problem}", file.display()))?;
    let fields: String = header
        .params
        .iter()
        .map(|param| format!("#line {} \"{MARKER}\"\nfloat {};\n", param.line, param.name))
        .collect();
    let list =
        |before: &str| (0..header.params.len()).map(|index| format!(", {before}value{index}")).collect::<String>();
    let declarations = format!(
        "typedef struct {{\nfloat darkslide_first;\n{fields}#line 1 \"darkslide\"\n}} Params;\n#define DARKSLIDE_PARAMS {}\n#define DARKSLIDE_VALUES {{0.0f{}}}\n",
        list("float "),
        list("")
    );
    let kernel = UserKernel {
        origin: Origin { file: forever(file.display().to_string()), hash: forever(hash(source)) },
        code: [declarations, format!("#line 1 \"{MARKER}\"\n{source}\n")].map(|text| Code::new(forever(text))),
        encoding: header.encoding,
        halo: header.halo,
        keeps_alpha: header.keeps_alpha,
        reports: false,
    };
    let params = header.params.into_iter().map(|param| {
        Param::number(
            forever(&param.name),
            capitalized(&param.name),
            Number { unit: forever(param.unit), ..param.number },
            forever(param.help),
        )
    });
    Ok(filter(
        forever(&header.name),
        header.title.map_or_else(|| capitalized(&header.name), forever),
        forever(header.help),
        Vec::from_iter(params).leak(),
        kernel,
    ))
}

fn filter(
    name: &'static str,
    title: &'static str,
    help: &'static str,
    params: &'static [Param],
    kernel: UserKernel,
) -> &'static Filter {
    Box::leak(Box::new(Filter { name, title, help, params, role: Role::User(Box::leak(Box::new(kernel))) }))
}

/// The filter that is white where this one's result is not finite, and black elsewhere.
pub fn reporting(of: &Filter) -> Option<&'static Filter> {
    Some(filter(of.name, of.title, of.help, of.params, UserKernel { reports: true, ..*of.user()? }))
}

/// The user's own line for a line of the whole program, if it is one of theirs.
fn own_line(program: &str, line: usize) -> Option<usize> {
    let before: Vec<&str> = program.lines().take(line.checked_sub(1)?).collect();
    let (since, mark) =
        before.iter().rev().enumerate().find_map(|(since, text)| Some((since, text.strip_prefix("#line ")?)))?;
    let (first, _) = mark.split_once(' ').filter(|(_, file)| file.contains(MARKER))?;
    Some(first.parse::<usize>().ok()? + since)
}

/// The log from compiling `program`, as `FILE:LINE:COLUMN: message` lines.
pub fn explain(origin: Origin, program: &str, log: &str) -> String {
    let place = |line: &str| {
        let (place, rest) = line.trim_start_matches("error: ").split_once(' ')?;
        let [column, number, file] = place.trim_end_matches(':').rsplitn(3, ':').collect::<Vec<_>>()[..] else {
            return None;
        };
        // NVIDIA's compiler ignores #line.
        let number = number
            .parse()
            .ok()
            .and_then(|number| if file.ends_with(MARKER) { Some(number) } else { own_line(program, number) })?;
        // An error inside a macro also says where that was spelt.
        let message = if rest.starts_with("<Spelling") { rest.split_once(">: ")?.1 } else { rest };
        let is_note = message.starts_with("note:") || message.starts_with("warning:");
        (!is_note).then(|| format!("{}:{number}:{column}: {}", origin.file, message.trim_start_matches("error: ")))
    };
    match log.lines().filter_map(place).collect::<Vec<_>>() {
        lines if lines.is_empty() => format!(
            "{}:1: it did not build. It must define float4 filter(Image image, int x, int y, Params p).\n{log}",
            origin.file
        ),
        lines => lines.join("\n"),
    }
}

impl UserKernel {
    pub fn build(&self, graph: &mut Graph, image: Image, values: &Values) -> Result<Image, String> {
        if super::is_stopped(self.origin.hash) {
            return Err(format!(
                "{} was running when Darkslide crashed or was stopped. Switch its step off and on to try it again",
                self.origin.file
            ));
        }
        let number = |(param, value): (&Param, &Value)| match (&param.kind, value) {
            (Kind::Number(Number { unit: "px", .. }), &Value::Number(distance)) => graph.scaled(distance),
            (_, &Value::Number(number)) => number,
            _ => 0.0,
        };
        let numbers: Vec<f64> = values.iter().map(number).collect();
        let halo = match self.halo {
            Halo::Pixels(pixels) => pixels,
            Halo::Param(index) => numbers[index].abs().ceil() as i32,
        };
        let kernel = Kernel::new(self.code[1], "darkslide_user", graph.shapes.square())
            .including(code!("user/user"))
            .including(self.code[0]);
        let image = graph.convert(image, self.encoding);
        let pass = Pass::kernel("your kernel", Kernel { origin: Some(self.origin), ..kernel })
            .reading(image, Reach::halo(halo, halo));
        // The guess is a kernel that reads all of its reach.
        let pass = pass
            .cost(2.0 + 0.3 * (2.0 * halo.min(16) as f32 + 1.0).powi(2))
            .arg(graph.size(image))
            .arg(graph.scaled(1.0));
        let pass = numbers.into_iter().fold(pass.arg(self.keeps_alpha).arg(self.reports), Pass::arg);
        Ok(graph.derive(Image { opaque: image.opaque && self.keeps_alpha, ..image }, pass))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_compilers_way_of_naming_a_line_leads_to_the_users() {
        let (origin, program) =
            (Origin { file: "a.cl", hash: "" }, format!("ours\nours\n#line 1 \"{MARKER}\"\none\ntwo\n"));
        for log in [
            format!("error: {MARKER}:2:8: oops"),
            "<kernel>:5:8: error: oops\nreturn a:1:2 ;\n<kernel>:1:1: note: here".to_owned(),
        ] {
            assert_eq!(explain(origin, &program, &log), "a.cl:2:8: oops");
        }
    }
}
