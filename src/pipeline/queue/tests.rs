//! The queue on a real device. These count work and bytes, and depend on no timing.

use std::sync::atomic::{AtomicBool, Ordering};

use super::*;
use crate::filters::Value;
use crate::io::Depth;
use crate::pipeline::pace::Pace;
use crate::pipeline::{Edit, Engine, Export, RowKind, Timings, Watch, Zoom, percentile};
use crate::plan::{OutputTarget, Picture, Size};
use crate::testing::{Pixels, device, engine, export_as, recipe, request, show};

/// Slow enough that a small export takes several tiles of many slices each.
const SLOW: f64 = 1e-3;
const STEPS: [&str; 3] = ["exposure:ev=0.3", "blur:sigma=3", "value-invert"];

fn start(budget: usize) -> RenderQueue {
    let queue = RenderQueue::start(Settings { device: device(), memory: Some(budget) }, || {});
    // Or the work that is counted would depend on which programs were ready.
    queue.set_fusion(false);
    queue
}

fn with_engine<T>(queue: &RenderQueue, work: impl FnOnce(&mut Engine) -> T) -> T {
    queue.jobs(Priority::Interactive).run(Arc::default(), |engine, _| Ok(work(engine))).unwrap()
}

fn slow_down(queue: &RenderQueue) {
    with_engine(queue, |engine| engine.pace = Pace::fixed(SLOW));
}

fn wait_for_jobs(queue: &RenderQueue, count: usize) {
    while queue.worker.turns.job_count() < count {
        std::thread::yield_now();
    }
}

fn next_frame(queue: &RenderQueue) -> Shown {
    let frame = |message| match message {
        Message::After(shown) | Message::Before(shown) => Some(shown),
        Message::Failed(error, _) => panic!("{error}"),
        _ => None,
    };
    queue.messages.iter().find_map(frame).unwrap()
}

fn show_exact(queue: &mut RenderQueue, view: ViewId, request: &ViewRequest) -> Shown {
    let serial = queue.show_view(view, request.clone());
    loop {
        let shown = next_frame(queue);
        if shown.serial == serial && shown.frame.timings.level == 0 {
            return shown;
        }
    }
}

fn photo(seed: u64) -> ViewRequest {
    request(&Pixels::photo(300, 200, seed).edit(&STEPS), 300, 200, Zoom::Fit)
}

fn was_cached(timings: &Timings) -> bool {
    timings.of(RowKind::Upload).chain(timings.of(RowKind::Kernel)).next().is_none()
}

fn pixels_computed(timings: &Timings) -> usize {
    timings.of(RowKind::Kernel).map(|row| row.pixels).sum()
}

fn run_export(jobs: &Jobs, edit: &Edit, progress: impl Fn(f32)) -> Result<Export, Error> {
    let export = Export::new(edit.clone(), OutputTarget::rgba(Depth::U8), edit.outcome()?.full)?;
    jobs.export(export, Arc::default(), progress)
}

fn exported_alone(edit: &Edit) -> Vec<u8> {
    export_as(&mut engine(), edit, OutputTarget::rgba(Depth::U8)).unwrap().0.samples.bytes().to_vec()
}

/// Drags the first step's exposure, with a request always waiting, until `done` says so. Returns every frame's timings.
fn drag_until(queue: &mut RenderQueue, canvas: &ViewRequest, done: impl Fn(usize) -> bool) -> Vec<Timings> {
    let mut drag = ViewRequest { editing: Some(1), dragging: true, ..canvas.clone() };
    let mut frames = Vec::new();
    while !done(frames.len()) {
        for _ in 0..2 {
            drag.edit.recipe.steps[0].set("ev", Value::Number((queue.serial % 3000) as f64 / 1000.0)).unwrap();
            queue.show_view(ViewId::CANVAS, drag.clone());
        }
        frames.push(next_frame(queue).frame.timings);
    }
    frames
}

