use super::warp::{chart, read};
use super::{edited, grey};
use crate::pipeline::{RowKind, Zoom};
use crate::plan::Size;
use crate::testing::{Pixels, engine, engines, export, recipe, request, show, to_encoded, to_linear};

const BARREL: &str = "bends=0 0 1 1 0 -0.15 0 0 0 0 0 0";
const FRINGES: &str = "color-bends=0 0 1 1.01 0 0 0 0 0 0 0 0;0 0 1 1 0 0 0 0 0 0 0 0;0 0 1 0.99 0 0 0 0 0 0 0 0";
const GAIN: &str = "gain=0 0 1 -0.5 0 0 0 0 -1 0";

#[test]
fn the_picture_is_scaled_until_its_rim_just_touches_the_photos() {
    for bends in [
        "0 0 1 1 0 -0.15 0 0 0 0 0 0",
        "0 0 1 1 0 0.1 0 0 0 0 0 0",
        "0 0 0.55 1.04 0 -0.09 0.03 0 0 0 0 0",
        "0.04 -0.02 1 0.9 0 0.05 0 0 0 0 0.004 -0.003",
    ] {
        for size in [Size::new(6000, 4000), Size::new(3000, 4000)] {
            let map = recipe(&[&format!("lens-profile:bends={bends}")]).map_at(1, size);
            let [width, height] = size.sides();
            let across = (0..size.width).flat_map(|x| [0.5, height - 0.5].map(|y| [f64::from(x) + 0.5, y]));
            let down = (0..size.height).flat_map(|y| [0.5, width - 0.5].map(|x| [x, f64::from(y) + 0.5]));
            let room = |[x, y]: [f64; 2]| (width * x.min(1.0 - x)).min(height * y.min(1.0 - y));
            let least = across.chain(down).map(|point| room(map.place(point))).fold(f64::MAX, f64::min);
            assert!((0.0..0.6).contains(&least), "{bends} on {size}: {least}");
        }
    }
}

#[test]
fn each_pixel_comes_from_the_place_that_masks_have() {
    let steps = ["lens-profile:bends=0.04 -0.02 0.8 1 0.01 -0.1 0.02 0.01 0 0.002 0.004 -0.003", "straighten:angle=3"];
    let map = recipe(&steps).map_at(2, Size::new(180, 120));
    for engine in &mut engines() {
        let result = export(engine, &chart(180, 120).edit(&steps));
        for (x, y) in [(5, 5), (150, 20), (80, 50), (30, 100)] {
            let [across, down] = map.place([f64::from(x) + 0.5, f64::from(y) + 0.5]);
            let [got_x, got_y, _] = read(&result, x, y);
            assert!((got_x - 180.0 * across).hypot(got_y - 120.0 * down) < 3e-3, "{x}, {y}");
        }
    }
}

#[test]
fn a_mask_after_the_profile_stays_on_its_subject() {
    let profile = "lens-profile:bends=0.04 -0.02 0.8 1 0.01 -0.1 0.02 0.01 0 0.002 0.004 -0.003";
    let image = grey(180, 120, |_, _| 0.4);
    let masked = |steps: &[&str], index: usize| {
        let mut edit = image.edit(steps);
        let part = crate::filters::mask::Part::new(&crate::filters::mask::RADIAL);
        edit.recipe.steps[index].mask = Some(crate::recipe::Mask::new(vec![part]));
        export(&mut engine(), &edit)
    };
    masked(&[profile, "exposure:ev=1"], 1).assert_close(&masked(&["exposure:ev=1", profile], 0), 2e-3, "the mask");
}

#[test]
fn all_corrections_and_the_geometry_after_them_are_one_resampling() {
    let profile = format!("lens-profile:{BARREL},{FRINGES},{GAIN}");
    let steps =
        ["fringes:red=20", &profile, "lens:distortion=5,vignetting=0.3", "orient:turn=90", "straighten:angle=2"];
    let edit = Pixels::photo(90, 70, 1).edit(&steps);
    let (frame, _) = show(&mut engine(), &request(&edit, 90, 90, Zoom::Fit), 0);
    let kernels: Vec<_> = frame.timings.of(RowKind::Kernel).filter(|row| row.step() > 0).collect();
    assert_eq!(kernels.len(), 1);
    assert_eq!(kernels[0].name, "colour fringes + lens profile + lens + turn and flip + straighten");
}

#[test]
fn vignetting_within_a_warp_is_what_it_is_alone() {
    let image = grey(90, 60, |_, _| 0.4);
    let profile = format!("lens-profile:{BARREL}");
    let apart = edited(&edited(&image, &[&profile]), &["lens:vignetting=1.5"]);
    edited(&image, &[&profile, "lens:vignetting=1.5"]).assert_close(&apart, 1e-5, "vignetting");
}

