//! Camera RAW in: the sensor's samples, and the numbers that develop them.

use std::io::Cursor;

use rawler::decoders::{RawDecodeParams, RawMetadata};
use rawler::formats::tiff::{DirectoryWriter, TiffWriter};
use rawler::imgop::xyz::Illuminant;
use rawler::rawimage::RawPhotometricInterpretation;
use rawler::rawsource::RawSource;
use rawler::{RawImage, RawImageData, RawlerError};
use rayon::prelude::*;

use super::raw_probe::{self, DNG_VERSION};
use super::{Decoded, tiff_read};
use crate::io::color::Tag;
use crate::io::color::matrix::{self, Matrix64};
use crate::io::error::{Cause, Result};
use crate::io::ifd::{Directory, tag};
use crate::io::orientation::Orientation;
use crate::io::raster::{Sample, check_dimensions};
use crate::io::{ColorSpace, Metadata, Mosaic, Raster, Samples};

const BASELINE_EXPOSURE: u16 = 50730;
const OPCODE_LISTS: [u16; 3] = [51008, 51009, 51022];

pub fn decode(file: &[u8]) -> Result<Decoded> {
    let directories = raw_probe::directories(file);
    check_structure(file, &directories)?;
    let source = RawSource::new_from_slice(file);
    let parameters = RawDecodeParams::default();
    let decoder = rawler::get_decoder(&source)?;
    let image = decoder.raw_image(&source, &parameters, false)?;
    let described = decoder.raw_metadata(&source, &parameters).ok();

    let exif = described.as_ref().and_then(exif_block);
    let xmp = decoder.xpacket(&source, &parameters).ok().flatten();
    let metadata = Metadata::from_file(file).or(Metadata::from_blocks(exif.as_deref(), xmp.as_deref()));
    let stated = described.and_then(|described| described.exif.orientation);
    let orientation = stated.map_or(metadata.orientation(), |value| Orientation::from_exif(value.into()));

    let dng = directories.first().filter(|main| main.fields.contains_key(&DNG_VERSION));
    let sensor = Sensor::new(&image, dng.is_some())?;
    let (raster, black) = sensor.cropped();
    let mut notes = Vec::new();
    let (to_srgb, white_balance) = color(&image, sensor.is_monochrome(), &mut notes);
    let mosaic = Mosaic {
        pattern: sensor.upright_pattern(orientation),
        period: sensor.period as u32,
        black,
        white: sensor.white(black)?,
        white_balance,
        to_srgb: matrix::narrow(to_srgb),
        baseline_ev: dng.and_then(baseline_ev).unwrap_or(0.0),
    };
    let has_opcodes =
        |directory: &Directory| OPCODE_LISTS.iter().any(|&tag| directory.bytes(tag).is_some_and(|list| list.len() > 4));
    if directories.iter().any(has_opcodes) {
        notes.push("The lens and sensor corrections that this DNG asks for are not applied.".to_owned());
    }
    let tag = Tag::Space(ColorSpace::srgb().linear());
    let decoded = Decoded { raster, tag, orientation, mosaic: Some(mosaic), metadata, notes };
    Ok(decoded.first_of(decoder.raw_image_count().unwrap_or(1), "exposures"))
}

/// The decoders allocate whatever a header claims, and some read zeros past the end of a file.
fn check_structure(file: &[u8], directories: &[Directory]) -> Result<()> {
    if raw_probe::tiff_structure(file).is_some_and(|reader| reader.is_hazardous()) {
        return Err(Cause::damaged("its directories are not valid"));
    }
    for directory in directories {
        if let (Some(width @ 1..), Some(height @ 1..)) = (directory.number(tag::WIDTH), directory.number(tag::HEIGHT)) {
            check_dimensions(width, height)?;
            if directory.number(tag::SAMPLES_PER_PIXEL).is_some_and(|samples| samples > 4) {
                return Err(Cause::unsupported("RAW with more than four channels"));
            }
            tiff_read::check_extents(directory, file.len() as u64)?;
        }
    }
    if file.starts_with(b"FUJIFILM") {
        // The offset and the length of the sensor's data.
        let extent = file.get(100..108).ok_or(Cause::Truncated)?.as_chunks().0;
        if extent.iter().map(|&number| u64::from(u32::from_be_bytes(number))).sum::<u64>() > file.len() as u64 {
            return Err(Cause::Truncated);
        }
    }
    Ok(())
}

