//! What comes from the system's clipboard, and the picture that goes to it.

use std::path::{Path, PathBuf};

use super::action::Action;
use crate::document::Clip;
use crate::io::{Depth, Raster, Samples};
use crate::pipeline::{Edit, Errands, Export};
use crate::plan::Target;

/// An edit that a window has copied, or files, which file managers copy as lines of paths or `file://` addresses.
pub fn pasted(text: &str) -> Action {
    if text.trim_start().starts_with('{') {
        return match Clip::from_json(text.as_bytes(), Path::new(Clip::NO_FOLDER)) {
            Ok(clip) => Action::Paste(clip, "Paste".to_owned()),
            Err(problem) => Action::Fail(format!("cannot paste the clipboard's text as an edit: {problem}")),
        };
    }
    let path = |line: &str| match line.strip_prefix("file://") {
        Some(address) => PathBuf::from(&*percent_encoding::percent_decode_str(address).decode_utf8_lossy()),
        None => PathBuf::from(line),
    };
    let paths: Vec<PathBuf> =
        text.lines().map(|line| path(line.trim().trim_matches('"'))).filter(|path| path.is_absolute()).collect();
    if paths.is_empty() {
        Action::Fail("The clipboard holds no image, no path of one, and no edit.".into())
    } else {
        Action::Open(paths)
    }
}

pub fn raster(image: &egui::ColorImage) -> Raster {
    let samples = Samples::U8(image.pixels().iter().flat_map(|pixel| pixel.to_srgba_unmultiplied()).collect());
    Raster { width: image.width() as u32, height: image.height() as u32, channels: 4, samples }
}

/// The full-size export, in 8-bit sRGB. It bypasses egui, which would encode the picture on the window's thread.
pub fn copy_picture(edit: Edit, errands: &Errands) -> Result<String, String> {
    let failed = |problem: String| format!("cannot copy the picture: {problem}");
    let render = || {
        let (photo, size) = (edit.picture.key, edit.outcome()?.full);
        let export = Export::new(edit, Target::rgba(Depth::U8), size)?;
        errands.export(photo, export, Default::default(), |_| {}).map(|export| (export.finish().0, size))
    };
    let (raster, size) = render().map_err(|error| failed(error.to_string()))?;
    let (width, height) = (size.width as usize, size.height as usize);
    let image = arboard::ImageData { width, height, bytes: raster.samples.bytes().into() };
    let copied = arboard::Clipboard::new().and_then(|mut clipboard| clipboard.set_image(image));
    copied.map(|()| format!("Copied the picture, {size}.")).map_err(|error| failed(error.to_string()))
}
