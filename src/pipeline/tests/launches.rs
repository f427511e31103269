//! How long single launches take.

use std::path::Path;

use super::*;
use crate::filters::user::UserKernel;
use crate::io::Depth;
use crate::pipeline::pace::Pace;
use crate::plan::OutputTarget;
use crate::recipe::{Recipe, Step};
use crate::testing::{Pixels, engine, engines, export, export_as};

/// A user's kernel that averages all of its reach.
fn box_blur(image: &Pixels, reach: u32) -> Edit {
    let source = format!(
        "// reach: radius\n// param: radius min=0 max=100 default={reach} unit=px\n\
         float4 filter(Image image, int x, int y, Params p) {{\n\
         const int r = (int)p.radius; float4 sum = 0.0f;\n\
         for (int j = -r; j <= r; j++) for (int i = -r; i <= r; i++) sum += pixel_at(image, x + i, y + j);\n\
         return sum / (float)((2 * r + 1) * (2 * r + 1)); }}"
    );
    let kernel = UserKernel::parse(Path::new("box.cl"), &source).unwrap();
    Edit::new(image.picture(), Recipe::new(vec![Step::new(kernel)]))
}

/// The time of each launch of the kernel with this name, in an export.
fn launches(engine: &mut Engine, edit: &Edit, name: &str) -> Vec<f64> {
    let (_, timings) = export_as(engine, edit, OutputTarget::rgba(Depth::U8)).unwrap();
    let row = timings.of(RowKind::Kernel).find(|row| row.name == name).unwrap();
    row.spans.iter().map(|&[_, ms]| ms).collect()
}

#[test]
fn a_users_kernel_is_measured_on_a_part_first_and_again_when_its_values_change() {
    let image = Pixels::photo(400, 300, 1);
    let engine = &mut engine();
    for reach in [0, 1] {
        assert!(launches(engine, &box_blur(&image, reach), "your kernel").len() > 1);
    }
}

#[test]
fn whole_image_passes_give_the_same_pixels_in_the_shortest_launches() {
    let edit = Pixels::photo(200, 140, 2).edit(&["canny"]);
    // A GPU's work-groups are small enough for there to be several.
    let [_, engine, _] = &mut engines();
    engine.pace = Pace::fixed(1e-12);
    let whole = export(engine, &edit);
    engine.clear();
    engine.pace = Pace::fixed(2e-2);
    engine.gpu.device.compute_units = 1;
    // It has three kernels.
    assert!(launches(engine, &edit, "join seams").len() > 3);
    export(engine, &edit).assert_close(&whole, 0.0, "bands");
}

#[test]
#[ignore = "a benchmark: run it in release, with --nocapture"]
fn print_the_longest_launches() {
    let is_gpu = engine().device().kind.is_gpu();
    let photo = if is_gpu { Pixels::photo(6000, 4000, 1) } else { Pixels::photo(3000, 2000, 1) };
    let small = if is_gpu { Pixels::photo(3000, 2000, 1) } else { Pixels::photo(300, 200, 1) };
    let cases = [
        ("your kernel", box_blur(&small, 100)),
        ("heal", photo.edit(&["heal:spots=0.4 0.6 0.15 0.7 0.3 1"])),
        ("join seams", photo.edit(&["canny"])),
        ("count luma", photo.edit(&["equalize"])),
        ("median", small.edit(&["median:radius=24"])),
    ];
    for (name, edit) in cases {
        let engine = &mut engine();
        engine.store.budget = 4 << 30;
        let times = launches(engine, &edit, name);
        let longest = times.iter().copied().fold(0.0, f64::max);
        let total: f64 = times.iter().sum();
        println!(
            "{name}: {} launches, the first {:.2} ms, the longest {longest:.2} ms, {total:.1} ms in all",
            times.len(),
            times[0]
        );
    }
}
