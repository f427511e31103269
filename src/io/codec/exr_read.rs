//! OpenEXR in: the choice of a layer, and its samples.

use std::io::Cursor;

use exr::block::UncompressedBlock;
use exr::block::lines::LineRef;
use exr::block::reader::Reader;
use exr::meta::attribute::SampleType;
use exr::meta::header::Header;
use exr::prelude::{Vec2, f16};
use rayon::prelude::*;

use super::Decoded;
use crate::io::color::{Tag, matrix};
use crate::io::error::{Cause, Result};
use crate::io::raster::{BATCH, check_dimensions};
use crate::io::{ColorSpace, Metadata, Raster, Samples};

/// The alpha of a pixel that adds light and covers nothing, such as a flame.
///
/// The file gives it a colour and an alpha of 0. With straight alpha, that would be a pixel whose colour is hidden,
/// which an export must drop. This value hides nothing either, and tells the two apart. It is far above
/// the kernels' `MIN_ALPHA`, so that they still mix such pixels.
pub const GLOW_ALPHA: f32 = 1e-24;

/// Blocks that are decompressed side by side.
const BLOCKS_AT_ONCE: usize = 64;

/// What renderers call the finished picture, the most final first.
const MAIN_LAYERS: [&str; 9] = ["composite", "", "rgba", "rgb", "combined", "beauty", "finalimage", "color", "c"];

pub fn decode(file: &[u8]) -> Result<Decoded> {
    let reader = exr::block::read(Cursor::new(file), false)?;
    let headers = reader.headers().to_vec();
    for header in &headers {
        check_dimensions(header.layer_size.0 as u64, header.layer_size.1 as u64)?;
        // Each block has an offset of eight bytes.
        if header.chunk_count > file.len() / 8 {
            return Err(Cause::Truncated);
        }
    }
    let layers: Vec<Layer> = headers.iter().enumerate().flat_map(|(part, header)| layers_of(part, header)).collect();
    let layer = layers.iter().min_by_key(|layer| layer.rank());
    let layer = layer.ok_or(Cause::unsupported("OpenEXR with deep data, or without RGB or Y channels,"))?;
    let header = &headers[layer.part];

    let mut raster = read_layer(reader, layer)?;
    if raster.has_alpha() {
        raster.unpremultiply();
        mark_glow(&mut raster);
    }
    let primaries = match header.shared_attributes.chromaticities {
        Some(stated) => [stated.red, stated.green, stated.blue, stated.white].map(|Vec2(x, y)| [x.into(), y.into()]),
        None => matrix::SRGB,
    };
    let space = ColorSpace::scene_linear(primaries).ok_or(Cause::damaged("its chromaticities are not valid"))?;

    let mut decoded = Decoded::new(raster, Tag::Space(space), Metadata::default());
    if layers.len() > 1 {
        let name = if layer.name.is_empty() { "main layer".to_owned() } else { format!("layer {:?}", layer.name) };
        decoded.notes.push(format!("This is the {name}, one of {}.", layers.len()));
    }
    Ok(decoded)
}

/// Channels that make a picture together.
struct Layer {
    part: usize,
    name: String,
    /// Indices in the part's list: red, green and blue, or grey, and then any alpha.
    channels: Vec<usize>,
}

impl Layer {
    /// Lowest for the layer to open. A name is a path such as `ViewLayer.Combined`.
    fn rank(&self) -> (usize, bool) {
        let name = self.name.to_ascii_lowercase();
        let is_named = |main: &&str| name.rsplit('.').next() == Some(main) || name == format!("{main}.combined");
        let is_grey = self.channels.len() < 3;
        (MAIN_LAYERS.iter().position(is_named).unwrap_or(MAIN_LAYERS.len()), is_grey)
    }
}

