//! The surroundings of a hole at one scale.

use crate::analysis::plane::{At, Plane, square, sum};

/// A patch reaches this far from its centre.
pub const RADIUS: i32 = 3;
/// How much colour and texture count beside lightness.
const CHROMA: f32 = 1.2;
const TEXTURE: f32 = 2.5;

/// Lightness, two of colour, and how much fine texture there is. Without the last, a blurred guess would be matched
/// with smooth patches, and stay blurred (Newson et al., 2017).
pub type Feature = [f32; 4];

pub struct Level {
    /// In the hole they are the present guess.
    pub features: Plane<Feature>,
    pub hole: Plane<bool>,
    /// No patch may be copied that touches one of these.
    barred: Plane<bool>,
    /// The centres of the patches that may be copied.
    pub is_source: Plane<bool>,
    pub source_count: usize,
}

pub fn add_weighted(total: &mut Feature, feature: Feature, weight: f32) {
    for (total, value) in total.iter_mut().zip(feature) {
        *total += weight * value;
    }
}

impl Level {
    /// `pixels` are encoded.
    pub fn finest(pixels: &Plane<[f32; 4]>, hole: Plane<bool>, barred: Plane<bool>) -> Self {
        let lightness = pixels.map(|[r, g, b, _]| (0.3 * r + 0.55 * g + 0.15 * b).clamp(-1.0, 2.0));
        let slopes = Plane::from_fn(pixels.size, |at| {
            // What is to be removed must not count as its surroundings' texture.
            let is_known = |side: &At| hole.get(sum(at, *side)) == Some(false);
            let [first, second] = [[[1, 0], [-1, 0]], [[0, 1], [0, -1]]].map(|sides| {
                sides.into_iter().find(is_known).map_or(0.0, |side| (lightness[sum(at, side)] - lightness[at]).abs())
            });
            first + second
        });
        let features = Plane::from_fn(pixels.size, |at| {
            let known = square(1).map(|offset| sum(at, offset)).filter(|&near| hole.get(near) == Some(false));
            let (total, count) = known.fold((0.0, 0.0f32), |(total, count), near| (total + slopes[near], count + 1.0));
            let [red, _, blue, _] = pixels[at].map(|value| CHROMA * (value.clamp(-1.0, 2.0) - lightness[at]));
            [1.7 * lightness[at], red, blue, TEXTURE * total / count.max(1.0)]
        });
        Self::new(features, hole, barred)
    }

    fn new(features: Plane<Feature>, hole: Plane<bool>, barred: Plane<bool>) -> Self {
        let is_clear = |plane: &Plane<bool>, at: At, axis: usize, clear: bool| {
            (-RADIUS..=RADIUS)
                .all(|step| plane.get(sum(at, if axis == 0 { [step, 0] } else { [0, step] })) == Some(clear))
        };
        let in_rows = Plane::from_fn(barred.size, |at| is_clear(&barred, at, 0, false));
        let is_source = Plane::from_fn(barred.size, |at| is_clear(&in_rows, at, 1, true));
        let source_count = is_source.values.iter().filter(|&&is_source| is_source).count();
        Self { features, hole, barred, is_source, source_count }
    }

    pub fn halved(&self) -> Self {
        let size = self.hole.size.at_level(1);
        let children = |[x, y]: At| [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[i, j]| [2 * x + i, 2 * y + j]);
        let any =
            |plane: &Plane<bool>| Plane::from_fn(size, |at| children(at).iter().any(|&child| plane.clamped(child)));
        let features = Plane::from_fn(size, |at| {
            let mut mean = [0.0; 4];
            for child in children(at) {
                add_weighted(&mut mean, self.features.clamped(child), 0.25);
            }
            mean
        });
        Self::new(features, any(&self.hole), any(&self.barred))
    }
}
