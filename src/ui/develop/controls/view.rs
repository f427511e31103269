//! What the controls show.

use crate::filters::{self, AnyFilter, Registry};
use crate::io::Mosaic;
use crate::pipeline::Histogram;
use crate::plan::Size;
use crate::recipe::Recipe;
use crate::ui::develop::lens_lookup::LensFacts;
use crate::ui::develop::mask_pictures::MaskPictures;
use crate::ui::develop::tools::Tools;
use crate::ui::kernels::KernelProblems;

#[derive(Clone, Copy)]
pub struct ControlsView<'a> {
    pub recipe: &'a Recipe,
    /// The steps that the photo has before it is edited.
    pub start: &'a Recipe,
    /// The photo's size before any step.
    pub photo: Size,
    /// Only a RAW photo has one.
    pub sensor: Option<&'a Mosaic>,
    /// What there is for the photo's lens, once that is known.
    pub lens: Option<&'a LensFacts>,
    pub tools: &'a Tools,
    pub mask_pictures: &'a MaskPictures,
    /// The system's font families.
    pub fonts: &'a [String],
    /// An answer is being looked for, such as a selection.
    pub is_answering: bool,
    /// The key of the slider that is to get the focus.
    pub wanted_slider: Option<&'a str>,
    pub histogram: Option<&'a Histogram>,
    /// Those that a step can be added for, group by group.
    pub filters: &'a [AnyFilter],
    pub kernel_problems: &'a KernelProblems,
    /// Which version of each of the user's kernels is installed, and which are stopped.
    pub registry: &'a Registry,
}

/// The heading that a filter is listed under.
pub fn group_title(filter: &AnyFilter) -> &'static str {
    let group =
        filters::GROUPS.iter().find(|group| filter.built_in().is_some_and(|filter| group.filters.contains(&filter)));
    group.map_or("Your kernels", |group| group.title)
}
