//! The camera makers' own formats, through rawler.

use std::io::Cursor;

use rawler::decoders::{RawDecodeParams, RawMetadata};
use rawler::formats::tiff::{DirectoryWriter, TiffWriter};
use rawler::rawimage::RawPhotometricInterpretation;
use rawler::rawsource::RawSource;
use rawler::{RawImage, RawImageData, RawlerError};

use super::sensor::{Description, Repeat, Sensor};
use super::{SensorData, color};
use crate::io::codec::raw_probe;
use crate::io::error::{Cause, Result};
use crate::io::ifd::tag;
use crate::io::orientation::Orientation;
use crate::io::raster::check_dimensions;
use crate::io::raw::Area;
use crate::io::{Metadata, Samples, unwind};

/// Adds to `metadata` what only the decoder knows, even if the sensor's data cannot be read.
pub fn read(file: &[u8], metadata: &mut Metadata) -> Result<SensorData> {
    let outcome = unwind::catch(|| decode(file, metadata));
    let (image, exposures) = outcome.unwrap_or_else(|message| Err(failure(&message)))?;
    let sensor = Sensor::new(describe(&image, metadata.orientation())?)?;
    let mut mosaic = sensor.mosaic();
    let mut notes = Vec::new();
    if !sensor.is_monochrome() {
        color::calibrate(&mut mosaic, color::from_camera(&image), &mut notes);
    }
    let samples = match image.data {
        RawImageData::Integer(values) => Samples::U16(values),
        RawImageData::Float(values) => Samples::F32(values),
    };
    let mut raster = sensor.crop(samples, image.width);
    sensor.even_out_black(&mut raster);
    Ok(SensorData { raster, mosaic, notes, exposures })
}

/// The first exposure, and how many there are.
fn decode(file: &[u8], metadata: &mut Metadata) -> Result<(RawImage, usize)> {
    let source = RawSource::new_from_shared_vec(raw_probe::with_plain_pointers(file).into());
    let parameters = RawDecodeParams::default();
    let decoder = rawler::get_decoder(&source)?;
    // A maker note that cannot be understood costs only what it would have said.
    let described = unwind::catch(|| decoder.raw_metadata(&source, &parameters).ok()).ok().flatten();
    let exif = described.as_ref().and_then(exif_block);
    let xmp = unwind::catch(|| decoder.xpacket(&source, &parameters).ok()?).ok().flatten();
    *metadata = std::mem::take(metadata).or(Metadata::from_blocks(exif.as_deref(), xmp.as_deref()));
    // Nikon's SLRs name a lens by its numbers alone. The code in their maker note tells which lens it is.
    let lens = described.as_ref().and_then(|described| described.lens.as_ref());
    if let Some(lens) = lens.filter(|lens| lens.identifiers.nikon_id.is_some()) {
        metadata.rename_lens(&lens.lens_name);
    }
    Ok((decoder.raw_image(&source, &parameters, false)?, decoder.raw_image_count().unwrap_or(1)))
}

/// What the decoder knows of the photo, some of it from the maker note.
fn exif_block(described: &RawMetadata) -> Option<Vec<u8>> {
    let mut block = Cursor::new(Vec::new());
    let mut writer = TiffWriter::new(&mut block).ok()?;
    let mut main = DirectoryWriter::new();
    let mut photo = DirectoryWriter::new();
    described.write_exif_tags(&mut writer, &mut main, &mut photo).ok()?;
    main.add_untyped_tag(tag::MAKE, described.make.as_str());
    main.add_untyped_tag(tag::MODEL, described.model.as_str());
    if let Some(orientation) = described.exif.orientation {
        main.add_untyped_tag(tag::ORIENTATION, orientation);
    }
    if let Ok(offset) = photo.build(&mut writer) {
        main.add_untyped_tag(tag::EXIF, offset);
    }
    writer.build(main).ok()?;
    Some(block.into_inner())
}

