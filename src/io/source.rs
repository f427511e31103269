//! An opened photo.

use super::{
    Calibration, ColorSpace, Corrections, Depth, EmbeddedPreview, GainMap, LensOpcodes, Matrix, Metadata, Raster,
    matrix,
};

/// How to read a camera's sensor data, which is already cropped and upright.
#[derive(Clone, PartialEq, Debug)]
pub struct Mosaic {
    /// `period` rows of `period` colours (0 red, 1 green, 2 blue), from pixel (0, 0).
    /// Empty when the raster has three channels already, or the sensor is monochrome.
    pub pattern: Vec<u8>,
    /// 2 for Bayer, 6 for X-Trans, 0 for none.
    pub period: u32,
    /// For each colour, in the samples' own units.
    pub black: [f32; 3],
    pub white: [f32; 3],
    /// As shot, with green at 1.
    pub white_balance: [f32; 3],
    /// From white-balanced camera RGB to linear sRGB. Each row sums to 1.
    pub to_srgb: Matrix,
    /// A DNG's BaselineExposure, otherwise 0.
    pub baseline_ev: f32,
    pub calibration: Calibration,
    pub corrections: Corrections,
    pub lens: LensOpcodes,
    /// The photo's width and height, if the sensor's pixels must be scaled to make them square.
    pub square_size: Option<(u32, u32)>,
    /// The names of what else the file asks for.
    pub not_applied: Vec<String>,
}

impl Mosaic {
    /// Where each channel clips once it is balanced as shot. The lowest is 1, so that white is white.
    pub fn ceilings(&self) -> [f32; 3] {
        let lowest = self.white_balance.into_iter().fold(f32::INFINITY, f32::min);
        self.white_balance.map(|gain| gain / lowest)
    }
}

/// A monochrome sensor whose samples are light.
impl Default for Mosaic {
    fn default() -> Self {
        Self {
            pattern: Vec::new(),
            period: 0,
            black: [0.0; 3],
            white: [1.0; 3],
            white_balance: [1.0; 3],
            to_srgb: matrix::narrow(matrix::IDENTITY),
            baseline_ev: 0.0,
            calibration: Calibration::default(),
            corrections: Corrections::default(),
            lens: LensOpcodes::default(),
            square_size: None,
            not_applied: Vec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Source {
    pub raster: Raster,
    pub space: ColorSpace,
    pub mosaic: Option<Mosaic>,
    /// The camera's own picture in a RAW file.
    pub preview: Option<EmbeddedPreview>,
    /// Why a RAW file cannot be developed. The raster is then its preview.
    pub undeveloped: Option<String>,
    /// How much brighter the photo is on an HDR screen.
    pub gain_map: Option<GainMap>,
    /// There is no alpha channel, or every alpha is full.
    pub opaque: bool,
    /// The file's own depth. The raster is deeper when it was converted through a CMYK or lookup-table profile.
    pub depth: Depth,
    pub metadata: Metadata,
    /// Sentences for the user about what was assumed or left out.
    pub notes: Vec<String>,
}

impl Source {
    /// The upright width and height, with square pixels.
    pub fn size(&self) -> (u32, u32) {
        self.mosaic.as_ref().and_then(|mosaic| mosaic.square_size).unwrap_or((self.raster.width, self.raster.height))
    }

    /// An sRGB image without metadata.
    pub fn from_raster(raster: Raster) -> Self {
        Self {
            opaque: raster.is_opaque(),
            depth: raster.samples.depth(),
            raster,
            space: ColorSpace::srgb(),
            mosaic: None,
            preview: None,
            undeveloped: None,
            gain_map: None,
            metadata: Metadata::default(),
            notes: Vec::new(),
        }
    }
}
