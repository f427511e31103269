//! What every filter must do. A new one gets these by being in the registry.

use std::collections::HashMap;

use fastrand::Rng;

use super::*;
use crate::filters::{self, Filter, Kind, Role, Value};
use crate::io::Depth;
use crate::pipeline::self_test;
use crate::plan::{Fusion, Graph, OutputTarget, Stage, StageWork, lower};
use crate::recipe::{Recipe, Step};
use crate::testing::{Pixels, engine, engines, export, export_as, random_step};

/// Every filter, or those that `DARKSLIDE_FILTERS` names, with commas between.
fn chosen() -> Vec<&'static Filter> {
    let named = |names: String| names.split(',').map(|name| filters::built_in(name).unwrap()).collect();
    std::env::var("DARKSLIDE_FILTERS").map_or_else(|_| filters::all(), named)
}

/// Each with random numbers of its own, so that a new filter changes no other's test.
fn seeded(seed: u64) -> impl Iterator<Item = (&'static Filter, Rng)> {
    let random =
        move |filter: &Filter| Rng::with_seed(xxhash_rust::xxh3::xxh3_64_with_seed(filter.name.as_bytes(), seed));
    chosen().into_iter().map(move |filter| (filter, random(filter)))
}

/// The stages of the edit's export.
fn stages(engine: &Engine, edit: &Edit) -> Vec<Stage> {
    let mut graph = Graph::new(engine.shapes, 0);
    let image = edit.recipe.build(&mut graph, &edit.picture, &edit.inputs).unwrap();
    lower(&graph.into_probe(image), Fusion::On, None)
}

fn known_step(filter: &Filter) -> Step {
    self_test::known_step(filter, filter.known_answer()).unwrap()
}

fn edit_of(image: &Pixels, steps: Vec<Step>) -> Edit {
    Edit::new(image.picture(), Recipe::new(steps))
}

#[test]
fn tiled_equals_whole() {
    let photo = Pixels::photo(301, 203, 1);
    for (seed, engine) in (10..).zip(&mut engines()) {
        let opaque = seeded(seed).map(|case| (case, photo.clone()));
        for ((filter, mut random), image) in opaque.chain(seeded(!seed).map(|case| (case, photo.clone().transparent())))
        {
            let edit = edit_of(&image, vec![random_step(filter, &mut random)]);
            engine.store.budget = 256 << 20;
            let whole = export(engine, &edit);
            // An arc's or a spot's pixels cannot be had in parts. Either budget is less than the image in floats.
            let is_mapped =
                stages(engine, &edit).iter().flat_map(|stage| &stage.inputs).any(|(_, reach)| reach.is_mapped());
            engine.store.budget = 512 << 10;
            engine.clear();
            let needs_more = is_mapped && export_as(engine, &edit, OutputTarget::rgba(Depth::F32)).is_err();
            let budget = if needs_more { 900 << 10 } else { 512 << 10 };
            engine.store.budget = budget;
            engine.clear();
            export_as(engine, &edit, OutputTarget::rgba(Depth::U8))
                .unwrap_or_else(|error| panic!("{:?}: {error}", edit.recipe));
            engine.clear();
            export(engine, &edit).assert_close(&whole, 0.0, &edit.recipe);
            assert!(engine.store.peak <= budget);
        }
    }
}

#[test]
fn neighbouring_warps_are_the_same_in_tiles() {
    let image = Pixels::photo(301, 203, 1).transparent();
    let stacks: [&[&str]; 2] = [
        &["lens:distortion=-70,red=100,blue=-100", "straighten:angle=4", "perspective:vertical=40,horizontal=-20"],
        &["perspective:horizontal=70", "orient:turn=270", "crop:top=9", "straighten:angle=30", "lens:distortion=100"],
    ];
    for engine in &mut engines() {
        for steps in stacks {
            let edit = image.edit(steps);
            engine.store.budget = 256 << 20;
            let whole = export(engine, &edit);
            engine.store.budget = 512 << 10;
            engine.clear();
            export(engine, &edit).assert_close(&whole, 0.0, steps);
        }
    }
}

#[test]
fn a_view_at_actual_size_is_that_crop_of_the_export() {
    let (image, engine) = (Pixels::photo(301, 203, 2).transparent(), &mut engine());
    for (filter, mut random) in seeded(2) {
        let edit = edit_of(&image, vec![random_step(filter, &mut random)]);
        let (file, _) = export_as(engine, &edit, OutputTarget::rgba(Depth::U8)).unwrap();
        engine.clear();
        for centre in [[0.0, 0.0], [150.0, 99.0], [171.0, 88.0], [999.0, 999.0]] {
            let (frame, pixels) = show(engine, &request(&edit, 97, 61, actual_size(centre[0], centre[1])), 0);
            let row = |y: i32| {
                &file.samples.bytes()[(y * file.width as i32 + frame.rect.x0) as usize * 4..]
                    [..frame.rect.xs().len() * 4]
            };
            assert!(frame.rect.ys().flat_map(row).eq(&pixels), "{:?} at {centre:?}", edit.recipe);
        }
    }
}

