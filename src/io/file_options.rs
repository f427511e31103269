//! The choices of an export.

use super::{ColorSpace, Curve, Depth, Source, Tags};

/// The format allows more, but libavif refuses it even as a grid, and most programs read AVIF with libavif.
const AVIF_MAX_SIDE: u32 = 32_768;
const AVIF_MAX_PIXELS: u64 = 16_384 * 16_384;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Hash)]
pub enum Format {
    Jpeg,
    Png,
    Tiff,
    WebP,
    Avif,
    JpegXl,
    Exr,
}

impl Format {
    pub const ALL: [Self; 7] = [Self::Jpeg, Self::Png, Self::Tiff, Self::WebP, Self::Avif, Self::JpegXl, Self::Exr];

    /// Takes the extension in any case, without its dot.
    pub fn from_extension(extension: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.extensions().iter().any(|e| e.eq_ignore_ascii_case(extension)))
    }

    pub fn extension(self) -> &'static str {
        self.extensions()[0]
    }

    /// The usual one first.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Jpeg => &["jpg", "jpeg", "jpe", "jfif"],
            Self::Png => &["png"],
            Self::Tiff => &["tif", "tiff"],
            Self::WebP => &["webp"],
            Self::Avif => &["avif"],
            Self::JpegXl => &["jxl"],
            Self::Exr => &["exr"],
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Jpeg => "JPEG",
            Self::Png => "PNG",
            Self::Tiff => "TIFF",
            Self::WebP => "WebP",
            Self::Avif => "AVIF",
            Self::JpegXl => "JPEG XL",
            Self::Exr => "OpenEXR",
        }
    }

    /// From shallow to deep. AVIF stores 10 of the 16 bits.
    pub fn depths(self) -> &'static [Depth] {
        match self {
            Self::Jpeg | Self::WebP => &[Depth::U8],
            Self::Png | Self::Avif | Self::JpegXl => &[Depth::U8, Depth::U16],
            Self::Tiff => &[Depth::U8, Depth::U16, Depth::F32],
            Self::Exr => &[Depth::F32],
        }
    }

    /// The shallowest depth that holds `depth`, or else the deepest.
    pub fn nearest_depth(self, depth: Depth) -> Depth {
        let depths = self.depths();
        depths.iter().copied().find(|d| d.bits() >= depth.bits()).unwrap_or(depths[depths.len() - 1])
    }

    pub fn has_alpha(self) -> bool {
        self != Self::Jpeg
    }

    pub fn has_gain_map(self) -> bool {
        self == Self::Jpeg
    }

    pub fn has_quality(self) -> bool {
        matches!(self, Self::Jpeg | Self::WebP | Self::Avif | Self::JpegXl)
    }

    /// Whether it can be written either with or without loss.
    pub fn has_lossless_mode(self) -> bool {
        matches!(self, Self::WebP | Self::JpegXl)
    }

    pub fn check_size(self, width: u32, height: u32) -> Result<(), String> {
        let limit = match self {
            Self::Jpeg => 65_500,
            Self::WebP => 16_383,
            Self::Avif => AVIF_MAX_SIDE,
            Self::Png | Self::Tiff | Self::JpegXl | Self::Exr => (1 << 30) - 2,
        };
        if width.min(height) == 0 || width.max(height) > limit {
            return Err(format!(
                "{} holds 1 to {limit} pixels a side, and this image is {width} x {height}",
                self.name()
            ));
        }
        if self == Self::Avif && u64::from(width) * u64::from(height) > AVIF_MAX_PIXELS {
            return Err(format!(
                "other programs refuse an AVIF of more than 16384 x 16384 pixels in all, and this image is {width} x {height}"
            ));
        }
        Ok(())
    }
}

/// Declares a choice once, with the names that the command line gives its values.
macro_rules! choice {
    ($(#[$doc:meta])* $type:ident { $($(#[$attribute:meta])* $variant:ident = $name:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Debug, Hash, Default)]
        pub enum $type {
            $($(#[$attribute])* $variant,)+
        }

        impl $type {
            pub const ALL: [Self; [$($name),+].len()] = [$(Self::$variant),+];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }
    };
}

choice! {
    /// The colour space of an export.
    OutputSpace {
        #[default]
        Srgb = "srgb",
        DisplayP3 = "display-p3",
        AdobeRgb = "adobe-rgb",
        ProPhoto = "prophoto",
        Source = "source",
    }
}

choice! {
    /// How much of the photo's metadata an export repeats.
    MetadataChoice {
        /// All that is still true of the export, and no picture.
        All = "all",
        /// Only camera, lens, exposure, date, title, caption, keywords, rating, creator and rights.
        #[default]
        NoGps = "no-gps",
        /// Only the colour profile and the resolution.
        None = "none",
    }
}

choice! {
    /// Whether an export gets a gain map for HDR screens.
    GainMapChoice {
        /// If the photo has one.
        #[default]
        Keep = "keep",
        None = "none",
        /// The photo's own, or else a new one from its highlights.
        Make = "make",
    }
}

choice! {
    /// The chroma subsampling of JPEG and AVIF.
    Subsampling {
        /// 4:4:4 from quality 90 up, otherwise 4:2:0.
        #[default]
        Auto = "auto",
        S444 = "444",
        S422 = "422",
        S420 = "420",
    }
}

impl Subsampling {
    /// Never `Auto`.
    pub(super) fn resolve(self, quality: u8) -> Self {
        match self {
            Self::Auto if quality >= 90 => Self::S444,
            Self::Auto => Self::S420,
            chosen => chosen,
        }
    }
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct FileOptions {
    pub format: Format,
    pub depth: Depth,
    /// From 1 to 100.
    pub quality: u8,
    /// For WebP and JPEG XL.
    pub lossless: bool,
    pub subsampling: Subsampling,
    pub space: OutputSpace,
    pub metadata: MetadataChoice,
    /// These take the place of what the photo's own file says.
    pub tags: Tags,
    /// Pixels an inch. `None` is the photo's own.
    pub dpi: Option<u32>,
    /// The quality is lowered until the file is no larger.
    pub max_bytes: Option<u64>,
}

impl FileOptions {
    /// At 8 bits, in sRGB, and at the best quality.
    pub fn new(format: Format) -> Self {
        Self {
            format,
            depth: format.depths()[0],
            quality: 100,
            lossless: false,
            subsampling: Subsampling::default(),
            space: OutputSpace::default(),
            metadata: MetadataChoice::default(),
            tags: Tags::default(),
            dpi: None,
            max_bytes: None,
        }
    }

    pub fn is_lossy(&self) -> bool {
        self.format.has_quality() && !(self.lossless && self.format.has_lossless_mode())
    }

    /// The space that the pixels must be in, and that the file is tagged with.
    pub fn color_space(&self, source: &Source) -> ColorSpace {
        let space = match self.space {
            OutputSpace::Srgb => ColorSpace::srgb(),
            OutputSpace::DisplayP3 => ColorSpace::display_p3(),
            OutputSpace::AdobeRgb => ColorSpace::adobe_rgb(),
            OutputSpace::ProPhoto => ColorSpace::prophoto(),
            OutputSpace::Source if source.mosaic.is_some() => ColorSpace::prophoto(),
            OutputSpace::Source => source.space.for_export(),
        };
        // A curve that is a table ends at 0 and 1, so it would clip floats.
        let clips = self.depth == Depth::F32 && matches!(space.curve, Curve::Table(_));
        if self.format == Format::Exr || clips { space.linear() } else { space }
    }
}
