//! The system's file dialog. All of this blocks, so it runs in the background.

use std::path::{Path, PathBuf};

use crate::ui::action::PathPurpose;

#[derive(Clone, Default)]
pub struct SystemDialog(rfd::FileDialog);

impl SystemDialog {
    /// A dialog without a parent can get lost behind the window, which then seems to ignore Open.
    pub fn in_front_of(window: &eframe::CreationContext<'_>) -> Self {
        Self(rfd::FileDialog::new().set_parent(window))
    }

    /// `None` if the user cancelled.
    pub fn ask(self, purpose: &PathPurpose, folder: &Path) -> Option<PathBuf> {
        let mut dialog = self.0.set_title(purpose.title()).set_directory(folder);
        if cfg!(target_os = "linux") {
            // zenity starts in a folder only if that is given as the file's name. A portal ignores it when opening.
            dialog = dialog.set_file_name(folder.join("").to_string_lossy());
        }
        if purpose.wants_folder() {
            return dialog.pick_folder();
        }
        // Portals match case, and cameras write upper case.
        let extensions: Vec<String> =
            purpose.extensions().iter().flat_map(|name| [name.to_string(), name.to_uppercase()]).collect();
        let dialog = dialog.add_filter("Supported files", &extensions).add_filter("All files", &["*"]);
        match purpose.new_name() {
            Some(name) => dialog.set_file_name(name).save_file(),
            None => dialog.pick_file(),
        }
    }
}

/// rfd needs a desktop portal or zenity. With neither it answers as if the user had cancelled, so ask first.
#[cfg(target_os = "linux")]
pub fn is_available() -> bool {
    let has_zenity = || std::process::Command::new("zenity").arg("--version").output().is_ok();
    portal_version().is_ok() || has_zenity()
}

#[cfg(not(target_os = "linux"))]
pub fn is_available() -> bool {
    true
}

/// A portal has this property only if one of its back ends can choose files.
#[cfg(target_os = "linux")]
fn portal_version() -> zbus::Result<u32> {
    let bus = zbus::blocking::Connection::session()?;
    let file_chooser = zbus::blocking::Proxy::new(
        &bus,
        "org.freedesktop.portal.Desktop",
        "/org/freedesktop/portal/desktop",
        "org.freedesktop.portal.FileChooser",
    )?;
    file_chooser.get_property("version")
}
