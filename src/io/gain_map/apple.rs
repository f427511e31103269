//! The gain maps of iPhones. The figures are those of Apple's "Applying Apple HDR effect to your photos".

use super::{Coding, Meaning, Unusable};
use crate::io::content::Content;
use crate::io::ifd::Reader;
use crate::io::metadata::xmp::Xmp;

/// What a HEIC file calls the map's image.
pub const IMAGE_TYPE: &str = "urn:com:apple:photo:2020:aux:hdrgainmap";

const NOTE_ID: &[u8] = b"Apple iOS\0";
const NOTE_HEADER_LEN: u64 = 14;
const HEADROOM_TAG: u16 = 33;
const GAIN_TAG: u16 = 48;

/// Whether this is the XMP of such a map.
pub fn mentions_map(xmp: &Xmp) -> bool {
    xmp.get("HDRGainMap:HDRGainMapVersion").is_some()
}

/// Newer phones state the headroom in the map's XMP. Older ones leave it to the maker note in the photo's EXIF.
pub fn read(xmp: &Xmp, exif: &[u8]) -> Result<Meaning, Unusable> {
    let stated = xmp.get("HDRGainMap:HDRGainMapHeadroom").and_then(|value| value.number());
    let full_headroom = stated.map(f64::log2).or_else(|| headroom_in_maker_note(exif)).ok_or(Unusable::Description)?;
    Meaning { coding: Coding::Apple, sdr_offset: 0.0, hdr_offset: 0.0, least_headroom: 0.0, full_headroom }.checked()
}

/// In stops.
fn headroom_in_maker_note(exif: &[u8]) -> Option<f64> {
    let note = &exif[memchr::memmem::find(exif, NOTE_ID)?..];
    let reader = Reader::without_header(Content::in_memory(note), true);
    let fields = reader.directory_with(NOTE_HEADER_LEN, |tag| tag == HEADROOM_TAG || tag == GAIN_TAG)?;
    let is_dim = *fields.ratios(HEADROOM_TAG).first()? < 1.0;
    let gain = fields.ratios(GAIN_TAG).first().copied().unwrap_or(0.0);
    let stops = match (is_dim, gain <= 0.01) {
        (true, true) => 1.8 - 20.0 * gain,
        (true, false) => 1.601 - 0.101 * gain,
        (false, true) => 3.0 - 70.0 * gain,
        (false, false) => 2.303 - 0.303 * gain,
    };
    Some(stops.max(0.0))
}

pub fn stops(sample: f64, headroom: f64) -> f64 {
    let share = if sample < 0.081 { sample / 4.5 } else { ((sample + 0.099) / 1.099).powf(1.0 / 0.45) };
    (1.0 + (headroom.exp2() - 1.0) * share).log2()
}
