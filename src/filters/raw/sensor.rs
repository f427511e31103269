//! What a RAW file asks for around the demosaic: a DNG's opcodes, and square pixels.

use std::sync::Arc;

use super::opcode_list::{OpcodeList, Repair};
use super::pattern::{self, PERIOD};
use crate::filters::geometry::resize;
use crate::filters::recent::Recent;
use crate::io::{Change, Correction, Mosaic, Placement};
use crate::plan::{Code, Encoding, Graph, Image, Kernel, Key, Node, Pass, Picture, PixelFormat, Reach, Size, code};

/// How far from a bad pixel good ones are looked for.
const REPAIR_REACH: i32 = 16;

/// A sensor's samples, in the units of its mosaic's black and white.
pub struct SensorSamples {
    pub node: Node,
    pub format: PixelFormat,
    pub size: Size,
}

/// The samples with every correction that comes before the demosaic.
pub fn samples(graph: &mut Graph, picture: &Picture) -> SensorSamples {
    let size = picture.stored_size();
    let mut node = graph.upload(picture);
    if let Some(sensor) = &picture.source.mosaic {
        let range = std::array::from_fn(|color| sensor.white[color] - sensor.black[color]);
        let scale = LightScale { black: sensor.black, range };
        for run in &runs_of(picture, sensor).on_samples {
            let pass = match run {
                Run::Opcodes(list) => opcodes(graph, node, list, sensor, scale).arg(1).arg(last_pixel(size)),
                Run::Repair(defects) => repair(graph, node, defects, sensor),
            };
            node = graph.add(pass.format(PixelFormat::floats(picture.format().channels)).scratch().conversion());
        }
    }
    SensorSamples { node, format: graph.format(node), size }
}

/// From the camera's colours at `level`, in which the sensor's white is `white`, to the graph's level with every
/// correction that comes after the demosaic.
pub fn finish(graph: &mut Graph, picture: &Picture, mut node: Node, level: u32, white: [f32; 3]) -> Image {
    let full = picture.stored_size();
    if let Some(sensor) = &picture.source.mosaic
        && let Some(list) = &runs_of(picture, sensor).on_colors
    {
        let pass = opcodes(graph, node, list, sensor, LightScale { black: [0.0; 3], range: white });
        node = graph.add(pass.arg(1 << level).arg(last_pixel(full)).conversion());
    }
    let image = graph.reduce(Image { node, full, encoding: Encoding::Linear, opaque: true }, level);
    if picture.size() == full {
        return image;
    }
    // Lanczos would ring around highlights, which are far brighter here than in a finished picture.
    graph.settled(|graph| resize::resized(graph, image, picture.size(), "mitchell"))
}

/// For each colour, the value that stands for no light, and how far above it white lies.
#[derive(Clone, Copy)]
struct LightScale {
    black: [f32; 3],
    range: [f32; 3],
}

/// The work of one pass.
enum Run {
    Opcodes(OpcodeList),
    Repair(Repair),
}

struct Runs {
    on_samples: Vec<Run>,
    on_colors: Option<OpcodeList>,
}

fn runs_of(picture: &Picture, sensor: &Mosaic) -> Arc<Runs> {
    static RECENT: Recent<Key, Arc<Runs>> = Recent::new();
    let is_repair = |correction: &Correction| matches!(correction.change, Change::Repair(_));
    let run = |corrections: &[Correction]| match &corrections[0].change {
        Change::Repair(defects) => Run::Repair(Repair::new(corrections[0].name, defects)),
        _ => Run::Opcodes(OpcodeList::new(corrections)),
    };
    let make = || {
        let on_samples = sensor.corrections.on_samples.chunk_by(|a, b| !is_repair(a) && !is_repair(b));
        let on_colors = &sensor.corrections.on_colors;
        Ok(Arc::new(Runs {
            on_samples: on_samples.map(run).collect(),
            on_colors: (!on_colors.is_empty()).then(|| OpcodeList::new(on_colors)),
        }))
    };
    RECENT.get(picture.key, make).expect("making the runs cannot fail")
}

/// Lacks its last two arguments, which say what a pixel stands for.
fn opcodes(graph: &Graph, input: Node, list: &OpcodeList, sensor: &Mosaic, scale: LightScale) -> Pass {
    let kernel = kernel(graph, input, code!("raw/opcodes"), "opcodes");
    let pass = Pass::kernel(list.name, kernel).input(input).arg(list.table.clone()).arg(list.count);
    let [black, range] = [scale.black, scale.range].map(|[red, green, blue]| [red, green, blue, 0.0]);
    placed(pass, sensor).arg(black).arg(range).cost(1.0 + list.count as f32)
}

fn repair(graph: &Graph, input: Node, defects: &Repair, sensor: &Mosaic) -> Pass {
    let kernel = kernel(graph, input, code!("raw/bad_pixels"), "bad_pixels").define("REACH", REPAIR_REACH);
    let pass = Pass::kernel(defects.name, kernel).reading(input, Reach::halo(REPAIR_REACH, REPAIR_REACH));
    placed(pass.arg(defects.runs.clone()).arg(defects.rows).arg(defects.marked), sensor).arg(graph.size(input))
}

fn kernel(graph: &Graph, input: Node, code: Code, entry: &'static str) -> Kernel {
    let format = graph.format(input);
    let stored_bytes = format.bytes() as i32 / i32::from(format.channels);
    let kernel = Kernel::new(code, entry, graph.shapes.each_pixel()).including(code!("raw/sensor"));
    let kernel = kernel.including(code!("raw/mosaic")).including(code!("raw/roots"));
    kernel.define("STORED_BYTES", stored_bytes).define("PERIOD", PERIOD)
}

/// Adds where each pixel lies on the sensor, and which colour it has.
fn placed(pass: Pass, sensor: &Mosaic) -> Pass {
    let Placement { origin, right, down } = sensor.corrections.placement;
    let colors = pattern::colors(pattern::pattern_of(sensor));
    pass.arg(origin).arg([right[0], right[1], down[0], down[1]]).arg(colors)
}

fn last_pixel(size: Size) -> [i32; 2] {
    [size.width - 1, size.height - 1]
}
