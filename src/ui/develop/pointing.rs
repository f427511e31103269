//! While a tool picks things by a click: has the model look at the photo, and shows what a click would take.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use egui::{Color32, ColorImage, Context, TextureOptions};

use super::tools::{Pick, Tools};
use crate::analysis::Scene;
use crate::document::selection::SelectionError;
use crate::document::{Document, Resources, Subject};
use crate::filters::mask::Matte;
use crate::pipeline::Jobs;
use crate::ui::action::{Action, Command};
use crate::ui::task::Task;

pub struct Pointing {
    ctx: Context,
    resources: Resources,
    jobs: Jobs,
    cancel: Arc<AtomicBool>,
    looking: Option<Task<Result<Arc<Scene>, SelectionError>>>,
    /// It is tried once each time that the tool is taken up.
    has_looked: bool,
    scene: Option<Arc<Scene>>,
    glimpsing: Option<Task<ColorImage>>,
    /// What the glimpse on show, or on its way, is of.
    glimpsed: Option<Pick>,
}

impl Pointing {
    pub fn new(ctx: &Context, resources: Resources, jobs: Jobs) -> Self {
        Self {
            ctx: ctx.clone(),
            resources,
            jobs,
            cancel: Arc::default(),
            looking: None,
            has_looked: false,
            scene: None,
            glimpsing: None,
            glimpsed: None,
        }
    }

    pub fn is_looking(&self) -> bool {
        self.looking.is_some()
    }

    /// For another photo, or once the model has come.
    pub fn start_over(&mut self) {
        self.cancel.store(true, Ordering::Relaxed);
        *self = Self::new(&self.ctx, self.resources.clone(), self.jobs.clone());
    }

    /// Call it once a frame.
    pub fn poll(&mut self, document: &Document, tools: &mut Tools) -> Option<Action> {
        let wanted = tools.hovered_pick.take();
        let picks_things = tools.picks_things(document.recipe());
        if !picks_things {
            self.has_looked = false;
            self.scene = None;
        } else if !std::mem::replace(&mut self.has_looked, true) {
            self.look(document);
        }
        if let Some(image) = Task::finished(&mut self.glimpsing) {
            tools.glimpse = Some(self.ctx.load_texture("glimpse", image, TextureOptions::LINEAR));
        }
        match (wanted, &self.scene) {
            (Some(pick), Some(scene)) if self.glimpsing.is_none() && self.glimpsed.as_ref() != Some(&pick) => {
                let scene = scene.clone();
                self.glimpsed = Some(pick.clone());
                self.glimpsing =
                    Some(Task::start(&self.ctx, move || veil(&scene.glimpse(&pick.prompt, pick.candidate))));
            }
            (Some(_), _) => {}
            (None, _) => {
                tools.glimpse = None;
                self.glimpsed = None;
            }
        }
        match Task::finished(&mut self.looking).filter(|_| picks_things)? {
            Ok(scene) => {
                self.scene = Some(scene);
                self.ctx.request_repaint();
                None
            }
            Err(SelectionError::NoModel) => Some(Action::Do(Command::GetModel)),
            Err(error) => Some(Action::Fail(error.to_string())),
        }
    }

    fn look(&mut self, document: &Document) {
        let (picture, recipe) = (document.picture.clone(), document.recipe().clone());
        let (resources, jobs, cancel) = (self.resources.clone(), self.jobs.clone(), self.cancel.clone());
        self.looking = Some(Task::start(&self.ctx, move || {
            resources.selector().scene(
                &Subject { picture: &picture, resources: &resources, jobs: &jobs },
                &recipe,
                &cancel,
            )
        }));
    }
}

/// Thin over the thing, and strong along its outline.
fn veil(matte: &Matte) -> ColorImage {
    let pixel = |&cover: &u8| {
        let cover = u16::from(cover);
        Color32::from_rgba_unmultiplied(110, 190, 255, (cover / 4 + cover * (255 - cover) / 90) as u8)
    };
    ColorImage::new([matte.size.width as usize, matte.size.height as usize], matte.cover.iter().map(pixel).collect())
}
