use std::path::Path;

use crate::document::answers::answer_all;
use crate::document::question::Question;
use crate::document::{Resources, Subject, UserDirs};
use crate::io::{LensOpcodes, Mosaic, RadialVignette, RectilinearWarp, Shot, Source, WarpPlane};
use crate::pipeline::{Edit, Jobs};
use crate::plan::{Picture, Size};
use crate::recipe::Recipe;
use crate::testing::{Pixels, engine, export, recipe, to_encoded, to_linear};

const LENS_DATA: &str = include_str!("../../../tests/fixtures/lenses.xml");
const ZOOM: &str = "EF21-77mm f/2.8L II USM";
const KIT: &str = "EF-S19-44mm f/3.5-5.6 IS";
const SIZE: Size = Size::new(240, 160);

/// A user with a folder of invented lens data.
struct User {
    home: tempfile::TempDir,
    resources: Resources,
    jobs: Jobs,
}

impl User {
    fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        std::fs::write(home.path().join("lenses.xml"), LENS_DATA).unwrap();
        Self { resources: started(home.path(), home.path()), home, jobs: Jobs::on(engine()) }
    }

    fn subject<'a>(&'a self, picture: &'a Picture) -> Subject<'a> {
        Subject { picture, resources: &self.resources, jobs: &self.jobs }
    }

    fn answered(&self, mut recipe: Recipe, picture: &Picture) -> (Recipe, String) {
        let notes = answer_all(&mut recipe, &self.subject(picture)).unwrap();
        let edit = crate::pipeline::Edit::new(picture.clone(), recipe.clone());
        assert!(!(0..recipe.steps.len()).any(|index| Question::of(&edit, index, &Default::default()).is_open()));
        (recipe, notes.concat())
    }
}

fn started(home: &Path, data: &Path) -> Resources {
    let resources = Resources::default();
    resources.lenses().configure(&UserDirs::under(home), Some(data.to_owned()));
    resources
}

fn shot(camera: &str, lens: &str, focal_length: f64, aperture: f64) -> Shot {
    Shot {
        make: "Canon".to_owned(),
        model: camera.to_owned(),
        lens: Some(lens.to_owned()),
        focal_length: Some(focal_length),
        aperture: Some(aperture),
        ..Shot::default()
    }
}

/// All channels hold `light` of each pixel's x and y.
fn photo(shot: &Shot, size: Size, light: impl Fn([f64; 2]) -> f64) -> Picture {
    let pixels = Pixels::from_fn(size.width, size.height, |x, y| {
        let value = to_encoded(light([x, y].map(f64::from))) as f32;
        [value, value, value, 1.0]
    });
    Picture::new(Source { metadata: shot.metadata(), ..Source::clone(&pixels.picture().source) })
}

fn plain(shot: &Shot) -> Picture {
    photo(shot, SIZE, |_| 0.2)
}

fn as_raw(picture: &Picture, lens: LensOpcodes) -> Picture {
    let to_srgb = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let mosaic = Mosaic { lens, to_srgb, white: [1.0; 3], ..Mosaic::default() };
    Picture::new(Source { mosaic: Some(mosaic), ..Source::clone(&picture.source) })
}

fn profile_of(recipe: &Recipe) -> &str {
    recipe.steps[0].values().unwrap().text("profile")
}

/// Where red, green and blue come from, and the gain there, for the pixel that shows `point` of the unscaled correction.
fn measured(steps: &Recipe, size: Size, point: [f64; 2], share: f64, centre: [f64; 2]) -> ([[f64; 2]; 3], f64) {
    let engine = &mut engine();
    let at = [0, 1].map(|axis| centre[axis] + (point[axis] - centre[axis]) / share);
    let mut read = |steps: &Recipe, light: &dyn Fn([f64; 2]) -> f64| {
        let result = export(engine, &Edit::new(photo(&Shot::default(), size, light), steps.clone()));
        let [left, top] = at.map(|at| at.floor() as i32);
        let weight = |x: i32, y: i32| (1.0 - (f64::from(x) - at[0]).abs()) * (1.0 - (f64::from(y) - at[1]).abs());
        let corners = [(left, top), (left + 1, top), (left, top + 1), (left + 1, top + 1)];
        [0, 1, 2]
            .map(|c| corners.iter().map(|&(x, y)| weight(x, y) * to_linear(result.at(x, y)[c].into())).sum::<f64>())
    };
    let gain = read(steps, &|_| 0.1)[1] / 0.1;
    let [xs, ys] = [0, 1].map(|axis| read(steps, &|place| place[axis] / 1000.0));
    ([0, 1, 2].map(|c| [xs[c], ys[c]].map(|light| 1000.0 * light / gain)), gain)
}

