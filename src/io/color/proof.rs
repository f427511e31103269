//! What a printer or another display makes of colours, from its ICC profile.

use std::path::Path;

use moxcms::{ColorProfile, DataColorSpace, Layout, RenderingIntent};

use super::convert::{self, LIGHTEST_BLACK};
use super::matrix::{self, Matrix, Matrix64};
use super::space::from_primaries;
use super::transfer::{srgb_decode, srgb_encode};
use super::{from_profile, icc};
use crate::io::error::{Cause, Error};
use crate::io::raster::Sample;
use crate::io::unwind;

/// The entries along each axis of a table.
pub const PROOF_GRID: usize = 33;

/// How a printer's profile deals with colours that it cannot make.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Intent {
    /// Only they move, to the nearest that it can. Black goes to the darkest ink.
    #[default]
    Relative,
    /// All colours give way, as the profile's maker chose.
    Perceptual,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ProofOptions {
    pub intent: Intent,
    /// White shows as the paper's tint and black as the ink's grey, in place of the display's own.
    pub simulates_paper: bool,
}

pub enum DeviceGamut {
    /// A display, or an RGB colour space, which clips each of its channels.
    Primaries { to_srgb: Matrix },
    /// From colours to colours, both with Rec. 2020's primaries and sRGB's curve. Red changes fastest.
    Tables {
        /// How each colour comes out.
        shown: Vec<f32>,
        /// The nearest that the device has to it, whatever the options.
        nearest: Vec<f32>,
    },
}

impl DeviceGamut {
    /// Also returns the profile's name.
    pub fn read(path: &Path, options: ProofOptions) -> Result<(String, Self), Error> {
        let read = || {
            let (profile, bytes) = from_profile::read_file(path)?;
            Ok((icc::name(&profile), Self::new(&profile, &bytes, options)?))
        };
        read().map_err(|cause| Error::reading(path, cause))
    }

    pub fn table_to_srgb() -> Matrix {
        matrix::narrow(from_primaries(matrix::REC_2020))
    }

    fn new(profile: &ColorProfile, bytes: &[u8], options: ProofOptions) -> Result<Self, Cause> {
        if !icc::has_lookup_table(profile)
            && let Some(space) = from_profile::rgb_space(profile, bytes)
        {
            return Ok(Self::Primaries { to_srgb: space.to_srgb.unwrap_or(matrix::narrow(matrix::IDENTITY)) });
        }
        let layout = match profile.color_space {
            DataColorSpace::Gray => Layout::Gray,
            DataColorSpace::Rgb => Layout::Rgb,
            DataColorSpace::Cmyk => Layout::Rgba,
            _ => return Err(Cause::other("a profile to proof with must be for an RGB, CMYK or grey device")),
        };
        let tables = unwind::catch(|| Printer { profile, layout }.tables(options)).ok().flatten();
        tables.ok_or(Cause::other("it has no tables that lead to its device and back, as a printer's profile has"))
    }
}

/// Linear light with the tables' primaries.
type Light = [f64; 3];

struct Printer<'a> {
    profile: &'a ColorProfile,
    layout: Layout,
}

impl Printer<'_> {
    fn tables(&self, options: ProofOptions) -> Option<DeviceGamut> {
        let level = |index: usize| srgb_decode((index % PROOF_GRID) as f64 / (PROOF_GRID - 1) as f64);
        let grid: Vec<Light> =
            (0..PROOF_GRID.pow(3)).map(|i| [i, i / PROOF_GRID, i / PROOF_GRID.pow(2)].map(level)).collect();

        // Black point compensation (ISO 18619) scales light so that black is the darkest ink, and back for the display.
        let darkest = self.print(&[[0.0; 3]], Intent::Relative)?[0];
        let black = matrix::apply(matrix::to_xyz(matrix::REC_2020), darkest)[1].clamp(0.0, LIGHTEST_BLACK);
        let lifted: Vec<Light> = grid.iter().map(|color| color.map(|light| black + light * (1.0 - black))).collect();
        let on_display = |color: &Light| color.map(|light| (light - black) / (1.0 - black));

        let nearest = self.print(&lifted, Intent::Relative)?;
        let printed = match options.intent {
            Intent::Relative => nearest.clone(),
            Intent::Perceptual => self.print(&grid, Intent::Perceptual)?,
        };
        let paper = self.paper();
        let shown = printed.iter().map(|color| match options.simulates_paper {
            true => matrix::apply(paper, *color),
            false => on_display(color),
        });
        Some(DeviceGamut::Tables { shown: encoded(shown), nearest: encoded(nearest.iter().map(on_display)) })
    }

    /// The colours after a trip to the device and back, with its paper as white.
    fn print(&self, colors: &[Light], intent: Intent) -> Option<Vec<Light>> {
        let wide = icc::build("", from_primaries(matrix::REC_2020), icc::SRGB_PARAMETERS.to_vec());
        let profile = self.profile;
        // The perceptual tables stand in for any that a profile lacks.
        let colorimetric_if = |has_table: bool| match has_table {
            true => convert::options(RenderingIntent::RelativeColorimetric),
            false => convert::options(RenderingIntent::Perceptual),
        };
        let there = colorimetric_if(match intent {
            Intent::Relative => profile.lut_b_to_a_colorimetric.is_some(),
            Intent::Perceptual => profile.lut_b_to_a_perceptual.is_none(),
        });
        let back = colorimetric_if(profile.lut_a_to_b_colorimetric.is_some());

        let mut samples: Vec<u16> = encoded(colors.iter().copied()).into_iter().map(u16::from_unit).collect();
        let mut inks = vec![0; colors.len() * self.layout.channels()];
        wide.create_transform_16bit(Layout::Rgb, profile, self.layout, there)
            .ok()?
            .transform(&samples, &mut inks)
            .ok()?;
        profile
            .create_transform_16bit(self.layout, &wide, Layout::Rgb, back)
            .ok()?
            .transform(&inks, &mut samples)
            .ok()?;
        let (pixels, _) = samples.as_chunks::<3>();
        Some(pixels.iter().map(|pixel| pixel.map(|sample| srgb_decode(sample.to_unit().into()))).collect())
    }

    /// Takes white to the paper's colour, as the absolute colorimetric intent does.
    fn paper(&self) -> Matrix64 {
        // A display's white point is the light that the eye adapts to, and no tint.
        let is_printer = self.profile.profile_class == moxcms::ProfileClass::OutputDevice;
        let Some(white) = self.profile.media_white_point.filter(|white| is_printer && white.y > 0.0) else {
            return matrix::IDENTITY;
        };
        let adaptation = matrix::adapt(matrix::xyz(matrix::D65), matrix::D50_XYZ);
        let to_xyz = matrix::multiply(adaptation, matrix::to_xyz(matrix::REC_2020));
        let white = [white.x, white.y, white.z];
        let tinted = [0, 1, 2].map(|axis| to_xyz[axis].map(|share| share * white[axis] / matrix::D50_XYZ[axis]));
        matrix::multiply(matrix::invert(to_xyz), tinted)
    }
}

fn encoded(colors: impl Iterator<Item = Light>) -> Vec<f32> {
    colors.flatten().map(|light| srgb_encode(light.max(0.0)) as f32).collect()
}
