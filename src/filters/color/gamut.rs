//! How pure a step may make each hue. `kernels/shared/gamut.cl` brings colours under these limits.
//!
//! The limits depend on the photo and not on the export, so an edit is the same picture in every colour space.

use std::sync::LazyLock;

use super::oklab::{Oklch, hue_distance};
use crate::filters::{Context, Kind, Param, Values};
use crate::io::matrix;
use crate::plan::{Pass, Table, code};

/// `GAMUT_HUES` in the kernel.
const HUES: usize = 256;
/// How fast a limit may grow from hue to hue, in natural logarithms a degree. sRGB's own leaps at blue, where following
/// it would turn noise in hue into blotches.
const STEEPEST: f64 = 0.04;
/// In a wide-gamut photo, colours may leave sRGB for as long as clipping them to it turns them by no more degrees.
const HARMLESS_TURN: f64 = 2.0;

pub const GAMUT: Param = Param::new(
    "gamut",
    "Gamut",
    Kind::Choice(&["keep-hue", "unlimited"]),
    "Colours ease into the gamut at their own hue. Unlimited ones may leave it, and turn when a file clips them.",
)
.only_when_set();

static SRGB_LIMITS: LazyLock<Table> = LazyLock::new(|| limits(|color, _| color.iter().all(|&light| light >= 0.0)));

static WIDE_LIMITS: LazyLock<Table> = LazyLock::new(|| {
    let to_p3 = matrix::invert(matrix::to_srgb(matrix::to_xyz(matrix::DISPLAY_P3)));
    limits(|color, hue| {
        let clipped = Oklch::from_linear_srgb(color.map(|light| light.max(0.0)));
        let is_in_p3 = matrix::apply(to_p3, color).iter().all(|&light| light >= 0.0);
        is_in_p3 && hue_distance(clipped.hue, hue) <= HARMLESS_TURN
    })
});

/// Gives a point operation `into_gamut`, and that function's last two arguments. `values` has [`GAMUT`].
pub fn within_gamut(pass: Pass, values: &Values, context: &Context<'_>) -> Pass {
    let is_wide = context.photo.is_raw() || context.photo.source.space.to_srgb.is_some();
    let limits = if is_wide { &WIDE_LIMITS } else { &SRGB_LIMITS };
    pass.including(code!("shared/gamut"))
        .including(code!("shared/oklab"))
        .including(code!("shared/light"))
        .including(code!("shared/color"))
        .arg(Table::clone(limits))
        .arg(values.text("gamut") == "keep-hue")
}

/// The kernel's table. `fits` tells whether a linear colour of the given hue is allowed.
fn limits(fits: impl Fn([f64; 3], f64) -> bool) -> Table {
    let hues: Vec<f64> = (0..=HUES).map(hue_at).collect();
    let purities: Vec<f64> = hues.iter().map(|&hue| greatest_purity(hue, &fits)).collect();
    let inverse_limit = |&hue: &f64| {
        let allowed_by = |(&other, purity): (&f64, &f64)| purity * (STEEPEST * hue_distance(hue, other)).exp();
        hues.iter().zip(&purities).map(allowed_by).fold(f64::MAX, f64::min).recip() as f32
    };
    Table::new(hues.iter().map(inverse_limit).collect::<Vec<_>>())
}

/// The hue of one of the table's entries, which lie evenly along the diamond |a| + |b| = 1.
fn hue_at(index: usize) -> f64 {
    let quarters = 4.0 * index as f64 / HUES as f64;
    let a = (quarters - 2.0).abs() - 1.0;
    let b = (1.0 - a.abs()).copysign(2.0 - quarters);
    b.atan2(a).to_degrees()
}

/// Where a colour of this hue first stops fitting, on its way out from grey.
fn greatest_purity(hue: f64, fits: impl Fn([f64; 3], f64) -> bool) -> f64 {
    let mut purity = 0.0;
    let mut step = 0.02;
    while step > 1e-5 {
        if fits(Oklch { lightness: 1.0, chroma: purity + step, hue }.to_linear_srgb(), hue) {
            purity += step;
        } else {
            step /= 2.0;
        }
    }
    purity
}