#[test]
fn an_export_and_a_thumbnail_finish_during_an_endless_drag_and_compute_nothing_twice() {
    let edit = Pixels::photo(400, 300, 1).edit(&STEPS);
    let alone = {
        let queue = start(64 << 20);
        slow_down(&queue);
        run_export(&queue.jobs(Priority::Export), &edit, |_| {}).unwrap().finish()
    };
    let mut queue = start(64 << 20);
    slow_down(&queue);
    let canvas = photo(2);
    drag_until(&mut queue, &canvas, |frames| frames == 2);
    let [exports, thumbnails] = [Priority::Export, Priority::Background].map(|priority| queue.jobs(priority));
    let export = std::thread::spawn(move || run_export(&exports, &edit, |_| {}));
    let thumbnail = std::thread::spawn(move || thumbnails.preview(photo(3), 0, Arc::default()));
    let frames = drag_until(&mut queue, &canvas, |_| export.is_finished() && thumbnail.is_finished());

    let (raster, timings) = export.join().unwrap().unwrap().finish();
    assert!(raster.samples.bytes() == alone.0.samples.bytes());
    assert_eq!(pixels_computed(&timings), pixels_computed(&alone.1));
    assert!(thumbnail.join().unwrap().unwrap().1 == show(&mut engine(), &photo(3), 0).1);
    assert!(frames.iter().all(|frame| frame.of(RowKind::Upload).count() == 0));
}

#[test]
fn a_frame_overtakes_an_export_in_the_middle_of_a_tile() {
    let queue = start(64 << 20);
    slow_down(&queue);
    let edit = Pixels::photo(200, 150, 1).edit(&["blur:sigma=3"]);
    let [exports, frames] = [Priority::Export, Priority::Frame].map(|priority| queue.jobs(priority));
    // Compiled beforehand, because a compile lets others past too.
    run_export(&exports, &edit, |_| {}).unwrap();
    let tile_is_done = AtomicBool::new(false);
    let frame = || frames.run(Arc::default(), |_, _| Ok(tile_is_done.load(Ordering::Relaxed)));
    let came_after_a_tile = std::thread::scope(|scope| {
        let export = |engine: &mut Engine, watch: &Watch<'_>| {
            let frame = scope.spawn(frame);
            wait_for_jobs(&queue, 2);
            let mut export = Export::new(edit.clone(), OutputTarget::rgba(Depth::U8), edit.picture.size())?;
            let progress = |_| tile_is_done.store(true, Ordering::Relaxed);
            engine.export(&mut export, &Watch { progress: &progress, ..*watch })?;
            Ok(frame)
        };
        exports.run(Arc::default(), export).unwrap().join().unwrap().unwrap()
    });
    assert!(!came_after_a_tile);
}

#[test]
fn a_frame_does_not_wait_behind_a_refinement_that_is_stuck_in_the_queue() {
    let mut queue = start(64 << 20);
    slow_down(&queue);
    let ahead = queue.jobs(Priority::Refinement);
    let [started, done] = [(); 2].map(|()| AtomicBool::new(false));
    let endless = |engine: &mut Engine, watch: &Watch<'_>| {
        started.store(true, Ordering::Relaxed);
        while !done.load(Ordering::Relaxed) {
            watch.turn.unwrap().pause(engine);
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        scope.spawn(|| ahead.run(Arc::default(), endless));
        while !started.load(Ordering::Relaxed) {
            std::thread::yield_now();
        }
        let levels = [1, 2].map(|seed| {
            queue.show_view(ViewId::CANVAS, photo(seed));
            let level = next_frame(&queue).frame.timings.level;
            wait_for_jobs(&queue, 2);
            level
        });
        done.store(true, Ordering::Relaxed);
        assert!(levels.iter().all(|&level| level > 0), "both should be drafts: {levels:?}");
    });
}

#[test]
fn going_back_to_a_photo_runs_nothing_and_two_can_show_at_once() {
    let mut queue = start(64 << 20);
    let photos = [photo(1), photo(2)];
    for request in &photos {
        assert!(!was_cached(&show_exact(&mut queue, ViewId::CANVAS, request).frame.timings));
    }
    assert!(was_cached(&show_exact(&mut queue, ViewId::CANVAS, &photos[0]).frame.timings));

    let views = [ViewId(7), ViewId(8)];
    for (view, request) in views.into_iter().zip(&photos) {
        queue.show_view(view, request.clone());
    }
    let mut frames = [next_frame(&queue), next_frame(&queue)];
    frames.sort_by_key(|shown| shown.serial);
    for ((shown, view), request) in frames.iter().zip(views).zip(&photos) {
        assert!(shown.view == view && was_cached(&shown.frame.timings));
        assert!(bytemuck::cast_slice::<u32, u8>(&shown.pixels) == show(&mut engine(), request, 0).1);
    }
}

