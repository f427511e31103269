//! Development: from a sensor's samples to linear light in the working colour space.

pub mod balance;
mod color;
mod detail;
mod highlights;
mod kriging;
mod levels;
mod mosaic;
mod noise;
mod opcode_list;
mod pattern;
mod sensor;
mod tone_curve;

use levels::Levels;

use super::{Context, FileContent, FileKind, Filter, Kind, KnownAnswer, Number, Param, Role, Value, Values};
use crate::io::{Calibration, Illuminant, Mosaic};
use crate::plan::{Encoding, Graph, Image, Picture, Reach, Span};

const SHIFT: Number = Number::new(0.0, -Illuminant::MOST_TINT, Illuminant::MOST_TINT).slider(-100.0, 100.0);
const TEMPERATURE: Number = Number::new(0.0, Illuminant::KELVINS[0], Illuminant::KELVINS[1]).or_zero().unit("K");

static PROFILE: FileKind =
    FileKind { none: "camera", noun: "a .dcp file", extensions: &["dcp"], content: FileContent::CameraProfile };

pub static FILTER: Filter = Filter {
    name: "raw",
    title: "RAW development",
    help: "Turns a camera's sensor data into colours. It acts first wherever it stands, and only on a RAW photo.",
    params: &[
        Param::number("temperature", "Temperature", TEMPERATURE, "The light to correct for. 0 leaves it as shot."),
        Param::number(
            "tint",
            "Tint",
            SHIFT,
            "From greener to more magenta. 0 is as shot, or with a temperature it is a black body's light.",
        ),
        Param::number("warmth", "Warmth", SHIFT, "A further shift from bluer to more amber."),
        Param::new("profile", "Profile", Kind::File(&PROFILE), "A DCP camera profile, in place of the camera's own."),
        Param::new(
            "colors",
            "Colours",
            Kind::Choice(&["profile", "daylight"]),
            "Use all of the camera's own profile, for the light that is set, or only its matrix for daylight.",
        ),
        Param::new(
            "highlights",
            "Highlights",
            Kind::Choice(&["reconstruct", "clip"]),
            "Where the sensor clipped a colour, rebuild it from its surroundings, or cut all three off at white.",
        ),
        Param::number(
            "sharpen",
            "Capture sharpening",
            Number::AMOUNT,
            "Gives back the fine contrast that the lens and the sensor lost. Judge it at 100%.",
        ),
        Param::number(
            "sharpen-radius",
            "Capture radius",
            Number::new(1.0, 0.6, 1.6).unit("px"),
            "Larger suits a softer lens or a smaller aperture.",
        ),
        Param::number(
            "color-noise",
            "Sensor colour noise",
            Number::AMOUNT,
            "Removes specks of colour. It is relative to the noise that is measured in the photo.",
        ),
        Param::new(
            "hot-pixels",
            "Hot pixels",
            Kind::Choice(&["keep", "remove"]),
            "Single samples that are stuck bright or dark.",
        ),
    ],
    role: Role::Develop { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "warmth=50,sharpen=50,color-noise=50,hot-pixels=remove",
    input: &[[0.25, 0.5, 0.375, 1.0]; 4],
    expected: &[[0.796835, 0.8318, 0.617876, 1.0]; 4],
};

/// The values that a RAW photo starts with. Noise is measured as it is developed, so they suit any ISO.
pub fn starting_values(sensor: &Mosaic) -> Values {
    let is_mosaic = sensor.period > 0;
    // Whatever demosaiced a linear DNG has mended its pixels, and has often sharpened it too.
    let detail = [
        ("sharpen", Value::Number(if is_mosaic { 65.0 } else { 25.0 })),
        ("color-noise", Value::Number(30.0)),
        ("hot-pixels", Value::Text(if is_mosaic { "remove" } else { "keep" }.to_owned())),
    ];
    let mut values = Values::defaults(FILTER.params);
    for (key, value) in detail {
        values.set(key, value).expect("the table allows these");
    }
    values
}

fn build(graph: &mut Graph, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    let profile = match PROFILE.file(values.text("profile")) {
        Some(file) if context.photo.is_raw() => Some(context.inputs.camera_profile(&file)?),
        _ => None,
    };
    Ok(develop(graph, context.photo, values, profile))
}

/// The picture as it looks with no steps: a RAW is developed with the defaults. Its passes belong to the graph's step.
pub fn unedited(graph: &mut Graph, picture: &Picture) -> Image {
    develop(graph, picture, &Values::defaults(FILTER.params), None)
}

/// The picture developed with these values of [`FILTER`], at the graph's level. Any but a RAW comes as it is.
fn develop(graph: &mut Graph, picture: &Picture, values: &Values, profile: Option<&Calibration>) -> Image {
    let Some(sensor) = &picture.source.mosaic else { return graph.source(picture) };
    let levels = Levels::new(graph, picture, sensor, values);
    // A linear DNG has all three colours at every pixel.
    let is_demosaiced = sensor.period == 0;
    let level = if is_demosaiced { 0 } else { graph.direct_level() };
    let noise = || levels.balanced_noise(noise::deviation(picture, sensor));
    let node = if is_demosaiced {
        highlights::rebuilt_pixels(graph, &levels)
    } else {
        let hot_pixel_noise = (values.text("hot-pixels") == "remove").then(noise);
        let mosaic = mosaic::Levelled::new(graph, &levels, hot_pixel_noise);
        if level == 0 { mosaic.demosaic(graph) } else { mosaic.bin(graph, level) }
    };
    let mut image = Image { node, full: levels.samples.size, encoding: Encoding::Linear, opaque: true };
    // A draft has averaged away the detail that these work on.
    if graph.level == 0 && values.number("sharpen") + values.number("color-noise") > 0.0 {
        image = with_detail(graph, image, values, noise());
    }
    let image = sensor::finish(graph, picture, image.node, level, levels.ceiling);
    // The white balance comes last, so that dragging it does not demosaic again.
    color::to_working(graph, image, sensor, values, profile)
}

fn with_detail(graph: &mut Graph, image: Image, values: &Values, noise: f64) -> Image {
    let mut result = image;
    let strength = values.number("color-noise") / 50.0;
    if strength > 0.0 {
        result = graph.settled(|graph| detail::without_color_noise(graph, image, strength * noise));
    }
    let amount = values.share("sharpen");
    if amount > 0.0 {
        let sharpening = detail::Sharpening { amount, radius: values.number("sharpen-radius"), noise };
        let factors = graph.settled(|graph| sharpening.factors(graph, image));
        result = detail::sharpened(graph, result, factors);
    }
    result
}

/// Each output pixel reads `halo` around the input pixel that is `by` further right and down.
fn inset(by: i32, halo: i32) -> Reach {
    Reach::both(Span::Scale { scale: 1.0, offset: by.into(), margin: halo })
}
