//! The resampling that straightening, perspective and the lens correction share.

use crate::io::matrix;
use crate::plan::{Encoding, Graph, Image, Kernel, Layout, Link, Pass, Reach, Rect, code, scaling};

/// The cubic's two pixels, and one for rounding.
const MARGIN: i32 = 3;

/// For a lens, `colors` are further zooms of red, green and blue.
pub fn warp(
    graph: &mut Graph,
    name: &'static str,
    image: Image,
    Layout { size: full, link }: Layout,
    colors: [f64; 3],
) -> Image {
    let image = graph.convert(image, Encoding::Linear);
    let (from, size) = (graph.size(image), full.at_level(graph.level));
    let kernel = Kernel::new(code!("geometry/warp"), "warp", graph.shapes.square()).including(code!("shared/places"));
    let kernel = kernel.define("OPAQUE", image.opaque).define("LENS", matches!(link, Link::Bend(_)));
    let pass = Pass::kernel(name, kernel).size(size);
    let pass = match link {
        Link::Project(at_full_size) => {
            let from_draft = matrix::multiply(at_full_size, scaling(size.scale_to(full), [0.0; 2]));
            let whole = matrix::multiply(scaling(image.full.scale_to(from), [0.0; 2]), from_draft);
            let read = move |out: Rect| {
                Rect::around(out.vertices().map(|at| Link::Project(whole).back(at)), MARGIN).unwrap_or(out)
            };
            pass.reading(image, Reach::mapped(read)).matrix(matrix::narrow(whole)).cost(5.0)
        }
        Link::Bend(bend) => {
            let (centre, zooms) = (size.sides().map(|side| side / 2.0), colors.map(|zoom| zoom * bend.zoom));
            let curvature = size.scale_to(full).map(|scale| bend.curvature() * scale * scale);
            let read = move |out: Rect| {
                // Between two neighbours on this grid, a side bows by far less than the margin.
                let along = |range: std::ops::Range<i32>| range.clone().step_by(16).chain([range.end]).map(f64::from);
                let rows = along(out.xs()).flat_map(|x| [[x, out.y0.into()], [x, out.y1.into()]]);
                let outline = rows.chain(along(out.ys()).flat_map(|y| [[out.x0.into(), y], [out.x1.into(), y]]));
                let moved = outline.flat_map(|[x, y]: [f64; 2]| {
                    let (u, v) = (x - centre[0], y - centre[1]);
                    let scale = 1.0 + curvature[0] * u * u + curvature[1] * v * v;
                    zooms.map(|zoom| [centre[0] + u * scale * zoom, centre[1] + v * scale * zoom])
                });
                Rect::around(moved, MARGIN + 2).unwrap_or(out)
            };
            let vectors = [[centre[0], centre[1], curvature[0], curvature[1]], [zooms[0], zooms[1], zooms[2], 0.0]];
            let pass = pass.reading(image, Reach::mapped(read)).cost(if colors == [1.0; 3] { 5.0 } else { 13.0 });
            vectors.into_iter().fold(pass, |pass, vector| pass.arg(vector.map(|value| value as f32)))
        }
    };
    graph.derive(Image { full, ..image }, pass)
}
