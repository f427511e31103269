//! Photoshop documents in: the merged picture that is stored after the layers.
//!
//! The PSD crates read neither CMYK, Lab nor the colour profile, and take any fourth channel for transparency.

use super::Decoded;
use super::tiff_read::unpack_bits;
use crate::io::color::{Tag, matrix};
use crate::io::error::{Cause, Result};
use crate::io::raster::{Sample, check_dimensions, each_depth};
use crate::io::{ColorSpace, Depth, Metadata, Raster, Samples};

const GREY: usize = 1;
const INDEXED: usize = 2;
const RGB: usize = 3;
const CMYK: usize = 4;
/// Stored as grey, with inks that only Photoshop knows.
const DUOTONE: usize = 8;
const LAB: usize = 9;

const PROFILE_RESOURCE: usize = 1039;
const VERSION_RESOURCE: usize = 1057;

pub fn decode(file: &[u8]) -> Result<Decoded> {
    let mut rest = Fields(file);
    let header = Header::read(&mut rest)?;
    let palette = rest.section(4)?.0;
    let resources = rest.section(4)?;
    let layers = rest.section(header.length_bytes())?;

    let has_merged_picture = find_resource(resources, VERSION_RESOURCE).and_then(|version| version.get(4)) != Some(&0);
    if !has_merged_picture {
        return Err(Cause::other("it holds only layers: save it from Photoshop with Maximize Compatibility"));
    }
    let colors = match header.mode {
        GREY | INDEXED | DUOTONE => 1,
        RGB | LAB => 3,
        CMYK => 4,
        _ => return Err(Cause::unsupported("a PSD in bitmap or multichannel mode")),
    };
    if header.channels < colors {
        return Err(Cause::damaged("it has too few channels"));
    }
    let has_alpha = header.channels > colors && has_transparency(layers, &header).unwrap_or(true);
    let mut raster = read_planes(rest, &header, colors + usize::from(has_alpha))?;
    if has_alpha {
        match header.mode {
            _ if header.depth == Depth::F32 => raster.unpremultiply(),
            // ImageMagick does not blend its picture.
            _ if !may_be_blended_onto_white(&raster) => {}
            LAB => raster.remove_background(&[1.0, 0.5, 0.5]),
            _ => raster.remove_background(&[1.0; 4][..colors]),
        }
    }

    let profile = find_resource(resources, PROFILE_RESOURCE).map(<[u8]>::to_vec);
    let tag = match header.mode {
        CMYK => Tag::Cmyk(profile),
        LAB => Tag::Lab { white: matrix::D50_XYZ },
        // Floats are linear light, whatever the profile's curve.
        _ if header.depth == Depth::F32 => {
            Tag::Space(Tag::from_icc(profile).rgb_space().unwrap_or_else(ColorSpace::srgb).linear())
        }
        _ => Tag::from_icc(profile),
    };
    match header.mode {
        CMYK => raster.invert_channels(4),
        INDEXED => raster = look_up_palette(&raster, palette)?,
        _ => {}
    }
    let mut decoded = Decoded::new(raster, tag, Metadata::from_file(file));
    if header.mode == DUOTONE {
        decoded.notes.push("This duotone is shown in grey, without its inks.".to_owned());
    }
    Ok(decoded)
}

/// Such a blend leaves no pixel darker than the share of white in it.
fn may_be_blended_onto_white(raster: &Raster) -> bool {
    const ROUNDING: f32 = 0.02;
    let channels = usize::from(raster.channels);
    each_depth!(&raster.samples, values => {
        values.chunks_exact(channels).all(|pixel| pixel[0].to_unit() + pixel[channels - 1].to_unit() > 1.0 - ROUNDING)
    })
}

struct Header {
    /// A PSB, in which some lengths are twice as wide.
    is_large: bool,
    channels: usize,
    width: u32,
    height: u32,
    depth: Depth,
    mode: usize,
}

impl Header {
    fn read(fields: &mut Fields) -> Result<Self> {
        fields.bytes(4)?; // signature
        let is_large = fields.number(2)? == 2;
        fields.bytes(6)?; // reserved
        let channels = fields.number(2)?;
        let height = fields.number(4)?;
        let (width, height) = check_dimensions(fields.number(4)? as u64, height as u64)?;
        let depth = match fields.number(2)? {
            8 => Depth::U8,
            16 => Depth::U16,
            32 => Depth::F32,
            bits => return Err(Cause::unsupported(format_args!("a {bits}-bit PSD"))),
        };
        Ok(Self { is_large, channels, width, height, depth, mode: fields.number(2)? })
    }