#[test]
fn cached_equals_cold_after_random_edits_pans_and_evictions() {
    let (mut random, image) = (Rng::with_seed(3), Pixels::photo(260, 170, 3));
    let (warm, cold) = (&mut engine(), &mut engine());
    // Unfused, so that each new combination is not one more compile.
    (warm.fusion, cold.fusion, warm.store.budget) = (false, false, 6 << 20);
    let mut edit = edit_of(&image, Vec::new());
    for _ in 0..80 {
        let steps = &mut edit.recipe.steps;
        let (at, filter) = (random.usize(..=steps.len()), chosen()[random.usize(..chosen().len())]);
        let has_room = steps.len() < 5;
        match (random.u8(..6), steps.get_mut(at)) {
            (0, Some(step)) => step.enabled = !step.enabled,
            (1, Some(step)) => *step = random_step(step.built_in().unwrap(), &mut random),
            (2, Some(_)) => drop(steps.remove(at)),
            (3 | 4, _) if has_room => steps.insert(at, random_step(filter, &mut random)),
            _ => {}
        }
        while edit.outcome().is_err() {
            edit.recipe.steps.pop();
        }
        let zoom = if random.bool() { Zoom::Fit } else { actual_size(random.f64() * 260.0, random.f64() * 170.0) };
        let plain = request(&edit, 150, 110, zoom);
        let edited = ViewRequest { editing: Some(at + 1), dragging: random.bool(), ..plain.clone() };
        let level = random.u32(..4).saturating_sub(1);
        cold.clear();
        assert!(show(warm, &edited, level).1 == show(cold, &plain, level).1, "{:?}", edit.recipe);
    }
}

/// The steps whose kernels ran.
fn steps_run(timings: &Timings) -> Vec<usize> {
    timings.of(RowKind::Kernel).flat_map(|row| row.steps.clone()).collect()
}

#[test]
fn moving_a_parameter_runs_its_own_step_and_those_after_and_none_before() {
    const MOVED: usize = 3;
    let image = Pixels::photo(200, 120, 4);
    let view = |edit: &Edit| ViewRequest { editing: Some(MOVED), ..request(edit, 400, 400, Zoom::Fit) };
    let engine = &mut engine();
    let mut mistakes = Vec::new();
    for (filter, mut random) in seeded(4) {
        let mut edit = image.edit(&["blur", "exposure:ev=1", "value-invert"]);
        let steps_before = Edit { recipe: Recipe::new(edit.recipe.steps[..MOVED - 1].to_vec()), ..edit.clone() };
        // With no colour channel to change, no setting would show.
        let step = Step { channels: filters::Channels::ALL, ..random_step(filter, &mut random) };
        edit.recipe.steps.insert(MOVED - 1, step);
        let has_passes = stages(engine, &edit).iter().any(|stage| stage.steps.contains(&MOVED));
        let mut has_run = false;
        for (param, _) in edit.recipe.steps[MOVED - 1].settings() {
            engine.clear();
            // Moving a crop is a pan: what it uncovers runs unless it has been seen. And no run of point
            // operations is cut at a step that does nothing yet, so its input has no buffer of its own.
            if edit.recipe.steps[MOVED - 1].moves_pixels() || !has_passes {
                show(engine, &request(&steps_before, 400, 400, Zoom::Fit), 0);
            }
            let (_, before) = show(engine, &view(&edit), 0);

            let value = match &*param.name {
                // Random steps leave it at normal. This mode changes the picture even if the filter does not.
                "blend" => Value::Text("multiply".to_owned()),
                name => random_step(filter, &mut random).setting(name).unwrap().1,
            };
            let mut moved = edit.clone();
            moved.recipe.steps[MOVED - 1].set(&param.name, value).unwrap();
            let (frame, after) = show(engine, &view(&moved), 0);

            let steps = steps_run(&frame.timings);
            let case = format!("{} {}: {:?}", filter.name, param.name, ran(&frame.timings));
            // A development acts before the other steps, wherever it stands.
            let may_run_all = matches!(filter.role, Role::Develop { .. }) && after != before;
            if !may_run_all && steps.iter().any(|&step| step < MOVED) {
                mistakes.push(format!("an earlier step ran for {case}"));
            }
            if after != before && !steps.contains(&(MOVED + 1)) {
                mistakes.push(format!("the later step did not run for {case}"));
            }
            assert_eq!(frame.timings.of(RowKind::Upload).count(), 0, "{case}");
            has_run |= after != before && steps.contains(&MOVED);
        }
        if !has_run {
            mistakes.push(format!("no setting of {} ran a kernel of its step and changed the picture", filter.name));
        }
    }
    assert!(mistakes.is_empty(), "{mistakes:#?}");
}

