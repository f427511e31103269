//! Gain maps: a second, often smaller image that says how much brighter each pixel is on an HDR screen.
//!
//! [`iso`], [`xmp`] and [`apple`] read the three ways of saying what its samples mean. The codecs find the image.

pub(super) mod apple;
pub(super) mod iso;
#[cfg(test)]
mod tests;
pub(super) mod xmp;

use rayon::prelude::*;

use super::{Raster, Samples};

/// 10,000 nits, the top of PQ, over a white of 203. A map that Darkslide makes goes no higher.
const MOST_STOPS: f64 = 5.62;
/// No real file comes near this, and powers of more would overflow.
const ABSURD_STOPS: f64 = 32.0;
/// Any other would leave 8 bits with a few levels, and overflow the fractions that an export states it in.
const SOUND_GAMMAS: std::ops::RangeInclusive<f64> = 0.01..=100.0;
/// Less than this shows on no screen.
const LEAST_STOPS: f64 = 0.05;
/// What the formats take where a file names no offset.
const USUAL_OFFSET: f64 = 1.0 / 64.0;

#[derive(Clone, Debug)]
pub struct GainMap {
    /// Upright, and stretched over the whole photo. It has one channel, or one for each colour.
    pub raster: Raster,
    pub meaning: Meaning,
}

/// A pixel is shown as `(sdr + sdr_offset) * 2^stops - hdr_offset`, in linear light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Meaning {
    pub coding: Coding,
    pub sdr_offset: f64,
    pub hdr_offset: f64,
    /// A screen with this many stops above white starts to show the map.
    pub least_headroom: f64,
    /// And one with this many shows all of it.
    pub full_headroom: f64,
}

/// From a sample to stops.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Coding {
    /// For red, green and blue.
    Stops([StopsRange; 3]),
    /// The samples are the share of the headroom, in light, on Rec. 709's curve.
    Apple,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StopsRange {
    pub min: f64,
    pub max: f64,
    pub gamma: f64,
}

/// Why a gain map that a file has is not used.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Unusable {
    #[error("its description is damaged")]
    Description,
    #[error("it is of a newer version than Darkslide reads")]
    Version,
    #[error("it leads from HDR down to an ordinary picture")]
    Downward,
    #[error("it is missing from the file")]
    Missing,
    #[error("its image cannot be read")]
    Image,
}

impl Meaning {
    /// What a sample from 0 to 1 stands for.
    pub fn stops(&self, channel: usize, sample: f64) -> f64 {
        match self.coding {
            Coding::Stops(ranges) => {
                let StopsRange { min, max, gamma } = ranges[channel];
                min + (max - min) * sample.powf(1.0 / gamma)
            }
            Coding::Apple => apple::stops(sample, self.full_headroom),
        }
    }

    fn checked(self) -> Result<Self, Unusable> {
        let is_sound = |range: &StopsRange| {
            [-ABSURD_STOPS, range.min, range.max, ABSURD_STOPS].is_sorted() && SOUND_GAMMAS.contains(&range.gamma)
        };
        let ranges_are_sound = match &self.coding {
            Coding::Stops(ranges) => ranges.iter().all(is_sound),
            Coding::Apple => true,
        };
        let offsets_are_sound = self.sdr_offset.abs() <= 1.0 && self.hdr_offset.abs() <= 1.0;
        let headrooms_are_sound = [0.0, self.least_headroom, self.full_headroom, ABSURD_STOPS].is_sorted();
        if ranges_are_sound && offsets_are_sound && headrooms_are_sound { Ok(self) } else { Err(Unusable::Description) }
    }

    /// One range that holds every channel's, and no gain. Some readers take only one.
    fn common_range(&self) -> StopsRange {
        let ends = |sample| (0..3).map(move |channel| self.stops(channel, sample));
        let gamma = match self.coding {
            Coding::Stops([_, green, _]) => green.gamma,
            Coding::Apple => 1.0,
        };
        StopsRange { min: ends(0.0).fold(0.0, f64::min), max: ends(1.0).fold(LEAST_STOPS, f64::max), gamma }
    }
}

impl GainMap {
    /// The most that it brightens a pixel by.
    pub fn most_stops(&self) -> f64 {
        self.meaning.common_range().max
    }

    pub fn has_colors(&self) -> bool {
        self.raster.channels >= 3
    }

    /// An edited form of this map. `stops` has three floats for each pixel.
    pub fn edited(&self, stops: &Raster) -> Self {
        let range = self.meaning.common_range();
        let full_headroom = self.meaning.full_headroom.max(self.meaning.least_headroom + LEAST_STOPS);
        let meaning = Meaning { coding: Coding::Stops([range; 3]), full_headroom, ..self.meaning };
        Self { raster: coded(stops, range, if self.has_colors() { 3 } else { 1 }), meaning }
    }

    /// A new map of one channel, unless `stops` brighten nothing.
    pub fn made(stops: &Raster) -> Option<Self> {
        let max = f64::from(floats(stops).iter().copied().fold(0.0, f32::max)).min(MOST_STOPS);
        if max < LEAST_STOPS {
            return None;
        }
        let range = StopsRange { min: 0.0, max, gamma: 1.0 };
        let coding = Coding::Stops([range; 3]);
        let meaning = Meaning { coding, sdr_offset: 0.0, hdr_offset: 0.0, least_headroom: 0.0, full_headroom: max };
        Some(Self { raster: coded(stops, range, 1), meaning })
    }
}

fn floats(stops: &Raster) -> &[f32] {
    bytemuck::cast_slice(stops.samples.bytes())
}

/// In 8 bits. A map of one channel takes green, which no correction of colour fringes moves.
fn coded(stops: &Raster, StopsRange { min, max, gamma }: StopsRange, channels: u8) -> Raster {
    let code = |&stops: &f32| {
        let share = ((f64::from(stops) - min) / (max - min)).clamp(0.0, 1.0);
        (share.powf(gamma) * 255.0).round() as u8
    };
    let kept = if channels == 1 { 1..2 } else { 0..3 };
    let pixels = floats(stops).par_chunks_exact(stops.channels.into());
    let samples = pixels.flat_map_iter(|pixel| pixel[kept.clone()].iter().map(code)).collect();
    Raster { width: stops.width, height: stops.height, channels, samples: Samples::U8(samples) }
}
