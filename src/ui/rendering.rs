//! Renders pictures other than the canvas's in the background.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};

use egui::{ColorImage, Context, TextureHandle, TextureOptions};

use crate::document::thumbnail::level_for;
use crate::pipeline::{Error, Frame, Jobs, View, ViewRequest};
use crate::plan::Size;

#[derive(Clone)]
pub struct Preview {
    pub frame: Frame,
    pub texture: TextureHandle,
}

type Rendered = Result<(Frame, ColorImage), Error>;

/// Dropping it stops the work.
pub struct Rendering {
    pub view: View,
    cancel: Arc<AtomicBool>,
    /// Each with the index of its request.
    results: Receiver<(usize, Rendered)>,
}

impl Rendering {
    /// Drafts of all, and then the exact pictures. All `requests` are for this `view`, of a photo of size `full`.
    pub fn start(ctx: Context, jobs: Jobs, requests: Vec<ViewRequest>, view: View, full: Size) -> Self {
        let mut levels = vec![level_for(view, full), 0];
        levels.dedup();
        Self::at_levels(ctx, jobs, requests, view, levels)
    }

    pub fn at_levels(ctx: Context, jobs: Jobs, requests: Vec<ViewRequest>, view: View, levels: Vec<u32>) -> Self {
        let (sender, results) = channel();
        let cancel = Arc::<AtomicBool>::default();
        let shared_cancel = Arc::clone(&cancel);
        std::thread::spawn(move || {
            for level in levels {
                for (index, request) in requests.iter().enumerate() {
                    let result =
                        jobs.preview(request.clone(), level, Arc::clone(&shared_cancel)).map(|(frame, rgba)| {
                            let Size { width, height } = frame.rect.size();
                            (frame, ColorImage::from_rgba_unmultiplied([width as usize, height as usize], &rgba))
                        });
                    if sender.send((index, result)).is_err() {
                        return;
                    }
                    ctx.request_repaint();
                }
            }
        });
        Self { view, cancel, results }
    }

    /// The next picture that has arrived, with the index of its request.
    pub fn receive(&self, ctx: &Context) -> Option<(usize, Result<Preview, String>)> {
        let (index, result) = self.results.try_recv().ok()?;
        let preview = match result {
            Ok((frame, image)) => {
                Ok(Preview { frame, texture: ctx.load_texture("version", image, TextureOptions::LINEAR) })
            }
            Err(error) => {
                log::warn!("cannot render a picture: {error}");
                Err(error.to_string())
            }
        };
        Some((index, preview))
    }
}

impl Drop for Rendering {
    fn drop(&mut self) {
        self.cancel.store(true, Ordering::Relaxed);
    }
}
