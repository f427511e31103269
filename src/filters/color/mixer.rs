use super::gamut::GAMUT;
use super::in_oklab;
use crate::filters::tone::zones::eased;
use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values};
use crate::plan::{Graph, Image, Pass, code};

/// The bands' middles, in degrees of Oklab hue. Orange holds skin, and blue the sky.
const HUES: [f64; 8] = [25.0, 60.0, 100.0, 140.0, 195.0, 255.0, 295.0, 335.0];
/// What a setting of 100 does.
const TURN_DEGREES: f64 = 30.0;
const LIGHTNESS: f64 = 0.25;

/// Hue, then chroma, then lightness, for each band with its colour between its neighbours'.
macro_rules! bands {
    ($($name:literal $label:literal $before:literal $color:literal $after:literal,)*) => {
        &[
            $(Param::number(concat!($name, "-hue"), $label, Number::SIGNED.colors(&[$before, $color, $after]),
                concat!("Turns ", $name, " towards its neighbours.")).tab("Hue"),)*
            $(Param::number(concat!($name, "-chroma"), $label, Number::SIGNED.colors(&[0x808080, $color]),
                concat!("Makes ", $name, " duller or more vivid.")).tab("Chroma"),)*
            $(Param::number(concat!($name, "-lightness"), $label, Number::SIGNED.colors(&[0x181818, $color, 0xe8e8e8]),
                concat!("Makes ", $name, " darker or lighter.")).tab("Lightness"),)*
            GAMUT,
        ]
    };
}

pub static FILTER: Filter = Filter {
    name: "mixer",
    title: "Colour mixer",
    help: "Changes the hue, chroma and lightness of eight bands of colour, in Oklab.",
    params: bands![
        "red" "Red" 0xcc56ae 0xd94c48 0xe08a32,
        "orange" "Orange" 0xd94c48 0xe08a32 0xd6c540,
        "yellow" "Yellow" 0xe08a32 0xd6c540 0x5cb04e,
        "green" "Green" 0xd6c540 0x5cb04e 0x3fbcbc,
        "aqua" "Aqua" 0x5cb04e 0x3fbcbc 0x4684dc,
        "blue" "Blue" 0x3fbcbc 0x4684dc 0x8f68d8,
        "purple" "Purple" 0x4684dc 0x8f68d8 0xcc56ae,
        "magenta" "Magenta" 0x8f68d8 0xcc56ae 0xd94c48,
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "orange-chroma=-50",
    input: &[[0.6, 0.4, 0.3, 1.0]],
    expected: &[[0.552577, 0.421509, 0.357467, 1.0]],
};

/// How much of each band's setting a colour of this Oklab hue gets, in degrees. The shares sum to 1.
pub fn band_shares(hue: f64) -> [f64; HUES.len()] {
    let degrees_from = |band: usize, to: f64| (to - HUES[band]).rem_euclid(360.0);
    let below = HUES.iter().rposition(|&middle| middle <= hue).unwrap_or(HUES.len() - 1);
    let above = (below + 1) % HUES.len();
    let mut shares = [0.0; HUES.len()];
    shares[above] = eased(degrees_from(below, hue) / degrees_from(below, HUES[above]));
    shares[below] = 1.0 - shares[above];
    shares
}

fn build(graph: &mut Graph, image: Image, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    let mut pass = Pass::point("mixer", code!("color/mixer"), "mixer");
    for (band, hue) in HUES.into_iter().enumerate() {
        // The table lists all bands' hues, then their chromas, then their lightnesses.
        let [turn, chroma, lightness] = [0, 1, 2].map(|tab| values.share(&FILTER.params[tab * HUES.len() + band].name));
        pass = pass.arg([(turn * TURN_DEGREES).to_radians(), chroma, lightness * LIGHTNESS, hue.to_radians()]);
    }
    Ok(in_oklab(graph, image, values, context, pass))
}
