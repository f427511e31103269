//! The camera's EXIF, in a photographer's words.

use super::Metadata;
use crate::io::ifd::{Directory, tag};

const DESCRIPTION: u16 = 270;
const ARTIST: u16 = 315;
const COPYRIGHT: u16 = 0x8298;
const EXPOSURE_TIME: u16 = 0x829A;
const F_NUMBER: u16 = 0x829D;
const PROGRAM: u16 = 0x8822;
const ISO: u16 = 0x8827;
const TAKEN: u16 = 0x9003;
const BIAS: u16 = 0x9204;
const METERING: u16 = 0x9207;
const FLASH: u16 = 0x9209;
const FOCAL_LENGTH: u16 = 0x920A;
const FOCAL_LENGTH_35: u16 = 0xA405;
const LENS: u16 = 0xA434;
/// Each follows the tag of its hemisphere's letter.
const COORDINATES: [u16; 2] = [2, 4];

/// By their numbers, from 1.
const PROGRAMS: [&str; 8] =
    ["Manual", "Program", "Aperture priority", "Shutter priority", "Creative", "Action", "Portrait", "Landscape"];
const METERINGS: [&str; 6] = ["Average", "Centre-weighted", "Spot", "Multi-spot", "Matrix", "Partial"];

impl Metadata {
    /// A label and a value for each fact that the file states.
    pub fn details(&self) -> Vec<(&'static str, String)> {
        let Some(main) = self.exif.as_ref().map(|exif| &exif.main) else { return Vec::new() };
        let none = Directory::default();
        let photo = main.children.get(&tag::EXIF).unwrap_or(&none);
        let ratio = |tag| photo.ratios(tag).first().copied();
        let positive = |tag| ratio(tag).filter(|&value| value > 0.0);
        let count = |tag| photo.number(tag).filter(|&count| count > 0);
        let named = |tag, names: &[&str]| Some(names.get(count(tag)? as usize - 1)?.to_string());
        let equivalent = count(FOCAL_LENGTH_35).map(|mm| format!(" ({mm} mm on full frame)")).unwrap_or_default();
        let rows = [
            ("Camera", camera(main)),
            ("Lens", text(photo, LENS)),
            ("Focal length", positive(FOCAL_LENGTH).map(|mm| format!("{} mm{equivalent}", tenths(mm)))),
            ("Aperture", positive(F_NUMBER).map(|number| format!("f/{}", tenths(number)))),
            ("Shutter", positive(EXPOSURE_TIME).map(shutter)),
            ("ISO", count(ISO).map(|iso| iso.to_string())),
            ("Compensation", ratio(BIAS).filter(|&ev| ev != 0.0).map(|ev| format!("{:+} EV", tenths(ev)))),
            ("Mode", named(PROGRAM, &PROGRAMS)),
            ("Metering", named(METERING, &METERINGS)),
            ("Flash", photo.number(FLASH).map(|bits| if bits & 1 == 1 { "Fired" } else { "Did not fire" }.to_owned())),
            ("Taken", self.taken().map(|(date, time)| format!("{date} {time}"))),
            ("Place", main.children.get(&tag::GPS).and_then(place)),
            ("Caption", text(main, DESCRIPTION)),
            ("Artist", text(main, ARTIST)),
            ("Copyright", text(main, COPYRIGHT)),
        ];
        rows.into_iter().filter_map(|(label, value)| Some((label, value?))).collect()
    }

    /// The date as `YYYY-MM-DD`, and the time, by the camera's clock.
    pub(in crate::io) fn taken(&self) -> Option<(String, String)> {
        let stamp = text(self.exif.as_ref()?.main.children.get(&tag::EXIF)?, TAKEN)?;
        let (date, time) = stamp.split_once(' ')?;
        let is_date = date.len() == 10 && date.chars().all(|c| c.is_ascii_digit() || c == ':' || c == '-');
        (is_date && !date.starts_with('0')).then(|| (date.replace(':', "-"), time.to_owned()))
    }
}

fn text(directory: &Directory, tag: u16) -> Option<String> {
    let bytes = directory.bytes(tag)?.split(|&byte| byte == 0).next()?;
    let line: String = String::from_utf8_lossy(bytes).chars().filter(|c| !c.is_control()).take(300).collect();
    Some(line.trim().to_owned()).filter(|line| !line.is_empty())
}

fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

fn shutter(seconds: f64) -> String {
    if seconds < 0.3 { format!("1/{} s", (1.0 / seconds).round()) } else { format!("{} s", tenths(seconds)) }
}

/// Many models repeat the maker's name.
fn camera(main: &Directory) -> Option<String> {
    let (make, model) = (text(main, tag::MAKE), text(main, tag::MODEL));
    let (Some(make), Some(model)) = (&make, &model) else { return model.or(make) };
    let repeats = model.to_lowercase().starts_with(make.to_lowercase().split(' ').next()?);
    Some(if repeats { model.clone() } else { format!("{make} {model}") })
}

fn place(gps: &Directory) -> Option<String> {
    let [latitude, longitude] = COORDINATES.map(|tag| {
        let parts = Some(gps.ratios(tag)).filter(|parts| !parts.is_empty())?;
        let degrees: f64 = parts.iter().zip([1.0, 60.0, 3600.0]).map(|(part, per_degree)| part / per_degree).sum();
        Some(format!("{degrees:.5}° {}", text(gps, tag - 1)?))
    });
    Some(format!("{}, {}", latitude?, longitude?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::io::ifd::kind;
    use crate::io::metadata::Exif;

    #[test]
    fn the_cameras_numbers_read_as_a_photographer_writes_them() {
        let [mut main, mut photo, mut gps] = [(); 3].map(|()| Directory::default());
        main.set_bytes(tag::MAKE, kind::ASCII, b"NIKON CORPORATION\0");
        main.set_bytes(tag::MODEL, 2, b"NIKON D70\x1b \0junk");
        photo.set(EXPOSURE_TIME, kind::RATIONAL, &[10, 2500]);
        photo.set(F_NUMBER, kind::RATIONAL, &[28, 10]);
        photo.set(FOCAL_LENGTH, kind::RATIONAL, &[50, 0]);
        photo.set(BIAS, 10, &[u64::from(-2i32 as u32), 3]);
        photo.set(PROGRAM, kind::SHORT, &[99]);
        photo.set_bytes(TAKEN, 2, b"2008:05:30 15:56:01\0");
        for (tag, letter) in COORDINATES.into_iter().zip([b"S\0", b"E\0"]) {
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
