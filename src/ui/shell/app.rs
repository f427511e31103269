//! All of the window's state, by subject, and the questions that take more than one subject to answer.

use std::path::PathBuf;

use egui::Context;

use super::gesture::Gesture;
use super::quit::Quit;
use crate::document::{Autosave, Document, Resources, Search, Start, UserDirs};
use crate::pipeline::Priority;
use crate::pipeline::Settings;
use crate::ui::action::{Command, SideTab};
use crate::ui::commands::CommandState;
use crate::ui::compare::{Comparison, PhotoComparison};
use crate::ui::copy_paste::CopyPaste;
use crate::ui::develop::Develop;
use crate::ui::dialogs::{Dialog, Loss};
use crate::ui::driver_watch::DriverWatch;
use crate::ui::export::Exports;
use crate::ui::files::Chooser;
use crate::ui::kernels::Kernels;
use crate::ui::library::{Direction, Library, USUAL_WIDTH};
use crate::ui::notices::Notices;
use crate::ui::profiler::Profiler;
use crate::ui::settings::{DisplayLoader, SettingsFile, SoftProof};
use crate::ui::side::Trial;
use crate::ui::side::presets::Presets;
use crate::ui::viewer::Viewer;
use crate::ui::widgets::theme;

/// What the command line asks of the window.
#[derive(Default)]
pub struct Startup {
    pub paths: Vec<PathBuf>,
    /// For the first photo that opens.
    pub start: Start,
    pub settings: Settings,
    /// With the user's kernels loaded.
    pub resources: Resources,
}

/// What the user is in the middle of.
#[derive(Default)]
pub struct Intent {
    pub gesture: Gesture,
    /// Commands that had to wait, in the order given.
    pub waiting: Vec<Command>,
    pub quit: Quit,
    /// A text field had the focus in the last frame, so Escape only leaves that.
    pub was_typing: bool,
}

pub struct App {
    pub ctx: Context,
    pub user_dirs: UserDirs,
    /// Fields are dropped in order. These come before the viewer, so that at exit the files are written before
    /// anything waits for the device.
    pub autosave: Autosave,
    pub settings: SettingsFile,
    pub document: Option<Document>,
    pub exports: Exports,
    pub comparison: Option<Comparison>,
    pub compared_photos: Option<PhotoComparison>,
    pub viewer: Viewer,
    pub display_loader: DisplayLoader,
    pub soft_proof: SoftProof,
    pub library: Library,
    pub develop: Develop,
    pub trial: Trial,
    pub presets: Presets,
    pub copy_paste: CopyPaste,
    pub kernels: Kernels,
    pub profiler: Profiler,
    pub notices: Notices,
    /// Only the real window has one, since it starts the program again.
    pub driver_watch: Option<DriverWatch>,
    /// The Basic tab's kernels have yet to be ordered. Only the real window compiles ahead.
    pub wants_warm_up: bool,
    pub dialog: Option<Dialog>,
    pub chooser: Chooser,
    pub intent: Intent,
    pub takes_dropped_files: bool,
    pub is_full_screen: bool,
}

