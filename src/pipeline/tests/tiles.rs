use std::cell::Cell;

use super::*;
use crate::gpu::Site;
use crate::io::Depth;
use crate::pipeline::pace::Pace;
use crate::pipeline::{Error, Export};
use crate::plan::OutputTarget;
use crate::testing::{Pixels, engine, export, export_as};

const HARD_STACKS: [&[&str]; 7] = [
    &TEN_STEPS,
    &["blur:sigma=1", "canny:low=5,high=120,output=overlay", "blur:sigma=1", "canny"],
    &["local-contrast:radius=100", "unsharp"],
    &["blur:sigma=3", "pad:left=90,top=700,right=45,bottom=3,mode=wrap", "blur:sigma=4", "shuffle:order=rGba"],
    &["blur:sigma=60,radius=220"],
    &["blur:sigma=11", "unsharp:sigma=45,threshold=0", "tone:shadows=40", "sharpen:amount=50"],
    // Each link of its chain is also read at the end.
    &["blur:sigma=2", "wavelet-denoise:threshold=0.1"],
];

#[test]
fn a_small_budget_or_a_small_largest_buffer_changes_no_bit() {
    let image = Pixels::photo(640, 450, 1);
    for steps in HARD_STACKS {
        let edit = image.edit(steps);
        let view = request(&edit, 200, 150, Zoom::Fit);
        let (whole, seen) = (export(&mut engine(), &edit), show(&mut engine(), &view, 0).1);
        for (budget, max_buffer) in [(1 << 20, usize::MAX), (64 << 20, 512 << 10)] {
            let engine = &mut engine();
            (engine.store.budget, engine.max_buffer) = (budget, max_buffer);
            export(engine, &edit).assert_close(&whole, 0.0, steps);
            assert!(engine.store.peak <= budget && engine.store.budget == budget);
            assert!(show(engine, &view, 0).1 == seen, "{steps:?}");
        }
    }
}

#[test]
fn a_whole_image_pass_runs_once_however_tight_the_memory() {
    let (edit, engine) = (Pixels::photo(1280, 900, 1).edit(&["blur:sigma=4", "canny:output=overlay"]), &mut engine());
    let [tight, roomy] = [1 << 20, 512 << 20].map(|budget| {
        engine.store.budget = budget;
        engine.clear();
        let (_, timings) = export_as(engine, &edit, OutputTarget::rgba(Depth::U8)).unwrap();
        timings.of(RowKind::Kernel).find(|row| row.name == "join seams").unwrap().pixels
    });
    assert_eq!(tight, roomy);
}

#[test]
fn a_budget_that_cannot_do_is_a_message() {
    let engine = &mut engine();
    engine.store.budget = 1 << 10;
    let error = export_as(engine, &Pixels::photo(300, 200, 1).edit(&["blur:sigma=50"]), OutputTarget::rgba(Depth::U8))
        .err()
        .unwrap();
    assert!(error.to_string().contains("--memory"), "{error}");
}

#[test]
fn on_a_slow_device_launches_are_short_and_an_export_resumes_after_interruptions() {
    let edit = Pixels::photo(400, 300, 2).edit(&TEN_STEPS);
    let (whole, _) = export_as(&mut engine(), &edit, OutputTarget::rgba(Depth::F32)).unwrap();
    let engine = &mut engine();
    engine.pace = Pace::fixed(1e-3);
    // No launch is smaller than one work-group for each compute unit, and a GPU has too many for this small image.
    engine.gpu.device.compute_units = 1;
    let (checks, shares) = (Cell::new(0), Cell::new(0.0));
    let interrupted = || [2, 9, 40].contains(&checks.replace(checks.get() + 1));
    let progress = |share| assert!(shares.replace(share) < share);
    let watch = Watch { interrupted: &interrupted, progress: &progress, ..Watch::NONE };
    let mut export = Export::new(edit, OutputTarget::rgba(Depth::F32), Size::new(400, 300)).unwrap();
    let outcomes = [(); 4].map(|()| engine.export(&mut export, &watch));
    assert!(matches!(outcomes, [Err(Error::Interrupted), Err(Error::Interrupted), Err(Error::Interrupted), Ok(())]));
    let (raster, timings) = export.finish();
    assert!(raster.samples.bytes() == whole.samples.bytes() && shares.get() == 1.0);
    assert!(timings.of(RowKind::Kernel).all(|row| row.spans.len() > 2));
}

/// What the kernels computed, in pixels.
fn work(timings: &Timings) -> usize {
    timings.of(RowKind::Kernel).map(|row| row.pixels).sum()
}

#[test]
fn a_chain_of_wide_blurs_in_little_memory_costs_less_than_three_times_the_work() {
    // The halos add up to more than half of the photo, and the budgets hold two, one and a quarter of its buffers.
    let edit = Pixels::photo(432, 288, 1).edit(&["blur:sigma=5"; 12]);
    let (whole, roomy) = export_as(&mut engine(), &edit, OutputTarget::rgba(Depth::U16)).unwrap();
    let view = request(&edit, 200, 150, Zoom::Fit);
    let seen = show(&mut engine(), &view, 0).1;
    for budget in [4 << 20, 2 << 20, 512 << 10] {
        let engine = &mut engine();
        engine.store.budget = budget;
        let (raster, tight) = export_as(engine, &edit, OutputTarget::rgba(Depth::U16)).unwrap();
        assert!(raster.samples.bytes() == whole.samples.bytes() && tight.peak_bytes <= budget);
        assert!(work(&tight) < 3 * work(&roomy), "{budget}: {} against {}", work(&tight), work(&roomy));
        let (frame, pixels) = show(engine, &view, 0);
        assert!(pixels == seen && frame.timings.peak_bytes <= budget);
        assert!(work(&frame.timings) < 3 * work(&roomy), "{budget}: {} against {}", work(&frame.timings), work(&roomy));
    }
}

#[test]
fn the_next_photo_of_a_batch_takes_over_the_buffers_of_the_last() {
    let engine = &mut engine();
    let allocations = [1, 2].map(|seed| {
        engine.gpu.faults().inject(Site::Allocate, 0..0);
        export(engine, &Pixels::photo(200, 150, seed).edit(&["sharpen:amount=50"]));
        engine.recycle();
        engine.gpu.faults().calls(Site::Allocate)
    });
    assert!(allocations[0] > 0 && allocations[1] == 0, "{allocations:?}");
}