/// What the decoder knows of the photo, some of it from the maker note.
fn exif_block(described: &RawMetadata) -> Option<Vec<u8>> {
    let mut block = Cursor::new(Vec::new());
    let mut writer = TiffWriter::new(&mut block).ok()?;
    let mut main = DirectoryWriter::new();
    let mut photo = DirectoryWriter::new();
    described.write_exif_tags(&mut writer, &mut main, &mut photo).ok()?;
    main.add_untyped_tag(tag::MAKE, described.make.as_str());
    main.add_untyped_tag(tag::MODEL, described.model.as_str());
    if let Ok(offset) = photo.build(&mut writer) {
        main.add_untyped_tag(tag::EXIF, offset);
    }
    writer.build(main).ok()?;
    Some(block.into_inner())
}

fn baseline_ev(main: &Directory) -> Option<f32> {
    let [numerator, denominator] = main.numbers(BASELINE_EXPOSURE)[..] else { return None };
    Some(numerator as i32 as f32 / denominator as i32 as f32).filter(|ev| ev.abs() <= 16.0)
}

/// The matrix to sRGB, and the white balance.
fn color(image: &RawImage, monochrome: bool, notes: &mut Vec<String>) -> (Matrix64, [f32; 3]) {
    use Illuminant::{A, D50, D55, D65, D75, Daylight, Flash};
    if monochrome {
        return (matrix::IDENTITY, [1.0; 3]);
    }
    // The matrix measured nearest to daylight serves any light once the white is balanced.
    let rank = |light: Illuminant| {
        let order = [D65, D55, D75, Daylight, Flash, D50].iter().position(|&known| known == light);
        (order.unwrap_or(if light == A { 7 } else { 6 }), light as u16)
    };
    let measured = image.color_matrix.iter().filter(|(_, flat)| flat.len() >= 9).min_by_key(|(light, _)| rank(**light));
    let calibration = measured.and_then(|(_, flat)| {
        let from_xyz = [0, 1, 2].map(|row| [0, 1, 2].map(|column| f64::from(flat[3 * row + column])));
        let working_to_own = matrix::multiply(from_xyz, matrix::to_xyz(matrix::SRGB));
        let white = matrix::apply(working_to_own, [1.0; 3]);
        let to_srgb = matrix::invert([0, 1, 2].map(|row| working_to_own[row].map(|v| v / white[row])));
        let daylight = balance(white.map(|response| 1.0 / response as f32))?;
        matrix::is_usable(to_srgb).then_some((to_srgb, daylight))
    });
    let (to_srgb, daylight) = calibration.unwrap_or_else(|| {
        notes.push("There is no colour matrix for this camera, so its colours are approximate.".to_owned());
        (matrix::IDENTITY, [1.0; 3])
    });
    let [red, green, blue, _] = image.wb_coeffs;
    let white_balance = balance([red, green, blue]).unwrap_or_else(|| {
        notes.push("The file has no white balance, so daylight is assumed.".to_owned());
        daylight
    });
    (to_srgb, white_balance)
}

fn balance(gains: [f32; 3]) -> Option<[f32; 3]> {
    Some(gains.map(|gain| gain / gains[1])).filter(|gains| gains.iter().all(|gain| (0.01..100.0).contains(gain)))
}

/// The part of the sensor that makes the photo. Positions count from that part's corner.
struct Sensor<'a> {
    image: &'a RawImage,
    left: usize,
    top: usize,
    width: usize,
    height: usize,
    period: usize,
    pattern: Vec<u8>,
    /// Where the corner is in the repeating pattern of black levels.
    black_phase: (usize, usize),
}

