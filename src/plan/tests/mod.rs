//! Plans are data, so none of these tests opens a device.

mod fusion;
mod keys;
mod maps;
mod reach;
mod regions;

use super::{Code, Fusion, Graph, Kernel, Node, Pass, Picture, Reach, Shapes, Size, Stage, lower};

const SHAPES: Shapes = Shapes { cpu: true, nvidia: false, max_group: 1, local_bytes: 1 << 15 };
const SIZE: Size = Size::new(8, 6);

fn picture() -> Picture {
    Picture::of_floats(SIZE, &vec![[0.5; 4]; SIZE.pixels()])
}

/// A graph, and its upload of a new picture.
fn start() -> (Graph, Node) {
    let mut graph = Graph::new(SHAPES, 0);
    let upload = graph.upload(&picture());
    (graph, upload)
}

/// A point operation whose function has its name.
fn point(name: &'static str) -> Pass {
    Pass::point(name, Code::new("// The point operations.\n"), name)
}

fn kernel(source: &'static str) -> Kernel {
    Kernel::new(Code::new(source), "entry", SHAPES.each_pixel())
}

fn blur(input: Node, halo: i32) -> Pass {
    Pass::kernel("blur", kernel("// A blur.\n")).reading(input, Reach::halo(halo, halo)).arg(halo)
}

fn add_in_step(graph: &mut Graph, step: usize, pass: Pass) -> Node {
    graph.in_step(step, |graph| graph.add(pass))
}

fn stages(graph: Graph, output: Node, editing: Option<usize>) -> Vec<Stage> {
    lower(&graph.finish(output), Fusion::On, editing)
}

fn names(stages: &[Stage]) -> Vec<&str> {
    stages.iter().map(|stage| stage.name.as_str()).collect()
}
