//! How large a photo's pixels are meant to be printed.

use crate::io::ifd::{Directory, kind, tag};

const INCH: u64 = 2;
const CENTIMETRE: u64 = 3;
const INCHES_A_METRE: f64 = 1.0 / 0.0254;

/// In pixels an inch.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Resolution {
    pub x: f64,
    pub y: f64,
}

impl Resolution {
    /// What programs write when nobody chose a resolution.
    pub const PLACEHOLDER: Self = Self { x: 72.0, y: 72.0 };

    pub fn per_inch(x: f64, y: f64) -> Option<Self> {
        // Some programs write 1 by 1 to say that the pixels are square.
        let is_plausible = |value: f64| value > 1.0 && value < 1e7;
        (is_plausible(x) && is_plausible(y)).then_some(Self { x, y })
    }

    /// 300 an inch is stored as 11811 a metre, and must come back as 300.
    pub fn per_metre(x: f64, y: f64) -> Option<Self> {
        let convert = |per_metre: f64| {
            let per_inch = per_metre / INCHES_A_METRE;
            if (per_inch - per_inch.round()).abs() * INCHES_A_METRE < 1.0 { per_inch.round() } else { per_inch }
        };
        Self::per_inch(convert(x), convert(y))
    }

    /// `unit` is numbered as in TIFF.
    pub fn per_unit(x: f64, y: f64, unit: Option<u64>) -> Option<Self> {
        match unit.unwrap_or(INCH) {
            INCH => Self::per_inch(x, y),
            CENTIMETRE => Self::per_metre(100.0 * x, 100.0 * y),
            _ => None,
        }
    }

    pub fn from_tags(directory: &Directory) -> Option<Self> {
        let x = *directory.ratios(tag::X_RESOLUTION).first()?;
        let y = directory.ratios(tag::Y_RESOLUTION).first().copied().unwrap_or(x);
        Self::per_unit(x, y, directory.number(tag::RESOLUTION_UNIT))
    }

    pub fn set_tags(self, directory: &mut Directory) {
        for (tag, value) in [(tag::X_RESOLUTION, self.x), (tag::Y_RESOLUTION, self.y)] {
            let denominator = if value.fract() == 0.0 { 1.0 } else { 100.0 };
            directory.set(tag, kind::RATIONAL, &[(value * denominator).round() as u64, denominator as u64]);
        }
        directory.set(tag::RESOLUTION_UNIT, kind::SHORT, &[INCH]);
    }

    pub fn to_per_metre(self) -> [u32; 2] {
        [self.x, self.y].map(|per_inch| (per_inch * INCHES_A_METRE).round() as u32)
    }
}
