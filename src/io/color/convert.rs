//! Conversions on the host, for what a curve and a matrix cannot describe.

use moxcms::{ColorProfile, Layout, RenderingIntent, TransformOptions};
use rayon::prelude::*;

use super::icc;
use super::matrix::{self, Matrix64};
use super::space::{ColorSpace, Origin, from_primaries};
use super::transfer::{self, CURVE_LEN, Curve};
use crate::io::raster::{BATCH, Depth, Raster, Sample, Samples, each_depth};
use crate::io::unwind;

/// The luminance of L* = 50. A lighter black is a fault in the profile.
pub const LIGHTEST_BLACK: f64 = 0.184;

/// Converted photos have 16 bits and ProPhoto's primaries, which hold every colour that a press or a scanner makes.
fn converted_space(name: &str) -> ColorSpace {
    ColorSpace::new(name, Curve::Srgb, from_primaries(matrix::PROPHOTO), Origin::Converted)
}

fn converted_profile() -> ColorProfile {
    icc::build("", from_primaries(matrix::PROPHOTO), icc::SRGB_PARAMETERS.to_vec())
}

pub fn options(rendering_intent: RenderingIntent) -> TransformOptions {
    TransformOptions { rendering_intent, prefer_fixed_point: false, ..Default::default() }
}

/// For a small picture without alpha. The result has three channels, and is clipped to sRGB.
pub fn to_srgb_bytes(raster: &Raster, space: &ColorSpace) -> Raster {
    let stored: Vec<f32> = each_depth!(&raster.samples, values => values.iter().map(|value| value.to_unit()).collect());
    let to_srgb = space.to_srgb.map_or(matrix::IDENTITY, matrix::widen);
    let convert = |pixel: &[f32]| {
        let stored = [0, 1, 2].map(|channel| pixel[channel % pixel.len()]);
        if space.is_srgb() {
            return stored.map(u8::from_unit);
        }
        let light = [0, 1, 2].map(|channel| match &space.curve {
            Curve::Srgb => transfer::srgb_decode(stored[channel].into()),
            Curve::Linear => stored[channel].into(),
            Curve::Table(tables) => transfer::look_up(&tables[channel * CURVE_LEN..], stored[channel]).into(),
        });
        Curve::Srgb.encode(matrix::apply(to_srgb, light)).map(u8::from_unit)
    };
    let samples = Samples::U8(stored.chunks_exact(raster.channels.into()).flat_map(convert).collect());
    Raster { width: raster.width, height: raster.height, channels: 3, samples }
}

/// Converts `colors` channels (3, or 4 inks) and any alpha through a profile's lookup table.
pub fn through_table(raster: &Raster, colors: usize, profile: &ColorProfile) -> Option<(Raster, ColorSpace)> {
    let intent = match profile.lut_a_to_b_colorimetric {
        Some(_) => RenderingIntent::RelativeColorimetric,
        None => RenderingIntent::Perceptual,
    };
    let layout = if colors == 4 { Layout::Rgba } else { Layout::Rgb };
    let create = || profile.create_transform_16bit(layout, &converted_profile(), Layout::Rgb, options(intent));
    let transform = unwind::catch(create).ok()?.ok()?;

    let mut compensation = None;
    if colors == 4 {
        let mut black = [0; 3];
        transform.transform(&darkest_inks(profile), &mut black).ok()?;
        compensation = Some(black_point_compensation(black));
    }

    let stored_channels = usize::from(raster.channels);
    let channels = 3 + stored_channels - colors;
    let mut converted = vec![0u16; raster.width as usize * raster.height as usize * channels];
    converted.par_chunks_mut(BATCH * channels).enumerate().try_for_each(|(batch, out)| {
        let start = batch * BATCH * stored_channels;
        let range = start..start + out.len() / channels * stored_channels;
        let stored: Vec<u16> =
            each_depth!(&raster.samples, values => values[range].iter().map(|v| u16::from_unit(v.to_unit())).collect());
        let stored_pixels = stored.chunks_exact(stored_channels);
        let without_alpha: Vec<u16> = stored_pixels.clone().flat_map(|pixel| &pixel[..colors]).copied().collect();
        let mut rgb = vec![0; without_alpha.len() / colors * 3];
        transform.transform(&without_alpha, &mut rgb).ok()?;
        if let Some(table) = &compensation {
            for value in &mut rgb {
                *value = table[usize::from(*value)];
            }
        }
        for ((out, rgb), stored) in out.chunks_exact_mut(channels).zip(rgb.chunks_exact(3)).zip(stored_pixels) {
            out[..3].copy_from_slice(rgb);
            out[3..].copy_from_slice(&stored[colors..]);
        }
        Some(())
    })?;
    let raster = Raster { channels: channels as u8, samples: Samples::U16(converted), ..*raster };
    Some((raster, converted_space(&icc::name(profile))))
}

/// The inks that the profile prints black with. A press cannot take all of every ink.
fn darkest_inks(profile: &ColorProfile) -> [u16; 4] {
    let separate_black = || {
        let options = options(RenderingIntent::Perceptual);
        let transform = converted_profile().create_transform_16bit(Layout::Rgb, profile, Layout::Rgba, options).ok()?;
        let mut inks = [0; 4];
        transform.transform(&[0; 3], &mut inks).ok()?;
        Some(inks)
    };
    unwind::catch(separate_black).ok().flatten().unwrap_or([u16::MAX; 4])
}

