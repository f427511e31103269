//! The tools that work on the photo itself. One is in hand at a time.

mod adjust;
mod brush;
mod crop;
mod gradient;
mod level;
mod object;
mod placing;
mod quad;
mod removal;
mod spots;
mod stroke;
mod surface;
mod upright;

use adjust::AdjustDrag;
use crop::CropDrag;
pub use crop::{aspect_to_start_with, frame_of};
use egui::{CursorIcon, Key, TextureHandle, Ui};
pub use gradient::new_part;
pub use object::{Pick, next_candidate};
pub use placing::place_in_view;
use removal::{Remover, RemoverView};
pub use removal::{another_try, first_place};
use stroke::StrokeInHand;
pub use surface::Surface;

use super::mask_pictures::MaskPictures;
use crate::document::Document;
use crate::filters::{Inputs, Value, Values, mask};
use crate::pipeline::Overlay;
use crate::recipe::upright::Line;
use crate::recipe::{Recipe, StepId};
use crate::ui::action::{Action, Aspect, DevelopAction, PhotoCommand, Target, Tool};

/// What `[` and `]` multiply a size by.
const SIZE_STEP: f64 = 1.2;

pub fn is_edited_on_photo(kind: &mask::MaskKind) -> bool {
    !kind.is_found_in_any_photo() && ![&mask::LUMINANCE, &mask::IMAGE].contains(&kind)
}

