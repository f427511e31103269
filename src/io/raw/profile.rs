//! Camera profiles: the tags that a DNG shares with a `.dcp` file.

use std::sync::Arc;

use super::{Calibration, CalibrationLight};
use crate::io::ifd::{Directory, Reader};
use crate::io::matrix::{self, Matrix64};

const NAME: u16 = 50936;
const TONE_CURVE: u16 = 50940;
const EXPOSURE_OFFSET: u16 = 51109;
const CAMERA_SIGNATURE: u16 = 50931;
const PROFILE_SIGNATURE: u16 = 50932;
const D65: u16 = 21;

/// The tags of one light.
struct LightTags {
    illuminant: u16,
    color_matrix: u16,
    forward_matrix: u16,
    calibration: u16,
    hue_map: u16,
}

const LIGHTS: [LightTags; 3] = [
    LightTags { illuminant: 50778, color_matrix: 50721, forward_matrix: 50964, calibration: 50723, hue_map: 50938 },
    LightTags { illuminant: 50779, color_matrix: 50722, forward_matrix: 50965, calibration: 50724, hue_map: 50939 },
    LightTags { illuminant: 52529, color_matrix: 52531, forward_matrix: 52532, calibration: 52530, hue_map: 52537 },
];

/// The tags of one table.
struct TableTags {
    name: &'static str,
    size: u16,
    encoding: u16,
    entries: u16,
}

const LOOK_TABLE: TableTags = TableTags { name: "look table", size: 50981, encoding: 51108, entries: 50982 };

/// Changes of colour, over hue, saturation and value in linear ProPhoto RGB.
#[derive(Clone, PartialEq, Debug)]
pub struct HsvTable {
    pub hues: u32,
    /// At least 2.
    pub saturations: u32,
    pub values: u32,
    /// Its values are spaced and scaled along sRGB's curve.
    pub is_encoded: bool,
    /// For each value, each hue and each saturation: a turn in degrees, and factors for saturation and for value.
    pub entries: Arc<[f32]>,
}

/// A grid over the photo, with a table at each point that gives a gain for each level of linear ProPhoto RGB.
#[derive(Clone, PartialEq, Debug)]
pub struct GainTables {
    pub columns: usize,
    pub rows: usize,
    /// The entries of each table. Entry `i` is for the level `i / levels`.
    pub levels: usize,
    /// A colour's level is the sum of its red, green, blue, lowest and highest, each multiplied by its weight.
    pub weights: [f32; 5],
    /// A place's column and its row are each `a x + b y + c`, with x and y in shares of the upright photo.
    pub to_grid: [[f64; 3]; 2],
    /// For each row, each column and each level.
    pub gains: Arc<[f32]>,
}

/// What a profile adds for taste, under any light.
#[derive(Clone, PartialEq, Debug, Default)]
pub struct ProfileLook {
    /// They are made for one photo, so only its own file has them.
    pub gain_tables: Option<GainTables>,
    pub table: Option<HsvTable>,
    /// From linear light to linear light, with inputs that rise within 0 to 1. Empty for none.
    pub tone_curve: Vec<[f64; 2]>,
    /// In stops.
    pub exposure_offset: f64,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ProfileError {
    #[error("it is not a DCP camera profile")]
    NotAProfile,
    #[error("the file is truncated")]
    Truncated,
    #[error("it has no colour matrix for a camera with three colours")]
    NoMatrix,
    #[error("its {0} is damaged")]
    Damaged(&'static str),
}

impl Calibration {
    pub const MAX_DCP_BYTES: u64 = 64 << 20;

    /// From the bytes of a `.dcp` file. Nothing in it may be damaged.
    pub fn from_dcp(file: &[u8]) -> Result<Self, ProfileError> {
        if !file.starts_with(b"IIRC") && !file.starts_with(b"MMCR") {
            return Err(ProfileError::NotAProfile);
        }
        let reader = Reader::new(file).ok_or(ProfileError::NotAProfile)?;
        let offset = reader.chain().next().filter(|&offset| reader.holds_all_of(offset));
        let tags = offset.and_then(|offset| reader.directory(offset)).ok_or(ProfileError::Truncated)?;
        let (profile, damaged) = Self::from_profile_tags(&tags);
        if profile.lights.is_empty() {
            return Err(ProfileError::NoMatrix);
        }
        damaged.first().map_or(Ok(profile), |part| Err(ProfileError::Damaged(part)))
    }

    /// The memory that its tables take.
    pub fn bytes(&self) -> usize {
        let tables = self.lights.iter().flat_map(|light| &light.hue_map).chain(&self.look.table);
        tables.map(|table| size_of_val(&*table.entries)).sum()
    }

    /// Leaves out the parts that are damaged, and returns their names too.
    pub(in crate::io) fn from_profile_tags(tags: &Directory) -> (Self, Vec<&'static str>) {
        let mut reader = ProfileReader { tags, damaged: Vec::new() };
        let lights = LIGHTS.iter().filter_map(|light| reader.light(light)).collect();
        let look = ProfileLook {
            gain_tables: None,
            table: reader.table(&LOOK_TABLE),
            tone_curve: reader.part("tone curve", TONE_CURVE, tone_curve).unwrap_or_default(),
            exposure_offset: reader.part("exposure offset", EXPOSURE_OFFSET, stops).unwrap_or(0.0),
        };
        let name = tags.bytes(NAME).map(|bytes| {
            String::from_utf8_lossy(bytes).chars().filter(|letter| !letter.is_control()).take(100).collect()
        });
        (Self { lights, name, look, ..Self::default() }, reader.damaged)
    }
}

struct ProfileReader<'a> {
    tags: &'a Directory,
    damaged: Vec<&'static str>,
}

impl ProfileReader<'_> {
    /// `None` if the tag is absent, or if `parse` refuses its numbers.
    fn part<T>(&mut self, name: &'static str, tag: u16, parse: impl FnOnce(&[f64]) -> Option<T>) -> Option<T> {
        self.tags.fields.get(&tag)?;
        let parsed = parse(&self.tags.reals(tag));
        if parsed.is_none() && !self.damaged.contains(&name) {
            self.damaged.push(name);
        }
        parsed
    }

