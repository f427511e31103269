//! TIFF's ways of storing a colour other than as grey, RGB or inks.

use rayon::prelude::*;

use crate::io::color::matrix;
use crate::io::error::{Cause, Result};
use crate::io::ifd::{Directory, kind};
use crate::io::raster::{BATCH, Sample, each_depth};
use crate::io::{Raster, Samples};

const WHITE_POINT: u16 = 318;
const COLOR_MAP: u16 = 320;
const YCBCR_COEFFICIENTS: u16 = 529;
const REFERENCE_BLACK_WHITE: u16 = 532;

/// `raster` holds indices of `bits` bits, scaled to its full range, and perhaps alpha.
pub fn look_up_palette(raster: &Raster, image: &Directory, bits: usize) -> Result<Raster> {
    let Samples::U8(values) = &raster.samples else {
        return Err(Cause::unsupported("a TIFF palette of over 256 colours"));
    };
    let map = image.numbers(COLOR_MAP);
    let entries = 1 << bits;
    if map.len() != 3 * entries {
        return Err(Cause::damaged("its palette has the wrong length"));
    }
    // Some writers put 8-bit values in the 16-bit entries.
    let shift = if map.iter().all(|&value| value < 256) { 0 } else { 8 };
    let mut samples = Vec::with_capacity(3 * values.len());
    for pixel in values.chunks_exact(raster.channels.into()) {
        let index = (usize::from(pixel[0]) * (entries - 1) + 127) / 255;
        samples.extend([0, 1, 2].map(|color| (map[color * entries + index] >> shift) as u8));
        samples.extend(&pixel[1..]);
    }
    Ok(Raster { channels: raster.channels + 2, samples: Samples::U8(samples), ..*raster })
}

/// After section 21 of TIFF 6.0.
pub fn ycbcr_to_rgb(raster: &mut Raster, image: &Directory, bits: usize) {
    let coding = YcbcrCoding::new(image, bits.min(16));
    let channels = usize::from(raster.channels);
    each_depth!(&mut raster.samples, values => {
        values.par_chunks_exact_mut(channels).with_min_len(BATCH).for_each(|pixel| coding.to_rgb(pixel));
    });
}

struct YcbcrCoding {
    /// The shares of red, green and blue in Y.
    weights: [f32; 3],
    /// For each of Y, Cb and Cr, the stored value that means 0, with full scale at 1.
    zero: [f32; 3],
    gain: [f32; 3],
}

impl YcbcrCoding {
    /// The defaults are JPEG's.
    fn new(image: &Directory, bits: usize) -> Self {
        let weights = rationals(image, YCBCR_COEFFICIENTS).filter(|&[_, green, _]| green > 0.0);
        let largest = ((1 << bits) - 1) as f32;
        let middle = (1 << (bits - 1)) as f32;
        // Some writers give the values for RGB, in which Cb and Cr could not be negative.
        let is_usable = |&[y0, y1, cb0, cb1, cr0, cr1]: &[f32; 6]| y0 < y1 && cb0 < cb1 && cr0 < cr1 && cb0 > 0.0;
        let stated = rationals(image, REFERENCE_BLACK_WHITE).filter(is_usable);
        let codes = stated.unwrap_or([0.0, largest, middle, largest, middle, largest]);
        let spans = [largest, largest - middle, largest - middle];
        Self {
            weights: weights.unwrap_or([0.299, 0.587, 0.114]),
            zero: [0, 1, 2].map(|channel| codes[2 * channel] / largest),
            gain: [0, 1, 2].map(|channel| spans[channel] / (codes[2 * channel + 1] - codes[2 * channel])),
        }
    }

    fn to_rgb<T: Sample>(&self, pixel: &mut [T]) {
        let [y, cb, cr] = [0, 1, 2].map(|channel| (pixel[channel].to_unit() - self.zero[channel]) * self.gain[channel]);
        let [red_weight, green_weight, blue_weight] = self.weights;
        let red = y + (2.0 - 2.0 * red_weight) * cr;
        let blue = y + (2.0 - 2.0 * blue_weight) * cb;
        let green = (y - red_weight * red - blue_weight * blue) / green_weight;
        pixel[..3].copy_from_slice(&[red, green, blue].map(T::from_unit));
    }
}

/// From TIFF's Lab, whose a and b are signed, to the unsigned form of ICC profiles.
pub fn shift_signed_lab(raster: &mut Raster, bits: usize) -> Result<()> {
    let channels = usize::from(raster.channels);
    match (&mut raster.samples, bits) {
        (Samples::U8(values), 8) => {
            for value in values.chunks_exact_mut(channels).flat_map(|pixel| &mut pixel[1..3]) {
                *value ^= 0x80;
            }
        }
        (Samples::U16(values), 16) => {
            for value in values.chunks_exact_mut(channels).flat_map(|pixel| &mut pixel[1..3]) {
                // TIFF counts in 256ths, and ICC in 257ths.
                let shifted = *value ^ 0x8000;
                *value = shifted.saturating_add(shifted >> 8);
            }
        }
        // L runs to 100, and a and b are plain numbers.
        (Samples::F32(values), _) => {
            for pixel in values.chunks_exact_mut(channels) {
                let shifted = [pixel[0] / 100.0, (pixel[1] + 128.0) / 255.0, (pixel[2] + 128.0) / 255.0];
                pixel[..3].copy_from_slice(&shifted);
            }
        }
        _ => return Err(Cause::unsupported(format_args!("TIFF in Lab colour with {bits} bits a sample"))),
    }
    Ok(())
}

/// As XYZ. Photoshop states none, and means D50.
pub fn white_point(image: &Directory) -> [f64; 3] {
    let is_white = |xy: &[f32; 2]| xy.iter().all(|value| (0.2..0.5).contains(value));
    rationals(image, WHITE_POINT).filter(is_white).map_or(matrix::D50_XYZ, |xy| matrix::xyz(xy.map(f64::from)))
}

/// Some writers store whole numbers where the standard has fractions.
fn rationals<const N: usize>(image: &Directory, tag: u16) -> Option<[f32; N]> {
    let values: Vec<f32> = match image.fields.get(&tag)?.kind {
        kind::SHORT | kind::LONG => image.numbers(tag).into_iter().map(|number| number as f32).collect(),
        _ => image.ratios(tag).into_iter().map(|ratio| ratio as f32).collect(),
    };
    values.try_into().ok()
}
