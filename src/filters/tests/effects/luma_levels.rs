use crate::filters::tests::images;
use crate::filters::tests::smoothing::check;
use crate::pipeline::{Engine, Settings};
use crate::testing::{Pixels, device, engines, export};

fn level(v: f64) -> i32 {
    (v.clamp(0.0, 1.0) * 65535.0).round() as i32
}

/// The 16-bit luma of each visible pixel, in order.
fn lumas(image: &Pixels) -> Vec<i32> {
    let visible = image.values.iter().map(|pixel| pixel.map(f64::from)).filter(|pixel| pixel[3] > 0.0);
    let mut lumas: Vec<i32> = visible.map(|[r, g, b, _]| level(0.212656 * r + 0.715158 * g + 0.072186 * b)).collect();
    lumas.sort_unstable();
    lumas
}

fn equalized(image: &Pixels) -> Pixels {
    let lumas = lumas(image);
    let lit = &lumas[lumas.partition_point(|&luma| luma == 0)..];
    let share = |v: f32| lit.partition_point(|&luma| luma <= level(v.into())) as f32 / lit.len() as f32;
    image.map(|_, _, [r, g, b, a]| [share(r), share(g), share(b), a])
}

/// With 16-bit values, so that none lies between two bins.
fn sixteen_bits(image: Pixels) -> Pixels {
    image.map(|_, _, pixel| pixel.map(|v| (v * 65535.0).round() / 65535.0))
}

#[test]
fn equalize_matches_the_formula() {
    let engines = &mut engines();
    for image in images().map(sixteen_bits) {
        // A float's luma may round into the next bin, which moves one pixel's share.
        check(engines, &image, "equalize", &equalized(&image), 2e-4);
    }
}

#[test]
fn bands_add_up_to_the_whole_histogram_at_any_budget() {
    // Three bands, of an odd width, with greys whose luma is exact.
    let image = Pixels::from_fn(1001, 600, |x, y| {
        let grey = ((x * x / 31 + y * 57) % 65536) as f32 / 65535.0;
        [grey, grey, grey, 1.0]
    });
    let (expected, mut engines) = (equalized(&image), engines());
    check(&mut engines, &image, "equalize", &expected, 2e-7);
    let small = Engine::open(&Settings { device: device(), memory: Some(12 << 20) }).unwrap();
    check(&mut [small], &image, "equalize", &expected, 2e-7);
}

#[test]
fn contrast_stretch_matches_the_formula() {
    let engines = &mut engines();
    for (image, (dark, light)) in images().iter().zip([(2, 1), (0, 0), (10, 30), (10, 20)]) {
        let lumas = lumas(image);
        let limits = [lumas[lumas.len() * dark / 100], lumas[lumas.len() - 1 - lumas.len() * light / 100]];
        let [black, white] = limits.map(|limit| limit as f32 / 65535.0);
        let stretched = |v: f32| ((v - black) / (white - black)).clamp(0.0, 1.0);
        let expected = image.map(|_, _, [r, g, b, a]| [stretched(r), stretched(g), stretched(b), a]);
        check(engines, image, &format!("contrast-stretch:black={dark},white={light}"), &expected, 1e-5);
    }
}

#[test]
fn an_image_with_no_tones_to_spread_stays_as_it_is() {
    let engine = &mut engines()[0];
    let (black, flat, clear) = ([0.0, 0.0, 0.0, 1.0], [0.2, 0.4, 0.6, 1.0], [0.2, 0.4, 0.6, 0.0]);
    for (step, pixel) in
        [("equalize", black), ("equalize", clear), ("contrast-stretch", flat), ("contrast-stretch", clear)]
    {
        let image = Pixels::from_fn(9, 5, |_, _| pixel);
        export(engine, &image.edit(&[step])).assert_close(&image, 0.0, step);
    }
}
