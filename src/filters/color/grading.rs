use super::gamut::GAMUT;
use super::in_oklab;
use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Graph, Image, Pass, code};

const WHEEL: [u32; 7] = [0xd9548a, 0xdd7a2a, 0x9aae30, 0x20b8a0, 0x2f9fe0, 0x9c78e8, 0xd9548a];
/// What a setting of 100 does, in Oklab.
const CHROMA: f64 = 0.08;
const LIGHTNESS: f64 = 0.06;
/// The lightness of the midtones, and how far the balance moves it.
const MIDDLE: f64 = 0.58;
const BALANCE: f64 = 0.25;

macro_rules! zones {
    ($($name:literal $tab:literal $hue:literal,)*) => {
        &[
            $(
                Param::number(concat!($name, "-hue"), "Hue", Number::new($hue, 0.0, 360.0).unit("°").colors(&WHEEL),
                    concat!("The Oklab hue of the tint in the ", $name, ".")).tab($tab),
                Param::number(concat!($name, "-amount"), "Amount", Number::AMOUNT,
                    concat!("How strong the tint in the ", $name, " is.")).tab($tab),
                Param::number(concat!($name, "-lightness"), "Lightness", Number::SIGNED,
                    concat!("Darkens or lightens the ", $name, ".")).tab($tab),
            )*
            Param::number("balance", "Balance", Number::SIGNED, "Above 0, more of the photo counts as highlights."),
            GAMUT,
        ]
    };
}

pub static FILTER: Filter = Filter {
    name: "grading",
    title: "Colour grading",
    help: "Tints the shadows, the midtones and the highlights apart.",
    params: zones!["shadows" "Shadows" 230.0, "midtones" "Midtones" 50.0, "highlights" "Highlights" 75.0,],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "midtones-hue=90,midtones-amount=50",
    input: &[grey(0.5)],
    expected: &[[0.536564, 0.498169, 0.39529, 1.0]],
};

fn build(graph: &mut Graph, image: Image, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    let mut pass = Pass::point("grading", code!("color/grading"), "grading");
    for zone in ["shadows", "midtones", "highlights"] {
        let [hue, amount, lightness] =
            ["hue", "amount", "lightness"].map(|part| values.number(&format!("{zone}-{part}")));
        let (sine, cosine) = hue.to_radians().sin_cos();
        let chroma = CHROMA * amount / 100.0;
        pass = pass.arg([LIGHTNESS * lightness / 100.0, chroma * cosine, chroma * sine, 0.0]);
    }
    Ok(in_oklab(graph, image, values, context, pass.arg(MIDDLE - BALANCE * values.share("balance"))))
}