#[test]
fn a_photo_that_was_prefetched_runs_no_step_when_it_is_shown() {
    let mut queue = start(64 << 20);
    let next = photo(1);
    queue.jobs(Priority::Background).preview(next.clone(), 0, Arc::default()).unwrap();
    let timings = show_exact(&mut queue, ViewId::CANVAS, &next).frame.timings;
    assert_eq!(timings.of(RowKind::Upload).count(), 0);
    assert!(timings.of(RowKind::Kernel).all(|row| row.name == "histogram"));
}

#[test]
fn work_on_other_photos_stays_within_the_budget_and_does_not_evict_the_canvas() {
    const BUDGET: usize = 10 << 20;
    let mut queue = start(BUDGET);
    let canvas = photo(0);
    show_exact(&mut queue, ViewId::CANVAS, &canvas);
    // They stay decoded, so only the budget can push them out.
    let others: Vec<ViewRequest> = (1..12).map(photo).collect();
    for other in &others {
        let (frame, _) = queue.jobs(Priority::Background).preview(other.clone(), 0, Arc::default()).unwrap();
        assert!(frame.timings.peak_bytes <= BUDGET);
    }
    let large = Pixels::photo(900, 700, 1).edit(&STEPS);
    assert!(run_export(&queue.jobs(Priority::Export), &large, |_| {}).unwrap().finish().1.peak_bytes <= BUDGET);

    assert!(was_cached(&show_exact(&mut queue, ViewId::CANVAS, &canvas).frame.timings));
    let mut changed = canvas.clone();
    changed.edit.recipe.steps.pop();
    let timings = show_exact(&mut queue, ViewId::CANVAS, &changed).frame.timings;
    assert!(timings.of(RowKind::Kernel).all(|row| row.step() == 0), "the earlier steps should be cached too");
}

#[test]
fn photos_that_the_program_has_dropped_leave_the_device_however_large_the_budget() {
    let mut queue = start(1 << 30);
    let mut allocated = Vec::new();
    for index in 0..40 {
        // Each has a size of its own, so that no buffer can be reused.
        let request = request(&Pixels::photo(400 - 5 * index, 200, 1).edit(&STEPS), 400, 200, Zoom::Fit);
        allocated.push(show_exact(&mut queue, ViewId::CANVAS, &request).frame.timings.allocated_bytes);
    }
    assert!(allocated.iter().all(|&bytes| bytes <= 2 * allocated[0]), "{allocated:?}");
}

#[test]
fn an_export_that_needs_most_of_the_budget_gets_it() {
    let edit = Pixels::photo(640, 450, 1).edit(&["blur:sigma=1", "canny:output=overlay"]);
    let fits = |budget: &usize| {
        let mut engine = Engine::open(&Settings { device: device(), memory: Some(*budget) }).unwrap();
        engine.fusion = false;
        export_as(&mut engine, &edit, OutputTarget::rgba(Depth::U8)).is_ok()
    };
    let least = (1..).map(|steps| steps << 17).find(fits).unwrap();
    let (raster, timings) = run_export(&start(least).jobs(Priority::Export), &edit, |_| {}).unwrap().finish();
    assert!(raster.samples.bytes() == exported_alone(&edit) && timings.peak_bytes <= least);
}

#[test]
fn a_paused_export_survives_an_emptied_cache_and_a_change_of_device() {
    let queue = start(64 << 20);
    slow_down(&queue);
    // Wide enough that cutting it is cheap with any device's kernels.
    let edit = Pixels::photo(3200, 150, 1).edit(&STEPS);
    let exports = queue.jobs(Priority::Export);
    let tiles = std::cell::Cell::new(0);
    let export = std::thread::scope(|scope| {
        // After the first and the third tile, a more urgent job joins the queue.
        let progress = |_| {
            let disturb = match tiles.replace(tiles.get() + 1) {
                0 => Engine::clear,
                2 => |old: &mut Engine| *old = engine(),
                _ => return,
            };
            let frames = queue.jobs(Priority::Frame);
            scope.spawn(move || {
                frames.run(Arc::default(), |engine, _| {
                    disturb(engine);
                    Ok(())
                })
            });
            wait_for_jobs(&queue, 2);
        };
        run_export(&exports, &edit, progress)
    });
    assert!(tiles.get() > 3);
    assert!(export.unwrap().finish().0.samples.bytes() == exported_alone(&edit));
}

