//! What a release stored still gives the pictures that the release made of it. `tests/fixtures/pin_release.py` made both.

use std::path::Path;

use crate::document::resources::decode;
use crate::document::sidecar::{self, RecipeForAnyPhoto};
use crate::document::{Resources, UserDirs, file_name};
use crate::pipeline::{Edit, Engine};
use crate::testing::color_difference::mean_difference;
use crate::testing::{Pixels, engine, export};

/// From the package's root, where tests run.
const FOLDER: &str = "tests/fixtures/release-1";
const UNCHANGED: f32 = 8.0 / 65535.0;
/// The cases whose method has been replaced, and the mean CIEDE2000 that each may be off.
const REPLACED: &[(&str, f64)] = &[
    ("stacked-warps", 2.0),
    ("bayer-no-raw-step", 2.0),
    ("bayer-no-steps", 2.0),
    ("bayer-raw-half", 2.0),
    ("bayer-raw-step-off", 2.0),
    ("bayer-start", 2.0),
    ("xtrans-no-raw-step", 2.0),
    ("xtrans-no-steps", 2.0),
    ("xtrans-raw-half", 2.0),
    ("xtrans-raw-step-off", 2.0),
    ("xtrans-start", 2.0),
    ("bayer-snapshots", 2.0),
    ("bayer-no-raw-step", 2.0),
    ("bayer-raw-half", 2.0),
    ("saturation-1-half", 2.0),
    ("saturation-1-full", 4.0),
    ("saturation-2-half", 2.0),
    ("saturation-2-full", 4.0),
    ("denoise-2-half", 2.0),
    ("denoise-2-full", 4.0),
    ("resize-1-half", 2.0),
    ("resize-1-full", 4.0),
    ("heal-1-half", 2.0),
    ("heal-1-full", 4.0),
    ("mask-color", 2.0),
    ("tone-3-half", 2.0),
    ("tone-3-full", 4.0),
    ("tone-4-half", 2.0),
    ("tone-4-full", 4.0),
    ("tone-5-half", 2.0),
    ("tone-5-full", 4.0),
    ("tone-6-half", 2.0),
    ("tone-6-full", 4.0),
];

/// How `edit` fails to look like the stored picture of `case`, if it does.
fn mismatch(engine: &mut Engine, edit: &Edit, case: &str) -> Option<String> {
    let stored = image::open(format!("{FOLDER}/{case}.png")).unwrap().into_rgba32f();
    let (width, height) = (stored.width() as i32, stored.height() as i32);
    let expected = Pixels::from_fn(width, height, |x, y| stored.get_pixel(x as u32, y as u32).0);
    let got = export(engine, edit).map(|_, _, pixel| pixel.map(|value| value.clamp(0.0, 1.0)));
    if (got.width, got.height) != (width, height) {
        return Some(format!("{case} is {} x {}, not {width} x {height}", got.width, got.height));
    }
    if let Some(&(_, allowed)) = REPLACED.iter().find(|(replaced, _)| *replaced == case) {
        let difference = mean_difference(&got, &expected);
        return (difference.is_nan() || difference > allowed)
            .then(|| format!("{case} is {difference:.2} CIEDE2000 off"));
    }
    let samples = got.values.as_flattened().iter().zip(expected.values.as_flattened());
    let worst = samples.map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp)?;
    (worst.is_nan() || worst > UNCHANGED).then(|| format!("{case} is up to {:.0} of 65,535 off", worst * 65535.0))
}

#[test]
fn every_sidecar_of_release_1_looks_as_it_did() {
    let folder = Path::new(FOLDER);
    let resources = Resources::default();
    resources.load_kernel(&folder.join("duotone.cl")).unwrap();
    let scratch = tempfile::tempdir().unwrap();
    for name in ["photo.png", "bayer.dng", "xtrans.dng", "second.png", "warm.cube"] {
        std::fs::copy(folder.join(name), scratch.path().join(name)).unwrap();
    }
    let mut engine = engine();
    // Fusion changes no bit, and without it the cases share their programs.
    engine.fusion = false;
    let (mut checked, mut wrong) = (0, Vec::new());
    for file in crate::io::files_in(folder, &["json"]).unwrap() {
        let name = file_name(&file);
        let (case, source) = name.strip_suffix(".darkslide.json").unwrap().split_once('.').unwrap();
        if source.ends_with(".dng") && !cfg!(feature = "raw") {
            continue;
        }
        let photo = scratch.path().join(source);
        let picture = decode(&photo).unwrap();
        std::fs::copy(&file, sidecar::path(&photo)).unwrap();
        let find = || sidecar::find(&photo, &UserDirs::default(), &resources.registry()).unwrap();
        let found = find();
        let named = RecipeForAnyPhoto::read(&sidecar::path(&photo), &resources.registry()).unwrap();
        assert_eq!(*named.for_photo(picture.is_raw()), found, "{case} as --recipe");
        std::fs::write(sidecar::path(&photo), found.to_json(scratch.path())).unwrap();
        assert_eq!(find(), found, "{case} after saving");

        let mut recipes = vec![(case.to_owned(), found.main.recipe.clone().unwrap())];
        if !found.main.snapshots.is_empty() {
            assert!(
                found.main.tags.stars == Some(3) && found.main.tags.rejected && found.main.unknown.contains_key("note")
            );
        }
        for snapshot in found.main.snapshots {
            recipes.push((snapshot.name, snapshot.recipe.unwrap()));
        }
        for (case, recipe) in recipes {
            wrong.extend(mismatch(&mut engine, &resources.edit(picture.clone(), recipe), &case));
            checked += 1;
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert_eq!(checked, if cfg!(feature = "raw") { 183 } else { 168 });
}
