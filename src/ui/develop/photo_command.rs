//! The commands of the Photo menu.

use PhotoCommand::*;
use egui::{Key, Modifiers};

use super::Request;
use super::owner::Owner;
use super::tools::Tool;
use crate::filters::color::white_balance;
use crate::filters::detail::heal;
use crate::filters::geometry::{crop, orient, straighten};
use crate::filters::mask::{self, Combine};
use crate::ui::app::App;
use crate::ui::command::Command::{self, Photo};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PhotoCommand {
    Auto,
    PickWhite,
    Crop,
    Level,
    TurnLeft,
    TurnRight,
    FlipAcross,
    FlipDown,
    Heal,
    Gradient,
    Radial,
    Brush,
    ShowMask,
    Clipping,
}

pub const PHOTO_MENU: &[&[Command]] = &[
    &[Photo(Auto), Photo(PickWhite)],
    &[Photo(Crop), Photo(Level), Photo(TurnLeft), Photo(TurnRight), Photo(FlipAcross), Photo(FlipDown)],
    &[Photo(Heal), Photo(Gradient), Photo(Radial), Photo(Brush)],
    &[Photo(ShowMask), Photo(Clipping)],
];

impl PhotoCommand {
    pub fn entry(self) -> (&'static str, &'static [(Modifiers, Key)]) {
        const CTRL: Modifiers = Modifiers::COMMAND;
        const SHIFT: Modifiers = Modifiers::SHIFT;
        const BARE: Modifiers = Modifiers::NONE;
        match self {
            Auto => ("Auto tone", &[(CTRL, Key::U)]),
            PickWhite => ("Pick a neutral colour", &[(BARE, Key::W)]),
            Crop => ("Crop", &[(BARE, Key::R)]),
            Level => ("Straighten along a line", &[(SHIFT, Key::R)]),
            TurnLeft => ("Turn left", &[(CTRL, Key::OpenBracket)]),
            TurnRight => ("Turn right", &[(CTRL, Key::CloseBracket)]),
            FlipAcross => ("Flip left to right", &[]),
            FlipDown => ("Flip top to bottom", &[]),
            Heal => ("Heal and clone", &[(BARE, Key::H)]),
            Gradient => ("New linear gradient", &[(BARE, Key::M)]),
            Radial => ("New radial gradient", &[(SHIFT, Key::M)]),
            Brush => ("New brush", &[(BARE, Key::K)]),
            ShowMask => ("Show the mask", &[(BARE, Key::O)]),
            Clipping => ("Show clipping", &[(BARE, Key::J)]),
        }
    }

    pub fn is_on(self, app: &App) -> bool {
        self.is_on_with(&app.canvas.tools)
    }

    pub(super) fn is_on_with(self, tools: &super::tools::Tools) -> bool {
        match (self, &tools.current) {
            (Clipping, _) => tools.shows_clipping,
            (ShowMask, Some(Tool::Mask(..))) => tools.shows_mask,
            (PickWhite, Some(Tool::Pick(_)))
            | (Crop, Some(Tool::Crop(_)))
            | (Level, Some(Tool::Level(_)))
            | (Heal, Some(Tool::Spots(..))) => true,
            _ => false,
        }
    }
}

impl App {
    pub fn run_on_photo(&mut self, command: PhotoCommand) {
        let local = |kind| Request::AddPart(None, kind, Combine::Add);
        match command {
            ShowMask => self.canvas.tools.shows_mask ^= true,
            Clipping => self.canvas.tools.shows_clipping ^= true,
            _ if command.is_on(self) => self.take_up(None),
            Auto => self.auto(),
            PickWhite => self.take_up(Some(Tool::Pick(Owner::Basic(&white_balance::FILTER)))),
            Level => self.take_up(Some(Tool::Level(Owner::Basic(&straighten::FILTER)))),
            Heal => self.take_up(Some(Tool::spots(Owner::Basic(&heal::FILTER)))),
            Crop => {
                // The step is added by the first drag, so that only looking edits nothing.
                let exists = self.document.as_ref().is_some_and(|open| open.recipe().basic(&crop::FILTER).is_some());
                let step = exists.then(|| self.basic_step(&crop::FILTER)).flatten();
                self.take_up(Some(Tool::crop(step.map_or(Owner::Basic(&crop::FILTER), Owner::Step))));
            }
            TurnLeft => self.reorient(270.0, "none"),
            TurnRight => self.reorient(90.0, "none"),
            FlipAcross => self.reorient(0.0, "horizontal"),
            FlipDown => self.reorient(0.0, "vertical"),
            Gradient => self.develop(local(&mask::LINEAR)),
            Radial => self.develop(local(&mask::RADIAL)),
            Brush => self.develop(local(&mask::BRUSH)),
        }
    }

    fn reorient(&mut self, turn: f64, flip: &str) {
        self.revise(|recipe| {
            recipe.reorient(turn, flip).map(|()| recipe.basic(&orient::FILTER).map(|at| recipe.steps[at].id))
        });
        self.canvas.fit();
    }
}
