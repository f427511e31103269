//! Shares a panorama out among its photos, so that the seams run where those agree.
//!
//! Each photo spreads from what it alone covers, into the greatest differences first. So a thing that has moved goes
//! whole to one photo, and two meet in the valleys between: a watershed (Soille 2006).

use std::collections::VecDeque;

use rayon::prelude::*;

use super::grey::blurred;
use super::{Layout, Sketch};
use crate::analysis::plane::{At, Plane, SIDES, sum};
use crate::filters::merge::Piece;
use crate::io::{Raster, Samples, Source};
use crate::plan::{Picture, Rect, Size};

const NOBODY: u8 = u8::MAX;
const PRIORITIES: usize = 1024;
/// What the very edge of a photo costs, as a difference of square roots of light. A seam there has no room to blend.
const EDGE_COST: f32 = 0.08;
/// How far in that reaches, as a share of the photo's shorter side.
const EDGE_REACH: f32 = 0.15;
const CLIPPED: f64 = 0.93;

pub struct Seams {
    pub pieces: Vec<Piece>,
    /// The largest rectangle of the full canvas that has no gap.
    pub covered: Rect,
}

/// A photo on the coarse canvas.
struct View {
    area: Rect,
    /// Square roots of its light, where it has any.
    colors: Plane<Option<[f32; 3]>>,
    /// Where a wide area is clipped. A glint does not count, as a patch from another photo would show more.
    is_blown: Plane<bool>,
}

impl View {
    fn at(&self, [x, y]: At) -> Option<[f32; 3]> {
        self.colors.get([x - self.area.x0, y - self.area.y0]).flatten()
    }

    fn is_sound(&self, [x, y]: At) -> bool {
        !self.is_blown[[x - self.area.x0, y - self.area.y0]]
    }

    fn pixels(&self) -> impl Iterator<Item = (At, [f32; 3])> {
        let all = self.area.ys().flat_map(|y| self.area.xs().map(move |x| [x, y]));
        all.zip(&self.colors.values).filter_map(|(at, color)| Some((at, (*color)?)))
    }
}

fn view(layout: &Layout, index: usize, sketch: &Sketch) -> View {
    let (area, placement) = (layout.areas[index], layout.placements[index]);
    let canvas = layout.coarse.part(area);
    let spot = |[x, y]: At| placement.sees(canvas.direction([f64::from(x) + 0.5, f64::from(y) + 0.5]));
    let color = |at: At| {
        let spot = spot(at)?;
        let squared = spot[0] * spot[0] + spot[1] * spot[1];
        let evening = (-squared * (placement.vignetting[0] + squared * placement.vignetting[1])).exp2();
        let light = sketch.light_at(spot)?;
        Some([0, 1, 2].map(|color| (light[color] * placement.gain[color] * evening).clamp(0.0, 4.0).sqrt() as f32))
    };
    let is_clipped = |at: At| Some(sketch.levels_at(spot(at)?)?.iter().any(|&level| level > CLIPPED));
    let clipped = Plane::from_fn(area.size(), |at| f32::from(is_clipped(at) == Some(true)));
    let is_blown = (0..8).fold(clipped, |plane, _| blurred(&plane)).map(|share| share > 0.9);
    View { area, colors: Plane::from_fn(area.size(), color), is_blown }
}

pub fn find_seams(layout: &Layout, sketches: &[Sketch]) -> Seams {
    let views: Vec<View> = sketches.iter().enumerate().map(|(index, sketch)| view(layout, index, sketch)).collect();
    let owners = share_out(&views, &costs(&views, layout.coarse.size));
    let piece = |(index, view): (usize, &View)| {
        let corner = [view.area.x0, view.area.y0];
        let is_own = Plane::from_fn(view.area.size(), |at| usize::from(owners[sum(at, corner)]) == index);
        let own = is_own.find_all(|is_own| is_own).into_iter().map(|at| sum(at, corner).map(f64::from));
        let used = Rect::around(own, 6)?.intersection(view.area)?;
        let weights = blurred(&is_own.map(f32::from)).values.into_iter().flat_map(|weight| [weight; 4]).collect();
        let Size { width, height } = view.area.size();
        let mask = Source::from_raster(Raster {
            width: width as u32,
            height: height as u32,
            channels: 4,
            samples: Samples::F32(weights),
        });
        Some(Piece { index, placement: layout.placements[index], area: view.area, used, mask: Picture::new(mask) })
    };
    let pieces = views.par_iter().enumerate().filter_map(piece).collect();
    let inside = largest_rectangle(&owners.map(|owner| owner != NOBODY));
    // Only a pixel's centre is known to be covered. A full circle has no edge to keep away from.
    let [across, down] = layout.coarse.size.scale_to(layout.canvas.size);
    let inner = |start: i32, end: i32, scale: f64, length: i32| {
        let margin = if start == 0 && (f64::from(end) * scale).round() as i32 == length { 0.0 } else { 0.5 };
        ((f64::from(start) + margin) * scale).round() as i32..((f64::from(end) - margin) * scale).round() as i32
    };
    let Size { width, height } = layout.canvas.size;
    Seams {
        pieces,
        covered: Rect::new(inner(inside.x0, inside.x1, across, width), inner(inside.y0, inside.y1, down, height)),
    }
}