/// A table of converted values that takes the lightness of `black` to 0, and leaves white (ISO 18619).
fn black_point_compensation(black: [u16; 3]) -> Vec<u16> {
    let light = |value: u16| transfer::srgb_decode(value.to_unit().into());
    let [_, luminance, _] = matrix::apply(matrix::to_xyz(matrix::PROPHOTO), black.map(light));
    let floor = luminance.min(LIGHTEST_BLACK);
    let compensate = |value| transfer::srgb_encode((light(value) - floor) / (1.0 - floor));
    (0..=u16::MAX).map(|value| u16::from_unit(compensate(value) as f32)).collect()
}

/// CMYK without a profile: each ink takes its share of the light away.
pub fn plain_cmyk(raster: &Raster) -> Raster {
    fn convert<T: Sample>(values: &[T], channels: usize) -> Samples {
        let mut rgb = vec![T::default(); values.len() / channels * (channels - 1)];
        let pixels = rgb.par_chunks_exact_mut(channels - 1).zip(values.par_chunks_exact(channels));
        pixels.with_min_len(BATCH).for_each(|(out, inks)| {
            for (out, ink) in out.iter_mut().zip(&inks[..3]) {
                *out = T::from_unit((1.0 - ink.to_unit()) * (1.0 - inks[3].to_unit()));
            }
            out[3..].copy_from_slice(&inks[4..]);
        });
        T::wrap(rgb)
    }
    let samples = each_depth!(&raster.samples, values => convert(values, raster.channels.into()));
    let mut rgb = Raster { channels: raster.channels - 1, samples, ..*raster };
    rgb.make_finite();
    rgb
}

/// From CIE L*a*b*, as [`super::Tag::Lab`] stores it. `white` is XYZ.
pub fn from_lab(raster: &Raster, white: [f64; 3]) -> (Raster, ColorSpace) {
    let to_prophoto = matrix::invert(matrix::to_xyz(matrix::PROPHOTO));
    let from_xyz = matrix::multiply(to_prophoto, matrix::adapt(white, matrix::xyz(matrix::PROPHOTO[3])));
    let converted = map_colors::<u16>(raster, |stored| {
        let [lightness, a, b] = stored.map(f64::from);
        let y = (100.0 * lightness + 16.0) / 116.0;
        let compressed = [y + (255.0 * a - 128.0) / 500.0, y, y - (255.0 * b - 128.0) / 200.0];
        let xyz = [0, 1, 2].map(|axis| white[axis] * transfer::lab_decode(compressed[axis]));
        matrix::apply(from_xyz, xyz).map(|light| transfer::srgb_encode(light) as f32)
    });
    (converted, converted_space("Lab"))
}

/// Stores linear sRGB in another space. Floats stay linear, so that nothing is cut off.
pub fn from_linear_srgb(raster: Raster, space: ColorSpace, depth: Depth) -> (Raster, ColorSpace) {
    let space = if depth == Depth::F32 { space.linear() } else { space };
    let to_own: Matrix64 = space.working_to_own().map_or(matrix::IDENTITY, matrix::widen);
    let encode = |light: [f32; 3]| space.curve.encode(matrix::apply(to_own, light.map(f64::from)));
    let converted = match depth {
        Depth::U8 => map_colors::<u8>(&raster, encode),
        Depth::U16 => map_colors::<u16>(&raster, encode),
        Depth::F32 => map_colors::<f32>(&raster, encode),
    };
    (converted, space)
}

/// Converts the first three channels, with full scale at 1, and keeps any alpha.
fn map_colors<T: Sample>(raster: &Raster, convert: impl Fn([f32; 3]) -> [f32; 3] + Sync) -> Raster {
    let channels = usize::from(raster.channels);
    let mut converted = vec![T::default(); raster.row_len() * raster.height as usize];
    each_depth!(&raster.samples, values => {
        let pixels = converted.par_chunks_exact_mut(channels).zip(values.par_chunks_exact(channels));
        pixels.with_min_len(BATCH).for_each(|(out, pixel)| {
            out[..3].copy_from_slice(&convert([0, 1, 2].map(|color| pixel[color].to_unit())).map(T::from_unit));
            if channels == 4 {
                out[3] = T::from_unit(pixel[3].to_unit());
            }
        });
    });
    Raster { samples: T::wrap(converted), ..*raster }
}

/// Applies a table to float samples here, since they may lie beyond its ends.
pub fn linearize_floats(raster: &mut Raster, space: ColorSpace) -> ColorSpace {
    let channels = usize::from(raster.channels);
    let colors = raster.color_channels();
    let (Samples::F32(values), Curve::Table(tables)) = (&mut raster.samples, &space.curve) else { return space };
    values.par_chunks_exact_mut(channels).with_min_len(BATCH).for_each(|pixel| {
        for (value, table) in pixel[..colors].iter_mut().zip(tables.chunks_exact(CURVE_LEN)) {
            *value = transfer::look_up(table, *value);
        }
    });
    raster.make_finite();
    let mut linear = space.linear();
    linear.origin = Origin::PrimariesOnly;
    linear
}
