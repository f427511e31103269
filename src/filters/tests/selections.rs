//! Masks that are pictures, the box, and the brush that keeps to edges.

use super::grey;
use crate::document::Resources;
use crate::filters::mask::Matte;
use crate::pipeline::{Edit, Engine, Settings};
use crate::plan::Size;
use crate::testing::{Pixels, device, engine, engines, export, masked};

/// Green is then the mask, whatever the photo.
const SHOW: [&str; 2] = ["fill", "fill:color=#ffffff"];

fn shown(photo: &Pixels, before: &[&str], part: &str) -> Edit {
    let edit = masked(photo.edit(&[before, &SHOW].concat()), before.len() + 1, &[part]);
    Resources::default().edit(edit.picture, edit.recipe)
}

/// A selection whose matte is the mean of `cover` over cells of this side.
fn selection(cover: &Pixels, cell: i32, settings: &str) -> String {
    let size = Size::new(cover.width / cell, cover.height / cell);
    let mean = |index: i32| {
        let pixels = (0..cell * cell)
            .map(|at| cover.at(index % size.width * cell + at % cell, index / size.width * cell + at / cell));
        (255.0 * pixels.map(|pixel| pixel[0]).sum::<f32>() / (cell * cell) as f32).round() as u8
    };
    let matte = Matte { size, cover: (0..size.width * size.height).map(mean).collect() };
    format!("subject:{settings},matte={}", matte.to_answer().packed().unwrap())
}

/// A slanted edge, and a twig that is a third of a cell wide.
fn tree() -> Pixels {
    grey(240, 120, |x, y| f64::from(3 * x + y < 300 || (x - y / 4 - 150).abs() < 1))
}

fn photo_of(cover: &Pixels) -> Pixels {
    cover.map(|_, _, [cover, ..]| if cover > 0.5 { [0.42, 0.4, 0.3, 1.0] } else { [0.45, 0.55, 0.7, 1.0] })
}

fn mean_error(got: &Pixels, wanted: &Pixels, columns: std::ops::Range<i32>) -> f32 {
    let errors: Vec<f32> = (0..got.height)
        .flat_map(|y| columns.clone().map(move |x| (got.at(x, y)[1] - wanted.at(x, y)[1]).abs()))
        .collect();
    errors.iter().sum::<f32>() / got.height as f32
}

#[test]
fn a_coarse_matte_gets_the_photos_own_edges_and_twigs() {
    let tree = tree();
    for engine in &mut engines() {
        let got = export(engine, &shown(&photo_of(&tree), &[], &selection(&tree, 4, "shift=0")));
        // In pixels of each row. Stretching the matte would give 1.3 for the edge, and 1.7 for the twig.
        let errors = [mean_error(&got, &tree, 0..130), mean_error(&got, &tree, 130..240)];
        assert!(errors[0] < 0.2 && errors[1] < 0.5, "{errors:?}");
        assert_eq!([got.at(20, 60)[1], got.at(125, 60)[1]], [1.0, 0.0]);
    }
}

#[test]
fn shift_moves_an_edge_by_its_share_of_the_photo_and_feather_leaves_it_in_place() {
    let half = grey(1000, 8, |x, _| f64::from(x < 500));
    let engine = &mut engine();
    for (settings, edge, is_soft) in
        [("shift=100", 510.0, false), ("shift=-50", 495.0, false), ("feather=100", 500.0, true)]
    {
        let got = export(engine, &shown(&photo_of(&half), &[], &selection(&half, 4, settings)));
        let row: Vec<f32> = (0..1000).map(|x| got.at(x, 4)[1]).collect();
        assert!((row.iter().sum::<f32>() - edge).abs() < 0.5, "{settings}: {}", row.iter().sum::<f32>());
        assert_eq!(row.iter().filter(|&&weight| weight > 0.1 && weight < 0.9).count() > 20, is_soft, "{settings}");
        assert_eq!([row[400], row[600]], [1.0, 0.0], "{settings}");
    }
}

