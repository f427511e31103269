//! Lensfun's data: which lens took a photo, and what is measured about it.
//!
//! [`Database`] reads the XML files. [`Database::identify`] finds a photo's lens in them, and [`Lens::measured_at`]
//! gives that lens's coefficients for one focal length and aperture.

mod brand;
mod calibration;
mod camera;
mod camera_search;
mod database;
mod matching;
mod name;
#[cfg(test)]
mod tests;
mod xml;

pub use calibration::{Measured, Setting};
pub use database::{Database, Lens};
pub use matching::Match;
