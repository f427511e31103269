use crate::filters::{Context, Filter, Kind, KnownAnswer, Number, Param, Role, Value, Values, grey};
use crate::io::black_body_uv;
use crate::io::matrix::{self, D65, Matrix64, SRGB};
use crate::plan::{Encoding, Graph, Image, Pass, code};

const DAYLIGHT: f64 = 6500.0;
const TEMPERATURE: Number = Number::new(DAYLIGHT, 2000.0, 15000.0).slider(2500.0, 15000.0).logarithmic().unit("K");
const TINT: Number = Number::new(0.0, -150.0, 150.0).slider(-100.0, 100.0);
const TINT_PER_STOP: f64 = 400.0;

pub static FILTER: Filter = Filter {
    name: "white-balance",
    title: "White balance",
    help: "Takes out a colour cast, as the eye adapts to the light.",
    params: &[
        Param::number(
            "temperature",
            "Temperature",
            TEMPERATURE.colors(&[0x4a7fd0, 0x9a9a9a, 0xd9a441]),
            "The colour of the light to correct for. Higher makes the photo warmer.",
        ),
        Param::number("tint", "Tint", TINT.colors(&[0x4fae5a, 0x9a9a9a, 0xc45cc0]), "From greener to more magenta."),
        Param::new(
            "clipped",
            "Clipped whites",
            Kind::Choice(&["keep", "adapt"]),
            "Keep leaves lamps and burnt-out skies their colour. Adapt suits HDR, where nothing has clipped.",
        ),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "temperature=4000",
    input: &[[0.671378, 0.568069, 0.4288, 1.0]],
    expected: &[grey(0.583831)],
};

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    if values.are_defaults() {
        return Ok(image);
    }
    let pass = Pass::point("white balance", code!("color/white_balance"), "white_balance")
        .including(code!("shared/light"))
        .including(code!("shared/color"));
    let pass = pass.matrix(matrix::narrow(adaptation(values))).arg(f32::from(values.text("clipped") == "keep"));
    Ok(graph.apply(image, Encoding::Linear, pass.cost(0.5)))
}

/// What the values do to linear colours.
pub fn adaptation(values: &Values) -> Matrix64 {
    let to_xyz = matrix::to_xyz(SRGB);
    let adapt = matrix::adapt(white(values.number("temperature"), values.number("tint")), matrix::xyz(D65));
    matrix::multiply(matrix::invert(to_xyz), matrix::multiply(adapt, to_xyz))
}

/// A black body's XYZ, with Y = 1.
fn black_body(kelvin: f64) -> [f64; 3] {
    let [u, v] = black_body_uv(kelvin);
    [1.5 * u / v, 1.0, (4.0 - u - 10.0 * v) / (2.0 * v)]
}

/// The light that becomes white. The curve is scaled to pass through sRGB's own white.
fn white(temperature: f64, tint: f64) -> [f64; 3] {
    let light = black_body(temperature);
    let daylight = black_body(DAYLIGHT);
    // Tint moves X and Z against Y.
    let shift = (-tint / TINT_PER_STOP).exp2();
    let shifts = [shift, 1.0, shift];
    [0, 1, 2].map(|c| matrix::xyz(D65)[c] * light[c] / daylight[c] * shifts[c])
}

/// The settings that come nearest to making this linear colour grey. `None` for one that no light has.
pub fn neutralizing(color: [f64; 3]) -> Option<[(&'static str, Value); 2]> {
    let [x, y, z] = matrix::apply(matrix::to_xyz(SRGB), color);
    if ![x, y, z].iter().all(|&value| value > 1e-5) {
        return None;
    }
    // Tint leaves Z / X alone, and that rises with the temperature, so a bisection finds it.
    let [mut temperature, mut too_high] = TEMPERATURE.legal;
    for _ in 0..30 {
        let middle = temperature.midpoint(too_high);
        let light = white(middle, 0.0);
        if light[2] / light[0] < z / x {
            temperature = middle;
        } else {
            too_high = middle;
        }
    }
    let tint = TINT_PER_STOP * (white(temperature, 0.0)[0] * y / x).log2();
    Some([
        ("temperature", Value::Number(temperature.round())),
        ("tint", Value::Number(TINT.nearest((tint * 10.0).round() / 10.0))),
    ])
}
