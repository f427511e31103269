//! What a running export and the window share, and how an export ends.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use egui::Context;

use crate::document::export::ExportJob;

pub enum Ending {
    Done(String),
    /// A batch's, which stays on show.
    Summary(String),
    Failed(String),
    /// A file is in the way, and the user has to be asked.
    Blocked(Box<ExportJob>),
}

#[derive(Clone, PartialEq)]
pub struct Reading {
    /// From 0 to 1.
    pub share: f32,
    pub text: String,
}

/// The export sets the reading, and the window sets `cancel`.
#[derive(Clone)]
pub struct ExportProgress {
    ctx: Context,
    reading: Arc<Mutex<Reading>>,
    pub(super) cancel: Arc<AtomicBool>,
}

impl ExportProgress {
    pub(super) fn new(ctx: &Context) -> Self {
        let reading = Reading { share: 0.0, text: "Exporting".to_owned() };
        Self { ctx: ctx.clone(), reading: Arc::new(Mutex::new(reading)), cancel: Arc::default() }
    }

    pub(super) fn set(&self, share: f32, text: String) {
        let new = Reading { share, text };
        let old = std::mem::replace(&mut *self.reading.lock().unwrap_or_else(PoisonError::into_inner), new.clone());
        if new != old {
            self.ctx.request_repaint();
        }
    }

    pub fn reading(&self) -> Reading {
        let mut reading = self.reading.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if self.cancel.load(Ordering::Relaxed) {
            reading.text = "Cancelling".to_owned();
        }
        reading
    }

    pub fn cancel(&self) {
        self.cancel.store(true, Ordering::Relaxed);
    }
}
