//! Masks that are pictures: a grey file, and the way from the photo's own frame to a step's.

use super::edge::{self, FEATHER, SHIFT};
use super::{MaskInputs, MaskKind, pass};
use crate::filters::{FileContent, FileKind, Kind, Param, Values, resample};
use crate::io;
use crate::plan::{Encoding, Graph, Image, Kernel, Map, Node, Pass, Picture, PixelFormat, Reach, Rect, Size, code};

static FILE: FileKind =
    FileKind { none: "none", noun: "a grey image", extensions: io::OPEN_EXTENSIONS, content: FileContent::Image };

pub static IMAGE: MaskKind = MaskKind {
    name: "image",
    title: "Image file",
    help: "A grey file, stretched over the photo. White is selected.",
    params: &[Param::new("file", "File", Kind::File(&FILE), "The grey image."), FEATHER, SHIFT],
    build,
};

fn build(graph: &mut Graph, values: &Values, inputs: &MaskInputs<'_>) -> Result<Node, String> {
    let Some(file) = FILE.file(values.text("file")) else { return Ok(nothing(graph, inputs)) };
    let picture = inputs.files.image(&file)?;
    if picture.is_raw() {
        return Err(format!("{} is a RAW file. A mask needs a grey image, such as a PNG", file.path));
    }
    let size = graph.size(inputs.developed);
    let weights = graph.settled(|graph| stretched(graph, picture, size));
    let weights = edge::moved(graph, weights, values, inputs.map);
    Ok(through(graph, weights, inputs.map))
}

/// The picture's stored values as weights, whatever its profile says that they mean as light.
pub fn stretched(graph: &mut Graph, picture: &Picture, size: Size) -> Node {
    let stored = graph.upload(picture);
    let node = graph.add(pass("grey mask", "mask_grey").input(stored).arg(picture.format().full_scale()));
    // Called linear, so that nothing converts it.
    let mut grey = Image { node, full: picture.size(), encoding: Encoding::Linear, opaque: true };
    let from = graph.size(grey);
    let reduced = Size::new(from.width.min(size.width), from.height.min(size.height));
    if reduced != from {
        grey = graph.average("reduce", grey, reduced);
    }
    if reduced != size {
        grey = resample::enlarged(graph, "stretch mask", grey, size);
    }
    graph.add(pass("mask", "mask_levels").input(grey).format(PixelFormat::floats(1)))
}

/// Weights that lie as the photo does, looked up for each pixel of the image that `map` leads back to it.
pub fn through(graph: &mut Graph, weights: Node, map: &Map) -> Node {
    let photo = graph.size(weights);
    if *map == Map::new(map.photo) {
        return weights;
    }
    let size = map.size.at_level(graph.level);
    let [across, down] = [0, 1].map(|axis| photo.sides()[axis] / map.extent()[axis]);
    let places = graph.places(map);
    let kernel = Kernel::new(code!("mask/placed"), "mask_placed", graph.shapes.square());
    let pass = Pass::kernel("place mask", kernel).input(places).reading(weights, reach(map.clone(), size, photo));
    graph.add(pass.arg([across, down, 0.0, 0.0]).arg(photo).format(PixelFormat::floats(1)))
}

/// A lens bends a tile's sides, so they are followed in pieces.
fn reach(map: Map, size: Size, photo: Size) -> Reach {
    const PIECES: i32 = 8;
    Reach::mapped(move |tile| {
        let corners = tile.vertices();
        let rim = (0..4 * PIECES).map(|index| {
            let [from, to] = [0, 1].map(|next| corners[(index / PIECES + next) as usize % 4]);
            let along = f64::from(index % PIECES) / f64::from(PIECES);
            let point =
                [0, 1].map(|axis| (from[axis] + along * (to[axis] - from[axis])) * size.scale_to(map.size)[axis]);
            let place = map.place(point);
            [0, 1].map(|axis| place[axis] * photo.sides()[axis])
        });
        let seen = Rect::around(rim, 0).unwrap_or(tile);
        seen.padded(3 + seen.size().width.max(seen.size().height) / 64)
    })
}

/// A mask that selects no pixel.
pub fn nothing(graph: &mut Graph, inputs: &MaskInputs<'_>) -> Node {
    graph.add(pass("empty mask", "mask_empty").positioned().size(graph.size(inputs.input)))
}
