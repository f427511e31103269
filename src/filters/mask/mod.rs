//! The kinds of part that a mask is made of, and the passes that combine them.
//!
//! A place is a share of the photo's width and height, and a length is a share of its longer side.

mod brush;
mod edge;
mod gradients;
mod placed;
mod quad;
mod ranges;
mod selection;

pub use brush::{BRUSH, ERASES, KEEPS_TO_EDGES};
pub use gradients::{LINEAR, RADIAL};
pub use placed::IMAGE;
pub use quad::BOX;
pub use ranges::{COLOR, LUMINANCE};
pub use selection::{BACKGROUND, MOST_CLICKS, Matte, OBJECT, SKY, SUBJECT};

use super::{Inputs, Param, Values};
use crate::plan::{Graph, Image, Map, Node, Pass, PixelFormat, code};

pub static KINDS: [&MaskKind; 11] =
    [&SUBJECT, &BACKGROUND, &SKY, &OBJECT, &BRUSH, &LINEAR, &RADIAL, &BOX, &LUMINANCE, &COLOR, &IMAGE];

pub struct MaskKind {
    /// As stored in recipes. It never changes.
    pub name: &'static str,
    pub title: &'static str,
    pub help: &'static str,
    pub params: &'static [Param],
    /// Adds the passes that give each pixel of the step's input its weight, in the first channel.
    build: fn(&mut Graph, &Values, &MaskInputs<'_>) -> Result<Node, String>,
}

/// What a mask is worked out from.
pub struct MaskInputs<'a> {
    /// The image whose tones and colours its ranges select.
    pub input: Image,
    /// The photo after only its development, and that after the geometry so far. No slider moves their edges.
    pub developed: Image,
    pub original: Image,
    /// The way from the input's pixels back to the photo's.
    pub map: &'a Map,
    pub files: &'a Inputs,
}

impl MaskKind {
    /// Whether the selection model finds it.
    pub fn is_selection(&self) -> bool {
        self.is_found_in_any_photo() || self == &OBJECT
    }

    pub fn is_found_in_any_photo(&self) -> bool {
        [&SUBJECT, &BACKGROUND, &SKY].contains(&self)
    }
}

impl PartialEq for MaskKind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl std::fmt::Debug for MaskKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

/// What a part does to the parts before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Combine {
    #[default]
    Add,
    Subtract,
    Intersect,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub kind: &'static MaskKind,
    pub combine: Combine,
    pub invert: bool,
    pub values: Values,
}

impl Part {
    pub fn new(kind: &'static MaskKind) -> Self {
        Self { kind, combine: Combine::Add, invert: false, values: Values::defaults(kind.params) }
    }

    /// Whether a pixel is selected after this part, from whether it was before and whether the part's shape covers it.
    fn selects(&self, was_selected: bool, is_covered: bool) -> bool {
        let is_inside = is_covered != self.invert;
        match self.combine {
            Combine::Add => was_selected || is_inside,
            Combine::Subtract => was_selected && !is_inside,
            Combine::Intersect => was_selected && is_inside,
        }
    }
}

fn pass(name: &'static str, function: &'static str) -> Pass {
    let pass = Pass::point(name, code!("mask/mask"), function);
    pass.including(code!("shared/light")).including(code!("shared/color")).cost(0.3)
}

/// The steepness of an edge that is `width` wide.
fn steepness(width: f64) -> f64 {
    width.max(1e-6).recip()
}

/// One float for each pixel of the input. `None` without parts.
pub fn weights(
    graph: &mut Graph,
    inputs: &MaskInputs<'_>,
    parts: &[Part],
    invert: bool,
) -> Result<Option<Node>, String> {
    let mut so_far = None;
    for (index, part) in parts.iter().enumerate() {
        let own = (part.kind.build)(graph, &part.values, inputs)?;
        let last = index + 1 == parts.len();
        // The kernel interpolates between the results for these four cases.
        let corners = [(false, false), (false, true), (true, false), (true, true)].map(|(was_selected, is_covered)| {
            // A first part is added to nothing, and cut from everything.
            let was_selected = if index == 0 { part.combine != Combine::Add } else { was_selected };
            let is_selected = part.selects(was_selected, is_covered);
            f32::from(if last && invert { !is_selected } else { is_selected })
        });
        let combined = pass("mask", "mask_combine").input(so_far.unwrap_or(own)).input(own).arg(corners);
        so_far = Some(graph.add(if last { combined.format(PixelFormat::floats(1)) } else { combined }));
    }
    Ok(so_far)
}
