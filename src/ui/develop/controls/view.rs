//! What the controls show.

use crate::filters::{self, Filter};
use crate::pipeline::Histogram;
use crate::plan::Size;
use crate::recipe::Recipe;
use crate::ui::develop::tools::Tools;
use crate::ui::kernels::KernelProblems;

#[derive(Clone, Copy)]
pub struct ControlsView<'a> {
    pub recipe: &'a Recipe,
    /// The photo's size before any step.
    pub photo: Size,
    pub tools: &'a Tools,
    pub histogram: Option<&'a Histogram>,
    /// Those that a step can be added for, group by group.
    pub filters: &'a [&'a Filter],
    pub kernel_problems: &'a KernelProblems,
}

/// The heading that a filter is listed under.
pub fn group_title(filter: &Filter) -> &'static str {
    let group = filters::GROUPS.iter().find(|group| group.filters.contains(&filter));
    group.map_or("Your kernels", |group| group.title)
}
