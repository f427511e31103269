//! Masks that the selection model has found. The recipe stores a reduced matte, and kernels fit it to the full photo.

use super::edge::{self, FEATHER, SHIFT};
use super::{MaskInputs, MaskKind, placed};
use crate::filters::recent::Recent;
use crate::filters::{Answer, FOUND_FOR, Kind, Number, NumbersShape, Param, RowsKind, Values};
use crate::io::{Raster, Samples, Source};
use crate::plan::{Encoding, Graph, Image, Kernel, Node, Pass, Picture, PixelFormat, Reach, Size, Span, code};

pub const MOST_CLICKS: usize = 32;
const MATTE: Param =
    Param::new("matte", "Matte", Kind::Answer, "What the model found. Darkslide fills it in.").hidden();
static CLICKS: NumbersShape =
    NumbersShape { row_counts: &counts_to::<{ MOST_CLICKS + 1 }>(), columns: 3, example: "0.5 0.5 1" };
static FRAME: NumbersShape = NumbersShape { row_counts: &[0, 1], columns: 4, example: "0.2 0.2 0.8 0.8" };

const fn counts_to<const END: usize>() -> [usize; END] {
    let mut counts = [0; END];
    let mut count = 0;
    while count < END {
        counts[count] = count;
        count += 1;
    }
    counts
}

pub static SUBJECT: MaskKind = MaskKind {
    name: "subject",
    title: "Subject",
    help: "The people, animals or things that the photo is of.",
    params: &[FEATHER, SHIFT, MATTE, FOUND_FOR],
    build,
};

pub static BACKGROUND: MaskKind = MaskKind {
    name: "background",
    title: "Background",
    help: "All but the subject.",
    params: &[FEATHER, SHIFT, MATTE, FOUND_FOR],
    build,
};

pub static SKY: MaskKind = MaskKind {
    name: "sky",
    title: "Sky",
    help: "The sky, also between branches.",
    params: &[FEATHER, SHIFT, MATTE, FOUND_FOR],
    build,
};

pub static OBJECT: MaskKind = MaskKind {
    name: "object",
    title: "Object",
    help: "A thing that you click, or draw a box round.",
    params: &[
        Param::new(
            "clicks",
            "Clicks",
            Kind::Rows { kind: RowsKind::Numbers(&CLICKS), default: "" },
            "Each click's x and y, and 1 if it is on the thing or 0 if it is not.",
        )
        .hidden(),
        Param::new(
            "box",
            "Box",
            Kind::Rows { kind: RowsKind::Numbers(&FRAME), default: "" },
            "Two opposite corners of a box round the thing.",
        )
        .hidden(),
        Param::number(
            "candidate",
            "Candidate",
            Number::new(0.0, 0.0, 2.0).step(1.0),
            "Which of the things that the clicks may mean, the likeliest first.",
        )
        .hidden(),
        FEATHER,
        SHIFT,
        MATTE,
        FOUND_FOR,
    ],
    build,
};

/// How much of each pixel of the reduced photo is selected, from 0 to 255.
#[derive(Clone, Debug, PartialEq)]
pub struct Matte {
    pub size: Size,
    pub cover: Vec<u8>,
}

impl Matte {
    /// Its width and height, as two little-endian 16-bit numbers, and then its rows.
    pub fn to_answer(&self) -> Answer {
        let sides = [self.size.width, self.size.height].map(|side| (side as u16).to_le_bytes());
        Answer::new(&[sides.as_flattened(), &self.cover].concat())
    }

    pub fn from_answer(answer: &Answer) -> Result<Self, String> {
        let bytes = answer.bytes()?;
        let (&[a, b, c, d], cover) = bytes.split_first_chunk().ok_or_else(Answer::damaged)?;
        let size = Size::new(u16::from_le_bytes([a, b]).into(), u16::from_le_bytes([c, d]).into());
        if cover.is_empty() || cover.len() != size.pixels() {
            return Err(Answer::damaged());
        }
        Ok(Self { size, cover: cover.to_vec() })
    }

    pub fn inverted(self) -> Self {
        Self { cover: self.cover.iter().map(|cover| 255 - cover).collect(), ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.cover.iter().all(|&cover| cover == 0)
    }
}

fn picture_of(answer: &Answer) -> Result<Picture, String> {
    static PICTURES: Recent<Answer, Picture> = Recent::new();
    PICTURES.get(answer.clone(), || {
        let Matte { size, cover } = Matte::from_answer(answer)?;
        let raster =
            Raster { width: size.width as u32, height: size.height as u32, channels: 1, samples: Samples::U8(cover) };
        Ok(Picture::by_content(Source::from_raster(raster)))
    })
}

fn build(graph: &mut Graph, values: &Values, inputs: &MaskInputs<'_>) -> Result<Node, String> {
    let Some(answer) = values.answer("matte") else { return Ok(placed::nothing(graph, inputs)) };
    let matte = picture_of(answer)?;
    let photo = inputs.developed;
    let weights = graph.settled(|graph| {
        if graph.size(photo).pixels() > matte.size().pixels() {
            fitted_to(graph, photo, &matte)
        } else {
            placed::stretched(graph, &matte, graph.size(photo))
        }
    });
    let weights = edge::moved(graph, weights, values, inputs.map);
    Ok(placed::through(graph, weights, inputs.map))
}

/// The matte at the photo's size, with the photo's own detail along its edges.
fn fitted_to(graph: &mut Graph, photo: Image, matte: &Picture) -> Node {
    let cells = matte.size();
    let cover = graph.upload(matte);
    let colors = graph.average("reduce", Image { opaque: true, ..photo }, cells);
    // Steps are blended as encoded values, so a share of those is what leaves no halo.
    let [photo, colors] = [photo, colors].map(|image| graph.convert(image, Encoding::Encoded));
    let shape = graph.shapes.each_pixel();
    let kernel = |entry| Kernel::new(code!("mask/selection"), entry, shape);
    let slopes = Pass::kernel("edge colours", kernel("selection_slopes").define("SLOPES", 1));
    let slopes = slopes.reading(colors, Reach::halo(2, 2)).reading(cover, Reach::halo(2, 2));
    let slopes = graph.add(slopes.cost(2.0).uneven(16.0));

    let [across, down] = graph.size(photo).scale_to(cells);
    let [columns, rows] = [across, down].map(|scale| Span::Scale { scale, offset: 0.0, margin: 2 });
    let fit = Pass::kernel("fit selection", kernel("selection_fit")).input(photo);
    let fit = fit.reading(slopes, Reach::new(columns, rows)).reading(cover, Reach::new(columns, rows));
    graph.add(fit.arg([across, down, 0.0, 0.0]).format(PixelFormat::floats(1)).cost(1.5))
}
