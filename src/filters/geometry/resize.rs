use std::f64::consts::PI;

use crate::filters::recent::Recent;
use crate::filters::{Filter, Kind, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Kernel, Layout, Link, Pass, Reach, Size, Span, Table, code};

const PIXELS: Number = Number::new(0.0, 0.0, 16384.0).slider(0.0, 6000.0).step(1.0).unit("px");

pub static FILTER: Filter = Filter {
    name: "resize",
    title: "Resize",
    help: "Scales the photo, in linear light.",
    params: &[
        Param::number("width", "Width", PIXELS.side(0), "0 keeps the aspect."),
        Param::number("height", "Height", PIXELS.side(1), "0 keeps the aspect."),
        Param::new(
            "method",
            "Method",
            Kind::Choice(&["lanczos", "mitchell", "area", "nearest"]),
            "Lanczos is the sharpest and Mitchell is softer. Area averages, and nearest copies pixels.",
        ),
    ],
    role: Role::Geometry { layout, build, backdrop: build, known: KNOWN },
};

const KNOWN: KnownAnswer =
    KnownAnswer { settings: "width=1,method=area", input: &[grey(0.0), grey(1.0)], expected: &[grey(0.735357)] };

fn layout(values: &Values, input: Size) -> Layout {
    let size = match (values.number("width"), values.number("height")) {
        (0.0, 0.0) => input,
        (width, 0.0) => input.scaled(width / f64::from(input.width)),
        (0.0, height) => input.scaled(height / f64::from(input.height)),
        (width, height) => Size::new(width as i32, height as i32),
    };
    Layout { size, link: Link::scale(size.scale_to(input), [0.0; 2]) }
}

fn build(graph: &mut Graph, image: Image, values: &Values) -> Result<Image, String> {
    let full = layout(values, image.full).size.check()?;
    Ok(if full == image.full { image } else { resized(graph, image, full, values.text("method")) })
}

/// `full` is the new size at full resolution, and `method` one of the filter's.
pub fn resized(graph: &mut Graph, image: Image, full: Size, method: &str) -> Image {
    let copies = method == "nearest";
    let mut image = if copies { image } else { graph.convert(image, Encoding::Linear) };
    let from = graph.size(image);
    let to = full.at_level(graph.level);
    // The axis that leaves fewer pixels goes first. Decided at full size, so that drafts share the programs.
    let rows_first =
        Size::new(full.width, image.full.height).pixels() < Size::new(image.full.width, full.height).pixels();
    for (along_rows, last) in [(rows_first, false), (!rows_first, true)] {
        let (length, wanted) = if along_rows { (from.width, to.width) } else { (from.height, to.height) };
        let taps = TAPS.get((length, wanted, method.to_owned()), || Ok(Taps::new(length, wanted, method)));
        let taps = taps.expect("making taps cannot fail");
        let span = Span::Scale { scale: f64::from(length) / f64::from(wanted), offset: 0.0, margin: taps.most / 2 + 1 };
        let name = if along_rows { "resize rows" } else { "resize columns" };
        let reach = if along_rows { Reach::new(span, Span::Halo(0)) } else { Reach::new(Span::Halo(0), span) };
        let so_far = graph.size(image);
        let size = if along_rows { Size { width: wanted, ..so_far } } else { Size { height: wanted, ..so_far } };
        let kernel = Kernel::new(code!("geometry/resize"), "resize", graph.shapes.each_pixel())
            .define("ALONG_ROWS", along_rows)
            .define("BLOCK", BLOCK as i32);
        let pass = Pass::kernel(name, kernel).reading(image, reach).size(size).cost(0.5 + 0.3 * taps.most as f32);
        // The first pass weights colour by alpha, and the last divides it out.
        let by_alpha = !copies && !image.opaque;
        let pass = pass.arg(taps.table).arg(taps.most).arg(by_alpha && !last).arg(by_alpha && last).arg(image.opaque);
        let pass = pass.arg(wanted < length && matches!(method, "lanczos" | "mitchell"));
        image = graph.derive(Image { full, ..image }, if last { pass } else { pass.scratch() });
    }
    image
}

