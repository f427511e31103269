use super::*;
use crate::filters::Value;
use crate::pipeline::pace::Pace;
use crate::pipeline::{Error, View};
use crate::testing::{Pixels, engine, engines, export, to_encoded, to_linear};

#[test]
fn zoomed_out_it_is_the_export_scaled_down_in_linear_light() {
    let edit = Pixels::photo(1301, 203, 1).transparent().out_of_range().edit(&["unsharp"]);
    let mut engines = engines();
    for (engine, width) in [(0, 97), (0, 1200), (1, 97), (2, 650)] {
        let engine = &mut engines[engine];
        let file = export(engine, &edit);
        let (frame, pixels) = show(engine, &request(&edit, width, 500, Zoom::Fit), 0);
        let covered = |o: i32, from: i32, to: i32| {
            let [start, end] = [o, o + 1].map(|edge| f64::from(edge * from) / f64::from(to));
            (start as i32..end.ceil() as i32)
                .map(move |i| (i, (end.min(f64::from(i + 1)) - start.max(i.into())) / (end - start)))
        };
        for (index, got) in (0..).zip(pixels.chunks(4)) {
            let mut sum = [0.0; 4];
            for (y, tall) in covered(index / width, 203, frame.size.height) {
                for (x, wide) in covered(index % width, 1301, width) {
                    let [r, g, b, a] = file.at(x, y).map(|v| f64::from(v).clamp(0.0, 1.0));
                    let light = [to_linear(r), to_linear(g), to_linear(b), 1.0];
                    (0..4).for_each(|c| sum[c] += tall * wide * a * light[c]);
                }
            }
            let expected = [0, 1, 2].map(|c| if sum[3] > 0.0 { to_encoded(sum[c] / sum[3]) } else { 0.0 });
            let close =
                expected.iter().chain(&sum[3..]).zip(got).all(|(a, &b)| (a * 255.0 - f64::from(b)).abs() < 0.51);
            assert!(close, "pixel {index} of width {width}: {got:?}, not {expected:?}");
        }
    }
}

#[test]
fn a_slow_device_drafts_a_drag_and_then_refines_to_sharp_and_to_exact() {
    let edit = Pixels::photo(1200, 800, 2).edit(&["blur", "unsharp"]);
    let mut drag = ViewRequest { editing: Some(1), dragging: true, ..request(&edit, 290, 200, Zoom::Fit) };
    let engine = &mut engine();
    engine.pace = Pace::fixed(1e-7);
    assert_eq!(engine.respond(&drag).unwrap().timings.level, 0);

    engine.pace = Pace::fixed(2e-4);
    for sigma in [3.0, 4.0] {
        drag.edit.recipe.steps[0].set("sigma", Value::Number(sigma)).unwrap();
        let draft = engine.respond(&drag).unwrap();
        assert!(draft.timings.level > 2 && draft.size.width * 4 >= 290, "{:?}", draft.size);
    }
    let impatient = Watch { interrupted: &|| true, ..Watch::NONE };
    assert!(matches!(engine.refine(&drag, 2, &impatient), Err(Error::Interrupted)));
    let sharp = engine.refine(&drag, 3, &Watch::NONE).unwrap();
    assert_eq!((sharp.timings.level, sharp.size.width), (2, 290));
    let exact = engine.refine(&drag, 2, &Watch::NONE).unwrap();
    assert_eq!(exact.timings.level, 0);
    assert!(engine.pixels(&exact) == show(&mut crate::testing::engine(), &drag, 0).1);
}

#[test]
fn a_probe_reads_the_exports_unclamped_value() {
    let (edit, engine) = (Pixels::photo(90, 60, 3).edit(&["blur", "exposure:ev=3"]), &mut engine());
    let value = engine.probe(&request(&edit, 45, 30, Zoom::Fit), [71, 13], &Watch::NONE).unwrap();
    assert!(value == export(engine, &edit).at(71, 13) && value[..3].iter().any(|&v| v > 1.0));
}

#[test]
fn the_photo_is_centred_when_small_and_leaves_no_gap_when_large() {
    let (full, size) = (Size::new(400, 200), Size::new(100, 100));
    let placed = |zoom| View { size, zoom }.placement(full).corners();
    assert_eq!(placed(Zoom::Fit), [0, 25, 100, 75]);
    assert_eq!(placed(actual_size(200.0, 100.0)), [-150, -50, 250, 150]);
    assert_eq!(placed(Zoom::At { scale: 2.0, centre: [-50.0, 999.0] }), [0, -300, 800, 100]);
}
