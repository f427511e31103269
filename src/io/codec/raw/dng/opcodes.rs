//! A DNG's three opcode lists, checked and placed on the sensor.
//!
//! A list that is not valid is left out whole, and the user is told. An opcode that is not known, or a lens's that
//! is not valid, is left out alone, and the user is told unless the file marks it as optional.

use std::ops::Range;

use super::samples::Coding;
use super::{MAX_LENGTH, area_from_edges};
use crate::io::codec::raw::sensor::Sensor;
use crate::io::ifd::Directory;
use crate::io::raw::{Area, Change, Correction, Defects, GainGrid, Region, Units};
use crate::io::{LensOpcodes, RadialVignette, RectilinearWarp, WarpPlane};

/// Far above any sample, and low enough that no product with a number from the file overflows.
pub const NO_LIMIT: f32 = 1e12;
const MAX_NUMBER: f64 = 1e12;
/// Every sample meets every opcode, so this bounds a render's time.
const MAX_OPCODES: usize = 128;
/// Each is a pass of its own.
const MAX_REPAIRS: usize = 4;
/// A kernel's table may join all three lists and the black levels, and a float must be able to index it.
const MAX_LIST_BYTES: usize = 8_000_000;
/// Of bad pixels, counting each row of a rectangle.
const MAX_RUNS: usize = 1 << 20;
const MAX_DEGREE: usize = 8;
const OPTIONAL: u32 = 1;

/// By their numbers, from 1.
const NAMES: [&str; 14] = [
    "WarpRectilinear",
    "WarpFisheye",
    "FixVignetteRadial",
    "FixBadPixelsConstant",
    "FixBadPixelsList",
    "TrimBounds",
    "MapTable",
    "MapPolynomial",
    "GainMap",
    "DeltaPerRow",
    "DeltaPerColumn",
    "ScalePerRow",
    "ScalePerColumn",
    "WarpRectilinear2",
];

/// What a list acts on.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Stored = 0,
    Linear = 1,
    Demosaiced = 2,
}

const LIST_TAGS: [u16; 3] = [51008, 51009, 51022];

#[derive(Debug, thiserror::Error)]
enum Invalid {
    #[error("it ends too soon")]
    Short,
    #[error("it holds a number that is out of range")]
    Number,
    #[error("it is longer than the limit of {MAX_OPCODES} opcodes, 8 MB and a million bad pixels")]
    TooLong,
}

type Parsed<T> = Result<T, Invalid>;

/// A place that a lens's correction is measured from.
#[derive(Clone, Copy)]
struct Axis {
    /// In shares of the frame.
    center: [f64; 2],
    frame: Area,
}

/// All that the lists read so far have asked for.
#[derive(Clone)]
pub struct Opcodes {
    is_mosaic: bool,
    is_float: bool,
    /// The highest value that a stored sample can have.
    stored_limit: f32,
    /// For each stage.
    pub lists: [Vec<Correction>; 3],
    warp: Option<(Axis, [WarpPlane; 3])>,
    vignette: Option<(Axis, [f64; 5])>,
    is_vignette_after_warp: bool,
    /// The names of what is not applied.
    pub skipped: Vec<String>,
    pub notes: Vec<String>,
}

