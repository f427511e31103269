//! One file a filter: its parameters, and the passes that it wants. No filter calls OpenCL.

mod answer;
pub mod basics;
mod blend;
pub mod color;
mod context;
pub mod detail;
pub mod drawing;
pub mod effects;
mod gaussian;
pub mod geometry;
mod inputs;
pub mod mask;
pub mod merge;
mod param;
pub mod raw;
mod recent;
mod reduced_grid;
mod registry;
mod resample;
pub mod retouch;
mod rows;
pub mod smoothing;
mod spelling;
mod surroundings;
#[cfg(test)]
mod tests;
pub mod tone;
pub mod user;
mod values;

pub use answer::{Answer, FOUND_FOR};
pub use blend::{BLEND, Channels, OPACITY, blend, blend_mode};
pub use color::lut::Lut;
pub use context::{Context, StepMask};
pub use inputs::{FileContent, Input, Inputs, NamedFile};
pub use param::{FileKind, Kind, Number, ORDER_LETTERS, Param, Value, parse_color};
pub use raw::unedited;
pub use registry::{AnyFilter, Registry};
pub use rows::{MOST_SPOT_POINTS, NumberRow, NumbersShape, Rows, RowsKind};
pub use spelling::unknown;
pub use values::Values;

use crate::plan::{Graph, Image, Layout, Size};

pub static GROUPS: [&Group; 8] = [
    &tone::GROUP,
    &color::GROUP,
    &detail::GROUP,
    &geometry::GROUP,
    &smoothing::GROUP,
    &retouch::GROUP,
    &drawing::GROUP,
    &effects::GROUP,
];

/// Filters that are listed together. A filter is registered by its line in one of these.
pub struct Group {
    pub title: &'static str,
    pub filters: &'static [&'static Filter],
}

/// The built-in filters.
pub fn all() -> Vec<&'static Filter> {
    GROUPS.iter().flat_map(|group| group.filters).copied().collect()
}

pub fn built_in(name: &str) -> Result<&'static Filter, String> {
    let found = all().into_iter().find(|filter| filter.name == name);
    found.ok_or_else(|| unknown("filter", name, all().into_iter().map(|filter| filter.name)))
}

/// The steps that every RAW photo starts with.
pub static RAW_START: [&Filter; 2] = [&raw::FILTER, &tone::look::FILTER];

/// A filter that is built in.
pub struct Filter {
    /// As typed on the command line and stored in recipes. It never changes.
    pub name: &'static str,
    pub title: &'static str,
    pub help: &'static str,
    pub params: &'static [Param],
    pub role: Role,
}

/// What kind of filter it is, with the functions that add its passes.
pub enum Role {
    /// It changes colours, and leaves each pixel where it is.
    Pixels { build: Build, known: KnownAnswer },
    /// It moves pixels.
    Geometry {
        /// The size of its result, and the way from that back to an input of the given size.
        layout: fn(&Values, Size) -> Layout,
        build: BuildGeometry,
        /// Moves the pixels as `build` does, but adds nothing, such as a border. Opacity fades to this.
        backdrop: BuildGeometry,
        known: KnownAnswer,
    },
    /// It makes the image from the photo's own samples. The first such step that is switched on acts before all others.
    Develop { build: fn(&mut Graph, &Values, &Context<'_>) -> Result<Image, String>, known: KnownAnswer },
}

/// Adds the passes that turn the image into the step's result, or says why it cannot.
pub type Build = fn(&mut Graph, Image, &Values, &Context<'_>) -> Result<Image, String>;

/// The same for geometry, which also moves the unedited photo and masks, and so must treat every image alike.
pub type BuildGeometry = fn(&mut Graph, Image, &Values) -> Result<Image, String>;

/// One row of encoded pixels and its result, worked out from the formula, for the self-test.
/// For [`Role::Develop`], the input is what the self-test's camera records through each of its colour filters.
pub struct KnownAnswer {
    pub settings: &'static str,
    pub input: &'static [[f32; 4]],
    pub expected: &'static [[f32; 4]],
}

const fn grey(value: f32) -> [f32; 4] {
    [value, value, value, 1.0]
}

impl Filter {
    /// Whether its result allows for the step's mask already, so that the step is not blended by that again.
    pub fn applies_own_mask(&self) -> bool {
        self == &retouch::remove::FILTER || self == &retouch::cut_out::FILTER
    }

    pub fn known_answer(&self) -> &KnownAnswer {
        let (Role::Pixels { known, .. } | Role::Geometry { known, .. } | Role::Develop { known, .. }) = &self.role;
        known
    }
}

impl PartialEq for Filter {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl std::fmt::Debug for Filter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}
