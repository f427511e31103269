mod cache;
mod color;
mod faults;
mod fixture;
mod kernels;
mod launches;
mod masks;
mod measure;
mod preview;
mod registry;
mod tiles;

use super::{Edit, Engine, RowKind, Timings, ViewRequest, Watch, Zoom};
use crate::plan::{OutputColor, Size};
use crate::testing::{request, show};

const TEN_STEPS: [&str; 10] = [
    "exposure:ev=0.3",
    "blur:sigma=1",
    "local-contrast",
    "unsharp:sigma=2",
    "shuffle:order=bgra",
    "value-invert",
    "blur:sigma=8",
    "unsharp:sigma=4",
    "value-invert",
    "exposure:ev=-0.2",
];

fn actual_size(x: f64, y: f64) -> Zoom {
    Zoom::At { scale: 1.0, centre: [x, y] }
}

/// The kernels that ran for the steps, as "step name".
fn ran(timings: &Timings) -> Vec<String> {
    timings.of(RowKind::Kernel).filter(|row| row.step() > 0).map(|row| format!("{} {}", row.step(), row.name)).collect()
}
