//! Evens out the exposures, the colour casts and the vignetting of a panorama's photos, from what they share.

use super::Sketch;
use super::equations::Equations;
use super::links::Link;
use super::sketch::luminance;
use crate::filters::merge::Placement;

/// In stops. Samples that are further off count less.
const SLACKS: [f64; 4] = [2.0, 0.5, 0.2, 0.1];
/// How many samples it takes to outweigh the guess that there is no vignetting, for each of its terms.
const DOUBT: [f64; 2] = [0.3, 1.0];

/// One direction in two photos.
struct Sample {
    photos: [usize; 2],
    squared_radii: [f64; 2],
    lights: [[f64; 3]; 2],
}

pub fn even_out(sketches: &[Sketch], links: &[Link], placements: &mut [Placement]) {
    let mut samples = Vec::new();
    for &Link { from, to, .. } in links {
        let sample = |spot: [f64; 2]| {
            let other = placements[to].sees(placements[from].direction(spot))?;
            let is_sound = |index: usize, spot| {
                sketches[index]
                    .levels_at(spot)
                    .is_some_and(|levels| levels.iter().all(|level| (0.004..0.85).contains(level)))
            };
            let lights = [sketches[from].light_at(spot)?, sketches[to].light_at(other)?];
            (is_sound(from, spot) && is_sound(to, other)).then(|| Sample {
                photos: [from, to],
                squared_radii: [spot, other].map(|[x, y]| x * x + y * y),
                lights,
            })
        };
        samples.extend(sketches[from].spots(48).filter_map(sample));
    }
    let count = placements.len();
    let brightness = solve(&samples, count, true, luminance);
    let casts = [0, 1, 2].map(|color| solve(&samples, count, false, |light| light[color] / luminance(light)));
    for (index, placement) in placements.iter_mut().enumerate() {
        placement.gain = [0, 1, 2].map(|color| (-brightness[index] - casts[color][index]).exp2());
        placement.vignetting = [brightness[count], brightness[count + 1]];
    }
}

/// The stops that each photo has added to a measure of the light, with a mean of 0, and then the vignetting's two terms.
fn solve(samples: &[Sample], count: usize, has_vignetting: bool, measure: impl Fn([f64; 3]) -> f64) -> Vec<f64> {
    let stops: Vec<f64> = samples
        .iter()
        .map(|sample| (measure(sample.lights[0]).max(1e-4) / measure(sample.lights[1]).max(1e-4)).log2())
        .collect();
    let mut solution = vec![0.0; count + 2];
    for slack in SLACKS {
        let mut equations = Equations::new(count + 2);
        for (&Sample { photos: [a, b], squared_radii: [near, far], .. }, &stops) in samples.iter().zip(&stops) {
            let terms = [(a, 1.0), (b, -1.0), (count, near - far), (count + 1, near * near - far * far)];
            let terms = &terms[..if has_vignetting { 4 } else { 2 }];
            let error = terms.iter().map(|&(unknown, factor)| factor * solution[unknown]).sum::<f64>() - stops;
            equations.add(terms, stops, 1.0 / (1.0 + (error / slack).powi(2)));
        }
        for unknown in 0..count + 2 {
            equations.add(&[(unknown, 1.0)], 0.0, if unknown < count { 1e-3 } else { DOUBT[unknown - count] });
        }
        solution = equations.solve();
    }
    solution
}
