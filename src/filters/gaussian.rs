//! The Gaussian passes that blur, unsharp and Canny share.

use super::reduced_grid::ReducedGrid;
use super::{Number, Param};
use crate::plan::{Code, Graph, Kernel, Node, Pass, Reach, Shape, Shapes, Table, code};

pub const RADIUS: Param = Param::number(
    "radius",
    "Radius",
    Number::new(0.0, 0.0, 4000.0).slider(0.0, 100.0).unit("px"),
    "Where the Gaussian is cut off. 0 cuts it where it no longer shows, and is the fastest for a wide blur.",
);

/// Zeros on each side of the weights: more than any kernel's block of taps.
const MARGIN: usize = 32;
/// Lighter taps cannot change a float sum, and denormal ones would slow a CPU.
const NEGLIGIBLE: f64 = 1e-14;
/// The radii that the kernel for both directions is compiled for.
const BOTH_RADII: [i32; 5] = [4, 8, 12, 16, 24];
/// Past this sigma, in the graph's pixels, a Gaussian that is not cut short is computed on a reduced grid.
const WIDE: f64 = 10.0;
/// The sigma is at least this many of the grid's cells, which keeps the error under a tenth of an 8-bit level.
const LEAST_CELLS: f64 = 2.5;
/// A coarser grid would save nothing more, and give a GPU too few work items.
const MOST_SHIFT: i32 = 5;
/// Beyond this many sigmas lies less than a hundred-thousandth of the weight.
const WHOLE_BELL: f64 = 4.5;

/// The weights from the centre outwards, as ImageMagick's `-blur` makes them. `None` if they would change nothing.
fn half_weights(sigma: f64, radius: f64) -> Option<Vec<f64>> {
    if sigma < 1e-3 {
        return None;
    }
    let g = |x: f64| (-x * x / (2.0 * sigma * sigma)).exp();
    let reach = if radius > 0.0 { (radius as usize).max(1) } else { automatic_reach(g) };
    // Each tap is the sum of three samples across its pixel.
    let taps = (0..=reach).map(|i| i as f64).map(|i| g(i - 1.0 / 3.0) + g(i) + g(i + 1.0 / 3.0));
    let half: Vec<f64> = taps.take_while(|&weight| weight > NEGLIGIBLE).collect();
    (half.len() > 1).then(|| normalized(half))
}

fn normalized(half: Vec<f64>) -> Vec<f64> {
    let sum = 2.0 * half.iter().sum::<f64>() - half[0];
    half.iter().map(|weight| weight / sum).collect()
}

/// The first distance beyond which a tap of the bell curve `g` no longer shows at 16 bits.
fn automatic_reach(g: impl Fn(f64) -> f64) -> usize {
    let mut reach = 1;
    let mut sum = 1.0 + 2.0 * g(1.0);
    loop {
        let next = g(reach as f64 + 1.0);
        sum += 2.0 * next;
        if next / sum < 1.0 / 65535.0 {
            return reach;
        }
        reach += 1;
    }
}

/// The weights for a graph's level, of a Gaussian given in the photo's pixels.
pub struct Gaussian {
    radius: i32,
    weights: Table,
    /// With one, the radius and the weights are in its cells.
    grid: Option<ReducedGrid>,
}

impl Gaussian {
    pub fn new(graph: &Graph, sigma: f64, radius: f64) -> Option<Self> {
        let scaled = graph.scaled(sigma);
        if scaled <= WIDE || (radius > 0.0 && radius < WHOLE_BELL * sigma) {
            return Self::at_full_size(graph, sigma, radius);
        }
        let shift = ((scaled / LEAST_CELLS).log2() as i32).min(MOST_SHIFT);
        // ImageMagick's three samples across a pixel add to the variance.
        let in_cells = (scaled * scaled + graph.scaled(1.0).powi(2) * 2.0 / 27.0) / 4f64.powi(shift);
        let variance = in_cells - ReducedGrid::VARIANCE;
        let taps =
            (0..=(WHOLE_BELL * variance.sqrt()).ceil() as i32).map(|i| (-f64::from(i * i) / (2.0 * variance)).exp());
        Some(Self { grid: Some(ReducedGrid::new(shift)), ..Self::of_half(&normalized(taps.collect())) })
    }

    /// With a tap for every pixel, however wide it is.
    pub fn at_full_size(graph: &Graph, sigma: f64, radius: f64) -> Option<Self> {
        let half = half_weights(sigma, radius)?;
        Some(Self::of_half(&if graph.level > 0 { reduced(&half, graph.scaled(1.0)) } else { half }))
    }

    fn of_half(half: &[f64]) -> Self {
        let zeros = std::iter::repeat_n(0.0, MARGIN);
        let taps = half[1..].iter().rev().chain(half).map(|&weight| weight as f32);
        let weights = Table::new(zeros.clone().chain(taps).chain(zeros).collect::<Vec<f32>>());
        Self { radius: half.len() as i32 - 1, weights, grid: None }
    }

