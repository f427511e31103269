//! Reading the display's ICC profile in the background.

use std::path::PathBuf;

use egui::Context;

use crate::io::ColorSpace;
use crate::plan::OutputColor;
use crate::ui::task::Task;

pub struct DisplayProfile {
    /// Without one, the display is taken to be sRGB.
    pub file: Option<PathBuf>,
    /// The transform to the display's colours.
    pub color: OutputColor,
}

#[derive(Default)]
pub struct DisplayLoader(Option<Task<Result<DisplayProfile, String>>>);

impl DisplayLoader {
    pub fn load(&mut self, ctx: &Context, file: Option<PathBuf>) {
        self.0 = Some(Task::start(ctx, move || {
            let color = match &file {
                Some(file) => OutputColor::new(&ColorSpace::from_icc_file(file).map_err(|error| error.to_string())?),
                None => OutputColor::default(),
            };
            Ok(DisplayProfile { file, color })
        }));
    }

    pub fn poll(&mut self) -> Option<Result<DisplayProfile, String>> {
        Task::finished(&mut self.0)
    }
}
