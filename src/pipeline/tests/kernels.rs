//! Users' kernels, and showing a pass.

use std::path::Path;
use std::sync::Arc;

use super::*;
use crate::filters::user::UserKernel;
use crate::io::Depth;
use crate::pipeline::{Error, Overlay, Verdict};
use crate::plan::OutputTarget;
use crate::recipe::{Recipe, Step};
use crate::testing::{Pixels, engine, engines, export, export_as, masked};

const EXAMPLES: [&str; 4] = [
    include_str!("../../../assets/filters/duotone.cl"),
    include_str!("../../../assets/filters/emboss.cl"),
    include_str!("../../../assets/filters/kuwahara.cl"),
    include_str!("../../../assets/new-kernel.cl"),
];

fn filter(source: &str) -> Arc<UserKernel> {
    UserKernel::parse(Path::new("some/where/mine.cl"), source).unwrap()
}

fn with_body(header: &str, body: &str) -> Arc<UserKernel> {
    filter(&format!("{header}\nfloat4 filter(Image image, int x, int y, Params p) {{\n{body}\n}}"))
}

fn edit(image: &Pixels, filter: Arc<UserKernel>) -> Edit {
    Edit::new(image.picture(), Recipe::new(vec![Step::new(filter)]))
}

fn check(image: &Pixels, filter: Arc<UserKernel>) -> Verdict {
    engine().check_kernel(&edit(image, filter), 0, &Watch::NONE).unwrap()
}

fn tutorial() -> Vec<String> {
    let page = include_str!("../../../docs/kernels.md").replace("\r\n", "\n");
    page.split("```c\n").skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
}

#[test]
fn the_examples_and_the_tutorial_change_the_picture_and_pass_the_check() {
    let (image, listings) = (Pixels::photo(150, 130, 1), tutorial());
    assert_eq!(listings[0], EXAMPLES[3].replace("\r\n", "\n"));
    for source in EXAMPLES.into_iter().chain([listings[1].as_str()]) {
        let result = export(&mut engine(), &edit(&image, filter(source)));
        assert!(
            result.values.iter().zip(&image.values).filter(|(a, b)| (a[0] - b[0]).abs() > 0.01).count() > 5000,
            "{source}"
        );
        assert_eq!(check(&image, filter(source)), Verdict { torn: 0, compared: 150 * 130, non_finite: 0 }, "{source}");
    }
    assert!(check(&image, filter(&listings[1].replace("reach: height", "reach: 2"))).torn > 1000);
}

#[test]
fn reads_clamp_to_the_image_in_every_shape_and_in_tiles() {
    let image = Pixels::photo(301, 203, 1).transparent();
    let shift = with_body(
        "// reach: by\n// alpha: changed\n// param: by min=-9 max=9 default=-7 unit=px",
        "return pixel_at(image, x + (int)p.by, y - (int)p.by);",
    );
    for engine in &mut engines() {
        engine.store.budget = 512 << 10;
        export(engine, &edit(&image, shift.clone())).assert_close(
            &image.map(|x, y, _| image.at(x - 7, y + 7)),
            0.0,
            "shift",
        );
    }
}

#[test]
fn a_kernel_that_reads_its_neighbours_without_a_reach_gives_the_same_pixels_in_tiles() {
    let image = Pixels::photo(301, 203, 1);
    let shift = with_body("", "return pixel_at(image, x - 70, y + 70);");
    let (engine, edit) = (&mut engine(), edit(&image, shift));
    export(engine, &edit).assert_close(&image.map(|x, y, _| image.at(x - 70, y + 70)), 0.0, "shift");
    assert_eq!(check(&image, edit.recipe.steps[0].user_kernel().unwrap().clone()).torn, 0);
    engine.clear();
    engine.store.budget = 512 << 10;
    assert!(matches!(export_as(engine, &edit, OutputTarget::rgba(Depth::U8)), Err(Error::Budget { .. })));
}

#[test]
fn a_kernels_old_version_is_freed_with_the_last_step_that_uses_it() {
    let edit = edit(&Pixels::photo(8, 8, 1), with_body("// param: level min=0 max=1", "return p.level;"));
    let kernel = Arc::downgrade(edit.recipe.steps[0].user_kernel().unwrap());
    export(&mut engine(), &edit);
    drop(edit);
    assert!(kernel.upgrade().is_none());
}

