//! Saturation, vibrance, the mixer and grading at the edge of the gamut.

use super::{edited, lit};
use crate::filters::color::oklab::{Oklch, hue_distance};
use crate::io::{ColorSpace, Depth, Raster, Samples, Source, matrix};
use crate::pipeline::Edit;
use crate::plan::{OutputColor, OutputTarget, Picture};
use crate::testing::{Pixels, engine, export_as, recipe, to_linear};

const STRONG_STEPS: [&str; 5] = [
    "saturation:saturation=100",
    "saturation:saturation=100,vibrance=100",
    "mixer:red-chroma=100,yellow-chroma=100,aqua-chroma=100,blue-chroma=100,green-lightness=100,blue-lightness=-100",
    "mixer:red-hue=100,yellow-hue=-100,green-hue=100,blue-hue=-100,purple-hue=100,blue-chroma=100",
    "grading:shadows-amount=100,midtones-amount=100,highlights-amount=100,highlights-lightness=50",
];

/// Linear colours that fill an RGB cube, corners and faces included.
fn cube() -> Vec<[f64; 3]> {
    (0..11 * 11 * 11).map(|i| [i % 11, i / 11 % 11, i / 121].map(|level| to_linear(f64::from(level) / 10.0))).collect()
}

fn clipped(color: [f64; 3]) -> Oklch {
    Oklch::from_linear_srgb(color.map(|light| light.clamp(0.0, 1.0)))
}

#[test]
fn an_srgb_file_has_the_hue_that_the_step_asked_for() {
    for step in STRONG_STEPS {
        let asked = lit(&format!("{step},gamut=unlimited"), &cube());
        for (asked, got) in asked.into_iter().zip(lit(step, &cube())) {
            let (asked, got) = (Oklch::from_linear_srgb(asked), clipped(got));
            assert!(got.chroma < 0.005 || hue_distance(asked.hue, got.hue) < 4.0, "{step}: {got:?}, not {asked:?}");
        }
    }
}

#[test]
fn saturation_keeps_the_hues_of_a_wide_gamut_photo_in_either_export_and_its_gamut_in_its_own() {
    let p3 = ColorSpace::display_p3();
    let samples = cube().as_flattened().iter().map(|&light| crate::testing::to_encoded(light) as f32).collect();
    let mut source =
        Source::from_raster(Raster { width: 1331, height: 1, channels: 3, samples: Samples::F32(samples) });
    source.space = p3.clone();
    let picture = Picture::new(source);
    let engine = &mut engine();
    for space in [p3, ColorSpace::srgb()] {
        let to_srgb = space.to_srgb.map_or(matrix::IDENTITY, matrix::widen);
        let [before, after] = [&[][..], &["saturation:saturation=100"]].map(|steps| {
            let target = OutputTarget { color: OutputColor::new(&space), ..OutputTarget::rgba(Depth::U16) };
            let (file, _) = export_as(engine, &Edit::new(picture.clone(), recipe(steps)), target).unwrap();
            let pixels: Vec<[u16; 4]> = bytemuck::pod_collect_to_vec(file.samples.bytes());
            let light = |[r, g, b, _]: [u16; 4]| [r, g, b].map(|level| to_linear(f64::from(level) / 65535.0));
            pixels
                .into_iter()
                .map(|pixel| Oklch::from_linear_srgb(matrix::apply(to_srgb, light(pixel))))
                .collect::<Vec<_>>()
        });
        for (before, after) in before.iter().zip(&after).filter(|(before, _)| before.chroma > 0.02) {
            assert!(hue_distance(before.hue, after.hue) < 4.0, "{}: {before:?} became {after:?}", space.name());
            assert!(space.is_srgb() || after.chroma > 0.99 * before.chroma, "{before:?} was dulled to {after:?}");
        }
    }
}

#[test]
fn a_gradient_out_to_the_gamuts_edge_gets_no_flat_patch() {
    for edge in [[0.8, 0.0, 0.0], [0.6, 0.6, 0.0], [0.0, 0.2, 0.7], [0.0, 0.3, 0.05], [0.9, 0.3, 0.0]] {
        let edge = Oklch::from_linear_srgb(edge);
        let ramp: Vec<_> =
            (0..=50).map(|i| Oklch { chroma: edge.chroma * f64::from(i) / 50.0, ..edge }.to_linear_srgb()).collect();
        for step in ["saturation:saturation=100", "saturation:vibrance=100"] {
            let chromas: Vec<f64> =
                lit(step, &ramp).into_iter().map(|color| clipped(color).chroma / edge.chroma).collect();
            let slopes: Vec<f64> = chromas.windows(2).map(|pair| 50.0 * (pair[1] - pair[0])).collect();
            assert!(slopes.iter().all(|&slope| slope > 0.05), "{step} is flat on {edge:?}: {slopes:.2?}");
            assert!(slopes.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.35), "{step} has a kink: {slopes:.2?}");
        }
    }
}

#[test]
fn a_step_that_hardly_acts_leaves_wide_and_bright_colours_where_they_are() {
    let image = Pixels::from_fn(4, 1, |x, _| {
        [[1.09, -0.22, -0.15, 1.0], [-0.5, 1.02, -0.3, 1.0], [2.5, 1.8, 1.2, 1.0], [3.0, 3.0, 3.0, 1.0]][x as usize]
    });
    for step in ["saturation:saturation=0.1", "mixer:red-hue=0.1,orange-lightness=0.1", "grading:highlights-amount=0.1"]
    {
        edited(&image, &[step]).assert_close(&image, 5e-3, step);
    }
}

#[test]
fn vibrance_gives_skin_of_any_shade_under_a_third_of_what_it_gives_a_sky() {
    let gain = |levels: [u8; 3]| {
        let color = levels.map(|level| to_linear(f64::from(level) / 255.0));
        clipped(lit("saturation:vibrance=100", &[color])[0]).chroma / clipped(color).chroma - 1.0
    };
    let sky = gain([110, 140, 175]);
    for skin in [[194, 150, 130], [115, 82, 68], [240, 200, 180], [200, 160, 120], [80, 52, 40]] {
        assert!(sky > 0.5 && gain(skin) < 0.3 * sky, "{skin:?}: {} beside {sky}", gain(skin));
    }
}
