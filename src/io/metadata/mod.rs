//! What a photo says about itself, and how much of that an export repeats.

#[allow(dead_code)]
pub(super) mod container;
mod details;
mod exif;
#[allow(dead_code)]
mod resolution;
#[allow(dead_code)]
mod text;
mod xmp;

pub(super) use exif::Exif;
pub(super) use resolution::Resolution;

use super::content::Content;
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
    /// All that a file of any format holds.
    pub(super) fn from_file(file: &[u8]) -> Self {
        Self::gather(container::read(Content::in_memory(file)))
    }

    pub(super) fn from_jpeg(head: &container::jpeg::Head) -> Self {
        let mut blocks = container::Blocks::default();
        container::jpeg::read(&mut blocks, head);
        Self::gather(blocks)
    }

    /// For blocks that a decoder has found.
    #[allow(dead_code)]
    pub(super) fn from_blocks(exif: Option<&[u8]>, xmp: Option<&[u8]>) -> Self {
        Self { exif: exif.and_then(Exif::parse), xmp: xmp.map(<[u8]>::to_vec), iptc: None }
    }

    /// Takes from `other` what this lacks.
    #[allow(dead_code)]
    pub(super) fn or(self, other: Self) -> Self {
        Self { exif: self.exif.or(other.exif), xmp: self.xmp.or(other.xmp), iptc: self.iptc.or(other.iptc) }
    }

    fn gather(blocks: container::Blocks) -> Self {
        let xmp = blocks.xmp.into_iter().reduce(|main, more| xmp::merge(&main, &more).unwrap_or(main));
        Self { exif: blocks.exif, xmp, iptc: blocks.iptc }
    }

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
