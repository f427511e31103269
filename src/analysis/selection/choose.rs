//! Chooses among the model's masks: for a prompt, and for a cue with no prompt.

use rayon::prelude::*;

use super::model::{DESCRIBED_SIDE, Features, Guess, MASK_SIDE, Model, Prompt};
use crate::analysis::plane::{At, Plane, square, sum};
use crate::plan::{Rect, Size};

pub const MASK_SIZE: Size = Size::new(MASK_SIDE as i32, MASK_SIDE as i32);
/// The model's logit for what is surely outside.
const FAR_OUTSIDE: f32 = -20.0;
/// In cells of a mask. The cues are too coarse to say anything of a smaller hole.
const SMALLEST_FILLED: usize = 100;
/// Of the threshold. To be enclosed by the subject speaks for a hole too.
const LIKELY_HOLE: f32 = 0.55;

/// The three things that a prompt may mean, the likeliest first.
pub fn candidates(model: &Model, features: &Features, prompt: &Prompt) -> [Plane<f32>; 3] {
    let [unambiguous, parts @ ..] = model.decode(features, prompt);
    let mut guesses = parts.to_vec();
    // People click on a thing, and seldom on a part of it, so of two good masks the larger comes first.
    let merit = |guess: &Guess| {
        let share = guess.logits.iter().filter(|&&logit| logit > 0.0).count() as f32 / guess.logits.len() as f32;
        guess.score + 0.06 * (share.min(0.3) + 1e-4).ln()
    };
    guesses.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
    if prompt.clicks.len() > 1 || prompt.frame.is_some() {
        // Where the model's one answer is vague, a crisp one that it scores higher comes before it.
        let is_beaten = crispness(&unambiguous) < 0.8 && crispness(&guesses[0]) > crispness(&unambiguous);
        guesses.insert(usize::from(is_beaten && guesses[0].score > unambiguous.score), unambiguous);
    }
    [0, 1, 2].map(|index| tidied(Plane { size: MASK_SIZE, values: guesses[index].logits.clone() }))
}

/// Near 1 for a mask that hardly changes with the threshold, and so follows a real outline.
fn crispness(guess: &Guess) -> f32 {
    let above = |threshold: f32| guess.logits.iter().filter(|&&logit| logit > threshold).count() as f32;
    above(1.0) / (above(-1.0) + 1.0)
}

/// The model leaves a chequered pattern in its logits, doubtful specks outside a thing, and pinholes in it.
fn tidied(logits: Plane<f32>) -> Plane<f32> {
    const DOUBTFUL: f32 = 3.0;
    let smoothed = |logits: &Plane<f32>, [x, y]: At| {
        Plane::from_fn(logits.size, |at| {
            0.6 * logits[at] + 0.2 * (logits.clamped(sum(at, [x, y])) + logits.clamped(sum(at, [-x, -y])))
        })
    };
    let mut logits = smoothed(&smoothed(&logits, [1, 0]), [0, 1]);
    for side in [1.0, -1.0] {
        let islands = logits.map(|logit| logit * side > 0.0).islands();
        let largest = islands.iter().map(Vec::len).max().unwrap_or(0);
        for island in islands.iter().filter(|island| island.len() * 20 < largest) {
            if island.iter().all(|&at| logits[at] * side < DOUBTFUL) {
                for &at in island {
                    logits[at] = -side * DOUBTFUL;
                }
            }
        }
    }
    logits
}

/// What [`following`] looks for.
pub struct Search<'a> {
    pub cue: &'a Plane<f32>,
    /// A cell whose cue is above this speaks for a mask that has it, and one below against.
    pub threshold: f32,
    /// A further mask is added if it gains at least this share of what the first did.
    pub least_gain: f32,
    /// The power of a mask's score in its gain. The model scores things more reliably than it does expanses.
    pub strictness: f32,
}

