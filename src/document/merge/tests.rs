//! Merges of made photos, against the scene that they were made from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use nalgebra::{Rotation3, Vector3};

use super::frames::linear_target;
use super::*;
use crate::document::{Start, decode};
use crate::filters::merge::Merge;
use crate::io::{MergedFormat, Raster, matrix};
use crate::pipeline::{Edit, Engine, Settings};
use crate::recipe::Recipe;
use crate::testing::scene::{Scene, write_light};
use crate::testing::{device, engine, export, to_encoded, to_linear};

const SIZE: [u32; 2] = [320, 240];

fn means(memory: Option<usize>) -> Means {
    Means {
        resources: Resources::default(),
        user_dirs: UserDirs::default(),
        jobs: Jobs::on(Engine::open(&Settings { device: device(), memory }).unwrap()),
        cancel: Arc::default(),
        report: Arc::new(|_, _| {}),
    }
}

fn plan(photos: &[PathBuf], kind: Kind, means: &Means) -> Result<Planned, Error> {
    Planned::new(Frames::open(photos, means)?.into(), kind, None, means)
}

/// Darkslide must see for itself which kind it is.
fn likely(photos: &[PathBuf], kind: Kind, means: &Means) -> Planned {
    let planned = Planned::of_likely_kind(Frames::open(photos, means).unwrap().into(), means).unwrap();
    assert_eq!(planned.kind, kind);
    planned
}

fn write(planned: &Planned, folder: &Path, format: MergedFormat, edges: Edges, means: &Means) -> PathBuf {
    planned.write(&Target::beside(&folder.join("result"), planned.kind, format, edges), means).unwrap().file
}

/// Each pixel's centre, with its green.
fn greens(raster: &Raster) -> impl Iterator<Item = ([f64; 2], f64)> + use<> {
    let width = raster.width;
    (0..)
        .zip(raster.plane(1))
        .map(move |(index, green)| ([index % width, index / width].map(|at| f64::from(at) + 0.5), green.into()))
}

#[test]
fn a_bracket_by_hand_gives_the_scenes_light_in_either_format_and_takes_a_passer_by_from_one_frame() {
    let (folder, scene, means) = (tempfile::tempdir().unwrap(), Scene::new(1), means(None));
    // Eight stops from left to right, with detail that is coarse enough to be resampled exactly.
    let light = |[x, y]: [f64; 2]| 0.01 * (x / 40.0).exp2() * scene.light([x, y], 1.0);
    let frame = |name: &str, exposure: f64, [dx, dy]: [f64; 2], passer: f64| {
        let is_hidden = move |x: f64, y: f64| (x - passer).abs() < 12.0 && (y - 120.0).abs() < 30.0;
        write_light(folder.path(), name, SIZE, |[x, y]| {
            exposure * if is_hidden(x, y) { 0.004 } else { light([x + dx, y + dy]) }
        })
    };
    let photos = [
        frame("bright.png", 4.3, [3.3, -2.1], 70.0),
        frame("dark.png", 0.21, [-4.6, 1.4], 150.0),
        frame("middle.png", 1.0, [0.0; 2], -99.0),
    ];
    let planned = likely(&photos, Kind::Hdr, &means);
    assert_eq!(planned.plan.covered.corners(), [3, 1, 315, 238]);

    let tiff = write(&planned, folder.path(), MergedFormat::Tiff, Edges::Crop, &means);
    let merged = decode(&tiff).unwrap();
    for ([x, y], green) in
        greens(&merged.source.raster).filter(|([x, y], _)| (3.0..309.0).contains(x) && (3.0..234.0).contains(y))
    {
        let expected = light([x + 3.0, y + 1.0]);
        assert!((green / expected - 1.0).abs() < 0.03, "{green} at {x}, {y}, not {expected}");
    }
    assert!(merged.source.metadata.is_lens_corrected());
    let opened = |file: &Path| {
        Start::default().open(&file.to_owned().into(), &means.user_dirs, &means.resources, &means.jobs).unwrap().edit
    };
    let shown = export(&mut engine(), &opened(&tiff));
    assert!(shown.values.iter().filter(|pixel| pixel[1] > 0.995).count() < shown.values.len() / 200);

    if cfg!(feature = "raw") {
        let dng = opened(&write(&planned, folder.path(), MergedFormat::Dng, Edges::Crop, &means));
        export(&mut engine(), &dng).assert_close(&shown, 0.004, "the DNG as it opens");
        let developed = export(&mut engine(), &Edit { recipe: Recipe::new(dng.recipe.steps[..1].to_vec()), ..dng });
        for (pixel, (_, green)) in developed.values.iter().zip(greens(&merged.source.raster)) {
            assert!((to_linear(pixel[1].into()) / green - 1.0).abs() < 0.005);
        }
    }
}