    /// Blurs `float4` or one-channel floats.
    pub fn apply(&self, graph: &mut Graph, input: impl Into<Node>, opaque: bool) -> Node {
        let input = input.into();
        let Some(grid) = &self.grid else { return self.convolve(graph, input, opaque) };
        let cells = grid.reduce(graph, input, opaque);
        let blurred = self.convolve(graph, cells, opaque);
        grid.enlarge(graph, blurred, graph.size(input), opaque)
    }

    fn convolve(&self, graph: &mut Graph, input: Node, opaque: bool) -> Node {
        let shapes = graph.shapes;
        let radius = self.radius;
        let format = graph.format(input);
        let pass = |name, kernel: Kernel, input: Node, reach: Reach, directions: f32| {
            let kernel =
                kernel.including(code!("shared/gaussian")).define("MARGIN", MARGIN as i32).define("OPAQUE", opaque);
            let cost = (0.7 + directions * radius as f32 / 18.0) * f32::from(format.channels) / 4.0;
            Pass::kernel(name, kernel)
                .reading(input, reach)
                .format(format)
                .arg(self.weights.clone())
                .arg(radius)
                .cost(cost)
        };
        if let Some(kernel) = both(shapes, radius, opaque) {
            return graph.add(pass("blur", kernel, input, Reach::halo(radius, radius), 2.0));
        }
        let halfway = graph.add(pass("blur columns", columns(shapes), input, Reach::halo(0, radius), 1.0).scratch());
        graph.add(pass("blur rows", rows(shapes), halfway, Reach::halo(radius, 0), 1.0))
    }
}

/// Shares each tap between the two draft pixels around it, as a blur of the full image would once scaled down.
fn reduced(half: &[f64], scale: f64) -> Vec<f64> {
    let mut taps = vec![0.0; ((half.len() - 1) as f64 * scale) as usize + 2];
    for (i, weight) in half.iter().enumerate() {
        let position = i as f64 * scale;
        let below = position as usize;
        let part = position.fract();
        // The centre also gets the mirrored taps' share.
        let sides = if below == 0 && i > 0 { 2.0 } else { 1.0 };
        taps[below] += sides * weight * (1.0 - part);
        taps[below + 1] += weight * part;
    }
    taps
}

fn code(shapes: Shapes) -> Code {
    if shapes.cpu { code!("shared/gaussian_cpu") } else { code!("shared/gaussian_gpu") }
}

/// On a CPU the tile is narrow, so that even a wide window of it stays in the cache.
fn columns(shapes: Shapes) -> Kernel {
    let shape = if shapes.cpu { Shape::new([1, 1], [64, 32]) } else { Shape::each(shapes.group([64, 2]), [1, 16]) };
    Kernel::new(code(shapes), "blur_columns", shape).define("COLUMNS", 1)
}

fn rows(shapes: Shapes) -> Kernel {
    const RUN: i32 = 7;
    let (shape, chunk) = if shapes.cpu {
        (Shape::new([1, 1], [512, 16]), 256)
    } else {
        // The tile is RUN pixels for each item, and half as much again for a chunk of taps.
        let fitting = 1 << (shapes.local_bytes / (16 * RUN) * 2 / 3).ilog2();
        let group = shapes.group([fitting.min(128), 1]);
        (Shape::each(group, [RUN, 1]), RUN * (group[0] / 2).clamp(1, 32))
    };
    Kernel::new(code(shapes), "blur_rows", shape).define("ROWS", chunk)
}

/// One kernel for both directions, where a GPU has room for its tile.
fn both(shapes: Shapes, radius: i32, opaque: bool) -> Option<Kernel> {
    const ITEMS: i32 = 128;
    if shapes.cpu || shapes.max_group < ITEMS {
        return None;
    }
    let limit = BOTH_RADII.into_iter().find(|&limit| radius <= limit)?;
    // With a fourth channel to sum, the widest is slower than two passes.
    if !opaque && limit >= 24 {
        return None;
    }
    let height = [16, 8].into_iter().find(|height| (ITEMS + 1) * height * 16 <= shapes.local_bytes)?;
    let runs = ITEMS / height;
    let shape = Shape::new([ITEMS, 1], [(ITEMS - 2 * limit) / runs * runs, height]);
    Some(Kernel::new(code(shapes), "blur_both", shape).define("BOTH", limit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_automatic_radius_is_imagemagicks() {
        for (sigma, radius) in [(0.5, 2), (1.0, 4), (2.0, 8), (5.0, 20), (10.0, 39), (20.0, 75)] {
            assert_eq!(half_weights(sigma, 0.0).unwrap().len() - 1, radius, "sigma {sigma}");
        }
    }

    #[test]
    fn a_drafts_weights_still_sum_to_one() {
        for (sigma, scale) in [(0.5, 0.125), (3.0, 0.5), (40.0, 0.0625)] {
            let half = reduced(&half_weights(sigma, 0.0).unwrap(), scale);
            assert!((2.0 * half.iter().sum::<f64>() - half[0] - 1.0).abs() < 1e-12);
        }
    }
}