#[test]
fn extreme_values_on_awkward_images_give_finite_results() {
    let wild = [[f32::MAX, -f32::MAX, 1e-40, 1.0], [1e-40, -1.0, -1e30, 1e-40], [0.0; 4], [-1.0, 1e20, 0.0, 3.0]];
    let wild = Pixels::from_fn(13, 7, |x, y| wild[((x + y) % 4) as usize]);
    let images =
        [Pixels::photo(1, 1, 5), Pixels::photo(37, 1, 5), Pixels::photo(13, 7, 5).transparent().out_of_range(), wild];
    let engine = &mut engine();
    engine.fusion = false;
    let params = seeded(5)
        .flat_map(|(filter, mut random)| filter.params.iter().map(move |param| (filter, param, random.fork())));
    for (filter, param, mut random) in params {
        let values = match param.kind {
            Kind::Number(number) => number.legal.map(Value::Number).to_vec(),
            Kind::Choice(choices) => choices.iter().map(|&choice| Value::Text(choice.into())).collect(),
            _ => vec![param.default()],
        };
        for (value, image) in values.iter().flat_map(|value| images.iter().map(move |image| (value, image))) {
            let mut edit = image.edit(&["value-invert", "blur"]);
            // Beside other values that are in use, since many defaults switch a filter off.
            let others =
                if Step::new(filter).moves_pixels() { Step::new(filter) } else { random_step(filter, &mut random) };
            edit.recipe.steps.insert(0, others);
            edit.recipe.steps[0].set(&param.name, value.clone()).unwrap();
            // Geometry may be refused, as a crop outside the image is, or make gigabytes of a pixel.
            if edit.recipe.steps[0].moves_pixels()
                && !edit.outcome().is_ok_and(|image| image.full.pixels() < 10_000_000)
            {
                continue;
            }
            let finite = export(engine, &edit).values.as_flattened().iter().all(|v| v.is_finite());
            assert!(finite, "{} {}={value} on {} pixels", filter.name, param.name, image.values.len());
        }
    }
}

/// The manual's table of drafts: by how many 8-bit levels one may differ from the result on average, by filter.
fn stated_draft_errors() -> HashMap<&'static str, f64> {
    let (_, section) = include_str!("../../../docs/filters.md").split_once("## Drafts").unwrap();
    let rows = section.lines().skip_while(|line| !line.starts_with("|---")).skip(1);
    let mut errors = HashMap::new();
    for row in rows.take_while(|line| line.starts_with('|')) {
        let cells: Vec<&str> = row.split('|').map(|cell| cell.trim().trim_matches('`')).collect();
        assert!([OTHER_FILTERS, TEN_FILTERS].contains(&cells[1]) || filters::built_in(cells[1]).is_ok(), "{row}");
        errors.insert(cells[1], cells[2].parse().unwrap());
    }
    errors
}

/// The row of that table for the filters that have none of their own.
const OTHER_FILTERS: &str = "Every other";
const TEN_FILTERS: &str = "A stack of ten";

