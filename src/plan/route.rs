//! How a warped image came from the last one that was not warped. The next warp starts from that one again, so that
//! neighbouring warps soften the picture only once.

use super::{Bend, Brightening, Graph, Image, Layout, Link, Point, Size};
use crate::io::matrix::Matrix64;

#[derive(Clone)]
pub struct Route {
    /// The input of the first warp, in linear light.
    pub start: Image,
    /// In the order of the steps. The first is a warp.
    pub legs: Vec<Leg>,
}

/// One geometry step on a route, or one part of a lens's correction.
#[derive(Clone, Copy)]
pub struct Leg {
    /// The step's number and the name of its pass, for the profiler.
    pub step: usize,
    pub name: &'static str,
    /// At full resolution, as the layout is.
    pub input: Size,
    pub layout: Layout,
    pub optics: Optics,
}

/// What a leg does besides moving green as its layout says.
#[derive(Clone, Copy)]
#[expect(clippy::large_enum_variant, reason = "a route has a handful of legs, and they are copied freely")]
pub enum Optics {
    None,
    Fringes(ColorBends),
    /// By the place in the leg's input.
    Brighten(Brightening),
}

/// Where red and blue are read. Both have the centre and the unit of the leg's own bend.
#[derive(Clone, Copy)]
pub struct ColorBends {
    pub red: Bend,
    pub blue: Bend,
    /// From the red, green and blue that the lens displaced, which for a RAW are the sensor's, to the working colours.
    pub to_working: Matrix64,
    pub source: FringeSource,
}

/// How the fringes are known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FringeSource {
    Sliders,
    Profile,
    Pixels,
}

impl Leg {
    /// The leg of the graph's current step, which moves `image`.
    pub fn new(graph: &Graph, name: &'static str, image: Image, layout: Layout) -> Self {
        Self { step: graph.step, name, input: image.full, layout, optics: Optics::None }
    }

    pub fn color_bends(&self) -> Option<&ColorBends> {
        if let Optics::Fringes(bends) = &self.optics { Some(bends) } else { None }
    }

    /// The way back for red (0), green (1) or blue (2).
    pub fn link(&self, color: usize) -> Link {
        match (self.color_bends(), color) {
            (Some(bends), 0) => Link::Bend(bends.red),
            (Some(bends), 2) => Link::Bend(bends.blue),
            _ => self.layout.link,
        }
    }

    /// Where in its input one colour of an output point is read. Past the input's edge, the edge pixel repeats.
    pub fn back(&self, point: Point, color: usize) -> Point {
        let [x, y] = self.link(color).back(point);
        let [width, height] = self.input.sides();
        [x.clamp(0.5, width - 0.5), y.clamp(0.5, height - 0.5)]
    }
}

impl Graph {
    /// `None` unless the image is a warp's result, or that result turned or cropped.
    pub fn route(&self, image: Image) -> Option<&Route> {
        self.entries[image.node.0].route.as_ref()
    }

    pub fn set_route(&mut self, image: Image, route: Route) {
        self.entries[image.node.0].route = Some(route);
    }

    /// Makes the next warp of this image read the image itself.
    pub fn end_route(&mut self, image: Image) {
        self.entries[image.node.0].route = None;
    }

    /// Records that `output` only copies pixels of `input`, so that the warps on either side still count as neighbours.
    pub fn extend_route(&mut self, input: Image, output: Image, name: &'static str, layout: Layout) {
        if output.node != input.node
            && let Some(mut route) = self.route(input).cloned()
        {
            route.legs.push(Leg::new(self, name, input, layout));
            self.set_route(output, route);
        }
    }
}
