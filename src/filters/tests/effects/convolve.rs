use crate::filters::tests::images;
use crate::filters::tests::smoothing::{check, weighted_mean};
use crate::testing::{Pixels, engines};

fn step(matrix: &[Vec<f64>], rest: &str) -> String {
    let row = |row: &Vec<f64>| row.iter().map(f64::to_string).collect::<Vec<_>>().join(" ");
    format!("convolve:matrix={},{rest}", matrix.iter().map(row).collect::<Vec<_>>().join(";"))
}

fn under(image: &Pixels, matrix: &[Vec<f64>], x: i32, y: i32) -> Vec<([f32; 4], f64)> {
    let (right, bottom) = (x + matrix[0].len() as i32 / 2, y + matrix.len() as i32 / 2);
    let rows = (0..).zip(matrix);
    rows.flat_map(|(j, row)| (0..).zip(row).map(move |(i, &weight)| (image.at(right - i, bottom - j), weight)))
        .collect()
}

#[test]
fn convolve_matches_the_formula() {
    let (engines, mut random) = (&mut engines(), fastrand::Rng::with_seed(1));
    for (image, (width, height)) in images().iter().zip([(15, 15), (5, 3), (1, 11), (7, 1), (3, 3)]) {
        // The zeros cut the columns into runs of many lengths.
        let mut weight =
            |_| if random.u8(..6) == 0 { 0.0 } else { (random.f64() - 0.4) * 4.0 / f64::from(width * height) };
        let matrix: Vec<Vec<f64>> = (0..height).map(|_| (0..width).map(&mut weight).collect()).collect();
        let expected = image.map(|x, y, centre| {
            let taps = under(image, &matrix, x, y);
            let sum = |term: &dyn Fn([f64; 4], f64) -> f64| -> f64 {
                taps.iter().map(|(pixel, weight)| term(pixel.map(f64::from), *weight)).sum()
            };
            let cover = sum(&|pixel, weight| weight.abs() * pixel[3]) / sum(&|_, weight| weight.abs());
            let color = |c: usize| {
                let own = f64::from(centre[c]);
                own * sum(&|_, weight| weight) + sum(&|pixel, weight| weight * pixel[3] * (pixel[c] - own)) / cover
            };
            std::array::from_fn(|c| {
                if c == 3 { centre[3] } else { (if cover > 0.0 { color(c) } else { 0.0 } + 0.25) as f32 }
            })
        });
        check(engines, image, &step(&matrix, "bias=0.25"), &expected, 1e-5);
    }
}

#[test]
fn a_matrix_with_no_negative_weight_blurs_alpha_too() {
    let (image, matrix) =
        (Pixels::photo(70, 30, 1).transparent(), [vec![1.0, 2.0, 0.0], vec![3.0, 9.0, 1.0], vec![0.0, 0.0, 4.0]]);
    let expected = image.map(|x, y, _| weighted_mean(under(&image, &matrix, x, y)));
    check(&mut engines(), &image, &step(&matrix, "scale=normalize"), &expected, 1e-5);
}

#[test]
fn a_matrix_that_sums_to_zero_is_normalized_by_its_positive_weights() {
    let ramp = Pixels::from_fn(3, 1, |x, _| [0.25 * x as f32, 0.5, 0.5, 1.0]);
    let engines = &mut engines()[..1];
    // The sum of these three is 6e-17.
    let expected = ramp.map(|x, _, _| [[-0.25, -0.25 - 0.25 / 3.0, -0.25 / 3.0][x as usize], 0.0, 0.0, 1.0]);
    check(engines, &ramp, "convolve:matrix=-0.3 0.2 0.1,scale=normalize", &expected, 1e-6);
    check(engines, &ramp, "convolve:matrix=0,scale=normalize,bias=1", &ramp.map(|_, _, _| [1.0; 4]), 0.0);
}
