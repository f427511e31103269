use super::{check, reflected, weighted_mean};
use crate::filters::tests::images;
use crate::testing::{Pixels, engines};

/// The coarsest level, plus each level's detail after shrinking it.
fn denoised(image: &Pixels, threshold: f32, softness: f32) -> Pixels {
    let (mut fine, mut details) = (image.clone(), image.map(|_, _, _| [0.0; 4]));
    for (level, noise) in [0.8002, 0.2735, 0.1202, 0.0585, 0.0291].into_iter().enumerate() {
        let coarse = fine.map(|x, y, _| {
            weighted_mean((0..9).map(|i: i32| (i % 3 - 1, i / 3 - 1)).map(|(i, j)| {
                (reflected(&fine, x + (i << level), y + (j << level)), f64::from((2 - i.abs()) * (2 - j.abs())))
            }))
        });
        details = details.map(|x, y, sum| {
            std::array::from_fn(|c| {
                let (detail, limit) = (fine.at(x, y)[c] - coarse.at(x, y)[c], threshold * noise);
                sum[c]
                    + if detail.abs() > limit {
                        detail - (limit - softness * limit).copysign(detail)
                    } else {
                        detail * softness
                    }
            })
        });
        fine = coarse;
    }
    image.map(|x, y, pixel| {
        std::array::from_fn(|c| if c < 3 { fine.at(x, y)[c] + details.at(x, y)[c] } else { pixel[c] })
    })
}

#[test]
fn wavelet_denoise_matches_the_formula() {
    let engines = &mut engines();
    for (image, (threshold, softness)) in images().iter().zip([(0.05, 0.0), (0.2, 0.3), (1.0, 0.0)].into_iter().cycle())
    {
        let step = format!("wavelet-denoise:threshold={threshold},softness={softness}");
        check(engines, image, &step, &denoised(image, threshold, softness), 1e-5);
    }
}
