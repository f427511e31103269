//! The menus and their shortcuts, from one table. The palette and the shortcut sheet read it too.

use egui::{Button, Context, Event, Key, KeyboardShortcut, Modifiers, Ui};

use super::action::Action;
use super::app::App;
use super::develop::{PHOTO_MENU, PhotoCommand};
use super::side::Tab;
use super::theme;
use crate::document::Show;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Open,
    OpenFolder,
    Browse,
    Paste,
    Sample,
    Export,
    ExportShown,
    CancelExports,
    CopyPicture,
    Quit,
    Undo,
    Redo,
    CopyEdit,
    CopySteps,
    PasteEdit,
    AddStep,
    TestStrip,
    ResetAll,
    SavePreset,
    Snapshot,
    CompareSnapshots,
    Photo(PhotoCommand),
    Grid,
    Develop,
    Previous,
    Next,
    First,
    Last,
    Above,
    Below,
    SelectPrevious,
    SelectNext,
    SelectAll,
    SelectNone,
    Stars(u8),
    Reject,
    Filter(Show),
    Fit,
    ActualSize,
    ZoomIn,
    ZoomOut,
    Before,
    Split,
    Side(Tab),
    Filmstrip,
    DisplayProfile,
    SrgbDisplay,
    SaveTrace,
    SelfTest,
    NewKernel,
    Palette,
    Shortcuts,
    Dismiss,
}

use Command::*;

