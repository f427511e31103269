//! DNG, by Adobe's specification 1.7.
//!
//! Samples go through opcode list 1, the linearization table, the black levels and list 2, then the demosaic and
//! list 3. What is not a plain table or pattern is handed on as [`Corrections`], for the kernels.

mod gain_tables;
mod lossless_jpeg;
mod opcodes;
mod samples;

use rayon::prelude::*;

use self::opcodes::{Opcodes, Stage};
use super::sensor::{Description, Repeat, Sensor};
use super::{SensorData, color};
use crate::io::error::{Cause, Result};
use crate::io::ifd::{Directory, tag};
use crate::io::orientation::Orientation;
use crate::io::raster::{BATCH, check_dimensions};
use crate::io::raw::{Area, Change, Correction, Corrections, Region, Units};
use crate::io::{Mosaic, Samples};

const CFA_REPEAT: u16 = 33421;
const CFA_PATTERN: u16 = 33422;
const CFA_LAYOUT: u16 = 50711;
const LINEARIZATION_TABLE: u16 = 50712;
const BLACK_REPEAT: u16 = 50713;
const BLACK_LEVEL: u16 = 50714;
const BLACK_BY_COLUMN: u16 = 50715;
const BLACK_BY_ROW: u16 = 50716;
const WHITE_LEVEL: u16 = 50717;
pub const DEFAULT_SCALE: u16 = 50718;
const CROP_ORIGIN: u16 = 50719;
const CROP_SIZE: u16 = 50720;
const ACTIVE_AREA: u16 = 50829;
const USER_CROP: u16 = 51125;
const RGB_TABLES: u16 = 52543;
const NEWER_GAIN_TABLES: u16 = 52544;

/// Photometric interpretations.
const COLOR_FILTER_ARRAY: u64 = 32803;
const LINEAR_RAW: u64 = 34892;

/// No side of an area, and no offset, counts as longer. Sums of a few of them are then exact in a float.
const MAX_LENGTH: i32 = 1 << 20;

pub fn read(file: &[u8], directories: &[Directory], orientation: Orientation) -> Result<SensorData> {
    let main = &directories[0];
    let is_sensor_data = |image: &&Directory| {
        image.number(tag::SUBFILE_TYPE).unwrap_or(0) == 0
            && matches!(image.number(tag::PHOTOMETRIC), Some(1 | COLOR_FILTER_ARRAY | LINEAR_RAW))
    };
    let image = directories.iter().find(is_sensor_data).ok_or(Cause::unsupported("a DNG without sensor data"))?;
    let coding = samples::Coding::new(image)?;
    let side = |tag| image.number(tag).unwrap_or(0);
    let (width, height) = check_dimensions(side(tag::WIDTH), side(tag::HEIGHT))?;
    if width.max(height) > MAX_LENGTH as u32 {
        return Err(Cause::unsupported(format_args!("a sensor of {width} x {height} pixels")));
    }
    let readout = Area { left: 0, top: 0, width: width as i32, height: height as i32 };
    let is_mosaic = image.number(tag::PHOTOMETRIC) == Some(COLOR_FILTER_ARRAY);

    // Each list may trim the image, and what follows it is measured from the new corner.
    let mut opcodes = Opcodes::new(is_mosaic, &coding);
    let trimmed = opcodes.read(image, Stage::Stored, readout);
    let active = active_area(image, trimmed);
    let linear = opcodes.read(image, Stage::Linear, active);
    let demosaiced = opcodes.read(image, Stage::Demosaiced, linear);

    let table = linearization_table(image, &coding);
    let deltas = black_deltas(image, active);
    let sensor = Sensor::new(Description {
        channels: coding.channels,
        crop: default_crop(image, demosaiced),
        filter: if is_mosaic { Some(color_filter(image, &coding, active)?) } else { None },
        black: black_levels(image, active),
        white: white_levels(image, &coding, table.as_deref()).map(|white| white - highest_delta(&deltas)),
        scale: image.reals(DEFAULT_SCALE).try_into().unwrap_or([1.0; 2]),
        orientation,
    })?;
    let mut raster = sensor.crop(samples::read(file, image, &coding)?, width as usize);

    let mut notes = std::mem::take(&mut opcodes.notes);
    let mut mosaic = Mosaic {
        baseline_ev: color::baseline_ev(main),
        lens: opcodes.lens(&sensor),
        not_applied: [std::mem::take(&mut opcodes.skipped), tags_not_applied(main, image)].concat(),
        ..sensor.mosaic()
    };
    if !sensor.is_monochrome() {
        let mut calibration = color::from_dng(main, &mut notes);
        if let Some(bytes) = image.bytes(gain_tables::TAG).or(main.bytes(gain_tables::TAG)) {
            calibration.look.gain_tables = gain_tables::read(bytes, file.starts_with(b"MM"), active, &sensor);
            if calibration.look.gain_tables.is_none() {
                mosaic.not_applied.push("ProfileGainTableMap, because it is not valid".to_owned());
            }
        }
        color::calibrate(&mut mosaic, calibration, &mut notes);
    }

    let [mut on_samples, on_light, mut on_colors] = opcodes.lists;
    if on_samples.is_empty() {
        // Nothing comes before these, so the raster itself can be made linear, for whatever measures it.
        linearize(&mut raster.samples, table.as_deref());
        sensor.even_out_black(&mut raster);
    } else {
        let results = table.map(|table| table.into_iter().map(f32::from).collect());
        let table = results.map(|results| Change::Table { results, per_unit: 1.0 });
        on_samples.extend(table.map(|table| on_stored("LinearizationTable", readout, table)));
        on_samples.extend(sensor.black_evening().map(|pattern| on_stored("BlackLevel", sensor.crop_area(), pattern)));
    }
    on_samples.extend(deltas);
    on_samples.extend(on_light);
    if !sensor.has_filter() {
        on_samples.append(&mut on_colors);
    }
    mosaic.corrections = Corrections { placement: sensor.placement(), on_samples, on_colors };
    Ok(SensorData { raster, mosaic, notes, exposures: 1 })
}

