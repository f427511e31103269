//! Canon's oldest RAW format, which has no EXIF. Its records are turned into the tags that say the same.
//!
//! The file is a heap of records, some of which are heaps. The numbers are those of the CIFF specification and of
//! ExifTool's tables.

use super::Blocks;
use crate::io::content::Content;
use crate::io::ifd::{Directory, kind, tag};
use crate::io::metadata::exif::{self, Exif};
use crate::io::metadata::maker_note;

const MAKE_AND_MODEL: u16 = 0x080A;
const OWNER: u16 = 0x0810;
const FOCAL_LENGTH: u16 = 0x1029;
const SHOT_INFO: u16 = 0x102A;
const CAMERA_SETTINGS: u16 = 0x102D;
const TIME: u16 = 0x180E;
const IMAGE_INFO: u16 = 0x1810;
const EXPOSURE_INFO: u16 = 0x1818;

const OWNER_NAME: u16 = 0xA430;
/// Cameras write a few dozen. This also ends a heap that holds itself.
const MAX_RECORDS: usize = 512;

pub fn read(blocks: &mut Blocks, file: Content) -> Option<()> {
    let records = records(file.skip(file.le_u32(2)?)?);
    let find = |wanted| records.iter().find(|(id, _)| *id == wanted).and_then(|(_, data)| data.read_within(1024));
    let shorts = |id| -> Vec<u64> {
        let bytes = find(id).unwrap_or_default();
        bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair).into()).collect()
    };
    let word = |id, index: usize| find(id)?.as_chunks().0.get(index).copied().map(u32::from_le_bytes);

    let mut main = Directory::default();
    let mut photo = Directory::default();
    let names = find(MAKE_AND_MODEL)?;
    for (tag, name) in [tag::MAKE, tag::MODEL].into_iter().zip(names.split_inclusive(|&byte| byte == 0)) {
        main.set_bytes(tag, kind::ASCII, name);
    }
    if let Some(owner) = find(OWNER).filter(|name| name.first().is_some_and(|&letter| letter != 0)) {
        photo.set_bytes(OWNER_NAME, kind::ASCII, &owner);
    }
    let orientation = match word(IMAGE_INFO, 3).map(|degrees| (degrees as i32).rem_euclid(360)) {
        Some(90) => 6,
        Some(180) => 3,
        Some(270) => 8,
        _ => 1,
    };
    main.set(tag::ORIENTATION, kind::SHORT, &[orientation]);
    if let Some(seconds @ 1..) = word(TIME, 0) {
        photo.set_bytes(exif::DATE_TAKEN, kind::ASCII, date(seconds).as_bytes());
    }

    let shot = shorts(SHOT_INFO);
    let settings = shorts(CAMERA_SETTINGS);
    // In stops. The list has what the camera used, and the record what it aimed at.
    let stops = |in_list: usize, in_record: usize| {
        let used = shot.get(in_list).filter(|&&code| code != 0).map(|&code| f64::from(code as i16) / 32.0);
        used.or_else(|| Some(f32::from_bits(word(EXPOSURE_INFO, in_record)?).into())).filter(|stops| stops.abs() < 30.0)
    };
    if let Some(stops) = stops(22, 1) {
        let seconds = (-stops).exp2();
        let fraction = if seconds < 0.3 { [1, seconds.recip().round() as u64] } else { [tenths(seconds), 10] };
        photo.set(exif::EXPOSURE_TIME, kind::RATIONAL, &fraction);
    }
    if let Some(stops) = stops(21, 2).filter(|&stops| stops > 0.0) {
        photo.set(exif::F_NUMBER, kind::RATIONAL, &[tenths((stops / 2.0).exp2()), 10]);
    }
    if let Some(stops) = stops(6, 0) {
        photo.set(exif::BIAS, kind::SIGNED_RATIONAL, &[(stops * 6.0).round() as i64 as u64, 6]);
    }
    if let Some(&length @ 1..) = shorts(FOCAL_LENGTH).get(1) {
        let per_mm = settings.get(25).copied().unwrap_or(1).max(1);
        photo.set(exif::FOCAL_LENGTH, kind::RATIONAL, &[length, per_mm]);
    }

    let mut exif = Exif::from_directories(main, photo, None, false);
    exif.add_facts(maker_note::from_canon_lists(&settings, &shot));
    blocks.exif = Some(exif);
    Some(())
}

/// Each record's number and data, from this heap and those within it.
fn records(heap: Content) -> Vec<(u16, Content)> {
    let mut records = Vec::new();
    let mut heaps = vec![heap];
    while records.len() < MAX_RECORDS
        && let Some(heap) = heaps.pop()
    {
        for (id, data) in (0..MAX_RECORDS as u64).map_while(|index| record(heap, index)) {
            if matches!(id >> 11, 5 | 6) {
                heaps.push(data);
            }
            records.push((id, data));
        }
    }
    records
}

/// A heap ends with the place of its table, which has a count and then ten bytes for each record.
fn record(heap: Content, index: u64) -> Option<(u16, Content)> {
    const DATA_IS_IN_TABLE: u16 = 0x4000;
    let table = heap.skip(heap.le_u32(heap.len().checked_sub(4)?)?)?;
    if index >= u16::from_le_bytes(table.array(0)?).into() {
        return None;
    }
    let entry = table.part(2 + 10 * index, 10)?;
    let id = u16::from_le_bytes(entry.array(0)?);
    let data = if id & DATA_IS_IN_TABLE != 0 { entry.skip(2)? } else { heap.part(entry.le_u32(6)?, entry.le_u32(2)?)? };
    Some((id & !DATA_IS_IN_TABLE, data))
}

fn tenths(value: f64) -> u64 {
    (value * 10.0).round() as u64
}

/// From the camera's clock, in seconds since 1970, to EXIF's text.
fn date(seconds: u32) -> String {
    let is_leap = |year: u32| year.is_multiple_of(4) && year != 2100;
    let mut day = seconds / 86400;
    let mut year = 1970;
    while day >= 365 + u32::from(is_leap(year)) {
        day -= 365 + u32::from(is_leap(year));
        year += 1;
    }
    let mut month = 1;
    for length in [31, 28 + u32::from(is_leap(year)), 31, 30, 31, 30, 31, 31, 30, 31, 30] {
        if day < length {
            break;
        }
        day -= length;
        month += 1;
    }
    let [hour, minute, second] = [seconds / 3600 % 24, seconds / 60 % 60, seconds % 60];
    format!("{year}:{month:02}:{:02} {hour:02}:{minute:02}:{second:02}\0", day + 1)
}
