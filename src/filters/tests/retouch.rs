//! Hiding, cutting out, blurring behind a subject, and healing along a stroke.

use super::{edited, grey};
use crate::io::Depth;
use crate::plan::OutputTarget;
use crate::testing::{Pixels, engine, engines, export, export_as, masked, to_linear};

const PLATE: &str = "box:corners=0.2 0.2;0.6 0.2;0.6 0.8;0.2 0.8";

#[test]
fn nothing_of_what_a_fill_covers_is_in_the_result() {
    let photo = Pixels::photo(100, 50, 1).out_of_range();
    let other = photo
        .map(|x, y, pixel| if (20..60).contains(&x) && (10..40).contains(&y) { [90.0, -3.0, 0.5, 0.3] } else { pixel });
    for engine in &mut engines() {
        let [first, second] =
            [&photo, &other].map(|image| export(engine, &masked(image.edit(&["fill:color=#336699"]), 0, &[PLATE])));
        first.assert_close(&second, 0.0, "two secrets");
        assert_eq!([first.at(20, 10), first.at(19, 10)], [[0.2, 0.4, 0.6, 1.0], photo.at(19, 10)]);
    }
}

#[test]
fn each_block_is_the_mean_light_of_its_pixels() {
    let photo = Pixels::photo(100, 60, 2);
    let got = edited(&photo, &["pixelate:size=10"]);
    for (x, y) in (0..100).step_by(7).zip((0..60).step_by(4)) {
        let light =
            (0..100).map(|at| to_linear(photo.at(x / 10 * 10 + at % 10, y / 10 * 10 + at / 10)[0].into())).sum::<f64>()
                / 100.0;
        assert!((to_linear(got.at(x, y)[0].into()) - light).abs() < 1e-5, "{x} {y}");
    }
}

#[test]
fn a_cut_out_has_no_fringe_of_the_old_background_and_no_hidden_colours() {
    const SOFT_DISC: &str = "radial:width=0.3,height=0.3,feather=4";
    let engine = &mut engine();
    let cover = export(engine, &masked(grey(400, 400, |_, _| 0.0).edit(&["fill:color=#ffffff"]), 0, &[SOFT_DISC]));
    let (thing, ground) = ([0.8, 0.3, 0.2], [0.1, 0.9, 0.3]);
    let photo = cover.map(|_, _, [cover, ..]| {
        [0, 1, 2, 3].map(|c| if c == 3 { 1.0 } else { ground[c] + cover * (thing[c] - ground[c]) })
    });
    let edit = masked(photo.edit(&["cut-out"]), 0, &[SOFT_DISC]);
    let mut soft = 0;
    for (got, cover) in export(engine, &edit).values.iter().zip(&cover.values) {
        assert!((got[3] - cover[0]).abs() < 0.003);
        // As it would show on any new background. Uncorrected, green would be off by up to 0.15.
        assert!((0..3).all(|c| (got[c] - thing[c]).abs() * got[3] < 0.03), "{got:?}");
        soft += usize::from(got[3] > 0.2 && got[3] < 0.8);
    }
    assert!(soft > 500);
    let (file, _) = export_as(engine, &edit, OutputTarget::rgba(Depth::U8)).unwrap();
    assert!(file.samples.bytes().as_chunks::<4>().0.iter().all(|pixel| pixel[3] > 0 || *pixel == [0; 4]));
    let on_white = export(engine, &masked(photo.edit(&["cut-out:background=#ffffff"]), 0, &[SOFT_DISC]));
    assert_eq!(on_white.at(5, 5), [1.0; 4]);
}

#[test]
fn a_point_of_light_becomes_an_even_round_disc_that_keeps_its_energy() {
    let point = grey(128, 128, |x, y| f64::from((62..66).contains(&x) && (62..66).contains(&y)));
    for radius in [7.0, 32.0] {
        let got = edited(&point, &[&format!("lens-blur:radius={radius},highlights=0")]);
        let light = |distance: f64, degrees: f64| {
            let [x, y] =
                [degrees.to_radians().cos(), degrees.to_radians().sin()].map(|part| (64.0 + part * distance) as i32);
            to_linear(got.at(x, y)[0].into())
        };
        let even = 16.0 / (std::f64::consts::PI * radius * radius);
        for degrees in [0.0, 45.0, 110.0, 225.0] {
            assert!((light(0.45 * radius, degrees) / even - 1.0).abs() < 0.03, "{radius} {degrees}");
            assert_eq!(light(1.25 * radius + 3.0, degrees), 0.0);
        }
    }
}

#[test]
fn a_bright_subject_does_not_glow_into_its_blurred_background() {
    let photo = grey(100, 50, |x, y| if (20..60).contains(&x) && (10..40).contains(&y) { 1.0 } else { 0.1 });
    for engine in &mut engines() {
        let edit = masked(photo.edit(&["lens-blur:radius=20"]), 0, &[&format!("!{PLATE}")]);
        export(engine, &edit).assert_close(&photo, 1e-4, "behind a mask");
    }
}

fn sky() -> Pixels {
    grey(200, 100, |x, y| 0.5 + 0.001 * f64::from(x + y))
}

#[test]
fn a_stroke_heals_a_hair_along_its_whole_length() {
    let hairy =
        sky().map(
            |x, y, pixel| {
                if (30..170).contains(&x) && (y - 20 - x / 10).abs() < 2 { [0.1, 0.1, 0.1, 1.0] } else { pixel }
            },
        );
    for engine in &mut engines() {
        let healed = export(engine, &hairy.edit(&["heal:spots=0.15 0.23 0.025 0.15 0.63 1 0.5 0.3 0.85 0.37"]));
        healed.assert_close(&sky(), 1e-5, "a stroke");
    }
}

#[test]
fn a_dark_roof_at_a_spots_rim_does_not_smear_into_the_sky() {
    let roofed = sky().map(|_, y, pixel| if y >= 64 { [0.05, 0.05, 0.05, 1.0] } else { pixel });
    let healed = edited(&roofed, &["heal:spots=0.25 0.5 0.06 0.75 0.2 1"]);
    let worst = (36..63).map(|y| (healed.at(50, y)[1] - roofed.at(50, y)[1]).abs()).fold(0.0, f32::max);
    assert!(worst < 2.0 / 255.0, "{worst}");
}

#[test]
fn a_source_that_hangs_over_the_frame_draws_no_streaks() {
    let photo = Pixels::photo(200, 100, 3);
    let cloned = edited(&photo, &["heal:spots=0.5 0.5 0.06 0 0.5 0,feather=0"]);
    assert!((90..110).all(|x| cloned.at(x, 50) != cloned.at(x + 1, 50)));
}