pub struct Tools {
    in_hand: Option<Tool>,
    pub shows_mask: bool,
    /// The mask's tint in sRGB, once the user has chosen one.
    pub mask_color: Option<[u8; 3]>,
    pub shows_clipping: bool,
    pub shows_dust: bool,
    pub shows_focus: bool,
    /// The one that a crop had last.
    pub last_aspect: Aspect,
    /// A step of the local adjustment whose sliders show.
    pub chosen_adjustment: Option<StepId>,
    /// What a click at the pointer would ask the model, and its answer to that.
    pub hovered_pick: Option<Pick>,
    pub glimpse: Option<TextureHandle>,
    removal_settings: Values,
    remover: Remover,
    healing_stroke: StrokeInHand,
    brush_settings: Values,
    spot_settings: Values,
    crop: CropDrag,
    upright_lines: Vec<Line>,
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
            mask_color: None,
            shows_clipping: false,
            shows_dust: false,
            shows_focus: false,
            last_aspect: Aspect::Free,
            upright_lines: Vec::new(),
            chosen_adjustment: None,
            hovered_pick: None,
            glimpse: None,
            removal_settings: Values::defaults(removal::SETTINGS),
            remover: Remover::default(),
            healing_stroke: StrokeInHand::default(),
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
        if let Some(Tool::Crop { aspect, .. }) = tool {
            self.last_aspect = aspect;
        }
        self.upright_lines.clear();
        self.crop = CropDrag::default();
        self.adjust = AdjustDrag::default();
        self.chosen_spot = None;
        self.remover = Remover::default();
        self.healing_stroke = StrokeInHand::default();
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
        self.chosen_adjustment.take_if(|id| document.recipe().adjustment(*id).is_none());
    }

    pub fn overlay(&self) -> Overlay {
        Overlay {
            mask: self.shown_mask(),
            mask_color: self.mask_color,
            clipping: self.shows_clipping,
            dust: self.shows_dust,
            focus: self.shows_focus,
            pass: None,
        }
    }

    /// Whether a click picks a thing, with the selection model.
    pub fn picks_things(&self, recipe: &Recipe) -> bool {
        match self.in_hand {
            Some(Tool::Remove(_)) => self.removal_settings.text("by") == "click",
            tool => tool.and_then(|tool| tool.mask_kind(recipe)) == Some(&mask::OBJECT),
        }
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
            _ if !self.shows_mask => None,
            Some(Tool::Mask(step, _)) => Some(step),
            Some(Tool::Remove(step)) => step,
            None => self.chosen_adjustment,
            _ => None,
        }
    }

    /// Whether the main button is the tool's, and does not pan or zoom.
    pub fn takes_pointer(&self, ui: &Ui, recipe: &Recipe) -> bool {
        let needs_it = match self.in_hand {
            None => false,
            Some(tool) => tool.mask_kind(recipe).is_none_or(is_edited_on_photo),
        };
        needs_it && !ui.input(|input| input.key_down(Key::Space))
    }

    /// Those of the tool in hand, if it has any. The first is its size.
    pub fn settings(&self, recipe: &Recipe) -> Option<&Values> {
        match self.in_hand? {
            Tool::Spots(_) => Some(&self.spot_settings),
            Tool::Remove(_) => Some(&self.removal_settings),
            tool if tool.mask_kind(recipe) == Some(&mask::BRUSH) => Some(&self.brush_settings),
            _ => None,
        }
    }

    pub(super) fn set(&mut self, key: &str, value: Value) -> Result<(), String> {
        match self.in_hand {
            Some(Tool::Spots(_)) => self.spot_settings.set(key, value),
            Some(Tool::Remove(_)) => self.removal_settings.set(key, value),
            _ => self.brush_settings.set(key, value),
        }
    }

    /// They would be in the way of a tool that paints or clicks.
    pub(super) fn show_pins(
        &self,
        surface: &Surface<'_>,
        recipe: &Recipe,
        pictures: &MaskPictures,
        actions: &mut Vec<Action>,
    ) {
        let clicks = |tool: Tool| {
            tool.mask_kind(recipe).is_none_or(|kind| [&mask::BRUSH, &mask::OBJECT, &mask::COLOR].contains(&kind))
        };
        if self.in_hand.is_some_and(clicks) {
            return;
        }
        for adjustment in recipe.adjustments() {
            let is_chosen = self.chosen_adjustment.is_some_and(|id| adjustment.has(id));
            if let Some(place) = pictures.of(&adjustment).and_then(|picture| picture.pin)
                && surface.pin(adjustment.name, place, is_chosen).clicked()
            {
                actions.push(Action::Develop(DevelopAction::ChooseAdjustment(adjustment.id())));
            }
        }
    }

    pub(super) fn show(
        &mut self,
        surface: &Surface<'_>,
        recipe: &Recipe,
        inputs: Option<&Inputs>,
        actions: &mut Vec<Action>,
    ) {
        let Some(tool) = self.in_hand else { return };
        let target = tool.target();
        let Some(values) = target.values(recipe) else { return };
        actions.extend(self.resize_by_keys(surface, recipe));
        let kind = tool.mask_kind(recipe);
        match tool {
            Tool::Crop { aspect, swap_sides, .. } => {
                self.crop.show(surface, target, aspect, swap_sides, recipe, actions)
            }
            Tool::Level(_) => level::show(surface, target, recipe, actions),
            Tool::Upright => upright::show(surface, &mut self.upright_lines, recipe, actions),
            Tool::Adjust { tab, .. } => self.adjust.show(surface, target, tab, &values, actions),
            Tool::Spots(_) => {
                let stroke = &mut self.healing_stroke;
                spots::show(
                    surface,
                    target,
                    values.rows("spots"),
                    &mut self.chosen_spot,
                    stroke,
                    &self.spot_settings,
                    actions,
                )
            }
            Tool::Remove(chosen) => {
                let view =
                    RemoverView { recipe, chosen, settings: &self.removal_settings, glimpse: self.glimpse.as_ref() };
                self.hovered_pick = self.remover.show(surface, view, actions);
            }
            Tool::Place(id) => {
                if let Some(index) = recipe.position(id) {
                    placing::show(surface, &recipe.steps[index], inputs, actions);
                }
            }
            Tool::Mask(..) if kind == Some(&mask::BOX) => quad::show(surface, target, &values, actions),
            Tool::Mask(..) if kind == Some(&mask::OBJECT) => {
                let picking = object::show(surface, &values, self.glimpse.as_ref());
                self.hovered_pick = picking.hovered;
                actions.extend(picking.settings.into_iter().map(|(key, value)| Action::set(target, key, value)));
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
            Tool::Mask(..) if !kind.is_some_and(is_edited_on_photo) => {}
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
