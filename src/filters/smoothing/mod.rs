//! Blurs, and filters that smooth within edges.

mod bilateral;
mod blur;
mod despeckle;
pub mod lens_blur;
pub mod masked;
mod median;
mod motion_blur;
mod rotational_blur;
pub mod taps;
mod wavelet_denoise;

use super::{Group, Kind, Param, Values};
use crate::plan::{Encoding, Graph, Image};

pub static GROUP: Group = Group {
    title: "Blur and smooth",
    filters: &[
        &blur::FILTER,
        &lens_blur::FILTER,
        &motion_blur::FILTER,
        &rotational_blur::FILTER,
        &median::FILTER,
        &bilateral::FILTER,
        &despeckle::FILTER,
        &wavelet_denoise::FILTER,
    ],
};

const SPACE: Param = Param::new(
    "space",
    "Space",
    Kind::Choice(&["linear", "encoded"]),
    "Linear mixes light, as a lens does. Encoded mixes stored values, as most editors do, and darkens edges.",
);

/// The image in the encoding that [`SPACE`] names.
fn in_space(graph: &mut Graph, image: Image, values: &Values) -> Image {
    graph.convert(image, if values.text("space") == "linear" { Encoding::Linear } else { Encoding::Encoded })
}
