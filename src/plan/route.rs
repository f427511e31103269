//! How a warped image came from the last one that was not warped. The next warp starts from that one again, so that
//! neighbouring warps soften the picture only once.

use super::{Graph, Image, Layout, Link, Point, Size};

#[derive(Clone)]
pub struct Route {
    /// The input of the first warp, in linear light.
    pub start: Image,
    /// In the order of the steps. The first is a warp.
    pub legs: Vec<Leg>,
}

/// One geometry step on a route.
#[derive(Clone, Copy)]
pub struct Leg {
    /// The step's number and the name of its pass, for the profiler.
    pub step: usize,
    pub name: &'static str,
    /// At full resolution, as the layout is.
    pub input: Size,
    pub layout: Layout,
    /// For a lens: further zooms of red, green and blue.
    pub color_zooms: [f64; 3],
}

impl Leg {
    pub const NO_COLOR_ZOOMS: [f64; 3] = [1.0; 3];

    /// The leg of the graph's current step, which moves `image`.
    pub fn new(graph: &Graph, name: &'static str, image: Image, layout: Layout) -> Self {
        Self { step: graph.step, name, input: image.full, layout, color_zooms: Self::NO_COLOR_ZOOMS }
    }

    /// Where in its input one colour of an output point is read. Past the input's edge, the edge pixel repeats.
    pub fn back(&self, point: Point, color: usize) -> Point {
        let mut link = self.layout.link;
        if let Link::Bend(bend) = &mut link {
            bend.zoom *= self.color_zooms[color];
        }
        let [x, y] = link.back(point);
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
