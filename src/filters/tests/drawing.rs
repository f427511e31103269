//! Shapes, text, borders and a placed image, by the areas and places that geometry gives.

use std::f64::consts::PI;

use super::{edited, grey};
use crate::testing::{Pixels, answered, engine, engines, export};

fn black() -> Pixels {
    grey(200, 100, |_, _| 0.0)
}

/// The sum of green, and its centre.
fn ink(image: &Pixels) -> [f64; 3] {
    let mut sums = [0.0; 3];
    for (index, pixel) in (0..).zip(&image.values) {
        let [x, y] = [index % image.width, index / image.width].map(|at| f64::from(at) + 0.5);
        let ink = f64::from(pixel[1]);
        sums = [sums[0] + ink, sums[1] + ink * x, sums[2] + ink * y];
    }
    [sums[0], sums[1] / sums[0], sums[2] / sums[0]]
}

#[test]
fn a_shape_covers_its_exact_area() {
    let ends = "x0=0.2,y0=0.1,x1=0.6,y1=0.7,color=#ffffff";
    let cases = [
        ("kind=line,width=2", 100.0 * 4.0 + PI * 4.0),
        ("kind=box,width=2", 280.0 * 4.0 - 16.0 + PI * 4.0),
        ("kind=box,width=0,inside=#ffffff", 80.0 * 60.0),
        ("kind=ellipse,width=0,inside=#ffffff", PI * 40.0 * 30.0),
    ];
    for engine in &mut engines() {
        for (settings, area) in cases {
            let [got, x, y] = ink(&export(engine, &black().edit(&[&format!("shape:{ends},{settings}")])));
            assert!((got / area - 1.0).abs() < 0.003 && (x - 80.0).hypot(y - 40.0) < 0.05, "{settings}: {got} {x} {y}");
        }
    }
}

#[test]
fn an_arrow_stays_on_its_subject_when_the_photo_is_turned_and_cropped() {
    let (arrow, moves) = ("shape:x0=0.2,y0=0.1,x1=0.6,y1=0.7,width=2,color=#ffffff", ["orient:turn=90", "crop:top=11"]);
    let drawn_first = edited(&black(), &[arrow, moves[0], moves[1]]);
    edited(&black(), &[moves[0], moves[1], arrow]).assert_close(&drawn_first, 0.03, "an arrow");
    assert!(ink(&drawn_first)[0] > 400.0);
}

#[test]
fn text_is_centred_on_its_place_and_its_outline_and_backing_add_to_it() {
    let engine = &mut engine();
    let mut written = |settings: &str| {
        let (edit, notes) = answered(black().edit(&[&format!("text:text=HOH,size=20,x=0.4,{settings}")]));
        assert_eq!(notes, [""; 0]);
        ink(&export(engine, &edit))
    };
    let [plain, x, y] = written("outline=0");
    assert!(plain > 200.0 && (x - 80.0).abs() < 1.0 && (y - 50.0).abs() < 4.0, "{plain} {x} {y}");
    assert!(written("outline=5,outline-color=#ffffff")[0] > 1.5 * plain);
    assert!(written("backing=100,backing-color=#ffffff")[0] > 80.0 * 45.0);
}

#[test]
fn a_missing_font_and_a_letter_that_no_font_has_are_reported() {
    let (_, notes) = answered(black().edit(&["text:text=a\u{10fffd},font=No Such Face"]));
    assert!(notes[0].contains("“No Such Face” is not installed") && notes[0].contains("has \u{10fffd}"), "{notes:?}");
}

#[test]
fn a_border_has_its_width_and_then_reaches_its_aspect() {
    for (settings, size, corner) in [("width=10", (220, 120), [10, 10]), ("width=10,aspect=4:5", (220, 275), [10, 87])]
    {
        let got = edited(&black(), &[&format!("border:{settings}")]);
        let inside = |x: i32, y: i32| (0..200).contains(&(x - corner[0])) && (0..100).contains(&(y - corner[1]));
        got.assert_close(&grey(size.0, size.1, |x, y| f64::from(!inside(x, y))), 0.0, settings);
    }
}

#[test]
fn a_placed_image_has_its_width_and_may_hang_over_the_edge() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("white.png");
    image::GrayImage::from_pixel(80, 40, [255].into()).save(&file).unwrap();
    for (place, expected) in [("x=0.3,y=0.6", [800.0, 60.0, 60.0]), ("x=0,y=0", [200.0, 10.0, 5.0])] {
        let got =
            ink(&edited(&black(), &[&format!("composite:second={},size=placed,width=20,{place}", file.display())]));
        assert!((0..3).all(|index| (got[index] - expected[index]).abs() < 0.01), "{got:?}");
    }
}
