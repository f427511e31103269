//! A photo's metadata in a photographer's words.

use super::exif::{self, BIAS, EXPOSURE_TIME, Exif, F_NUMBER, FOCAL_LENGTH};
use super::{Metadata, text};
use crate::io::ifd::{Directory, tag};

const PROGRAM: u16 = 0x8822;
const METERING: u16 = 0x9207;
const FLASH: u16 = 0x9209;
const FOCAL_LENGTH_35: u16 = 0xA405;
/// Each follows the tag of its hemisphere's letter.
const LATITUDE: u16 = 2;
const LONGITUDE: u16 = 4;

/// By their numbers, from 1.
const PROGRAMS: [&str; 8] =
    ["Manual", "Program", "Aperture priority", "Shutter priority", "Creative", "Action", "Portrait", "Landscape"];
const METERINGS: [&str; 6] = ["Average", "Centre-weighted", "Spot", "Multi-spot", "Matrix", "Partial"];

impl Metadata {
    pub fn iso(&self) -> Option<u64> {
        self.exif.as_ref()?.iso()
    }

    /// A label and a value for each fact that the file states. No value has a control character.
    pub fn details(&self) -> Vec<(&'static str, String)> {
        let exif = self.exif.as_ref();
        let none = Directory::default();
        let photo = exif.and_then(Exif::photo).unwrap_or(&none);
        let ratio = |tag| photo.ratios(tag).first().copied();
        let positive = |tag| ratio(tag).filter(|&value| value > 0.0);
        let count = |tag| photo.number(tag).filter(|&count| count > 0);
        let named = |tag, names: &[&str]| Some(names.get(count(tag)? as usize - 1)?.to_string());
        let equivalent = count(FOCAL_LENGTH_35).map(|mm| format!(" ({mm} mm on full frame)")).unwrap_or_default();
        let (date_label, date) = match self.taken() {
            Some(taken) => ("Taken", Some(taken)),
            None => ("Modified", self.modified()),
        };
        let rows = [
            ("Camera", self.camera()),
            ("Lens", self.lens()),
            ("Focal length", positive(FOCAL_LENGTH).map(|mm| format!("{} mm{equivalent}", tenths(mm)))),
            ("Aperture", positive(F_NUMBER).map(|number| format!("f/{}", tenths(number)))),
            ("Shutter", positive(EXPOSURE_TIME).map(shutter)),
            ("ISO", self.iso().map(|iso| iso.to_string())),
            ("Compensation", ratio(BIAS).filter(|&ev| ev != 0.0).map(|ev| format!("{:+} EV", tenths(ev)))),
            ("Mode", named(PROGRAM, &PROGRAMS)),
            ("Metering", named(METERING, &METERINGS)),
            ("Flash", photo.number(FLASH).map(|bits| if bits & 1 == 1 { "Fired" } else { "Did not fire" }.to_owned())),
            (date_label, date.map(|date| date.joined_by(' '))),
            ("Place", exif.and_then(|exif| place(exif.main.children.get(&tag::GPS)?))),
            ("Caption", self.text(exif::DESCRIPTION, &["dc:description"])),
            ("Artist", self.text(exif::ARTIST, &["dc:creator"])),
            ("Copyright", self.text(exif::COPYRIGHT, &["dc:rights"])),
        ];
        rows.into_iter().filter_map(|(label, value)| Some((label, text::for_display(&value?)))).collect()
    }

    /// The lens's name, or else its focal lengths and apertures.
    pub fn lens(&self) -> Option<String> {
        let name = self.text(exif::LENS_MODEL, &["exifEX:LensModel", "aux:Lens"]);
        name.or_else(|| Some(self.exif.as_ref()?.lens_range()?.to_string()))
    }

    pub fn camera(&self) -> Option<String> {
        match (self.text(tag::MAKE, &["tiff:Make"]), self.text(tag::MODEL, &["tiff:Model"])) {
            (Some(make), Some(model)) => {
                // Many models repeat the maker's name.
                let repeats = model.to_lowercase().starts_with(make.to_lowercase().split(' ').next()?);
                Some(if repeats { model } else { format!("{make} {model}") })
            }
            (make, model) => model.or(make),
        }
    }

    /// From EXIF, or else from the first of the XMP `properties` that is there.
    pub(super) fn text(&self, tag: u16, properties: &[&str]) -> Option<String> {
        let in_exif = self.exif.as_ref().and_then(|exif| exif.text(tag));
        in_exif.or_else(|| properties.iter().find_map(|name| self.xmp.text(name)).map(str::to_owned))
    }
}

fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

fn shutter(seconds: f64) -> String {
    if seconds < 0.3 { format!("1/{} s", (1.0 / seconds).round()) } else { format!("{} s", tenths(seconds)) }
}

fn place(gps: &Directory) -> Option<String> {
    Some(format!("{}, {}", coordinate(gps, LATITUDE)?, coordinate(gps, LONGITUDE)?))
}

fn coordinate(gps: &Directory, tag: u16) -> Option<String> {
    let parts = gps.ratios(tag);
    let hemisphere = text::decode_field(gps.bytes(tag - 1)?);
    if parts.is_empty() || hemisphere.is_empty() {
        return None;
    }
    let degrees: f64 = parts.iter().zip([1.0, 60.0, 3600.0]).map(|(part, per_degree)| part / per_degree).sum();
    Some(format!("{degrees:.5}° {hemisphere}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::io::ifd::kind;

    #[test]
    fn the_cameras_numbers_read_as_a_photographer_writes_them() {
        let mut main = Directory::default();
        let mut photo = Directory::default();
        let mut gps = Directory::default();
        main.set_bytes(tag::MAKE, kind::ASCII, b"NIKON CORPORATION\0");
        main.set_bytes(tag::MODEL, 2, b"NIKON D70\x1b \0junk");
        photo.set(EXPOSURE_TIME, kind::RATIONAL, &[10, 2500]);
        photo.set(F_NUMBER, kind::RATIONAL, &[28, 10]);
        photo.set(FOCAL_LENGTH, kind::RATIONAL, &[50, 0]);
        photo.set(BIAS, 10, &[u64::from(-2i32 as u32), 3]);
        photo.set(PROGRAM, kind::SHORT, &[99]);
        photo.set_bytes(exif::DATE_TAKEN, 2, b"2008:05:30 15:56:01\0");
        for (tag, letter) in [LATITUDE, LONGITUDE].into_iter().zip([b"S\0", b"E\0"]) {
            gps.set_bytes(tag - 1, 2, letter);
            gps.set(tag, kind::RATIONAL, &[10, 1, 30, 1, 36, 1]);
        }
        let exif = Some(Exif::from_directories(main, photo, Some(gps), false));
        let rows = Metadata { exif, ..Metadata::default() }.details();
        assert_eq!(
            rows.iter().map(|(_, value)| value).collect::<Vec<_>>(),
            ["NIKON D70", "f/2.8", "1/250 s", "-0.7 EV", "2008-05-30 15:56:01", "10.51000° S, 10.51000° E"]
        );
    }
}
