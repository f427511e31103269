//! Where each pixel of an edited image lies in the photo. Masks and spots are stored there, to stay on their subject.

use super::{Bend, Graph, Node, Pass, PixelFormat, Rect, Size, code};
use crate::io::matrix::{self, Matrix64};

/// In pixels from an image's top left corner, so the first pixel's centre is (0.5, 0.5).
pub type Point = [f64; 2];

/// What a geometry step makes of an image of some size.
#[derive(Clone, Copy)]
pub struct Layout {
    pub size: Size,
    pub link: Link,
}

/// From a step's output back to its input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Link {
    Project(Matrix64),
    Bend(Bend),
}

impl Link {
    /// Multiplies by `scale`, and then adds `offset`.
    pub fn scale(scale: [f64; 2], offset: Point) -> Self {
        Self::Project(scaling(scale, offset))
    }

    /// From a point of the step's output to its input.
    pub fn back(self, point: Point) -> Point {
        match self {
            Self::Project(matrix) => projected(matrix, point),
            Self::Bend(bend) => bend.back(point),
        }
    }

    /// From a point of the step's input to its output.
    pub fn forth(self, point: Point) -> Point {
        match self {
            Self::Project(matrix) => projected(matrix::invert(matrix), point),
            Self::Bend(bend) => bend.forth(point),
        }
    }
}

/// The matrix that multiplies by a scale, and then adds an offset.
pub fn scaling([x, y]: [f64; 2], [left, top]: Point) -> Matrix64 {
    [[x, 0.0, left], [0.0, y, top], [0.0, 0.0, 1.0]]
}

fn projected(matrix: Matrix64, [x, y]: Point) -> Point {
    let [x, y, w] = matrix::apply(matrix, [x, y, 1.0]);
    [x, y].map(|value| value / w.max(1e-9))
}

/// The way from an image, through the geometry steps before it, to the photo.
#[derive(Clone, Debug, PartialEq)]
pub struct Map {
    pub photo: Size,
    pub size: Size,
    links: Vec<Link>,
}

impl Map {
    pub fn new(photo: Size) -> Self {
        Self { photo, size: photo, links: Vec::new() }
    }

    pub fn push(&mut self, Layout { size, link }: Layout) {
        self.size = size;
        self.links.push(link);
    }

    /// The photo's longer side, which is the unit of stored lengths.
    pub fn unit(&self) -> f64 {
        f64::from(self.photo.width.max(self.photo.height))
    }

    /// Where a point of this image lies in the photo, as shares of the photo's width and height, which is how places are stored.
    pub fn place(&self, point: Point) -> [f64; 2] {
        let [x, y] = self.links.iter().rev().fold(point, |point, link| link.back(point));
        [x / f64::from(self.photo.width), y / f64::from(self.photo.height)]
    }

    /// Where a place in the photo lies in this image.
    pub fn point(&self, [x, y]: [f64; 2]) -> Point {
        let point = [x * f64::from(self.photo.width), y * f64::from(self.photo.height)];
        self.links.iter().fold(point, |point, link| link.forth(point))
    }

    /// Whether the photo covers all of this rectangle, to within a pixel.
    pub fn covers(&self, rect: Rect) -> bool {
        let is_inside = |share: f64, side: f64| (-1.0..=side + 1.0).contains(&(share * side));
        let [width, height] = self.photo.sides();
        rect.vertices()
            .into_iter()
            .map(|corner| self.place(corner))
            .all(|[x, y]| is_inside(x, width) && is_inside(y, height))
    }

    /// The rectangle that the photo covers which is nearest to `wanted`, on the way there from `covered`.
    pub fn nearest_covered(&self, covered: Rect, wanted: Rect) -> Rect {
        let between = |share: f64| {
            let [from, to] = [covered, wanted].map(|rect| rect.corners().map(f64::from));
            let [x0, y0, x1, y1] = [0, 1, 2, 3].map(|i| (from[i] + share * (to[i] - from[i])).round() as i32);
            Rect::new(x0..x1, y0..y1)
        };
        if self.covers(wanted) || !self.covers(covered) {
            return wanted;
        }
        let mut share = 0.0;
        for step in (1..16).map(|halvings| 0.5f64.powi(halvings)) {
            if self.covers(between(share + step)) {
                share += step;
            }
        }
        between(share)
    }

    /// The photo's width and height, in units.
    pub fn extent(&self) -> [f64; 2] {
        self.photo.sides().map(|side| side / self.unit())
    }

    /// This image's pixels for each unit of length near a place.
    pub fn pixels_per_unit(&self, place: [f64; 2]) -> f64 {
        const STEP: f64 = 1e-4;
        let [x, y] = self.point(place);
        let [width, height] = self.extent();
        let across = self.point([place[0] + STEP / width, place[1]]);
        let down = self.point([place[0], place[1] + STEP / height]);
        // The area that a small square of the photo covers here.
        let area = (across[0] - x) * (down[1] - y) - (across[1] - y) * (down[0] - x);
        area.abs().sqrt() / STEP
    }
}

impl Graph {
    /// Two floats for each pixel: where it lies in the photo, in the map's units along both axes.
    pub fn places(&mut self, map: &Map) -> Node {
        self.in_step(0, |graph| {
            let pass = |function| Pass::point("places", code!("shared/places"), function).cost(0.2);
            let project = |node: Node, matrix| pass("place_project").input(node).matrix(matrix::narrow(matrix));
            let size = map.size.at_level(graph.level);
            let mut node = graph.add(pass("place_here").positioned().size(size).cost(0.1));
            // Neighbouring projections are multiplied into one, which is applied before the next bend.
            let mut pending = scaling(size.scale_to(map.size), [0.0; 2]);
            for link in map.links.iter().rev() {
                match link {
                    Link::Project(next) => pending = matrix::multiply(*next, pending),
                    Link::Bend(bend) => {
                        node = graph.add(project(node, pending));
                        pending = matrix::IDENTITY;
                        let [k0, k1, k2, k3, k4, k5, k6] = bend.radial;
                        let [first, second] = bend.tangential.map(|term| term / bend.unit);
                        let bent = pass("place_bend").input(node).arg(bend.frame());
                        node =
                            graph.add(bent.arg([k0, k1, k2, k3]).arg([k4, k5, k6, 0.0]).arg([first, second, 0.0, 0.0]));
                    }
                }
            }
            let to_units = scaling([map.unit().recip(); 2], [0.0; 2]);
            graph.add(project(node, matrix::multiply(to_units, pending)).format(PixelFormat::floats(2)))
        })
    }
}