/// The union of the model's masks that agrees best with the cue.
pub fn following(model: &Model, features: &Features, search: &Search<'_>) -> Plane<f32> {
    let guesses: Vec<Guess> =
        prompts(search).par_iter().flat_map_iter(|prompt| model.decode(features, prompt)).collect();
    let worth = search.cue.resized(MASK_SIZE).map(|cue| cue - search.threshold);
    let mut union = Plane::filled(MASK_SIZE, FAR_OUTSIDE);
    let mut least = 0.0;
    loop {
        let gain = |guess: &Guess| {
            let pixels = guess.logits.iter().zip(&union.values).zip(&worth.values);
            let new: f32 =
                pixels.filter(|((logit, so_far), _)| **logit > 0.0 && **so_far <= 0.0).map(|(_, worth)| worth).sum();
            new * crispness(guess).powi(2) * guess.score.powf(search.strictness)
        };
        let best = guesses.iter().map(|guess| (gain(guess), guess)).max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((gain, guess)) = best.filter(|(gain, _)| *gain > least) else { return tidied(union) };
        least = least.max(search.least_gain * gain);
        for (so_far, &logit) in union.values.iter_mut().zip(&guess.logits) {
            *so_far = so_far.max(logit);
        }
    }
}

/// The model takes the drink in a cup for another thing. A gap that shows the background has a low cue, and stays.
pub fn fill_likely_holes(logits: &mut Plane<f32>, search: &Search<'_>) {
    let cue = search.cue.resized(MASK_SIZE);
    let is_at_edge = |at: &At| at.iter().any(|&cell| cell == 0 || cell == MASK_SIDE as i32 - 1);
    for hole in logits.map(|logit| logit <= 0.0).islands() {
        let mean = hole.iter().map(|&at| cue[at]).sum::<f32>() / hole.len() as f32;
        if hole.len() > SMALLEST_FILLED && mean > LIKELY_HOLE * search.threshold && !hole.iter().any(is_at_edge) {
            // With its rim, where the model's doubt would leave a ring.
            for at in hole.iter().flat_map(|&at| square(1).map(move |by| sum(at, by))) {
                logits[at] = -FAR_OUTSIDE;
            }
        }
    }
}

/// Clicks that are spread over where the cue is high, singly and together, and boxes round those areas.
fn prompts(search: &Search<'_>) -> Vec<Prompt> {
    const CLICKS: usize = 10;
    const AREAS: usize = 3;
    let cue = search.cue;
    let place = |at: At, inset: f32| at.map(|cell| (cell as f32 + inset) / DESCRIBED_SIDE as f32);
    // A click well inside an area is safer than one at its rim.
    let steady =
        Plane::from_fn(cue.size, |at| square(1).map(|by| cue.clamped(sum(at, by))).sum::<f32>() / 18.0 + cue[at] / 2.0);
    let likely = cue.find_all(|cue| cue > search.threshold);
    let mut clicks: Vec<At> = Vec::new();
    while clicks.len() < CLICKS.min(likely.len()) {
        let merit = |at: &At| {
            let apart = clicks.iter().map(|other| ((at[0] - other[0]) as f32).hypot((at[1] - other[1]) as f32));
            steady[*at].powi(2) * apart.fold(10.0, f32::min)
        };
        clicks.extend(likely.iter().max_by(|a, b| merit(a).total_cmp(&merit(b))));
    }
    let mut prompts: Vec<Prompt> = clicks.iter().map(|&at| Prompt::at(&[place(at, 0.5)])).collect();

    let mut areas = cue.map(|cue| cue > search.threshold).islands();
    areas.sort_by_key(|area| std::cmp::Reverse(area.len()));
    for area in areas.iter().take(AREAS) {
        let own: Vec<[f32; 2]> =
            clicks.iter().filter(|at| area.contains(at)).take(5).map(|&at| place(at, 0.5)).collect();
        let bounds = Rect::around(area.iter().map(|at| at.map(f64::from)), 0);
        let frame = bounds.map(|rect| [place([rect.x0, rect.y0], 0.0), place([rect.x1, rect.y1], 0.0)]);
        prompts.push(Prompt { frame, ..Prompt::default() });
        if own.len() > 1 {
            prompts.push(Prompt::at(&own));
            prompts.push(Prompt { frame, ..Prompt::at(&own) });
        }
    }
    prompts
}