impl<'a> Sensor<'a> {
    fn new(image: &'a RawImage, is_dng: bool) -> Result<Self> {
        check_dimensions(image.width as u64, image.height as u64)?;
        if image.fuji_rotation_width.is_some() || !matches!(image.cpp, 1 | 3) {
            return Err(Cause::unsupported("this camera's sensor layout"));
        }
        let area = image.crop_area.or(image.active_area);
        let (left, top, width, height) =
            area.map_or((0, 0, image.width, image.height), |a| (a.p.x, a.p.y, a.d.w, a.d.h));
        let width = width.min(image.width.saturating_sub(left));
        let height = height.min(image.height.saturating_sub(top));
        check_dimensions(width as u64, height as u64)?;

        // A DNG's patterns start at its active area. rawler moves the colours by that offset, but the wrong way.
        let origin = match image.active_area {
            Some(area) if is_dng => (area.p.x, area.p.y),
            _ => (0, 0),
        };
        let (period, pattern) = match &image.photometric {
            RawPhotometricInterpretation::Cfa(config) if image.cpp == 1 => {
                let cfa = &config.cfa;
                let n = cfa.width;
                let phase = |corner: usize, origin: usize| corner + 2 * (n - origin % n);
                let color = |i| cfa.color_at(phase(top, origin.1) + i / n, phase(left, origin.0) + i % n) as u8;
                let pattern: Vec<u8> = (0..n * cfa.height).map(color).collect();
                let is_bayer = matches!(pattern[..], [0, 1, 1, 2] | [2, 1, 1, 0] | [1, 0, 2, 1] | [1, 2, 0, 1]);
                let counts = [0, 1, 2].map(|color| pattern.iter().filter(|&&c| c == color).count());
                if !is_bayer && (n, cfa.height, counts) != (6, 6, [8, 20, 8]) {
                    return Err(Cause::unsupported("a colour filter other than Bayer or X-Trans"));
                }
                (n, pattern)
            }
            _ => (0, Vec::new()),
        };
        let black_phase = (left.saturating_sub(origin.0), top.saturating_sub(origin.1));
        Ok(Self { image, left, top, width, height, period, pattern, black_phase })
    }

    fn is_monochrome(&self) -> bool {
        self.period == 0 && self.image.cpp == 1
    }

    fn color_at(&self, x: usize, y: usize, channel: usize) -> usize {
        match self.period {
            0 => channel,
            n => self.pattern[y % n * n + x % n].into(),
        }
    }

    fn black_at(&self, x: usize, y: usize, channel: usize) -> f32 {
        let black = &self.image.blacklevel;
        let x = (x + self.black_phase.0) % black.width.max(1);
        let y = (y + self.black_phase.1) % black.height.max(1);
        let level = black.levels.get((y * black.width + x) * black.cpp + channel % black.cpp.max(1));
        level.map(|level| level.as_f32()).filter(|level| level.is_finite()).unwrap_or(0.0)
    }

    /// The samples, evened out so that one black level holds for each colour, and those levels.
    fn cropped(&self) -> (Raster, [f32; 3]) {
        let cpp = self.image.cpp;
        let repeat = &self.image.blacklevel;
        let [across, down] = [repeat.width, repeat.height].map(|side| side.clamp(1, 64) * self.period.max(1));
        let sites = (0..across * down * cpp).map(|i| (i / cpp % across, i / cpp / across, i % cpp));
        // The lowest level of each colour, so that evening out only subtracts and nothing overflows.
        let mut black = [f32::INFINITY; 3];
        for (x, y, channel) in sites.clone() {
            let lowest = &mut black[self.color_at(x, y, channel)];
            *lowest = lowest.min(self.black_at(x, y, channel));
        }
        if self.is_monochrome() {
            black = [black[0]; 3];
        }
        let excess: Vec<f32> = sites.map(|(x, y, c)| self.black_at(x, y, c) - black[self.color_at(x, y, c)]).collect();
        let excess: Vec<&[f32]> = excess.chunks(across * cpp).collect();
        let samples = match &self.image.data {
            RawImageData::Integer(values) => {
                self.copy(values, &excess, |v, excess| v.saturating_sub((excess + 0.5) as u16))
            }
            RawImageData::Float(values) => self.copy(values, &excess, |v, excess| v - excess),
        };
        (Raster { width: self.width as u32, height: self.height as u32, channels: cpp as u8, samples }, black)
    }

