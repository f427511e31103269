use crate::filters::tests::smoothing::blur::blurred;
use crate::testing::{Pixels, engines, export};

fn greys(image: &Pixels) -> Pixels {
    image.map(|_, _, pixel| {
        let [r, g, b, _] = pixel.map(|v| (f64::from(v).clamp(0.0, 1.0) * 255.0).round() as i32);
        let grey = ((9798 * r + 19235 * g + 3735 * b + 16384) >> 15) as f32;
        [grey, grey, grey, 1.0]
    })
}

/// OpenCV's Canny on whole grey levels, with hysteresis by flood fill.
fn edges(grey: &Pixels, [low, high]: [f64; 2], aperture: usize, l2: bool) -> Vec<bool> {
    let (slope, mean): (&[i64], &[i64]) = match aperture {
        3 => (&[-1, 0, 1], &[1, 2, 1]),
        5 => (&[-1, -2, 0, 2, 1], &[1, 4, 6, 4, 1]),
        _ => (&[-1, -4, -5, 0, 5, 4, 1], &[1, 6, 15, 20, 15, 6, 1]),
    };
    let (width, height, reach) = (grey.width, grey.height, aperture as i32 / 2);
    let divisor = if aperture == 7 { 16.0 } else { 1.0 };
    let sobel = |x: i32, y: i32, across: &[i64], down: &[i64]| {
        let row = |j: i32| (-reach..).zip(across).map(|(i, k)| k * grey.at(x + i, y + j)[0] as i64).sum::<i64>();
        ((-reach..).zip(down).map(|(j, k)| k * row(j)).sum::<i64>() as f64 / divisor).round_ties_even() as i64
    };
    let all = || (0..width * height).map(|i| (i % width, i / width));
    let gradients: Vec<[i64; 2]> = all().map(|(x, y)| [sobel(x, y, slope, mean), sobel(x, y, mean, slope)]).collect();
    let index =
        |x: i32, y: i32| ((0..width).contains(&x) && (0..height).contains(&y)).then(|| (y * width + x) as usize);
    let m =
        |x, y| index(x, y).map(|i| gradients[i]).map_or(0, |[a, b]| if l2 { a * a + b * b } else { a.abs() + b.abs() });
    let [low, high] =
        [low.min(high), low.max(high)].map(|t| t / divisor).map(|t| if l2 { t.min(32767.0).powi(2) } else { t } as i64);
    let is_candidate = |(x, y): (i32, i32)| {
        let ([dx, dy], here) = (gradients[(y * width + x) as usize], m(x, y));
        let side = if (dx < 0) == (dy < 0) { 1 } else { -1 };
        here > low
            && match 32768 * dy.abs() {
                rise if rise < 13573 * dx.abs() => here > m(x - 1, y) && here >= m(x + 1, y),
                rise if rise > 79109 * dx.abs() => here > m(x, y - 1) && here >= m(x, y + 1),
                _ => here > m(x - side, y - 1) && here > m(x + side, y + 1),
            }
    };
    let mut edges = vec![false; gradients.len()];
    let mut stack: Vec<(i32, i32)> = all().filter(|&(x, y)| m(x, y) > high).collect();
    while let Some((x, y)) = stack.pop() {
        if let Some(i) = index(x, y).filter(|&i| !edges[i] && is_candidate((x, y))) {
            edges[i] = true;
            stack.extend((0..9).map(|n| (x + n % 3 - 1, y + n / 3 - 1)));
        }
    }
    edges
}

fn painted(image: &Pixels, edges: &[bool], overlay: bool) -> Pixels {
    image.map(|x, y, pixel| match edges[(y * image.width + x) as usize] {
        true => [1.0, 1.0, 1.0, pixel[3]],
        false if overlay => pixel,
        false => [0.0, 0.0, 0.0, pixel[3]],
    })
}

#[test]
fn canny_equals_opencvs_rules_for_every_aperture_and_norm() {
    let mut random = fastrand::Rng::with_seed(7);
    let noise = Pixels::from_fn(331, 203, |_, _| {
        [random.u8(..), random.u8(..), random.u8(..), 255].map(|v| f32::from(v) / 255.0)
    });
    let mut engines = engines();
    for image in crate::filters::tests::images().iter().chain([&noise]) {
        for ((aperture, unit), norm) in
            [(3, 1.0), (5, 12.0), (7, 160.0)].into_iter().flat_map(|a| [(a, "l1"), (a, "l2")])
        {
            for (low, high, output) in [(20.5, 130.0, "edges"), (420.0, 30.0, "overlay")] {
                let (low, high) = (low * unit, high * unit);
                let step = format!("canny:low={low},high={high},aperture={aperture},norm={norm},output={output}");
                let expected =
                    painted(image, &edges(&greys(image), [low, high], aperture, norm == "l2"), output == "overlay");
                for engine in &mut engines {
                    export(engine, &image.edit(&[&step])).assert_close(&expected, 0.0, &step);
                }
            }
        }
    }
}

#[test]
fn smoothing_blurs_the_grey_and_rounds_it() {
    let image = Pixels::photo(257, 190, 8);
    for (sigma, radius) in [(1.0, 4), (5.0, 20)] {
        let grey = blurred(&greys(&image), sigma, radius, false).map(|_, _, pixel| pixel.map(|v| (v + 0.5).floor()));
        let expected = painted(&image, &edges(&grey, [10.0, 25.0], 3, false), false);
        assert!(expected.values.iter().filter(|pixel| pixel[0] == 1.0).count() > 1000);
        for engine in &mut engines() {
            let result = export(engine, &image.edit(&[&format!("canny:low=10,high=25,sigma={sigma}")]));
            let wrong = result.values.iter().zip(&expected.values).filter(|(a, b)| a != b).count();
            assert!(wrong * 1000 <= result.values.len(), "{wrong} pixels differ at sigma {sigma}");
        }
    }
}

#[test]
fn one_strong_spot_lights_a_spiral_across_the_whole_image_on_every_run() {
    const SIDE: i32 = 700;
    let mut image = Pixels::from_fn(SIDE, SIDE, |_, _| [0.0, 0.0, 0.0, 1.0]);
    let ([mut x, mut y], [mut dx, mut dy]) = ([SIDE / 2; 2], [1, 0]);
    for length in (2..).map(|turn| turn / 2 * 8).take_while(|&length| length < SIDE - 16) {
        for _ in 0..length {
            let level = if length == 8 && dx == 1 { 0.25 } else { 0.1 };
            (0..16).for_each(|n| image.values[((y + n / 4) * SIDE + x + n % 4) as usize] = [level, level, level, 1.0]);
            [x, y] = [x + dx, y + dy];
        }
        [dx, dy] = [-dy, dx];
    }
    let lit = edges(&greys(&image), [50.0, 200.0], 3, false);
    assert!(lit.iter().filter(|&&edge| edge).count() > 100_000, "the chain should run the spiral's length");
    for engine in &mut engines() {
        for _ in 0..3 {
            export(engine, &image.edit(&["canny:low=50,high=200"])).assert_close(
                &painted(&image, &lit, false),
                0.0,
                "spiral",
            );
        }
        assert!(export(engine, &image.edit(&["canny:low=50,high=2000"])).values.iter().all(|pixel| pixel[0] == 0.0));
    }
}
