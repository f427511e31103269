//! Masks in the cache, in tiles and on the canvas.

use super::*;
use crate::filters::{Rows, Value};
use crate::pipeline::Overlay;
use crate::testing::{Pixels, engine, engines, export, masked};

const PARTS: [&str; 5] =
    ["radial", "linear", "-brush:strokes=0.1 0.5 1 0 0.2 0.2 0.7 0.6;0.05 0 1 1 0.5 0.5", "&!luminance", "color"];

fn editing(edit: &Edit, step: usize) -> ViewRequest {
    ViewRequest { editing: Some(step), dragging: true, ..request(edit, 400, 400, Zoom::Fit) }
}

#[test]
fn editing_a_mask_does_not_run_its_filter_again() {
    let (image, engine) = (Pixels::photo(200, 120, 1), &mut engine());
    // A blur does run again, because it mixes only the pixels that its mask selects.
    for step in ["exposure:ev=1", "unsharp", "saturation:vibrance=30,blend=screen"] {
        let edit = masked(image.edit(&["value-invert", step]), 1, &["radial"]);
        show(engine, &request(&edit, 400, 400, Zoom::Fit), 0);
        engine.wait_for_compiles();
        let rows = ran(&show(engine, &editing(&masked(edit, 1, &["radial:x=0.3"]), 2), 0).0.timings);
        let is_masks = |name: &str| ["radial", "mask", "blend", "to encoded"].contains(&name);
        assert!(!rows.is_empty() && rows.iter().all(|row| row[2..].split(" + ").all(is_masks)), "{step}: {rows:?}");
    }
}

#[test]
fn a_stroke_paints_one_layer_however_many_came_before() {
    let (image, engine) = (Pixels::photo(100, 60, 1), &mut engine());
    let mut edit = masked(image.edit(&["exposure:ev=1"]), 0, &["brush"]);
    let mut layers = |strokes: u32, points: usize| {
        let stroke = |index: u32| {
            [0.02, 0.5, 0.5, 0.0]
                .into_iter()
                .chain(vec![f64::from(index) / 600.0; 2 * if index == strokes { points } else { 4 }])
                .collect::<Vec<f64>>()
        };
        let rows = Value::Rows((0..=strokes).map(stroke).collect::<Rows>());
        edit.recipe.change_mask(0, |mask| mask.parts[0].values.set("strokes", rows).unwrap());
        ran(&show(engine, &editing(&edit, 1), 0).0.timings).iter().filter(|row| row.contains("brush")).count()
    };
    assert_eq!([layers(511, 2), layers(511, 3), layers(512, 2), layers(513, 2), layers(513, 3)], [17, 1, 2, 2, 1]);
}

#[test]
fn a_masked_step_is_the_same_in_tiles_and_alike_in_a_draft() {
    let steps = ["lens:distortion=30", "straighten:angle=3", "exposure:ev=1,blend=soft-light"];
    let (edit, engine) = (masked(Pixels::photo(301, 203, 1).edit(&steps), 2, &PARTS), &mut engine());
    let whole = export(engine, &edit);
    let smooth = masked(edit.clone(), 2, &PARTS[..3]);
    let [exact, draft] = [0, 1].map(|level| show(engine, &request(&smooth, 40, 40, Zoom::Fit), level).1);
    assert!(exact.iter().zip(&draft).map(|(a, b)| usize::from(a.abs_diff(*b))).sum::<usize>() < 2 * exact.len());
    engine.store.budget = 512 << 10;
    engine.clear();
    export(engine, &edit).assert_close(&whole, 0.0, "tiles");
}