/// By how much the correction was scaled.
fn share(steps: &Recipe, size: Size) -> f64 {
    let Some(crate::plan::Link::Bend(bend)) = steps.steps[0].layout(size).map(|layout| layout.link) else { panic!() };
    let rows = steps.steps[0].values().unwrap().rows("bends");
    bend.radial[0] / rows[rows.len() / 2][3]
}

#[test]
fn each_colour_and_the_light_are_corrected_as_lensfun_does() {
    struct Case {
        shot: Shot,
        size: Size,
        /// What lensfunpy 1.18 gives for the pixel (20, 14), unscaled.
        places: [[f64; 2]; 3],
        gain: f64,
    }
    let case =
        |shot, [width, height]: [i32; 2], places, gain| Case { shot, size: Size::new(width, height), places, gain };
    let [full, small] = ["Canon EOS Full", "Canon EOS Small"];
    let user = User::new();
    for Case { shot, size, places, gain } in [
        case(shot(full, ZOOM, 21.0, 2.8), [240, 160], [[23.46, 16.278], [23.703, 16.438], [23.763, 16.477]], 1.9823),
        case(shot(full, ZOOM, 37.0, 4.0), [160, 240], [[19.98, 13.964], [20.06, 14.106], [20.074, 14.13]], 1.6056),
        case(shot(small, ZOOM, 24.0, 5.6), [240, 160], [[19.418, 13.617], [19.685, 13.793], [19.821, 13.882]], 1.1147),
        case(shot(small, KIT, 25.0, 8.0), [240, 160], [[21.419, 14.934], [21.615, 15.063], [21.909, 15.257]], 1.0),
        case(shot("Canon Pocket", "", 7.0, 4.0), [240, 180], [[25.661, 18.295]; 3], 1.0),
    ] {
        let (steps, notes) = user.answered(recipe(&["lens-profile"]), &photo(&shot, size, |_| 0.2));
        assert_eq!(notes, "");
        let middle = size.sides().map(|side| side / 2.0 - 0.5);
        let (found, _) = measured(&steps, size, [20.0, 14.0], share(&steps, size), middle);
        let apart = found.as_flattened().iter().zip(places.as_flattened()).map(|(a, b)| (a - b).abs());
        assert!(apart.fold(0.0, f64::max) < 0.02, "{shot:?}: {found:?}");

        let (unbent, _) = user.answered(recipe(&["lens-profile:distortion=0"]), &photo(&shot, size, |_| 0.2));
        let (_, found) = measured(&unbent, size, [20.0, 14.0], 1.0, middle);
        assert!((found / gain - 1.0).abs() < 0.001, "{shot:?}: {found}");
    }
}