impl Opcodes {
    pub fn new(is_mosaic: bool, coding: &Coding) -> Self {
        Self {
            is_mosaic,
            is_float: coding.is_float,
            stored_limit: if coding.fits_16_bits() { 65535.0 } else { NO_LIMIT },
            lists: Default::default(),
            warp: None,
            vignette: None,
            is_vignette_after_warp: false,
            skipped: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Reads the list of a stage whose image is `frame`, and returns what it leaves of that.
    pub fn read(&mut self, image: &Directory, stage: Stage, frame: Area) -> Area {
        let Some(list) = image.bytes(LIST_TAGS[stage as usize]) else { return frame };
        let before = self.clone();
        self.read_list(list, stage, frame).unwrap_or_else(|problem| {
            *self = before;
            let number = stage as usize + 1;
            self.skipped.push(format!("Opcode list {number}, because {problem}"));
            self.notes.push(format!("The corrections in this DNG's opcode list {number} are not applied: {problem}."));
            frame
        })
    }

    fn read_list(&mut self, list: &[u8], stage: Stage, mut frame: Area) -> Parsed<Area> {
        let mut list = Fields(list);
        let count = list.count()?;
        if count > MAX_OPCODES || list.0.len() > MAX_LIST_BYTES {
            return Err(Invalid::TooLong);
        }
        for _ in 0..count {
            let id = list.count()?;
            let _version = list.long()?;
            let flags = list.long()?;
            let len = list.count()?;
            let fields = Fields(list.take(len)?);
            let name = id.checked_sub(1).and_then(|index| NAMES.get(index)).copied();
            if !self.read_opcode(name.unwrap_or_default(), fields, stage, &mut frame)? {
                self.skip(name.map_or_else(|| format!("Opcode {id}"), str::to_owned), stage, flags & OPTIONAL != 0);
            }
        }
        Ok(frame)
    }

    /// Returns whether it will be applied.
    fn read_opcode(&mut self, name: &'static str, mut fields: Fields, stage: Stage, frame: &mut Area) -> Parsed<bool> {
        let can_repair = self.is_mosaic && stage != Stage::Demosaiced && self.repairs() < MAX_REPAIRS;
        let (region, change) = match name {
            "WarpRectilinear" if self.warp.is_none() => {
                self.warp = fields.warp(*frame).ok();
                return Ok(self.warp.is_some());
            }
            "FixVignetteRadial" if self.vignette.is_none() => {
                self.vignette = fields.vignette(*frame).ok();
                self.is_vignette_after_warp = self.warp.is_some();
                return Ok(self.vignette.is_some());
            }
            "TrimBounds" => {
                *frame = fields.area()?.moved_into(*frame).within(*frame).ok_or(Invalid::Number)?;
                return Ok(true);
            }
            "FixBadPixelsConstant" if can_repair && stage == Stage::Stored => {
                (Region::all_of(*frame), Change::Repair(Defects::Marked(fields.long()? as f32)))
            }
            "FixBadPixelsList" if can_repair => (Region::all_of(*frame), Change::Repair(fields.defects(*frame)?)),
            "MapTable" => (fields.region(*frame)?, fields.table(stage == Stage::Stored && !self.is_float)?),
            "MapPolynomial" => (fields.region(*frame)?, fields.polynomial()?),
            "GainMap" => (fields.region(*frame)?, Change::GainMap(fields.gain_map(*frame)?)),
            "DeltaPerRow" => (fields.region(*frame)?, Change::AddToRows(fields.counted_floats()?)),
            "DeltaPerColumn" => (fields.region(*frame)?, Change::AddToColumns(fields.counted_floats()?)),
            "ScalePerRow" => (fields.region(*frame)?, Change::ScaleRows(fields.counted_floats()?)),
            "ScalePerColumn" => (fields.region(*frame)?, Change::ScaleColumns(fields.counted_floats()?)),
            _ => return Ok(false),
        };
        let (units, limit) = match stage {
            Stage::Stored => (Units::Stored, self.stored_limit),
            // Floats hold light above white, and so do demosaiced colours whose highlights have been rebuilt.
            _ if self.is_float => (Units::Light, NO_LIMIT),
            Stage::Demosaiced if self.is_mosaic => (Units::Light, NO_LIMIT),
            _ => (Units::Light, 1.0),
        };
        self.lists[stage as usize].push(Correction { name, region, units, limit, change });
        Ok(true)
    }

    fn repairs(&self) -> usize {
        self.lists.iter().flatten().filter(|correction| matches!(correction.change, Change::Repair(_))).count()
    }

    fn skip(&mut self, name: String, stage: Stage, is_optional: bool) {
        let optional = if is_optional { ", which is optional" } else { "" };
        let entry = format!("{name} in opcode list {}{optional}", stage as usize + 1);
        if self.skipped.contains(&entry) {
            return;
        }
        self.skipped.push(entry);
        if !is_optional {
            self.notes.push(format!("This DNG asks for a correction that is not applied: {name}."));
        }
    }

    /// The lens's corrections, moved from the sensor to the upright photo.
    pub fn lens(&self, sensor: &Sensor) -> LensOpcodes {
        let placement = sensor.placement();
        let scale = sensor.scale();
        let upright = |vector: [f64; 2]| {
            [placement.right, placement.down].map(|[x, y]| f64::from(x) * vector[0] + f64::from(y) * vector[1])
        };
        // The corner of the photo's first pixel that is also the photo's.
        let corner = [0, 1].map(|axis| {
            let runs_backwards = placement.right[axis] + placement.down[axis] < 0;
            f64::from(placement.origin[axis] + i32::from(runs_backwards))
        });
        let circle = |Axis { center, frame }: Axis| {
            let start = [frame.left, frame.top].map(f64::from);
            let size = [frame.width, frame.height].map(f64::from);
            let from_corner = [0, 1].map(|axis| (start[axis] + center[axis] * size[axis] - corner[axis]) * scale[axis]);
            let [across, down] = [0, 1].map(|axis| center[axis].max(1.0 - center[axis]) * size[axis] * scale[axis]);
            (upright(from_corner), across.hypot(down))
        };
        let warp = self.warp.map(|(axis, planes)| {
            let (center, radius) = circle(axis);
            // The second tangential term and the first turn as the x and the y of a vector.
            let turned = |WarpPlane { radial, tangential: [first, second] }| {
                let [second, first] = upright([second, first]);
                WarpPlane { radial, tangential: [first, second] }
            };
            RectilinearWarp { center, radius, planes: planes.map(turned) }
        });
        let vignette = self.vignette.map(|(axis, gains)| {
            let (center, radius) = circle(axis);
            RadialVignette { center, radius, gains, after_warp: self.is_vignette_after_warp }
        });
        LensOpcodes { warp, vignette }
    }
}

/// What is left of a list or of one opcode. It is big-endian whatever the file is.
struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn take(&mut self, len: usize) -> Parsed<&'a [u8]> {
        self.0.split_off(..len).ok_or(Invalid::Short)
    }

