use serde::Deserialize;

use super::*;
use crate::analysis::plane::At;

const SKY: Color = [0.55, 0.7, 0.95];
const BARK: Color = [0.2, 0.17, 0.1];
const SIZE: Size = Size::new(240, 160);
const CELL: f32 = 3.0;

fn painted(is_bark: impl Fn(At) -> bool + Sync) -> Plane<Color> {
    Plane::from_fn(SIZE, |at| if is_bark(at) { BARK } else { SKY })
}

fn wrong_pixels(cover: &Plane<f32>, is_wanted: impl Fn(At) -> bool + Sync) -> usize {
    Plane::from_fn(SIZE, |at| (cover[at] > 0.5) != is_wanted(at)).find_all(|is_wrong| is_wrong).len()
}

#[test]
fn an_outline_that_is_a_cell_off_moves_onto_the_edge_and_takes_in_hairs() {
    let is_thing = |[x, y]: At| x < 100 || (x < 104 && y % 8 == 0);
    for outline in [97.0, 103.0] {
        let logits = Plane::from_fn(SIZE, |[x, _]| outline - x as f32);
        assert_eq!(
            wrong_pixels(&matting::matte(&painted(is_thing), &Prior::of_logits(&logits, CELL)), is_thing),
            0,
            "{outline}"
        );
    }
}

#[test]
fn where_both_sides_have_one_colour_the_models_outline_stays() {
    let logits = Plane::from_fn(SIZE, |[x, _]| 99.5 - x as f32);
    assert_eq!(
        wrong_pixels(&matting::matte(&painted(|_| true), &Prior::of_logits(&logits, CELL)), |[x, _]| x < 100),
        0
    );
}

#[test]
fn the_sky_takes_the_gaps_in_a_tree_and_not_a_pond_of_its_colour() {
    let in_tree = |[x, y]: At| (60..180).contains(&x) && y > 30;
    let is_sky = |[x, y]: At| y < 110 && !(in_tree([x, y]) && (x % 12 < 4 || y % 14 < 4));
    let is_pond = |[x, y]: At| (20..40).contains(&x) && (125..135).contains(&y);
    let colors = painted(|at| !is_sky(at) && !is_pond(at));
    // The open sky's edge is at the very bottom of each side, so that the tree's lowest gaps are above the horizon.
    let logits = Plane::from_fn(SIZE, |at| if at[1] < 110 && !in_tree(at) { 8.0 } else { -8.0 });
    let mut prior = Prior::of_logits(&logits, CELL);
    let without_gaps = wrong_pixels(&matting::matte(&colors, &prior), is_sky);
    gaps::open_gaps(&mut prior, &colors, &Plane::filled(SIZE, 0.0), CELL);
    let cover = matting::matte(&colors, &prior);
    assert!(
        without_gaps > 3000 && wrong_pixels(&cover, is_sky) < 100,
        "{without_gaps} {}",
        wrong_pixels(&cover, is_sky)
    );
    assert_eq!(cover[[30, 130]], 0.0);
}

fn model() -> Model {
    let folder = std::path::PathBuf::from(std::env::var_os("DARKSLIDE_MODEL").unwrap());
    Model::read(&std::fs::read(folder.join("model.safetensors")).unwrap()).unwrap()
}

/// `tests/fixtures/selection/make_reference.py` draws the same picture, and asks the same.
#[test]
#[ignore = "needs DARKSLIDE_MODEL"]
fn model_gives_what_transformers_does() {
    #[derive(Deserialize)]
    struct Case {
        scores: [f32; 4],
        logits: [Vec<f32>; 4],
    }
    let pixels = Plane::from_fn(Size::new(1024, 1024), |[x, y]| {
        let levels = match () {
            () if (700..950).contains(&x) && (600..900).contains(&y) => [30; 3],
            () if (x - 400).pow(2) + (y - 520).pow(2) < 210 * 210 => [220, 60 + (x + y) / 24 % 2 * 70, 40],
            () => [60 + x / 8, 90 + y / 8, 200 - y / 8],
        };
        levels.map(|level| level as f32 / 255.0)
    });
    let model = model();
    let features = model.encode(&pixels.values, &|| false).unwrap();
    let place = |at: [f32; 2]| at.map(|at| at / 1024.0);
    let clicks = vec![
        Click { place: place([400.0, 500.0]), is_inside: true },
        Click { place: place([800.0, 700.0]), is_inside: false },
    ];
    let frame = Some([place([690.0, 590.0]), place([960.0, 910.0])]);
    let prompts = [
        Prompt { clicks: clicks.clone(), frame: None },
        Prompt { clicks: Vec::new(), frame },
        Prompt { clicks, frame },
    ];
    let cases: [Case; 3] =
        serde_json::from_str(include_str!("../../../tests/fixtures/selection/reference.json")).unwrap();
    for (prompt, case) in prompts.iter().zip(cases) {
        for ((guess, score), logits) in model.decode(&features, prompt).iter().zip(case.scores).zip(case.logits) {
            let worst = guess.logits.iter().step_by(131).zip(&logits).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
            assert!(logits.len() == 501 && worst < 0.005 && (guess.score - score).abs() < 1e-4, "{prompt:?}: {worst}");
        }
    }
}