#[test]
fn a_kernel_has_masks_drafts_and_a_cache_like_any_other() {
    let (image, engine) = (Pixels::from_fn(64, 8, |_, _| [0.0, 0.0, 0.0, 1.0]), &mut engine());
    let stripe = with_body(
        "// param: width min=0 max=64 default=32 unit=px",
        "return (float4)(x < p.width, image.scale, image.width / 64.0f, 0.0f);",
    );
    let view = |edit: &Edit| request(edit, 64, 8, Zoom::Fit);
    let draft = show(engine, &view(&edit(&image, stripe.clone())), 1).1;
    assert_eq!([&draft[60..64], &draft[64..68]], [[255, 128, 128, 255], [0, 128, 128, 255]]);
    let mut edit = edit(&image, stripe.clone());
    assert_eq!(ran(&show(engine, &view(&edit), 0).0.timings), ["1 your kernel"]);
    edit = masked(edit, 0, &["linear:x0=0,y0=0,x1=0.1,y1=0"]);
    let (frame, pixels) = show(engine, &view(&edit), 0);
    assert!(pixels[0] > 240 && pixels[40] == 0 && ran(&frame.timings).iter().all(|row| !row.contains("your kernel")));
}

#[test]
fn what_is_not_finite_is_counted_and_mended() {
    let image = Pixels::from_fn(20, 10, |x, _| [x as f32, 0.0, 1.0, 1.0]);
    let wild = with_body(
        "",
        "float4 v = pixel_at(image, x, y);\nreturn (float4)(1.0f / v.x, y == 9 ? NAN : 0.0f, 0.0f, 1.0f);",
    );
    assert_eq!(check(&image, wild.clone()).non_finite, 10 + 20 - 1);
    assert!(
        export(&mut engine(), &edit(&image, wild.clone())).values.as_flattened().iter().all(|value| value.is_finite())
    );
}

#[test]
fn a_compile_error_names_the_users_own_line() {
    let compile = engine().compiler();
    for (broken, expected) in [
        (with_body("// one\n// two", "\nreturn oops;"), "some/where/mine.cl:5:8: use of undeclared identifier 'oops'"),
        (with_body("// one\n// param: float min=0 max=1", "return 0.0f;"), "some/where/mine.cl:2:"),
        (with_body("#define BAD(v) v.nope", "return BAD(p);"), "some/where/mine.cl:3:"),
        (filter("float4 another(void) { return 0.0f; }"), "some/where/mine.cl:1:"),
    ] {
        let problem = compile(broken).unwrap_err().to_string();
        assert!(problem.starts_with(expected), "{problem}");
    }
    // The names of the built-in kernels' own functions are free.
    compile(with_body("float lower(float store) { return store; }\nenum { CPU, SAMPLE };", "return lower(1.0f);"))
        .unwrap();
}

#[test]
fn a_pass_shows_on_the_canvas_in_its_own_format() {
    let (image, engine) = (
        Pixels::from_fn(40, 20, |x, _| if x < 20 { [0.2, 0.2, 0.2, 1.0] } else { [0.4, 0.4, 0.4, 1.0] }),
        &mut engine(),
    );
    let view = |steps: &[&str]| request(&image.edit(steps), 40, 20, Zoom::Fit);
    let mut output = |step: &str, name: &str| {
        let rows = show(engine, &view(&[step, "value-invert"]), 0).0.timings.rows;
        let pass = rows.iter().find(|row| row.name == name).and_then(|row| row.pass).map(|pass| (pass, 1.0));
        show(
            engine,
            &ViewRequest { overlay: Overlay { pass, ..Overlay::default() }, ..view(&[step, "value-invert"]) },
            0,
        )
        .1
    };
    // A step of 51 levels is 204 to the Sobel operator.
    assert_eq!([18, 19, 20].map(|x| output("canny", "gradients")[4 * x]), [0, 204, 0]);
    let blurred = output("unsharp:sigma=10", "blur rows");
    assert!(blurred == show(engine, &view(&["blur:sigma=10,space=encoded"]), 0).1);
}

#[test]
fn a_row_tells_its_launch() {
    let engine = &mut engine();
    engine.reshape(false, 256, 48 << 10);
    let timings =
        show(engine, &request(&Pixels::photo(300, 40, 1).edit(&["denoise:luma=1"]), 300, 40, Zoom::Fit), 0).0.timings;
    let launch = timings.of(RowKind::Kernel).find(|row| row.name == "denoise").unwrap().launch.unwrap();
    // Tiles of 120 × 16 pixels, and two arrays of 28 and 16 rows.
    assert!(
        launch.group == [128, 1] && launch.local_bytes >= 44 * 136 * 4 && launch.global[0] == 3 * 128,
        "{launch:?}"
    );
}
