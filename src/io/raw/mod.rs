//! What a RAW file says about its sensor's samples, as data for the development.

// Only the RAW decoder makes most of these.
#![cfg_attr(not(feature = "raw"), allow(dead_code))]

mod calibration;
mod camera;
mod corrections;
mod lens;
mod preview;
mod profile;
mod temperature;

pub use calibration::{AsShot, Calibration, CalibrationLight};
pub use camera::{CameraModel, relative_to_green};
#[cfg(feature = "raw")]
pub use corrections::{Area, GainGrid, Region};
pub use corrections::{Change, Correction, Corrections, Defects, Placement, Units};
pub use lens::{LensOpcodes, RadialVignette, RectilinearWarp, WarpPlane};
pub use preview::EmbeddedPreview;
#[cfg(feature = "raw")]
pub(super) use preview::{PreviewImage, Stored};
#[cfg(feature = "raw")]
pub(super) use profile::usable_matrix;
pub use profile::{GainTables, HsvTable, ProfileLook};
pub use temperature::{Illuminant, black_body_uv};
