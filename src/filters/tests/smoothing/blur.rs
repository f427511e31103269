use crate::filters::tests::images;
use crate::testing::{Pixels, engines, export, to_encoded, to_linear};

/// ImageMagick's `-blur`: rows, then columns, of colour times alpha.
pub fn blurred(image: &Pixels, sigma: f64, radius: i32, linear: bool) -> Pixels {
    let g = |x: f64| (-x * x / (2.0 * sigma * sigma)).exp();
    let weights: Vec<f64> =
        (-radius..=radius).map(f64::from).map(|i| g(i - 1.0 / 3.0) + g(i) + g(i + 1.0 / 3.0)).collect();
    let total: f64 = weights.iter().sum();
    let (width, height) = (image.width, image.height);
    let mut values: Vec<[f64; 4]> = image.values.iter().map(|pixel| pixel.map(f64::from)).collect();
    for [r, g, b, alpha] in &mut values {
        [r, g, b].into_iter().for_each(|v| *v = *alpha * if linear { to_linear(*v) } else { *v });
    }
    for (dx, dy) in [(1, 0), (0, 1)] {
        let at = |x: i32, y: i32| values[(y.clamp(0, height - 1) * width + x.clamp(0, width - 1)) as usize];
        let sum =
            |x, y, c: usize| (-radius..).zip(&weights).map(|(i, w)| w * at(x + i * dx, y + i * dy)[c]).sum::<f64>();
        values = (0..width * height).map(|i| std::array::from_fn(|c| sum(i % width, i / width, c) / total)).collect();
    }
    Pixels::from_fn(width, height, |x, y| {
        let [r, g, b, alpha] = values[(y * width + x) as usize];
        let [r, g, b] = [r, g, b]
            .map(|v| if alpha == 0.0 { 0.0 } else { v / alpha })
            .map(|v| if linear { to_encoded(v) } else { v });
        [r, g, b, alpha].map(|v| v as f32)
    })
}

#[test]
fn blur_matches_the_formula() {
    // The radii cross each kernel shape and each chunk of taps.
    let cases = [
        (0.5, 0.0, 2),
        (2.0, 0.0, 8),
        (3.0, 0.5, 1),
        (4.0, 11.9, 11),
        (5.0, 0.0, 20),
        (10.0, 0.0, 39),
        (100.0, 300.0, 300),
    ];
    let mut engines = engines();
    for (image, (sigma, radius, reach)) in images().iter().flat_map(|image| cases.map(|case| (image, case))) {
        for space in ["linear", "encoded"] {
            let step = format!("blur:sigma={sigma},radius={radius},space={space}");
            let expected = blurred(image, sigma, reach, space == "linear");
            for engine in &mut engines {
                export(engine, &image.edit(&[&step])).assert_close(&expected, 1e-5, &step);
            }
        }
    }
}

/// Black and white are the worst case: near black a level is very little light, and stripes alias on a grid.
#[test]
fn a_wide_blur_is_within_a_quarter_of_a_level_of_the_whole_gaussian() {
    let white = |is_white: bool| if is_white { [1.0; 4] } else { [0.0, 0.0, 0.0, 1.0] };
    let mut engines = engines();
    for (sigma, period) in [(10.01, 4), (19.9, 5), (20.0, 9), (80.0, 33), (512.0, 31)] {
        let length = (8.0 * sigma) as i32 + 3;
        let patterns: [&dyn Fn(i32) -> bool; 4] = [
            &|i| i > length / 2,
            &|i| i == 0 || i == length / 2,
            &|i| i % period < period / 2 && i < length / 2,
            &|i| i == length - 1,
        ];
        let mut images = vec![Pixels::photo(61, 47, 1).transparent()];
        for pattern in patterns {
            images.push(Pixels::from_fn(length, 1, |x, _| white(pattern(x))));
            images.push(Pixels::from_fn(1, length, |_, y| white(pattern(y))));
        }
        for (index, image) in images.iter().enumerate() {
            let expected = blurred(image, sigma, (6.0 * sigma) as i32, true);
            let result = export(&mut engines[index % 3], &image.edit(&[&format!("blur:sigma={sigma},space=linear")]));
            result.assert_close(&expected, 0.25 / 255.0, (sigma, index));
        }
    }
}

#[test]
fn sigma_zero_changes_nothing() {
    let image = Pixels::photo(20, 20, 1).transparent();
    export(&mut engines()[0], &image.edit(&["blur:sigma=0", "unsharp:sigma=0"])).assert_close(&image, 0.0, "sigma 0");
}

#[test]
fn a_hidden_colour_leaves_no_fringe() {
    let image = Pixels::from_fn(40, 9, |x, _| if x < 20 { [1.0, 0.0, 0.0, 1.0] } else { [0.0, 1.0, 0.0, 0.0] });
    for engine in &mut engines() {
        let result = export(engine, &image.edit(&["blur:sigma=3,opacity=0.7"]));
        assert!(result.at(22, 4)[3] > 0.05);
        assert!(result.values.iter().all(|&[r, g, _, alpha]| alpha == 0.0 || (g < 1e-5 && r > 0.9999)));
    }
}

#[test]
fn unsharp_matches_the_formula() {
    for (image, engine) in images().iter().zip([0, 1, 2, 1, 0]) {
        for (gain, threshold) in [(1.0, 0.05), (5.0, 0.0)] {
            let step = format!("unsharp:sigma=2,gain={gain},threshold={threshold}");
            let (result, soft) = (export(&mut engines()[engine], &image.edit(&[&step])), blurred(image, 2.0, 8, false));
            let expected = image.map(|x, y, pixel| {
                std::array::from_fn(|c| {
                    let detail = pixel[c] - soft.at(x, y)[c];
                    let value = if 2.0 * detail.abs() < threshold { pixel[c] } else { pixel[c] + gain * detail };
                    let on_the_switch = threshold > 0.0 && (2.0 * detail.abs() - threshold).abs() < 1e-5;
                    if on_the_switch {
                        result.at(x, y)[c]
                    } else if c == 3 {
                        value.clamp(0.0, 1.0)
                    } else {
                        value
                    }
                })
            });
            result.assert_close(&expected, 1e-5 * (1.0 + gain), &step);
        }
    }
}