fn describe(image: &RawImage, orientation: Orientation) -> Result<Description> {
    let (width, height) = check_dimensions(image.width as u64, image.height as u64)?;
    if image.fuji_rotation_width.is_some() {
        return Err(Cause::unsupported("Fujifilm's diagonal Super CCD sensor"));
    }
    if !matches!(image.cpp, 1 | 3) {
        return Err(Cause::unsupported(format_args!("a sensor with {} channels", image.cpp)));
    }
    let readout = Area { left: 0, top: 0, width: width as i32, height: height as i32 };
    let length = |stated: usize| stated.min(1 << 29) as i32;
    let crop = image.crop_area.or(image.active_area).map_or(readout, |area| Area {
        left: length(area.p.x),
        top: length(area.p.y),
        width: length(area.d.w),
        height: length(area.d.h),
    });
    let filter = match &image.photometric {
        RawPhotometricInterpretation::Cfa(config) if image.cpp == 1 => {
            let cfa = &config.cfa;
            let colors = (0..cfa.width * cfa.height).map(|i| cfa.color_at(i / cfa.width, i % cfa.width) as u8);
            let filter = Repeat::new(cfa.width, cfa.height, colors.collect(), [0, 0]);
            Some(filter.ok_or(Cause::unsupported("this camera's colour filter"))?)
        }
        _ => None,
    };
    Ok(Description {
        channels: image.cpp,
        crop: crop.within(readout).ok_or(Cause::damaged("it has no pixels"))?,
        filter,
        black: black(image),
        white: white(image),
        scale: scale(image),
        orientation,
    })
}

fn black(image: &RawImage) -> Repeat<f32> {
    let stated = &image.blacklevel;
    let finite = |level: f32| if level.is_finite() { level } else { 0.0 };
    let mut levels: Vec<f32> = stated.levels.iter().map(|level| finite(level.as_f32())).collect();
    // Maker notes list red, two greens and blue, and rawler lays them on the sensor as if it always began with red.
    if let (&[red, green, other_green, blue], RawPhotometricInterpretation::Cfa(config)) =
        (&levels[..], &image.photometric)
        && (stated.width, stated.height) == (2, 2)
        && levels != [red; 4]
        && !is_black_by_position(image)
    {
        let color_at = |site: usize| config.cfa.color_at(site / 2, site % 2);
        let level = |site| match [color_at(site), color_at(site ^ 1)] {
            [0, _] => red,
            [2, _] => blue,
            [_, 0] => green,
            _ => other_green,
        };
        levels = (0..4).map(level).collect();
    }
    Repeat::new(stated.width, stated.height, levels, [0, 0]).unwrap_or(Repeat::flat(0.0))
}

/// So it is where it was measured on the sensor's covered pixels, and in Fujifilm's files.
fn is_black_by_position(image: &RawImage) -> bool {
    let RawImageData::Integer(samples) = &image.data else { return true };
    let measure =
        || RawImage::calc_black_levels(&image.camera.cfa, &image.blackareas, image.width, image.height, samples);
    let measured = unwind::catch(measure).ok().flatten();
    image.clean_make == "Fujifilm" || measured.is_some_and(|measured| measured.levels == image.blacklevel.levels)
}

fn white(image: &RawImage) -> [f32; 3] {
    let levels = image.whitelevel.as_vec();
    match levels[..] {
        [red, green, blue] if image.cpp == 3 => [red, green, blue],
        _ => [levels.into_iter().reduce(f32::min).unwrap_or(65535.0); 3],
    }
}

pub fn is_scaled(model: &str) -> bool {
    let model = model.trim_end_matches(['\0', ' ']);
    let mut cameras = rawler::global_loader().get_cameras().values();
    cameras.any(|camera| camera.model == model && camera.default_scale != Default::default())
}

/// Stretches the coarser axis, so that the finer one loses nothing.
fn scale(image: &RawImage) -> [f64; 2] {
    let [across, down] = image.camera.default_scale.0.map(|[above, below]| f64::from(above) / f64::from(below));
    [across / across.min(down), down / across.min(down)]
}