    fn light(&mut self, tags: &LightTags) -> Option<CalibrationLight> {
        let color_matrix = self.part("colour matrix", tags.color_matrix, usable_matrix)?;
        // A calibration holds only for the matrices that it was measured against.
        let mut camera_calibration = None;
        if self.tags.bytes(CAMERA_SIGNATURE) == self.tags.bytes(PROFILE_SIGNATURE) {
            camera_calibration = self.part("calibration", tags.calibration, usable_matrix);
        }
        let hue_map = TableTags { name: "hue and saturation map", size: 50937, encoding: 51107, entries: tags.hue_map };
        Some(CalibrationLight {
            illuminant: self.tags.number(tags.illuminant).map_or(D65, |code| code as u16),
            color_matrix,
            forward_matrix: self.part("forward matrix", tags.forward_matrix, forward_matrix),
            camera_calibration: camera_calibration.unwrap_or(matrix::IDENTITY),
            hue_map: self.table(&hue_map),
        })
    }

    fn table(&mut self, tags: &TableTags) -> Option<HsvTable> {
        let size = self.tags.numbers(tags.size);
        let is_encoded = self.tags.number(tags.encoding) == Some(1);
        self.part(tags.name, tags.entries, |numbers| hsv_table(&size, is_encoded, numbers))
    }
}

/// From nine numbers, row by row.
pub(in crate::io) fn usable_matrix(numbers: &[f64]) -> Option<Matrix64> {
    let ([red, green, blue], []) = numbers.as_chunks() else { return None };
    Some([*red, *green, *blue]).filter(|&rows| matrix::is_usable(rows))
}

/// It must turn a grey into a colour that exists.
fn forward_matrix(numbers: &[f64]) -> Option<Matrix64> {
    usable_matrix(numbers).filter(|&rows| matrix::apply(rows, [1.0; 3]).iter().all(|&white| white > 0.01))
}

fn stops(numbers: &[f64]) -> Option<f64> {
    numbers.first().copied().filter(|stops| stops.abs() <= 16.0)
}

fn tone_curve(numbers: &[f64]) -> Option<Vec<[f64; 2]>> {
    let (points @ [_, _, ..], []) = numbers.as_chunks::<2>() else { return None };
    let rises = points.is_sorted_by(|a, b| a[0] < b[0]);
    if !rises || !numbers.iter().all(|number| (0.0..=1.0).contains(number)) {
        return None;
    }
    // A profile that wants no curve of its own states the straight line.
    Some(if points.iter().all(|[x, y]| x == y) { Vec::new() } else { points.to_vec() })
}

