//! The sliders that balance a photo's tones.

use super::rendering::Rendering;
use super::zones::Zones;
use crate::filters::recent::Recent;
use crate::filters::surroundings::with_detail;
use crate::filters::{Context, Filter, Kind, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Pass, Table, code};

/// What a setting of 100 does, in the kernel's units.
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
            "Below 0 brings out the detail in bright areas, and above 0 brightens them. White stays white.",
        ),
        Param::number(
            "shadows",
            "Shadows",
            Number::SIGNED,
            "Darkens or brightens dark areas, and keeps their detail. Black stays black.",
        ),
        Param::number("whites", "Whites", Number::SIGNED, "Moves the brightest tones."),
        Param::number("blacks", "Blacks", Number::SIGNED, "Moves the darkest tones."),
        Param::number(
            "compress",
            "Compress range",
            Number::new(0.0, 0.0, 10.0).unit("EV"),
            "Brings areas that are this many stops above white down to it, with all of their detail. Shadows stay.",
        )
        .only_when_set(),
        Param::number(
            "keep-white",
            "Keep white",
            Number::new(100.0, 0.0, 100.0),
            "How firmly white stays where it is while Highlights moves the tones under it.",
        )
        .only_when_set(),
        Param::number(
            "spare-blacks",
            "Spare the blacks",
            Number::AMOUNT,
            "How far Shadows spares the deepest tones, and their noise.",
        )
        .only_when_set(),
        Param::new(
            "tones",
            "Tones",
            Kind::Choice(&["shown", "own"]),
            "What counts as a highlight or a shadow: the tones as a later look or tone mapper shows them, or this \
             step's own input.",
        )
        .only_when_set(),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer =
    KnownAnswer { settings: "shadows=100,contrast=50", input: &[grey(0.268487)], expected: &[grey(0.370403)] };

static TABLES: Recent<(Zones, Rendering), Table> = Recent::new();

fn build(graph: &mut Graph, mut image: Image, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    let zones = Zones::new(values);
    if [zones.shadows, zones.highlights, zones.compress] != [0.0; 3] {
        let rendering = if values.text("tones") == "shown" { context.rendering } else { &Rendering::Direct };
        let gains = TABLES.get((zones, rendering.clone()), || Ok(zones.table(&rendering.tone_scale())))?;
        let pass = Pass::point("areas", code!("tone/areas"), "tone_areas").arg(gains).cost(3.0);
        image = with_detail(graph, image, pass);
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
