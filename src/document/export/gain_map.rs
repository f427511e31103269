//! Whether an export gets a gain map, and what the user is told when it does not.

use crate::io::{Format, GainMap, GainMapChoice, Raster, Source};
use crate::plan::GainPicture;
use crate::recipe::GainOrigin;

/// What to render a map from, if one is to be written.
pub fn origin(source: &Source, choice: GainMapChoice, format: Format, notes: &mut Vec<String>) -> Option<GainOrigin> {
    let is_wanted = match choice {
        GainMapChoice::Keep => source.gain_map.is_some(),
        GainMapChoice::None => false,
        GainMapChoice::Make => true,
    };
    if !is_wanted {
        return None;
    }
    if !format.has_gain_map() {
        let name = format.name();
        notes.push(format!("The {name} file has no HDR gain map, because Darkslide writes one only in a JPEG."));
        return None;
    }
    Some(source.gain_map.as_ref().map_or(GainOrigin::Highlights, |map| GainOrigin::Map(GainPicture::new(map))))
}

/// The map for the file, from the rendered `stops`.
pub fn from_stops(stops: &Raster, source: &Source, notes: &mut Vec<String>) -> Option<GainMap> {
    if let Some(map) = &source.gain_map {
        return Some(map.edited(stops));
    }
    let made = GainMap::made(stops);
    if made.is_none() {
        notes.push(
            "No HDR gain map was made, because nothing in the photo is brighter than the JPEG shows it.".to_owned(),
        );
    }
    made
}