#[test]
fn the_overlay_follows_later_geometry_and_clipping_is_marked() {
    let image = Pixels::from_fn(40, 20, |x, _| {
        [[0.0, 0.0, 0.0, 1.0], [0.5, 0.5, 0.5, 1.0], [0.5, 1.0, 0.5, 1.0]][x.min(2) as usize]
    });
    let edit = masked(image.edit(&["exposure", "orient:flip=horizontal"]), 0, &["linear:x0=0.4,x1=0.6,y0=0,y1=0"]);
    let pixels = |overlay, xs: [usize; 3]| {
        let view = show(&mut engine(), &ViewRequest { overlay, ..request(&edit, 40, 20, Zoom::Fit) }, 0).1;
        xs.map(|x| [view[4 * x], view[4 * x + 1], view[4 * x + 2]])
    };
    let [outside, inside, _] =
        pixels(Overlay { mask: Some(edit.recipe.steps[0].id), ..Overlay::default() }, [5, 30, 0]);
    assert!(outside[1] == 255 && inside[0] > inside[1] + 50, "{outside:?} {inside:?}");
    let [black, middle, bright] = pixels(Overlay { clipping: true, ..Overlay::default() }, [39, 38, 37]);
    assert!(black[2] == 255 && middle[0] == middle[2] && bright == [255, 0, 0], "{black:?} {middle:?} {bright:?}");
}

/// Small enough for Oclgrind, under which the test script also runs it.
#[test]
fn every_shape_of_the_masks_and_the_histogram_agrees() {
    let edit = masked(Pixels::photo(45, 21, 1).edit(&["exposure:ev=1,blend=hue"]), 0, &PARTS);
    let frames = engines().each_mut().map(|engine| {
        engine.fusion = false;
        let request = request(&edit, 45, 21, Zoom::Fit);
        let frame = engine.refine(&request, 0, &Watch::NONE).unwrap();
        (engine.pixels(&frame).to_vec(), frame.histogram.unwrap())
    });
    assert!(frames.iter().all(|frame| *frame == frames[0]));
}

#[test]
fn many_masks_stay_within_the_budget_and_are_computed_once() {
    const MASKS: usize = 100;
    const BUDGET: usize = 8 << 20;
    let mut edit = Pixels::photo(300, 200, 1).edit(&["exposure:ev=0.02"; MASKS]);
    for index in 0..MASKS {
        edit = masked(edit, index, &[&format!("radial:x={}", index as f64 / MASKS as f64)]);
    }
    let view = request(&edit, 150, 100, Zoom::Fit);
    let engine = &mut engine();
    engine.fusion = false;
    let expected = show(engine, &view, 0).1;
    engine.clear();
    engine.store.budget = BUDGET;
    // Slow enough that each tile has only a few of the view's pixels.
    engine.pace = crate::pipeline::pace::Pace::fixed(1e-3);
    let frame = engine.refine(&view, 0, &Watch::NONE).unwrap();
    assert!(engine.pixels(&frame) == expected && frame.timings.peak_bytes <= BUDGET);
    let histogram = frame.timings.of(RowKind::Kernel).find(|row| row.name == "histogram").unwrap();
    assert!(histogram.pixels <= 256 * 16, "the histogram should find the view in the cache");

    // Of all those results, the last is the one that a further step needs.
    edit.recipe.steps.push("value-invert".parse().unwrap());
    let timings = show(engine, &request(&edit, 150, 100, Zoom::Fit), 0).0.timings;
    let again: usize = timings.of(RowKind::Kernel).filter(|row| row.step() == 1).map(|row| row.pixels).sum();
    assert_eq!(again, 0);
}

#[test]
fn a_local_adjustments_range_is_evaluated_once_and_unnamed_masks_on_each_steps_input() {
    let image = Pixels::from_fn(2, 1, |x, _| if x == 0 { [0.9, 0.9, 0.9, 1.0] } else { [0.3, 0.3, 0.3, 1.0] });
    let mut edit = masked(image.edit(&["value-invert", "levels:output-black=1"]), 0, &["luminance:low=60,feather=0"]);
    edit.recipe.steps[1].mask = edit.recipe.steps[0].mask.clone();
    let reds = |edit: &Edit| {
        export(&mut engine(), edit).values.iter().map(|pixel| (pixel[0] * 10.0).round()).collect::<Vec<_>>()
    };
    // Inverted, the bright pixel has left the range.
    assert_eq!(reds(&edit), [1.0, 3.0]);
    for index in [0, 1] {
        edit.recipe.change_mask(index, |mask| mask.name = Some("Bright".to_owned()));
    }
    assert_eq!(reds(&edit), [10.0, 3.0]);
}
