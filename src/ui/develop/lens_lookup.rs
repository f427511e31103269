//! Finds out, in the background, what there is for the open photo's lens, and stores what the user chooses about it.

use std::path::PathBuf;
use std::sync::Arc;

use egui::Context;

use crate::document::Document;
use crate::document::lenses::{LensReport, LensRequest, Lenses};
use crate::filters::geometry::lens_profile;
use crate::io::Shot;
use crate::plan::Key;
use crate::ui::action::Target;
use crate::ui::task::Task;

/// What the lens card shows.
pub struct LensFacts {
    pub shot: Shot,
    pub report: LensReport,
    /// Every lens that can be chosen.
    pub titles: Vec<String>,
}

/// A lens that the user chose for a step, or with `None` the photo's own. It is applied once it has been remembered.
pub struct LensChoice {
    pub target: Target,
    pub title: Option<String>,
}

/// A change to the settings that has been made.
pub struct SettingChanged {
    pub choice: Option<LensChoice>,
    pub problem: Option<String>,
}

pub struct LensLookup {
    ctx: Context,
    lenses: Arc<Lenses>,
    /// `None` until the first answer for the open photo.
    pub facts: Option<LensFacts>,
    /// The photo and the request that were last looked up.
    asked: Option<(Key, LensRequest)>,
    looking: Option<Task<LensFacts>>,
    changing: Option<Task<SettingChanged>>,
}

impl LensLookup {
    pub fn new(ctx: &Context, lenses: Arc<Lenses>) -> Self {
        lenses.read_ahead();
        Self { ctx: ctx.clone(), lenses, facts: None, asked: None, looking: None, changing: None }
    }

    pub fn is_changing(&self) -> bool {
        self.changing.is_some()
    }

    pub fn leave_photo(&mut self) {
        self.facts = None;
        self.looking = None;
        self.changing = None;
        self.asked = None;
    }

    pub fn choose(&mut self, document: &Document, choice: LensChoice) {
        let written = Shot::of(&document.picture.source).lens;
        self.change(move |lenses| {
            // Lenses without a name are not all one lens, so that choice stays in the step alone.
            let problem = written.and_then(|written| lenses.remember(&written, choice.title.as_deref()).err());
            SettingChanged { choice: Some(choice), problem }
        });
    }

    pub fn use_folder(&mut self, folder: PathBuf) {
        self.change(|lenses| SettingChanged { choice: None, problem: lenses.use_folder(folder).err() });
    }

    fn change(&mut self, work: impl FnOnce(&Lenses) -> SettingChanged + Send + 'static) {
        let lenses = self.lenses.clone();
        self.changing = Some(Task::start(&self.ctx, move || work(&lenses)));
    }

    /// Keeps the facts current. Call it once a frame.
    pub fn poll(&mut self, document: &Document) -> Option<SettingChanged> {
        if let Some(facts) = Task::finished(&mut self.looking) {
            self.facts = Some(facts);
        }
        let changed = Task::finished(&mut self.changing);
        if changed.is_some() {
            self.asked = None;
        }
        let values = Target::Basic(&lens_profile::FILTER).values(document.recipe());
        let request = values.as_ref().map(LensRequest::of).unwrap_or_default();
        let question = Some((document.picture.key, request.clone()));
        if self.looking.is_none() && self.asked != question {
            self.asked = question;
            let lenses = self.lenses.clone();
            let picture = document.picture.clone();
            self.looking = Some(Task::start(&self.ctx, move || LensFacts {
                shot: Shot::of(&picture.source),
                report: lenses.report_for(&picture, &request),
                titles: lenses.titles(),
            }));
        }
        changed
    }
}