/// A title, and groups of commands.
type Menu = (&'static str, &'static [&'static [Command]]);

pub const MENUS: [Menu; 7] = [
    (
        "File",
        &[&[Open, OpenFolder, Browse, Paste, Sample], &[Export, ExportShown, CancelExports, CopyPicture], &[Quit]],
    ),
    (
        "Edit",
        &[
            &[Undo, Redo],
            &[CopyEdit, CopySteps, PasteEdit],
            &[AddStep, TestStrip, ResetAll],
            &[SavePreset, Snapshot, CompareSnapshots],
        ],
    ),
    ("Photo", PHOTO_MENU),
    (
        "Shoot",
        &[
            &[Grid, Previous, Next],
            &[SelectAll, SelectNone],
            &[Stars(0), Stars(1), Stars(2), Stars(3), Stars(4), Stars(5), Reject],
            FILTERS,
        ],
    ),
    (
        "View",
        &[
            &[Fit, ActualSize, ZoomIn, ZoomOut],
            &[Before, Split],
            &[Side(Tab::Presets), Side(Tab::History), Side(Tab::Info), Side(Tab::Profiler), Filmstrip],
            &[DisplayProfile, SrgbDisplay],
        ],
    ),
    ("Device", &[&[NewKernel], &[SaveTrace, SelfTest]]),
    ("Help", &[&[Palette, Shortcuts]]),
];

/// In no menu, because the pointer has its own ways.
pub const KEYS_ONLY: Menu =
    ("Moving about", &[&[Develop, First, Last, Above, Below, SelectPrevious, SelectNext, Dismiss]]);

pub const FILTERS: &[Command] = &[
    Filter(Show::All),
    Filter(Show::Stars(1)),
    Filter(Show::Stars(2)),
    Filter(Show::Stars(3)),
    Filter(Show::Stars(4)),
    Filter(Show::Stars(5)),
    Filter(Show::Kept),
    Filter(Show::Unmarked),
    Filter(Show::Rejected),
];

/// Held, either shows the photo before the edit. Backslash is hard to reach on many layouts.
const BEFORE_KEYS: [Key; 2] = [Key::B, Key::Backslash];
/// A focused control or an open menu has the first claim on these.
const WIDGET_KEYS: [Key; 7] =
    [Key::ArrowLeft, Key::ArrowRight, Key::ArrowUp, Key::ArrowDown, Key::Home, Key::End, Key::Enter];

pub fn all() -> impl Iterator<Item = Command> {
    MENUS.into_iter().chain([KEYS_ONLY]).flat_map(|(_, groups)| groups.iter().copied().flatten().copied())
}

impl Command {
    /// Its label, and its shortcuts with the one that the menu shows first.
    pub fn entry(self) -> (&'static str, &'static [(Modifiers, Key)]) {
        const CTRL: Modifiers = Modifiers::COMMAND;
        const CTRL_SHIFT: Modifiers = CTRL.plus(Modifiers::SHIFT);
        const CTRL_ALT: Modifiers = CTRL.plus(Modifiers::ALT);
        const ALT: Modifiers = Modifiers::ALT;
        const SHIFT: Modifiers = Modifiers::SHIFT;
        const BARE: Modifiers = Modifiers::NONE;
        match self {
            Open => ("Open…", &[(CTRL, Key::O)]),
            OpenFolder => ("Open a folder…", &[(CTRL_ALT, Key::O)]),
            Browse => ("Open with the built-in picker…", &[(CTRL_SHIFT, Key::O)]),
            Paste => ("Paste an image or an edit", &[(CTRL, Key::V)]),
            Sample => ("Open the sample", &[]),
            Export => ("Export…", &[(CTRL, Key::E), (CTRL, Key::S)]),
            ExportShown => ("Export all that show…", &[(CTRL_SHIFT, Key::E)]),
            CancelExports => ("Cancel exporting", &[]),
            CopyPicture => ("Copy the picture", &[(CTRL_ALT, Key::C)]),
            Quit => ("Quit", &[(CTRL, Key::Q)]),
            Undo => ("Undo", &[(CTRL, Key::Z)]),
            Redo => ("Redo", &[(CTRL_SHIFT, Key::Z), (CTRL, Key::Y)]),
            CopyEdit => ("Copy the edit", &[(CTRL, Key::C)]),
            CopySteps => ("Copy some steps…", &[(CTRL_SHIFT, Key::C)]),
            PasteEdit => ("Paste the edit", &[(CTRL_SHIFT, Key::V)]),
            AddStep => ("Add a step…", &[(BARE, Key::A)]),
            TestStrip => ("Test strip of the last slider", &[(BARE, Key::T)]),
            ResetAll => ("Reset the whole edit", &[]),
            SavePreset => ("Save a preset…", &[(CTRL_SHIFT, Key::N)]),
            Snapshot => ("Take a snapshot", &[(CTRL, Key::N)]),
            CompareSnapshots => ("Snapshots side by side", &[(BARE, Key::C)]),
            Photo(command) => command.entry(),
            Grid => ("Grid", &[(BARE, Key::G)]),
            Develop => ("Edit the photo", &[(BARE, Key::Enter), (BARE, Key::E)]),
            Previous => ("Previous photo", &[(BARE, Key::ArrowLeft), (BARE, Key::PageUp)]),
            Next => ("Next photo", &[(BARE, Key::ArrowRight), (BARE, Key::PageDown)]),
            First => ("First photo", &[(BARE, Key::Home)]),
            Last => ("Last photo", &[(BARE, Key::End)]),
            Above => ("Up a row in the grid", &[(BARE, Key::ArrowUp)]),
            Below => ("Down a row in the grid", &[(BARE, Key::ArrowDown)]),
            SelectPrevious => ("Select the previous too", &[(SHIFT, Key::ArrowLeft)]),
            SelectNext => ("Select the next too", &[(SHIFT, Key::ArrowRight)]),
            SelectAll => ("Select all", &[(CTRL, Key::A)]),
            SelectNone => ("Select none", &[(CTRL, Key::D), (CTRL_SHIFT, Key::A)]),
            Stars(0) => ("No stars", &[(BARE, Key::Num0)]),
            Stars(1) => ("Give 1 star", &[(BARE, Key::Num1)]),
            Stars(2) => ("Give 2 stars", &[(BARE, Key::Num2)]),
            Stars(3) => ("Give 3 stars", &[(BARE, Key::Num3)]),
            Stars(4) => ("Give 4 stars", &[(BARE, Key::Num4)]),
            Stars(_) => ("Give 5 stars", &[(BARE, Key::Num5)]),
            Reject => ("Reject", &[(BARE, Key::X)]),
            Filter(Show::All) => ("Show all", &[(ALT, Key::Num0)]),
            Filter(Show::Stars(1)) => ("Show 1 star and up", &[(ALT, Key::Num1)]),
            Filter(Show::Stars(2)) => ("Show 2 stars and up", &[(ALT, Key::Num2)]),
            Filter(Show::Stars(3)) => ("Show 3 stars and up", &[(ALT, Key::Num3)]),
            Filter(Show::Stars(4)) => ("Show 4 stars and up", &[(ALT, Key::Num4)]),
            Filter(Show::Stars(_)) => ("Show 5 stars", &[(ALT, Key::Num5)]),
            Filter(Show::Kept) => ("Show all but rejected", &[(ALT, Key::X)]),
            Filter(Show::Unmarked) => ("Show unmarked", &[]),
            Filter(Show::Rejected) => ("Show rejected", &[]),
            Fit => ("Fit", &[(CTRL, Key::Num0), (BARE, Key::F)]),
            ActualSize => ("100%", &[(CTRL, Key::Num1), (BARE, Key::Z)]),
            ZoomIn => ("Zoom in", &[(CTRL, Key::Plus), (CTRL, Key::Equals), (BARE, Key::Plus), (BARE, Key::Equals)]),
            ZoomOut => ("Zoom out", &[(CTRL, Key::Minus), (BARE, Key::Minus)]),
            Before => ("Before the edit", &[]),
            Split => ("Split before and after", &[(BARE, Key::Y)]),
            Side(Tab::Presets) => ("Presets", &[(BARE, Key::L)]),
            Side(Tab::History) => ("History and snapshots", &[(BARE, Key::N)]),
            Side(Tab::Info) => ("Info and EXIF", &[(BARE, Key::I)]),
            Side(Tab::Profiler) => ("Profiler", &[(BARE, Key::P)]),
            Filmstrip => ("Filmstrip", &[(BARE, Key::F6)]),
            DisplayProfile => ("Choose a display profile…", &[]),
            SrgbDisplay => ("Treat the display as sRGB", &[]),
            SaveTrace => ("Save a trace…", &[]),
            NewKernel => ("New kernel", &[]),
            SelfTest => ("Test the driver…", &[]),
            Palette => ("Find a command…", &[(CTRL, Key::K), (CTRL_SHIFT, Key::P)]),
            Shortcuts => ("Keyboard shortcuts", &[(BARE, Key::F1), (BARE, Key::Questionmark)]),
            Dismiss => ("Dismiss the messages", &[(SHIFT, Key::Escape)]),
        }
    }

    pub fn label(self) -> &'static str {
        self.entry().0
    }

    /// Its first shortcut, in words.
    pub fn keys(self, ctx: &Context) -> String {
        match self.entry().1.first() {
            Some(&(modifiers, key)) => {
                let words = ctx.format_shortcut(&KeyboardShortcut::new(modifiers, key));
                words.replace("OpenBracket", "[").replace("CloseBracket", "]")
            }
            None if self == Before => "Hold B".to_owned(),
            None => String::new(),
        }
    }

    pub fn is_enabled(self, app: &App) -> bool {
        let (document, browser) = (app.current_document(), &app.browser);
        let has_targets = browser.shoot.position().is_some();
        match self {
            Open | OpenFolder | Browse | Paste | Sample | Quit | DisplayProfile | SrgbDisplay => true,
            Palette | Shortcuts | Dismiss => true,
            Side(tab) => !(browser.in_grid && tab == Tab::Profiler),
            Previous | Next | First | Last | SelectPrevious | SelectNext => {
                browser.shoot.count() > 1 && app.proofs.is_none()
            }
            Above | Below | Develop => browser.in_grid,
            Grid | Filmstrip | Filter(_) | SelectAll | SelectNone => browser.has_several(),
            Stars(_) | Reject | ExportShown => has_targets,
            Undo => app.bulk_is_next()[0] || app.reuse.is_busy() || document.is_some_and(|d| d.history.can_undo()),
            Redo => app.bulk_is_next()[1] || document.is_some_and(|document| document.history.can_redo()),
            PasteEdit => app.reuse.copied.is_some() && (has_targets || document.is_some()),
            Export => document.is_some() || browser.shoot.selected().next().is_some(),
            CancelExports => app.exports.is_busy(),
            CopyEdit | CopyPicture | ResetAll | Snapshot => document.is_some(),
            CopySteps | SavePreset => document.is_some_and(|document| !document.recipe().steps.is_empty()),
            TestStrip => !browser.in_grid && document.is_some_and(|document| document.last_slider().is_some()),
            CompareSnapshots => !browser.in_grid && document.is_some_and(|document| !document.snapshots.is_empty()),
            NewKernel => app.is_developing(),
            SelfTest => app.viewer.device().is_some(),
            SaveTrace => !app.profiler.frames.is_empty(),
            Photo(_) | AddStep | Fit | ActualSize | ZoomIn | ZoomOut | Before | Split => app.is_developing(),
        }
    }

    /// Whether it waits for a photo that is still opening, so that it is neither lost nor done to the last one.
    pub fn must_wait(self, app: &App) -> bool {
        let needs_photo = matches!(
            self,
            Export
                | CopyPicture
                | Undo
                | Redo
                | CopyEdit
                | CopySteps
                | AddStep
                | TestStrip
                | ResetAll
                | SavePreset
                | Snapshot
                | CompareSnapshots
                | Photo(_)
        );
        // Nor may it leave, copy or export an edit that Auto or a paste has yet to change.
        let takes_edit = matches!(self, Export | ExportShown | CopyPicture | CopyEdit | CopySteps | Snapshot);
        let is_early = (needs_photo && app.is_between_photos())
            || ((takes_edit || matches!(self, Previous | Next | First | Last)) && app.stack.finding.is_some())
            || (takes_edit && app.reuse.is_pasting());
        self != Quit && (is_early || !app.waiting.is_empty())
    }

    pub fn is_on(self, app: &App) -> bool {
        let shoot = &app.browser.shoot;
        match self {
            Photo(command) => command.is_on(app),
            Before => app.canvas.before,
            Split => app.canvas.split.is_some(),
            Side(tab) => app.tab() == Some(tab),
            Grid => app.browser.in_grid,
            Filmstrip => !app.habits.preferences.panels.hide_filmstrip,
            Filter(show) => shoot.filter() == show,
            Reject => shoot.current().is_some_and(|photo| photo.marks().rejected),
            TestStrip => app.proofs.as_ref().is_some_and(|proofs| proofs.is_test_strip()),
            CompareSnapshots => app.proofs.as_ref().is_some_and(|proofs| !proofs.is_test_strip()),
            SrgbDisplay => app.habits.preferences.display_profile.is_none(),
            _ => false,
        }
    }
}

pub fn menu_bar(ui: &mut Ui, app: &App, actions: &mut Vec<Action>) {
    egui::MenuBar::new().ui(ui, |ui| {
        for (title, groups) in MENUS {
            ui.menu_button(title, |ui| menu(ui, app, groups, actions));
        }
        theme::from_right(ui, |ui| {
            let label = match app.browser.shoot.selected().count() {
                ..=1 => "Export".to_owned(),
                count => format!("Export {count}"),
            };
            if ui.add_enabled(Export.is_enabled(app), Button::new(label).fill(theme::LINE)).clicked() {
                actions.push(Action::Do(Export));
            }
        });
    });
}

pub fn menu(ui: &mut Ui, app: &App, groups: &[&[Command]], actions: &mut Vec<Action>) {
    for (index, group) in groups.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        for &command in *group {
            let label =
                if command.is_on(app) { format!("{}  ✔", command.label()) } else { command.label().to_owned() };
            let item = Button::new(&label).shortcut_text(command.keys(ui.ctx())).frame_when_inactive(false);
            let item = ui.add_enabled(command.is_enabled(app), item).accessible_name(&label);
            actions.extend(item.clicked().then_some(Action::Do(command)));
            if command == OpenFolder {
                ui.add_enabled_ui(!app.habits.preferences.recent.is_empty(), |ui| {
                    ui.menu_button("Open recent", |ui| super::welcome::recent(ui, app, actions))
                });
            }
        }
    }
}

