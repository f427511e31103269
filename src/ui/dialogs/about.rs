//! The version and the licence, and where to read more.

use crate::ui::widgets::{keys, theme};
use egui::Context;

/// Returns whether it stays open.
pub fn show(ctx: &Context) -> bool {
    let modal = theme::dialog("about").show(ctx, |ui| {
        ui.set_width(theme::DIALOG_WIDTH);
        ui.heading(concat!("Darkslide ", env!("CARGO_PKG_VERSION")));
        ui.label(concat!(env!("CARGO_PKG_DESCRIPTION"), "."));
        ui.add_space(theme::GAP);
        ui.label("The manual is in the source's docs folder. The Debian package has it in /usr/share/doc/darkslide.");
        ui.add_space(theme::GAP);
        let raw = if cfg!(feature = "raw") { " Camera RAW is decoded by rawler, under the LGPL-2.1." } else { "" };
        ui.weak(format!("Licence: {}.{raw}", env!("CARGO_PKG_LICENSE")));
        theme::from_right(ui, |ui| keys::accept_button(ui, "Close", true))
    });
    !modal.inner && !modal.should_close()
}
