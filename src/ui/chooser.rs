//! Asking for a path: with the system's dialog, or with the built-in picker where that cannot appear.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::Context;

use super::action::Action;
use super::browser::Thumbnails;
use super::picker::Picker;
use super::task::Task;
use crate::filters::FileKind;
use crate::io::OPEN_EXTENSIONS;
use crate::recipe::StepId;

/// Nobody cancels a dialog sooner than this.
const TOO_SOON: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Photo,
    Folder,
    StepFile(StepId, &'static str, &'static FileKind),
    DisplayProfile,
    ExportFolder,
    Trace,
}

impl Purpose {
    pub fn title(self) -> &'static str {
        match self {
            Self::Photo => "Open a photo",
            Self::Folder => "Open a folder",
            Self::StepFile(..) => "Choose a file",
            Self::DisplayProfile => "Choose the display's ICC profile",
            Self::ExportFolder => "Choose a folder",
            Self::Trace => "Save the trace",
        }
    }

    /// Of the files that show. Beside folders, photos only tell which one is meant.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Photo | Self::Folder | Self::ExportFolder => OPEN_EXTENSIONS,
            Self::StepFile(_, _, kind) => kind.extensions,
            Self::DisplayProfile => &["icc", "icm"],
            Self::Trace => &["json"],
        }
    }

    pub fn wants_folder(self) -> bool {
        matches!(self, Self::Folder | Self::ExportFolder)
    }

    /// The name to suggest, if a file is to be written.
    pub fn new_name(self) -> Option<&'static str> {
        (self == Self::Trace).then_some("darkslide-trace.json")
    }
}

enum Answer {
    Path(Purpose, PathBuf),
    Cancelled,
    NoDialog(Purpose, PathBuf),
}

#[derive(Default)]
pub struct Chooser {
    pub picker: Option<Picker>,
    /// The system's dialog has failed once, and is not tried again.
    pub built_in: bool,
    native: Option<Task<Answer>>,
}

impl Chooser {
    pub fn ask(&mut self, ctx: &Context, purpose: Purpose, folder: PathBuf) {
        if self.built_in {
            self.picker = Some(Picker::new(ctx, purpose, folder));
        } else if self.native.is_none() {
            self.native = Some(Task::start(ctx, move || native(purpose, folder)));
        }
    }

    pub fn poll(&mut self, ctx: &Context, actions: &mut Vec<Action>) {
        match Task::finished(&mut self.native) {
            Some(Answer::Path(purpose, path)) => actions.push(Action::Chosen(purpose, path)),
            Some(Answer::NoDialog(purpose, folder)) => {
                self.built_in = true;
                self.ask(ctx, purpose, folder);
            }
            Some(Answer::Cancelled) | None => {}
        }
    }

    pub fn show(&mut self, ctx: &Context, thumbnails: &mut Thumbnails, actions: &mut Vec<Action>) {
        self.picker.take_if(|picker| !picker.show(ctx, thumbnails, actions));
    }
}

thread_local! {
    static DIALOG_FAILED: Cell<bool> = const { Cell::new(false) };
}

/// rfd answers a missing portal and a missing zenity just as it answers Cancel. Only its log tells them apart.
struct FailureListener;

impl log::Log for FailureListener {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.target().starts_with("rfd")
    }

    fn log(&self, record: &log::Record<'_>) {
        if self.enabled(record.metadata()) && record.args().to_string().contains("zenity") {
            DIALOG_FAILED.set(true);
        }
    }

    fn flush(&self) {}
}

/// An export's folder need not exist yet.
pub fn nearest_folder(path: &Path) -> &Path {
    path.ancestors().find(|folder| folder.is_dir()).unwrap_or(path)
}

fn native(purpose: Purpose, folder: PathBuf) -> Answer {
    if log::set_logger(&FailureListener).is_ok() {
        log::set_max_level(log::LevelFilter::Error);
    }
    let mut dialog = rfd::FileDialog::new().set_title(purpose.title()).set_directory(nearest_folder(&folder));
    // Portals match case, and cameras write upper case.
    let extensions: Vec<String> =
        purpose.extensions().iter().flat_map(|name| [name.to_string(), name.to_uppercase()]).collect();
    if !purpose.wants_folder() {
        dialog = dialog.add_filter("Supported files", &extensions).add_filter("All files", &["*"]);
    }
    let opened = Instant::now();
    let path = match purpose.new_name() {
        Some(name) => dialog.set_file_name(name).save_file(),
        None if purpose.wants_folder() => dialog.pick_folder(),
        None => dialog.pick_file(),
    };
    match path {
        Some(path) => Answer::Path(purpose, path),
        None if DIALOG_FAILED.get() || opened.elapsed() < TOO_SOON => Answer::NoDialog(purpose, folder),
        None => Answer::Cancelled,
    }
}