fn layers_of(part: usize, header: &Header) -> Vec<Layer> {
    if header.deep {
        return Vec::new();
    }
    let full_names: Vec<String> = header.channels.list.iter().map(|channel| channel.name.to_string()).collect();
    let names: Vec<(&str, &str)> = full_names.iter().map(|name| name.rsplit_once('.').unwrap_or(("", name))).collect();
    let part_name = header.own_attributes.layer_name.as_ref().map(ToString::to_string).unwrap_or_default();

    let mut layers = Vec::new();
    for &(prefix, channel) in &names {
        let find = |spellings: &[&str]| {
            let is_spelled = |name: &str| spellings.iter().any(|spelling| name.eq_ignore_ascii_case(spelling));
            names.iter().position(|&(other_prefix, name)| other_prefix == prefix && is_spelled(name))
        };
        let rgb = [find(&["R", "red"]), find(&["G", "green"]), find(&["B", "blue"])];
        let mut channels = match rgb {
            [Some(red), Some(green), Some(blue)] if names[red].1 == channel => vec![red, green, blue],
            // Y beside X is a coordinate, and beside RY it has chroma.
            [None, ..] if channel == "Y" && find(&["X", "RY"]).is_none() => find(&["Y"]).into_iter().collect(),
            _ => continue,
        };
        channels.extend(find(&["A", "alpha"]));
        let name = if prefix.is_empty() { part_name.clone() } else { prefix.to_owned() };
        layers.push(Layer { part, name, channels });
    }
    layers
}

fn read_layer(reader: Reader<Cursor<&[u8]>>, layer: &Layer) -> Result<Raster> {
    let meta = reader.meta_data().clone();
    let header = &meta.headers[layer.part];
    let Vec2(width, height) = header.layer_size;
    let channels = layer.channels.len();

    let mut chunks =
        reader.filter_chunks(false, |_, _, block| block.layer == layer.part && block.level == Vec2(0, 0))?;
    let mut values: Vec<f32> = bytemuck::try_zeroed_vec(width * height * channels).map_err(|()| Cause::OutOfMemory)?;
    let mut missing = values.len();
    // The crate's own thread pool would abort the program on a panic.
    while chunks.len() > 0 {
        let batch = chunks.by_ref().take(BLOCKS_AT_ONCE).collect::<exr::error::Result<Vec<_>>>()?;
        let blocks = batch.into_par_iter().map(|chunk| UncompressedBlock::decompress_chunk(chunk, &meta, true));
        for block in blocks.collect::<exr::error::Result<Vec<_>>>()? {
            for line in block.lines(&header.channels) {
                let stored = line.location.channel;
                let Some(channel) = layer.channels.iter().position(|&wanted| wanted == stored) else { continue };
                let Vec2(x, y) = line.location.position;
                let row = values[(y * width + x) * channels + channel..].iter_mut().step_by(channels);
                for (value, sample) in row.zip(read_line(&line, header.channels.list[stored].sample_type)?) {
                    *value = sample;
                }
                missing = missing.saturating_sub(line.location.sample_count);
            }
        }
    }
    if missing > 0 {
        return Err(Cause::Truncated);
    }
    Ok(Raster { width: width as u32, height: height as u32, channels: channels as u8, samples: Samples::F32(values) })
}

fn read_line(line: &LineRef, sample_type: SampleType) -> exr::error::Result<Vec<f32>> {
    match sample_type {
        SampleType::F16 => line.read_samples::<f16>().map(|sample| sample.map(f32::from)).collect(),
        SampleType::F32 => line.read_samples::<f32>().collect(),
        SampleType::U32 => line.read_samples::<u32>().map(|sample| sample.map(|value| value as f32)).collect(),
    }
}

fn mark_glow(raster: &mut Raster) {
    let colors = raster.color_channels();
    let Samples::F32(values) = &mut raster.samples else { return };
    values.par_chunks_exact_mut(colors + 1).with_min_len(BATCH).for_each(|pixel| {
        if pixel[colors] == 0.0 && pixel[..colors].iter().any(|&value| value != 0.0) {
            pixel[colors] = GLOW_ALPHA;
        }
    });
}

impl From<exr::error::Error> for Cause {
    fn from(error: exr::error::Error) -> Self {
        match error {
            exr::error::Error::Io(error) => Self::from_stream(error),
            exr::error::Error::NotSupported(what) => Self::unsupported(format_args!("this kind of OpenEXR ({what})")),
            error => Self::damaged(error),
        }
    }
}
