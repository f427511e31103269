//! Camera RAW in: the sensor's samples and the numbers that develop them, or else the camera's own preview.
//!
//! [`dng`] reads the open format by its specification, and [`camera`] the makers' own formats through rawler.

mod camera;
mod color;
mod dng;
mod previews;
mod sensor;

use super::raw_probe::{self, DNG_VERSION};
use super::{Decoded, tiff_read};
use crate::io::color::Tag;
use crate::io::content::Content;
use crate::io::error::{Cause, Result};
use crate::io::ifd::{Directory, Reader, tag};
use crate::io::metadata::container::boxes::boxes;
use crate::io::raster::{check_dimensions, check_inflation};
use crate::io::{ColorSpace, Metadata, Mosaic, Raster};

/// A sensor's data, cropped but not yet turned.
struct SensorData {
    raster: Raster,
    mosaic: Mosaic,
    notes: Vec<String>,
    /// How many the file holds. This is the first.
    exposures: usize,
}

pub fn decode(file: &[u8]) -> Result<Decoded> {
    let directories = raw_probe::directories(file);
    let mut metadata = Metadata::from_file(file);
    let SensorData { raster, mosaic, notes, exposures } = match read_sensor(file, &directories, &mut metadata) {
        Ok(data) => data,
        // A thumbnail must not stand in for a photo that has been cut off.
        Err(Cause::Unsupported(_)) if is_cut_short(file) => return Err(Cause::Truncated),
        Err(cause @ Cause::Unsupported(_)) => return preview_instead(file, &directories, metadata, &cause),
        Err(cause) => return Err(cause),
    };
    let preview = previews::find(file, &directories, is_dng(&directories), &metadata);
    let decoded = Decoded::new(raster, Tag::Space(ColorSpace::srgb().linear()), metadata);
    Ok(Decoded { mosaic: Some(mosaic), preview, notes, ..decoded }.first_of(exposures, "exposures"))
}

fn read_sensor(file: &[u8], directories: &[Directory], metadata: &mut Metadata) -> Result<SensorData> {
    check_structure(file, directories)?;
    if is_dng(directories) {
        return dng::read(file, directories, metadata.orientation());
    }
    camera::read(file, metadata).map_err(|cause| match cause {
        // All of the data is there, so a decoder that runs out of it has taken it for another coding.
        Cause::Damaged(detail) if states_its_length(file, directories) => camera::unknown_variant(&detail),
        other => other,
    })
}

/// Whether a file of this format that ends within its sensor's data is known by its structure alone.
fn states_its_length(file: &[u8], directories: &[Directory]) -> bool {
    let is_measured =
        |directory: &Directory| raw_probe::holds_sensor_data(directory) && !tiff_read::extents(directory).1.is_empty();
    file.starts_with(b"FUJIFILM") || file.get(4..8) == Some(b"ftyp") || directories.iter().any(is_measured)
}

fn preview_instead(file: &[u8], directories: &[Directory], metadata: Metadata, cause: &Cause) -> Result<Decoded> {
    let metadata = if metadata.exif.is_some() { metadata } else { metadata.or(previews::metadata(file)) };
    let Some(preview) = previews::find(file, directories, is_dng(directories), &metadata) else {
        return Err(Cause::other(format_args!("{cause}, and the file has no embedded preview to open instead")));
    };
    let decoded = preview.decode_largest().map_err(|_| cause.clone())?;
    let (width, height) = preview.size();
    let notes = vec![format!(
        "This RAW cannot be developed, because {cause}. Its embedded preview of {width} x {height} pixels is used instead."
    )];
    Ok(Decoded { metadata, notes, preview: Some(preview), undeveloped: Some(cause.to_string()), ..decoded })
}

/// From the previews that lie wholly in the first bytes of a file.
pub fn small_preview(head: &[u8], metadata: &Metadata) -> Option<Raster> {
    let directories = raw_probe::directories(head);
    previews::find(head, &directories, is_dng(&directories), metadata)?.small()
}

fn is_dng(directories: &[Directory]) -> bool {
    directories.first().is_some_and(|main| main.fields.contains_key(&DNG_VERSION))
}

/// Whether the file says that its pixels must be scaled. Only its directories are read.
pub fn is_scaled(file: Content) -> bool {
    let Some(reader) = Reader::from_content(file) else { return false };
    let Some(main) = reader.first() else { return false };
    if main.fields.contains_key(&DNG_VERSION) {
        let children = main.numbers(tag::SUB_DIRECTORIES).into_iter().take(raw_probe::MAX_DIRECTORIES);
        let is_scaled = |image: Directory| image.reals(dng::DEFAULT_SCALE).into_iter().any(|scale| scale != 1.0);
        return children.filter_map(|child| reader.directory(child)).any(is_scaled) || is_scaled(main);
    }
    main.bytes(tag::MODEL).is_some_and(|model| camera::is_scaled(&String::from_utf8_lossy(model)))
}

/// Whether the file ends within its own structure.
fn is_cut_short(file: &[u8]) -> bool {
    let content = Content::in_memory(file);
    if file.get(4..8) == Some(b"ftyp") {
        return !boxes(content).any(|chunk| &chunk.name == b"mdat");
    }
    if file.get(6..14) == Some(b"HEAPCCDR") {
        // Its table of contents is its last part.
        return Metadata::from_file(file).exif.is_none();
    }
    let Some(reader) = raw_probe::tiff_structure(file) else { return false };
    let is_missing = |offset| reader.directory_with(offset, |_| false).is_none();
    reader.chain().take(raw_probe::MAX_DIRECTORIES).any(is_missing) || raw_probe::ends_within_sub_directory(file)
}

/// The decoders allocate whatever a header claims, and some read zeros past the end of a file.
fn check_structure(file: &[u8], directories: &[Directory]) -> Result<()> {
    if raw_probe::tiff_structure(file).is_some_and(|reader| reader.is_hazardous()) {
        return Err(Cause::damaged("its directories are not valid"));
    }
    for directory in directories {
        if let (Some(width @ 1..), Some(height @ 1..)) = (directory.number(tag::WIDTH), directory.number(tag::HEIGHT)) {
            let (width, height) = check_dimensions(width, height)?;
            if directory.number(tag::SAMPLES_PER_PIXEL).is_some_and(|samples| samples > 4) {
                return Err(Cause::unsupported("RAW with more than four channels"));
            }
            tiff_read::check_extents(directory, file.len() as u64)?;
            check_inflation(width, height, file.len())?;
        }
    }
    if file.starts_with(b"FUJIFILM") {
        // The offset and the length of the sensor's data.
        let extent = file.get(100..108).ok_or(Cause::Truncated)?.as_chunks().0;
        if extent.iter().map(|&number| u64::from(u32::from_be_bytes(number))).sum::<u64>() > file.len() as u64 {
            return Err(Cause::Truncated);
        }
    }
    Ok(())
}
