//! Lets a step that turns or tilts the photo keep all of it, for a crop to choose from.

use super::warp::warp;
use crate::filters::{Kind, Param, Values};
use crate::io::matrix;
use crate::plan::{Graph, Image, Layout, Leg, Link, Pass, Rect, Size, code, scaling};

pub const FRAME: Param = Param::new(
    "frame",
    "Frame",
    Kind::Choice(&["inside", "whole"]),
    "Cut the result down to what the photo covers, or keep all of the photo, with white around it.",
)
.only_when_set();

fn is_whole(values: &Values) -> bool {
    values.text(&FRAME.name) == "whole"
}

/// `inside` is the step's layout when it is cut down.
pub fn layout(values: &Values, input: Size, inside: Layout) -> Layout {
    let Link::Project(back) = inside.link else { return inside };
    // Rounded, or a corner that is a hair outside would add a row.
    let corners = input.rect().vertices().map(|corner| inside.link.forth(corner).map(|at| (at * 1e3).round() / 1e3));
    let side = |axis: usize| {
        let along = corners.map(|corner| corner[axis]);
        along.into_iter().fold(0.0, f64::min).floor() as i32..along.into_iter().fold(0.0, f64::max).ceil() as i32
    };
    let bounds = Rect::new(side(0), side(1));
    let link = Link::Project(matrix::multiply(back, scaling([1.0; 2], bounds.vertices()[0])));
    if is_whole(values) { Layout { size: bounds.size(), link } } else { inside }
}

pub fn build(
    graph: &mut Graph,
    name: &'static str,
    image: Image,
    values: &Values,
    layout: Layout,
) -> Result<Image, String> {
    layout.size.check()?;
    let leg = Leg::new(graph, name, image, layout);
    let warped = warp(graph, image, leg);
    let Link::Project(back) = layout.link else { return Ok(warped) };
    if !is_whole(values) {
        return Ok(warped);
    }
    let to_shares = scaling(image.full.sides().map(f64::recip), [0.0; 2]);
    let from_level = scaling(graph.size(warped).scale_to(layout.size), [0.0; 2]);
    let to_photo = matrix::narrow(matrix::multiply(to_shares, matrix::multiply(back, from_level)));
    let pass = Pass::point("whiten outside", code!("geometry/outside"), "whiten_outside").positioned();
    Ok(graph.derive(warped, pass.input(warped).matrix(to_photo).cost(0.3)))
}
