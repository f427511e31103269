//! How a photo is to be exported.

use crate::io::{Depth, FileOptions, Format, GainMapChoice, MetadataChoice, OutputSpace, Source, Subsampling};

use super::finishing::{Sharpening, Watermark};

pub const DEFAULT_QUALITY: u8 = 90;
/// The most that a `resize` step takes.
pub const MAX_LONG_EDGE: u32 = 16384;
pub const MAX_DPI: u32 = 65_535;

#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    pub format: Format,
    /// `None` is the source's, where the format has it.
    pub depth: Option<Depth>,
    /// When reducing to 8 bits.
    pub dither: bool,
    pub quality: u8,
    pub lossless: bool,
    pub subsampling: Subsampling,
    pub space: OutputSpace,
    pub metadata: MetadataChoice,
    pub gain_map: GainMapChoice,
    /// What shows through transparency in a format that has none.
    pub background: [u8; 3],
    /// A larger result is scaled down to this.
    pub long_edge: Option<u32>,
    /// A larger result is scaled down to fit inside this width and height.
    pub fit: Option<[u32; 2]>,
    pub sharpening: Sharpening,
    pub watermark: Option<Watermark>,
    pub dpi: Option<u32>,
    pub max_bytes: Option<u64>,
    pub overwrite: bool,
}

impl Options {
    pub fn new(format: Format) -> Self {
        Self {
            format,
            depth: None,
            dither: false,
            quality: DEFAULT_QUALITY,
            lossless: false,
            subsampling: Subsampling::Auto,
            space: OutputSpace::Srgb,
            metadata: MetadataChoice::NoGps,
            gain_map: GainMapChoice::Keep,
            background: [255; 3],
            long_edge: None,
            fit: None,
            sharpening: Sharpening::None,
            watermark: None,
            dpi: None,
            max_bytes: None,
            overwrite: false,
        }
    }

    pub fn encoding(&self, source: &Source) -> FileOptions {
        let Self { format, quality, lossless, subsampling, space, metadata, dpi, max_bytes, .. } = *self;
        let depth = format.nearest_depth(self.depth.unwrap_or(source.depth));
        FileOptions {
            format,
            depth,
            quality,
            lossless,
            subsampling,
            space,
            metadata,
            dpi,
            max_bytes,
            tags: Default::default(),
        }
    }
}