/// From a top, a left, a bottom and a right edge.
fn area_from_edges(edges: [u64; 4]) -> Area {
    let [top, left, bottom, right] = edges.map(|edge| edge.min(MAX_LENGTH as u64) as i32);
    Area { left, top, width: right - left, height: bottom - top }
}

fn active_area(image: &Directory, frame: Area) -> Area {
    let stated = image.numbers(ACTIVE_AREA).try_into().ok().map(area_from_edges);
    stated.and_then(|area| area.moved_into(frame).within(frame)).unwrap_or(frame)
}

fn default_crop(image: &Directory, frame: Area) -> Area {
    let pixels = |tag| {
        let pair: [f64; 2] = image.reals(tag).try_into().ok()?;
        Some(pair.map(|length| (length as i32).clamp(0, MAX_LENGTH)))
    };
    let [left, top] = pixels(CROP_ORIGIN).unwrap_or([0, 0]);
    let [width, height] = pixels(CROP_SIZE).unwrap_or([frame.width, frame.height]);
    Area { left, top, width, height }.moved_into(frame).within(frame).unwrap_or(frame)
}

fn color_filter(image: &Directory, coding: &samples::Coding, active: Area) -> Result<Repeat<u8>> {
    if image.number(CFA_LAYOUT).is_some_and(|layout| layout > 1) {
        return Err(Cause::unsupported("a sensor whose rows or columns are staggered"));
    }
    if coding.channels != 1 {
        return Err(Cause::unsupported("a colour filter over more than one channel"));
    }
    let colors: Vec<u8> = image.numbers(CFA_PATTERN).into_iter().map(|color| color as u8).collect();
    let [rows, columns] = image.numbers(CFA_REPEAT).try_into().unwrap_or([colors.len().isqrt() as u64; 2]);
    let filter = Repeat::new(columns as usize, rows as usize, colors, [active.left, active.top]);
    filter.ok_or(Cause::unsupported("a DNG that does not state its colour filter"))
}

