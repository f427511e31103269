//! What a RAW file says about its sensor's samples, as data for the development.

// Only the RAW decoder makes most of these.
#![cfg_attr(not(feature = "raw"), allow(dead_code))]

mod calibration;
mod corrections;
mod lens;
mod preview;

pub use calibration::{AsShot, Calibration, CalibrationLight};
#[cfg(feature = "raw")]
pub use corrections::{Area, GainMap, Region};
pub use corrections::{Change, Correction, Corrections, Defects, Placement, Units};
pub use lens::{LensOpcodes, RadialVignette, RectilinearWarp, WarpPlane};
pub use preview::EmbeddedPreview;
#[cfg(feature = "raw")]
pub(super) use preview::{PreviewImage, Stored};
