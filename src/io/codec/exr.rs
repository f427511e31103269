//! OpenEXR in and out.

use std::io::Cursor;

use exr::block::UncompressedBlock;
use exr::meta::attribute::{Chromaticities, SampleType};
use exr::meta::header::Header;
use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage, f16};
use rayon::prelude::*;

use super::{Decoded, Export};
use crate::io::color::{Tag, matrix};
use crate::io::error::{Cause, Result};
use crate::io::raster::check_dimensions;
use crate::io::{ColorSpace, Metadata, Raster, Samples};

/// Blocks that are decompressed side by side.
const BLOCKS: usize = 64;

pub fn decode(file: &[u8]) -> Result<Decoded> {
    let reader = exr::block::read(Cursor::new(file), false)?;
    let meta = reader.meta_data().clone();
    for header in &meta.headers {
        check_dimensions(header.layer_size.0 as u64, header.layer_size.1 as u64)?;
        // Each block has an offset of eight bytes.
        if header.chunk_count > file.len() / 8 {
            return Err(Cause::Truncated);
        }
    }
    let usable =
        meta.headers.iter().enumerate().find_map(|(layer, header)| Some((layer, header, pick_channels(header)?)));
    let (layer, header, picked) =
        usable.ok_or(Cause::unsupported("OpenEXR with deep data, or without RGB or Y channels,"))?;
    let (Vec2(width, height), channels) = (header.layer_size, picked.len());

    let mut chunks = reader.filter_chunks(false, |_, _, block| block.layer == layer && block.level == Vec2(0, 0))?;
    let mut values = vec![0.0; width * height * channels];
    let mut missing = values.len();
    // The crate's own thread pool would abort the program on a panic.
    while chunks.len() > 0 {
        let batch = chunks.by_ref().take(BLOCKS).collect::<exr::error::Result<Vec<_>>>()?;
        let blocks = batch.into_par_iter().map(|chunk| UncompressedBlock::decompress_chunk(chunk, &meta, true));
        for block in blocks.collect::<exr::error::Result<Vec<_>>>()? {
            for line in block.lines(&header.channels) {
                let Some(channel) = picked.iter().position(|&index| index == line.location.channel) else { continue };
                let samples: exr::error::Result<Vec<f32>> =
                    match header.channels.list[line.location.channel].sample_type {
                        SampleType::F16 => line.read_samples::<f16>().map(|sample| sample.map(f32::from)).collect(),
                        SampleType::F32 => line.read_samples::<f32>().collect(),
                        SampleType::U32 => line.read_samples::<u32>().map(|sample| sample.map(|v| v as f32)).collect(),
                    };
                let Vec2(x, y) = line.location.position;
                let out = values[(y * width + x) * channels + channel..].iter_mut().step_by(channels);
                out.zip(samples?).for_each(|(out, sample)| *out = sample);
                missing = missing.saturating_sub(line.location.sample_count);
            }
        }
    }
    if missing > 0 {
        return Err(Cause::Truncated);
    }

    let mut raster =
        Raster { width: width as u32, height: height as u32, channels: channels as u8, samples: Samples::F32(values) };
    if raster.has_alpha() {
        raster.unpremultiply();
    }
    let primaries = header
        .shared_attributes
        .chromaticities
        .map_or(matrix::SRGB, |c| [c.red, c.green, c.blue, c.white].map(|Vec2(x, y)| [x.into(), y.into()]));
    let space = ColorSpace::scene_linear(primaries).ok_or(Cause::damaged("its chromaticities are not valid"))?;
    Ok(Decoded::new(raster, Tag::Space(space), Metadata::default()).first_of(meta.headers.len(), "parts"))
}

/// The indices of the colour channels and any alpha: the plain ones, or else those of the first layer with colour.
fn pick_channels(header: &Header) -> Option<Vec<usize>> {
    let names: Vec<String> = header.channels.list.iter().map(|channel| channel.name.to_string()).collect();
    let layers = names.iter().filter_map(|name| name.strip_suffix('R').filter(|layer| layer.ends_with('.')));
    std::iter::once("").chain(layers).filter(|_| !header.deep).find_map(|layer| {
        let index = |channel: &str| names.iter().position(|name| name.strip_prefix(layer) == Some(channel));
        let grey = || Some(vec![index("Y").filter(|_| index("RY").is_none())?]);
        let mut picked = ["R", "G", "B"].into_iter().map(index).collect::<Option<Vec<_>>>().or_else(grey)?;
        picked.extend(index("A"));
        Some(picked)
    })
}

pub fn encode(export: &Export) -> Result<Vec<u8>> {
    let raster = export.raster;
    let Samples::F32(values) = &raster.samples else { return Err(Cause::other("OpenEXR is written from floats")) };
    let size = Vec2(raster.width as usize, raster.height as usize);
    let pixel = |Vec2(x, y): Vec2<usize>| &values[(y * size.0 + x) * usize::from(raster.channels)..];
    let [red, green, blue, white] = export.space.primaries().map(|[x, y]| Vec2(x as f32, y as f32));

    let mut file = Vec::new();
    // The two images differ in type.
    macro_rules! write_with {
        ($channels:expr) => {{
            let mut image = Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, $channels);
            image.attributes.chromaticities = Some(Chromaticities { red, green, blue, white });
            image.layer_data.attributes.software_name = Some(crate::io::own_export::MARK.into());
            image.write().to_buffered(Cursor::new(&mut file)).map_err(Cause::other)?;
        }};
    }
    if raster.has_alpha() {
        write_with!(SpecificChannels::rgba(|at| {
            let pixel = pixel(at);
            (pixel[0] * pixel[3], pixel[1] * pixel[3], pixel[2] * pixel[3], pixel[3])
        }));
    } else {
        write_with!(SpecificChannels::rgb(|at| (pixel(at)[0], pixel(at)[1], pixel(at)[2])));
    }
    Ok(file)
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
