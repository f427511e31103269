use super::check;
use crate::testing::{Pixels, engines};

fn medians(image: &Pixels, radius: i32) -> Pixels {
    let weighted = image.map(|_, _, [r, g, b, a]| [r * a, g * a, b * a, a]);
    image.map(|x, y, _| {
        let places = (-radius..=radius).flat_map(|j| (-radius..=radius).map(move |i| (x + i, y + j)));
        let mut window: Vec<[f32; 4]> = places.map(|(x, y)| weighted.at(x, y)).collect();
        let middle = window.len() / 2;
        let [r, g, b, a] =
            [0, 1, 2, 3].map(|c| window.select_nth_unstable_by(middle, |a, b| a[c].total_cmp(&b[c])).1[c]);
        if a > 0.0 { [r / a, g / a, b / a, a] } else { [0.0; 4] }
    })
}

#[test]
fn median_is_the_middle_of_the_sorted_window() {
    let engines = &mut engines();
    let mut random = fastrand::Rng::with_seed(1);
    let noise = Pixels::from_fn(131, 37, |_, _| [random.f32() - 0.5, random.f32(), f32::from(random.u8(..3)), 1.0]);
    // Both networks, both sizes of patch, and a radius short of its halo.
    for radius in [1, 2, 3, 8] {
        let step = format!("median:radius={radius}");
        for image in [&noise, &Pixels::photo(3, 50, 2), &Pixels::photo(1, 1, 3)] {
            check(engines, image, &step, &medians(image, radius), 0.0);
        }
    }
    let clear = Pixels::photo(61, 37, 4).transparent();
    for radius in [2, 4] {
        check(engines, &clear, &format!("median:radius={radius}"), &medians(&clear, radius), 1e-6);
    }
}

#[test]
fn the_widest_median_needs_the_local_memory_that_opencl_promises() {
    let (image, [cpu, gpu, mut smallest]) = (Pixels::photo(19, 11, 5), engines());
    check(&mut [cpu, gpu], &image, "median:radius=28", &medians(&image, 28), 0.0);
    let target = crate::plan::OutputTarget::rgba(crate::io::Depth::U8);
    let refusal = crate::testing::export_as(&mut smallest, &image.edit(&["median:radius=28"]), target).err().unwrap();
    assert!(refusal.to_string().contains("local memory"), "{refusal}");
}
