//! The finished pictures that a camera stores in its RAW file. They are decoded only when they are asked for.

use std::fmt;
use std::sync::Arc;

use crate::io::codec::{self, Decoded};
use crate::io::color::{self, Tag};
use crate::io::error::{Cause, Result};
use crate::io::open::guarded;
use crate::io::orientation::Orientation;
use crate::io::{ColorSpace, Metadata, Raster, Source};

/// A small copy has at least this long edge, if the file has such a picture.
const SMALL_EDGE: u32 = 256;
/// Even a reduced decoding reads every byte, and a longer JPEG takes more than about 20 ms.
const QUICK_BYTES: usize = 2_000_000;
/// Cameras' thumbnails are this long.
const THUMBNAIL_EDGE: u32 = 160;

#[derive(Clone)]
pub struct EmbeddedPreview {
    largest: Arc<PreviewImage>,
    /// The one that gives a small copy most cheaply.
    quickest: Arc<PreviewImage>,
    orientation: Orientation,
    /// For a picture that does not name its own.
    space: ColorSpace,
}

/// One of a file's pictures, as it is stored.
pub(in crate::io) struct PreviewImage {
    pub width: u32,
    pub height: u32,
    pub stored: Stored,
}

pub(in crate::io) enum Stored {
    Jpeg(Vec<u8>),
    Pixels(Raster),
}

impl PreviewImage {
    pub fn long_edge(&self) -> u32 {
        self.width.max(self.height)
    }

    fn is_quick(&self) -> bool {
        !matches!(&self.stored, Stored::Jpeg(bytes) if bytes.len() > QUICK_BYTES)
    }
}

impl EmbeddedPreview {
    pub(in crate::io) fn choose(
        images: Vec<PreviewImage>,
        orientation: Orientation,
        space: ColorSpace,
    ) -> Option<Self> {
        let mut images: Vec<Arc<PreviewImage>> = images.into_iter().map(Arc::new).collect();
        images.sort_by_key(|image| u64::from(image.width) * u64::from(image.height));
        let largest = images.last()?;
        let quick_with = |edge| images.iter().find(|image| image.long_edge() >= edge && image.is_quick());
        let quickest = quick_with(SMALL_EDGE).or(quick_with(THUMBNAIL_EDGE)).unwrap_or(largest);
        Some(Self { largest: largest.clone(), quickest: quickest.clone(), orientation, space })
    }

    /// The upright width and height of the largest picture.
    pub fn size(&self) -> (u32, u32) {
        self.orientation.upright_size((self.largest.width, self.largest.height))
    }

    /// An upright copy of a few hundred pixels, as 8-bit sRGB with three channels. `None` if it is damaged.
    pub fn small(&self) -> Option<Raster> {
        let source = guarded(|| self.decode(&self.quickest, SMALL_EDGE)).ok()?;
        Some(color::to_srgb_bytes(&self.without_bars(source.raster), &source.space))
    }

    /// The largest picture, without metadata.
    pub(in crate::io) fn decode_largest(&self) -> Result<Decoded> {
        self.decode(&self.largest, u32::MAX)
    }

    fn decode(&self, image: &PreviewImage, long_edge: u32) -> Result<Decoded> {
        let (raster, tag) = match &image.stored {
            Stored::Jpeg(bytes) => {
                let Decoded { raster, tag, .. } = codec::decode_reduced_jpeg(bytes, long_edge)?;
                (raster, tag)
            }
            Stored::Pixels(raster) => (raster.clone(), Tag::Untagged),
        };
        let tag = match tag {
            Tag::Untagged => Tag::Space(self.space.clone()),
            Tag::Cmyk(_) => return Err(Cause::unsupported("a preview in CMYK")),
            own => own,
        };
        Ok(Decoded { orientation: self.orientation, ..Decoded::new(raster, tag, Metadata::default()) })
    }

    /// A thumbnail is 4:3 whatever the photo is, with black bars. The largest picture has the photo's shape.
    fn without_bars(&self, small: Raster) -> Raster {
        let (width, height) = self.size();
        let shape = f64::from(width) / f64::from(height);
        let kept_width = ((f64::from(small.height) * shape).round() as u32).clamp(1, small.width);
        let kept_height = ((f64::from(small.width) / shape).round() as u32).clamp(1, small.height);
        let left = (small.width - kept_width) / 2;
        let top = (small.height - kept_height) / 2;
        small.crop(left, top, kept_width, kept_height)
    }
}

impl Source {
    /// A RAW's largest embedded preview, as a photo of its own with the RAW's metadata.
    pub fn as_preview(&self) -> std::result::Result<Self, String> {
        let preview = self.preview.as_ref().ok_or("this RAW file has no embedded preview")?;
        let source = guarded(|| preview.decode_largest())
            .map_err(|cause| format!("its embedded preview cannot be opened: {cause}"))?;
        let (width, height) = preview.size();
        let notes = vec![format!(
            "The edit uses the RAW's embedded preview of {width} x {height} pixels, not its sensor's data."
        )];
        Ok(Self { metadata: self.metadata.clone(), preview: self.preview.clone(), notes, ..source })
    }
}

impl fmt::Debug for EmbeddedPreview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "EmbeddedPreview{:?}", self.size())
    }
}
