//! What a filter can ask of its context, through filters that exist only here.

use super::graph;
use crate::filters::{Context, Filter, KnownAnswer, Role, Values, grey};
use crate::io::Source;
use crate::pipeline::Edit;
use crate::plan::{Encoding, Fusion, Graph, Image, Pass, Picture, Stage, code, lower};
use crate::recipe::{Recipe, Step};
use crate::testing::{Pixels, engine, export, masked};

const NO_PARAMS: &[crate::filters::Param] = &[];

const fn test_filter(build: crate::filters::Build) -> Filter {
    const KNOWN: KnownAnswer = KnownAnswer { settings: "", input: &[grey(0.5)], expected: &[grey(0.5)] };
    Filter { name: "test", title: "Test", help: "", params: NO_PARAMS, role: Role::Pixels { build, known: KNOWN } }
}

/// Its result is its step's mask, in grey.
static MASK_AS_GREY: Filter = test_filter(mask_as_grey);

fn mask_as_grey(graph: &mut Graph, image: Image, _: &Values, context: &Context<'_>) -> Result<Image, String> {
    let Some(weights) = context.mask_weights(graph)? else { return Ok(image) };
    let pass = Pass::point("mask as grey", code!("shared/color"), "unchanged").input(weights);
    Ok(graph.derive(Image { encoding: Encoding::Encoded, ..image }, pass))
}

/// Refuses every photo, with what its metadata says.
static NAMES_THE_CAMERA: Filter =
    test_filter(|_, _, _, context| Err(format!("{:?}", context.photo.source.metadata.details())));

fn with_last_step(image: &Pixels, steps: &[&str], filter: &'static Filter) -> Edit {
    let mut edit = image.edit(steps);
    edit.recipe.steps.push(Step::new(filter));
    edit
}

fn unfused_stages(edit: &Edit) -> Vec<Stage> {
    let mut graph = graph();
    let image = edit.recipe.build(&mut graph, &edit.picture, &edit.inputs).unwrap();
    lower(&graph.finish(image.node), Fusion::BetweenSteps, None)
}

#[test]
fn a_filter_reads_its_own_mask_where_earlier_geometry_has_put_it() {
    let black = Pixels::from_fn(40, 4, |_, _| grey(0.0));
    let gradient = ["linear:x0=0,y0=0,x1=1,y1=0"];
    let flip = "orient:flip=horizontal";
    let engine = &mut engine();
    // Blending white over black shows the weights, and blending the weights over black shows their squares.
    let weights = export(engine, &masked(black.edit(&[flip, "value-invert"]), 1, &gradient));
    assert!(weights.at(0, 0)[0] < 0.01 && weights.at(39, 0)[0] > 0.99);
    let squares = weights.map(|_, _, [weight, ..]| grey(weight * weight));
    let edit = masked(with_last_step(&black, &[flip], &MASK_AS_GREY), 1, &gradient);
    export(engine, &edit).assert_close(&squares, 1e-6, "the mask, blended by itself");
}

#[test]
fn a_mask_is_drawn_once_for_the_filter_and_the_blend_and_not_at_all_without_one() {
    let edit = with_last_step(&Pixels::photo(8, 8, 1), &[], &MASK_AS_GREY);
    let names = |edit: &Edit| -> Vec<String> {
        unfused_stages(edit).into_iter().filter(|stage| stage.steps == [1]).map(|stage| stage.name).collect()
    };
    assert_eq!(names(&edit), [""; 0]);
    assert_eq!(names(&masked(edit, 0, &["radial"])), ["radial", "mask", "mask as grey", "blend"]);
}

#[test]
fn a_filter_reads_the_photos_metadata() {
    let picture = Picture::new(photo_taken_with("Pinhole 3000"));
    let problem =
        Recipe::new(vec![Step::new(&NAMES_THE_CAMERA)]).build(&mut graph(), &picture, &Default::default()).unwrap_err();
    assert!(problem.contains("Pinhole 3000"), "{problem}");
}

/// A PNG whose EXIF block holds only the camera's model.
fn photo_taken_with(model: &str) -> Source {
    use image::ImageEncoder;

    let mut exif = b"II*\0\x08\0\0\0\x01\0\x10\x01\x02\0".to_vec();
    exif.extend((model.len() as u32 + 1).to_le_bytes());
    // Where the text starts, and the end of the chain of directories.
    exif.extend([26, 0, 0, 0, 0, 0, 0, 0]);
    exif.extend(model.bytes().chain([0]));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("photo.png");
    let mut png = Vec::new();
    let mut encoder = image::codecs::png::PngEncoder::new(&mut png);
    encoder.set_exif_metadata(exif).unwrap();
    encoder.write_image(&[128; 3], 1, 1, image::ExtendedColorType::Rgb8).unwrap();
    std::fs::write(&path, png).unwrap();
    crate::io::open(&path).unwrap()
}