#[test]
fn a_files_own_corrections_go_before_the_database_and_follow_the_dng_formulas() {
    let plane = |k0: f64| WarpPlane { radial: [k0, -0.06, 0.02, -0.004], tangential: [0.003, -0.002] };
    let warp = RectilinearWarp { center: [124.5, 77.5], radius: 150.0, planes: [1.004, 1.0, 0.997].map(plane) };
    let user = User::new();
    for after_warp in [false, true] {
        let vignette =
            RadialVignette { center: [118.5, 81.5], radius: 140.0, gains: [0.5, 0.2, 0.0, 0.1, -0.05], after_warp };
        let opcodes = LensOpcodes { warp: Some(warp.clone()), vignette: Some(vignette) };
        let raw = as_raw(&plain(&shot("Canon EOS Full", ZOOM, 21.0, 2.8)), opcodes);
        let (steps, _) = user.answered(recipe(&["lens-profile"]), &raw);
        let (places, gain) = measured(&steps, SIZE, [20.0, 14.0], share(&steps, SIZE), [124.0, 77.0]);

        let [x, y] = [(20.0 - 124.0) / 150.0, (14.0 - 77.0) / 150.0];
        let r2: f64 = x * x + y * y;
        for (place, k0) in places.into_iter().zip([1.004, 1.0, 0.997]) {
            let factor = k0 - 0.06 * r2 + 0.02 * r2.powi(2) - 0.004 * r2.powi(3);
            let from_x = 124.0 + 150.0 * (x * factor + 0.006 * x * y - 0.002 * (r2 + 2.0 * x * x));
            let from_y = 77.0 + 150.0 * (y * factor - 0.004 * x * y + 0.003 * (r2 + 2.0 * y * y));
            assert!((place[0] - from_x).hypot(place[1] - from_y) < 0.02, "{place:?}, not {from_x}, {from_y}");
        }
        let [x, y] = if after_warp { [20.0, 14.0] } else { places[1] };
        let r2 = ((x - 118.0f64).powi(2) + (y - 81.0f64).powi(2)) / 140f64.powi(2);
        let expected = 1.0 + 0.5 * r2 + 0.2 * r2.powi(2) + 0.1 * r2.powi(4) - 0.05 * r2.powi(5);
        assert!((gain / expected - 1.0).abs() < 0.001, "{gain}, not {expected}");
    }
}

#[test]
fn a_step_keeps_its_profile_without_the_data_and_never_gives_it_to_another_photo() {
    let mut user = User::new();
    let wide = plain(&shot("Canon EOS Small", ZOOM, 21.0, 4.0));
    let long = plain(&shot("Canon EOS Small", ZOOM, 70.0, 4.0));
    let (stored, _) = user.answered(recipe(&["lens-profile:vignetting=50"]), &wide);
    let (pasted, _) = user.answered(stored.clone(), &long);
    assert_eq!(pasted, user.answered(recipe(&["lens-profile:vignetting=50"]), &long).0);
    assert_ne!(pasted.steps[0].values().unwrap().rows("bends"), stored.steps[0].values().unwrap().rows("bends"));

    let empty = tempfile::tempdir().unwrap();
    user.resources = started(user.home.path(), empty.path());
    assert_eq!(user.answered(stored.clone(), &wide), (stored.clone(), String::new()));
    let (pasted, notes) = user.answered(stored, &long);
    assert!(
        pasted.steps[0].values().unwrap().rows("bends").is_empty() && notes.contains("liblensfun-data-v1"),
        "{notes}"
    );
}

#[test]
fn a_lens_that_was_chosen_for_one_name_does_not_follow_a_paste_to_another() {
    let user = User::new();
    let unknown = plain(&shot("Canon EOS Small", "21-77mm", 30.0, 4.0));
    let (chosen, _) = user.answered(recipe(&[&format!("lens-profile:lens={ZOOM}")]), &unknown);
    let (same_name, _) = user.answered(chosen.clone(), &plain(&shot("Canon EOS Small", "21-77mm", 60.0, 8.0)));
    let (other_name, _) = user.answered(chosen, &plain(&shot("Canon EOS Small", KIT, 30.0, 4.0)));
    assert_eq!(profile_of(&same_name), "Canon EF 21-77mm f/2.8L II USM");
    assert_eq!(profile_of(&other_name), "Canon EF-S 19-44mm f/3.5-5.6 IS");

    let problem = answer_all(&mut recipe(&["lens-profile:lens=EF 21-77 USM"]), &user.subject(&unknown)).unwrap_err();
    assert!(problem.contains("Did you mean “Canon EF 21-77mm f/2.8L II USM”?"), "{problem}");
}

