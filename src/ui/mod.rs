//! The window. Data flows one way: a panel gets a read-only view of what it shows and its own state, and returns
//! [`Action`](action::Action)s. Only `shell` sees all of the state, and only it acts.
//!
//! Imports point down this table.
//!
//! | Module | Its job |
//! |---|---|
//! | `shell` | Holds the state, lays out the panels, and applies their actions |
//! | `dialogs`, `side`, `status`, `welcome` | The dialogs, the right panel, the status bar and the empty window |
//! | `develop`, `compare` | Editing one photo, and several versions of it side by side |
//! | `export`, `files`, `copy_paste` | Exports, asking for a path, and the clipboard |
//! | `library` | The folder: the grid, the filmstrip, opening photos, and changes to many at once |
//! | `kernels`, `profiler`, `viewer` | The user's kernels, what each kernel costs, and the rendered pictures |
//! | `pane`, `rendering`, `screen` | Pictures beside the canvas's, and where any picture lies in the window |
//! | `commands`, `settings` | Menus and shortcuts, and what is remembered between starts |
//! | `action` | All that a panel can ask for, as plain data |
//! | `desktop`, `notices`, `task`, `widgets` | What differs between systems, messages, background work, and the look |

mod action;
mod commands;
mod compare;
mod copy_paste;
mod desktop;
mod develop;
mod dialogs;
mod driver_watch;
mod export;
mod files;
mod kernels;
mod library;
mod notices;
mod pane;
mod profiler;
mod rendering;
mod screen;
mod settings;
mod shell;
mod side;
mod status;
mod task;
#[cfg(test)]
mod tests;
mod viewer;
mod welcome;
mod widgets;

#[cfg(windows)]
pub use desktop::show_failure;
pub use shell::{Startup, run};
