//! The XMP that points into the picture: the regions of faces, and a panorama's sizes.
//!
//! It follows the turn to upright and a change of size. After any other change of geometry it is left out.

use super::xmp::{Value, Xmp};

/// The Metadata Working Group's regions, which most programs write. They refer to the pixels as they are stored.
const REGIONS: &str = "mwg-rs:Regions";
/// Other kinds of region. These are kept only where no pixel has moved.
const OTHER_REGIONS: [&str; 3] = ["MP:RegionInfo", "acdsee-rs:Regions", "Iptc4xmpExt:ImageRegion"];
const PANORAMA_WIDTHS: [&str; 5] = [
    "GPano:FullPanoWidthPixels",
    "GPano:CroppedAreaImageWidthPixels",
    "GPano:CroppedAreaLeftPixels",
    "GPano:LargestValidInteriorRectWidth",
    "GPano:LargestValidInteriorRectLeft",
];
const PANORAMA_HEIGHTS: [&str; 5] = [
    "GPano:FullPanoHeightPixels",
    "GPano:CroppedAreaImageHeightPixels",
    "GPano:CroppedAreaTopPixels",
    "GPano:LargestValidInteriorRectHeight",
    "GPano:LargestValidInteriorRectTop",
];

/// What an edit did to the photo's frame.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Framing {
    /// The export shows the whole upright photo, at any size.
    Whole,
    /// It was cropped, turned, flipped, padded or warped.
    Changed,
}

/// The way from the stored pixels to the exported ones.
#[derive(Clone, Copy)]
pub struct Geometry {
    pub framing: Framing,
    /// As EXIF numbers it.
    pub orientation: u64,
    pub upright_size: [f64; 2],
    pub export_size: [f64; 2],
}

impl Geometry {
    pub fn swaps_sides(self) -> bool {
        self.orientation >= 5
    }

    /// Takes and gives fractions of the width and the height.
    fn turn_point(self, x: f64, y: f64) -> [f64; 2] {
        match self.orientation {
            2 => [1.0 - x, y],
            3 => [1.0 - x, 1.0 - y],
            4 => [x, 1.0 - y],
            5 => [y, x],
            6 => [1.0 - y, x],
            7 => [1.0 - y, 1.0 - x],
            8 => [y, 1.0 - x],
            _ => [x, y],
        }
    }
}

/// Moves what can be moved and removes the rest, with a sentence in `notes` for each kind that went.
pub fn follow(xmp: &mut Xmp, geometry: Geometry, notes: &mut Vec<String>) {
    let is_whole = geometry.framing == Framing::Whole;
    let is_unturned = is_whole && geometry.orientation == 1;
    let is_unmoved = is_unturned && geometry.export_size == geometry.upright_size;

    let followed = is_whole && xmp.get_mut(REGIONS).and_then(|regions| move_regions(regions, geometry)).is_some();
    if !is_unmoved && xmp.remove(|name| OTHER_REGIONS.contains(&name) || (name == REGIONS && !followed)) {
        notes.push("Regions, such as those of faces, no longer match the picture and were left out.".to_owned());
    }
    if is_unturned {
        scale_panorama(xmp, geometry);
    } else if xmp.remove(|name| name.starts_with("GPano:")) {
        notes.push("The panorama's sizes no longer match the picture and were left out.".to_owned());
    }
}

fn move_regions(regions: &mut Value, geometry: Geometry) -> Option<()> {
    if let Some(size) = regions.field_mut("mwg-rs:AppliedToDimensions") {
        let aspect = size.field("stDim:w")?.number()? / size.field("stDim:h")?.number()?;
        let upright_aspect = if geometry.swaps_sides() { 1.0 / aspect } else { aspect };
        let [width, height] = geometry.upright_size;
        // Otherwise they were drawn on another crop or turn than the stored one.
        let is_same_shape = (upright_aspect * height / width - 1.0).abs() < 0.01;
        if !is_same_shape {
            return None;
        }
        *size.field_mut("stDim:w")? = Value::plain(geometry.export_size[0]);
        *size.field_mut("stDim:h")? = Value::plain(geometry.export_size[1]);
    }
    for region in regions.field_mut("mwg-rs:RegionList")?.items_mut()? {
        let area = region.field_mut("mwg-rs:Area")?;
        if area.field("stArea:unit").and_then(Value::text).is_some_and(|unit| unit != "normalized") {
            return None;
        }
        if geometry.orientation != 1 {
            turn_area(area, geometry)?;
            // These hold the angles of a face.
            region.retain(&|name| !matches!(name, "mwg-rs:Extensions" | "mwg-rs:Rotation"), &|_| true);
        }
    }
    Some(())
}

/// An area is a centre, and for a rectangle a width and a height.
fn turn_area(area: &mut Value, geometry: Geometry) -> Option<()> {
    let centre = geometry.turn_point(area.field("stArea:x")?.number()?, area.field("stArea:y")?.number()?);
    let [x, y] = centre.map(|fraction| Value::plain((fraction * 1e6).round() / 1e6));
    *area.field_mut("stArea:x")? = x;
    *area.field_mut("stArea:y")? = y;
    if geometry.swaps_sides()
        && let Some(width) = area.field("stArea:w").cloned()
    {
        let height = std::mem::replace(area.field_mut("stArea:h")?, width);
        *area.field_mut("stArea:w")? = height;
    }
    Some(())
}

fn scale_panorama(xmp: &mut Xmp, geometry: Geometry) {
    for (axis, names) in [PANORAMA_WIDTHS, PANORAMA_HEIGHTS].into_iter().enumerate() {
        let scale = geometry.export_size[axis] / geometry.upright_size[axis];
        for name in names {
            if let Some(value) = xmp.get_mut(name)
                && let Some(pixels) = value.number()
            {
                *value = Value::plain((pixels * scale).round());
            }
        }
    }
}
