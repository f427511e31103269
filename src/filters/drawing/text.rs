//! Text is shaped once, with the system's fonts, and its outlines are stored. So it looks the same on any computer.

use kurbo::{Affine, BezPath, Rect, Shape};

use super::paint::Paint;
use super::place;
use crate::filters::{Answer, Context, FOUND_FOR, Filter, Kind, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Graph, Image, Map};

/// Outlines are in whole numbers, of which this many make the font's size.
pub const EM: f64 = 2048.0;
/// How far a backing reaches beyond the lines, sideways and up, and the radius of its corners.
const PADDING: [f64; 2] = [0.4 * EM, 0.15 * EM];
const ROUNDING: f64 = 0.15 * EM;

pub static FILTER: Filter = Filter {
    name: "text",
    title: "Text",
    help: "Writes a caption or a label, in any script.",
    params: &[
        Param::new("text", "Text", Kind::Lines { default: "Text" }, "What to write."),
        Param::new(
            "font",
            "Font",
            Kind::Text { default: "sans-serif" },
            "A font family that is installed, or `serif`, `sans-serif` or `monospace`.",
        )
        .hidden(),
        Param::new("style", "Style", Kind::Choice(&["regular", "bold", "italic", "bold-italic"]), "The font's style."),
        Param::new("align", "Align", Kind::Choice(&["center", "left", "right"]), "How several lines line up."),
        Param::number("x", "Centre x", place(0.5), "The middle of the text, in shares of the photo.").hidden(),
        Param::number("y", "Centre y", place(0.5), "The same place.").hidden(),
        Param::number(
            "size",
            "Size",
            Number::new(5.0, 0.1, 100.0).slider(0.5, 30.0).logarithmic().unit("%"),
            "The font's size, as a share of the photo's longer side.",
        ),
        Param::number("angle", "Angle", Number::new(0.0, -180.0, 180.0).unit("°"), "Clockwise from level."),
        Param::new("color", "Colour", Kind::Color { default: "#ffffff" }, "The letters' colour."),
        Param::number(
            "outline",
            "Outline",
            Number::new(0.0, 0.0, 25.0).unit("%"),
            "The width of an edge round the letters, as a share of their size.",
        ),
        Param::new("outline-color", "Outline colour", Kind::Color { default: "#000000" }, "That edge's colour."),
        Param::number("backing", "Backing", Number::AMOUNT.unit("%"), "The opacity of a plate behind the text."),
        Param::new("backing-color", "Backing colour", Kind::Color { default: "#000000" }, "That plate's colour."),
        Param::new("outlines", "Outlines", Kind::Answer, "The shaped letters. Darkslide fills it in.").hidden(),
        FOUND_FOR,
    ],
    role: Role::Pixels { build, known: KNOWN },
};

/// The one letter is a bar that is 1.5 pixels wide here, in the middle of the row.
const KNOWN: KnownAnswer = KnownAnswer {
    settings: "size=50,outlines=eNozNDU24zIyMLHg8tU1N7PQ0TU0MDJR8EFjQli6cGYUACgLCtE=",
    input: &[grey(0.2), grey(0.2), grey(0.2), grey(0.2)],
    expected: &[grey(0.2), grey(0.8), grey(0.8), grey(0.2)],
};

/// A shaped text, with its middle at the origin.
pub struct Outlines {
    /// The width and the height of its lines.
    pub size: [f64; 2],
    pub letters: BezPath,
}

impl Outlines {
    /// The width and the height, and then an SVG path, each on a line.
    pub fn to_answer(&self) -> Answer {
        Answer::new(format!("{}\n{}\n{}", self.size[0], self.size[1], self.letters.to_svg()).as_bytes())
    }

    pub fn from_answer(answer: &Answer) -> Result<Self, String> {
        Self::parse(&String::from_utf8_lossy(&answer.bytes()?)).ok_or_else(Answer::damaged)
    }

    fn parse(text: &str) -> Option<Self> {
        const FARTHEST: f64 = 1e4 * EM;
        let mut lines = text.split('\n');
        let size = [lines.next()?.parse().ok()?, lines.next()?.parse().ok()?];
        let letters = BezPath::from_svg(lines.next()?).ok()?;
        let Rect { x0, y0, x1, y1 } = letters.control_box();
        let is_sound =
            letters.is_finite() && [x0, y0, x1, y1, size[0], size[1]].iter().all(|at: &f64| at.abs() <= FARTHEST);
        is_sound.then_some(Self { size, letters })
    }

    pub fn backing(&self) -> Rect {
        Rect::from_center_size((0.0, 0.0), (self.size[0], self.size[1])).inflate(PADDING[0], PADDING[1])
    }
}

/// From the outlines to the pixels of the step's image.
pub fn placement(values: &Values, map: &Map) -> Affine {
    let [x, y] = map.point(["x", "y"].map(|key| values.number(key))).map(|at| at.clamp(-1e6, 1e6));
    Affine::translate((x, y))
        * Affine::rotate(values.number("angle").to_radians())
        * Affine::scale(font_size(values, map) / EM)
}

fn font_size(values: &Values, map: &Map) -> f64 {
    values.share("size") * map.pixels_per_unit([0.5; 2])
}

fn build(graph: &mut Graph, image: Image, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    let Some(answer) = values.answer("outlines") else { return Ok(image) };
    let outlines = Outlines::from_answer(answer)?;
    if outlines.letters.is_empty() {
        return Ok(image);
    }
    let placement = placement(values, context.map);
    let mut backing = values.color("backing-color");
    backing[3] *= values.share("backing") as f32;
    let plate = outlines.backing().to_rounded_rect(ROUNDING).to_path(0.1);
    let image = Paint::plain(backing).apply(graph, "backing", image, &(placement * plate));
    let outline = values.share("outline") * font_size(values, context.map);
    let paint = Paint { color: values.color("color"), outline_color: values.color("outline-color"), outline };
    Ok(paint.apply(graph, "text", image, &(placement * outlines.letters)))
}