impl App {
    pub fn new(ctx: &Context, startup: Startup, user_dirs: &UserDirs, mut settings: SettingsFile) -> Self {
        theme::apply(ctx);
        settings.scale_interface(ctx, 0);
        let mut viewer = Viewer::new(ctx, startup.settings);
        let window = ctx.clone();
        let autosave = Autosave::start(user_dirs.clone(), startup.resources.clone(), move || window.request_repaint());
        let window = ctx.clone();
        startup.resources.watch(move || window.request_repaint());
        autosave.edits.keep_xmp(settings.preferences.keeps_xmp);
        let library = Library::new(ctx, user_dirs, &autosave.edits, &viewer.queue, startup.start);
        viewer.set_dither(settings.preferences.export.dithers());
        let mut display_loader = DisplayLoader::default();
        if let Some(profile) = &settings.preferences.display_profile {
            display_loader.load(ctx, Some(profile.clone()));
        }
        let mut develop = Develop::new(ctx, viewer.queue.jobs(Priority::Interactive), autosave.edits.resources());
        develop.tools.mask_color = settings.preferences.mask_color;
        let mut app = Self {
            ctx: ctx.clone(),
            user_dirs: user_dirs.clone(),
            exports: Exports::new(ctx, user_dirs, &autosave.edits),
            develop,
            presets: Presets::new(ctx, user_dirs.clone(), startup.resources.clone()),
            kernels: Kernels::new(ctx, user_dirs, startup.resources, viewer.queue.jobs(Priority::Interactive)),
            autosave,
            settings,
            viewer,
            display_loader,
            soft_proof: SoftProof::default(),
            library,
            document: None,
            comparison: None,
            compared_photos: None,
            trial: Trial::default(),
            copy_paste: CopyPaste::default(),
            profiler: Profiler::default(),
            notices: Notices::default(),
            driver_watch: None,
            wants_warm_up: false,
            dialog: None,
            chooser: Chooser::default(),
            intent: Intent::default(),
            takes_dropped_files: true,
            is_full_screen: false,
        };
        if !startup.paths.is_empty() {
            app.open_paths(startup.paths);
        }
        app
    }

    /// The open photo, unless the keys have already moved on to another.
    pub fn current_document(&self) -> Option<&Document> {
        self.document.as_ref().filter(|document| document.id().as_ref() == self.library.current_id())
    }

    pub fn is_between_photos(&self) -> bool {
        self.library.loader.is_due(self.library.current_id()) && self.current_document().is_none()
    }

    /// One photo and its controls are on show.
    pub fn is_developing(&self) -> bool {
        self.document.is_some() && !self.library.in_grid && self.compared_photos.is_none()
    }

    pub fn shows_grid(&self) -> bool {
        self.library.in_grid && self.compared_photos.is_none()
    }

    pub fn thumbnail_width(&self) -> f32 {
        let widths = crate::ui::library::bar::THUMBNAIL_WIDTHS;
        self.settings.preferences.thumbnail_width.unwrap_or(USUAL_WIDTH).clamp(*widths.start(), *widths.end())
    }

    pub fn shows_canvas(&self) -> bool {
        self.is_developing() && self.comparison.is_none()
    }

    pub fn shows_filmstrip(&self) -> bool {
        self.library.shoot.has_several() && !self.shows_grid() && !self.settings.preferences.panels.hide_filmstrip
    }

    /// `None` while the right panel is hidden.
    pub fn side_tab(&self) -> Option<SideTab> {
        let panels = &self.settings.preferences.panels;
        if panels.hide_side {
            return None;
        }
        let tab = SideTab::ALL.into_iter().find(|tab| tab.name() == panels.tab).unwrap_or(SideTab::Profiler);
        Some(if tab == SideTab::Profiler && !self.can_profile() { SideTab::Info } else { tab })
    }

    /// The grid renders no frames, so it has only batches to profile.
    fn can_profile(&self) -> bool {
        !self.library.in_grid || self.exports.timeline.is_some()
    }

    /// The folder that a dialog starts in.
    pub fn starting_folder(&self) -> PathBuf {
        let beside = self.library.current_id().and_then(|photo| photo.path.parent()).map(PathBuf::from);
        beside.or_else(dirs::picture_dir).or_else(dirs::home_dir).unwrap_or_else(|| ".".into())
    }

    /// The worst that quitting now would lose.
    pub fn loss(&self) -> Option<Loss> {
        if let Some((photos, problem)) = self.autosave.edits.unsaved() {
            Some(Loss::Edits { photos, problem })
        } else if let Some(file) = self.kernels.unsaved() {
            Some(Loss::KernelSource { file })
        } else {
            self.exports.is_busy().then_some(Loss::Export)
        }
    }

