//! The tools that work on the photo itself. One is in hand at a time.

mod brush;
mod crop;
mod gradient;
mod level;
mod spots;
mod stage;

use crop::{Aspect, CropTool};
use egui::{CursorIcon, Key, Ui};
pub use gradient::new_part;
pub use stage::Stage;

use super::owner::Owner;
use super::{Request, Scene, params};
use crate::document::Document;
use crate::filters::mask::{self, MaskKind};
use crate::filters::{Value, Values, color, detail, geometry};
use crate::pipeline::Overlay;
use crate::recipe::{Recipe, Step, StepId};
use crate::ui::action::Action;
use crate::ui::theme;

/// What `[` and `]` multiply a size by.
const SIZE_STEP: f64 = 1.2;

pub enum Tool {
    Crop(CropTool),
    /// Straightens along a drawn line.
    Level(Owner),
    /// Picks a white balance.
    Pick(Owner),
    /// With the spot that was touched last.
    Spots(Owner, Option<usize>),
    /// A part of the step's mask.
    Mask(StepId, usize),
}

impl Tool {
    pub fn crop(owner: Owner) -> Self {
        Self::Crop(CropTool::new(owner, Aspect::Free, false))
    }

    pub fn spots(owner: Owner) -> Self {
        Self::Spots(owner, None)
    }

    /// The step's tool, and the label of the button that takes it up.
    fn of(step: &Step) -> Option<(Self, &'static str)> {
        let owner = Owner::Step(step.id);
        match step.filter()? {
            filter if filter == &geometry::crop::FILTER => Some((Self::crop(owner), "Crop on the photo")),
            filter if filter == &geometry::straighten::FILTER => Some((Self::Level(owner), "Draw a level line")),
            filter if filter == &color::white_balance::FILTER => Some((Self::Pick(owner), "Pick a neutral colour")),
            filter if filter == &detail::heal::FILTER => Some((Self::spots(owner), "Place spots on the photo")),
            _ => None,
        }
    }

    /// The tool that a step is of little use without.
    pub fn for_new(step: &Step) -> Option<Self> {
        Self::of(step).map(|(tool, _)| tool).filter(|tool| matches!(tool, Self::Crop(_) | Self::Spots(..)))
    }

    pub fn owner(&self) -> Owner {
        match *self {
            Self::Crop(ref tool) => tool.owner,
            Self::Level(owner) | Self::Pick(owner) | Self::Spots(owner, _) => owner,
            Self::Mask(step, part) => Owner::Part(step, part),
        }
    }

    fn mask_kind(&self, recipe: &Recipe) -> Option<&'static MaskKind> {
        let &Self::Mask(step, part) = self else { return None };
        Some(recipe.steps[recipe.position(step)?].mask.as_ref()?.parts.get(part)?.kind)
    }

    fn hint(&self, recipe: &Recipe) -> &'static str {
        match (self, self.mask_kind(recipe)) {
            (Self::Crop(_), _) => "Drag the frame or its handles.",
            (Self::Level(_), _) => "Drag along something that should be level or upright.",
            (Self::Pick(_), _) => "Click something that should be grey or white.",
            (Self::Spots(..), _) => {
                "Click a blemish, then drag either circle. Delete removes a spot. Hold Space to pan."
            }
            (_, Some(kind)) if kind == &mask::BRUSH => "Paint on the photo. Hold Alt to erase, and Space to pan.",
            (_, Some(kind)) if kind == &mask::COLOR => "Click the colour on the photo.",
            (_, Some(kind)) if kind == &mask::LUMINANCE => "",
            _ => "Drag the handles, or drag elsewhere to draw it anew.",
        }
    }
}

pub struct Tools {
    pub current: Option<Tool>,
    pub shows_mask: bool,
    pub shows_clipping: bool,
    pub pass: Option<(crate::plan::PassId, f32)>,
    brush: Values,
    spot: Values,
    /// The button that is down has begun a stroke or a spot.
    drawing: bool,
    photo: Option<crate::plan::Key>,
}

impl Default for Tools {
    fn default() -> Self {
        let (brush, spot) = (Values::defaults(brush::SETTINGS), Values::defaults(spots::SETTINGS));
        Self {
            current: None,
            shows_mask: false,
            shows_clipping: false,
            pass: None,
            brush,
            spot,
            drawing: false,
            photo: None,
        }
    }
}

impl Tools {
    /// Puts the tool away if what it edits has gone.
    pub fn check(&mut self, document: &Document) {
        let other_photo = self.photo.replace(document.picture.key).is_some_and(|photo| photo != document.picture.key);
        self.current.take_if(|tool| other_photo || tool.owner().values(document.recipe()).is_none());
    }

    /// While cropping, the canvas shows the whole picture.
    pub fn shown(&self, recipe: &Recipe) -> Recipe {
        let placed = if let Some(Tool::Crop(tool)) = &self.current { tool.owner.placed(recipe) } else { None };
        placed.map_or_else(|| recipe.clone(), |(recipe, index)| recipe.unmoved_from(recipe.steps[index].id))
    }

