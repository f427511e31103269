//! Copying and pasting: edits, files and pictures, through the system's clipboard.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{ColorImage, Context, Event, Key, ViewportCommand};
use url::Url;

use super::action::Action;
use super::notices::Notices;
use super::task::Task;
use crate::document::Clip;
use crate::filters::Registry;
use crate::io::Depth;
use crate::pipeline::{Edit, Export, Jobs};
use crate::plan::OutputTarget;

/// What the user has pasted.
#[derive(Debug, PartialEq)]
pub enum Pasted {
    Text(String),
    Pixels(Arc<ColorImage>),
    /// Nothing that egui reads, such as files that Explorer has copied.
    Other,
}

#[derive(Default)]
pub struct CopyPaste {
    /// The steps that were copied last in this window.
    pub copied: Option<Clip>,
    /// The V key is down, and its press has arrived, as a key or as a paste.
    has_seen_press: bool,
    /// When the menu asked for the clipboard. egui brings it in the next frame.
    asked_in_frame: Option<u64>,
    reading_files: Option<Task<Result<Vec<PathBuf>, arboard::Error>>>,
}

impl CopyPaste {
    /// The steps also go to the system's clipboard, for another window.
    pub fn copy(&mut self, ctx: &Context, clip: Clip, notices: &mut Notices) {
        let count = clip.steps().len();
        let steps = format!("{count} step{}", if count == 1 { "" } else { "s" });
        notices.tell(match clip.is_look() {
            true => format!("Copied the look, {steps}. Crops, healed spots and masks stay with their photos."),
            false => format!("Copied {steps}."),
        });
        ctx.copy_text(String::from_utf8_lossy(&clip.to_json(Path::new(Clip::NO_FOLDER))).into_owned());
        self.copied = Some(clip);
    }

    pub fn ask_for_clipboard(&mut self, ctx: &Context) {
        ctx.send_viewport_cmd(ViewportCommand::RequestPaste);
        self.asked_in_frame = Some(ctx.cumulative_frame_nr());
    }

    /// Call it in every frame, because it follows the V key. When the clipboard holds neither text nor pixels, egui
    /// swallows the press of Ctrl+V, and a release without a press is the only sign of it.
    pub fn take_pasted(&mut self, ctx: &Context) -> Option<Pasted> {
        let is_answer = self.asked_in_frame.take_if(|frame| *frame < ctx.cumulative_frame_nr()).is_some();
        let mut pasted = is_answer.then_some(Pasted::Other);
        for event in ctx.input(|input| input.raw.events.clone()) {
            match event {
                Event::Paste(text) => {
                    pasted = Some(Pasted::Text(text));
                    self.has_seen_press = !is_answer;
                }
                Event::PasteImage(image) => {
                    pasted = Some(Pasted::Pixels(image));
                    self.has_seen_press = !is_answer;
                }
                Event::Key { key: Key::V, pressed, .. } => {
                    if !pressed && !self.has_seen_press {
                        pasted = Some(Pasted::Other);
                    }
                    self.has_seen_press = pressed;
                }
                _ => {}
            }
        }
        pasted
    }

    pub fn paste(&mut self, ctx: &Context, pasted: Pasted, registry: &Registry, actions: &mut Vec<Action>) {
        match pasted {
            Pasted::Pixels(image) => actions.push(Action::OpenPixels(image)),
            Pasted::Text(text) if let Some(action) = pasted_text(&text, registry) => actions.push(action),
            // Finder's text is only the files' names.
            Pasted::Text(_) | Pasted::Other => {
                self.reading_files = Some(Task::start(ctx, || arboard::Clipboard::new()?.get().file_list()));
            }
        }
    }

    pub fn poll(&mut self, actions: &mut Vec<Action>) {
        match Task::finished(&mut self.reading_files) {
            Some(Ok(files)) if !files.is_empty() => actions.push(Action::Open(files)),
            Some(Ok(_) | Err(arboard::Error::ContentNotAvailable)) => {
                actions.push(Action::Fail("The clipboard holds no image, no file and no edit.".into()));
            }
            Some(Err(error)) => actions.push(Action::Fail(format!("cannot paste: {}", clipboard_problem(&error)))),
            None => {}
        }
    }
}

fn clipboard_problem(error: &arboard::Error) -> String {
    if std::env::var_os("WAYLAND_DISPLAY").is_some() {
        format!("on Wayland, pictures need Xwayland or a compositor with the data-control protocol ({error})")
    } else {
        error.to_string()
    }
}

