//! What Highlights and Shadows do to each tone, as the tables of gains that the kernel reads.
//!
//! The curves are drawn on the tones that are shown, so a slider does the same to a RAW as to its JPEG. Where a curve
//! flattens, its gain goes by the brightness of a pixel's area, which keeps the texture there. Where it steepens, the
//! gain goes by the pixel's own, which brings texture out and cannot make a halo.

use super::rendering::ToneScale;
use crate::filters::Values;
use crate::plan::Table;

/// The tables run from black, which is 8 stops under white, to 8 stops over it. The kernel has the same figures.
const DARKEST: f64 = -8.0;
const STEPS_PER_STOP: f64 = 16.0;
const STEPS: u32 = 256;

/// The gain of deep shadows at 100, in stops, and the range of levels over which it builds up.
const SHADOWS_GAIN: f64 = 2.5;
const SHADOWS_START: f64 = -1.1;
const SHADOWS_WIDTH: f64 = 6.0;
/// Under this tone, which is 8 of 255, so much of that gain is held back that black stays black.
const TOE_END: f64 = 0.0026;
const TOE_GAIN: f64 = 1.1;
/// Sparing the blacks holds this share of the gain back at black, and less and less over this many stops.
const SPARED_GAIN: f64 = 0.7;
const SPARED_WIDTH: f64 = 3.0;

/// An area that is moved by a stop gets this much more texture. A darkened area would look flatter without it, and a
/// lifted one veiled.
const HIGHLIGHTS_TEXTURE: f64 = 0.5;
const SHADOWS_TEXTURE: f64 = 0.1;
const MOST_TEXTURE: f64 = 0.25;

/// Compression builds up from this level, and is whole so many stops under the light that becomes white.
const COMPRESSION_START: f64 = -2.2;
const COMPRESSION_END: f64 = 0.7;

/// The sliders, as shares of their full strength.
#[derive(Clone, Copy, PartialEq)]
pub struct Zones {
    pub shadows: f64,
    pub highlights: f64,
    /// In stops.
    pub compress: f64,
    keep_white: f64,
    spare_blacks: f64,
}

/// One tone after each part of the curve in turn.
struct Stages {
    lifted: f64,
    anchored: f64,
    finished: f64,
}

/// The stops by which each part of the curve moves one light.
struct Gains {
    shadows: f64,
    toe: f64,
    highlights: f64,
}

impl Zones {
    /// From a tone step's values.
    pub fn new(values: &Values) -> Self {
        Self {
            shadows: values.share("shadows"),
            highlights: values.share("highlights"),
            compress: values.number("compress"),
            keep_white: values.share("keep-white"),
            spare_blacks: values.share("spare-blacks"),
        }
    }

    /// The gains by area, those by a pixel's brightness, and those by its highest channel, in stops.
    pub fn table(self, scale: &ToneScale<'_>) -> Table {
        let mut by_area = Vec::new();
        let mut by_pixel = Vec::new();
        let mut by_highest = Vec::new();
        let mut steepening = 0.0;
        let mut last_lowering = 0.0;
        for step in 0..=STEPS {
            let level = DARKEST + f64::from(step) / STEPS_PER_STOP;
            let compression = self.compression(level);
            let gains = self.gains((level.exp2() - DARKEST.exp2()) * compression.exp2(), scale);
            let lowering = gains.highlights.min(0.0);
            let texture = SHADOWS_TEXTURE * gains.shadows.max(0.0) - HIGHLIGHTS_TEXTURE * self.keep_white * lowering;
            steepening += f64::max(lowering - last_lowering, 0.0) + texture.min(MOST_TEXTURE) / STEPS_PER_STOP;
            last_lowering = lowering;
            // Brightened by anything else, a highlight's texture or its strongest channel would pass white.
            let held_under_white = self.keep_white * gains.highlights.max(0.0);
            by_area.push((compression + gains.shadows + gains.highlights - held_under_white - steepening) as f32);
            by_pixel.push((gains.toe + steepening) as f32);
            by_highest.push(held_under_white as f32);
        }
        Table::new([by_area, by_pixel, by_highest].concat())
    }

    /// A ramp with rounded ends. It is less steep than the levels are, so a brighter area stays brighter.
    fn compression(self, level: f64) -> f64 {
        let past = |corner: f64| 0.5 * (1.0 + (2.0 * (level - corner)).exp2()).log2();
        let end = self.compress - COMPRESSION_END;
        -self.compress * (past(COMPRESSION_START) - past(end)) / (end - COMPRESSION_START)
    }

    fn gains(self, light: f64, scale: &ToneScale<'_>) -> Gains {
        let tone = scale.tone(light).max(1e-6);
        let Stages { lifted, anchored, finished } = self.stages(tone);
        // Where a tone stays, no search is needed, and the gain is exactly none.
        let stops = |from: f64, to: f64| if from == to { 0.0 } else { (scale.light(to) / scale.light(from)).log2() };
        Gains { shadows: stops(tone, lifted), toe: stops(lifted, anchored), highlights: stops(anchored, finished) }
    }

    fn stages(self, tone: f64) -> Stages {
        let level = (tone + DARKEST.exp2()).log2();
        let gain = SHADOWS_GAIN * eased((SHADOWS_START - level) / SHADOWS_WIDTH);
        let spared = self.spare_blacks * SPARED_GAIN * (1.0 - eased((level - DARKEST) / SPARED_WIDTH));
        let lifted = tone * (self.shadows * gain * (1.0 - spared)).exp2();
        let toe = (1.0 - self.spare_blacks) * TOE_GAIN * (1.0 - eased(tone / TOE_END));
        let anchored = lifted * (-self.shadows * toe).exp2();
        Stages { lifted, anchored, finished: anchored * self.highlights_gain(tone, anchored).exp2() }
    }

    /// In stops, for a tone that Shadows has moved to `lifted`.
    fn highlights_gain(self, tone: f64, lifted: f64) -> f64 {
        let white_kept = if self.highlights > 0.0 {
            brightening(lifted, self.highlights)
        } else {
            -self.highlights * recovery(lifted.log2())
        };
        let white_free = self.highlights * brightness(tone.log2());
        self.keep_white * white_kept + (1.0 - self.keep_white) * white_free
    }
}

/// The stops that a tone moves by where white is not kept: the more, the brighter it is.
fn brightness(level: f64) -> f64 {
    0.9 * (1.0 + level / 3.5).clamp(0.0, 1.0).powf(1.8) + 0.45 * level.max(0.0)
}

/// Bright tones sink, but white hardly does, so what lies just under it is spread out. What is over white comes down
/// to it. Of 255, 150 becomes 136, 215 becomes 183, and 255 becomes 244.
fn recovery(level: f64) -> f64 {
    let sinking = 0.56 * eased((level + 3.3) / 2.9);
    let near_white = 0.43 * (1.0 + level / 0.7).clamp(0.0, 1.0).powf(1.5);
    let over_white = 0.85 * level.max(0.0);
    near_white - sinking - over_white
}

/// Bright tones rise towards white, and none passes it. At full strength 150 becomes 164, and 215 becomes 242.
fn brightening(tone: f64, strength: f64) -> f64 {
    let gain = (strength * 2.2 * eased(1.0 + tone.log2() / 2.4)).exp2();
    (gain / (1.0 + (gain - 1.0) * tone.min(1.0))).log2()
}

/// From 0 to 1, and level at both ends.
pub fn eased(share: f64) -> f64 {
    let t = share.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