    pub fn command_state(&self) -> CommandState {
        let Library { shoot, bulk_edits, in_grid, .. } = &self.library;
        let Develop { canvas, tools, measurer, .. } = &self.develop;
        let document = self.current_document();
        let steps = document.map_or(&[][..], |document| &document.recipe().steps);
        let bulk_is_next = |direction| bulk_edits.is_next(direction, self.document.as_ref(), *in_grid);
        let targets = shoot.targets();
        let label = targets.first().and_then(|photo| photo.marks().label);
        CommandState {
            has_several_photos: shoot.has_several(),
            shown_photos: shoot.count(),
            selected_photos: shoot.selected().count(),
            has_current_photo: shoot.position().is_some(),
            is_rejected: !targets.is_empty() && targets.iter().all(|photo| photo.marks().rejected),
            label: label.filter(|_| targets.iter().all(|photo| photo.marks().label == label)),
            has_twin: shoot.current().is_some_and(|photo| photo.twin.is_some()),
            is_copy: shoot.current().is_some_and(|photo| photo.id.copy > 0),
            filter: shoot.search().show,
            is_filtered: *shoot.search() != Search::default(),
            order: shoot.order(),
            has_subfolders: self.library.folder.as_ref().map(|folder| folder.has_subfolders),
            groups_bursts: self.library.catalog.groups_bursts,
            folds_bursts: shoot.folds_bursts(),
            advances: self.settings.preferences.advances,
            keeps_xmp: self.settings.preferences.keeps_xmp,

            has_document: document.is_some(),
            has_steps: !steps.is_empty(),
            is_raw: document.is_some_and(|document| document.picture.is_raw()),
            // Every step that can run has one for its opacity.
            has_slider: steps.iter().any(|step| step.problem().is_none()),
            has_snapshots: document.is_some_and(|document| !document.snapshots.is_empty()),
            can_switch_preview: document.is_some_and(Document::can_switch_preview),
            shows_preview: document.is_some_and(Document::shows_preview),
            can_undo: bulk_is_next(Direction::Undo)
                || bulk_edits.is_busy()
                || document.is_some_and(|document| document.history.can_undo()),
            can_redo: bulk_is_next(Direction::Redo) || document.is_some_and(|document| document.history.can_redo()),

            in_grid: self.shows_grid(),
            compares_photos: self.compared_photos.is_some(),
            is_full_screen: self.is_full_screen,
            shows_focus: tools.shows_focus,
            is_developing: self.is_developing(),
            comparison: self.comparison.as_ref().map(Comparison::kind),
            side_tab: self.side_tab(),
            hides_filmstrip: self.settings.preferences.panels.hide_filmstrip,
            shows_before: canvas.before,
            shows_split: canvas.split.is_some(),
            shows_mask: tools.shown_mask().is_some(),
            shows_clipping: tools.shows_clipping,
            shows_dust: tools.shows_dust,
            shows_proof: self.soft_proof.is_on(),
            shows_gamut_warning: self.soft_proof.warns(),
            tool: tools.command_in_hand(),

            is_between_photos: self.is_between_photos(),
            is_measuring: measurer.is_busy() || self.develop.lens.is_changing() || self.library.answering.is_busy(),
            is_pasting: bulk_edits.is_pasting(),
            is_moving: bulk_edits.is_moving(),
            is_reading: self.library.catalog.is_reading(),
            is_exporting: self.exports.is_busy(),
            has_waiting_commands: !self.intent.waiting.is_empty(),

            has_copied_edit: self.copy_paste.copied.is_some(),
            has_device: self.viewer.device().is_some(),
            can_profile: self.can_profile(),
            is_probing: self.profiler.probe.is_on(),
            has_frames: !self.profiler.log.frames.is_empty(),
            has_display_profile: self.settings.preferences.display_profile.is_some(),
        }
    }
}
