//! AVIF out: pictures from rav1e, in the container of [`heif_write`].

use rav1e::prelude::{
    ChromaSampling, ColorDescription, ColorPrimaries, Config, Context, EncoderConfig, MatrixCoefficients, Pixel,
    PixelRange, TransferCharacteristics,
};
use rayon::prelude::*;

use super::EncoderInput;
use super::heif_write::{self, CodedPicture};
use super::ycbcr::BT601;
use crate::io::error::{Cause, Result};
use crate::io::raster::{Sample, each_depth};
use crate::io::{Depth, Raster, Subsampling};

/// From 0 to 10. Slower presets take minutes on a large photo.
const SPEED: u8 = 9;
/// Tiles are what rav1e spreads over cores. Smaller ones than this cost compression.
const TILE_PIXELS: usize = 1 << 19;
/// The ICC profile gives the primaries and the curve, and the standard then wants them unspecified here.
const COLOR: ColorDescription = ColorDescription {
    color_primaries: ColorPrimaries::Unspecified,
    transfer_characteristics: TransferCharacteristics::Unspecified,
    matrix_coefficients: MatrixCoefficients::BT601,
};
/// In the third byte of an `av1C` box.
const SUBSAMPLING_Y: u8 = 0x04;

/// Rows of codes.
type Plane = Vec<Vec<u16>>;

pub fn encode(export: &EncoderInput) -> Result<Vec<u8>> {
    let raster = export.raster;
    let encoding = export.encoding;
    // Many decoders lack 4:2:2, so that choice keeps all the chroma.
    let halve_chroma = encoding.subsampling.resolve(encoding.quality) == Subsampling::S420;
    let bits = if encoding.depth == Depth::U8 { 8 } else { 10 };
    let quantizer = usize::from(100 - encoding.quality) * 255 / 100;
    let width = raster.width as usize;
    let height = raster.height as usize;
    let config = EncoderConfig {
        width,
        height,
        bit_depth: bits,
        chroma_sampling: if halve_chroma { ChromaSampling::Cs420 } else { ChromaSampling::Cs444 },
        pixel_range: PixelRange::Full,
        color_description: Some(COLOR),
        still_picture: true,
        quantizer,
        min_quantizer: quantizer as u8,
        tiles: (width * height / TILE_PIXELS).clamp(1, 16),
        ..EncoderConfig::with_speed_preset(SPEED)
    };
    let color = compress(export, config.clone(), ycbcr_planes(raster, bits, halve_chroma))?;
    let alpha = if raster.has_alpha() { Some(compress_alpha(export, config)?) } else { None };
    let cicp = [COLOR.color_primaries as u16, COLOR.transfer_characteristics as u16, COLOR.matrix_coefficients as u16];
    heif_write::avif(export, color, alpha, bits as u8, cicp)
}

fn ycbcr_planes(raster: &Raster, bits: usize, halve_chroma: bool) -> Vec<Plane> {
    let (red, blue) = BT601;
    let green = 1.0 - red - blue;
    let luma = [red, green, blue, 0.0];
    let cb = [-red, -green, 1.0 - blue, 0.0].map(|weight| weight / (2.0 * (1.0 - blue)));
    let cr = [1.0 - red, -green, -blue, 0.0].map(|weight| weight / (2.0 * (1.0 - red)));
    let block = if halve_chroma { 2 } else { 1 };
    let chroma = |weights| plane(raster, weights, block, bits, 1 << (bits - 1));
    vec![plane(raster, luma, 1, bits, 0), chroma(cb), chroma(cr)]
}

fn compress_alpha(export: &EncoderInput, color: EncoderConfig) -> Result<CodedPicture> {
    let alpha = plane(export.raster, [0.0, 0.0, 0.0, 1.0], 1, color.bit_depth, 0);
    // Errors in alpha show as halos, so it gets the finer steps.
    let config = EncoderConfig {
        chroma_sampling: ChromaSampling::Cs400,
        color_description: None,
        quantizer: color.quantizer / 2,
        min_quantizer: color.min_quantizer / 2,
        ..color
    };
    let mut picture = compress(export, config, vec![alpha])?;
    // AV1 counts a monochrome picture as subsampled both ways. rav1e states only one.
    picture.config[2] |= SUBSAMPLING_Y;
    Ok(picture)
}

/// A weighted sum of the channels, averaged over squares of side `block`. A sum of 0 gets the code `zero`.
fn plane(raster: &Raster, weights: [f32; 4], block: usize, bits: usize, zero: u16) -> Plane {
    fn row<T: Sample>(rows: &[T], raster: &Raster, weights: [f32; 4], block: usize) -> Vec<f32> {
        let width = raster.width as usize;
        let channels = usize::from(raster.channels);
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

fn compress(export: &EncoderInput, config: EncoderConfig, planes: Vec<Plane>) -> Result<CodedPicture> {
    export.in_background(move || match config.bit_depth {
        8 => run(config, planes, |code| code as u8),
        _ => run(config, planes, |code| code),
    })
}

fn run<P: Pixel>(config: EncoderConfig, planes: Vec<Plane>, narrow: fn(u16) -> P) -> Result<CodedPicture> {
    // A pool of its own, so that an abandoned encode does not hold up other work.
    let config = Config::new().with_encoder_config(config).with_threads(rayon::current_num_threads());
    let mut context: Context<P> = config.new_context().map_err(Cause::other)?;
    let mut frame = context.new_frame();
    for (plane, rows) in frame.planes.iter_mut().zip(planes) {
        for (out, row) in plane.mut_slice(Default::default()).rows_iter_mut().zip(rows) {
            for (out, code) in out.iter_mut().zip(row) {
                *out = narrow(code);
            }
        }
    }
    context.send_frame(frame).map_err(Cause::other)?;
    context.flush();
    let data = context.receive_packet().map_err(Cause::other)?.data;
    // AVIF leaves out the temporal delimiter that starts a packet.
    let data = data.strip_prefix(&[0x12, 0]).unwrap_or(&data).to_vec();
    Ok(CodedPicture { config: context.container_sequence_header(), data })
}
