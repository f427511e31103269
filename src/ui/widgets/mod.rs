//! The look of the window, and the small pieces that many panels use. Nothing here knows of photos or actions.

pub mod icon;
pub mod keys;
pub mod rows;
pub mod search;
pub mod text;
pub mod theme;