#[test]
fn a_job_that_panics_fails_alone() {
    let mut queue = start(64 << 20);
    let result: Result<(), Error> = queue.jobs(Priority::Interactive).run(Arc::default(), |_, _| panic!("on purpose"));
    assert!(matches!(result, Err(Error::Stopped)));
    show_exact(&mut queue, ViewId::CANVAS, &photo(1));
}

#[test]
fn dropping_the_queue_stops_a_running_job_and_refuses_later_ones() {
    let queue = start(64 << 20);
    let jobs = queue.jobs(Priority::Export);
    let edit = Pixels::photo(100, 100, 1).edit(&STEPS);
    let started = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let endless = scope.spawn(|| {
            jobs.run(Arc::default(), |_, watch| {
                started.store(true, Ordering::Relaxed);
                while !(watch.interrupted)() {
                    std::thread::yield_now();
                }
                Ok(())
            })
        });
        while !started.load(Ordering::Relaxed) {
            std::thread::yield_now();
        }
        drop(queue);
        endless.join().unwrap().unwrap();
    });
    assert!(matches!(run_export(&jobs, &edit, |_| {}), Err(Error::Stopped)));
}

/// Prints the time from a request to its pixels on a 24-megapixel photo, alone and while exports run without a break.
#[test]
#[ignore = "a benchmark: run it in release, with --nocapture"]
fn print_drag_latency_beside_an_export() {
    const FRAMES: usize = 300;
    let steps =
        ["exposure:ev=0.3", "blur:sigma=1", "local-contrast", "unsharp:sigma=2", "blur:sigma=8", "value-invert"];
    let sample = || Edit::new(Picture::new(crate::document::sample(Size::new(6000, 4000))), recipe(&steps));
    let mut queue = RenderQueue::start(Settings { device: device(), memory: None }, || {});
    let on_cpu = with_engine(&queue, |engine| engine.shapes.cpu);
    let canvas =
        if on_cpu { request(&sample(), 1280, 800, Zoom::Fit) } else { request(&sample(), 3840, 2160, Zoom::Fit) };
    let exported = sample();
    let exports = queue.jobs(Priority::Export);
    let time_export = || run_export(&exports, &exported, |_| {}).unwrap().finish().1.wall_ms;
    show_exact(&mut queue, ViewId::CANVAS, &canvas);
    drag_until(&mut queue, &canvas, |frames| frames == 10);
    with_engine(&queue, Engine::wait_for_compiles);
    show_exact(&mut queue, ViewId::CANVAS, &canvas);
    time_export();
    println!("{}", with_engine(&queue, |engine| engine.device().to_string()));
    println!("an export alone: {:.0} ms", time_export());

    let mut drag = ViewRequest { editing: Some(1), dragging: true, ..canvas };
    let mut measure = |name: &str, may_stop: &dyn Fn() -> bool| {
        let mut latencies = Vec::new();
        while latencies.len() < FRAMES || !may_stop() {
            drag.edit.recipe.steps[0].set("ev", Value::Number((queue.serial % 3000) as f64 / 1000.0)).unwrap();
            let serial = queue.show_view(ViewId::CANVAS, drag.clone());
            let shown = std::iter::repeat_with(|| next_frame(&queue)).find(|shown| shown.serial == serial).unwrap();
            latencies.push(shown.asked.elapsed().as_secs_f64() * 1e3);
        }
        let [median, p95, most] = [0.5, 0.95, 1.0].map(|share| percentile(latencies.iter().copied(), share));
        println!("a drag {name}: median {median:.1} ms, p95 {p95:.1} ms, at most {most:.1} ms");
    };
    measure("alone", &|| true);
    let dragging = AtomicBool::new(true);
    let first_export_ms = std::sync::OnceLock::new();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while dragging.load(Ordering::Relaxed) {
                let _ = first_export_ms.set(time_export());
            }
        });
        measure("beside exports", &|| first_export_ms.get().is_some());
        dragging.store(false, Ordering::Relaxed);
    });
    println!("an export beside the drag: {:.0} ms", first_export_ms.wait());
}
