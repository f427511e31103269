//! A merge that has been worked out, and can be rendered at any size.

use std::sync::Arc;

use super::frames::{linear_picture, linear_target};
use super::{Edges, Error, Frames, Kind, Means, Projection, start};
use crate::analysis::merge::{Layout, MergePlan, Mismatch, Seams, find_seams, plan_bracket, plan_stack, plan_views};
use crate::document::file_name;
use crate::filters::merge::{Canvas, Merge, Panorama};
use crate::filters::tone::tone_map;
use crate::io::{Raster, Source};
use crate::pipeline::{Edit, Timings, Watch};
use crate::plan::{Graph, OutputTarget, Picture, Size};

const PREVIEW_SIDE: f64 = 1200.0;
const MEASURED_SIDE: f64 = 400.0;
/// Photos that all have this share in common are of one view.
const ONE_VIEW: f64 = 0.7;
/// In stops.
const LEAST_BRACKETED: f64 = 0.4;
/// The share of a panorama's headroom that is won by darkening it all, and the most stops. A roll-off alone flattens the highlights.
const DARKENING: [f64; 2] = [0.5, 0.6];

#[derive(Clone)]
pub struct Planned {
    pub kind: Kind,
    pub frames: Arc<Frames>,
    pub(super) plan: MergePlan,
    /// Evening out brightens the darker views of a panorama. Their highlights are rolled off from this many stops.
    headroom: f64,
}

impl Planned {
    /// Without a projection, a panorama gets the one that suits its view.
    pub fn new(frames: Arc<Frames>, kind: Kind, projection: Option<Projection>, means: &Means) -> Result<Self, Error> {
        (means.report)("Aligning", 0.0);
        let explained = |mismatch| Error::Failed(explain(&mismatch, &frames));
        let plan = match kind {
            Kind::Hdr => plan_bracket(&frames.sketches).map_err(explained)?,
            Kind::Focus => plan_stack(&frames.sketches).map_err(explained)?,
            Kind::Panorama => {
                let layout = plan_views(&frames.sketches)
                    .and_then(|views| Layout::new(&views, projection))
                    .map_err(explained)?;
                layout.canvas.size.check().map_err(|problem| format!("the panorama would be too large: {problem}"))?;
                (means.report)("Finding the seams", 0.0);
                plan_panorama(&layout, &frames, means)?
            }
        };
        let mut planned = Self { kind, frames, plan, headroom: 0.0 };
        if kind == Kind::Panorama && !planned.frames.has_floats() {
            planned.hold_highlights(start::headroom(&planned.render_small(Edges::Keep, MEASURED_SIDE, means)?));
        }
        Ok(planned)
    }

    fn hold_highlights(&mut self, stops_above_white: f64) {
        let Merge::Panorama(panorama) = &mut self.plan.merge else { return };
        let darker = (DARKENING[0] * stops_above_white).min(DARKENING[1]);
        for piece in &mut panorama.pieces {
            piece.placement.gain = piece.placement.gain.map(|gain| gain / darker.exp2());
        }
        self.headroom = stops_above_white - darker;
    }

    /// As the kind that the photos look like. Where they fit none, the message is the panorama's.
    pub fn of_likely_kind(frames: Arc<Frames>, means: &Means) -> Result<Self, Error> {
        let is_one_view = |plan: &MergePlan| plan.covered.pixels() as f64 > ONE_VIEW * plan.canvas.size.pixels() as f64;
        let kind = match plan_bracket(&frames.sketches).ok().filter(is_one_view).map(|plan| plan.merge) {
            Some(Merge::Bracket(bracket)) if bracket.frames.iter().any(|frame| frame.stops.abs() > LEAST_BRACKETED) => {
                Kind::Hdr
            }
            _ if plan_stack(&frames.sketches).is_ok_and(|plan| is_one_view(&plan)) => Kind::Focus,
            _ => Kind::Panorama,
        };
        Self::new(frames, kind, None, means)
    }