static TAPS: Recent<(i32, i32, String), Taps> = Recent::new();

/// The numbers before a row's weights, which the kernel describes.
const HEADER: usize = 8;
/// The table interleaves the rows of this many output pixels, as the kernel's `FIELD` reads them.
const BLOCK: usize = 32;

/// For each output pixel: a header, and room for `most` weights.
#[derive(Clone)]
struct Taps {
    table: Table,
    most: i32,
}

impl Taps {
    fn new(from: i32, to: i32, method: &str) -> Self {
        let step = f64::from(from) / f64::from(to);
        // Shrinking widens the filter, so that it covers every input pixel.
        let stretch = step.max(1.0);
        let (support, weight): (f64, &dyn Fn(f64) -> f64) = match method {
            _ if from == to || method == "nearest" => (0.5, &|_| 1.0),
            "area" => (step / 2.0 + 0.5, &|x| (x + 0.5).min(step / 2.0) - (x - 0.5).max(-step / 2.0)),
            "mitchell" => (2.0 * stretch, &|x| mitchell((x / stretch).abs())),
            _ => (3.0 * stretch, &|x| sinc(x / stretch) * sinc(x / stretch / 3.0)),
        };
        let most = (2.0 * support).ceil() as usize + 2;
        let mut table = vec![0.0; (to as usize).next_multiple_of(BLOCK) * (HEADER + most)];
        for index in 0..to {
            let centre = (f64::from(index) + 0.5) * f64::from(from) / f64::from(to);
            // Past the image's edge there are no taps, and the rest make up for them.
            let [first, end] = [centre - support, centre + support].map(|x| ((x + 0.5).floor() as i32).clamp(0, from));
            let distances = (first..end).map(|i| f64::from(i) + 0.5 - centre);
            let taps: Vec<Tap> = distances.map(|distance| Tap { distance, weight: weight(distance) }).collect();
            let start = index as usize / BLOCK * BLOCK * (HEADER + most) + index as usize % BLOCK;
            for (field, number) in table_row(first, taps, stretch).into_iter().enumerate() {
                table[start + field * BLOCK] = number as f32;
            }
        }
        Self { table: Table::new(table), most: most as i32 }
    }
}

#[derive(Clone, Copy)]
struct Tap {
    /// From the output pixel's centre, in input pixels.
    distance: f64,
    weight: f64,
}

/// The header and the weights for one output pixel, whose main lobe reaches `lobe` to each side.
fn table_row(first: i32, mut taps: Vec<Tap>, lobe: f64) -> Vec<f64> {
    let total: f64 = taps.iter().map(|tap| tap.weight).sum();
    let middle = taps.partition_point(|tap| tap.distance < 0.0);
    // A tap at the very centre is split between the halves, so that a mirrored photo gives the mirrored result.
    let is_shared = taps.get(middle).is_some_and(|tap| tap.distance == 0.0);
    if is_shared {
        taps[middle].weight /= 2.0;
        taps.insert(middle, taps[middle]);
    }
    let middle = middle + usize::from(is_shared);
    let start = taps.partition_point(|tap| tap.distance <= -lobe);
    let end = taps.partition_point(|tap| tap.distance < lobe);
    let per_weight = |half: &[Tap]| total / half.iter().map(|tap| tap.weight).sum::<f64>().max(1e-6);

    let mut row = vec![f64::from(first)];
    row.extend([start, middle, end, taps.len()].map(|index| index as f64));
    row.extend([f64::from(is_shared), per_weight(&taps[start..middle]), per_weight(&taps[middle..end])]);
    row.extend(taps.iter().map(|tap| tap.weight / total));
    row
}

fn sinc(x: f64) -> f64 {
    if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) }
}

/// The cubic with B = C = 1/3.
fn mitchell(x: f64) -> f64 {
    if x < 1.0 { (21.0 * x - 36.0) * x * x + 16.0 } else { ((36.0 - 7.0 * x) * x - 60.0) * x + 32.0 }
}