    fn length_bytes(&self) -> usize {
        if self.is_large { 8 } else { 4 }
    }
}

/// Big-endian fields, taken from the front.
#[derive(Clone, Copy)]
struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn bytes(&mut self, len: usize) -> Result<&'a [u8]> {
        self.0.split_off(..len).ok_or(Cause::Truncated)
    }

    fn number(&mut self, len: usize) -> Result<usize> {
        Ok(self.bytes(len)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    /// What follows a length of `length_bytes` bytes.
    fn section(&mut self, length_bytes: usize) -> Result<Self> {
        let len = self.number(length_bytes)?;
        self.bytes(len).map(Self)
    }
}

fn find_resource(mut resources: Fields<'_>, wanted: usize) -> Option<&[u8]> {
    loop {
        resources.bytes(4).ok()?; // signature
        let id = resources.number(2).ok()?;
        // The name with its length, and the data, are each padded to an even length.
        let name_len = resources.number(1).ok()?;
        resources.bytes(name_len | 1).ok()?;
        let data = resources.section(4).ok()?.0;
        if id == wanted {
            return Some(data);
        }
        resources.bytes(data.len() % 2).ok()?;
    }
}

/// Whether the first extra channel is the picture's transparency. Otherwise it is a saved selection or a spot colour.
fn has_transparency(mut section: Fields, header: &Header) -> Result<bool> {
    // A negative count of layers says so.
    let is_negative = |layers: Fields| layers.0.first().is_some_and(|high_byte| high_byte & 0x80 != 0);
    if section.0.is_empty() {
        return Ok(false);
    }
    let layers = section.section(header.length_bytes())?;
    if !layers.0.is_empty() || section.0.is_empty() {
        return Ok(is_negative(layers));
    }
    // Deeper documents keep their layers in tagged blocks, after a mask.
    section.section(4)?;
    while section.0.len() >= 12 {
        match &section.bytes(8)?[4..] {
            b"Mtrn" | b"Mt16" | b"Mt32" => return Ok(true),
            b"Lr16" | b"Lr32" => return Ok(is_negative(section.section(header.length_bytes())?)),
            _ => {
                let len = section.number(4)?;
                section.bytes(len.next_multiple_of(4).min(section.0.len()))?;
            }
        }
    }
    Ok(false)
}

/// Interleaves the first `channels` planes.
fn read_planes(mut data: Fields, header: &Header, channels: usize) -> Result<Raster> {
    let count_bytes = header.length_bytes() / 2;
    let mut packed_lengths = match data.number(2)? {
        0 => None,
        1 => Some(Fields(data.bytes(header.channels * header.height as usize * count_bytes)?)),
        _ => return Err(Cause::unsupported("a PSD whose merged picture has ZIP compression")),
    };
    let mut raster = Raster::try_zeroed(header.width, header.height, channels as u8, header.depth)?;
    let sample_bytes = header.depth.bytes();
    let stored_len = header.width as usize * sample_bytes;
    for channel in 0..channels {
        for row in raster.samples.bytes_mut().chunks_exact_mut(stored_len * channels) {
            let stored = match &mut packed_lengths {
                Some(lengths) => unpack_bits(data.bytes(lengths.number(count_bytes)?)?, stored_len),
                None => data.bytes(stored_len)?.to_vec(),
            };
            if stored.len() < stored_len {
                return Err(Cause::damaged("a row of its picture is too short"));
            }
            let samples = row.chunks_exact_mut(sample_bytes).skip(channel).step_by(channels);
            for (sample, stored) in samples.zip(stored.chunks_exact(sample_bytes)) {
                sample.copy_from_slice(stored);
                if cfg!(target_endian = "little") {
                    sample.reverse();
                }
            }
        }
    }
    Ok(raster)
}

/// The palette is 256 reds, then the greens, then the blues.
fn look_up_palette(raster: &Raster, palette: &[u8]) -> Result<Raster> {
    if palette.len() < 3 * 256 || raster.samples.depth() != Depth::U8 {
        return Err(Cause::damaged("its palette is not valid"));
    }
    let mut samples = Vec::new();
    for pixel in raster.samples.bytes().chunks_exact(raster.channels.into()) {
        samples.extend([0, 256, 512].map(|start| palette[start + usize::from(pixel[0])]));
        samples.extend(&pixel[1..]);
    }
    Ok(Raster { channels: raster.channels + 2, samples: Samples::U8(samples), ..*raster })
}
