//! AVIF out: pictures from rav1e, in the container of [`heif_write`].

use rav1e::prelude::{
    ChromaSampling, ColorDescription, ColorPrimaries, Config, Context, EncoderConfig, MatrixCoefficients, Pixel,
    PixelRange, TransferCharacteristics,
};
use rayon::prelude::*;

use super::Export;
use super::heif_write::{self, Picture};
use super::ycbcr::BT601;
use crate::io::error::{Cause, Result};
use crate::io::raster::{Sample, each_depth};
use crate::io::{Depth, Raster, Subsampling};

/// From 0 to 10. Slower presets take minutes on a large photo.
const SPEED: u8 = 9;
/// Tiles are what rav1e spreads over cores. Smaller ones than this cost compression.
const TILE_PIXELS: usize = 1 << 19;

pub fn encode(export: &Export) -> Result<Vec<u8>> {
    let (raster, encoding) = (export.raster, export.encoding);
    // Many decoders lack 4:2:2, so that choice keeps all the chroma.
    let halve_chroma = encoding.subsampling.resolve(encoding.quality) == Subsampling::S420;
    let (color_primaries, transfer_characteristics) = match export.space.cicp() {
        Some((1, 13)) => (ColorPrimaries::BT709, TransferCharacteristics::SRGB),
        Some((9, 13)) => (ColorPrimaries::BT2020, TransferCharacteristics::SRGB),
        Some((12, 13)) => (ColorPrimaries::SMPTE432, TransferCharacteristics::SRGB),
        _ => (ColorPrimaries::Unspecified, TransferCharacteristics::Unspecified),
    };
    let matrix_coefficients = MatrixCoefficients::BT601;
    let quantizer = usize::from(100 - encoding.quality) * 255 / 100;
    let (width, height) = (raster.width as usize, raster.height as usize);
    let color = EncoderConfig {
        width,
        height,
        bit_depth: if encoding.depth == Depth::U8 { 8 } else { 10 },
        chroma_sampling: if halve_chroma { ChromaSampling::Cs420 } else { ChromaSampling::Cs444 },
        pixel_range: PixelRange::Full,
        color_description: Some(ColorDescription { color_primaries, transfer_characteristics, matrix_coefficients }),
        still_picture: true,
        quantizer,
        min_quantizer: quantizer as u8,
        tiles: (width * height / TILE_PIXELS).clamp(1, 16),
        ..EncoderConfig::with_speed_preset(SPEED)
    };
    // Errors in alpha show as halos, so it gets the finer steps.
    let alpha = EncoderConfig {
        chroma_sampling: ChromaSampling::Cs400,
        color_description: None,
        quantizer: quantizer / 2,
        min_quantizer: quantizer as u8 / 2,
        ..color.clone()
    };

    let (red, blue) = BT601;
    let green = 1.0 - red - blue;
    let luma = [red, green, blue, 0.0];
    let cb = [-red, -green, 1.0 - blue, 0.0].map(|weight| weight / (2.0 * (1.0 - blue)));
    let cr = [1.0 - red, -green, -blue, 0.0].map(|weight| weight / (2.0 * (1.0 - red)));
    let (bits, block) = (color.bit_depth, if halve_chroma { 2 } else { 1 });
    let chroma = |weights| plane(raster, weights, block, bits, 1 << (bits - 1));
    let color = compress(export, color, vec![plane(raster, luma, 1, bits, 0), chroma(cb), chroma(cr)])?;
    let alpha =
        raster.has_alpha().then(|| compress(export, alpha, vec![plane(raster, [0.0, 0.0, 0.0, 1.0], 1, bits, 0)]));

    let cicp = [color_primaries as u16, transfer_characteristics as u16, matrix_coefficients as u16];
    heif_write::avif(export, color, alpha.transpose()?, bits as u8, cicp)
}

/// Rows of codes: a weighted sum of the channels, averaged over squares of side `block`.
fn plane(raster: &Raster, weights: [f32; 4], block: usize, bits: usize, zero: u16) -> Vec<Vec<u16>> {
    fn row<T: Sample>(rows: &[T], raster: &Raster, weights: [f32; 4], block: usize) -> Vec<f32> {
        let (width, channels) = (raster.width as usize, usize::from(raster.channels));
        let mut sums = vec![(0.0, 0.0); width.div_ceil(block)];
        for (x, pixel) in rows.chunks_exact(raster.row_len()).flat_map(|row| row.chunks_exact(channels).enumerate()) {
            let (sum, count) = &mut sums[x / block];
            *sum += pixel.iter().zip(weights).map(|(value, weight)| value.to_unit() * weight).sum::<f32>();
            *count += 1.0;
        }
        sums.into_iter().map(|(sum, count)| sum / count).collect()
    }
    let max = ((1 << bits) - 1) as f32;
    let quantize = |row: Vec<f32>| row.into_iter().map(|v| (v * max + f32::from(zero) + 0.5).min(max) as u16).collect();
    each_depth!(&raster.samples, values => {
        values.par_chunks(raster.row_len() * block).map(|rows| quantize(row(rows, raster, weights, block))).collect()
    })
}

fn compress(export: &Export, config: EncoderConfig, planes: Vec<Vec<Vec<u16>>>) -> Result<Picture> {
    export.in_background(move || match config.bit_depth {
        8 => run(config, planes, |code| code as u8),
        _ => run(config, planes, |code| code),
    })
}

fn run<P: Pixel>(config: EncoderConfig, planes: Vec<Vec<Vec<u16>>>, narrow: fn(u16) -> P) -> Result<Picture> {
    // A pool of its own, so that an abandoned encode does not hold up other work.
    let config = Config::new().with_encoder_config(config).with_threads(rayon::current_num_threads());
    let mut context: Context<P> = config.new_context().map_err(Cause::other)?;
    let mut frame = context.new_frame();
    for (plane, rows) in frame.planes.iter_mut().zip(planes) {
        for (out, row) in plane.mut_slice(Default::default()).rows_iter_mut().zip(rows) {
            out.iter_mut().zip(row).for_each(|(out, code)| *out = narrow(code));
        }
    }
    context.send_frame(frame).map_err(Cause::other)?;
    context.flush();
    let data = context.receive_packet().map_err(Cause::other)?.data;
    // AVIF leaves out the temporal delimiter that starts a packet.
    let data = data.strip_prefix(&[0x12, 0]).unwrap_or(&data).to_vec();
    Ok(Picture { config: context.container_sequence_header(), data })
}
