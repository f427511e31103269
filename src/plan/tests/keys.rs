use super::*;
use crate::plan::{Key, PixelFormat, Shape, Table, code};

fn key(graph: &Graph, node: Node) -> Key {
    graph.entries[node.0].key
}

#[test]
fn everything_that_decides_the_pixels_changes_the_key() {
    let (mut graph, photo) = start();
    let other_photo = graph.upload(&picture());
    let of = |kernel: Kernel| Pass::kernel("pass", kernel).input(photo);
    let plain = || of(kernel("one"));
    let passes = [
        ("nothing", plain()),
        ("another source with the same entry", of(kernel("two"))),
        ("an included source", of(kernel("one").including(Code::new("shared")))),
        ("another included source", of(kernel("one").including(Code::new("other")))),
        ("an entry", of(kernel("one").then("second"))),
        ("a constant", of(kernel("one").define("N", 1))),
        ("a constant's value", of(kernel("one").define("N", 2))),
        ("an argument", plain().arg(1)),
        ("an argument's value", plain().arg(2)),
        ("a table", plain().arg(Table::new([1.0, 2.0]))),
        ("a table's content", plain().arg(Table::new([1.0, 3.0]))),
        ("the size", plain().size(Size::new(4, 3))),
        ("the format", plain().format(PixelFormat::floats(1))),
        ("the input", Pass::kernel("pass", kernel("one")).input(other_photo)),
        ("a second input", plain().input(other_photo)),
        ("the inputs' order", Pass::kernel("pass", kernel("one")).input(other_photo).input(photo)),
        ("a point operation", Pass::point("pass", Code::new("one"), "entry").input(photo)),
        ("its function", Pass::point("pass", Code::new("one"), "other").input(photo)),
        ("its source", Pass::point("pass", Code::new("two"), "entry").input(photo)),
        ("its include", Pass::point("pass", Code::new("one"), "entry").including(Code::new("shared")).input(photo)),
    ];
    let mut seen = Vec::new();
    for (change, pass) in passes {
        let node = graph.add(pass);
        assert!(!seen.contains(&key(&graph, node)), "{change}");
        seen.push(key(&graph, node));
    }
}

#[test]
fn the_files_name_the_label_the_step_and_the_shape_do_not_change_the_key() {
    let (mut graph, photo) = start();
    let file = code!("geometry/orient");
    let first = graph.add(Pass::kernel("one", Kernel::new(file, "orient", SHAPES.square())).input(photo));
    let same_text = Kernel::new(Code::new(file.text), "orient", Shape::new([4, 4], [8, 8]));
    assert_eq!(add_in_step(&mut graph, 7, Pass::kernel("two", same_text).input(photo).cost(9.0)), first);
}

#[test]
fn a_changed_value_changes_the_keys_after_it_and_none_before() {
    let picture = picture();
    let keys = |value: f32| {
        let mut graph = Graph::new(SHAPES, 0);
        let photo = graph.upload(&picture);
        let before = graph.add(blur(photo, 1));
        let changed = graph.add(point("gain").input(before).arg(value));
        let after = graph.add(blur(changed, 2));
        [before, changed, after].map(|node| key(&graph, node))
    };
    assert_eq!(keys(1.0), keys(1.0));
    assert_eq!([0, 1, 2].map(|index| keys(1.0)[index] == keys(2.0)[index]), [true, false, false]);
}

#[test]
fn each_draft_level_has_keys_of_its_own() {
    let picture = picture();
    let [exact, half, quarter] = [0, 1, 2].map(|level| {
        let mut graph = Graph::new(SHAPES, level);
        let image = graph.source(&picture);
        assert_eq!(graph.size(image), SIZE.at_level(level));
        key(&graph, image.node)
    });
    assert!(exact != half && half != quarter && exact != quarter);
}
