//! A bracket of exposures as one picture of the scene's light.

use super::pyramid::smoothed;
use super::{Canvas, Photos, Placement, add, kernel};
use crate::io::matrix::{self, Matrix64};
use crate::plan::{Encoding, Graph, Node, Pass, Reach, Span, Table, code};

/// As in the kernel.
pub const RESPONSE_STEPS: usize = 64;

#[derive(Clone)]
pub struct Exposure {
    pub index: usize,
    pub placement: Placement,
    /// Above the first frame's.
    pub stops: f64,
    /// To the colours that clip at 1.
    pub to_sensor: Matrix64,
}

#[derive(Clone)]
pub struct Bracket {
    /// Each gives way to those before it where something has moved.
    pub frames: Vec<Exposure>,
    /// What undoes the camera's tone curve: a factor at each step of a value's square root, and one more past the end.
    pub response: Table,
}

impl Bracket {
    pub(super) fn build(&self, graph: &mut Graph, canvas: Canvas, photos: Photos<'_>) -> Result<Node, String> {
        let mut mean = self.weighed(graph, &self.frames[0], canvas, photos)?;
        for frame in &self.frames[1..] {
            let frame = self.weighed(graph, frame, canvas, photos)?;
            mean = with_frame(graph, mean, frame);
        }
        Ok(add(graph, Pass::point("finish", code!("merge/finish"), "merged_opaque").input(mean)))
    }

    fn weighed(&self, graph: &mut Graph, frame: &Exposure, canvas: Canvas, photos: Photos<'_>) -> Result<Node, String> {
        let point = |name, function| {
            Pass::point(name, code!("merge/sensor_light"), function)
                .including(code!("shared/light"))
                .including(code!("shared/color"))
        };
        let image = frame.placement.source(graph, frame.index, canvas, photos)?;
        let [there, back] = [frame.to_sensor, matrix::invert(frame.to_sensor)].map(matrix::narrow);
        let pass = point("undo the tone curve", "sensor_light").arg(self.response.clone()).matrix(there).matrix(back);
        let light = graph.apply(image, Encoding::Linear, pass.scratch());
        let exposure = frame.stops.exp2();
        let placed = Placement { gain: [exposure.recip(); 3], ..frame.placement }.build(graph, light, canvas, false);
        let darkest = self.frames.iter().map(|frame| frame.stops).fold(0.0, f64::min);
        let least_weight = (1e-14 * (4.0 * (darkest - frame.stops)).exp2()).max(1e-30);
        Ok(add(graph, point("weigh by noise", "weighed_by_noise").input(placed).arg(exposure).arg(least_weight)))
    }
}

fn with_frame(graph: &mut Graph, mean: Node, frame: Node) -> Node {
    let pass = |graph: &Graph, name, entry| Pass::kernel(name, kernel(graph, code!("merge/bracket"), entry));
    let blocks = Reach::both(Span::Blocks { output: 1, input: 4 });
    let compare = pass(graph, "compare", "disagreement").reading(mean, blocks.clone()).reading(frame, blocks);
    let distance = add(graph, compare.size(graph.size(mean).at_level(2)).cost(30.0));
    let moved = add(graph, pass(graph, "find what moved", "moved").reading(distance, Reach::halo(3, 3)).cost(20.0));
    let motion = smoothed(graph, moved);
    let quarter = Reach::both(Span::Scale { scale: 0.25, offset: 0.0, margin: 1 });
    add(graph, pass(graph, "add a frame", "add_frame").input(mean).input(frame).reading(motion, quarter).cost(2.0))
}
