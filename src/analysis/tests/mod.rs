//! Fits of made-up scenes whose edits are known.

mod camera_look;
mod matching;

use crate::testing::Pixels;
use crate::testing::color_difference::mean_difference;

/// Overlapping patches of muted colours, each with a slope of light across it.
fn scene(width: i32, height: i32, seed: u64) -> Pixels {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut patch = |_| {
        let grey = 0.08 + 0.75 * random.f32();
        let color = [(); 3].map(|()| grey * (0.8 + 0.35 * random.f32()));
        ([random.f32(), random.f32()], color)
    };
    let patches: Vec<([f32; 2], [f32; 3])> = (0..60).map(&mut patch).collect();
    Pixels::from_fn(width, height, |x, y| {
        let [x, y] = [x as f32 / width as f32, y as f32 / height as f32];
        let distance = |[px, py]: [f32; 2]| (px - x).hypot(py - y);
        let (centre, color) = patches.iter().min_by(|a, b| distance(a.0).total_cmp(&distance(b.0))).unwrap();
        let [r, g, b] = color.map(|value| value * (1.0 + 0.6 * (x - centre[0])));
        [r, g, b, 1.0]
    })
}
