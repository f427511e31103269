//! Files in and out: decoding, encoding, colour profiles, metadata and safe writes.
//!
//! [`open`] gives the samples as the file stores them, turned upright, and a [`ColorSpace`] that says how they map
//! to linear light. [`save`] takes samples that are already in the space that [`FileOptions::color_space`] names.
//! The conversions between the two run as kernels, outside this module.

mod codec;
mod color;
mod content;
mod cube;
#[cfg(all(test, feature = "raw"))]
pub mod dng_fixtures;
mod error;
mod file_options;
#[cfg(test)]
pub mod fixtures;
mod gain_map;
mod ifd;
pub mod lensfun;
mod limited;
mod listing;
mod merged;
mod metadata;
mod open;
mod orientation;
mod own_export;
pub mod probe;
mod raster;
mod raw;
mod save;
mod signals;
mod source;
mod temporary;
#[cfg(test)]
mod tests;
mod unwind;
mod write;

pub use color::{
    CURVE_LEN, ColorSpace, Curve, DeviceGamut, Intent, Matrix, PROOF_GRID, ProofOptions, matrix, srgb_decode,
    srgb_encode,
};
pub use cube::{Cube, Lookup};
pub use error::Error;
pub use file_options::{FileOptions, Format, GainMapChoice, MetadataChoice, OutputSpace, Subsampling};
pub use gain_map::GainMap;
pub use limited::{ReadError, read_limited};
pub use listing::{Stamp, files_in, has_extension, list_folder, stamp};
pub use merged::{MergedFile, MergedFormat};
pub use metadata::{Framing, Metadata, Shot, Tags, xmp_file};
pub use open::{OPEN_EXTENSIONS, is_raw_name, open, open_reduced};
pub use own_export::is_own_export;
pub use raster::{Depth, MAX_PIXELS, Raster, Samples};
// Only the RAW decoders use some of these.
#[cfg_attr(not(feature = "raw"), allow(unused_imports))]
pub use raw::{
    AsShot, Calibration, CalibrationLight, CameraModel, Change, Correction, Corrections, Defects, EmbeddedPreview,
    GainTables, HsvTable, Illuminant, LensOpcodes, Placement, RadialVignette, RectilinearWarp, Units, WarpPlane,
    black_body_uv, relative_to_green,
};
pub use save::{Rendered, save, save_mask, try_out};
pub use signals::cancel_on_signal;
#[cfg(unix)]
pub use signals::end_by_signal;
pub use source::{Mosaic, Source};
pub use temporary::{abandon_writes, remove_leftovers};
pub use write::{move_file, same_file, write_file};