fn hsv_table(size: &[u64], is_encoded: bool, numbers: &[f64]) -> Option<HsvTable> {
    const MOST_DIVISIONS: u64 = 1024;
    const LARGEST_FACTOR: f64 = 100.0;
    let [hues, saturations, values] = match *size {
        [hues, saturations] => [hues, saturations, 1],
        [hues, saturations, values] => [hues, saturations, values.max(1)],
        _ => return None,
    };
    let (stated, []) = numbers.as_chunks::<3>() else { return None };
    let is_factor = |factor: &f64| (0.0..=LARGEST_FACTOR).contains(factor);
    let is_sane = |[turn, factors @ ..]: &[f64; 3]| turn.abs() <= 360.0 && factors.iter().all(is_factor);
    if hues < 1 || saturations < 2 || hues.max(saturations).max(values) > MOST_DIVISIONS || !stated.iter().all(is_sane)
    {
        return None;
    }
    let rows = (hues * values) as usize;
    let row_len = saturations as usize;
    let mut entries: Vec<[f64; 3]> = Vec::new();
    if stated.len() == rows * row_len {
        entries.extend(stated);
    } else if stated.len() == rows * (row_len - 1) {
        // Older profiles leave out the greys, whose value may not change.
        for row in stated.chunks(row_len - 1) {
            entries.push([row[0][0], row[0][1], 1.0]);
            entries.extend(row);
        }
    } else {
        return None;
    }
    Some(HsvTable {
        hues: hues as u32,
        saturations: saturations as u32,
        values: values as u32,
        is_encoded: is_encoded && values > 1,
        entries: entries.as_flattened().iter().map(|&number| number as f32).collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::io::ifd::{Writer, kind};

    fn set_floats(tags: &mut Directory, tag: u16, numbers: &[f32]) {
        tags.set(tag, kind::FLOAT, &numbers.iter().map(|number| number.to_bits().into()).collect::<Vec<u64>>());
    }

    fn dcp(edit: impl FnOnce(&mut Directory)) -> Vec<u8> {
        let mut tags = Directory::default();
        let matrix = [8, -1, 0, -4, 12, 2, -1, 2, 6].map(|tenths: i32| [tenths as u64, 10]);
        tags.set(50721, kind::SIGNED_RATIONAL, matrix.as_flattened());
        tags.set(50778, kind::SHORT, &[17]);
        tags.set(50937, kind::LONG, &[2, 2, 1]);
        set_floats(&mut tags, 50938, &[0.0, 1.0, 1.0, 5.0, 1.5, 0.5, 0.0, 1.0, 1.0, -5.0, 0.5, 2.0]);
        set_floats(&mut tags, TONE_CURVE, &[0.0, 0.0, 0.25, 0.5, 1.0, 1.0]);
        tags.set(EXPOSURE_OFFSET, kind::SIGNED_RATIONAL, &[-1i32 as u64, 2]);
        edit(&mut tags);
        let mut file = Writer::new(false).finish(&tags);
        file[2..4].copy_from_slice(b"RC");
        file
    }

    #[test]
    fn a_dcp_gives_its_matrix_table_curve_and_offset() {
        let Calibration { lights, look, .. } = Calibration::from_dcp(&dcp(|_| {})).unwrap();
        assert_eq!((lights.len(), lights[0].illuminant, lights[0].color_matrix[1]), (1, 17, [-0.4, 1.2, 0.2]));
        assert_eq!(lights[0].hue_map.as_ref().unwrap().entries[9..], [-5.0, 0.5, 2.0]);
        assert_eq!((look.tone_curve[1], look.exposure_offset), ([0.25, 0.5], -0.5));
    }

    #[test]
    fn a_table_without_its_greys_gets_them() {
        let file = dcp(|tags| set_floats(tags, 50938, &[5.0, 1.5, 0.5, -5.0, 0.5, 2.0]));
        let table = Calibration::from_dcp(&file).unwrap().lights.remove(0).hue_map.unwrap();
        assert_eq!(*table.entries, [5.0, 1.5, 1.0, 5.0, 1.5, 0.5, -5.0, 0.5, 1.0, -5.0, 0.5, 2.0]);
    }

    #[test]
    fn a_bad_dcp_is_refused_with_its_cause() {
        let map = || ProfileError::Damaged("hue and saturation map");
        let cases = [
            (b"<x:xmpmeta>".to_vec(), ProfileError::NotAProfile),
            (dcp(|tags| tags.set(50721, kind::SIGNED_RATIONAL, &[1; 18])), ProfileError::NoMatrix),
            (dcp(|tags| tags.set(50937, kind::LONG, &[u32::MAX.into(); 3])), map()),
            (dcp(|tags| tags.set(50937, kind::LONG, &[3, 2, 1])), map()),
            (dcp(|tags| set_floats(tags, 50938, &[f32::NAN; 12])), map()),
            (dcp(|tags| set_floats(tags, TONE_CURVE, &[0.5, 0.0, 0.5, 1.0])), ProfileError::Damaged("tone curve")),
        ];
        for (file, cause) in cases {
            assert_eq!(Calibration::from_dcp(&file), Err(cause));
        }
    }

    #[test]
    fn a_dcp_that_is_cut_short_is_never_read_as_another() {
        let file = dcp(|_| {});
        let whole = Calibration::from_dcp(&file);
        for length in 4..file.len() {
            let result = Calibration::from_dcp(&file[..length]);
            assert!(result == whole || result == Err(ProfileError::Truncated), "{length}: {result:?}");
        }
    }
}
