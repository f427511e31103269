//! The OpenCL C of one stage. It is made of embedded files, fixed names and integers. The only text from a user is a
//! kernel that they installed.

use std::sync::Arc;

use super::pass::{Op, Scalar};
use super::{Arg, Code, Graph, Kernel, Key, Node, PixelFormat, Reach, Shape, UserSource, code};

/// A run that costs this many copies is bound by arithmetic, so each work item takes several pixels and shares its
/// set-up among them.
const COSTLY_RUN: f32 = 10.0;

#[derive(Clone)]
pub struct ProgramText {
    pub key: Key,
    pub source: String,
    pub entries: Vec<&'static str>,
    pub shape: Shape,
    pub user: Option<Arc<UserSource>>,
}

/// The program for `run` (passes in order, the stage's own last), and the inputs that its kernels take.
pub(super) fn program(graph: &Graph, run: &[Node]) -> (ProgramText, Vec<(Node, Reach)>) {
    let last_node = run[run.len() - 1];
    let last = &graph.entries[last_node.0].pass;
    match &last.op {
        Op::Kernel(kernel) => (text(graph, kernel, "", last.format), last.inputs.clone()),
        Op::Gather(kernel) => {
            let (gathered, reach) = &last.inputs[0];
            let fused = Fused::new(graph, &run[..run.len() - 1], *gathered);
            let inputs = fused.inputs.iter().map(|(node, _)| (*node, reach.clone())).collect();
            (text(graph, kernel, &fused.source, last.format), inputs)
        }
        Op::Point { .. } | Op::Upload(_) => {
            let mut kernel = Kernel::new(code!("plan/point"), "point", graph.shapes.each_pixel());
            let cost: f32 = run.iter().map(|node| graph.entries[node.0].pass.cost).sum();
            if cost >= COSTLY_RUN && !graph.shapes.cpu {
                kernel.shape.tile[1] *= 8;
            }
            let fused = Fused::new(graph, run, last_node);
            (text(graph, &kernel, &fused.source, last.format), fused.inputs)
        }
    }
}

/// The constants, the prelude, the fused point operations and the kernel's own files, in that order.
fn text(graph: &Graph, kernel: &Kernel, fused: &str, output: PixelFormat) -> ProgramText {
    let Shape { group, tile, .. } = kernel.shape;
    let constants = [
        ("CPU", graph.shapes.cpu.into()),
        ("NVIDIA", graph.shapes.nvidia.into()),
        ("GROUP_W", group[0]),
        ("GROUP_H", group[1]),
        ("TILE_W", tile[0]),
        ("TILE_H", tile[1]),
        ("CHANNELS", output.channels.into()),
    ];
    let mut source: String =
        constants.iter().chain(&kernel.defines).map(|(name, value)| format!("#define {name} {value}\n")).collect();
    source += &format!("#define SAMPLE {}\n", scalar(output));
    source += kernel.user.as_ref().map_or(code!("plan/prelude").text, |user| &user.declarations);
    source += fused;
    source.extend(kernel.code.iter().map(|code| code.text));
    source += kernel.user.as_ref().map_or("", |user| &user.text);
    let key = Key::of((Key::of_bytes(source.as_bytes()), &kernel.entries));
    ProgramText { key, source, entries: kernel.entries.clone(), shape: kernel.shape, user: kernel.user.clone() }
}

/// A run of point operations as one function.
struct Fused {
    /// Defines `FUSED_PARAMS`, which a kernel adds to its own, and `FUSED_AT(x, y)`, which computes one pixel.
    source: String,
    /// The passes outside the run that it reads, in the order of the parameters.
    inputs: Vec<(Node, Reach)>,
}

impl Fused {
    /// The function that computes `result`, which is the last of `run` or, if that is empty, is only loaded.
    fn new(graph: &Graph, run: &[Node], result: Node) -> Self {
        let loaded = loaded_inputs(graph, run, result);
        let mut lookups: Vec<(Node, Reach)> = Vec::new();
        for node in run {
            lookups.extend(graph.entries[node.0].pass.inputs.iter().filter(|(_, reach)| !reach.is_point()).cloned());
        }
        // The loaded inputs are v0, v1 and so on, and the run's own results follow.
        let variable = |node: Node| {
            let index = loaded.iter().chain(run).take_while(|&&other| other != node).count();
            format!("v{index}")
        };
        // The function's parameters, the same as a call's arguments, and its statements.
        let mut params = String::new();
        let mut names = String::new();
        let mut body = String::new();

        for (index, &node) in loaded.iter().enumerate() {
            let format = graph.format(node);
            let scalar = scalar(format);
            params += &format!(", INPUT({scalar}, in{index})");
            names += &format!(", in{index}, in{index}_box");
            let load = format!("LOAD{}({scalar}, in{index}, x, y, {:?}f)", format.channels, format.full_scale());
            body += &format!("    const float4 v{index} = {load};\n");
        }
        for (index, (node, _)) in lookups.iter().enumerate() {
            params += &format!(", INPUT({}, lookup{index})", scalar(graph.format(*node)));
            names += &format!(", lookup{index}, lookup{index}_box");
        }

        let mut files: Vec<Code> = Vec::new();
        let mut lookup_count = 0;
        let mut arg_count = 0;
        for &node in run {
            let pass = &graph.entries[node.0].pass;
            let Op::Point { code, function, positioned } = &pass.op else { continue };
            for file in code {
                if !files.contains(file) {
                    files.push(*file);
                }
            }
            let mut call: Vec<String> = Vec::new();
            for (input, reach) in &pass.inputs {
                if reach.is_point() {
                    call.push(variable(*input));
                } else {
                    call.push(format!("lookup{lookup_count}, lookup{lookup_count}_box"));
                    lookup_count += 1;
                }
            }
            if *positioned {
                call.push("x, y".to_owned());
            }
            for arg in &pass.args {
                params += &format!(", {} arg{arg_count}", declaration(arg));
                names += &format!(", arg{arg_count}");
                call.push(format!("arg{arg_count}"));
                arg_count += 1;
            }
            body += &format!("    const float4 {} = {function}({});\n", variable(node), call.join(", "));
        }

        let files: String = files.iter().map(|code| code.text).collect();
        let result = variable(result);
        let source = format!(
            "{files}#define FUSED_PARAMS {params}\n\
             #define FUSED_AT(x, y) fused(x, y{names})\n\
             INLINE float4 fused(int x, int y FUSED_PARAMS) {{\n{body}    return {result};\n}}\n"
        );
        Self { source, inputs: loaded.into_iter().map(|node| (node, Reach::POINT)).chain(lookups).collect() }
    }
}

/// The passes outside the run of which it reads the pixel that it writes.
fn loaded_inputs(graph: &Graph, run: &[Node], result: Node) -> Vec<Node> {
    let all = run.iter().flat_map(|node| &graph.entries[node.0].pass.inputs);
    let read = all.filter(|(_, reach)| reach.is_point()).map(|(input, _)| *input);
    let mut inputs = Vec::new();
    for node in read.chain([result]) {
        if !run.contains(&node) && !inputs.contains(&node) {
            inputs.push(node);
        }
    }
    inputs
}

fn scalar(format: PixelFormat) -> &'static str {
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
