use super::*;
use crate::plan::{Arg, Key, PixelFormat, StageWork};

/// The point operations "a", "b" and "c", as steps 1 to 3.
fn three_steps(value: f32, change_b: impl Fn(Pass) -> Pass) -> (Graph, [Node; 3]) {
    let (mut graph, photo) = start();
    let a = add_in_step(&mut graph, 1, point("a").input(photo).arg(value));
    let b = add_in_step(&mut graph, 2, change_b(point("b").input(a).arg(2)));
    let c = add_in_step(&mut graph, 3, point("c").input(b).arg(3));
    (graph, [a, b, c])
}

fn program_key(stage: &Stage) -> Key {
    let StageWork::Run(text) = &stage.task else { panic!("{} is not a kernel", stage.name) };
    text.key
}

#[test]
fn a_run_of_point_operations_is_one_stage_with_their_arguments_in_order() {
    let (graph, [.., c]) = three_steps(1.0, |b| b);
    let stages = stages(graph, c, None);
    assert_eq!(names(&stages), ["upload", "a + b + c"]);
    assert_eq!(stages[1].steps, [1, 2, 3]);
    assert!(matches!(stages[1].args[..], [Arg::Float(1.0), Arg::Int(2), Arg::Int(3)]));
    let StageWork::Run(text) = &stages[1].task else { panic!("it should be a kernel") };
    for call in ["v1 = a(v0, arg0);", "v2 = b(v1, arg1);", "v3 = c(v2, arg2);", "return v3;"] {
        assert!(text.source.contains(call), "{call}");
    }
    assert_eq!(text.source.matches("// The point operations.").count(), 1);
}

#[test]
fn a_new_value_needs_no_new_program() {
    let [one, two] = [1.0, 2.0].map(|value| {
        let (graph, [.., c]) = three_steps(value, |b| b);
        program_key(&stages(graph, c, None)[1])
    });
    assert_eq!(one, two);
}

#[test]
fn with_fusion_off_each_step_is_a_stage() {
    let (graph, [.., c]) = three_steps(1.0, |b| b);
    assert_eq!(names(&lower(&graph.finish(c), Fusion::BetweenSteps, None)), ["upload", "a", "b", "c"]);
}

#[test]
fn a_run_is_cut_before_the_edited_step() {
    let (graph, [.., c]) = three_steps(1.0, |b| b);
    let stages = stages(graph, c, Some(2));
    assert_eq!(names(&stages), ["upload", "a", "b + c"]);
    assert_eq!(stages.iter().map(|stage| stage.settled).collect::<Vec<_>>(), [true, true, false]);
    assert_eq!(stages.iter().map(|stage| stage.frontier).collect::<Vec<_>>(), [None, Some(0), None]);
}

#[test]
fn the_edited_steps_input_is_kept_with_a_margin_that_covers_its_halo() {
    for (halo, margin) in [(3, 64), (64, 64), (65, 128)] {
        let (mut graph, [.., c]) = three_steps(1.0, |b| b);
        let blurred = add_in_step(&mut graph, 4, blur(c, halo));
        assert_eq!(stages(graph, blurred, Some(4))[1].frontier, Some(margin));
    }
}

#[test]
fn a_result_that_is_kept_or_narrow_or_read_twice_ends_its_run() {
    let (mut graph, [_, b, c]) = three_steps(1.0, |b| b);
    graph.keep(b);
    assert_eq!(names(&stages(graph, c, None)), ["upload", "a + b", "c"]);

    let (graph, [.., c]) = three_steps(1.0, |b| b.format(PixelFormat::BYTE));
    assert_eq!(names(&stages(graph, c, None)), ["upload", "a + b", "c"]);

    let (mut graph, [_, b, c]) = three_steps(1.0, |b| b);
    let blurred = add_in_step(&mut graph, 4, blur(c, 1));
    let mixed = add_in_step(&mut graph, 4, point("mix").input(b).input(blurred));
    let stages = stages(graph, mixed, None);
    assert_eq!(names(&stages), ["upload", "a + b", "c", "blur", "mix"]);
    assert_eq!(stages[4].inputs.iter().map(|(stage, _)| *stage).collect::<Vec<_>>(), [1, 3]);
}

#[test]
fn a_pass_that_nothing_reads_has_no_stage() {
    let (mut graph, photo) = start();
    graph.add(blur(photo, 1));
    let output = add_in_step(&mut graph, 1, point("a").input(photo));
    assert_eq!(names(&stages(graph, output, None)), ["upload", "a"]);
}

#[test]
fn a_long_run_is_cut_to_fit_the_arguments_that_opencl_promises() {
    let (mut graph, mut node) = start();
    for step in 1..=100 {
        node = add_in_step(&mut graph, step, point("a").input(node).matrix([[1.0; 3]; 3]));
    }
    let stages = stages(graph, node, None);
    assert!(stages.iter().flat_map(|stage| stage.steps.clone()).eq(1..=100));
    assert!(stages.len() < 20);
    for stage in stages {
        assert!(stage.args.iter().map(|arg| arg.bytes().len()).sum::<usize>() < 1024);
    }
}

#[test]
fn a_pass_that_replaces_another_steps_is_listed_under_both_and_changes_with_both() {
    for (editing, settled) in [(1, false), (2, true), (3, false)] {
        let (mut graph, photo) = start();
        let both = add_in_step(&mut graph, 3, blur(photo, 1).replacing(1, "soften"));
        let stage = stages(graph, both, Some(editing)).pop().unwrap();
        assert_eq!((stage.name.as_str(), stage.steps, stage.settled), ("soften + blur", vec![1, 3], settled));
    }
}
