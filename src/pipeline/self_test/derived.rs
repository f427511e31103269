//! Finds a case for each kernel and point operation that no known answer reaches.
//!
//! The candidates come from the registry: each filter with each of its parameters moved, on several kinds of picture,
//! exactly and as a draft, and each kind of mask. Planning needs no device, so all are planned, and only one that
//! reaches something new is run.

use std::collections::HashSet;
use std::sync::Arc;

use super::case::{Case, Expected, Outcome};
use super::known::{BAYER, each_pixel, known_step, photographed, step};
use crate::filters::mask::{self, Matte, Part};
use crate::filters::{self, FileContent, Filter, Input, Kind, Lut, Param, Role, Value};
use crate::io::{
    Calibration, CalibrationLight, Change, Correction, Corrections, Cube, Defects, Depth, DeviceGamut, GainTables,
    HsvTable, Lookup, Mosaic, Placement, Raster, Samples, Source, matrix,
};
use crate::pipeline::{Edit, Overlay};
use crate::plan::{Function, Fusion, GainPicture, OutputColor, OutputTarget, Picture, Proof, Shapes, Size, lower};
use crate::recipe::{GainOrigin, Mask, Recipe, Step};

const SIZE: Size = Size::new(72, 48);
/// Some passes are only there for a picture this large.
const LARGE: Size = Size::new(640, 420);
/// A candidate that makes a larger picture is passed over.
const MOST_PIXELS: usize = 1 << 19;
const X_TRANS: [u8; 36] =
    [1, 1, 0, 1, 1, 2, 1, 1, 2, 1, 1, 0, 2, 0, 1, 0, 2, 1, 1, 1, 2, 1, 1, 0, 1, 1, 0, 1, 1, 2, 0, 2, 1, 2, 0, 1];

pub fn cases(known: &[Case], shapes: Shapes) -> Vec<Case> {
    let mut reached: HashSet<_> = known.iter().flat_map(|case| functions(case, shapes)).collect();
    let mut cases = Vec::new();
    for candidate in candidates(shapes) {
        let mut new = functions(&candidate, shapes);
        new.retain(|&function| reached.insert(function));
        if !new.is_empty() {
            let names: Vec<&str> = new.iter().map(|function| function.name).collect();
            cases.push(Case { name: format!("{} ({})", names.join(", "), candidate.name), ..candidate });
        }
    }
    cases
}

/// None for a case that cannot be planned.
fn functions(case: &Case, shapes: Shapes) -> Vec<Function> {
    match case.plan(shapes) {
        Ok(plan) if plan.size().pixels() <= MOST_PIXELS => plan.functions(),
        _ => Vec::new(),
    }
}

/// Waves, an edge and some grain, and with `has_alpha` a clear corner.
fn scene(size: Size, has_alpha: bool) -> Vec<[f32; 4]> {
    each_pixel(size, |x, y| {
        let ground = 0.35 + 0.3 * f32::from(x > y + 9) + 0.01 * ((x * 7 + y * 13) % 5) as f32;
        let wave = |across: f32, down: f32| ground + 0.25 * (across * x as f32 + down * y as f32).sin();
        let alpha = if has_alpha { ((x + y) as f32 / 30.0).min(1.0) } else { 1.0 };
        [wave(0.2, 0.1), wave(0.05, -0.3), wave(-0.1, 0.15), alpha]
    })
}

fn photo(size: Size, has_alpha: bool) -> Picture {
    Picture::of_floats(size, &scene(size, has_alpha))
}

/// The simplest come first.
fn candidates(shapes: Shapes) -> Vec<Case> {
    let photos = [false, true].map(|has_alpha| photo(SIZE, has_alpha));
    let raws = [&BAYER[..], &X_TRANS].map(|pattern| photographed(SIZE, &scene(SIZE, false), pattern));
    let mut cases = Vec::new();
    for filter in filters::all() {
        let pictures = if matches!(filter.role, Role::Develop { .. }) { &raws } else { &photos };
        for (name, step) in variations(filter) {
            cases.extend(pictures.iter().map(|picture| case(&name, picture, step.clone())));
        }
    }
    for picture in &photos {
        cases.extend(step("blur:sigma=12").map(|step| case("a wide blur", picture, step)));
    }
    cases.extend(around_steps(&photos[1], shapes));
    cases.extend(corrected(&raws[0]));
    cases.extend(step("raw").map(|step| case("a linear RAW", &linear_raw(), step)));
    cases.extend(gain_maps(&photos[0]));
    cases.extend(super::merges::cases(&photos[0]));
    let drafts: Vec<Case> = cases
        .iter()
        .filter(|case| matches!(case.result, Outcome::File(_)))
        .map(|case| Case { name: format!("a draft of {}", case.name), level: 1, ..case.clone() })
        .collect();
    cases.extend(drafts);
    let large = photo(LARGE, false);
    for filter in filters::all() {
        let name = format!("{} on a large picture", filter.name);
        cases.extend(known_step(filter, filter.known_answer()).map(|step| case(&name, &large, step)));
    }
    cases
}

