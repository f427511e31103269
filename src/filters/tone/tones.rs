use crate::filters::surroundings::{Signal, with_detail};
use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Pass, code};

/// What a setting of 100 does, in the kernel's units.
const SHADOWS: f64 = 2.5;
const HIGHLIGHTS: f64 = 0.45;
const ENDS: [(&str, f64); 3] = [("contrast", 0.6), ("whites", 0.25), ("blacks", 0.15)];

pub static FILTER: Filter = Filter {
    name: "tone",
    title: "Tone",
    help: "Balances the bright and the dark parts of the photo, without halos.",
    params: &[
        Param::number("contrast", "Contrast", Number::SIGNED, "How far tones spread from mid grey."),
        Param::number(
            "highlights",
            "Highlights",
            Number::SIGNED,
            "Darkens or brightens bright areas, and keeps their detail.",
        ),
        Param::number("shadows", "Shadows", Number::SIGNED, "Darkens or brightens dark areas, and keeps their detail."),
        Param::number("whites", "Whites", Number::SIGNED, "Moves the brightest tones."),
        Param::number("blacks", "Blacks", Number::SIGNED, "Moves the darkest tones."),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer =
    KnownAnswer { settings: "shadows=100,contrast=50", input: &[grey(0.25)], expected: &[grey(0.366623)] };

fn build(graph: &mut Graph, mut image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    let shadows = SHADOWS * values.share("shadows");
    let highlights = HIGHLIGHTS * values.share("highlights");
    if shadows != 0.0 || highlights != 0.0 {
        let pass = Pass::point("areas", code!("tone/tones"), "tone_areas").arg(shadows).arg(highlights);
        image = with_detail(graph, image, Signal::Brightness, pass);
    }
    let [contrast, whites, blacks] = ENDS.map(|(name, most)| (most * values.share(name)) as f32);
    if [contrast, whites, blacks] == [0.0; 3] {
        return Ok(image);
    }
    let pass = Pass::point("contrast", code!("tone/tones"), "tone_ends")
        .including(code!("shared/stops"))
        .including(code!("shared/light"));
    Ok(graph.apply(
        image,
        Encoding::Encoded,
        pass.including(code!("shared/color")).arg([contrast, whites, blacks, 0.0]),
    ))
}
