//! Softens a mask's edge, and moves it in or out.

use super::pass;
use crate::filters::gaussian::Gaussian;
use crate::filters::{Number, Param, Values};
use crate::plan::{Graph, Map, Node, PixelFormat};

pub const FEATHER: Param = Param::number("feather", "Feather", Number::AMOUNT, "How soft its edge is.");
pub const SHIFT: Param = Param::number("shift", "Shift edge", Number::SIGNED, "Moves its edge inwards or outwards.");

/// The feather's sigma and the shift at 100, as shares of the photo's longer side.
const WIDEST: f64 = 0.01;
/// The sigma that a sharp edge has by itself, in pixels.
const SHARP: f64 = 0.8;
/// A Gaussian's edge is near to a logistic curve with this slope, in sigmas.
const LOGISTIC: f64 = 1.702;

/// `weights` lie as the photo does. Blurring turns each pixel's distance from the edge into a weight, and a curve then
/// puts the edge at another distance.
pub fn moved(graph: &mut Graph, weights: Node, values: &Values, map: &Map) -> Node {
    let [feather, shift] = ["feather", "shift"].map(|key| values.share(key) * WIDEST * map.unit());
    let sigma = feather.hypot(shift);
    let Some(gaussian) = Gaussian::new(graph, sigma, 0.0) else { return weights };
    let blurred = gaussian.apply(graph, weights, true);
    let sharp = SHARP / graph.scaled(1.0);
    let width = feather.hypot(sharp);
    let pass = pass("shift edge", "mask_shift").input(blurred).arg(sigma.hypot(sharp) / width);
    graph.add(pass.arg(LOGISTIC * shift / width / std::f64::consts::LN_2).format(PixelFormat::floats(1)))
}