/// Each file that the step names reads as something of the right kind.
fn case(name: &str, picture: &Picture, step: Step) -> Case {
    let mut edit = Edit::new(picture.clone(), Recipe::default());
    for file in step.files() {
        let input = match file.content {
            FileContent::Image => Input::Image(photo(SIZE.at_level(1), true)),
            FileContent::Lut => Input::Lut(lookup_table()),
            FileContent::CameraProfile => Input::CameraProfile(camera_profile().into()),
        };
        edit.inputs.insert(file, Arc::new(input));
    }
    edit.recipe.steps.push(step);
    Case::new(name, edit, Expected::AsUnoptimized)
}

/// A curve for each colour, and then a lattice that turns the channels round.
fn lookup_table() -> Lut {
    let lookup = |size, values| Some(Lookup { size, domain: [[0.0; 3], [1.0; 3]], values });
    let curves = [[0.0; 3], [0.4, 0.5, 0.6], [1.0; 3]].concat();
    let corners = (0..8u8).flat_map(|corner| [2, 0, 1].map(|axis| f32::from(corner >> axis & 1)));
    Lut::new(Cube { curves: lookup(3, curves), lattice: lookup(2, corners.collect()) })
}

/// For a camera that sees sRGB, with gain tables, a look table and a tone curve.
fn camera_profile() -> Calibration {
    let light = CalibrationLight::new(0, matrix::invert(matrix::to_xyz(matrix::SRGB)));
    let mut profile = Calibration { lights: vec![light], ..Calibration::default() };
    let entries = (0..12u8).map(f32::from).flat_map(|i| [i - 6.0, 1.0 - 0.02 * i, 1.0 + 0.01 * i]).collect();
    profile.look.table = Some(HsvTable { hues: 3, saturations: 2, values: 2, is_encoded: true, entries });
    profile.look.gain_tables = Some(GainTables {
        columns: 2,
        rows: 2,
        levels: 3,
        weights: [0.2; 5],
        to_grid: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
        gains: (0..12u8).map(|i| 1.3 - 0.04 * f32::from(i)).collect(),
    });
    profile.look.tone_curve = vec![[0.0, 0.0], [0.2, 0.4], [1.0, 1.0]];
    profile
}

/// A RAW that has all three colours at each pixel, some of them clipped.
fn linear_raw() -> Picture {
    let samples = Samples::F32(scene(SIZE, false).iter().flat_map(|pixel| &pixel[..3]).copied().collect());
    let raster = Raster { width: SIZE.width as u32, height: SIZE.height as u32, channels: 3, samples };
    let mosaic = Mosaic { white: [0.8; 3], ..Mosaic::default() };
    Picture::new(Source { mosaic: Some(mosaic), ..Source::from_raster(raster) })
}

/// The filter's known step, that with a mask, and that with one parameter moved at a time.
fn variations(filter: &Filter) -> Vec<(String, Step)> {
    let Ok(known) = known_step(filter, filter.known_answer()) else { return Vec::new() };
    let mut steps = vec![(filter.name.to_owned(), known.clone())];
    let mut masked = known.clone();
    masked.mask = Some(Mask::new(vec![Part::new(&mask::RADIAL)]));
    steps.push((format!("{} with a mask", filter.name), masked));
    for param in filter.params {
        for value in other_values(param) {
            let name = format!("{}:{}={value}", filter.name, param.name);
            let mut step = known.clone();
            if step.set(&param.name, value).is_ok() {
                steps.push((name, step));
            }
        }
    }
    steps
}

fn other_values(param: &Param) -> Vec<Value> {
    match param.kind {
        Kind::Number(number) => {
            let [low, high] = number.slider;
            [0.1, 0.6, 0.0].map(|share| Value::Number(number.nearest(low + share * (high - low)))).to_vec()
        }
        Kind::Choice(choices) => choices.iter().map(|&choice| Value::Text(choice.to_owned())).collect(),
        Kind::File(kind) => vec![Value::Text(format!("sample.{}", kind.extensions[0]))],
        _ => Vec::new(),
    }
}

/// Parts of the kinds that do nothing until they are given a matte, a file or a stroke.
fn filled_parts() -> Vec<Part> {
    let size = SIZE.at_level(2);
    let matte = Matte { size, cover: each_pixel(size, |x, y| (128 + 100 * (x - y - 2)).clamp(0, 255) as u8) };
    let stroke = [[0.2, 0.5, 1.0, mask::KEEPS_TO_EDGES.into(), 0.2, 0.2, 0.6, 0.7]].into_iter().collect();
    let settings = [
        (&mask::SUBJECT, vec![("matte", Value::Answer(matte.to_answer())), ("shift", Value::Number(100.0))]),
        (&mask::IMAGE, vec![("file", Value::Text("sample.png".to_owned()))]),
        (&mask::BRUSH, vec![("strokes", Value::Rows(stroke))]),
    ];
    let filled = |(kind, settings): (_, Vec<(&str, Value)>)| {
        let mut part = Part::new(kind);
        settings.into_iter().all(|(key, value)| part.values.set(key, value).is_ok()).then_some(part)
    };
    settings.into_iter().filter_map(filled).collect()
}

