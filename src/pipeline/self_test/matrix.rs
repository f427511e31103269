//! The parts of `scripts/drivers` that need Darkslide's insides. They leave their files in `target/programs`.

use std::fs;
use std::path::Path;

use super::case::{Case, Expected, Outcome};
use super::known::{BAYER, known_step, photographed};
use super::{Extent, cases};
use crate::filters::{self, Role};
use crate::io::Depth;
use crate::pipeline::{Edit, Overlay};
use crate::plan::{Fusion, Key, OutputTarget, Shapes, Size, StageWork, lower};
use crate::recipe::Recipe;
use crate::testing::{Pixels, engine, export_as, masked, recipe};

const SIZE: Size = Size::new(480, 320);

/// What a photographer might do to a RAW, with two local adjustments.
fn whole_edit() -> Edit {
    let steps = [
        "raw",
        "denoise:luma=0.3,chroma=0.3",
        "heal:spots=0.3 0.3 0.05 0.6 0.4 1",
        "lens:distortion=20,red=30",
        "straighten:angle=2",
        "white-balance:temperature=5800,tint=10",
        "exposure:ev=0.4,roll-off=100",
        "exposure:ev=-0.7",
        "blur:sigma=3",
        "dehaze:amount=20",
        "tone:contrast=20,highlights=-50,shadows=40",
        "look",
        "clarity:amount=30",
        "texture:amount=20",
        "curves:master=0 0;0.3 0.25;1 1",
        "saturation:vibrance=30,saturation=10",
        "mixer:blue-chroma=30,orange-hue=-20",
        "grading:shadows-hue=220,shadows-amount=20",
        "vignette:amount=-30",
        "sharpen:amount=50",
        "grain:amount=20",
        "resize:width=400",
    ];
    let scene = Pixels::photo(SIZE.width, SIZE.height, 1).map(|_, _, [r, g, b, a]| [0.7 * r, 0.7 * g, 0.7 * b, a]);
    let edit = Edit::new(photographed(SIZE, &scene.values, &BAYER), recipe(&steps));
    masked(masked(edit, 7, &["linear", "&luminance"]), 8, &["radial"])
}

#[test]
#[ignore = "compares drivers, for scripts/drivers"]
fn a_whole_edit_is_within_a_level_of_every_other_drivers() {
    let engine = &mut engine();
    let (raster, _) = export_as(engine, &whole_edit(), OutputTarget::rgba(Depth::U8)).unwrap();
    let own = raster.samples.bytes();
    let folder = Path::new("target/programs/pictures");
    fs::create_dir_all(folder).unwrap();
    let device = engine.device();
    let name = format!("{} {}", device.platform, device.driver).replace(|c: char| !c.is_alphanumeric(), "-");
    fs::write(folder.join(name), own).unwrap();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let other = fs::read(&path).unwrap();
        let worst = own.iter().zip(&other).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
        assert!(own.len() == other.len() && worst <= 1, "{} is up to {worst} levels away", path.display());
    }
}

/// The self-test's cases reach every kernel. The others fuse long runs of point operations.
#[test]
#[ignore = "writes sources, for scripts/drivers"]
fn write_every_program_for_a_gpu() {
    let shapes = Shapes { cpu: false, nvidia: false, max_group: 256, local_bytes: 64 << 10 };
    let mut cases = cases(Extent::Full, shapes).unwrap();
    let exported = Case::new("a whole edit", whole_edit(), Expected::AsUnoptimized);
    let draft = Case { level: 1, result: Outcome::View(SIZE.at_level(3), Overlay::default()), ..exported.clone() };
    let in_place = filters::all().into_iter().filter(|filter| matches!(filter.role, Role::Pixels { .. }));
    let steps = in_place.map(|filter| known_step(filter, filter.known_answer()).unwrap()).collect();
    let every_filter = Edit::new(Pixels::photo(SIZE.width, SIZE.height, 1).picture(), Recipe::new(steps));
    cases.extend([Case { edit: every_filter, ..exported.clone() }, exported, draft]);

    let folder = Path::new("target/programs/gpu");
    if folder.exists() {
        fs::remove_dir_all(folder).unwrap();
    }
    fs::create_dir_all(folder).unwrap();
    for stage in cases.iter().flat_map(|case| lower(&case.plan(shapes).unwrap(), Fusion::On, None)) {
        if let StageWork::Run(text) = stage.task {
            fs::write(folder.join(Key::of(&text.source).hex()).with_extension("cl"), text.source).unwrap();
        }
    }
    assert!(folder.read_dir().unwrap().count() > filters::all().len());
}
