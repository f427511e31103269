//! How bright an HDR photo's highlights are.

use super::space::Origin;
use super::{CURVE_LEN, Curve, transfer};
use crate::io::Source;
use crate::io::raster::{Sample, each_depth};

/// About this many pixels are looked at.
const SAMPLES: usize = 1 << 18;
/// The share of them that may be brighter than the peak. A few glints or the sun should not dim all else.
const OUTLIERS: f64 = 0.0005;

impl Source {
    /// The light of the brightest highlights, where white is 1, if the file is PQ, HLG or scene-linear.
    pub fn hdr_peak(&self) -> Option<f32> {
        let is_scene_linear = self.space.curve == Curve::Linear && matches!(self.space.origin, Origin::PrimariesOnly);
        if self.mosaic.is_some() || !(self.space.is_hdr() || is_scene_linear) {
            return None;
        }
        let channels = usize::from(self.raster.channels);
        let mut lights: Vec<f32> = each_depth!(&self.raster.samples, values => {
            // An odd stride does not keep to the same few columns.
            let stride = (values.len() / channels / SAMPLES) | 1;
            values.chunks_exact(channels).step_by(stride).filter_map(|pixel| self.highest_light(pixel)).collect()
        });
        let rank = (lights.len().checked_sub(1)? as f64 * (1.0 - OUTLIERS)).round() as usize;
        Some(*lights.select_nth_unstable_by(rank, f32::total_cmp).1)
    }

    /// The highest of the pixel's red, green and blue in the working space, unless it is invisible.
    fn highest_light<T: Sample>(&self, pixel: &[T]) -> Option<f32> {
        if self.raster.has_alpha() && pixel[pixel.len() - 1].to_unit() <= 0.0 {
            return None;
        }
        let last_color = self.raster.color_channels() - 1;
        let own = [0, 1, 2].map(|channel| {
            let stored = pixel[channel.min(last_color)].to_unit();
            match &self.space.curve {
                Curve::Table(tables) => transfer::look_up(&tables[channel * CURVE_LEN..][..CURVE_LEN], stored),
                Curve::Linear | Curve::Srgb => stored,
            }
        });
        let light = match self.space.to_srgb {
            Some(matrix) => matrix.map(|row| row[0] * own[0] + row[1] * own[1] + row[2] * own[2]),
            None => own,
        };
        Some(light.into_iter().fold(0.0, f32::max))
    }
}