#[test]
fn a_lens_without_a_name_follows_a_paste_only_on_its_own_camera() {
    let user = User::new();
    let manual = |aperture| plain(&shot("Canon EOS Small", "", 30.0, aperture));
    let (chosen, _) = user.answered(recipe(&[&format!("lens-profile:lens={ZOOM}")]), &manual(4.0));
    assert_eq!(profile_of(&user.answered(chosen.clone(), &manual(8.0)).0), "Canon EF 21-77mm f/2.8L II USM");
    let (on_compact, _) = user.answered(chosen, &plain(&shot("Canon Pocket", "", 7.0, 4.0)));
    assert_eq!(profile_of(&on_compact), "Canon Pocket & compatibles (Standard)");
}

#[test]
fn damaged_measurements_are_not_applied_and_the_export_goes_ahead() {
    let mut user = User::new();
    let picture = plain(&shot("Canon Pocket", "", 6.0, 4.0));
    for (damaged, why) in [("1e9", "is damaged"), ("0,05", "has no measurements")] {
        let data = LENS_DATA.replace("k1=\"-0.05\"", &format!("k1=\"{damaged}\"")).replace("0.004", damaged);
        std::fs::write(user.home.path().join("lenses.xml"), data).unwrap();
        user.resources = started(user.home.path(), user.home.path());
        let (steps, notes) = user.answered(recipe(&["lens-profile"]), &picture);
        assert!(profile_of(&steps).is_empty() && notes.contains(why), "{notes}");
    }
}

#[test]
fn a_doubtful_lens_is_offered_and_once_chosen_is_remembered_for_its_name() {
    let mut user = User::new();
    let picture = plain(&shot("Canon EOS Small", "21-77mm", 30.0, 4.0));
    let (steps, notes) = user.answered(recipe(&["lens-profile"]), &picture);
    assert!(profile_of(&steps).is_empty() && notes.contains("may be the lens"), "{notes}");
    let offer = user.resources.lenses().report(&picture).offers.remove(0);

    for (choice, expected) in [(Some(&*offer), "Canon EF 21-77mm f/2.8L II USM"), (None, "")] {
        user.resources.lenses().remember("21-77mm", choice).unwrap();
        user.resources = started(user.home.path(), user.home.path());
        assert_eq!(profile_of(&user.answered(recipe(&["lens-profile"]), &picture).0), expected);
    }
}

#[test]
fn a_raw_starts_with_its_profile_or_its_measured_fringes_and_a_jpeg_with_neither() {
    let user = User::new();
    let names = |picture: &Picture| -> Vec<&str> {
        let (steps, _) = super::starting_steps(&user.subject(picture));
        steps.iter().map(|step| step.built_in().unwrap().name).collect()
    };
    let raw = |camera, lens, focal| as_raw(&plain(&shot(camera, lens, focal, 4.0)), LensOpcodes::default());
    assert_eq!(names(&raw("Canon EOS Full", ZOOM, 30.0)), ["lens-profile"]);
    assert_eq!(names(&raw("Canon Pocket", "", 7.0)), ["lens-profile", "fringes"]);
    assert_eq!(names(&raw("Canon EOS Full", "21-77mm", 30.0)), ["fringes"]);
    assert_eq!(names(&plain(&shot("Canon EOS Full", ZOOM, 30.0, 4.0))), [""; 0]);
}

#[test]
fn fringes_are_measured_anew_on_another_photo_and_typed_ones_stay() {
    let user = User::new();
    let [first, second] = [0.2, 0.3].map(|light| photo(&Shot::default(), SIZE, |_| light));
    let (mut steps, _) = user.answered(recipe(&["fringes"]), &first);
    steps.steps[0].set("red", crate::filters::Value::Number(30.0)).unwrap();
    let red = |steps: Recipe, picture| user.answered(steps, picture).0.steps[0].values().unwrap().number("red");
    assert_eq!([red(steps.clone(), &first), red(steps, &second)], [30.0, 0.0]);
    assert_eq!(red(recipe(&["fringes:red=30"]), &second), 30.0);
}
