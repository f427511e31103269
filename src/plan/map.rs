//! Where each pixel of an edited image lies in the photo. Masks and spots are stored there, to stay on their subject.

use super::{Graph, Node, Pass, PixelFormat, Size, code};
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

/// A lens's distortion. A point moves along its radius by `zoom * (1 + strength * r²)`, with r = 1 at the corners.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bend {
    pub centre: Point,
    pub strength: f64,
    pub zoom: f64,
}

impl Bend {
    /// What a squared distance from the centre is multiplied by.
    pub fn curvature(self) -> f64 {
        self.strength / (self.centre[0].powi(2) + self.centre[1].powi(2))
    }

    fn squared_radius(self, [x, y]: Point) -> f64 {
        (x - self.centre[0]).powi(2) + (y - self.centre[1]).powi(2)
    }

    fn scaled_about_centre(self, point: Point, factor: f64) -> Point {
        [0, 1].map(|axis| self.centre[axis] + (point[axis] - self.centre[axis]) * factor)
    }

    fn back(self, point: Point) -> Point {
        self.scaled_about_centre(point, self.zoom * (1.0 + self.curvature() * self.squared_radius(point)))
    }

    /// Solves for the factor that `back` undoes, by Newton's method.
    fn forth(self, point: Point) -> Point {
        let k = self.curvature() * self.squared_radius(point);
        let mut factor: f64 = 1.0;
        for _ in 0..12 {
            let error = factor * (1.0 + k * factor * factor) - 1.0 / self.zoom;
            // Far outside the picture the curve folds back, so its slope has a floor.
            let slope = (1.0 + 3.0 * k * factor * factor).max(0.2);
            factor = (factor - error / slope).clamp(0.25, 4.0);
        }
        self.scaled_about_centre(point, factor)
    }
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
                        let values = [bend.centre[0], bend.centre[1], bend.curvature(), bend.zoom];
                        node = graph.add(pass("place_bend").input(node).arg(values));
                    }
                }
            }
            let to_units = scaling([map.unit().recip(); 2], [0.0; 2]);
            graph.add(project(node, matrix::multiply(to_units, pending)).format(PixelFormat::floats(2)))
        })
    }
}