/// How much a seam would show at each pixel.
fn costs(views: &[View], size: Size) -> Plane<f32> {
    let mut ranges = Plane::filled(size, [[f32::MAX; 3], [0.0; 3]]);
    let mut near_edge = Plane::filled(size, 0.0f32);
    for view in views {
        let inside = view.colors.map(|color| color.is_none()).distances();
        let reach = EDGE_REACH * view.area.size().width.min(view.area.size().height) as f32;
        for (at, color) in view.pixels() {
            let [low, high] = ranges[at];
            ranges[at] = [[0, 1, 2].map(|c| low[c].min(color[c])), [0, 1, 2].map(|c| high[c].max(color[c]))];
            near_edge[at] = near_edge[at].max(1.0 - inside[sum(at, [-view.area.x0, -view.area.y0])] / reach);
        }
    }
    let differences = ranges.map(|[low, high]| (0..3).map(|c| high[c] - low[c]).fold(0.0, f32::max));
    let differences = (0..4).fold(differences, |plane, _| blurred(&plane));
    Plane::from_fn(size, |at| differences[at] + EDGE_COST * near_edge[at] * near_edge[at])
}

/// The index of the photo that each pixel comes from.
fn share_out(views: &[View], costs: &Plane<f32>) -> Plane<u8> {
    // Of the photos that cover a pixel, and of those that are also not blown there.
    let mut counts = Plane::filled(costs.size, [0u8; 2]);
    for view in views {
        for (at, _) in view.pixels() {
            counts[at] = [counts[at][0] + 1, counts[at][1] + u8::from(view.is_sound(at))];
        }
    }
    let mut owners = Plane::filled(costs.size, NOBODY);
    // By priority, and within one in the order of arrival.
    let mut waiting = vec![VecDeque::new(); PRIORITIES];
    // First what one photo alone covers or has detail in, and then whatever the spreading has not reached.
    for most_covering in [1, u8::MAX] {
        for (index, view) in (0..).zip(views) {
            for (at, _) in view.pixels() {
                let rivals = counts[at][usize::from(view.is_sound(at))];
                if rivals <= most_covering && owners[at] == NOBODY {
                    owners[at] = index;
                    waiting[PRIORITIES - 1].push_back(at);
                }
            }
        }
        let mut highest = PRIORITIES - 1;
        while let Some(priority) = (0..=highest).rev().find(|&priority| !waiting[priority].is_empty()) {
            highest = priority;
            let Some(at) = waiting[priority].pop_front() else { break };
            let owner = owners[at];
            for next in SIDES.map(|side| sum(at, side)) {
                if owners.get(next) == Some(NOBODY) && views[usize::from(owner)].at(next).is_some() {
                    owners[next] = owner;
                    let priority = ((costs[next].sqrt() * PRIORITIES as f32) as usize).min(PRIORITIES - 2);
                    waiting[priority].push_back(next);
                    highest = highest.max(priority);
                }
            }
        }
    }
    owners
}

/// Row by row, from the heights of the columns that end there.
fn largest_rectangle(is_covered: &Plane<bool>) -> Rect {
    let width = is_covered.size.width;
    let mut heights = vec![0; width as usize + 1];
    let mut best = Rect::new(0..1, 0..1);
    for y in 0..is_covered.size.height {
        // Each column at which a rectangle of that height begins.
        let mut open: Vec<(i32, i32)> = Vec::new();
        for (x, height) in (0..).zip(&mut heights) {
            *height = if is_covered.get([x, y]) == Some(true) { *height + 1 } else { 0 };
            let mut start = x;
            while let Some((left, taller)) = open.pop_if(|(_, other)| *other >= *height) {
                let rect = Rect::new(left..x, y + 1 - taller..y + 1);
                if rect.pixels() > best.pixels() {
                    best = rect;
                }
                start = left;
            }
            open.push((start, *height));
        }
    }
    best
}
