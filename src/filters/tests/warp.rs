use super::{edited, grey};
use crate::testing::{Pixels, engines, export, to_encoded, to_linear};

/// Red and green hold each pixel's own x and y in linear light, which a cubic resamples exactly.
fn chart(width: i32, height: i32) -> Pixels {
    Pixels::from_fn(width, height, |x, y| {
        let [x, y] = [x, y].map(|at| to_encoded((f64::from(at) + 0.5) / 200.0) as f32);
        [x, y, x, 1.0]
    })
}

fn read(image: &Pixels, x: i32, y: i32) -> [f64; 3] {
    [0, 1, 2].map(|c| 200.0 * to_linear(image.at(x, y)[c].into()))
}

#[test]
fn turns_and_flips_only_move_pixels() {
    let image = Pixels::photo(71, 37, 1).transparent().out_of_range();
    let mut turned = image.clone();
    for turn in [0, 90, 180, 270] {
        let (right, bottom) = (turned.width - 1, turned.height - 1);
        let flips = [
            ("none", turned.clone()),
            ("horizontal", turned.map(|x, y, _| turned.at(right - x, y))),
            ("vertical", turned.map(|x, y, _| turned.at(x, bottom - y))),
        ];
        for (engine, (flip, expected)) in engines().iter_mut().zip(flips) {
            export(engine, &image.edit(&[&format!("orient:turn={turn},flip={flip}")])).assert_close(
                &expected,
                0.0,
                (turn, flip),
            );
        }
        turned = Pixels::from_fn(turned.height, turned.width, |x, y| turned.at(y, bottom - x));
    }
}

#[test]
fn straighten_turns_clockwise_at_the_same_scale_and_crops_no_more_than_it_must() {
    for angle in [-45.0f64, -3.0, 12.5] {
        let result = edited(&chart(180, 120), &[&format!("straighten:angle={angle}")]);
        let ((sine, cosine), [width, height]) =
            (angle.to_radians().sin_cos(), [result.width, result.height].map(f64::from));
        let tall = width * sine.abs() + height * cosine;
        assert!(tall <= 120.0 && tall > 117.0 && (width - 1.5 * height).abs() < 3.0, "{angle}: {width} {height}");
        for (x, y) in [(3, 3), (result.width - 4, 5), (20, result.height - 4)] {
            let (u, v) = (f64::from(x) + 0.5 - width / 2.0, f64::from(y) + 0.5 - height / 2.0);
            let [from_x, from_y, _] = read(&result, x, y);
            assert!(
                (from_x - 90.0 - cosine * u - sine * v).hypot(from_y - 60.0 + sine * u - cosine * v) < 2e-3,
                "{angle}"
            );
        }
    }
}

#[test]
fn perspective_keeps_lines_straight_and_widens_the_top() {
    let result = edited(&chart(180, 120), &["perspective:vertical=80"]);
    let [top, middle, bottom] = [3, 60, 116].map(|y| read(&result, 3, y));
    let bend = (middle[0] - top[0]) * (bottom[1] - top[1]) - (middle[1] - top[1]) * (bottom[0] - top[0]);
    assert!(bend.abs() < 0.5 && top[0] > bottom[0] + 30.0 && top[1] < 4.0 && bottom[1] > 112.0, "{top:?} {bottom:?}");
}

#[test]
fn the_lens_moves_each_colour_along_its_radius() {
    for (distortion, zoom) in [(80.0, 1.0 / (1.0 - 0.2 * 3600.0 / 11700.0)), (-80.0, 1.0 / 1.2)] {
        let result = edited(&chart(180, 120), &[&format!("lens:distortion={distortion},red=100,blue=-50")]);
        for (x, y) in [(10, 10), (170, 60), (95, 110)] {
            let (u, v) = (f64::from(x) - 89.5, f64::from(y) - 59.5);
            let scale = zoom * (1.0 - distortion / 400.0 * (u * u + v * v) / 11700.0);
            let expected = [90.0 + u * scale * 0.997, 60.0 + v * scale, 90.0 + u * scale * 1.0015];
            assert!(
                read(&result, x, y).iter().zip(expected).all(|(got, wanted)| (got - wanted).abs() < 2e-3),
                "{distortion} {x}"
            );
        }
    }
}

#[test]
fn the_lens_undoes_a_falloff() {
    let dim = grey(60, 40, |x, y| {
        to_encoded(0.5 * (-1.5 * ((f64::from(x) - 29.5).powi(2) + (f64::from(y) - 19.5).powi(2)) / 1300.0).exp2())
    });
    edited(&dim, &["lens:vignetting=1.5"]).assert_close(&grey(60, 40, |_, _| to_encoded(0.5)), 5e-6, "vignetting");
}

#[test]
fn a_lamp_gets_no_dark_rim() {
    let night = grey(60, 60, |x, y| if (x - 30).abs() + (y - 30).abs() < 9 { 3.0 } else { 0.1 });
    assert!(edited(&night, &["straighten:angle=10"]).values.iter().all(|pixel| pixel[0] > 0.0999));
}