/// What belongs to no filter: blending, masks, what the canvas paints over the picture, and a file's samples.
fn around_steps(picture: &Picture, shapes: Shapes) -> Vec<Case> {
    let Ok(plain) = step("value-invert") else { return Vec::new() };
    let mut cases = Vec::new();
    for setting in ["opacity=0.5", "blend=overlay"] {
        cases.extend(step(&format!("value-invert:{setting}")).map(|step| case(setting, picture, step)));
    }
    for part in mask::KINDS.into_iter().map(Part::new).chain(filled_parts()) {
        let name = format!("a {} mask", part.kind.name);
        let mut masked = case(&name, picture, Step { mask: Some(Mask::new(vec![part])), ..plain.clone() });
        // So that the mask is followed through geometry.
        masked.edit.recipe.steps.splice(0..0, step("orient:flip=vertical"));
        let overlay = Overlay { mask: Some(plain.id), clipping: true, ..Overlay::default() };
        cases.push(Case { result: Outcome::View(SIZE, overlay), ..masked });
    }
    let dust = Overlay { dust: true, ..Overlay::default() };
    cases.push(Case { result: Outcome::View(SIZE, dust), ..case("the dust view", picture, plain.clone()) });
    let focus = Overlay { focus: true, ..Overlay::default() };
    cases.push(Case { result: Outcome::View(SIZE, focus), ..case("the focus view", picture, plain.clone()) });
    let shown = case("showing a pass", picture, plain.clone());
    if let Ok(plan) = shown.plan(shapes) {
        let pass = lower(&plan, Fusion::BetweenSteps, None)
            .iter()
            .find(|stage| stage.pass.step > 0)
            .map(|stage| (stage.pass, 1.0));
        cases.push(Case { result: Outcome::View(SIZE, Overlay { pass, ..Overlay::default() }), ..shown });
    }
    if let Ok(blur) = step("blur") {
        let mut masked = case("a masked blur", picture, blur);
        masked.edit.recipe.change_mask(0, |mask| mask.parts = vec![Part::new(&mask::LINEAR)]);
        cases.push(masked);
    }
    let mut proof = Proof::new(DeviceGamut::Primaries { to_srgb: DeviceGamut::table_to_srgb() });
    proof.warns = true;
    let mut display = OutputColor::default();
    display.dither = true;
    display.proof = Some(proof);
    cases.push(Case { result: Outcome::OnDisplay(SIZE, display), ..case("a dithered proof", picture, plain.clone()) });
    let flattened = OutputTarget { background: Some([1.0; 4]), ..OutputTarget::rgba(Depth::U16) };
    cases.push(Case { result: Outcome::File(flattened), ..case("a file without alpha", picture, plain) });
    cases
}

/// A gain map follows a colour step, a step that moves light and a tone curve, each in its own way.
fn gain_maps(picture: &Picture) -> Vec<Case> {
    let map = GainPicture::of_one_stop(photo(SIZE.at_level(1), false));
    let steps = ["black-white", "blur:sigma=2", "tone-map"].into_iter().flat_map(step).collect();
    let case = Case::new("a gain map", Edit::new(picture.clone(), Recipe::new(steps)), Expected::AsUnoptimized);
    let origins = [GainOrigin::Map(map), GainOrigin::Highlights];
    origins.map(|origin| Case { result: Outcome::Gain(origin), ..case.clone() }).to_vec()
}

/// A RAW file that asks for its samples to be repaired and changed.
fn corrected(raw: &Picture) -> Option<Case> {
    let mut source = Source::clone(&raw.source);
    let everywhere = |name, change| Correction::everywhere(name, [SIZE.width, SIZE.height], change);
    let on_samples = vec![
        everywhere("FixBadPixelsList", Change::Repair(Defects::Listed(vec![vec![5..6, 30..32]; SIZE.height as usize]))),
        everywhere("MapPolynomial", Change::Polynomial(vec![0.05, 0.6, 0.3])),
        everywhere("ScalePerRow", Change::ScaleRows((0..SIZE.height).map(|row| 1.0 - 0.005 * row as f32).collect())),
    ];
    let placement = Placement { origin: [0, 0], right: [1, 0], down: [0, 1] };
    source.mosaic.as_mut()?.corrections = Corrections { placement, on_samples, on_colors: Vec::new() };
    Some(case("a DNG's opcodes", &Picture::new(source), step("raw").ok()?))
}
