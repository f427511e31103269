//! Colour denoising and capture sharpening, on the camera's own colours, where their noise is known.
//!
//! `noise` is the deviation of a balanced sample's root. Both come before the white balance, and no drag of that
//! runs them again.

use crate::plan::{Code, Graph, Image, Kernel, Node, Pass, PixelFormat, Reach, Size, Span, code};

/// In deviations: the difference that halves a neighbour's weight, at the full size and at each halved one.
const TOLERANCES: [f64; 4] = [4.0, 2.2, 1.15, 0.6];

/// At a setting of 100.
const SHARPENING_GAIN: f64 = 7.0;
/// The narrower Gaussian's width, as a share of the radius.
const INNER_RADIUS: f64 = 0.58;
/// In deviations: detail of this strength gets half of the sharpening.
const NOISE_GATE: f64 = 2.1;
const SHARPENING_REACH: i32 = 2;

fn kernel(graph: &Graph, code: Code, entry: &'static str, pass: i32) -> Kernel {
    let kernel = Kernel::new(code, entry, graph.shapes.each_pixel()).define("PASS", pass);
    kernel.including(code!("raw/bilinear")).including(code!("raw/roots"))
}

/// Takes away noise of colour that is up to this strong.
pub fn without_color_noise(graph: &mut Graph, image: Image, noise: f64) -> Image {
    let [halve, smooth, apply] = [("color_noise_halve", 0), ("color_noise_smooth", 1), ("color_noise_apply", 2)]
        .map(|(entry, pass)| kernel(graph, code!("raw/color_noise"), entry, pass));
    let tolerance = |level: usize| (TOLERANCES[level] * noise).powi(2).max(1e-12).recip();
    let from_coarser = Reach::both(Span::Scale { scale: 0.5, offset: 0.0, margin: 1 });

    let full = graph.size(image);
    let mut sizes = vec![image.node];
    for level in 1..TOLERANCES.len() {
        let pass = Pass::kernel("halve", halve.clone());
        let pass = pass.reading(sizes[level - 1], Reach::both(Span::Blocks { output: 1, input: 2 }));
        sizes.push(graph.add(pass.size(full.at_level(level as u32)).arg(level == 1).cost(2.5).scratch()));
    }
    let mut coarser: Option<Node> = None;
    for level in (1..TOLERANCES.len()).rev() {
        let pass = Pass::kernel("smooth colours", smooth.clone()).reading(sizes[level], Reach::halo(1, 1));
        // The coarsest has nothing to add, and names itself to fill the place.
        let pass = match coarser {
            Some(coarser) => pass.reading(coarser, from_coarser.clone()),
            None => pass.reading(sizes[level], Reach::POINT),
        };
        let pass = pass.arg(tolerance(level)).arg(f32::from(coarser.is_some())).arg(f32::from(level == 1));
        coarser = Some(graph.add(pass.cost(3.0).scratch()));
    }
    let pass = Pass::kernel("colour noise", apply).input(image).reading(coarser.unwrap_or(image.node), from_coarser);
    graph.derive(image, pass.arg(tolerance(0)).cost(2.0))
}

pub struct Sharpening {
    /// Where 1 is a setting of 100.
    pub amount: f64,
    pub radius: f64,
    pub noise: f64,
}

impl Sharpening {
    /// One float for each pixel: what its light is to be multiplied by.
    pub fn factors(&self, graph: &mut Graph, image: Image) -> Node {
        let [brightness, sharpen] = [("capture_brightness", 0), ("capture_sharpen", 1)].map(|(entry, pass)| {
            kernel(graph, code!("raw/capture_sharpen"), entry, pass).define("MARGIN", SHARPENING_REACH)
        });
        let size = graph.size(image);
        let with_margin = Size::new(size.width + 2 * SHARPENING_REACH, size.height + 2 * SHARPENING_REACH);
        let pass = Pass::kernel("brightness", brightness).reading(image, super::inset(-SHARPENING_REACH, 0));
        let roots = graph.add(pass.size(with_margin).format(PixelFormat::floats(1)).cost(0.7).scratch());

        let weight = |x: i32, y: i32| gaussian(INNER_RADIUS * self.radius, x, y) - gaussian(self.radius, x, y);
        let squared_weights: f64 = taps().flat_map(|y| taps().map(move |x| weight(x, y).powi(2))).sum();
        // Sobel's weights have squares that sum to 12.
        let [detail_scale, slope_scale] =
            [squared_weights, 12.0].map(|squares| 1.0 / (squares * (NOISE_GATE * self.noise).powi(2)));
        let pass = Pass::kernel("capture sharpening", sharpen);
        let pass = pass.reading(roots, super::inset(SHARPENING_REACH, SHARPENING_REACH)).size(size);
        let pass = pass.arg([weight(1, 0), weight(1, 1), weight(2, 0), weight(2, 1)]);
        let pass = pass.arg(SHARPENING_GAIN * self.amount).arg(detail_scale).arg(slope_scale);
        graph.add(pass.format(PixelFormat::floats(1)).cost(1.0))
    }
}

/// Multiplies the image's light by [`Sharpening::factors`].
pub fn sharpened(graph: &mut Graph, image: Image, factors: Node) -> Image {
    let pass = Pass::point("sharpen", code!("raw/capture_gain"), "capture_gain").including(code!("raw/roots"));
    graph.derive(image, pass.input(image).input(factors).cost(0.3))
}

fn taps() -> std::ops::RangeInclusive<i32> {
    -SHARPENING_REACH..=SHARPENING_REACH
}

/// Over the taps, these sum to 1.
fn gaussian(sigma: f64, x: i32, y: i32) -> f64 {
    let bell = |i: i32| (-0.5 * (f64::from(i) / sigma).powi(2)).exp();
    bell(x) * bell(y) / taps().map(bell).sum::<f64>().powi(2)
}