#[test]
fn an_image_mask_is_its_files_own_levels_and_follows_the_geometry() {
    let folder = tempfile::tempdir().unwrap();
    let level = |x: u32, y: u32| (x * 4 + y) as u8;
    let file = folder.path().join("mask.png");
    image::GrayImage::from_fn(60, 12, |x, y| [level(x, y)].into()).save(&file).unwrap();
    let part = format!("image:file={}", file.display());
    let levels = grey(60, 12, |x, y| f64::from(level(x as u32, y as u32)) / 255.0);
    let moved = ["orient:turn=90", "crop:top=7", "pad:left=3"];
    for engine in &mut engines() {
        export(engine, &shown(&levels, &[], &part)).assert_close(&levels, 1e-6, "in place");
        let expected = export(engine, &levels.edit(&moved));
        export(engine, &shown(&levels, &moved, &part)).assert_close(&expected, 1e-4, "moved");
        // Between the centres of the file's pixels, a ramp stays a ramp.
        let stretched = export(engine, &shown(&grey(180, 24, |_, _| 0.0), &[], &part));
        assert!((stretched.at(91, 11)[1] - (4.0 * 30.0 + 5.25) / 255.0).abs() < 1e-5);
    }
}

#[test]
fn a_box_covers_all_within_its_corners_whichever_way_they_go_round() {
    let expected = grey(100, 50, |x, y| f64::from((20..60).contains(&x) && (10..40).contains(&y)));
    for corners in ["0.2 0.2;0.6 0.2;0.6 0.8;0.2 0.8", "0.2 0.8;0.6 0.8;0.6 0.2;0.2 0.2"] {
        export(&mut engine(), &shown(&expected, &[], &format!("box:corners={corners}")))
            .assert_close(&expected, 1e-6, corners);
    }
}

#[test]
fn a_brush_that_keeps_to_edges_paints_only_what_is_like_its_centre() {
    let half = grey(200, 100, |x, _| f64::from(x < 100));
    for engine in &mut engines() {
        let [plain, keeping] = [0, 2].map(|mode| {
            export(engine, &shown(&photo_of(&half), &[], &format!("brush:strokes=0.15 0.2 1 {mode} 0.45 0.3 0.45 0.7")))
        });
        assert_eq!([plain.at(80, 50)[1], plain.at(105, 50)[1]], [1.0, 1.0]);
        assert_eq!([keeping.at(80, 50)[1], keeping.at(97, 50)[1], keeping.at(103, 50)[1]], [1.0, 1.0, 0.0]);
    }
}

/// Each new kind of part, with the filters that read their own mask.
fn masked_edits(photo: &Pixels) -> Vec<Edit> {
    let cover = grey(photo.width / 4 * 4, photo.height / 4 * 4, |x, y| f64::from(2 * x + y < photo.width));
    let parts = [
        selection(&cover, 4, "feather=40,shift=30"),
        "brush:strokes=0.1 0.5 1 2 0.1 0.2 0.8 0.7;0.05 0 1 0 0.5 0.5;0.1 0 1 3 0.3 0.3".to_owned(),
    ];
    let steps = [["lens:distortion=60", "cut-out"], ["straighten:angle=7", "lens-blur:radius=11"]];
    parts.iter().zip(steps).map(|(part, steps)| masked(photo.edit(&steps), 1, &[part])).collect()
}

#[test]
fn selections_and_edge_brushes_are_the_same_in_tiles() {
    let small = &mut Engine::open(&Settings { device: device(), memory: Some(900 << 10) }).unwrap();
    for edit in masked_edits(&Pixels::photo(301, 203, 1)) {
        export(small, &edit).assert_close(&export(&mut engine(), &edit), 0.0, &edit.recipe);
    }
}

/// Small enough for Oclgrind, under which the test script also runs it.
#[test]
fn every_shape_of_the_selection_kernels_agrees_on_a_small_image() {
    let mut engines = engines();
    for edit in masked_edits(&Pixels::photo(21, 13, 1)) {
        let results = engines.each_mut().map(|engine| export(engine, &edit));
        results[1..].iter().for_each(|other| other.assert_close(&results[0], 1e-3, &edit.recipe));
    }
}
