//! The tools that work on the photo itself, and what each one edits.

use super::command::PhotoCommand;
use super::target::Target;
use crate::filters::mask::MaskKind;
use crate::filters::{Filter, color, detail, drawing, effects, geometry, raw, retouch, tone};
use crate::recipe::{Recipe, Step, StepId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    /// When it is taken up, the frame's sides change places if `swap_sides`, and the frame is fitted to `aspect`.
    Crop {
        target: Target,
        aspect: Aspect,
        swap_sides: bool,
    },
    /// Straightens along a drawn line.
    Level(Target),
    /// Sets the straightening and the perspective from drawn lines.
    Upright,
    PickWhite(Target),
    Spots(Target),
    /// Moves a curve, or the mixer's bands, where they act on the spot that is dragged.
    Adjust {
        target: Target,
        filter: &'static Filter,
        /// The tab of the parameters that move.
        tab: &'static str,
    },
    /// Edits the part of the step's mask that has this index.
    Mask(StepId, usize),
    /// Makes removals, and edits the chosen one.
    Remove(Option<StepId>),
    /// Moves a text, a shape or a second image.
    Place(StepId),
}

/// A crop's shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aspect {
    Free,
    Original,
    /// The long side over the short one. The frame keeps its orientation.
    Fixed(f64),
}

impl Aspect {
    pub const LISTED: [(&str, Self); 7] = [
        ("Free", Self::Free),
        ("Original", Self::Original),
        ("1:1", Self::Fixed(1.0)),
        ("5:4", Self::Fixed(1.25)),
        ("4:3", Self::Fixed(4.0 / 3.0)),
        ("3:2", Self::Fixed(1.5)),
        ("16:9", Self::Fixed(16.0 / 9.0)),
    ];
}

impl Tool {
    pub fn free_crop(target: Target) -> Self {
        Self::Crop { target, aspect: Aspect::Free, swap_sides: false }
    }

    /// The tool that moves the filter's parameters on that tab, or else on its first. Only two filters have one.
    pub fn adjust(target: Target, filter: &'static Filter, tab: &str) -> Option<Self> {
        if filter != &tone::curves::FILTER && filter != &color::mixer::FILTER {
            return None;
        }
        let param = filter.params.iter().find(|param| param.tab == tab && !tab.is_empty()).unwrap_or(&filter.params[0]);
        Some(Self::Adjust { target, filter, tab: param.tab })
    }

    /// The tool that sets this step's values on the photo, if it has one.
    pub fn of(step: &Step) -> Option<Self> {
        let target = Target::Step(step.id);
        match step.built_in()? {
            filter if filter == &geometry::crop::FILTER => Some(Self::free_crop(target)),
            filter if filter == &geometry::straighten::FILTER => Some(Self::Level(target)),
            filter if filter == &color::white_balance::FILTER || filter == &raw::FILTER => {
                Some(Self::PickWhite(target))
            }
            filter if filter == &geometry::perspective::FILTER => Some(Self::Upright),
            filter if filter == &detail::heal::FILTER => Some(Self::Spots(target)),
            filter
                if [&drawing::text::FILTER, &drawing::shape::FILTER, &effects::composite::FILTER].contains(&filter) =>
            {
                Some(Self::Place(step.id))
            }
            _ => None,
        }
    }

    pub fn target(self) -> Target {
        match self {
            Self::Crop { target, .. }
            | Self::Adjust { target, .. }
            | Self::Level(target)
            | Self::PickWhite(target)
            | Self::Spots(target) => target,
            Self::Upright => Target::Basic(&geometry::perspective::FILTER),
            Self::Mask(step, part) => Target::MaskPart(step, part),
            Self::Remove(_) => Target::Basic(&retouch::remove::FILTER),
            Self::Place(step) => Target::Step(step),
        }
    }

    /// Whether the step at `index` is one of those that it edits.
    pub fn edits(self, recipe: &Recipe, index: usize) -> bool {
        let step = &recipe.steps[index];
        match (self, self.target()) {
            (Self::Crop { .. } | Self::Level(_) | Self::Upright, _) => step.moves_pixels(),
            (Self::Remove(_), _) => step.is(&retouch::remove::FILTER),
            (Self::Mask(id, _), _) => {
                step.id == id || recipe.position(id).is_some_and(|own| recipe.sharing(own).contains(&index))
            }
            (_, Target::Basic(filter)) => recipe.basic(filter) == Some(index),
            (_, target) => target == Target::Step(step.id),
        }
    }

    pub fn mask_kind(self, recipe: &Recipe) -> Option<&'static MaskKind> {
        Some(self.target().mask_part(recipe)?.kind)
    }

    /// The command that takes it up and puts it away. A mask's commands add a new one each time instead.
    pub fn command(self) -> Option<PhotoCommand> {
        match self {
            Self::Crop { .. } => Some(PhotoCommand::Crop),
            Self::Level(_) => Some(PhotoCommand::Level),
            Self::Upright => Some(PhotoCommand::Upright),
            Self::PickWhite(_) => Some(PhotoCommand::PickWhite),
            Self::Spots(_) => Some(PhotoCommand::Heal),
            Self::Adjust { filter, .. } if filter == &tone::curves::FILTER => Some(PhotoCommand::DragCurve),
            Self::Adjust { .. } => Some(PhotoCommand::DragMixer),
            Self::Remove(_) => Some(PhotoCommand::Remove),
            Self::Mask(..) | Self::Place(_) => None,
        }
    }
}
