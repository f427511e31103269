//! What a photographer expects of Highlights, Shadows, Exposure, Dehaze and Texture, in levels of 255.

use std::ops::Range;
use std::path::Path;

use super::{edited, grey, lit, ramp, statistics};
use crate::filters::color::oklab::{Oklch, hue_distance};
use crate::filters::tone::rendering::Rendering;
use crate::filters::tone::{look, tone_map};
use crate::filters::{self, Registry, Values};
use crate::pipeline::Edit;
use crate::recipe::{Recipe, RecipeFile, Scope};
use crate::testing::{Pixels, engine, export, to_encoded, to_linear};

/// The steps that may follow, with what each does to a grey: a JPEG's none, a RAW's look and an HDR photo's mapper.
fn renderings() -> [(Option<&'static str>, Rendering); 3] {
    [
        (None, Rendering::Direct),
        (Some("look"), Rendering::Look(look::Greys::new(&Values::defaults(look::FILTER.params)))),
        (Some("tone-map:headroom=3"), Rendering::ToneMap { headroom: 3.0 }),
    ]
}

/// The mean and the deviation that `step` gives an area which is shown as `level` without it, give or take `swing`.
fn area_after(step: &str, later: Option<&str>, rendering: &Rendering, level: f64, swing: f64) -> [f64; 2] {
    let [dark, bright] =
        [level - swing, level + swing].map(|level| to_encoded(rendering.light_shown_as(to_linear(level / 255.0))));
    let area = grey(192, 16, |x, y| if (x + y) % 2 == 0 { dark } else { bright });
    let steps: Vec<&str> = std::iter::once(step).chain(later).collect();
    in_levels(&edited(&area, &steps), 0..192)
}

fn in_levels(image: &Pixels, columns: Range<i32>) -> [f64; 2] {
    statistics(image, columns).map(|value| 255.0 * value)
}

#[test]
fn lowered_highlights_keep_white_and_bring_out_texture_on_any_kind_of_photo() {
    for (later, rendering) in renderings() {
        let after = |level, swing| area_after("tone:highlights=-100", later, &rendering, level, swing);
        assert!((240.0..250.0).contains(&after(254.9, 0.0)[0]), "{later:?}: {:?}", after(254.9, 0.0));
        for swing in [0.0, 3.0, 12.0] {
            assert!(after(215.0, swing)[0] <= 190.0, "{later:?}: {:?}", after(215.0, swing));
        }
        for (level, swing) in [(150.0, 8.0), (180.0, 8.0), (215.0, 3.0), (215.0, 12.0), (245.0, 5.0)] {
            assert!(after(level, swing)[1] >= swing, "{later:?} at {level}: {:?}", after(level, swing));
        }
    }
}

#[test]
fn a_lamp_stays_white_whatever_is_around_it() {
    for ground in [20.0, 150.0, 200.0, 235.0] {
        let scene = grey(192, 16, |x, _| if x == 90 { 1.0 } else { ground / 255.0 });
        let lamp = in_levels(&edited(&scene, &["tone:highlights=-100"]), 90..91)[0];
        assert!(lamp >= 240.0, "{lamp} on {ground}");
    }
}

#[test]
fn lifted_shadows_open_the_deepest_tones_and_spare_black_and_mid_grey() {
    for (later, rendering) in renderings() {
        for swing in [0.0, 3.0] {
            let [deep, middle] =
                [8.0, 118.0].map(|level| area_after("tone:shadows=100", later, &rendering, level, swing));
            assert!(
                deep[0] >= 25.0 && deep[1] >= swing && (middle[0] - 118.0).abs() <= 15.0,
                "{later:?}: {deep:?} {middle:?}"
            );
        }
        assert!(area_after("tone:shadows=100", later, &rendering, 1.0, 0.0)[0] <= 4.0, "{later:?}");
    }
}

#[test]
fn compressing_brings_its_stops_down_to_white_in_order_and_leaves_the_shadows() {
    for stops in [1.0, 3.0, 6.0] {
        let after = |level: f64| lit(&format!("tone:compress={stops}"), &[[level.exp2(); 3]])[0][0].log2();
        let levels: Vec<f64> = (-7..=stops as i32).map(|level| after(level.into())).collect();
        assert!(levels.is_sorted_by(|a, b| a < b), "{stops}: {levels:?}");
        assert!((after(-6.0) + 6.0).abs() < 0.05 && after(stops).abs() < 0.25, "{stops}: {levels:?}");
    }
}

#[test]
fn highlights_and_shadows_keep_hue_and_saturation_and_push_nothing_past_white() {
    for step in ["tone:shadows=100", "tone:highlights=-100", "tone:highlights=100"] {
        for color in [[0.02, 0.008, 0.002], [0.1, 0.3, 0.9], [0.95, 0.1, 0.0], [0.4, 0.2, -0.05]] {
            let result = lit(step, &[color])[0];
            let gain = result[0] / color[0];
            let is_scaled = (0..3).all(|channel| (result[channel] - gain * color[channel]).abs() < 1e-4);
            assert!(is_scaled && result.iter().all(|&light| light <= 1.0), "{step}: {color:?} {result:?}");
        }
    }
}

#[test]
fn what_is_known_of_a_later_step_is_what_that_step_does() {
    let greys = ramp([1.0; 3]);
    for (later, rendering) in renderings() {
        for (result, [light, ..]) in lit(later.unwrap_or("exposure"), &greys).into_iter().zip(&greys) {
            assert!((result[0] / rendering.shown(*light) - 1.0).abs() < 1e-3, "{later:?} at {light}");
        }
    }
}

#[test]
fn exposure_rolls_off_into_white_at_its_own_hue_and_doubles_the_rest() {
    let greys: Vec<[f64; 3]> = (1..=100).map(|step| [f64::from(step) / 100.0; 3]).collect();
    let rolled = lit("exposure:ev=2,roll-off=100", &greys);
    assert!(rolled.is_sorted_by(|a, b| a[0] < b[0]) && (rolled[99][0] - 1.0).abs() < 1e-4, "{rolled:?}");
    assert!((rolled[4][0] - 0.2).abs() < 1e-5 && (lit("exposure:ev=2", &greys)[99][0] - 4.0).abs() < 1e-4);

    let colors = [[0.1, 0.25, 0.8], [0.72, 0.4, 0.26], [0.9, 0.3, 0.02], [0.05, 0.05, 1.0], [0.2, 0.6, 0.05]];
    for (color, result) in colors.into_iter().zip(lit("exposure:ev=2,roll-off=100", &colors)) {
        let [was, is] = [color, result].map(Oklch::from_linear_srgb);
        assert!(hue_distance(was.hue, is.hue) < 0.5 && is.lightness > was.lightness, "{was:?} {is:?}");
        assert!(result.iter().all(|light| (0.0..1.0001).contains(light)), "{result:?}");
    }
}

#[test]
fn the_roll_off_does_nothing_without_a_gain_or_before_a_look_and_fills_a_tone_mappers_headroom() {
    let photo = Pixels::photo(31, 17, 1).out_of_range();
    for (stops, later) in [(0, "exposure"), (-1, "exposure"), (2, "look")] {
        let [plain, rolled] =
            [0, 100].map(|share| edited(&photo, &[&format!("exposure:ev={stops},roll-off={share}"), later]));
        rolled.assert_close(&plain, 0.0, (stops, later));
    }
    let lights = grey(3, 1, |x, _| to_encoded([0.5, 6.0, 8.0][x as usize]));
    let result = edited(&lights, &["exposure:ev=1,roll-off=100", "tone-map:headroom=3"]);
    let [middle, bright, peak] = [0, 1, 2].map(|x| to_linear(result.at(x, 0)[0].into()));
    assert!(
        (middle - tone_map::shown_grey(3.0, 1.0)).abs() < 1e-4 && bright < 0.999 && peak > 0.9999,
        "{middle} {bright}"
    );
}

#[test]
fn a_curve_goes_on_past_its_ends_the_way_that_it_went() {
    let outside = grey(2, 1, |x, _| [-0.25, 1.25][x as usize]);
    for (points, expected) in
        [("0 1;1 0", [1.25, -0.25]), ("0 0;0.5 1;0.9 0.2", [-0.25, -0.05]), ("0 0.4;1 0.4", [0.4; 2])]
    {
        let result = edited(&outside, &[&format!("curves:master={points}")]);
        result.assert_close(&grey(2, 1, |x, _| expected[x as usize]), 1e-6, points);
    }
}

#[test]
fn no_tone_filter_turns_round_outside_0_to_1() {
    let steps = [
        "exposure:ev=2,roll-off=100",
        "tone:contrast=100,whites=-100,blacks=100",
        "tone:highlights=-100,shadows=100",
        "tone:highlights=100,shadows=-100",
        "levels:black=0.2,white=0.7,gamma=2",
        "dehaze:amount=-100",
        "clarity:amount=100",
        "texture:amount=-100",
    ];
    for step in steps {
        let results = [-2.0, -0.5, -0.01, 0.0, 0.5, 1.0, 1.1, 3.0]
            .map(|value| edited(&grey(1, 1, |_, _| value), &[step]).values[0][0]);
        assert!(results.is_sorted_by(|a, b| a < b), "{step}: {results:?}");
    }
}

/// Patches from black to light grey, seen through a veil of the air's light.
fn through_haze(air: [f64; 3], veil: f64) -> Pixels {
    Pixels::from_fn(192, 48, |x, y| {
        let light = [0.0, 0.05, 0.15, 0.3, 0.6][((x / 3 + y / 3) % 5) as usize];
        let [r, g, b] = air.map(|air| to_encoded(light * (1.0 - veil) + air * veil) as f32);
        [r, g, b, 1.0]
    })
}

#[test]
fn dehaze_takes_off_the_veil_and_its_colour_and_keeps_the_brightness() {
    for air in [[0.7; 3], [0.55, 0.65, 0.8], [0.75, 0.65, 0.5]] {
        let hazy = through_haze(air, 0.4);
        let [mean, deviation] = in_levels(&hazy, 0..192);
        for (amount, gain) in [(50, 1.25), (100, 1.8)] {
            let result = in_levels(&edited(&hazy, &[&format!("dehaze:amount={amount}")]), 0..192);
            assert!(
                (result[0] - mean).abs() < 4.0 && result[1] > gain * deviation,
                "{air:?} at {amount}: {mean} {deviation} {result:?}"
            );
        }
        // The second patch is a dark grey.
        let cast = |image: &Pixels| (image.at(4, 1)[0] - image.at(4, 1)[2]).abs();
        let result = edited(&hazy, &["dehaze:amount=100"]);
        assert!(cast(&result) <= 0.6 * cast(&hazy) + 1e-5, "{air:?}: {:?} {:?}", hazy.at(4, 1), result.at(4, 1));
    }
}

#[test]
fn dehaze_leaves_an_even_grey_as_bright_as_it_was() {
    for level in [0.0, 30.0, 128.0, 215.0, 255.0] {
        let result = area_after("dehaze:amount=100", None, &Rendering::Direct, level, 0.0)[0];
        assert!((result - level).abs() < 2.0, "{level} became {result}");
    }
}

#[test]
fn texture_changes_fine_detail_and_spares_grain_shapes_and_edges() {
    let change = |period: f64, amount: i32| {
        let waves = grey(240, 4, |x, _| 0.6 + 0.02 * (std::f64::consts::TAU * f64::from(x) / period).cos());
        statistics(&edited(&waves, &[&format!("texture:amount={amount}")]), 0..240)[1] / statistics(&waves, 0..240)[1]
    };
    let [fine, broad] = [8.0, 120.0].map(|period| [-100, 100].map(|amount| change(period, amount)));
    assert!(fine[0] < 0.35 && fine[1] > 1.9, "{fine:?}");
    assert!(broad.iter().all(|change| (change - 1.0).abs() < 0.05), "{broad:?}");
    assert!(change(2.0, -100) > fine[0], "{}", change(2.0, -100));

    let skyline = grey(60, 4, |x, _| if x < 30 { 0.15 } else { 0.8 });
    for step in ["texture:amount=100", "texture:amount=-100"] {
        edited(&skyline, &[step]).assert_close(&skyline, 4.0 / 255.0, step);
    }
}

/// Reduced, so that the test is quick.
fn real_photo(name: &str) -> Pixels {
    let folder = std::env::var_os("DARKSLIDE_TEST_IMAGES").expect("DARKSLIDE_TEST_IMAGES should name the folder");
    let photo = image::open(Path::new(&folder).join(name)).unwrap().thumbnail(480, 480).into_rgba32f();
    Pixels::from_fn(photo.width() as i32, photo.height() as i32, |x, y| photo.get_pixel(x as u32, y as u32).0)
}

/// The mean and the deviation of each square of 6 pixels a side, in luma.
fn areas(image: &Pixels) -> Vec<[f64; 2]> {
    let mut areas = Vec::new();
    for top in (0..image.height - 5).step_by(6) {
        for left in (0..image.width - 5).step_by(6) {
            let luma = |[r, g, b, _]: [f32; 4]| filters::grey((0.2126 * r + 0.7152 * g + 0.0722 * b).clamp(0.0, 1.0));
            areas.push(in_levels(&Pixels::from_fn(6, 6, |x, y| luma(image.at(left + x, top + y))), 0..6));
        }
    }
    areas
}

#[test]
#[ignore = "needs DARKSLIDE_TEST_IMAGES"]
fn real_photos_areas_move_as_even_greys_do() {
    let names = [
        "photos/lighthouse.jpg",
        "photos/flower.jpg",
        "camera/canon_lamp_orientation6.jpg",
        "orientation/Portrait_1.jpg",
    ];
    let photos = names.map(real_photo);
    let before: Vec<[f64; 2]> = photos.iter().flat_map(areas).collect();
    let after = |step| -> Vec<[f64; 2]> { photos.iter().flat_map(|photo| areas(&edited(photo, &[step]))).collect() };
    // Over the areas whose level was in this range.
    let mean = |figures: &[[f64; 2]], levels: Range<f64>| {
        let chosen: Vec<&[f64; 2]> =
            figures.iter().zip(&before).filter(|(_, was)| levels.contains(&was[0])).map(|(is, _)| is).collect();
        assert!(chosen.len() > 5, "too few areas of {levels:?}");
        [0, 1].map(|figure| chosen.iter().map(|area| area[figure]).sum::<f64>() / chosen.len() as f64)
    };

    let lowered = after("tone:highlights=-100");
    let [white, bright, was_bright] =
        [mean(&lowered, 253.0..256.0), mean(&lowered, 212.0..218.0), mean(&before, 212.0..218.0)];
    assert!(
        white[0] >= 240.0 && bright[0] <= 190.0 && bright[1] >= was_bright[1],
        "{white:?} {bright:?} {was_bright:?}"
    );
    let lifted = after("tone:shadows=100");
    let [deep, middle] = [mean(&lifted, 5.0..11.0), mean(&lifted, 115.0..121.0)];
    assert!(deep[0] >= 25.0 && middle[0] <= 133.0, "{deep:?} {middle:?}");
    let [hazy, clear] = [mean(&before, 0.0..256.0), mean(&after("dehaze:amount=100"), 0.0..256.0)];
    assert!((clear[0] - hazy[0]).abs() < 3.0 && clear[1] > hazy[1], "{hazy:?} {clear:?}");
}

#[test]
fn stored_edits_of_release_1_treat_greys_and_colours_as_it_did() {
    let colors = [[10, 10, 10], [46, 46, 46], [150, 150, 150], [250, 250, 250], [110, 50, 10], [120, 180, 240]];
    // What release 1 made of an even area of each colour.
    let cases: [(&str, [[u8; 3]; 6]); 4] = [
        (
            r#"[{"filter": "tone", "params": {"highlights": -100, "shadows": 100}}]"#,
            [[19, 19, 19], [88, 88, 88], [143, 143, 143], [191, 191, 191], [140, 65, 16], [98, 148, 198]],
        ),
        (
            r#"[{"filter": "tone", "params": {"highlights": 100, "shadows": -100}, "blend": "multiply"}]"#,
            [[0, 0, 0], [4, 4, 4], [93, 93, 93], [255, 255, 255], [37, 7, 0], [69, 154, 255]],
        ),
        (
            r#"[{"filter": "tone", "params": {"highlights": -100, "shadows": 100}}, {"filter": "look"}]"#,
            [[18, 18, 18], [117, 117, 117], [199, 199, 199], [236, 236, 236], [195, 92, 15], [132, 184, 239]],
        ),
        (
            r#"[{"filter": "dehaze", "params": {"amount": 100}}]"#,
            [[2, 2, 2], [17, 17, 17], [82, 82, 82], [244, 244, 244], [109, 48, 6], [87, 161, 226]],
        ),
    ];
    let engine = &mut engine();
    for (steps, expected) in cases {
        let file = format!(r#"{{"version": 1, "steps": {steps}}}"#);
        let mut fields = RecipeFile::parse(file.as_bytes()).unwrap().into_fields(false);
        let recipe =
            Recipe::take_from(&mut fields, Scope { folder: Path::new(""), registry: &Registry::default() }).unwrap();
        for (color, expected) in colors.into_iter().zip(expected) {
            let pixel =
                |[r, g, b]: [u8; 3]| Pixels::from_fn(1, 1, |_, _| [r, g, b, 255].map(|level| f32::from(level) / 255.0));
            let result = export(engine, &Edit::new(pixel(color).picture(), recipe.clone()));
            let result = result.map(|_, _, pixel| pixel.map(|value| value.clamp(0.0, 1.0)));
            result.assert_close(&pixel(expected), 5.0 / 255.0, (steps, color));
        }
    }
}
