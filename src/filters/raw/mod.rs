//! Development: from a sensor's samples to linear light in the working colour space.

mod kriging;
mod mosaic;
mod opcode_list;
mod sensor;

use super::{Context, Filter, Kind, KnownAnswer, Number, Param, Role, Values};
use crate::io::{Matrix, Mosaic};
use crate::plan::{Graph, Image, Pass, Picture, code};

const SHIFT: Number = Number::new(0.0, -200.0, 200.0).slider(-100.0, 100.0);

pub static FILTER: Filter = Filter {
    name: "raw",
    title: "RAW development",
    help: "Turns a camera's sensor data into colours. It acts first wherever it stands, and only on a RAW photo.",
    params: &[
        Param::number("warmth", "Warmth", SHIFT, "From bluer to more amber. 0 is the white balance as shot."),
        Param::number("tint", "Tint", SHIFT, "From greener to more magenta. 0 is the white balance as shot."),
        Param::new(
            "highlights",
            "Highlights",
            Kind::Choice(&["reconstruct", "clip"]),
            "Where the sensor clipped a colour, rebuild it from the others, or cut all three off at white.",
        ),
    ],
    role: Role::Develop { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "warmth=50",
    input: &[[0.25, 0.5, 0.375, 1.0]; 4],
    expected: &[[0.796835, 0.8318, 0.617876, 1.0]; 4],
};

fn build(graph: &mut Graph, values: &Values, context: &Context<'_>) -> Image {
    develop(graph, context.photo, values)
}

/// The picture as it looks with no steps: a RAW is developed with the defaults. Its passes belong to the graph's step.
pub fn unedited(graph: &mut Graph, picture: &Picture) -> Image {
    develop(graph, picture, &Values::defaults(FILTER.params))
}

/// The picture developed with these values of [`FILTER`], at the graph's level. Any but a RAW comes as it is.
fn develop(graph: &mut Graph, picture: &Picture, values: &Values) -> Image {
    let Some(sensor) = &picture.source.mosaic else { return graph.source(picture) };
    let levels = Levels::new(sensor, values);
    // A linear DNG has all three colours at every pixel.
    let is_demosaiced = sensor.period == 0;
    let level = if is_demosaiced { 0 } else { graph.direct_level() };
    let node = if is_demosaiced {
        let pass = Pass::point("levels", code!("raw/color"), "raw_levels").input(sensor::samples(graph, picture).node);
        graph.add(levels.as_args(pass).scratch().conversion())
    } else {
        let mosaic = mosaic::Levelled::new(graph, picture, sensor, &levels);
        if level == 0 { mosaic.demosaic(graph) } else { mosaic.bin(graph, level) }
    };
    let image = sensor::finish(graph, picture, node, level, levels.ceiling);
    // Warmth and tint come last, so that dragging them does not demosaic again.
    let pass = Pass::point("camera colour", code!("raw/color"), "camera_color").input(image);
    graph.derive(image, pass.matrix(to_working(sensor, values)).cost(0.3))
}

/// From stored samples to light that is white-balanced as shot.
struct Levels {
    black: [f32; 3],
    gain: [f32; 3],
    /// Where each channel clips. The lowest is 1, so that white is white.
    ceiling: [f32; 3],
    reconstruct: bool,
}

impl Levels {
    fn new(sensor: &Mosaic, values: &Values) -> Self {
        let lowest = sensor.white_balance.into_iter().fold(f32::INFINITY, f32::min);
        let ceiling = sensor.white_balance.map(|gain| gain / lowest);
        let gain = std::array::from_fn(|c| ceiling[c] / (sensor.white[c] - sensor.black[c]));
        Self { black: sensor.black, gain, ceiling, reconstruct: values.text("highlights") == "reconstruct" }
    }

    fn as_args(&self, mut pass: Pass) -> Pass {
        for [r, g, b] in [self.black, self.gain, self.ceiling] {
            pass = pass.arg([r, g, b, 0.0]);
        }
        pass.arg(self.reconstruct)
    }
}

/// Warmth, tint, the camera's matrix and its baseline exposure, as one matrix.
fn to_working(sensor: &Mosaic, values: &Values) -> Matrix {
    // At 100, warmth doubles red and halves blue, and tint puts both half a stop above green. Brightness stays.
    let warmth = values.number("warmth") as f32 / 100.0;
    let tint = values.number("tint") as f32 / 400.0;
    let gains = [tint + warmth, -tint, tint - warmth].map(|stops| (stops + sensor.baseline_ev).exp2());
    sensor.to_srgb.map(|row| std::array::from_fn(|c| row[c] * gains[c]))
}
