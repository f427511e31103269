//! What a photo says about the lens that took it.

use super::exif::{EXPOSURE_TIME, Exif};
use super::xmp::Shape;
use super::{Metadata, text};
use crate::io::Source;
use crate::io::ifd::tag;

const F_NUMBER: u16 = 0x829D;
const APERTURE_VALUE: u16 = 0x9202;
const SUBJECT_DISTANCE: u16 = 0x9206;
const FOCAL_LENGTH: u16 = 0x920A;
const FOCAL_LENGTH_35: u16 = 0xA405;
const LENS_MAKE: u16 = 0xA433;

/// As Camera Raw marks its own merges.
const CORRECTED_ALREADY: [&str; 3] = [
    "aux:DistortionCorrectionAlreadyApplied",
    "aux:VignetteCorrectionAlreadyApplied",
    "aux:LateralChromaticAberrationCorrectionAlreadyApplied",
];

impl Metadata {
    /// Whether the file says that the faults of its lens have been taken out of its pixels.
    pub fn is_lens_corrected(&self) -> bool {
        CORRECTED_ALREADY.iter().all(|name| self.xmp.text(name).is_some_and(|text| text.eq_ignore_ascii_case("true")))
    }

    pub(in crate::io) fn mark_lens_as_corrected(&mut self) {
        self.xmp.remove(|name| CORRECTED_ALREADY.contains(&name));
        for name in CORRECTED_ALREADY {
            self.xmp.fill(name, Shape::Single, &["True".to_owned()]);
        }
    }

    /// How much light it let in, in stops, if it names its shutter time.
    pub fn exposure_stops(&self) -> Option<f64> {
        let photo = self.exif.as_ref()?.photo()?;
        let positive = |tag| photo.ratios(tag).first().copied().filter(|&value| value > 0.0);
        let iso = self.iso().filter(|&iso| iso > 0).unwrap_or(100) as f64;
        Some((positive(EXPOSURE_TIME)? * iso / positive(F_NUMBER).unwrap_or(1.0).powi(2)).log2())
    }
}

/// The facts by which a lens's profile is found.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shot {
    pub make: String,
    pub model: String,
    pub lens: Option<String>,
    /// In millimetres.
    pub focal_length: Option<f64>,
    pub aperture: Option<f64>,
    /// In metres.
    pub distance: Option<f64>,
    /// As its focal length on full frame implies.
    pub crop_factor: Option<f64>,
    /// The longer side over the shorter.
    pub aspect: f64,
    pub is_raw: bool,
}

impl Shot {
    pub fn of(source: &Source) -> Self {
        let metadata = &source.metadata;
        let photo = metadata.exif.as_ref().and_then(Exif::photo);
        let ratio = |tag| photo?.ratios(tag).first().copied();
        let in_xmp = |property| {
            let text = metadata.xmp.text(property)?;
            let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
            Some(numerator.parse::<f64>().ok()? / denominator.parse::<f64>().ok()?)
        };
        let name = |tag, property| text::for_display(&metadata.text(tag, &[property]).unwrap_or_default());

        // Cameras write 0 for a lens without contacts.
        let focal_length = ratio(FOCAL_LENGTH).or(in_xmp("exif:FocalLength")).filter(|mm| (0.5..10_000.0).contains(mm));
        let in_stops = ratio(APERTURE_VALUE).filter(|&stops| stops > 0.0).map(|stops| (stops / 2.0).exp2());
        let apertures = [ratio(F_NUMBER), in_stops, in_xmp("exif:FNumber")];
        let on_full_frame = photo.and_then(|photo| photo.number(FOCAL_LENGTH_35)).filter(|&mm| mm > 0);
        let [width, height] = <[u32; 2]>::from(source.size()).map(f64::from);
        Self {
            make: name(tag::MAKE, "tiff:Make"),
            model: name(tag::MODEL, "tiff:Model"),
            lens: lens_name(metadata),
            focal_length,
            aperture: apertures.into_iter().flatten().find(|number| (0.5..300.0).contains(number)),
            distance: ratio(SUBJECT_DISTANCE).filter(|metres| (0.05..1000.0).contains(metres)),
            crop_factor: on_full_frame.zip(focal_length).map(|(equivalent, mm)| equivalent as f64 / mm),
            aspect: width.max(height) / width.min(height),
            is_raw: source.mosaic.is_some(),
        }
    }
}

/// With the lens's maker in front, if the photo gives one that is not the camera's and the name lacks it.
fn lens_name(metadata: &Metadata) -> Option<String> {
    // Some cameras write dashes or zeros for a lens that they do not know.
    let name = metadata.lens().filter(|name| name.contains(is_telling))?;
    let maker = metadata.text(LENS_MAKE, &["exifEX:LensMake"]).unwrap_or_default();
    let maker = maker.split_whitespace().next().unwrap_or_default();
    let camera_maker = metadata.text(tag::MAKE, &["tiff:Make"]).unwrap_or_default();
    let is_said = [&name, &camera_maker].iter().any(|text| text.to_lowercase().contains(&maker.to_lowercase()));
    Some(text::for_display(&if is_said { name } else { format!("{maker} {name}") }))
}

#[cfg(feature = "raw")]
impl Metadata {
    /// Replaces the lens's name with one that a decoder knows to be fuller.
    pub(in crate::io) fn rename_lens(&mut self, name: &str) {
        self.exif.get_or_insert_default().set_lens_model(name);
    }
}

fn is_telling(c: char) -> bool {
    c.is_alphanumeric() && !matches!(c, '0' | 'm' | 'f' | 'F')
}

#[cfg(test)]
impl Shot {
    /// The metadata of a photo with this camera, lens, focal length and aperture.
    pub fn metadata(&self) -> Metadata {
        use crate::io::ifd::{Directory, kind};
        let mut main = Directory::default();
        let mut photo = Directory::default();
        for (tag, text) in [(tag::MAKE, &self.make), (tag::MODEL, &self.model)] {
            main.set_bytes(tag, kind::ASCII, format!("{text}\0").as_bytes());
        }
        for (tag, value) in [(FOCAL_LENGTH, self.focal_length), (F_NUMBER, self.aperture)] {
            photo.set(tag, kind::RATIONAL, &[(100.0 * value.unwrap_or(0.0)).round() as u64, 100]);
        }
        let mut exif = Exif::from_directories(main, photo, None, false);
        exif.set_lens_model(self.lens.as_deref().unwrap_or_default());
        Metadata { exif: Some(exif), ..Default::default() }
    }
}
