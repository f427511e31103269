//! Removes lateral colour fringes, by scaling red and blue until they lie on green. `analysis` measures by how much.

use super::photo_circle::PhotoCircle;
use super::warp::warp;
use crate::filters::{Filter, Kind, KnownAnswer, Number, NumbersShape, Param, Role, RowsKind, Values, grey};
use crate::io::matrix::{self, Matrix64};
use crate::plan::{Bend, ColorBends, FringeSource, Graph, Image, Layout, Leg, Link, Optics, Size};

pub const PASS_NAME: &str = "colour fringes";
/// For red and for blue: the keys of its scale, and of its further scale in the corners.
pub const KEYS: [[&str; 2]; 2] = [["red", "red-corners"], ["blue", "blue-corners"]];

/// The share by which a setting of 100 scales red or blue.
pub(super) const FRINGE: f64 = 0.003;

pub const SCALE: Number = Number::new(0.0, -1000.0, 1000.0).slider(-100.0, 100.0);

static MATRIX: NumbersShape =
    NumbersShape { row_counts: &[0, 3], columns: 3, example: "1.7 -0.6 -0.1;-0.2 1.5 -0.3;0 -0.5 1.5" };

/// A lens displaces the sensor's colours, and each of the working colours is a mixture of those. Scaling the working
/// red would leave about half of a fringe.
pub const SENSOR_COLORS: Param = Param::new(
    "sensor-colors",
    "Sensor's colours",
    Kind::Rows { kind: RowsKind::Numbers(&MATRIX), default: "" },
    "Filled in for a RAW: the matrix from its sensor's red, green and blue, which are what is moved, to linear sRGB.",
)
.hidden();

pub static FILTER: Filter = Filter {
    name: "fringes",
    title: "Colour fringes",
    help: "Removes the colour fringes that grow towards the corners. With no parameters, it measures them in the photo.",
    params: &[
        Param::number("red", "Red and cyan", SCALE, "Scales red against green. 100 enlarges it by 0.3%."),
        Param::number("red-corners", "Red in the corners", SCALE, "Scales red further in the corners."),
        Param::number("blue", "Blue and yellow", SCALE, "Scales blue against green."),
        Param::number("blue-corners", "Blue in the corners", SCALE, "Scales blue further in the corners."),
        Param::new(
            "measured-on",
            "Measured on",
            Kind::Text { default: "" },
            "Filled in: a mark of the photo. On another photo, the fringes are measured anew.",
        )
        .hidden(),
        SENSOR_COLORS,
    ],
    role: Role::Geometry { layout, build, backdrop, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "red=1000",
    input: &[grey(0.2), grey(0.4), grey(0.6), grey(0.8), grey(0.9)],
    expected: &[
        [0.209982, 0.2, 0.2, 1.0],
        [0.406099, 0.4, 0.4, 1.0],
        grey(0.6),
        [0.795757, 0.8, 0.8, 1.0],
        [0.896973, 0.9, 0.9, 1.0],
    ],
};

/// The value of a slider that undoes a colour's being larger than green by this share.
pub fn setting_for(larger_by: f64) -> f64 {
    -100.0 * larger_by / FRINGE
}

pub(super) fn sensor_to_working(values: &Values) -> Result<Matrix64, String> {
    let [red, green, blue] = &values.rows("sensor-colors")[..] else { return Ok(matrix::IDENTITY) };
    let matrix = [red, green, blue].map(|row| [row[0], row[1], row[2]]);
    if matrix::is_usable(matrix) { Ok(matrix) } else { Err("sensor-colors has no inverse".to_owned()) }
}

fn layout(_: &Values, size: Size) -> Layout {
    Layout { size, link: Link::scale([1.0; 2], [0.0; 2]) }
}

/// Green stays where it is, so masks and a gain map do too.
fn backdrop(_: &mut Graph, image: Image, _: &Values) -> Result<Image, String> {
    Ok(image)
}

fn build(graph: &mut Graph, image: Image, values: &Values) -> Result<Image, String> {
    let photo = PhotoCircle::of(image.full);
    let bend = |[scale, corners]: [f64; 2]| Bend::new(photo.middle, photo.radius, &[1.0 - scale, 0.0, -corners]);
    let [red, blue] = KEYS.map(|keys| bend(keys.map(|key| FRINGE * values.share(key))));
    if red.moves_nothing() && blue.moves_nothing() {
        return Ok(image);
    }
    let bends = ColorBends { red, blue, to_working: sensor_to_working(values)?, source: FringeSource::Pixels };
    let unmoved = Layout { size: image.full, link: Link::Bend(bend([0.0; 2])) };
    let leg = Leg { optics: Optics::Fringes(bends), ..Leg::new(graph, PASS_NAME, image, unmoved) };
    Ok(warp(graph, image, leg))
}
