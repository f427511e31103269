use super::*;
use crate::filters::Value;
use crate::testing::{Pixels, engine, export};

/// The frame after `key` of the step numbered `step` moves to `value`.
fn after_moving(engine: &mut Engine, edit: &Edit, step: usize, key: &str, value: f64, zoom: Zoom) -> Timings {
    let mut view = ViewRequest { editing: Some(step), ..request(edit, 160, 100, zoom) };
    for _ in 0..2 {
        show(engine, &view, 0);
        engine.wait_for_compiles();
    }
    view.edit.recipe.steps[step - 1].set(key, Value::Number(value)).unwrap();
    show(engine, &view, 0).0.timings
}

#[test]
fn a_slider_runs_exactly_the_kernels_that_depend_on_it() {
    let (image, engine) = (Pixels::photo(400, 300, 1), &mut engine());
    let hysteresis = ["1 label cells", "1 cell rims", "1 join seams", "1 paint edges"];
    for (step, key, value, expected) in [
        ("unsharp", "gain", 2.0, &["1 unsharp"][..]),
        ("unsharp", "threshold", 0.1, &["1 unsharp"]),
        ("unsharp:sigma=8", "sigma", 9.0, &["1 blur columns", "1 blur rows", "1 unsharp"]),
        ("local-contrast", "strength", 50.0, &["1 local contrast"]),
        ("local-contrast", "radius", 50.0, &["1 window columns", "1 window rows", "1 local contrast"]),
        ("canny:sigma=1", "low", 20.0, &hysteresis),
        ("canny", "high", 99.0, &hysteresis),
        ("blur:sigma=9,space=encoded,opacity=0.5", "opacity", 0.6, &["1 blend"]),
    ] {
        assert_eq!(
            ran(&after_moving(engine, &image.edit(&[step]), 1, key, value, Zoom::Fit)),
            expected,
            "{step} {key}"
        );
    }
}

#[test]
fn a_growing_radius_does_not_run_the_steps_before_it() {
    let edit = Pixels::photo(900, 700, 1).edit(&["local-contrast", "blur:sigma=4"]);
    let timings = after_moving(&mut engine(), &edit, 2, "sigma", 9.0, actual_size(450.0, 350.0));
    assert_eq!(ran(&timings), ["2 blur columns", "2 blur rows"]);
}

#[test]
fn tiles_do_not_copy_a_cached_input_many_times_over() {
    let (edit, engine) = (Pixels::photo(900, 700, 1).edit(&["value-invert", "blur:sigma=9"]), &mut engine());
    // Slow enough that every frame is cut into tiles.
    engine.pace = crate::pipeline::pace::Pace::fixed(3e-4);
    let timings = after_moving(engine, &edit, 2, "sigma", 20.0, Zoom::Fit);
    assert!(timings.of(RowKind::Copy).map(|row| row.pixels).sum::<usize>() < 2 * 900 * 700);
}

#[test]
fn a_run_of_point_operations_is_one_kernel_that_splits_before_the_edited_step() {
    let steps = ["exposure:ev=1", "value-invert:opacity=0.5", "shuffle:order=gbra", "exposure:ev=-1", "value-invert"];
    let (edit, engine) = (Pixels::photo(200, 100, 1).edit(&steps), &mut engine());
    let timings = engine.time_export(&edit, &crate::plan::OutputTarget::rgba(crate::io::Depth::U8)).unwrap();
    assert_eq!(timings.of(RowKind::Kernel).map(|row| row.steps.clone()).collect::<Vec<_>>(), [[1, 2, 3, 4, 5]]);
    assert_eq!(ran(&after_moving(engine, &edit, 4, "ev", 0.5, Zoom::Fit)), ["4 exposure + value invert"]);
}

#[test]
fn fused_and_unfused_give_the_same_bits() {
    let long_run: Vec<&str> = ["exposure:ev=0.1,opacity=0.9", "value-invert", "shuffle:order=gBra"].repeat(8);
    for steps in [&TEN_STEPS[..], &long_run] {
        let (edit, engine) = (Pixels::photo(131, 77, 2).transparent().out_of_range().edit(steps), &mut engine());
        let fused = export(engine, &edit);
        engine.fusion = false;
        export(engine, &edit).assert_close(&fused, 0.0, steps);
    }
}

#[test]
fn undo_after_a_long_drag_and_switching_a_step_back_on_run_nothing() {
    let (edit, engine) = (Pixels::photo(300, 200, 3).edit(&["blur", "unsharp"]), &mut engine());
    let start = request(&edit, 200, 200, Zoom::Fit);
    show(engine, &start, 0);
    let mut drag = ViewRequest { editing: Some(1), dragging: true, ..start.clone() };
    let mut allocated = Vec::new();
    for sigma in 0..30 {
        drag.edit.recipe.steps[0].set("sigma", Value::Number(5.0 + f64::from(sigma) / 10.0)).unwrap();
        allocated.push(show(engine, &drag, 0).0.timings.allocated_bytes);
        engine.wait_for_compiles();
    }
    assert!(allocated[29] < allocated[3] + (64 << 10), "a drag should recycle its buffers: {allocated:?}");
    drag.dragging = false;
    let mut off = start.clone();
    off.edit.recipe.steps[1].enabled = false;
    for (request, cached) in [(&drag, true), (&start, true), (&off, false), (&start, true), (&drag, true)] {
        let timings = show(engine, request, 0).0.timings;
        assert!(ran(&timings).is_empty() && timings.of(RowKind::Upload).count() == 0);
        assert_eq!(timings.of(RowKind::Kernel).count() == 0, cached);
    }
}

#[test]
fn at_actual_size_only_the_view_and_its_halo_are_computed_and_a_pan_reuses_them() {
    let (edit, engine) = (Pixels::photo(900, 700, 4).edit(&["blur:sigma=10,space=encoded"]), &mut engine());
    let mut computed = |x, y| {
        let timings = show(engine, &request(&edit, 200, 100, actual_size(x, y)), 0).0.timings;
        timings.of(RowKind::Kernel).filter(|row| row.step() == 1).map(|row| row.pixels).collect::<Vec<_>>()
    };
    assert_eq!(computed(400.0, 300.0), [278 * 100, 200 * 100]);
    assert_eq!(computed(410.0, 300.0), [88 * 100, 10 * 100]);
    assert_eq!(computed(405.0, 300.0), [0; 0]);
}