    fn copy<T: Sample>(&self, values: &[T], excess: &[&[f32]], subtract: impl Fn(T, f32) -> T + Sync) -> Samples {
        let cpp = self.image.cpp;
        let mut cropped = vec![T::default(); self.width * self.height * cpp];
        cropped.par_chunks_exact_mut(self.width * cpp).enumerate().for_each(|(y, out)| {
            let row = &values[((self.top + y) * self.image.width + self.left) * cpp..][..out.len()];
            for ((out, &value), &excess) in out.iter_mut().zip(row).zip(excess[y % excess.len()].iter().cycle()) {
                *out = subtract(value, excess);
            }
        });
        T::wrap(cropped)
    }

    fn white(&self, black: [f32; 3]) -> Result<[f32; 3]> {
        let levels = self.image.whitelevel.as_vec();
        let white = match levels[..] {
            [red, green, blue] if self.image.cpp == 3 => [red, green, blue],
            _ => [levels.into_iter().reduce(f32::min).unwrap_or(65535.0); 3],
        };
        // Floats without a stated level reach white at 1, where rawler derives one from their bit count.
        let is_float = matches!(self.image.data, RawImageData::Float(_));
        let unstated = ((1u64 << self.image.bps.min(32)) - 1) as f32;
        let white = white.map(|level| if is_float && level == unstated { 1.0 } else { level });
        if white.iter().zip(black).any(|(&white, black)| white <= black) {
            return Err(Cause::damaged("its white level is not above its black level"));
        }
        Ok(white)
    }

    fn upright_pattern(&self, orientation: Orientation) -> Vec<u8> {
        let n = self.period;
        // Whole periods added to the size keep the phase, and make room for a pattern larger than the image.
        let stored = |i: usize| orientation.stored_position(i % n, i / n, self.width + n, self.height + n);
        (0..n * n).map(stored).map(|(x, y)| self.color_at(x, y, 0) as u8).collect()
    }
}

impl From<RawlerError> for Cause {
    fn from(error: RawlerError) -> Self {
        match error {
            RawlerError::Unsupported { make, model, .. } if make.is_empty() && model.is_empty() => {
                Self::damaged("it is no kind of RAW that is known")
            }
            RawlerError::Unsupported { make, model, .. } => {
                Self::unsupported(format_args!("this RAW file from a {make} {model}"))
            }
            RawlerError::DecoderFailed(detail) => Self::damaged(detail),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::io::ifd::{Reader, kind};

    #[test]
    fn what_the_decoder_knows_of_a_photo_becomes_exif() {
        let exposure_time = Some(rawler::formats::tiff::Rational::new(1, 250));
        let exif = rawler::exif::Exif { exposure_time, ..Default::default() };
        let described = RawMetadata { exif, make: "Canon".into(), model: "EOS R5".into(), ..Default::default() };
        let block = exif_block(&described).unwrap();
        let reader = Reader::new(&block).unwrap();
        let main = reader.first().unwrap();
        let photo = reader.directory(main.number(tag::EXIF).unwrap()).unwrap();
        assert_eq!(main.bytes(tag::MODEL), Some(&b"EOS R5\0"[..]));
        assert_eq!((photo.fields[&0x829A].kind, photo.numbers(0x829A)), (kind::RATIONAL, vec![1, 250]));
    }
}
