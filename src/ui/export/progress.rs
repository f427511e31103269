//! What a running export and the window share, and how an export ends.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use egui::Context;

use crate::ui::action::SingleExport;

pub enum Ending {
    Cancelled,
    /// What to say, and the folder to offer.
    Written(String, PathBuf),
    Failed(String),
    /// A file is in the way, and the user has to be asked.
    Blocked(Box<SingleExport>),
}

impl Ending {
    /// Of two batches, one after the other.
    pub fn then(self, next: Self) -> Self {
        match (self, next) {
            (Self::Written(first, one), Self::Written(second, other)) => {
                let common = one.ancestors().find(|folder| other.starts_with(folder)).unwrap_or(&one);
                Self::Written(format!("{first}\n{second}"), common.to_owned())
            }
            (Self::Written(first, _) | Self::Failed(first), Self::Written(second, _) | Self::Failed(second)) => {
                Self::Failed(format!("{first}\n{second}"))
            }
            (first, _) => first,
        }
    }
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
