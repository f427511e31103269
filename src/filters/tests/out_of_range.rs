//! Earlier steps leave values under black and over white. No filter or blend mode may turn round there, and make a grey
//! of what shows as black or as white.

use super::grey;
use crate::filters::{self, BLEND, Kind, Role};
use crate::pipeline::{Edit, Engine};
use crate::recipe::{Recipe, Step};
use crate::testing::{engine, export, random_step, recipe};

/// The ramp runs from -1 to 3, with this many pixels from black to white.
const STEPS: usize = 32;
const ONE_LEVEL: f32 = 1.0 / 255.0;

/// If the recipe's result only rises or only falls from black to white, where it does otherwise beyond them.
fn turning_point(engine: &mut Engine, recipe: &Recipe) -> Option<f64> {
    let input = |x: usize| x as f64 / STEPS as f64 - 1.0;
    let ramp = grey(4 * STEPS as i32 + 1, 1, |x, _| input(x as usize));
    let flat = grey(ramp.width, 1, |_, _| 0.5);
    let [result, flat] = [ramp, flat].map(|image| export(engine, &Edit::new(image.picture(), recipe.clone())));
    // Such as a vignette or grain, which depend on the place.
    if !flat.values.iter().all(|pixel| *pixel == flat.values[0]) {
        return None;
    }
    (0..3).find_map(|channel| {
        let unclipped: Vec<f32> = result.values.iter().map(|pixel| pixel[channel]).collect();
        let inside = &unclipped[STEPS..=2 * STEPS];
        let direction = (inside[STEPS] - inside[0]).signum();
        let is_steady = inside.windows(2).all(|pair| direction * (pair[1] - pair[0]) > -1e-6);
        if !is_steady || (inside[STEPS] - inside[0]).abs() < 0.1 {
            return None;
        }
        let shown = |x: usize| direction * unclipped[x].clamp(0.0, 1.0);
        let under_black = (0..STEPS).find(|&x| shown(x) > shown(STEPS) + ONE_LEVEL);
        let over_white = (2 * STEPS..unclipped.len()).find(|&x| shown(x) < shown(2 * STEPS) - ONE_LEVEL);
        under_black.or(over_white).map(input)
    })
}

#[test]
fn no_filter_or_blend_mode_turns_round_past_black_or_white() {
    let mut recipes = Vec::new();
    for filter in filters::all().into_iter().filter(|filter| matches!(filter.role, Role::Pixels { .. })) {
        let mut random = fastrand::Rng::with_seed(1);
        let mut steps = vec![Step::new(filter)];
        steps.extend((0..4).map(|_| random_step(filter, &mut random)));
        recipes.extend(steps.into_iter().map(|step| Recipe::new(vec![step])));
    }
    // The rest mix neighbours, so a ramp says nothing about their curve.
    recipes.retain(is_pointwise);
    assert!(recipes.len() > 60, "{}", recipes.len());

    let Kind::Choice(modes) = BLEND.kind else { panic!("the blend mode should be a choice") };
    for mode in modes {
        for top in [-0.5, 0.0, 0.3, 0.7, 1.0, 1.5] {
            recipes.push(recipe(&[&format!("function:c0={top},c2=0,c3=0,blend={mode}")]));
        }
    }
    let known = ["curves:master=0 1;1 0", "black-white:method=rms", "black-white:method=ms"];
    recipes.extend(known.map(|step| recipe(&[step])));

    let engine = &mut engine();
    engine.fusion = false;
    let turns = recipes
        .iter()
        .filter_map(|recipe| Some(format!("at {}: {:?}", turning_point(engine, recipe)?, recipe.steps[0])));
    assert_eq!(turns.collect::<Vec<_>>(), [""; 0]);
}

fn is_pointwise(recipe: &Recipe) -> bool {
    let edit = Edit::new(grey(200, 200, |_, _| 0.5).picture(), recipe.clone());
    let mut graph = super::graph();
    let Ok(image) = edit.recipe.build(&mut graph, &edit.picture, &edit.inputs) else { return false };
    // The upload, and one run of point operations.
    crate::plan::lower(&graph.into_probe(image), crate::plan::Fusion::On, None).len() <= 3
}

#[test]
fn what_shows_as_black_stays_black_when_it_is_blended_with_itself() {
    let black = grey(1, 1, |_, _| 0.0);
    let Kind::Choice(modes) = BLEND.kind else { panic!("the blend mode should be a choice") };
    let engine = &mut engine();
    engine.fusion = false;
    for mode in modes {
        let result = export(engine, &black.edit(&["levels:black=0.3", &format!("exposure:ev=1,blend={mode}")]));
        assert!(result.values[0][..3].iter().all(|&value| value < ONE_LEVEL), "{mode}: {:?}", result.values);
    }
}
