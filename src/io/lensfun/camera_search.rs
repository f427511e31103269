//! Finds a photo's camera, for its mount and the size of its sensor.

use super::brand;
use super::camera::{Camera, is_fixed, words};
use super::database::Database;
use crate::io::Shot;

/// A full-frame camera in its APS-C mode reports a crop factor that is larger by this much.
const CROP_MODE: std::ops::Range<f64> = 1.15..1.7;
/// And so does a compact camera or a phone that keeps only the middle of its sensor, in a RAW too.
const DIGITAL_ZOOM: std::ops::Range<f64> = 1.15..10.0;

impl Database {
    fn cameras_by(&self, shot: &Shot) -> impl Iterator<Item = &Camera> {
        let maker = brand::of_company(&shot.make);
        self.cameras.iter().filter(move |camera| camera.maker == maker)
    }

    /// The entries under the photo's model, that for the photo's shape first.
    pub(super) fn cameras(&self, shot: &Shot) -> Vec<&Camera> {
        let model = words(&shot.model).concat();
        let is_it = |camera: &&Camera| camera.models.iter().any(|words| words.concat() == model);
        let mut found: Vec<&Camera> = self.cameras_by(shot).filter(is_it).collect();
        let misfit = |camera: &Camera| camera.aspect.map_or(0.1, |aspect| (aspect - shot.aspect).abs());
        found.sort_by(|a, b| misfit(a).total_cmp(&misfit(b)));
        found
    }

    /// The photo's camera, or else the one that it succeeds: an `EOS R6 Mark III` has the mount and the size of sensor of
    /// an `EOS R6`. A fixed lens may have changed, so that is never inherited.
    pub(super) fn camera_or_forerunner(&self, shot: &Shot) -> Option<&Camera> {
        let model = words(&shot.model);
        let is_forerunner = |camera: &&Camera| {
            !is_fixed(&camera.mount)
                && model.split_last().is_some_and(|(_, stem)| camera.models.iter().any(|words| words == stem))
        };
        self.cameras(shot).first().copied().or_else(|| self.cameras_by(shot).find(is_forerunner))
    }

    /// The crop factor of the photo's frame, from the database or else from the metadata.
    pub fn crop_factor(&self, shot: &Shot) -> Option<f64> {
        let Some(camera) = self.camera_or_forerunner(shot) else { return shot.crop_factor };
        let stated = shot.crop_factor.unwrap_or(camera.crop_factor);
        let zoom = stated / camera.crop_factor;
        let is_in_crop_mode = camera.crop_factor < 1.1 && CROP_MODE.contains(&zoom);
        let is_zoomed_digitally = is_fixed(&camera.mount) && DIGITAL_ZOOM.contains(&zoom);
        Some(if is_in_crop_mode || is_zoomed_digitally { stated } else { camera.crop_factor })
    }
}
