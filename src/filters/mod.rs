//! One file a filter: its parameters, and the passes that it wants. No filter calls OpenCL.

pub mod basics;
mod blend;
pub mod color;
pub mod detail;
mod effects;
mod files;
mod gaussian;
pub mod geometry;
pub mod mask;
mod param;
mod raw;
mod recent;
mod rows;
mod smoothing;
mod surroundings;
#[cfg(test)]
mod tests;
pub mod tone;
pub mod user;
mod values;

pub use blend::{BLEND, Channels, OPACITY, blend, blend_mode};
pub use param::{FileKind, Kind, Number, ORDER_LETTERS, Param, Value, parse_color};
pub use raw::develop;
pub use rows::{Row, Rows, RowsKind};
pub use values::Values;

use crate::plan::{Graph, Image, Layout, Map, Size};

pub static GROUPS: [&Group; 6] =
    [&tone::GROUP, &color::GROUP, &detail::GROUP, &geometry::GROUP, &smoothing::GROUP, &effects::GROUP];

/// Filters that are listed together. A filter is registered by its line in one of these.
pub struct Group {
    pub title: &'static str,
    pub filters: &'static [&'static Filter],
}

/// The built-in filters.
pub fn all() -> Vec<&'static Filter> {
    GROUPS.iter().flat_map(|group| group.filters).copied().collect()
}

/// Those and the user's own, which hide a built-in one of the same name: a later release may add one.
pub fn listed() -> Vec<&'static Filter> {
    all().into_iter().filter(|filter| user::find(filter.name).is_none()).chain(user::filters()).collect()
}

/// The steps that a RAW photo starts with.
pub static RAW_START: [&Filter; 2] = [&raw::FILTER, &tone::look::FILTER];

pub struct Filter {
    /// As typed on the command line and stored in recipes. It never changes.
    pub name: &'static str,
    pub title: &'static str,
    pub help: &'static str,
    pub params: &'static [Param],
    pub build: Build,
    pub role: Role,
    #[cfg_attr(not(test), expect(dead_code))]
    pub draft: Draft,
    pub known: KnownAnswer,
}

/// Adds the passes that turn the image into the step's result, or says why it cannot.
pub type Build = fn(&mut Graph, Image, &Values, &Context) -> Result<Image, String>;

pub enum Role {
    Pixels,
    /// It moves pixels. `backdrop` moves them alike but adds nothing, which is what opacity fades to.
    Geometry {
        backdrop: Build,
        layout: fn(&Values, Size) -> Layout,
    },
    /// Its values are those of [`develop`]. The first such step that is switched on acts before all others.
    Develop,
    /// It builds the pass, in place of `build`.
    User(&'static user::UserKernel),
}

/// How like the result its drafts are. The tests hold it to this, and the reference says so.
#[cfg_attr(not(test), expect(dead_code))]
pub enum Draft {
    /// Within one 8-bit level on average.
    Close,
    /// Within so many.
    Rough { levels: f64, why: &'static str },
}

pub struct Context {
    /// The photo after only the geometry steps so far.
    pub original: Image,
    pub map: Map,
}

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
    pub fn user(&self) -> Option<&'static user::UserKernel> {
        if let Role::User(kernel) = self.role { Some(kernel) } else { None }
    }
}

impl PartialEq for Filter {
    fn eq(&self, other: &Self) -> bool {
        let hash = |filter: &Self| filter.user().map(|kernel| kernel.origin.hash);
        (self.name, hash(self)) == (other.name, hash(other))
    }
}

impl std::fmt::Debug for Filter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

pub fn find(name: &str) -> Result<&'static Filter, String> {
    find_among(listed(), name)
}

pub fn find_among(filters: Vec<&'static Filter>, name: &str) -> Result<&'static Filter, String> {
    let names = filters.iter().map(|filter| filter.name);
    filters.iter().copied().find(|filter| filter.name == name).ok_or_else(|| unknown("filter", name, names))
}

/// Says that `word` is not one of `known`, and suggests the nearest.
pub fn unknown<'a>(what: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let likeness = |other: &str| {
        let word = word.to_lowercase();
        strsim::normalized_damerau_levenshtein(&word, other)
            + if word.contains(other) || other.contains(&word) { 0.5 } else { 0.0 }
    };
    let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|other| likeness(other) > 0.3);
    let hint = nearest.map(|nearest| format!(" Did you mean \"{nearest}\"?")).unwrap_or_default();
    format!("unknown {what} {word:?}.{hint} Choose from: {}", known.join(", "))
}

/// A picture as it looks with no steps. A RAW is developed with the defaults.
pub fn photo(graph: &mut Graph, picture: &crate::plan::Picture) -> Image {
    graph.in_step(0, |graph| develop(graph, picture, &Values::defaults(raw::FILTER.params)))
}
