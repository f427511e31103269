//! Transfer functions: from a stored value to linear light.

use std::sync::Arc;

use rayon::prelude::*;

/// The entries for one channel in a [`Curve::Table`].
pub const CURVE_LEN: usize = 65536;

/// The brightness of diffuse white in HDR images, after ITU-R BT.2408.
pub const WHITE_NITS: f64 = 203.0;

#[derive(Clone, PartialEq)]
pub enum Curve {
    Srgb,
    Linear,
    /// Red, then green, then blue. Entry i of each is the linear light of the stored value i / 65535.
    Table(Arc<[f32]>),
}

impl std::fmt::Debug for Curve {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Srgb => "Srgb",
            Self::Linear => "Linear",
            Self::Table(_) => "Table",
        })
    }
}

impl Curve {
    /// Samples `linear(channel, stored)`, unless it is one of the two curves that need no table.
    pub(super) fn from_fn(linear: impl Fn(usize, f64) -> f64 + Sync) -> Self {
        let holds_everywhere = |is_near: fn(f64, f64) -> bool| {
            let mut stored = (0..=255).map(|level| f64::from(level) / 255.0);
            stored.all(|x| (0..3).all(|channel| is_near(x, linear(channel, x))))
        };
        // Compact sRGB profiles approximate the curve with a few dozen points.
        if holds_everywhere(|stored, light| (srgb_encode(light) - stored).abs() < 1.0 / 255.0) {
            return Self::Srgb;
        }
        if holds_everywhere(|stored, light| (light - stored).abs() < 1e-4) {
            return Self::Linear;
        }
        let entry = |i| linear(i / CURVE_LEN, (i % CURVE_LEN) as f64 / (CURVE_LEN - 1) as f64) as f32;
        Self::Table((0..3 * CURVE_LEN).into_par_iter().map(entry).collect::<Vec<_>>().into())
    }

    /// From linear light to stored values.
    pub(super) fn encode(&self, light: [f64; 3]) -> [f32; 3] {
        [0, 1, 2].map(|channel| match self {
            Self::Srgb => srgb_encode(light[channel]) as f32,
            Self::Linear => light[channel] as f32,
            Self::Table(tables) => {
                let table = &tables[channel * CURVE_LEN..][..CURVE_LEN];
                table.partition_point(|&entry| entry < light[channel] as f32) as f32 / (CURVE_LEN - 1) as f32
            }
        })
    }
}

/// Reads one channel's table at any value: mirrored below 0, and continued as a power above 1.
pub fn look_up(table: &[f32], stored: f32) -> f32 {
    const LAST: usize = CURVE_LEN - 1;
    let x = stored.abs();
    let linear = if x < 1.0 {
        let position = x * LAST as f32;
        let i = (position as usize).min(LAST - 1);
        table[i] + (table[i + 1] - table[i]) * (position - i as f32)
    } else {
        let below = LAST - LAST / 16;
        table[LAST] * x.powf((table[LAST] / table[below]).ln() / (LAST as f32 / below as f32).ln())
    };
    linear.copysign(stored)
}

pub fn srgb_decode(stored: f64) -> f64 {
    if stored <= 0.04045 { stored / 12.92 } else { ((stored + 0.055) / 1.055).powf(2.4) }
}

/// The inverse of the function that compresses X, Y and Z in CIE L*a*b*.
pub fn lab_decode(compressed: f64) -> f64 {
    const KNEE: f64 = 6.0 / 29.0;
    if compressed > KNEE { compressed.powi(3) } else { 3.0 * KNEE * KNEE * (compressed - 4.0 / 29.0) }
}

pub fn srgb_encode(linear: f64) -> f64 {
    if linear <= 0.0031308 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

/// SMPTE ST 2084.
pub fn pq(stored: f64) -> f64 {
    let p = stored.powf(1.0 / 78.84375);
    ((p - 0.8359375).max(0.0) / (18.8515625 - 18.6875 * p)).powf(1.0 / 0.1593017578125) * 10_000.0 / WHITE_NITS
}

/// ITU-R BT.2100 on a 1000 nit display, with the system gamma applied to each channel.
pub fn hlg(stored: f64) -> f64 {
    let scene = if stored <= 0.5 {
        stored * stored / 3.0
    } else {
        (((stored - 0.55991073) / 0.17883277).exp() + 0.28466892) / 12.0
    };
    scene.powf(1.2) * 1000.0 / WHITE_NITS
}