    pub fn overlay(&self) -> Overlay {
        let mask = if let Some(Tool::Mask(step, _)) = self.current { Some(step) } else { None };
        Overlay { mask: mask.filter(|_| self.shows_mask), clipping: self.shows_clipping, pass: self.pass }
    }

    /// Whether the main button is the tool's, and does not pan or zoom.
    pub fn takes_pointer(&self, ui: &Ui, recipe: &Recipe) -> bool {
        let needs_it = |tool: &Tool| !matches!(tool, Tool::Crop(_)) && tool.mask_kind(recipe) != Some(&mask::LUMINANCE);
        self.current.as_ref().is_some_and(needs_it) && !ui.input(|input| input.key_down(Key::Space))
    }

    fn values(&self, recipe: &Recipe) -> Option<&Values> {
        match self.current.as_ref()? {
            Tool::Spots(..) => Some(&self.spot),
            tool => (tool.mask_kind(recipe)? == &mask::BRUSH).then_some(&self.brush),
        }
    }

    pub fn set(&mut self, key: &str, value: Value) -> Result<(), String> {
        if matches!(self.current, Some(Tool::Spots(..))) { &mut self.spot } else { &mut self.brush }.set(key, value)
    }

    pub fn show(&mut self, stage: &Stage<'_>, recipe: &Recipe, actions: &mut Vec<Action>) {
        let Some((values, kind)) =
            self.current.as_ref().and_then(|tool| Some((tool.owner().values(recipe)?, tool.mask_kind(recipe))))
        else {
            return;
        };
        if stage.key(Key::Escape) {
            actions.push(Action::Develop(Request::Tool(None)));
        }
        if let Some((param, size)) = self.values(recipe).and_then(|settings| settings.iter().next()) {
            let steps = i32::from(stage.key(Key::CloseBracket)) - i32::from(stage.key(Key::OpenBracket));
            let resized =
                |size: f64| param.check(Value::Number((size * SIZE_STEP.powi(steps) * 1000.0).round() / 1000.0)).ok();
            let wanted = if let (&Value::Number(size), true) = (size, steps != 0) { resized(size) } else { None };
            actions.extend(wanted.map(|size| Owner::Tool.set(param.name, size)));
        }
        let Some(tool) = &mut self.current else { return };
        let owner = tool.owner();
        match tool {
            Tool::Crop(tool) => tool.show(stage, recipe, actions),
            Tool::Level(_) => level::show(stage, owner, recipe, actions),
            Tool::Spots(_, chosen) => spots::show(stage, owner, values.rows("spots"), chosen, &self.spot, actions),
            Tool::Mask(..) if kind == Some(&mask::LINEAR) => gradient::linear(stage, owner, &values, actions),
            Tool::Mask(..) if kind == Some(&mask::RADIAL) => gradient::radial(stage, owner, &values, actions),
            Tool::Mask(..) if kind == Some(&mask::BRUSH) => {
                brush::show(stage, owner, values.rows("strokes"), &self.brush, &mut self.drawing, actions)
            }
            Tool::Mask(..) if kind == Some(&mask::LUMINANCE) => {}
            Tool::Pick(_) | Tool::Mask(..) => {
                stage.cursor(CursorIcon::Crosshair);
                if let Some(at) = stage.clicked() {
                    actions.push(Action::Develop(Request::Pick(owner, stage.point(at))));
                    actions.extend(kind.is_none().then_some(Action::Develop(Request::Tool(None))));
                }
            }
        }
    }
}

/// On a step's card: the button that takes up its tool, or that tool's settings.
pub fn button(ui: &mut Ui, step: &Step, scene: Scene<'_>, actions: &mut Vec<Action>) {
    let Some((tool, label)) = Tool::of(step) else { return };
    if scene.tools.current.as_ref().is_some_and(|current| current.owner() == tool.owner()) {
        settings(ui, scene, actions);
    } else if ui.add_sized([ui.available_width(), theme::ROW], egui::Button::new(label)).clicked() {
        actions.push(Action::Develop(Request::Tool(Some(tool))));
    }
}

/// Those of the tool in hand, how to use it, and the button that puts it away.
pub fn settings(ui: &mut Ui, scene: Scene<'_>, actions: &mut Vec<Action>) {
    let Some(tool) = &scene.tools.current else { return };
    if let Some(values) = scene.tools.values(scene.recipe) {
        ui.push_id("tool", |ui| params::values(ui, Owner::Tool, values, scene, actions));
    }
    if let Tool::Crop(tool) = tool {
        tool.aspects(ui, actions);
    }
    theme::from_right(ui, |ui| {
        actions.extend(ui.add(theme::primary("Done")).clicked().then_some(Action::Develop(Request::Tool(None))));
        ui.vertical(|ui| ui.add(egui::Label::new(egui::RichText::new(tool.hint(scene.recipe)).small().weak()).wrap()));
    });
}