/// The text may be an edit that a window has copied, or files that a file manager has, one on each line.
fn pasted_text(text: &str, registry: &Registry) -> Option<Action> {
    if text.trim_start().starts_with('{') {
        return Some(match Clip::from_json(text.as_bytes(), Path::new(Clip::NO_FOLDER), registry) {
            Ok(clip) => Action::Paste(clip, "Paste".to_owned()),
            Err(problem) => Action::Fail(format!("cannot paste the clipboard's text as an edit: {problem}")),
        });
    }
    let paths: Vec<PathBuf> = text.lines().filter_map(pasted_path).collect();
    if paths.is_empty() { None } else { Some(Action::Open(paths)) }
}

/// The file that a whole path or a `file://` address names.
fn pasted_path(line: &str) -> Option<PathBuf> {
    let line = line.trim().trim_matches('"');
    if Path::new(line).is_absolute() {
        return Some(line.into());
    }
    let address = Url::parse(line).ok().filter(|address| address.scheme() == "file")?;
    address.to_file_path().ok()
}

/// The full-size export, in 8-bit sRGB. It bypasses egui, which would encode the picture on the window's thread.
pub fn copy_picture(edit: Edit, dither: bool, jobs: &Jobs) -> Result<String, String> {
    let failed = |problem: &dyn std::fmt::Display| format!("cannot copy the picture: {problem}");
    let size = edit.outcome().map_err(|error| failed(&error))?.full;
    let mut target = OutputTarget::rgba(Depth::U8);
    target.color.dither = dither;
    let export = Export::new(edit, target, size).map_err(|error| failed(&error))?;
    let export = jobs.export(export, Default::default(), |_| {}).map_err(|error| failed(&error))?;
    let (raster, _) = export.finish();
    let image = arboard::ImageData {
        width: size.width as usize,
        height: size.height as usize,
        bytes: raster.samples.bytes().into(),
    };
    let copied = arboard::Clipboard::new().and_then(|mut clipboard| clipboard.set_image(image));
    copied.map_err(|error| failed(&clipboard_problem(&error)))?;
    Ok(format!("Copied the picture, {size}."))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame(ctx: &Context, events: Vec<Event>, mut work: impl FnMut()) {
        ctx.run_ui(egui::RawInput { events, ..Default::default() }, |_| work()).drop_without_applying_deltas();
    }

    #[test]
    fn each_paste_is_noticed_once_even_if_egui_brings_nothing() {
        let ctx = Context::default();
        let mut copy_paste = CopyPaste::default();
        let v = |pressed| Event::Key {
            key: Key::V,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers: Default::default(),
        };
        let text = || Event::Paste("text".to_owned());
        let pasted_text = || Some(Pasted::Text("text".to_owned()));
        for (after_menu, events, expected) in [
            (false, vec![v(true), v(false)], None),
            (false, vec![v(false)], Some(Pasted::Other)),
            (false, vec![text()], pasted_text()),
            (false, vec![v(false)], None),
            (true, vec![], Some(Pasted::Other)),
            (true, vec![text()], pasted_text()),
            (false, vec![v(false)], Some(Pasted::Other)),
            (false, vec![], None),
        ] {
            if after_menu {
                frame(&ctx, Vec::new(), || copy_paste.ask_for_clipboard(&ctx));
            }
            frame(&ctx, events.clone(), || assert_eq!(copy_paste.take_pasted(&ctx), expected, "{events:?}"));
        }
    }

    #[cfg(windows)]
    #[test]
    fn a_path_as_explorer_copies_it_names_its_file() {
        for line in [r#""C:\a b\é.jpg""#, "file:///C:/a%20b/%C3%A9.jpg"] {
            assert_eq!(pasted_path(line), Some(PathBuf::from(r"C:\a b\é.jpg")));
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_pasted_address_names_its_file_byte_for_byte() {
        use std::os::unix::ffi::OsStrExt;

        let path = |bytes: &[u8]| Some(PathBuf::from(std::ffi::OsStr::from_bytes(bytes)));
        assert_eq!(pasted_path("file:///a%20b/%C3%A9.jpg"), path("/a b/é.jpg".as_bytes()));
        assert_eq!(pasted_path("file://localhost/a.jpg"), path(b"/a.jpg"));
        assert_eq!(pasted_path("file:///latin-%E9.jpg"), path(b"/latin-\xe9.jpg"));
        assert_eq!(pasted_path(" \"/100%20.jpg\" "), path(b"/100%20.jpg"));
        for line in ["copy", "a.jpg", "https://localhost/a.jpg", "file://elsewhere/a.jpg"] {
            assert_eq!(pasted_path(line), None, "{line}");
        }
    }
}
