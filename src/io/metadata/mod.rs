//! What a photo says about itself, and how much of that an export repeats.

mod details;
mod exif;
mod xmp;

pub(super) use exif::Exif;
pub(super) use xmp::merge as merge_xmp;

use super::orientation::Orientation;
use super::{ColorSpace, MetadataChoice, Raster};

#[derive(Clone, Default, Debug)]
pub struct Metadata {
    pub(super) exif: Option<Exif>,
    pub(super) xmp: Option<Vec<u8>>,
    /// IPTC's older, binary records.
    pub(super) iptc: Option<Vec<u8>>,
}

impl Metadata {
    pub(super) fn orientation(&self) -> Orientation {
        self.exif.as_ref().map(Exif::orientation).unwrap_or_default()
    }

    /// What was asked for, less whatever described the old pixels.
    pub(super) fn for_export(&self, choice: MetadataChoice, raster: &Raster, space: &ColorSpace) -> Self {
        if choice == MetadataChoice::None {
            return Self::default();
        }
        let keep_gps = choice == MetadataChoice::All;
        Self {
            exif: self.exif.as_ref().map(|exif| exif.for_export(keep_gps, raster, space)),
            xmp: self.xmp.as_ref().and_then(|packet| xmp::for_export(packet, keep_gps)),
            iptc: self.iptc.clone(),
        }
    }
}
