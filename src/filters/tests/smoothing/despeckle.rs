use super::check;
use crate::filters::tests::images;
use crate::testing::{Pixels, engines};

/// ImageMagick's sweeps over one whole channel of 8-bit levels. `None` is a clear pixel, and black lies outside.
fn despeckled(mut levels: Vec<Option<i32>>, width: i32, height: i32) -> Vec<Option<i32>> {
    for (dx, dy) in [(0, 1), (1, 0), (1, 1), (-1, 1)] {
        for (way, sign, both) in
            [(1, 1), (-1, 1), (-1, -1), (1, -1)].into_iter().flat_map(|(w, s)| [(w, s, false), (w, s, true)])
        {
            let swept = |i: i32| {
                let here = levels[i as usize]?;
                let beyond = |way: i32, by: i32| {
                    let (x, y) = (i % width + way * dx, i / width + way * dy);
                    let inside = (0..width).contains(&x) && (0..height).contains(&y);
                    let other = if inside { levels[(y * width + x) as usize] } else { Some(0) };
                    other.is_some_and(|other| sign * (other - here) >= by)
                };
                let moves = if both { beyond(-way, 2) && beyond(way, 1) } else { beyond(way, 2) };
                Some(here + sign * i32::from(moves))
            };
            levels = (0..width * height).map(swept).collect();
        }
    }
    levels
}

#[test]
fn despeckle_matches_the_formula() {
    let engines = &mut engines();
    for image in images() {
        let image = image.map(|_, _, pixel| pixel.map(|v| (v * 255.0).round() / 255.0));
        let channels = [0, 1, 2].map(|c| {
            let levels = image.values.iter().map(|pixel| (pixel[3] > 0.0).then_some((pixel[c] * 255.0).round() as i32));
            despeckled(levels.collect(), image.width, image.height)
        });
        let expected: Pixels = image.map(|x, y, pixel| {
            let level = |c: usize| *channels.get(c)?.get((y * image.width + x) as usize)?;
            std::array::from_fn(|c| level(c).map_or(pixel[c], |level| level as f32 / 255.0))
        });
        check(engines, &image, "despeckle", &expected, 1e-6);
    }
}