impl From<RawlerError> for Cause {
    fn from(error: RawlerError) -> Self {
        match error {
            RawlerError::Unsupported { make, model, .. } if make.is_empty() && model.is_empty() => {
                Self::unsupported("this kind of RAW file")
            }
            RawlerError::Unsupported { what, make, model, mode } => {
                let maker = make.split(' ').next().unwrap_or_default();
                let repeats_maker = model.to_lowercase().starts_with(&maker.to_lowercase());
                let camera = if repeats_maker { model } else { format!("{maker} {model}") };
                if what == "Unknown camera" || what.starts_with("Couldn't find a decoder") {
                    let mode = if mode.is_empty() { mode } else { format!(" ({mode})") };
                    Self::unsupported(format_args!("the RAW format of the {camera}{mode}"))
                } else {
                    Self::unsupported(format_args!("this variant of the {camera}'s RAW format ({what})"))
                }
            }
            RawlerError::DecoderFailed(detail) => failure(&detail),
        }
    }
}

/// rawler has one kind of error for data that ends too soon and for data that it does not know, so its words decide.
fn failure(detail: &str) -> Cause {
    const RAN_OUT: [&str; 7] =
        ["eof", "out of range", "out of bounds", "failed to fill", "too short", "too small", "truncated"];
    let words = detail.to_lowercase();
    if words.contains("higheffic") {
        Cause::unsupported("Nikon's High Efficiency compression")
    } else if words.contains("x3f") {
        Cause::unsupported("Sigma's Foveon sensor")
    } else if RAN_OUT.iter().any(|sign| words.contains(sign)) {
        Cause::damaged(detail)
    } else {
        unknown_variant(detail)
    }
}

pub fn unknown_variant(detail: &str) -> Cause {
    let first_line = detail.lines().next().unwrap_or_default();
    Cause::unsupported(format_args!("this variant of the camera's RAW format ({first_line})"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::io::ifd::{Reader, kind};
    use crate::io::matrix;

    #[test]
    fn no_known_camera_has_a_singular_or_absurd_matrix() {
        let cameras = rawler::global_loader().get_cameras();
        assert!(cameras.len() > 700);
        let mut absurd = Vec::new();
        for camera in cameras.values() {
            // The others are monochrome, or open as their preview.
            let is_rgb = camera.cfa.is_valid() && camera.cfa.is_rgb();
            let lights = color::lights_of(camera);
            if is_rgb && lights.len() < camera.color_matrix.len().max(1) {
                absurd.push(format!("{} lacks a usable matrix", camera.model));
            }
            for light in lights.iter().filter(|_| is_rgb) {
                let white = if light.illuminant == 17 { [1.0985, 1.0, 0.3558] } else { matrix::xyz(matrix::D65) };
                let grey = matrix::apply(light.color_matrix, white);
                let balanced = [0, 1, 2].map(|row| light.color_matrix[row].map(|number| number / grey[row]));
                let to_srgb = matrix::to_srgb(matrix::invert(balanced));
                let is_grey_seen = grey.iter().all(|response| (0.1..4.0).contains(&(response / grey[1])));
                let keeps_each_colour = (0..3).all(|color| to_srgb[color][color] > 0.5);
                // Kodak's sensors of 1995 barely see the blue in tungsten light, and need a factor of nearly 9.
                let is_modest = to_srgb.as_flattened().iter().all(|number| number.abs() < 10.0);
                if !(is_grey_seen && keeps_each_colour && is_modest) {
                    absurd.push(format!("{} under {}: {grey:.2?} {to_srgb:.2?}", camera.model, light.illuminant));
                }
            }
        }
        absurd.sort();
        absurd.dedup();
        assert!(absurd.is_empty(), "{absurd:#?}");
    }

    #[test]
    fn what_the_decoder_knows_of_a_photo_becomes_exif() {
        let exposure_time = Some(rawler::formats::tiff::Rational::new(1, 250));
        let exif = rawler::exif::Exif { exposure_time, ..Default::default() };
        let described = RawMetadata { exif, make: "Canon".into(), model: "EOS R5".into(), ..Default::default() };
        let block = exif_block(&described).unwrap();
        let reader = Reader::new(&block).unwrap();
        let main = reader.first().unwrap();
        let photo = reader.directory(main.number(tag::EXIF).unwrap()).unwrap();
        assert_eq!(main.bytes(tag::MODEL), Some(&b"EOS R5\0"[..]));
        assert_eq!((photo.fields[&0x829A].kind, photo.numbers(0x829A)), (kind::RATIONAL, vec![1, 250]));
    }
}
