use super::weighted_mean;
use crate::filters::tests::images;
use crate::testing::{Pixels, engines, export};

/// The mean of the pixels nearest to (x, y) turned by each angle, or `None` if rounding could pick another.
fn turned(image: &Pixels, centre: [f64; 2], x: i32, y: i32, angles: impl Iterator<Item = f64>) -> Option<[f32; 4]> {
    let (dx, dy) = (f64::from(x) - centre[0], f64::from(y) - centre[1]);
    let nearest = |at: f64| ((at - at.floor() - 0.5).abs() > 1e-4).then_some(at.round() as i32);
    let pixels = angles.map(f64::sin_cos).map(|(sin, cos)| {
        Some((image.at(nearest(centre[0] + dx * cos - dy * sin)?, nearest(centre[1] + dx * sin + dy * cos)?), 1.0))
    });
    pixels.collect::<Option<Vec<_>>>().map(weighted_mean)
}

#[test]
fn sparse_rotational_blur_matches_the_formula() {
    let engines = &mut engines();
    for (image, degrees) in images().iter().zip([5.0, 40.0, 360.0, 25.0, 90.0f64]) {
        let centre = [image.width, image.height].map(|side| f64::from(side - 1) / 2.0);
        let (angle, rim) = (degrees.to_radians(), centre[0].hypot(centre[1]));
        let count = (4.0 * angle * rim.sqrt() + 2.0) as usize;
        let edit = image.edit(&[&format!("rotational-blur:angle={degrees},sampling=sparse,space=encoded")]);
        let results = engines.each_mut().map(|engine| export(engine, &edit));
        let mut ties = 0;
        let expected = Pixels::from_fn(image.width, image.height, |x, y| {
            let radius = (f64::from(x) - centre[0]).hypot(f64::from(y) - centre[1]);
            let stride = ((rim / radius + 1e-9) as usize).clamp(1, count - 1);
            let angles = (0..count).step_by(stride).map(|i| angle * (i as f64 / (count - 1) as f64 - 0.5));
            turned(image, centre, x, y, angles).unwrap_or_else(|| {
                ties += 1;
                results[0].at(x, y)
            })
        });
        assert!(ties <= image.values.len() / 10, "{ties} ties");
        results.iter().for_each(|result| result.assert_close(&expected, 1e-5, &edit.recipe));
    }
}

#[test]
fn smooth_rotational_blur_is_the_mean_along_the_whole_arc() {
    // Stripes 13 pixels apart, which a few samples would show as ghosts.
    let wave = |x: f64| 0.5 + 0.5 * (x * std::f64::consts::TAU / 13.0).sin();
    let image = Pixels::from_fn(240, 160, |x, _| [wave(x.into()) as f32, 0.25, 0.0, 1.0]);
    let (centre, angle) = ([0.25 * 240.0 - 0.5, 0.75 * 160.0 - 0.5], 30f64.to_radians());
    for engine in &mut engines() {
        let result = export(engine, &image.edit(&["rotational-blur:angle=30,x=0.25,y=0.75,space=encoded"]));
        let errors = (40..160).flat_map(|x| (50..120).step_by(3).map(move |y| (x, y))).map(|(x, y)| {
            let (dx, dy) = (f64::from(x) - centre[0], f64::from(y) - centre[1]);
            let turns = (0..200).map(|i| (angle * (f64::from(i) - 99.5) / 200.0).sin_cos());
            let mean = turns.map(|(sin, cos)| wave(centre[0] + dx * cos - dy * sin)).sum::<f64>() / 200.0;
            (f64::from(result.at(x, y)[0]) - mean).abs()
        });
        let errors: Vec<f64> = errors.collect();
        // What is left is from taking the nearest pixel, where the stripes change by up to 0.24 a pixel.
        let mean = errors.iter().sum::<f64>() / errors.len() as f64;
        assert!(mean < 0.02, "{mean}");
        assert!(result.values.iter().all(|pixel| (pixel[1] - 0.25).abs() < 1e-6 && pixel[3] == 1.0));
    }
}