    /// `count` values of `N` bytes.
    fn values<const N: usize>(&mut self, count: usize) -> Parsed<&'a [[u8; N]]> {
        Ok(self.take(count.checked_mul(N).ok_or(Invalid::Short)?)?.as_chunks().0)
    }

    fn long(&mut self) -> Parsed<u32> {
        Ok(u32::from_be_bytes(self.values(1)?[0]))
    }

    fn count(&mut self) -> Parsed<usize> {
        Ok(self.long()? as usize)
    }

    fn count_from_one(&mut self) -> Parsed<usize> {
        match self.count()? {
            0 => Err(Invalid::Number),
            count => Ok(count),
        }
    }

    fn double(&mut self) -> Parsed<f64> {
        checked(f64::from_be_bytes(self.values(1)?[0]))
    }

    fn doubles<const N: usize>(&mut self) -> Parsed<[f64; N]> {
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = self.double()?;
        }
        Ok(numbers)
    }

    fn floats(&mut self, count: usize) -> Parsed<Vec<f32>> {
        self.values(count)?.iter().map(|&bytes| Ok(checked(f32::from_be_bytes(bytes).into())? as f32)).collect()
    }

    fn counted_floats(&mut self) -> Parsed<Vec<f32>> {
        let count = self.count_from_one()?;
        self.floats(count)
    }

    fn area(&mut self) -> Parsed<Area> {
        Ok(area_from_edges([self.long()?, self.long()?, self.long()?, self.long()?].map(u64::from)))
    }

    fn region(&mut self, frame: Area) -> Parsed<Region> {
        let stated = self.area()?;
        let first_channel = self.count()?.min(4) as i32;
        let channels = self.count_from_one()?.min(4) as i32;
        let row_pitch = self.count_from_one()?.min(MAX_LENGTH as usize) as i32;
        let column_pitch = self.count_from_one()?.min(MAX_LENGTH as usize) as i32;
        // An empty area stands for the whole image.
        let area = if stated.width > 0 && stated.height > 0 { stated.moved_into(frame) } else { frame };
        Ok(Region { area, pitch: [column_pitch, row_pitch], channels: first_channel..first_channel + channels })
    }

    fn table(&mut self, is_for_integers: bool) -> Parsed<Change> {
        let count = self.count_from_one()?;
        if count > 1 << 16 {
            return Err(Invalid::Number);
        }
        let per_unit = if is_for_integers { 1.0 } else { 65535.0 };
        let results = self.values(count)?.iter().map(|&bytes| f32::from(u16::from_be_bytes(bytes)) / per_unit);
        Ok(Change::Table { results: results.collect(), per_unit })
    }

    fn polynomial(&mut self) -> Parsed<Change> {
        let degree = self.count()?;
        if degree > MAX_DEGREE {
            return Err(Invalid::Number);
        }
        Ok(Change::Polynomial((0..=degree).map(|_| Ok(self.double()? as f32)).collect::<Parsed<_>>()?))
    }

    fn gain_map(&mut self, frame: Area) -> Parsed<GainGrid> {
        let rows = self.count_from_one()?;
        let columns = self.count_from_one()?;
        let [row_spacing, column_spacing, first_row, first_column] = self.doubles()?;
        let planes = self.count_from_one()?;
        let gains = self.floats(rows.saturating_mul(columns).saturating_mul(planes))?;
        // One point needs no spacing, and files give it any.
        let spacing = |points: usize, share: f64, length: i32| match points {
            1 => Ok(1.0),
            _ if share > 1e-9 => Ok(share * f64::from(length)),
            _ => Err(Invalid::Number),
        };
        Ok(GainGrid {
            columns,
            rows,
            planes,
            origin: [
                f64::from(frame.left) + first_column * f64::from(frame.width),
                f64::from(frame.top) + first_row * f64::from(frame.height),
            ],
            spacing: [spacing(columns, column_spacing, frame.width)?, spacing(rows, row_spacing, frame.height)?],
            gains,
        })
    }

    fn defects(&mut self, frame: Area) -> Parsed<Defects> {
        // The colour filter's own tags say the same.
        let _bayer_phase = self.long()?;
        let points = self.count()?;
        let rectangles = self.count()?;
        let mut rows: Vec<Vec<Range<i32>>> = vec![Vec::new(); frame.bottom() as usize];
        let mut runs = 0;
        for index in 0..points.saturating_add(rectangles) {
            let area = if index < points {
                let [top, left] = [self.long()?, self.long()?].map(u64::from);
                area_from_edges([top, left, top + 1, left + 1])
            } else {
                self.area()?
            };
            let Some(area) = area.moved_into(frame).within(frame) else { continue };
            runs += area.height as usize;
            if runs > MAX_RUNS {
                return Err(Invalid::TooLong);
            }
            for row in &mut rows[area.top as usize..area.bottom() as usize] {
                row.push(area.left..area.right());
            }
        }
        Ok(Defects::Listed(rows.into_iter().map(merged).collect()))
    }

    fn warp(&mut self, frame: Area) -> Parsed<(Axis, [WarpPlane; 3])> {
        let count = self.count_from_one()?;
        let plane = |_| Ok(WarpPlane { radial: self.doubles()?, tangential: self.doubles()? });
        let planes = (0..count).map(plane).collect::<Parsed<Vec<_>>>()?;
        if planes.iter().any(|plane| !(0.1..10.0).contains(&plane.radial[0])) {
            return Err(Invalid::Number);
        }
        Ok((self.axis(frame)?, [0, 1, 2].map(|color| planes[color.min(count - 1)])))
    }

    fn vignette(&mut self, frame: Area) -> Parsed<(Axis, [f64; 5])> {
        let gains = self.doubles()?;
        Ok((self.axis(frame)?, gains))
    }

    fn axis(&mut self, frame: Area) -> Parsed<Axis> {
        let center: [f64; 2] = self.doubles()?;
        if !center.iter().all(|share| (0.0..=1.0).contains(share)) {
            return Err(Invalid::Number);
        }
        Ok(Axis { center, frame })
    }
}

fn checked(number: f64) -> Parsed<f64> {
    if number.abs() <= MAX_NUMBER { Ok(number) } else { Err(Invalid::Number) }
}

/// Sorted, and with the runs that touch joined.
fn merged(mut runs: Vec<Range<i32>>) -> Vec<Range<i32>> {
    runs.sort_by_key(|run| run.start);
    let mut joined: Vec<Range<i32>> = Vec::new();
    for run in runs {
        match joined.last_mut() {
            Some(last) if run.start <= last.end => last.end = last.end.max(run.end),
            _ => joined.push(run),
        }
    }
    joined
}