fn black_levels(image: &Directory, active: Area) -> Repeat<f32> {
    let levels: Vec<f32> = image.reals(BLACK_LEVEL).into_iter().map(|level| level.clamp(-1e10, 1e10) as f32).collect();
    // Some cameras state a pattern and give one level, or the other way round.
    let first = levels.first().copied().unwrap_or(0.0);
    let [rows, columns] = image.numbers(BLACK_REPEAT).try_into().unwrap_or([1, 1]);
    Repeat::new(columns as usize, rows as usize, levels, [active.left, active.top]).unwrap_or(Repeat::flat(first))
}

fn black_deltas(image: &Directory, active: Area) -> Vec<Correction> {
    let correction = |tag, name, lines: i32, change: fn(Vec<f32>) -> Change| {
        let deltas = image.reals(tag).into_iter().take(lines as usize);
        let offsets: Vec<f32> = deltas.map(|delta| -delta.clamp(-1e10, 1e10) as f32).collect();
        offsets.iter().any(|&offset| offset != 0.0).then(|| on_stored(name, active, change(offsets)))
    };
    let by_column = correction(BLACK_BY_COLUMN, "BlackLevelDeltaH", active.width, Change::AddToColumns);
    let by_row = correction(BLACK_BY_ROW, "BlackLevelDeltaV", active.height, Change::AddToRows);
    by_column.into_iter().chain(by_row).collect()
}

/// White comes down by this much, so that a saturated sample is white in every row and column.
fn highest_delta(deltas: &[Correction]) -> f32 {
    let highest = |delta: &Correction| match &delta.change {
        Change::AddToColumns(offsets) | Change::AddToRows(offsets) => -offsets.iter().copied().fold(f32::MAX, f32::min),
        _ => 0.0,
    };
    deltas.iter().map(highest).sum()
}

fn white_levels(image: &Directory, coding: &samples::Coding, table: Option<&[u16]>) -> [f32; 3] {
    let unstated = match table.and_then(|table| table.iter().max()) {
        Some(&highest) => f32::from(highest),
        None if coding.is_float => 1.0,
        None => ((1u64 << coding.bits) - 1) as f32,
    };
    let levels: Vec<f32> = image.reals(WHITE_LEVEL).into_iter().map(|level| level.min(1e10) as f32).collect();
    match levels[..] {
        [red, green, blue] if coding.channels == 3 => [red, green, blue],
        _ => [levels.into_iter().reduce(f32::min).unwrap_or(unstated); 3],
    }
}

fn linearization_table(image: &Directory, coding: &samples::Coding) -> Option<Vec<u16>> {
    let table: Vec<u16> = image.numbers(LINEARIZATION_TABLE).into_iter().take(1 << 16).map(|v| v as u16).collect();
    (!table.is_empty() && coding.fits_16_bits()).then_some(table)
}

fn linearize(samples: &mut Samples, table: Option<&[u16]>) {
    let (Samples::U16(values), Some(table)) = (samples, table) else { return };
    values.par_chunks_mut(BATCH).for_each(|batch| {
        for value in batch {
            *value = table[usize::from(*value).min(table.len() - 1)];
        }
    });
}

fn on_stored(name: &'static str, area: Area, change: Change) -> Correction {
    Correction { name, region: Region::all_of(area), units: Units::Stored, limit: opcodes::NO_LIMIT, change }
}

fn tags_not_applied(main: &Directory, image: &Directory) -> Vec<String> {
    let mut names = Vec::new();
    let is_there = |tag| main.fields.contains_key(&tag) || image.fields.contains_key(&tag);
    if is_there(NEWER_GAIN_TABLES) {
        names.push("ProfileGainTableMap2, a newer form of local tone mapping".to_owned());
    }
    if is_there(RGB_TABLES) {
        names.push("RGBTables, the colours that it asks for in masked areas".to_owned());
    }
    if !matches!(image.reals(USER_CROP)[..], [] | [0.0, 0.0, 1.0, 1.0]) {
        names.push("DefaultUserCrop, the crop that was chosen in the camera".to_owned());
    }
    names
}
