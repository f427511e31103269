//! Copying and pasting: edits, files and pictures, through the system's clipboard.

use std::path::{Path, PathBuf};

use url::Url;

use super::action::Action;
use super::notices::Notices;
use crate::document::Clip;
use crate::filters::Registry;
use crate::io::Depth;
use crate::pipeline::{Edit, Export, Jobs};
use crate::plan::OutputTarget;

#[derive(Default)]
pub struct CopyPaste {
    /// The steps that were copied last in this window.
    pub copied: Option<Clip>,
}

impl CopyPaste {
    /// The steps also go to the system's clipboard, for another window.
    pub fn copy(&mut self, ctx: &egui::Context, clip: Clip, notices: &mut Notices) {
        let count = clip.steps().len();
        let steps = format!("{count} step{}", if count == 1 { "" } else { "s" });
        notices.tell(match clip.is_look() {
            true => format!("Copied the look, {steps}. Crops, healed spots and masks stay with their photos."),
            false => format!("Copied {steps}."),
        });
        ctx.copy_text(String::from_utf8_lossy(&clip.to_json(Path::new(Clip::NO_FOLDER))).into_owned());
        self.copied = Some(clip);
    }
}

/// The text is an edit that a window has copied, or files that a file manager has, one on each line.
pub fn pasted_text(text: &str, registry: &Registry) -> Action {
    if text.trim_start().starts_with('{') {
        return match Clip::from_json(text.as_bytes(), Path::new(Clip::NO_FOLDER), registry) {
            Ok(clip) => Action::Paste(clip, "Paste".to_owned()),
            Err(problem) => Action::Fail(format!("cannot paste the clipboard's text as an edit: {problem}")),
        };
    }
    let paths: Vec<PathBuf> = text.lines().filter_map(pasted_path).collect();
    if paths.is_empty() {
        Action::Fail("The clipboard holds no image, no path of one, and no edit.".into())
    } else {
        Action::Open(paths)
    }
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
pub fn copy_picture(edit: Edit, jobs: &Jobs) -> Result<String, String> {
    let failed = |problem: &dyn std::fmt::Display| format!("cannot copy the picture: {problem}");
    let size = edit.outcome().map_err(|error| failed(&error))?.full;
    let export = Export::new(edit, OutputTarget::rgba(Depth::U8), size).map_err(|error| failed(&error))?;
    let export = jobs.export(export, Default::default(), |_| {}).map_err(|error| failed(&error))?;
    let (raster, _) = export.finish();
    let image = arboard::ImageData {
        width: size.width as usize,
        height: size.height as usize,
        bytes: raster.samples.bytes().into(),
    };
    arboard::Clipboard::new().and_then(|mut clipboard| clipboard.set_image(image)).map_err(|error| failed(&error))?;
    Ok(format!("Copied the picture, {size}."))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::ffi::OsStrExt;

    use super::*;

    #[test]
    fn a_pasted_address_names_its_file_byte_for_byte() {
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
