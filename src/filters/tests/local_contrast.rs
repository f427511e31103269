use super::images;
use crate::testing::{Pixels, engines, export};

fn luma([r, g, b, _]: [f32; 4]) -> f64 {
    0.212656 * f64::from(r) + 0.715158 * f64::from(g) + 0.072186 * f64::from(b)
}

/// ImageMagick's `-local-contrast`, with the window summed tap by tap.
fn reference(image: &Pixels, w: i32, strength: f64) -> Pixels {
    let width = image.width;
    let taps = || (-w..=w - 2).map(|i| (i, f64::from(w + 1 - i.abs()) / f64::from(w + 1).powi(2)));
    let reflect = |mut x: i32| {
        while width > 1 && !(0..width).contains(&x) {
            x = if x < 0 { -x } else { 2 * (width - 1) - x };
        }
        x.clamp(0, width - 1)
    };
    let filtered = |value: &dyn Fn([f32; 4]) -> f64| -> Vec<f64> {
        let all = || (0..width * image.height).map(|i| (i % width, i / width));
        let columns: Vec<f64> = all().map(|(x, y)| taps().map(|(i, k)| k * value(image.at(x, y + i))).sum()).collect();
        all().map(|(x, y)| taps().map(|(i, k)| k * columns[(y * width + reflect(x + i)) as usize]).sum()).collect()
    };
    let (weighted, cover) = (filtered(&|pixel| luma(pixel) * f64::from(pixel[3])), filtered(&|pixel| pixel[3].into()));
    let sum: f64 = taps().map(|(_, k)| k).sum();
    image.map(|x, y, pixel @ [r, g, b, alpha]| {
        let (i, luma) = ((y * width + x) as usize, luma(pixel));
        let mean = if cover[i] > 0.0 { sum * sum * weighted[i] / cover[i] } else { luma };
        let divisor = luma.max(0.07 * f64::from(r.abs().max(g.abs()).max(b.abs())));
        let change = if luma > 0.0 { strength / 100.0 * (luma - mean) / divisor } else { 0.0 };
        let [r, g, b] = [r, g, b].map(|v| (f64::from(v) * (1.0 + change)) as f32);
        [r, g, b, alpha]
    })
}

#[test]
fn local_contrast_matches_the_formula() {
    let mut engines = engines();
    for image in images().iter().chain([&Pixels::photo(290, 300, 4)]) {
        for (radius, strength) in [(6.0, 12.5), (30.0, -50.0), (100.0, 100.0)] {
            let step = format!("local-contrast:radius={radius},strength={strength}");
            let w = (f64::from(image.width.max(image.height)) * 0.002 * radius) as i32;
            let expected = if w == 0 { image.clone() } else { reference(image, w, strength) };
            for engine in &mut engines {
                export(engine, &image.edit(&[&step])).assert_close(&expected, 2e-5, (&step, image.width));
            }
        }
    }
}

#[test]
fn the_window_rounds_down_as_imagemagicks_does() {
    let image = Pixels::photo(290, 8, 5);
    let result = export(&mut engines()[0], &image.edit(&["local-contrast:radius=50,strength=100"]));
    result.assert_close(&reference(&image, 28, 100.0), 2e-5, "290 at radius 50");
}
