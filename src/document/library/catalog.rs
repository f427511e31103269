//! What is known of a photo without decoding it, to show, sort and find it by.

use std::path::Path;
use std::time::SystemTime;

use crate::document::{lightroom, sidecar};
use crate::io::{self, Tags, probe, xmp_file};
use crate::recipe::{Sidecar, Variant};

#[derive(Clone, Debug, Default)]
pub struct FileFacts {
    /// When it was taken, or else when its file was written, in seconds since 1970.
    pub seconds: f64,
    /// As `YYYY-MM-DD`, and empty if the photo does not say.
    pub day: String,
    pub camera: String,
    pub lens: String,
    /// What the camera and other programs have said, in the file or beside it.
    pub foreign: Tags,
    pub has_lightroom_edit: bool,
    pub edited_at: Option<SystemTime>,
}

impl FileFacts {
    pub fn read(photo: &Path) -> Self {
        let metadata = probe::metadata(photo);
        let written = || io::stamp(photo)?.1?.duration_since(SystemTime::UNIX_EPOCH).ok();
        Self {
            seconds: metadata.seconds().unwrap_or_else(|| written().unwrap_or_default().as_secs_f64()),
            day: metadata.day().unwrap_or_default(),
            camera: metadata.camera().unwrap_or_default(),
            lens: metadata.lens().unwrap_or_default(),
            foreign: xmp_file::tags_beside(photo).or(&metadata.tags()),
            has_lightroom_edit: lightroom::Settings::of_photo(photo, &metadata).is_some(),
            edited_at: io::stamp(&sidecar::path(photo)).and_then(|(_, written)| written),
        }
    }
}

pub fn foreign_tags(photo: &Path) -> Tags {
    xmp_file::tags_beside(photo).or(&probe::metadata(photo).tags())
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Delivery {
    #[default]
    Never,
    UpToDate,
    /// It has changed since one of its exports.
    Outdated,
}

/// Of the photo itself, or of one of its virtual copies.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VariantFacts {
    pub copy: u32,
    pub own: Tags,
    pub has_edit: bool,
    pub delivery: Delivery,
}

impl VariantFacts {
    pub fn all_in(sidecar: &Sidecar) -> Vec<Self> {
        sidecar.variants().map(Self::of).collect()
    }

    fn of(variant: &Variant) -> Self {
        let delivery = if variant.exports.is_empty() {
            Delivery::Never
        } else {
            let now = variant.fingerprint();
            if variant.exports.iter().all(|export| export.edit == now) {
                Delivery::UpToDate
            } else {
                Delivery::Outdated
            }
        };
        Self { copy: variant.copy, own: variant.tags.clone(), has_edit: variant.recipe.is_some(), delivery }
    }
}
