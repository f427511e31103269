use super::{edited, grey, statistics};
use crate::filters::Role;
use crate::pipeline::{RowKind, Zoom};
use crate::plan::{Encoding, Fusion, Image, Pass, Rect, Size, code, lower};
use crate::testing::{Pixels, engine, engines, export, recipe, request, show, to_encoded, to_linear};

/// Red and green hold each pixel's own x and y in linear light, which a cubic resamples exactly.
pub fn chart(width: i32, height: i32) -> Pixels {
    Pixels::from_fn(width, height, |x, y| {
        let [x, y] = [x, y].map(|at| to_encoded((f64::from(at) + 0.5) / 200.0) as f32);
        [x, y, x, 1.0]
    })
}

pub fn read(image: &Pixels, x: i32, y: i32) -> [f64; 3] {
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

/// Stacks of warps, also with lossless steps between them.
const STACKS: [&[&str]; 5] = [
    &["straighten:angle=7", "straighten:angle=-3"],
    &["lens:distortion=-70,red=100,blue=-100", "straighten:angle=4", "perspective:vertical=40,horizontal=-20"],
    &["lens:distortion=60", "orient:turn=90,flip=horizontal", "perspective:vertical=-50"],
    &["straighten:angle=-9", "crop:left=17,top=6,width=110,height=70", "lens:distortion=30,red=-60"],
    &["perspective:horizontal=70", "orient:turn=270", "crop:top=9", "straighten:angle=45", "crop:left=3"],
];

/// The steps one at a time, each on the picture that the last one gave.
fn one_by_one(image: &Pixels, steps: &[&str]) -> Pixels {
    steps.iter().fold(image.clone(), |image, step| edited(&image, &[step]))
}

/// Catmull and Rom's cubic in f64, weighted by alpha and kept within its 16 pixels. The result is encoded.
fn resampled(image: &Pixels, [u, v]: [f64; 2]) -> [f32; 4] {
    let weight = |distance: f64| match distance.abs() {
        near @ ..1.0 => 1.5 * near.powi(3) - 2.5 * near.powi(2) + 1.0,
        far => -0.5 * far.powi(3) + 2.5 * far.powi(2) - 4.0 * far + 2.0,
    };
    let [left, top] = [u, v].map(|at| (at - 1.5).floor() as i32);
    let [r, g, b, alpha] = [0, 1, 2, 3].map(|channel| {
        let (mut sum, mut low, mut high) = (0.0, f64::MAX, f64::MIN);
        for (x, y) in (0..16).map(|tap| (left + tap % 4, top + tap / 4)) {
            let pixel = image.at(x, y).map(f64::from);
            let value = if channel == 3 { pixel[3] } else { to_linear(pixel[channel]) * pixel[3] };
            sum += value * weight(f64::from(x) + 0.5 - u) * weight(f64::from(y) + 0.5 - v);
            low = low.min(value);
            high = high.max(value);
        }
        sum.clamp(low, high)
    });
    let [r, g, b] = [r, g, b].map(|value| to_encoded(value / alpha) as f32);
    [r, g, b, alpha as f32]
}

#[test]
fn neighbouring_warps_are_one_cubic_at_the_composed_place() {
    let opaque = Pixels::photo(180, 120, 1);
    let veiled = opaque.clone().transparent().map(|_, _, [r, g, b, alpha]| [r, g, b, 0.3 + 0.7 * alpha]);
    // Without fringes, all colours come from the place that masks have.
    for steps in [STACKS[0], STACKS[2], STACKS[4]] {
        let map = recipe(steps).map_at(steps.len(), Size::new(180, 120));
        for (engine, image) in engines().iter_mut().zip([&opaque, &veiled, &opaque]) {
            let result = export(engine, &image.edit(steps));
            assert_eq!(Size::new(result.width, result.height), map.size);
            let expected = result.map(|x, y, own| {
                let [across, down] = map.place([f64::from(x) + 0.5, f64::from(y) + 0.5]);
                let place = [180.0 * across, 120.0 * down];
                let is_rim = x < 2 || y < 2 || x >= result.width - 2 || y >= result.height - 2;
                // On the line between two pixels, rounding decides which 16 bound the result.
                let is_tie = place.iter().any(|at| (at.fract() - 0.5).abs() < 1e-3);
                if is_rim || is_tie { own } else { resampled(image, place) }
            });
            result.assert_close(&expected, 2e-4, steps);
        }
    }
}

#[test]
fn neighbouring_warps_put_each_colour_where_they_would_one_by_one() {
    let image = chart(180, 120);
    for steps in STACKS {
        let [once, twice] = [edited(&image, steps), one_by_one(&image, steps)];
        assert_eq!([once.width, once.height], [twice.width, twice.height], "{steps:?}");
        for (x, y) in (0..once.height).flat_map(|y| (0..once.width).map(move |x| (x, y))) {
            // Where its taps pass an edge, a cubic is off by up to 2/27 of a pixel, at each step.
            let is_rim = x < 6 || y < 6 || x >= once.width - 6 || y >= once.height - 6;
            let limit = if is_rim { 0.2 } else { 5e-3 };
            let [got, wanted] = [&once, &twice].map(|result| read(result, x, y));
            assert!((0..3).all(|c| (got[c] - wanted[c]).abs() < limit), "{steps:?} at {x}, {y}: {got:?}, {wanted:?}");
        }
    }
}

#[test]
fn neighbouring_warps_keep_more_fine_detail_than_they_would_one_by_one() {
    // Waves three pixels long.
    let image = grey(180, 120, |x, _| to_encoded(0.3 + 0.2 * (f64::from(x) * std::f64::consts::TAU / 3.0).sin()));
    let contrast = |image: &Pixels| statistics(image, 0..image.width)[1];
    for steps in STACKS {
        let [once, twice] = [edited(&image, steps), one_by_one(&image, steps)].map(|result| contrast(&result));
        assert!(once > 1.05 * twice && once > 0.8 * contrast(&image), "{steps:?}: {once}, {twice}");
    }
}

#[test]
fn what_a_crop_between_warps_has_cut_off_does_not_come_back() {
    // Red is read from 3 pixels beyond the crop's left edge, where the photo is white.
    let image = grey(2100, 9, |x, _| if x < 98 { 1.0 } else { 0.2 });
    let result = edited(&image, &["lens:blue=0.001", "crop:left=100", "lens:red=-100"]);
    result.assert_close(&grey(2000, 9, |_, _| 0.2), 1e-5, "the edge");
}

#[test]
fn a_warp_beside_lossless_steps_keeps_its_bits() {
    let image = Pixels::photo(90, 70, 1).transparent();
    let alone = edited(&image, &["straighten:angle=5"]);
    let after = ["orient:turn=90", "crop:left=4,top=7"];
    edited(&image, &["straighten:angle=5", after[0], after[1]]).assert_close(&edited(&alone, &after), 0.0, "after");
    let before = edited(&image, &[after[0], after[1], "straighten:angle=5"]);
    before.assert_close(&edited(&edited(&image, &after), &["straighten:angle=5"]), 0.0, "before");
}

#[test]
fn the_original_is_resampled_as_often_as_the_image() {
    let image = Pixels::photo(90, 70, 1);
    // An exposure of 0 changes no pixel, but parts the warps.
    for between in ["perspective", "exposure:ev=0"] {
        let steps = ["lens:distortion=40", between, "straighten:angle=5", "shuffle:order=RGBA"];
        edited(&image, &steps).assert_close(&edited(&image, &steps[..3]), 1e-6, between);
    }
}

#[test]
fn the_profiler_names_every_step_of_a_shared_warp() {
    let image = Pixels::photo(90, 70, 1);
    let warps = |steps: &[&str]| -> Vec<(String, Vec<usize>)> {
        let (frame, _) = show(&mut engine(), &request(&image.edit(steps), 90, 90, Zoom::Fit), 0);
        let rows = frame.timings.of(RowKind::Kernel).filter(|row| row.step() > 0);
        rows.map(|row| (row.name.clone(), row.steps.clone())).collect()
    };
    let shared = warps(&["lens:distortion=20", "orient:turn=90", "perspective", "straighten:angle=3"]);
    assert_eq!(shared, [("lens + turn and flip + straighten".to_owned(), vec![1, 2, 4])]);
    // A step that changes colours, and a blend mode, need the pixels between the two.
    for steps in [&["lens:distortion=20", "exposure:ev=1"][..], &["lens:distortion=20,blend=multiply"]] {
        let apart = warps(&[steps, &["straighten:angle=3"]].concat());
        assert!(apart[0].0 == "lens" && apart[apart.len() - 1].0 == "straighten", "{apart:?}");
    }
}

/// Small enough for Oclgrind, under which the test script also runs it.
#[test]
fn every_shape_of_a_shared_warp_agrees() {
    let edit = Pixels::photo(35, 19, 1).transparent().edit(STACKS[1]);
    let results = engines().each_mut().map(|engine| {
        engine.fusion = false;
        export(engine, &edit)
    });
    for result in &results[1..] {
        result.assert_close(&results[0], 1e-5, "shapes");
    }
}

#[test]
fn a_shared_warp_reaches_every_pixel_that_it_reads() {
    const PHOTO: Size = Size::new(6000, 4000);
    let mut random = fastrand::Rng::with_seed(1);
    for steps in STACKS {
        // Only its size matters.
        let mut graph = super::graph();
        let node = graph.add(Pass::point("photo", code!("shared/places"), "place_here").positioned().size(PHOTO));
        let mut image = Image { node, full: PHOTO, encoding: Encoding::Linear, opaque: true };
        let mut last_warp = image;
        for step in &recipe(steps).steps {
            let Role::Geometry { build, .. } = step.built_in().unwrap().role else { panic!("{step:?}") };
            image = build(&mut graph, image, step.values().unwrap()).unwrap();
            if step.crop(PHOTO).is_none() {
                last_warp = image;
            }
        }
        let legs = graph.route(last_warp).unwrap().legs.clone();
        let stages = lower(&graph.finish(last_warp.node), Fusion::On, None);
        let [_, warp] = &stages[..] else { panic!("{steps:?} should be one pass after the photo") };
        for _ in 0..300 {
            // Half of the tiles lie at an edge.
            let [xs, ys] = [warp.size.width, warp.size.height].map(|side| {
                let start = [0, side - 40, random.i32(0..side - 40), random.i32(0..side - 40)][random.usize(..4)];
                start..start + 40
            });
            let needed = warp.inputs[0].1.needs(Rect::new(xs.clone(), ys.clone()), PHOTO);
            for (x, y) in xs.flat_map(|x| [(x, ys.start), (x, ys.start + 20), (x, ys.end - 1)]) {
                for color in 0..3 {
                    let centre = [f64::from(x) + 0.5, f64::from(y) + 0.5];
                    let place = legs.iter().rev().fold(centre, |point, leg| leg.back(point, color));
                    let taps = Rect::around([place], 2).unwrap().intersection(PHOTO.rect()).unwrap();
                    assert!(needed.contains(taps), "{steps:?} at {x}, {y}");
                }
            }
            assert!(needed.pixels() < 20 * 40 * 40, "{steps:?}: {needed:?}");
        }
    }
}
