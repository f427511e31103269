//! Cuts a kernel's region into launches that are each short enough, by what the kernel has been measured to take.
//!
//! A desktop stutters while a launch runs, and Windows resets a GPU after two seconds. A kernel that has never run
//! starts with the least that keeps the device busy: one work-group for each compute unit.

use super::pace::KernelPace;
use crate::plan::{Rect, Shape};

/// What a launch is planned to take. It is half of the limit, because no measurement is exact.
pub const LAUNCH_MS: f64 = super::queue::LONGEST_SLICE_MS / 2.0;
/// How far off a built-in pass's stated cost may be about what other values do to its time.
const COST_ERROR: f64 = 8.0;

/// What is left to launch of one kernel's region.
pub struct Bands {
    /// The next is last.
    parts: Vec<Rect>,
    shape: Shape,
    compute_units: usize,
}

/// The most that a unit of a kernel's work may take, or `None` if there is no telling. The stated cost of a user's
/// kernel knows nothing of its loops.
pub fn cautious_ms(pace: KernelPace, is_users: bool) -> Option<f64> {
    match pace {
        KernelPace::Measured(ms) => Some(ms),
        KernelPace::WithOtherValues(ms) if !is_users => Some(ms * COST_ERROR),
        KernelPace::WithOtherValues(_) | KernelPace::Unknown => None,
    }
}

/// How many work-groups cover `rect`, across and down.
pub fn groups(rect: Rect, shape: Shape) -> [usize; 2] {
    let [left, top] = first_group(rect, shape);
    let count = |length: i32, tile: i32| (length as usize).div_ceil(tile as usize);
    [count(rect.x1 - left, shape.tile[0]), count(rect.y1 - top, shape.tile[1])]
}

/// Where the first work-group's tile starts.
fn first_group(rect: Rect, shape: Shape) -> [i32; 2] {
    let [width, height] = shape.tile;
    if shape.aligned { [rect.x0 / width * width, rect.y0 / height * height] } else { [rect.x0, rect.y0] }
}

impl Bands {
    pub fn new(region: Rect, shape: Shape, compute_units: usize) -> Self {
        Self { parts: if region.is_empty() { Vec::new() } else { vec![region] }, shape, compute_units }
    }

    pub fn is_done(&self) -> bool {
        self.parts.is_empty()
    }

    /// The next launch: whole work-groups with at most this many pixels, but no fewer than the device runs at once,
    /// since fewer would take just as long.
    pub fn take(&mut self, pixels: f64) -> Option<Rect> {
        let part = self.parts.pop()?;
        if pixels >= part.pixels() as f64 {
            return Some(part);
        }
        let [across, down] = groups(part, self.shape);
        let fitting = (pixels / part.pixels() as f64 * (across * down) as f64) as usize;
        let count = (fitting / self.compute_units).max(1) * self.compute_units;
        let [left, top] = first_group(part, self.shape);
        let rows = (count / across).clamp(1, down) as i32;
        let columns = count.min(across) as i32;
        let [band, below] = part.cut_at_y(part.y1.min(top + rows * self.shape.tile[1]));
        let [band, beside] = band.cut_at_x(part.x1.min(left + columns * self.shape.tile[0]));
        self.parts.extend([below, beside].into_iter().filter(|rest| !rest.is_empty()));
        Some(band)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_launches_cover_each_pixel_once_with_no_more_work_groups_than_one_launch() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let shape = Shape { group: [1, 1], tile: [random.i32(1..20), random.i32(1..9)], aligned: random.bool() };
            let region = Rect::new(random.i32(0..9)..random.i32(9..90), random.i32(0..9)..random.i32(9..60));
            let units = random.usize(1..9);
            let mut bands = Bands::new(region, shape, units);
            let count = |rect| groups(rect, shape).iter().product::<usize>();
            let first = bands.take(0.0).unwrap();
            assert!(count(first) <= units);
            let mut launches = vec![first];
            launches.extend(std::iter::from_fn(|| bands.take(600.0 * random.f64())));
            for (index, launch) in launches.iter().enumerate() {
                assert!(region.contains(*launch));
                assert!(launches[..index].iter().all(|earlier| earlier.intersection(*launch).is_none()));
            }
            assert_eq!(launches.iter().map(|launch| launch.pixels()).sum::<usize>(), region.pixels());
            assert_eq!(launches.into_iter().map(count).sum::<usize>(), count(region));
        }
    }
}