    fn canvas(&self, edges: Edges) -> Canvas {
        if edges == Edges::Crop { self.plan.canvas.part(self.plan.covered) } else { self.plan.canvas }
    }

    pub fn size(&self, edges: Edges) -> Size {
        self.canvas(edges).size
    }

    pub fn projection(&self) -> Projection {
        self.plan.canvas.projection
    }

    /// A small picture of the result, with the steps that it will open with.
    pub fn preview(&self, edges: Edges, means: &Means) -> Result<Edit, Error> {
        let mut picture = linear_picture(self.render_small(edges, PREVIEW_SIDE, means)?);
        if edges == Edges::Fill && !picture.source.opaque {
            picture = linear_picture(super::ragged_edge::filled(picture, &linear_target(), means)?);
        }
        let recipe = start::steps(self, &picture.source.raster, means)?;
        Ok(means.resources.edit(picture, recipe))
    }

    fn render_small(&self, edges: Edges, longest_side: f64, means: &Means) -> Result<Raster, Error> {
        let canvas = self.canvas(edges);
        let scale = (longest_side / f64::from(canvas.size.width.max(canvas.size.height))).min(1.0);
        Ok(self.render_on(canvas.resized(canvas.size.scaled(scale)), &linear_target(), means)?.0)
    }

    pub(super) fn render(
        &self,
        edges: Edges,
        target: &OutputTarget,
        means: &Means,
    ) -> Result<(Raster, Timings), Error> {
        self.render_on(self.canvas(edges), target, means)
    }

    fn render_on(&self, canvas: Canvas, target: &OutputTarget, means: &Means) -> Result<(Raster, Timings), Error> {
        let whole = |mut graph: Graph| {
            let image = self
                .plan
                .merge
                .build(&mut graph, canvas, &|graph, index, scale| self.frames.image(graph, index, scale))?;
            graph.step = 0;
            let image = tone_map::rolled_off(&mut graph, image, self.headroom, 0.7);
            Ok(graph.into_file(image, target))
        };
        Ok(means.jobs.run(means.cancel.clone(), |engine, watch| {
            engine.compose(
                &self.frames.edits[0],
                0,
                &whole,
                &Watch { progress: &|share| (means.report)("Merging", share), ..*watch },
            )
        })?)
    }
}

fn plan_panorama(layout: &Layout, frames: &Frames, means: &Means) -> Result<MergePlan, Error> {
    let Seams { pieces, covered } = find_seams(layout, &frames.sketches);
    let mut panorama = Panorama { pieces, coarse: layout.coarse, correction: None };
    let correction = |mut graph: Graph| {
        let stops = panorama.build_correction(&mut graph, &|graph, index, scale| frames.image(graph, index, scale))?;
        Ok(graph.finish(stops))
    };
    let (stops, _) = means
        .jobs
        .run(means.cancel.clone(), |engine, watch| engine.compose(&frames.edits[0], 0, &correction, watch))?;
    panorama.correction = Some(Picture::new(Source::from_raster(stops)));
    let whole = layout.canvas.size.rect();
    Ok(MergePlan {
        merge: Merge::Panorama(panorama),
        canvas: layout.canvas,
        covered: covered.intersection(whole).unwrap_or(whole),
    })
}

fn explain(mismatch: &Mismatch, frames: &Frames) -> String {
    let Mismatch::Apart(apart) = mismatch else {
        return "the view is too wide for that projection. A sphere holds any view".to_owned();
    };
    let [others, apart] = [false, true].map(|is_apart| {
        let paths = frames.paths.iter().enumerate().filter(|(index, _)| apart.contains(index) == is_apart);
        paths.map(|(_, path)| file_name(path)).collect::<Vec<_>>().join(", ")
    });
    let others = if others.contains(", ") { format!("the others ({others})") } else { others };
    format!("{apart} and {others} do not overlap, or not enough to be aligned")
}