pub fn button(ui: &mut Ui, app: &App, command: Command, actions: &mut Vec<Action>) {
    let response = ui.add_enabled(command.is_enabled(app), Button::new(command.label()));
    actions.extend(response.clicked().then_some(Action::Do(command)));
}

/// A button that is lit while the command is on.
pub fn toggle(ui: &mut Ui, app: &App, command: Command, label: &str, actions: &mut Vec<Action>) {
    let response = ui.add_enabled(command.is_enabled(app), Button::selectable(command.is_on(app), label));
    let help = format!("{}  ({})", command.label(), command.keys(ui.ctx()));
    actions.extend(response.on_hover_text(help).clicked().then_some(Action::Do(command)));
}

/// In the order pressed, which quick culling depends on. While text is being typed, only the shortcuts that a text
/// field has no use for work.
pub fn shortcuts(ctx: &Context, app: &App, actions: &mut Vec<Action>) {
    let (typing, is_focused) = (ctx.text_edit_focused(), ctx.egui_wants_keyboard_input() || ctx.any_popup_open());
    let find = |pressed: Modifiers, key: Key| {
        let bindings = all().flat_map(|command| command.entry().1.iter().map(move |&keys| (keys, command)));
        let matching = bindings.filter(|&((modifiers, bound), _)| bound == key && pressed.matches_logically(modifiers));
        // A shortcut also matches with more keys held, so the one that needs the most wins.
        let (_, command) =
            matching.max_by_key(|((modifiers, _), _)| u8::from(modifiers.shift) + u8::from(modifiers.alt))?;
        let is_for_text = !pressed.command || pressed.alt || matches!(command, Undo | Redo | SelectAll | CopyEdit);
        let is_claimed = (typing && is_for_text) || (is_focused && WIDGET_KEYS.contains(&key));
        (!is_claimed && command != Paste && (command.is_enabled(app) || command.must_wait(app))).then_some(command)
    };
    let mut events = ctx.input_mut(|input| std::mem::take(&mut input.events));
    events.retain(|event| {
        let command = match *event {
            Event::Key { key, pressed: true, modifiers, .. } => find(modifiers, key),
            // Ctrl+C arrives as this. The pointer may have selected a message's text to copy.
            Event::Copy if !app.notices.is_hovered => find(Modifiers::COMMAND, Key::C),
            _ => None,
        };
        actions.extend(command.map(Action::Do));
        command.is_none()
    });
    ctx.input_mut(|input| input.events = events);
}

pub fn is_before_held(ctx: &Context) -> bool {
    !ctx.text_edit_focused() && ctx.input(|input| BEFORE_KEYS.iter().any(|&key| input.key_down(key)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_commands_share_a_shortcut() {
        let bindings: Vec<_> =
            all().flat_map(|command| command.entry().1.iter().map(move |keys| (keys, command))).collect();
        for (index, (keys, command)) in bindings.iter().enumerate() {
            assert_eq!(bindings[..index].iter().find(|(other, _)| other == keys), None, "{command:?}");
        }
    }
}
