//! Fills a path, with an outline round it.

use kurbo::{Affine, BezPath, PathEl, Point};

use crate::plan::{Encoding, Graph, Image, Kernel, Pass, Shape, Table, code};

/// Segments are listed for each band of this many rows.
const BAND: i32 = 8;
/// How far a curve's segments may stray from it, in pixels.
const TOLERANCE: f64 = 0.02;
/// Heights are rounded to this part of a pixel, so that the kernel's sums cancel exactly.
const FINE: f64 = 256.0;

/// Colours are encoded, with straight alpha.
#[derive(Clone, Copy, Default)]
pub struct Paint {
    pub color: [f32; 4],
    pub outline_color: [f32; 4],
    /// In the image's full-resolution pixels.
    pub outline: f64,
}

impl Paint {
    pub fn plain(color: [f32; 4]) -> Self {
        Self { color, ..Self::default() }
    }

    /// `path` is in the image's full-resolution pixels.
    pub fn apply(self, graph: &mut Graph, name: &'static str, image: Image, path: &BezPath) -> Image {
        let size = graph.size(image);
        let [across, down] = image.full.scale_to(size);
        let outline = if self.outline_color[3] > 0.0 { graph.scaled(self.outline) } else { 0.0 };
        if self.color[3] == 0.0 && outline == 0.0 {
            return image;
        }
        let segments = segments_of(Affine::scale_non_uniform(across, down) * path);
        let (table, busiest) = by_band(&segments, size.height, outline + 1.0);
        let shape = if graph.shapes.cpu {
            Shape::new([1, 1], [64, 16])
        } else {
            Shape::each(graph.shapes.group([16, 8]), [4, 1])
        };
        let kernel = Kernel::new(code!("drawing/paint"), "paint", shape).define("BAND", BAND);
        let image = graph.convert(image, Encoding::Encoded);
        let pass =
            Pass::kernel(name, kernel).input(image).arg(table).arg(self.color).arg(self.outline_color).arg(outline);
        graph.derive(image, pass.cost(1.5).uneven(4.0 + busiest as f32 / 16.0))
    }
}

/// Each part of the path is closed.
fn segments_of(path: BezPath) -> Vec<[Point; 2]> {
    let mut polygons: Vec<Vec<Point>> = Vec::new();
    let rounded = |point: Point| Point::new(point.x, (point.y * FINE).round() / FINE);
    kurbo::flatten(path, TOLERANCE, |element| match (element, polygons.last_mut()) {
        (PathEl::MoveTo(point), _) => polygons.push(vec![rounded(point)]),
        (PathEl::LineTo(point), Some(polygon)) => polygon.push(rounded(point)),
        _ => {}
    });
    let sides = |polygon: &Vec<Point>| -> Vec<[Point; 2]> {
        (0..polygon.len()).map(|index| [polygon[index], polygon[(index + 1) % polygon.len()]]).collect()
    };
    polygons.iter().flat_map(sides).filter(|[from, to]| from != to).collect()
}

/// For each band, and for one past the last, where its segments start. Then the segments that come within `margin` of
/// each band. Also returns the most that a band has.
fn by_band(segments: &[[Point; 2]], height: i32, margin: f64) -> (Table, usize) {
    let mut bands = vec![Vec::new(); (height as usize).div_ceil(BAND as usize)];
    for &[from, to] in segments {
        let band = |y: f64| ((y / f64::from(BAND)).max(0.0) as usize).min(bands.len());
        let touched = band(from.y.min(to.y) - margin)..band(from.y.max(to.y) + margin + f64::from(BAND));
        for band in &mut bands[touched] {
            band.extend([from.x, from.y, to.x, to.y].map(|value| value as f32));
        }
    }
    let mut table = vec![0.0];
    for band in &bands {
        table.push(table[table.len() - 1] + (band.len() / 4) as f32);
    }
    table.insert(0, (bands.len() + 2) as f32);
    table.extend(bands.concat());
    (Table::new(table), bands.iter().map(|band| band.len() / 4).max().unwrap_or(0))
}
