//! Where a photo lies on the merged picture, and the pass that resamples it there.

use super::{Canvas, Photos, add, kernel};
use crate::io::matrix::{self, Matrix64};
use crate::plan::{Encoding, Graph, Image, Node, Pass, Reach, Rect, Size, Table, code};

/// The filter's three pixels, one for rounding, and two by which a curved side may bow between the points on it.
const MARGIN: i32 = 6;
const OUTLINE_GAP: usize = 16;
/// `place` limits the squared radius to this, or the distortion's polynomial would fold back.
const FARTHEST_BENT: f64 = 2.0;

/// A place in a photo, in half diagonals from its middle. It is the same at any resolution.
pub type Spot = [f64; 2];

/// The spot of the lower right corner.
pub fn half_sides(photo: Size) -> Spot {
    let [width, height] = photo.sides();
    [width, height].map(|side| side / width.hypot(height))
}

#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub photo: Size,
    /// From a direction to a spot, as a lens without distortion has it.
    pub to_spot: Matrix64,
    /// The share by which the lens moves the corners outwards.
    pub distortion: f64,
    /// The stops that the lens adds, by the squared radius and by its square.
    pub vignetting: [f64; 2],
    pub gain: [f64; 3],
}

impl Placement {
    pub fn new(photo: Size, to_spot: Matrix64) -> Self {
        Self { photo, to_spot, distortion: 0.0, vignetting: [0.0; 2], gain: [1.0; 3] }
    }

    /// `None` behind the camera.
    pub fn spot(&self, direction: [f64; 3]) -> Option<Spot> {
        let [x, y, depth] = matrix::apply(self.to_spot, direction);
        let [x, y] = [x / depth, y / depth];
        let bend = 1.0 + self.distortion * (x * x + y * y).min(FARTHEST_BENT);
        (depth > 1e-6).then_some([x * bend, y * bend])
    }

    /// The spot as a lens without distortion has it.
    pub fn unbent(distortion: f64, [x, y]: Spot) -> Spot {
        let bend =
            (0..6).fold(1.0, |bend: f64, _| 1.0 + distortion * ((x * x + y * y) / (bend * bend)).min(FARTHEST_BENT));
        [x / bend, y / bend]
    }

    pub fn direction(&self, spot: Spot) -> [f64; 3] {
        let [x, y] = Self::unbent(self.distortion, spot);
        matrix::apply(matrix::invert(self.to_spot), [x, y, 1.0])
    }

    /// The spot, if the photo shows that direction.
    pub fn sees(&self, direction: [f64; 3]) -> Option<Spot> {
        let [width, height] = half_sides(self.photo);
        self.spot(direction).filter(|[x, y]| x.abs() <= width && y.abs() <= height)
    }

    /// The photo's pixels to a unit of the unrolled surface, in its middle.
    pub fn focal_length(&self) -> f64 {
        let length = |[x, y, z]: [f64; 3]| x.hypot(y).hypot(z);
        let [width, height] = self.photo.sides();
        let [across, _, depth] = self.to_spot;
        length(across) / length(depth) * width.hypot(height) / 2.0
    }

    /// The photo of this index in linear light, with no more pixels than the canvas needs.
    pub(super) fn source(
        &self,
        graph: &mut Graph,
        index: usize,
        canvas: Canvas,
        photos: Photos<'_>,
    ) -> Result<Image, String> {
        let image = photos(graph, index, (canvas.step[0] * self.focal_length()).recip())?;
        Ok(graph.convert(image, Encoding::Linear))
    }

    /// With `repeats_edge`, what lies outside the photo has the colour of its edge, and is not black.
    pub(super) fn build(&self, graph: &mut Graph, image: Image, canvas: Canvas, repeats_edge: bool) -> Node {
        let table = |count: i32, of: &dyn Fn(f64) -> [f64; 2]| {
            Table::new(
                (0..count).flat_map(|index| of(f64::from(index) + 0.5)).map(|value| value as f32).collect::<Vec<_>>(),
            )
        };
        let size = graph.size(image);
        let [half_width, half_height] = half_sides(self.photo);
        let [red, green, blue] = self.gain;
        let pass = Pass::kernel("align", kernel(graph, code!("merge/place"), "place"))
            .reading(image, self.reach(canvas, size))
            .size(canvas.size)
            .arg(table(canvas.size.width, &|x| canvas.column(x)))
            .arg(table(canvas.size.height, &|y| canvas.row(y)))
            .matrix(matrix::narrow(self.to_spot))
            .arg([self.distortion, self.vignetting[0], self.vignetting[1], if repeats_edge { 1e6 } else { 0.0 }])
            .arg([half_width, half_height, size.sides()[0], size.sides()[1]])
            .arg([red, green, blue, 1.0]);
        add(graph, pass.cost(8.0).uneven(if repeats_edge { 1.0 } else { 6.0 }))
    }

    fn reach(self, canvas: Canvas, size: Size) -> Reach {
        let half = half_sides(self.photo);
        Reach::mapped(move |out| {
            let along = |start: i32, end: i32| (start..end).step_by(OUTLINE_GAP).chain([end]);
            let top_and_bottom = along(out.x0, out.x1).flat_map(|x| [[x, out.y0], [x, out.y1]]);
            let outline = top_and_bottom.chain(along(out.y0, out.y1).flat_map(|y| [[out.x0, y], [out.x1, y]]));
            let pixel = |point: [i32; 2]| {
                let spot = self.spot(canvas.direction(point.map(f64::from)))?;
                Some([0, 1].map(|axis| (0.5 + 0.5 * spot[axis] / half[axis]).clamp(0.0, 1.0) * size.sides()[axis]))
            };
            // An outline that passes behind the camera may go round any part of the photo.
            let read: Option<Vec<_>> = outline.map(pixel).collect();
            read.and_then(|read| Rect::around(read, MARGIN)).unwrap_or(size.rect())
        })
    }
}
