//! The OpenCL C of one stage. It is made of embedded files, fixed names and integers. The only text from a user is a
//! kernel that they installed.

use super::pass::{Op, Scalar};
use super::{Arg, Code, Format, Graph, Kernel, Key, Node, Origin, Reach, Shape, code};

/// A run this long is bound by arithmetic, so each work item takes several pixels and shares its set-up among them.
const LONG_RUN: usize = 12;

#[derive(Clone)]
pub struct ProgramText {
    pub key: Key,
    pub source: String,
    pub entries: Vec<&'static str>,
    pub shape: Shape,
    pub origin: Option<Origin>,
}

/// The program for `run` (passes in order, the stage's own last), and the inputs that its kernels take.
pub(super) fn program(graph: &Graph, run: &[Node]) -> (ProgramText, Vec<(Node, Reach)>) {
    let root = run[run.len() - 1];
    let last = &graph.entries[root.0].pass;
    let mut point = Kernel::new(code!("plan/point"), "point", graph.shapes.each_pixel());
    if run.len() >= LONG_RUN && !graph.shapes.cpu {
        point.shape.tile[1] *= 8;
    }
    let (kernel, fused, inputs) = match &last.op {
        Op::Kernel(kernel) => (kernel, String::new(), last.inputs.clone()),
        Op::Gather(kernel) => {
            let (result, reach) = &last.inputs[0];
            let (text, inputs) = fused(graph, &run[..run.len() - 1], *result);
            (kernel, text, inputs.into_iter().map(|node| (node, reach.clone())).collect())
        }
        Op::Point { .. } | Op::Upload(_) => {
            let (text, inputs) = fused(graph, run, root);
            (&point, text, inputs.into_iter().map(|node| (node, Reach::POINT)).collect())
        }
    };
    let Shape { group, tile, .. } = kernel.shape;
    let constants = [
        ("CPU", graph.shapes.cpu.into()),
        ("NVIDIA", graph.shapes.nvidia.into()),
        ("GROUP_W", group[0]),
        ("GROUP_H", group[1]),
        ("TILE_W", tile[0]),
        ("TILE_H", tile[1]),
        ("CHANNELS", last.format.channels.into()),
    ];
    let mut source: String =
        constants.iter().chain(&kernel.defines).map(|(name, value)| format!("#define {name} {value}\n")).collect();
    source += &format!("#define SAMPLE {}\n", scalar(last.format));
    source += if kernel.origin.is_none() { code!("plan/prelude").text } else { "" };
    source += &fused;
    source.extend(kernel.code.iter().map(|code| code.text));
    let key = Key::of((Key::of_bytes(source.as_bytes()), &kernel.entries));
    (ProgramText { key, source, entries: kernel.entries.clone(), shape: kernel.shape, origin: kernel.origin }, inputs)
}

/// Defines `FUSED_PARAMS` and `FUSED_AT(x, y)`, which computes `result` through the point operations `run`.
fn fused(graph: &Graph, run: &[Node], result: Node) -> (String, Vec<Node>) {
    let passes = || run.iter().map(|node| &graph.entries[node.0].pass);
    let mut inputs: Vec<Node> = Vec::new();
    for node in passes().flat_map(|pass| &pass.inputs).map(|(node, _)| *node).chain([result]) {
        if !run.contains(&node) && !inputs.contains(&node) {
            inputs.push(node);
        }
    }
    let value = |node: Node| format!("v{}", inputs.iter().chain(run).take_while(|&&other| other != node).count());

    let (mut params, mut names, mut body) = (String::new(), String::new(), String::new());
    for (index, &node) in inputs.iter().enumerate() {
        let format = graph.format(node);
        let (scalar, channels, full) = (scalar(format), format.channels, format.full_scale());
        params += &format!(", INPUT({scalar}, in{index})");
        names += &format!(", in{index}, in{index}_box");
        body += &format!("    const float4 v{index} = LOAD{channels}({scalar}, in{index}, x, y, {full:?}f);\n");
    }
    let mut files: Vec<Code> = Vec::new();
    let mut count = 0;
    for (&node, pass) in run.iter().zip(passes()) {
        let Op::Point { code, function, positioned } = &pass.op else { continue };
        for file in code {
            if !files.contains(file) {
                files.push(*file);
            }
        }
        let mut call: Vec<String> = pass.inputs.iter().map(|(input, _)| value(*input)).collect();
        call.extend(positioned.then(|| "x, y".to_owned()));
        for arg in &pass.args {
            params += &format!(", {} arg{count}", declaration(arg));
            names += &format!(", arg{count}");
            call.push(format!("arg{count}"));
            count += 1;
        }
        body += &format!("    const float4 {} = {function}({});\n", value(node), call.join(", "));
    }
    let (files, result): (String, _) = (files.iter().map(|code| code.text).collect(), value(result));
    let text = format!(
        "{files}#define FUSED_PARAMS {params}\n\
         #define FUSED_AT(x, y) fused(x, y{names})\n\
         INLINE float4 fused(int x, int y FUSED_PARAMS) {{\n{body}    return {result};\n}}\n"
    );
    (text, inputs)
}

fn scalar(format: Format) -> &'static str {
    match format.scalar {
        Scalar::U8 => "uchar",
        Scalar::U16 => "ushort",
        Scalar::U32 => "uint",
        Scalar::F32 => "float",
    }
}

fn declaration(arg: &Arg) -> &'static str {
    match arg {
        Arg::Int(_) => "int",
        Arg::Int2(_) => "int2",
        Arg::Int4(_) => "int4",
        Arg::Float(_) => "float",
        Arg::Float4(_) => "float4",
        Arg::Table(_) => "TABLE",
    }
}
