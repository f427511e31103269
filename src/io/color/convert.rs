//! Conversions on the host, for what a curve and a matrix cannot describe.

use moxcms::{ColorProfile, Layout, RenderingIntent, TransformOptions};
use rayon::prelude::*;

use super::space::{ColorSpace, Origin, from_primaries};
use super::transfer::{CURVE_LEN, Curve, look_up};
use super::{icc, matrix};
use crate::io::raster::{BATCH, Raster, Sample, Samples, each_depth};
use crate::io::unwind;

/// Converts `inks` channels (3 or 4) and any alpha through a profile's lookup table.
///
/// The result has 16 bits and ProPhoto's primaries, which hold every colour that a press or a scanner makes.
pub fn through_table(raster: &Raster, inks: usize, profile: &ColorProfile) -> Option<(Raster, ColorSpace)> {
    let to_srgb = from_primaries(matrix::PROPHOTO);
    let wide = icc::build("", to_srgb, icc::SRGB_PARAMETERS.to_vec());
    let rendering_intent = match profile.lut_a_to_b_colorimetric {
        Some(_) => RenderingIntent::RelativeColorimetric,
        None => RenderingIntent::Perceptual,
    };
    let options = TransformOptions { rendering_intent, prefer_fixed_point: false, ..Default::default() };
    let layout = if inks == 4 { Layout::Rgba } else { Layout::Rgb };
    let transform = unwind::catch(|| profile.create_transform_16bit(layout, &wide, Layout::Rgb, options)).ok()?.ok()?;

    let n = usize::from(raster.channels);
    let channels = 3 + n - inks;
    let mut converted = vec![0u16; raster.width as usize * raster.height as usize * channels];
    converted.par_chunks_mut(BATCH * channels).enumerate().try_for_each(|(batch, out)| {
        let range = batch * BATCH * n..(batch * BATCH + out.len() / channels) * n;
        let stored: Vec<u16> =
            each_depth!(&raster.samples, values => values[range].iter().map(|v| u16::from_unit(v.to_unit())).collect());
        let colors: Vec<u16> = stored.chunks_exact(n).flat_map(|pixel| &pixel[..inks]).copied().collect();
        let mut rgb = vec![0; colors.len() / inks * 3];
        transform.transform(&colors, &mut rgb).ok()?;
        for ((out, rgb), stored) in out.chunks_exact_mut(channels).zip(rgb.chunks_exact(3)).zip(stored.chunks_exact(n))
        {
            out[..3].copy_from_slice(rgb);
            out[3..].copy_from_slice(&stored[inks..]);
        }
        Some(())
    })?;
    let raster = Raster { channels: channels as u8, samples: Samples::U16(converted), ..*raster };
    Some((raster, ColorSpace::new(&icc::name(profile), Curve::Srgb, to_srgb, Origin::Converted)))
}

/// CMYK without a profile: each ink takes its share of the light away.
pub fn plain_cmyk(raster: &Raster) -> Raster {
    fn convert<T: Sample>(values: &[T], n: usize) -> Samples {
        let mut rgb = vec![T::default(); values.len() / n * (n - 1)];
        rgb.par_chunks_exact_mut(n - 1).zip(values.par_chunks_exact(n)).with_min_len(BATCH).for_each(|(out, inks)| {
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

/// Applies a table to float samples here, since they may lie beyond its ends.
pub fn linearize_floats(raster: &mut Raster, space: ColorSpace) -> ColorSpace {
    let (n, colors) = (usize::from(raster.channels), if raster.channels < 3 { 1 } else { 3 });
    let (Samples::F32(values), Curve::Table(table)) = (&mut raster.samples, &space.curve) else { return space };
    values.par_chunks_exact_mut(n).with_min_len(BATCH).for_each(|pixel| {
        for (value, table) in pixel[..colors].iter_mut().zip(table.chunks_exact(CURVE_LEN)) {
            *value = look_up(table, *value);
        }
    });
    raster.make_finite();
    let mut linear = space.linear();
    linear.origin = Origin::PrimariesOnly;
    linear
}