#[test]
fn measured_fringes_take_the_place_of_a_profiles() {
    let image = Pixels::photo(90, 70, 1);
    let with_both = edited(&image, &["fringes:red=200", &format!("lens-profile:{BARREL},{FRINGES}")]);
    with_both.assert_close(&edited(&image, &["fringes:red=200", &format!("lens-profile:{BARREL}")]), 1e-4, "fringes");
}

#[test]
fn fringes_are_removed_in_the_sensors_colours() {
    // Grey stripes, through a lens that makes the sensor's red 0.6% larger, and then through its matrix.
    let matrix = [[1.7, -0.6, -0.1], [-0.2, 1.5, -0.3], [0.0, -0.5, 1.5]];
    let image = Pixels::from_fn(400, 3, |x, _| {
        let sensor = [0.994, 1.0, 1.0].map(|scale| 0.4 + 0.2 * (0.15 * (f64::from(x) - 199.5) * scale).sin());
        let [r, g, b] = crate::io::matrix::apply(matrix, sensor).map(|light| to_encoded(light) as f32);
        [r, g, b, 1.0]
    });
    let color = |image: &Pixels| (10..390).map(|x| (image.at(x, 1)[0] - image.at(x, 1)[1]).abs()).fold(0.0, f32::max);
    let corrected = edited(&image, &["fringes:red=-201.2,sensor-colors=1.7 -0.6 -0.1;-0.2 1.5 -0.3;0 -0.5 1.5"]);
    assert!(color(&image) > 0.045 && color(&corrected) < 0.002, "{} {}", color(&image), color(&corrected));
}

#[test]
fn a_raws_finest_detail_stays_grey_when_its_fringes_are_moved() {
    let fine = grey(400, 9, |x, y| if (x + y) % 2 == 0 { 0.4 } else { 0.6 });
    for engine in &mut engines() {
        let step = "fringes:red=150,blue=-100,sensor-colors=1.7 -0.6 -0.1;-0.2 1.5 -0.3;0 -0.5 1.5";
        let result = export(engine, &fine.edit(&[step]));
        assert!((4..396).all(|x| (0..3).all(|c| (result.at(x, 4)[c] - fine.at(x, 4)[c]).abs() < 1e-4)));
    }
}

#[test]
fn a_strength_scales_its_correction() {
    let image = grey(61, 41, |_, _| to_encoded(0.2));
    let result = edited(&image, &[&format!("lens-profile:{BARREL},{FRINGES},{GAIN},distortion=0,vignetting=50")]);
    assert!((to_linear(result.at(0, 0)[1].into()) - 0.2 * 2f64.sqrt()).abs() < 1e-4);
    let off = format!("lens-profile:{BARREL},{FRINGES},{GAIN},distortion=0,fringes=0,vignetting=0");
    let photo = Pixels::photo(61, 41, 1);
    edited(&photo, &[&off]).assert_close(&photo, 0.0, "at 0");
}

#[test]
fn an_opacity_of_0_leaves_only_the_distortion() {
    let photo = Pixels::photo(61, 41, 1);
    edited(&photo, &["fringes:red=500,opacity=0"]).assert_close(&photo, 0.0, "fringes");
    let faded = edited(&photo, &[&format!("lens-profile:{BARREL},{FRINGES},{GAIN},opacity=0")]);
    faded.assert_close(&edited(&photo, &[&format!("lens-profile:{BARREL}")]), 0.0, "the profile");
}

#[test]
fn defringe_greys_a_rim_at_a_bright_edge_and_leaves_things_alone() {
    const PURPLE: [f32; 4] = [0.5, 0.25, 0.7, 1.0];
    const RED: [f32; 4] = [0.8, 0.2, 0.2, 1.0];
    let [dark, middle, white] = [0.1, 0.35, 1.0].map(crate::filters::grey);
    let row = |parts: &[([f32; 4], usize)]| {
        let pixels: Vec<[f32; 4]> = parts.iter().flat_map(|&(pixel, count)| vec![pixel; count]).collect();
        Pixels::from_fn(pixels.len() as i32, 5, |x, _| pixels[x as usize])
    };
    for engine in &mut engines() {
        let result = export(engine, &row(&[(dark, 30), (PURPLE, 4), (white, 30)]).edit(&["defringe"]));
        assert!(result.values.iter().all(|[r, g, b, _]| (r - g).abs() + (b - g).abs() < 1e-5));
        // A wide purple thing against the sky, a thin one away from any light, and a thin red one against the sky.
        for parts in [
            [(dark, 30), (PURPLE, 14), (white, 30)],
            [(middle, 30), (PURPLE, 4), (middle, 30)],
            [(white, 30), (RED, 4), (white, 30)],
        ] {
            export(engine, &row(&parts).edit(&["defringe:green=100"])).assert_close(&row(&parts), 0.0, parts);
        }
    }
}
