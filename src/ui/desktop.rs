//! What differs between the desktops that the window opens on.

use eframe::CreationContext;

/// The library behind the window does not receive dropped files on Wayland.
#[cfg(target_os = "linux")]
pub fn takes_dropped_files(window: &CreationContext<'_>) -> bool {
    use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};

    !window.display_handle().is_ok_and(|display| matches!(display.as_raw(), RawDisplayHandle::Wayland(_)))
}

#[cfg(not(target_os = "linux"))]
pub fn takes_dropped_files(_: &CreationContext<'_>) -> bool {
    true
}

/// Says why the editor could not start, to a user who has no terminal.
#[cfg(windows)]
pub fn show_failure(message: &str) {
    let dialog = rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error).set_title("Darkslide");
    dialog.set_description(super::widgets::text::sentence(message)).show();
}

/// Opens the system's file manager. Returns what to tell the user.
pub fn show_folder(folder: &std::path::Path) -> Result<String, String> {
    let shown = folder.display();
    opener::open(folder).map_err(|error| format!("cannot show {shown}: {error}"))?;
    Ok(format!("Asked the file manager to show {shown}."))
}
