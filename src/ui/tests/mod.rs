//! The window, driven as a user would: by the widgets' accessible names, the pointer and the keys.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Role, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

mod crop;
mod culling;
mod delivery;
mod develop;
mod dialogs;
mod editor;
mod kernels;
mod leaving;
mod lenses;
mod light;
mod local;
mod looks;
mod panels;
mod proof;
#[cfg(feature = "raw")]
mod raw_balance;
#[cfg(feature = "raw")]
mod raw_preview;
mod shoot;

use super::settings::SettingsFile;
use super::shell::{App, QuitStage, Startup};
use crate::document::{Resources, Start, UserDirs, sidecar};
use crate::pipeline::{Settings, Timings};
use crate::recipe::Recipe;
use crate::testing::{device, recipe, write_photo};

/// Only there to end a test that would hang.
const PATIENCE: Duration = Duration::from_secs(300);

const BARE: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = CTRL.plus(Modifiers::SHIFT);

struct Window {
    harness: Harness<'static, App>,
    folder: tempfile::TempDir,
    photo: PathBuf,
}

fn harness(paths: Vec<PathBuf>) -> Harness<'static, App> {
    harness_in(paths, UserDirs::default())
}

fn harness_in(paths: Vec<PathBuf>, user_dirs: UserDirs) -> Harness<'static, App> {
    harness_with(paths, user_dirs, Resources::default())
}

fn harness_with(paths: Vec<PathBuf>, user_dirs: UserDirs, resources: Resources) -> Harness<'static, App> {
    let startup = Startup {
        paths,
        start: Start::default(),
        settings: Settings { device: device(), memory: Some(256 << 20) },
        resources,
    };
    let builder = Harness::builder().with_size(vec2(1280.0, 900.0)).with_step_dt(0.02).allow_missing_glyphs();
    let settings = SettingsFile::load(&user_dirs);
    let mut harness = builder.build_eframe(|creation| App::new(&creation.egui_ctx, startup, &user_dirs, settings));
    harness.state_mut().chooser.lacks_system_dialog = true;
    harness
}

impl Window {
    fn empty() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { harness: harness(Vec::new()), photo: write_photo(folder.path(), "photo.png"), folder }
    }

    /// On a photo whose sidecar holds these steps.
    fn editing(steps: &[&str]) -> Self {
        let mut window = Self::empty();
        std::fs::write(sidecar::path(&window.photo), recipe(steps).to_json(Path::new(""))).unwrap();
        window.harness = harness(vec![window.photo.clone()]);
        window.settle();
        window
    }

    fn app(&self) -> &App {
        self.harness.state()
    }

    fn recipe(&self) -> Recipe {
        self.app().document.as_ref().unwrap().recipe().clone()
    }

    fn is_closing(&self) -> bool {
        self.app().intent.quit.stage == QuitStage::Closing
    }

    fn last_frame(&self) -> &Timings {
        &self.app().profiler.log.frames.back().unwrap().timings
    }

    #[track_caller]
    fn wait(&mut self, done: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        self.harness.run_steps(2);
        while !done(self) {
            assert!(started.elapsed() < PATIENCE, "the window never got there: {:?}", self.app().viewer.failure);
            std::thread::sleep(Duration::from_millis(5));
            self.harness.step();
        }
        self.harness.run_steps(2);
    }

    #[track_caller]
    fn settle(&mut self) {
        self.wait(|window| !window.app().library.loader.is_opening() && window.app().viewer.is_exact());
    }

    #[track_caller]
    fn wait_for(&mut self, text: &str) {
        self.wait(|window| window.harness.query_all_by_label_contains(text).next().is_some());
    }

    fn click(&mut self, label: &str) {
        self.harness.get_by_label(label).click();
        self.harness.run_steps(3);
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.harness.run_steps(3);
    }

    /// Replaces the focused field's text, and presses Enter.
    fn enter(&mut self, text: &str) {
        self.press(Modifiers::COMMAND, Key::A);
        self.harness.event(Event::Text(text.to_owned()));
        self.harness.run_steps(2);
        self.press(Modifiers::NONE, Key::Enter);
    }

    fn button(&mut self, pos: Pos2, pressed: bool) {
        self.harness.event(Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        });
        self.harness.step();
    }

    fn hover(&mut self, position: Pos2) {
        self.harness.hover_at(position);
        self.harness.step();
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        self.hover(from);
        self.button(from, true);
        (1..=8).for_each(|step| self.hover(from.lerp(to, step as f32 / 8.0)));
        self.button(to, false);
        self.harness.run_steps(2);
    }

    fn slider(&self, label: &str) -> egui::Rect {
        self.harness.get_by_role_and_label(Role::Slider, label).rect()
    }

    /// On a folder of these photos, the first of which has these steps. The user's folders are inside it.
    fn on_shoot(names: &[&str], steps: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let photo = names.iter().map(|name| write_photo(folder.path(), name)).collect::<Vec<_>>().remove(0);
        if !steps.is_empty() {
            std::fs::write(sidecar::path(&photo), recipe(steps).to_json(folder.path())).unwrap();
        }
        let mut window = Self { harness: harness(Vec::new()), folder, photo };
        window.restart(true);
        window.settle();
        window
    }

    fn user_dirs(&self) -> UserDirs {
        UserDirs::under(&self.folder.path().join(".user"))
    }

    fn restart(&mut self, on_folder: bool) {
        self.harness = harness(Vec::new());
        self.harness =
            harness_in(on_folder.then(|| self.folder.path().to_owned()).into_iter().collect(), self.user_dirs());
    }

    #[track_caller]
    fn wait_on(&mut self, name: &str) {
        self.wait(|window| window.app().current_document().is_some_and(|document| document.name() == name));
    }

    /// What is on disk, once all is written.
    fn stored(&mut self, name: &str) -> Recipe {
        self.sidecar(name).main.recipe.unwrap_or_default()
    }

    fn sidecar(&mut self, name: &str) -> crate::recipe::Sidecar {
        self.wait(|window| !window.app().library.bulk_edits.is_busy() && !window.app().autosave.edits.is_busy());
        sidecar::find(&self.folder.path().join(name), &self.user_dirs(), &Default::default()).unwrap()
    }

    fn marks(&mut self, name: &str) -> crate::document::Marks {
        crate::document::Marks::of(&self.sidecar(name).main.tags)
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The names of the photos that pass the filter.
    fn shown_photos(&self) -> String {
        self.app().library.shoot.shown().map(|photo| photo.id.name()).collect::<Vec<_>>().join(" ")
    }

    /// All in one frame.
    fn press_at_once(&mut self, keys: impl IntoIterator<Item = (Modifiers, Key)>) {
        let event =
            |(modifiers, key), pressed| egui::Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        self.harness
            .input_mut()
            .events
            .extend(keys.into_iter().flat_map(|keys| [event(keys, true), event(keys, false)]));
    }

    fn command(&mut self, words: &str) {
        self.press(CTRL, Key::K);
        self.enter(words);
    }
}