#[test]
fn four_frames_of_one_exposure_have_half_the_noise() {
    let (folder, scene, means) = (tempfile::tempdir().unwrap(), Scene::new(2), means(None));
    let mut random = fastrand::Rng::with_seed(1);
    let mut frame = |index| {
        write_light(folder.path(), &format!("{index}.png"), SIZE, |at| {
            0.2 * scene.light(at, 0.0) + 0.04 * (random.f64() - 0.5)
        })
    };
    let photos = [0, 1, 2, 3].map(&mut frame);
    let (merged, _) = plan(&photos, Kind::Hdr, &means).unwrap().render(Edges::Keep, &linear_target(), &means).unwrap();
    let variance = greens(&merged).map(|(at, green)| (green - 0.2 * scene.light(at, 0.0)).powi(2)).sum::<f64>()
        / f64::from(SIZE[0] * SIZE[1]);
    assert!(variance.sqrt() < 0.53 * 0.04 / 12f64.sqrt(), "{}", variance.sqrt());
}

#[test]
fn a_stack_whose_scale_changes_is_sharp_throughout_and_the_same_in_tiles() {
    let (folder, scene) = (tempfile::tempdir().unwrap(), Scene::new(3));
    let slice = |index: u32| {
        let [scale, shift] = [0.006, 0.7].map(|each| each * (f64::from(index) - 2.0));
        write_light(folder.path(), &format!("{index}.png"), SIZE, |[x, y]| {
            let [x, y] = [x + scale * (x - 160.0) + shift, y + scale * (y - 120.0)];
            0.3 * scene.light([x, y], (x - 32.0 - 64.0 * f64::from(index)).abs() / 70.0)
        })
    };
    let photos = [2, 4, 0, 3, 1].map(slice);
    let [(whole, covered), (tiled, _)] = [None, Some(6 << 20)].map(|memory| {
        let means = means(memory);
        let planned = likely(&photos, Kind::Focus, &means);
        let (raster, timings) = planned.render(Edges::Crop, &linear_target(), &means).unwrap();
        assert!(timings.peak_bytes <= timings.budget_bytes);
        (raster, planned.plan.covered)
    });
    assert!(whole == tiled);
    let truth = |[x, y]: [f64; 2]| 0.3 * scene.light([x + f64::from(covered.x0), y + f64::from(covered.y0)], 0.0);
    let squares: f64 = greens(&whole).map(|(at, green)| (to_encoded(green) - to_encoded(truth(at))).powi(2)).sum();
    let decibels = -10.0 * (squares / covered.pixels() as f64).log10();
    assert!(decibels > 36.0, "{decibels}");
}

