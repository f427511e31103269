//! The tools that work on the photo itself. One is in hand at a time.

mod adjust;
mod brush;
mod crop;
mod gradient;
mod level;
mod spots;
mod surface;

use adjust::AdjustDrag;
use crop::CropDrag;
use egui::{CursorIcon, Key, Ui};
pub use gradient::new_part;
pub use surface::Surface;

use crate::document::Document;
use crate::filters::{Value, Values, mask};
use crate::recipe::{Recipe, StepId};
use crate::ui::action::{Action, DevelopAction, PhotoCommand, Target, Tool};

/// What `[` and `]` multiply a size by.
const SIZE_STEP: f64 = 1.2;

pub struct Tools {
    in_hand: Option<Tool>,
    pub shows_mask: bool,
    pub shows_clipping: bool,
    brush_settings: Values,
    spot_settings: Values,
    crop: CropDrag,
    adjust: AdjustDrag,
    /// The spot that was touched last.
    chosen_spot: Option<usize>,
    /// The button that is down has begun a stroke.
    is_painting: bool,
    /// The photo that the tool was taken up on.
    photo: Option<crate::plan::Key>,
}

impl Default for Tools {
    fn default() -> Self {
        Self {
            in_hand: None,
            shows_mask: false,
            shows_clipping: false,
            brush_settings: Values::defaults(brush::SETTINGS),
            spot_settings: Values::defaults(spots::SETTINGS),
            crop: CropDrag::default(),
            adjust: AdjustDrag::default(),
            chosen_spot: None,
            is_painting: false,
            photo: None,
        }
    }
}

impl Tools {
    pub fn in_hand(&self) -> Option<Tool> {
        self.in_hand
    }

    pub fn command_in_hand(&self) -> Option<PhotoCommand> {
        self.in_hand?.command()
    }

    pub(super) fn take_up(&mut self, tool: Option<Tool>) {
        self.in_hand = tool;
        self.shows_mask = matches!(tool, Some(Tool::Mask(..)));
        self.crop = CropDrag::default();
        self.adjust = AdjustDrag::default();
        self.chosen_spot = None;
    }

    /// The encoded colour of the spot that is being dragged, once it has been measured.
    pub(super) fn take_spot_color(&mut self, color: [f64; 3]) {
        self.adjust.take_color(color);
    }

    /// Puts the tool away if what it edits has gone.
    pub fn follow(&mut self, document: &Document) {
        let is_other_photo = self.photo.is_some_and(|photo| photo != document.picture.key);
        self.photo = Some(document.picture.key);
        self.in_hand.take_if(|tool| is_other_photo || tool.target().values(document.recipe()).is_none());
    }

    /// While cropping, the canvas shows the whole picture.
    pub fn recipe_to_show(&self, recipe: &Recipe) -> Recipe {
        if let Some(Tool::Crop { target, .. }) = self.in_hand
            && let Some((recipe, index)) = target.placed_in(recipe)
        {
            return recipe.unmoved_from(recipe.steps[index].id);
        }
        recipe.clone()
    }

    /// The step whose mask is painted over the picture.
    pub fn shown_mask(&self) -> Option<StepId> {
        match self.in_hand {
            Some(Tool::Mask(step, _)) if self.shows_mask => Some(step),
            _ => None,
        }
    }

    /// Whether the main button is the tool's, and does not pan or zoom.
    pub fn takes_pointer(&self, ui: &Ui, recipe: &Recipe) -> bool {
        let needs_it = match self.in_hand {
            // A crop has only handles.
            None | Some(Tool::Crop { .. }) => false,
            Some(tool) => tool.mask_kind(recipe) != Some(&mask::LUMINANCE),
        };
        needs_it && !ui.input(|input| input.key_down(Key::Space))
    }

    /// Those of the tool in hand, if it has any. The first is its size.
    pub fn settings(&self, recipe: &Recipe) -> Option<&Values> {
        match self.in_hand? {
            Tool::Spots(_) => Some(&self.spot_settings),
            tool if tool.mask_kind(recipe) == Some(&mask::BRUSH) => Some(&self.brush_settings),
            _ => None,
        }
    }

    pub(super) fn set(&mut self, key: &str, value: Value) -> Result<(), String> {
        match self.in_hand {
            Some(Tool::Spots(_)) => self.spot_settings.set(key, value),
            _ => self.brush_settings.set(key, value),
        }
    }

    pub(super) fn show(&mut self, surface: &Surface<'_>, recipe: &Recipe, actions: &mut Vec<Action>) {
        let Some(tool) = self.in_hand else { return };
        let target = tool.target();
        let Some(values) = target.values(recipe) else { return };
        if surface.key(Key::Escape) {
            actions.push(Action::Develop(DevelopAction::PutToolAway));
        }
        actions.extend(self.resize_by_keys(surface, recipe));
        let kind = tool.mask_kind(recipe);
        match tool {
            Tool::Crop { aspect, swap_sides, .. } => {
                self.crop.show(surface, target, aspect, swap_sides, recipe, actions)
            }
            Tool::Level(_) => level::show(surface, target, recipe, actions),
            Tool::Adjust { tab, .. } => self.adjust.show(surface, target, tab, &values, actions),
            Tool::Spots(_) => {
                spots::show(surface, target, values.rows("spots"), &mut self.chosen_spot, &self.spot_settings, actions)
            }
            Tool::Mask(..) if kind == Some(&mask::LINEAR) => gradient::linear(surface, target, &values, actions),
            Tool::Mask(..) if kind == Some(&mask::RADIAL) => gradient::radial(surface, target, &values, actions),
            Tool::Mask(..) if kind == Some(&mask::BRUSH) => {
                brush::show(
                    surface,
                    target,
                    values.rows("strokes"),
                    &self.brush_settings,
                    &mut self.is_painting,
                    actions,
                );
            }
            Tool::Mask(..) if kind == Some(&mask::LUMINANCE) => {}
            Tool::PickWhite(_) | Tool::Mask(..) => {
                surface.cursor(CursorIcon::Crosshair);
                let Some(at) = surface.clicked() else { return };
                actions.push(Action::Develop(DevelopAction::PickColor(target, surface.point(at))));
                if matches!(tool, Tool::PickWhite(_)) {
                    actions.push(Action::Develop(DevelopAction::PutToolAway));
                }
            }
        }
    }

    fn resize_by_keys(&self, surface: &Surface<'_>, recipe: &Recipe) -> Option<Action> {
        let (param, &Value::Number(size)) = self.settings(recipe)?.iter().next()? else { return None };
        let steps = i32::from(surface.key(Key::CloseBracket)) - i32::from(surface.key(Key::OpenBracket));
        if steps == 0 {
            return None;
        }
        let size = (size * SIZE_STEP.powi(steps) * 1000.0).round() / 1000.0;
        Some(Action::set(Target::Tool, &param.name, param.check(Value::Number(size)).ok()?))
    }
}
