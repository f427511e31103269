//! The ways to give a command: menus, buttons and shortcuts, and when each command can be given.

mod menus;
mod shortcuts;
mod state;
pub mod synonyms;
mod table;

pub use menus::{MenuBarView, button, checkbox, menu, menu_bar, recent_files, toggle};
pub use shortcuts::take_shortcuts;
pub use state::{CommandState, ComparisonKind};
pub use table::{FILTERS, KEYS_ONLY, MARK_UP, MENUS, ORDERS, all};
