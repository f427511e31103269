//! A RAW's white balance: from the development's values to a neutral, and from there to kelvin and tint.

use crate::filters::Values;
use crate::filters::color::white_balance;
use crate::io::{CameraModel, Illuminant, Mosaic, matrix, relative_to_green};

/// The parameters of the development that make up the white balance.
pub const KEYS: [&str; 3] = ["temperature", "tint", "warmth"];

/// The usual lights, with the values that Lightroom has for them.
pub const PRESETS: [(&str, Illuminant); 6] = [
    ("Daylight", Illuminant { kelvin: 5500.0, tint: 10.0 }),
    ("Cloudy", Illuminant { kelvin: 6500.0, tint: 10.0 }),
    ("Shade", Illuminant { kelvin: 7500.0, tint: 10.0 }),
    ("Tungsten", Illuminant { kelvin: 2850.0, tint: 0.0 }),
    ("Fluorescent", Illuminant { kelvin: 3800.0, tint: 21.0 }),
    ("Flash", Illuminant { kelvin: 5500.0, tint: 0.0 }),
];

/// The light that the values name. `None` leaves the balance as shot.
pub(super) fn chosen(values: &Values) -> Option<Illuminant> {
    let kelvin = values.number("temperature");
    (kelvin > 0.0).then(|| Illuminant { kelvin, tint: values.number("tint") })
}

/// What the camera records of a colour that is `balanced` as shot.
fn recorded(sensor: &Mosaic, balanced: [f64; 3]) -> [f64; 3] {
    [0, 1, 2].map(|c| balanced[c] / f64::from(sensor.white_balance[c]))
}

/// What the values multiply each channel by, beyond the balance as shot.
pub(super) fn gains(sensor: &Mosaic, values: &Values) -> [f64; 3] {
    // At 100, warmth doubles red and halves blue, and tint puts both half a stop above green. Brightness stays.
    let warmth = values.number("warmth") / 100.0;
    let Some(light) = chosen(values) else {
        let tint = values.number("tint") / 400.0;
        return [tint + warmth, -tint, tint - warmth].map(f64::exp2);
    };
    let as_shot = recorded(sensor, [1.0; 3]);
    let wanted = CameraModel::of(sensor).neutral_of(light.xyz());
    let shifts = [warmth, 0.0, -warmth];
    [0, 1, 2].map(|c| shifts[c].exp2() * as_shot[c] / wanted[c])
}

/// What the camera records of the colour that these gains make grey.
pub(super) fn neutral(sensor: &Mosaic, gains: [f64; 3]) -> [f64; 3] {
    relative_to_green(recorded(sensor, gains.map(f64::recip)))
}

/// The light that the camera balanced for.
pub fn as_shot(sensor: &Mosaic) -> Illuminant {
    of_grey(sensor, [1.0; 3])
}

/// The light under which a grey has this colour, in the camera's channels and balanced as shot.
pub fn of_grey(sensor: &Mosaic, balanced: [f64; 3]) -> Illuminant {
    CameraModel::of(sensor).light_of(relative_to_green(recorded(sensor, balanced))).rounded()
}

/// The light that the development corrects for, together with a `white-balance` step that has the values `shift`.
pub fn in_effect(sensor: &Mosaic, values: &Values, shift: Option<&Values>) -> Illuminant {
    let shift = shift.filter(|shift| !shift.are_defaults());
    if let Some(light) = chosen(values)
        && shift.is_none()
        && values.number("warmth") == 0.0
    {
        return light;
    }
    let gains = gains(sensor, values);
    let mut grey = [1.0; 3];
    if let Some(shift) = shift
        && let Some(to_srgb) = CameraModel::of(sensor).to_srgb(neutral(sensor, gains))
    {
        grey = matrix::apply(matrix::invert(matrix::multiply(white_balance::adaptation(shift), to_srgb)), grey);
    }
    of_grey(sensor, [0, 1, 2].map(|c| grey[c] / gains[c]))
}