#[test]
fn a_draft_is_as_near_to_the_result_as_the_manual_says() {
    let stated = stated_draft_errors();
    let mut cases = Vec::new();
    for (filter, mut random) in seeded(6).filter(|&(filter, _)| !Step::new(filter).moves_pixels()) {
        let limit = *stated.get(filter.name).unwrap_or(&stated[OTHER_FILTERS]);
        if stated.contains_key(filter.name) {
            cases.push((Recipe::new(vec![known_step(filter)]), limit));
        }
        // Canny's draft is near only while its edges are sparse.
        if filter.name != "canny" {
            cases.push((Recipe::new(vec![Step { opacity: 1.0, ..random_step(filter, &mut random) }]), limit));
        }
    }
    let moved = ["crop:left=131,top=77,width=1100", "resize:width=1500", "pad:left=99,top=33,mode=mirror"];
    cases.push((crate::testing::recipe(&moved), stated["crop"].min(stated["pad"])));
    cases.push((crate::testing::recipe(&TEN_STEPS), stated[TEN_FILTERS]));
    let warped = ["lens:distortion=40,red=50", "orient:turn=90", "straighten:angle=4", "perspective:vertical=30"];
    for steps in [&["blur:sigma=40"][..], &warped, &warped[..1], &warped[1..3], &warped[3..]] {
        cases.push((crate::testing::recipe(steps), stated[OTHER_FILTERS]));
    }

    let picture = crate::plan::Picture::new(crate::document::sample(Size::new(1536, 1024)));
    let engine = &mut engine();
    let mut misses = Vec::new();
    for (recipe, limit) in cases {
        let request = request(&Edit::new(picture.clone(), recipe), 96, 96, Zoom::Fit);
        let exact = show(engine, &request, 0).1;
        for level in [1, 3] {
            let draft = show(engine, &request, level).1;
            assert_eq!(draft.len(), exact.len(), "{:?}", request.edit.recipe);
            let total: f64 = draft.iter().zip(&exact).map(|(a, b)| f64::from(a.abs_diff(*b))).sum();
            // Alpha is the same in both, and must not thin out the colours' error.
            let error = total / (exact.len() / 4 * 3) as f64;
            if error >= limit {
                misses
                    .push(format!("{error:.2} levels, not {limit}, at level {level}: {:?}", request.edit.recipe.steps));
            }
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
}

/// Small enough for Oclgrind, under which the test script also runs it.
#[test]
fn every_shape_of_every_kernel_agrees_on_a_small_image() {
    let mut engines = engines();
    // Oclgrind cannot run two queues at once, as compiling in the background would.
    engines.iter_mut().for_each(|engine| engine.fusion = false);
    let photo = |width, height, clear| {
        let photo = Pixels::photo(width, height, 7);
        if clear { photo.transparent() } else { photo }
    };
    let single = |(filter, mut random): (_, Rng)| {
        let image = photo(35, 19, random.bool());
        let drawn = edit_of(&image, vec![random_step(filter, &mut random)]);
        // Such as a wide median, which would take the simulator minutes.
        let is_slow =
            stages(&engines[0], &drawn).iter().any(|stage| stage.cost > 30.0 && stage.size == drawn.picture.size());
        if is_slow { edit_of(&image, vec![known_step(filter)]) } else { drawn }
    };
    let mut edits: Vec<Edit> = seeded(7).map(single).collect();
    // Wider than one of Canny's cells.
    edits.push(photo(75, 41, true).edit(&["blur:sigma=1", "canny:low=10,high=200", "pad:left=9,top=3,mode=wrap"]));
    edits.push(photo(75, 41, false).edit(&["canny:aperture=5,norm=l2,low=300,high=900"]));
    for edit in edits {
        assert!(edit.outcome().is_ok(), "{:?}", edit.recipe);
        for (zoom, level) in [(actual_size(50.0, 9.0), 0), (Zoom::Fit, 1)] {
            let views = engines.each_mut().map(|engine| show(engine, &request(&edit, 23, 13, zoom), level).1);
            let agree = |other: &Vec<u8>| other.iter().zip(&views[0]).all(|(a, b)| a.abs_diff(*b) <= 1);
            assert!(views.iter().all(agree), "{:?}", edit.recipe);
        }
    }
}

/// Two filters' functions must not share a name, or a stack with both would lose its fusion without a word.
#[test]
fn all_point_operations_compile_side_by_side() {
    let (image, engine) = (Pixels::photo(9, 9, 8), engine());
    let mut files = Vec::new();
    for (filter, mut random) in seeded(8) {
        let mut graph = Graph::new(engine.shapes, 0);
        let edit = edit_of(&image, vec![known_step(filter), random_step(filter, &mut random)]);
        if edit.recipe.build(&mut graph, &edit.picture, &edit.inputs).is_ok() {
            files.extend(graph.point_code());
        }
    }
    let stage = stages(&engine, &image.edit(&["exposure:ev=1"])).pop().unwrap();
    let StageWork::Run(mut text) = stage.task else { panic!("the last stage should be a kernel") };
    for file in files {
        if !text.source.contains(file.text) {
            text.source += file.text;
        }
    }
    engine.gpu.compiler().build(&crate::gpu::ProgramSource::new("all", &text.source, &text.entries)).unwrap();
}

#[test]
fn the_self_test_passes_on_this_device() {
    let mut names = Vec::new();
    crate::pipeline::self_test(engine().device(), crate::pipeline::Extent::Full, 1, |check| {
        assert_eq!(check.failures, [""; 0], "{}", check.name);
        names.push(check.name);
        true
    })
    .unwrap();
    assert!(names.len() >= 9 + filters::all().len(), "{names:?}");
}
