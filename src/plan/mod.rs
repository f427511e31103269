//! Passes, regions and cache keys, as plain data. Nothing here needs a device.
//!
//! Filters add [`Pass`]es to a [`Graph`]. [`lower`] then fuses runs of point operations and gives the [`Stage`]s
//! that the pipeline runs.

mod bend;
mod codegen;
mod fuse;
mod gain;
mod geometry;
mod graph;
mod histogram;
mod inspect;
mod map;
mod output;
mod overlay;
mod pass;
mod proof;
mod reach;
mod route;
mod shapes;
mod source;
#[cfg(test)]
mod tests;

pub use bend::{Bend, Brightening, RADIAL_TERMS};
pub use codegen::ProgramText;
pub use fuse::{Function, Fusion, Stage, StageWork, lower};
pub use gain::GainPicture;
pub use geometry::{Rect, Size};
pub use graph::{Encoding, Graph, Image, Plan};
pub use histogram::{BINS, histogram_size};
pub use inspect::PassId;
pub use map::{Layout, Link, Map, Point, scaling};
pub use output::{OutputColor, OutputTarget};
pub use pass::{Arg, Code, Kernel, Key, Node, Pass, PixelFormat, Table, UserSource};
pub use proof::Proof;
pub use reach::{Edge, Reach, Span};
pub use route::{ColorBends, FringeSource, Leg, Optics, Route};
pub use shapes::{Shape, Shapes};
pub use source::Picture;

/// The file `kernels/PATH.cl`, embedded. Its text is hashed once, on first use.
macro_rules! code {
    ($path:literal) => {{
        const TEXT: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/", $path, ".cl"));
        static CODE: std::sync::LazyLock<$crate::plan::Code> =
            std::sync::LazyLock::new(|| $crate::plan::Code::new(TEXT));
        *CODE
    }};
}
pub(crate) use code;
