mod cache;
mod color;
mod faults;
mod preview;
mod registry;
mod tiles;

use super::{Edit, Engine, Frame, RowKind, Timings, View, ViewRequest, Watch, Zoom};
use crate::plan::{OutputColor, Size};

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

fn request(edit: &Edit, width: i32, height: i32, zoom: Zoom) -> ViewRequest {
    let view = View { size: Size::new(width, height), zoom };
    ViewRequest { edit: edit.clone(), view, display: OutputColor::default(), editing: None, dragging: false }
}

fn actual_size(x: f64, y: f64) -> Zoom {
    Zoom::At { scale: 1.0, centre: [x, y] }
}

fn show(engine: &mut Engine, request: &ViewRequest, level: u32) -> (Frame, Vec<u8>) {
    let frame = engine.preview(request, level, &Watch::NONE).unwrap();
    let pixels = engine.pixels(&frame).to_vec();
    (frame, pixels)
}

/// The kernels that ran for the steps, as "step name".
fn ran(timings: &Timings) -> Vec<String> {
    timings.of(RowKind::Kernel).filter(|row| row.step() > 0).map(|row| format!("{} {}", row.step(), row.name)).collect()
}