#[test]
fn two_rows_of_rolled_and_vignetted_views_make_a_level_even_panorama_whose_edge_can_be_filled() {
    const FOCAL_LENGTH: f64 = 400.0;
    let (folder, scene, means) = (tempfile::tempdir().unwrap(), Scene::new(4), means(None));
    let light = |ray: Vector3<f64>| {
        0.25 * scene.light([ray.x.atan2(ray.z), ray.y.atan2(ray.x.hypot(ray.z))].map(|angle| FOCAL_LENGTH * angle), 1.0)
    };
    // Yaw, pitch, roll and exposure.
    let shots = [
        [0.5, 0.15, 0.01, 1.2],
        [-0.5, -0.2, -0.01, 0.8],
        [0.0, 0.15, -0.02, 1.0],
        [0.5, -0.2, 0.0, 0.9],
        [-0.5, 0.15, 0.0, 1.1],
        [0.0, -0.2, 0.02, 1.0],
    ];
    let turn = |[yaw, pitch, roll, _]: [f64; 4]| {
        Rotation3::new(Vector3::y() * yaw) * Rotation3::new(Vector3::x() * pitch) * Rotation3::new(Vector3::z() * roll)
    };
    let shoot = |(index, &shot): (usize, &[f64; 4])| {
        write_light(folder.path(), &format!("{index}.png"), SIZE, |[x, y]| {
            let [x, y] = [x - 160.0, y - 120.0];
            shot[3] * (-0.6 * (x * x + y * y) / 40_000.0).exp2() * light(turn(shot) * Vector3::new(x, y, FOCAL_LENGTH))
        })
    };
    let photos: Vec<PathBuf> = shots.iter().enumerate().map(shoot).collect();
    let planned = likely(&photos, Kind::Panorama, &means);
    let Merge::Panorama(panorama) = &planned.plan.merge else { panic!("it is no panorama") };
    let piece = &panorama.pieces[0];
    assert!((piece.placement.focal_length() / FOCAL_LENGTH - 1.0).abs() < 0.01, "{}", piece.placement.focal_length());
    let to_scene = |direction| {
        let [x, y, depth] = matrix::apply(piece.placement.to_spot, direction);
        turn(shots[piece.index]) * Vector3::new(x, y, depth * piece.placement.focal_length() / 200.0).normalize()
    };
    assert!(to_scene([0.0, 1.0, 0.0]).y > 0.02f64.cos());

    let (merged, _) = planned.render(Edges::Crop, &linear_target(), &means).unwrap();
    assert!(merged.width > 650 && merged.height > 320 && merged.plane(3).iter().all(|&alpha| alpha == 1.0));
    let canvas = planned.plan.canvas.part(planned.plan.covered);
    let errors: Vec<f64> =
        greens(&merged).map(|(at, green)| (green / light(to_scene(canvas.direction(at))) - 1.0).abs()).collect();
    let mean = errors.iter().sum::<f64>() / errors.len() as f64;
    assert!(mean < 0.03, "{mean}");

    let [kept, filled] = [Edges::Keep, Edges::Fill]
        .map(|edges| decode(&write(&planned, folder.path(), MergedFormat::Tiff, edges, &means)).unwrap());
    assert!(!kept.source.opaque && filled.source.opaque && filled.size() == kept.size());
    assert!(filled.source.raster.plane(1).iter().all(|&green| green > 0.1));
}

#[test]
fn a_photo_of_something_else_is_named_for_each_kind() {
    let (folder, means) = (tempfile::tempdir().unwrap(), means(None));
    let photos = [("stray.png", 5, 0.0), ("a.png", 6, 0.0), ("b.png", 6, 9.0)].map(|(name, seed, shift)| {
        let scene = Scene::new(seed);
        write_light(folder.path(), name, SIZE, |[x, y]| 0.3 * scene.light([x + shift, y], 0.0))
    });
    for kind in Kind::ALL {
        let message = plan(&photos, kind, &means).err().unwrap().to_string();
        assert!(message.starts_with("stray.png and the others (a.png, b.png) do not overlap"), "{kind:?}: {message}");
    }
}

#[test]
fn a_highlight_that_only_the_darker_view_holds_is_not_clipped_by_evening_out() {
    let (folder, scene, means) = (tempfile::tempdir().unwrap(), Scene::new(5), means(None));
    let view = |name: &str, left: f64, exposure: f64| {
        write_light(folder.path(), name, SIZE, |[x, y]| {
            exposure * scene.light([x + left, y], 0.0) * if x + left < 80.0 { 2.0 } else { 0.15 }
        })
    };
    let planned = likely(&[view("a.png", 0.0, 0.3), view("b.png", 150.0, 2.0)], Kind::Panorama, &means);
    let merged = decode(&write(&planned, folder.path(), MergedFormat::Tiff, Edges::Crop, &means)).unwrap();
    let greens = merged.source.raster.plane(1);
    assert!(greens.iter().filter(|&&green| green > 0.999).count() < greens.len() / 200);
}
