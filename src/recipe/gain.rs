//! Plans an edit's gain map, by following its steps beside the picture.
//!
//! Most steps change a pixel's tones and leave its gain as it is. But they can also paint over the photo, and then the
//! map must not show what was there. So each run of them is also tried on a decoy: where the photo and the decoy come
//! out alike, the gain goes. Any other step may move or replace content, so it is also run on the HDR picture, and the
//! new gain is the ratio of its two results.

use super::Recipe;
use super::planning::{ActiveStep, Planner};
use crate::filters::tone::rendering::Rendering;
use crate::filters::{AnyFilter, Filter, Inputs, Role, color, detail, tone};
use crate::plan::{GainPicture, Graph, Image, Picture};

/// What is shown brighter than this, in linear light, counts as a highlight. The tone mapper starts to bend here.
const HIGHLIGHTS_FROM: f64 = 0.25;

/// Where the gain comes from.
#[derive(Clone)]
pub enum GainOrigin {
    Map(GainPicture),
    /// The photo's own light above white.
    Highlights,
}

impl Recipe {
    /// The edited picture's gain in stops, at the graph's level.
    pub fn build_gain(
        &self,
        graph: &mut Graph,
        picture: &Picture,
        inputs: &Inputs,
        origin: &GainOrigin,
    ) -> Result<Image, String> {
        let mut planner = Planner::new(graph, self, picture, inputs);
        let mut gain = match origin {
            GainOrigin::Map(map) => {
                Gain { stops: graph.gain_of(map, planner.image), has_colors: map.has_colors, decoy: None }
            }
            GainOrigin::Highlights => Gain { stops: graph.no_gain(planner.image), has_colors: false, decoy: None },
        };
        let takes_highlights = matches!(origin, GainOrigin::Highlights);
        for active in self.steps_in_order() {
            let input = planner.image;
            planner.add(graph, active)?;
            graph.in_step(active.number, |graph| gain.follow(graph, &planner, active, input, takes_highlights))?;
        }
        gain.end_tone_run(graph, planner.image);
        if takes_highlights {
            gain.stops = graph.gain_clipped_off(gain.stops, planner.image);
        }
        Ok(graph.gain_under_alpha(gain.stops, planner.image))
    }
}

struct Gain {
    stops: Image,
    has_colors: bool,
    /// What the present run of tone steps has made of the decoy.
    decoy: Option<Image>,
}

impl Gain {
    /// `planner` has just added the step, which was given `input`.
    fn follow(
        &mut self,
        graph: &mut Graph,
        planner: &Planner<'_>,
        active: ActiveStep<'_>,
        input: Image,
        takes_highlights: bool,
    ) -> Result<(), String> {
        let filter = match active.filter {
            AnyFilter::BuiltIn(filter) => *filter,
            AnyFilter::User(_) => return self.follow_hdr(graph, planner, active, input),
        };
        match filter.role {
            Role::Develop { .. } => {}
            Role::Geometry { backdrop, .. } => {
                self.end_tone_run(graph, input);
                self.stops = backdrop(graph, self.stops, active.values)?;
            }
            Role::Pixels { .. } if takes_highlights && rolls_off(filter) => {
                self.end_tone_run(graph, input);
                // A fitted look has an exposure of its own, so its highlights start at another light on each photo.
                let knee = Rendering::by([(filter, active.values)].into_iter()).light_shown_as(HIGHLIGHTS_FROM);
                let flat = graph.flat(input, knee);
                let shown_knee = planner.try_on(graph, active, flat)?;
                self.stops = graph.gain_rolled_off(self.stops, input, planner.image, knee, shown_knee);
            }
            Role::Pixels { .. } if keeps_gain(filter) => {
                let decoy = self.decoy.unwrap_or_else(|| graph.decoy(input));
                self.decoy = Some(planner.try_on(graph, active, decoy)?);
                // A gain for each colour would bring the old colours back, into a black-and-white picture too.
                if self.has_colors && color::GROUP.filters.contains(&filter) {
                    self.stops = graph.gain_without_color(self.stops);
                    self.has_colors = false;
                }
            }
            Role::Pixels { .. } => self.follow_hdr(graph, planner, active, input)?,
        }
        Ok(())
    }

    fn follow_hdr(
        &mut self,
        graph: &mut Graph,
        planner: &Planner<'_>,
        active: ActiveStep<'_>,
        input: Image,
    ) -> Result<(), String> {
        self.end_tone_run(graph, input);
        let hdr = graph.with_gain(input, self.stops);
        let hdr = planner.try_on(graph, active, hdr)?;
        self.stops = graph.gain_between(planner.image, hdr, self.has_colors);
        Ok(())
    }

    /// Erases the gain where the tone steps so far, whose result is `image`, have painted the photo over.
    fn end_tone_run(&mut self, graph: &mut Graph, image: Image) {
        if let Some(decoy) = self.decoy.take() {
            self.stops = graph.gain_where_shown(self.stops, image, decoy);
        }
    }
}

fn rolls_off(filter: &Filter) -> bool {
    filter == &tone::look::FILTER || filter == &tone::tone_map::FILTER
}

/// Whether the filter leaves each thing in the photo where it is. One that is not named here can hide what it likes.
fn keeps_gain(filter: &'static Filter) -> bool {
    let enhancers = [
        &detail::clarity::FILTER,
        &detail::texture::FILTER,
        &detail::sharpen::FILTER,
        &detail::unsharp::FILTER,
        &detail::denoise::FILTER,
        &detail::defringe::FILTER,
        &detail::grain::FILTER,
    ];
    [tone::GROUP.filters, color::GROUP.filters, &enhancers].concat().contains(&filter)
}
