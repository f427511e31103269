//! The menus and their shortcuts, from one table.

use egui::{Button, Key, KeyboardShortcut, Modifiers, Ui};

use super::action::Action;
use super::app::App;
use super::develop::{PHOTO_MENU, PhotoCommand};
use super::theme;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Open,
    Browse,
    Paste,
    Sample,
    Previous,
    Next,
    Export,
    Quit,
    Undo,
    Redo,
    AddStep,
    ResetAll,
    Photo(PhotoCommand),
    Fit,
    ActualSize,
    ZoomIn,
    ZoomOut,
    Before,
    Split,
    Profiler,
    DisplayProfile,
    SrgbDisplay,
    SaveTrace,
    SelfTest,
}

use Command::*;

/// Each menu's groups.
const MENUS: [(&str, &[&[Command]]); 5] = [
    ("File", &[&[Open, Browse, Paste, Sample], &[Previous, Next], &[Export], &[Quit]]),
    ("Edit", &[&[Undo, Redo], &[AddStep, ResetAll]]),
    ("Photo", PHOTO_MENU),
    ("View", &[&[Fit, ActualSize, ZoomIn, ZoomOut], &[Before, Split], &[Profiler], &[DisplayProfile, SrgbDisplay]]),
    ("Device", &[&[SaveTrace, SelfTest]]),
];

/// Held, either shows the photo before the edit. Backslash is hard to reach on many layouts.
const BEFORE_KEYS: [Key; 2] = [Key::B, Key::Backslash];

impl Command {
    /// Its label, and its shortcuts with the one that the menu shows first.
    fn entry(self) -> (&'static str, &'static [(Modifiers, Key)]) {
        const CTRL: Modifiers = Modifiers::COMMAND;
        const SHIFT: Modifiers = CTRL.plus(Modifiers::SHIFT);
        const BARE: Modifiers = Modifiers::NONE;
        match self {
            Open => ("Open…", &[(CTRL, Key::O)]),
            Browse => ("Open with the built-in picker…", &[(SHIFT, Key::O)]),
            Paste => ("Paste an image", &[(CTRL, Key::V)]),
            Sample => ("Open the sample", &[]),
            Previous => ("Previous photo", &[(BARE, Key::PageUp)]),
            Next => ("Next photo", &[(BARE, Key::PageDown)]),
            Export => ("Export…", &[(CTRL, Key::E), (CTRL, Key::S)]),
            Quit => ("Quit", &[(CTRL, Key::Q)]),
            Undo => ("Undo", &[(CTRL, Key::Z)]),
            Redo => ("Redo", &[(SHIFT, Key::Z), (CTRL, Key::Y)]),
            AddStep => ("Add a step…", &[(BARE, Key::A)]),
            ResetAll => ("Reset the whole edit", &[]),
            Photo(command) => command.entry(),
            Fit => ("Fit", &[(CTRL, Key::Num0), (BARE, Key::F)]),
            ActualSize => ("100%", &[(CTRL, Key::Num1), (BARE, Key::Num1)]),
            ZoomIn => ("Zoom in", &[(CTRL, Key::Plus), (CTRL, Key::Equals), (BARE, Key::Plus), (BARE, Key::Equals)]),
            ZoomOut => ("Zoom out", &[(CTRL, Key::Minus), (BARE, Key::Minus)]),
            Before => ("Before the edit", &[]),
            Split => ("Split before and after", &[(BARE, Key::Y)]),
            Profiler => ("Profiler", &[(BARE, Key::P)]),
            DisplayProfile => ("Choose a display profile…", &[]),
            SrgbDisplay => ("Treat the display as sRGB", &[]),
            SaveTrace => ("Save a trace…", &[]),
            SelfTest => ("Test the driver…", &[]),
        }
    }

    fn is_enabled(self, app: &App) -> bool {
        let document = app.document.as_ref();
        match self {
            Open | Browse | Paste | Sample | Quit | Profiler | DisplayProfile | SrgbDisplay => true,
            Previous => app.position > 0,
            Next => app.position + 1 < app.photos.len(),
            Undo => document.is_some_and(|document| document.can_undo()),
            Redo => document.is_some_and(|document| document.can_redo()),
            SelfTest => app.viewer.device().is_some(),
            SaveTrace => !app.profiler.frames.is_empty(),
            Photo(_) | Export | AddStep | ResetAll | Fit | ActualSize | ZoomIn | ZoomOut | Before | Split => {
                document.is_some()
            }
        }
    }

    fn is_on(self, app: &App) -> bool {
        match self {
            Photo(command) => command.is_on(app),
            Before => app.canvas.before,
            Split => app.canvas.split.is_some(),
            Profiler => app.profiler.open,
            SrgbDisplay => app.preferences.display_profile.is_none(),
            _ => false,
        }
    }
}

pub fn menu_bar(ui: &mut Ui, app: &App, actions: &mut Vec<Action>) {
    egui::MenuBar::new().ui(ui, |ui| {
        for (title, groups) in MENUS {
            ui.menu_button(title, |ui| {
                for (index, group) in groups.iter().enumerate() {
                    if index > 0 {
                        ui.separator();
                    }
                    actions.extend(
                        group.iter().filter(|command| item(ui, app, **command)).map(|&command| Action::Do(command)),
                    );
                }
            });
        }
        theme::from_right(ui, |ui| {
            if ui.add_enabled(Export.is_enabled(app), Button::new("Export").fill(theme::LINE)).clicked() {
                actions.push(Action::Do(Export));
            }
        });
    });
}

fn item(ui: &mut Ui, app: &App, command: Command) -> bool {
    let (label, shortcuts) = command.entry();
    let keys = match shortcuts.first() {
        Some(&(modifiers, key)) => ui.ctx().format_shortcut(&KeyboardShortcut::new(modifiers, key)),
        None if command == Before => "Hold B".to_owned(),
        None => String::new(),
    };
    let label = if command.is_on(app) { format!("{label}  ✔") } else { label.to_owned() };
    ui.add_enabled(command.is_enabled(app), Button::new(label).shortcut_text(keys)).clicked()
}

/// While text is being typed, only the shortcuts that a text field has no use for work.
pub fn shortcuts(ctx: &egui::Context, app: &App, actions: &mut Vec<Action>) {
    let typing = ctx.text_edit_focused();
    let commands = MENUS.iter().flat_map(|(_, groups)| groups.iter().copied().flatten().copied());
    let usable = commands.filter(|command| command.is_enabled(app) && *command != Paste);
    let mut bindings: Vec<_> =
        usable.flat_map(|command| command.entry().1.iter().map(move |&keys| (keys, command))).collect();
    // A shortcut also matches with Shift held, so those that need Shift go first.
    bindings.sort_by_key(|((modifiers, _), _)| !modifiers.shift);
    for ((modifiers, key), command) in bindings {
        let free = !typing || (modifiers.command && !matches!(command, Undo | Redo));
        if free && ctx.input_mut(|input| input.consume_key(modifiers, key)) {
            actions.push(Action::Do(command));
        }
    }
}

pub fn is_before_held(ctx: &egui::Context) -> bool {
    !ctx.text_edit_focused() && ctx.input(|input| BEFORE_KEYS.iter().any(|&key| input.key_down(key)))
}
