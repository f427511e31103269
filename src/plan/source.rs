//! The passes that bring a decoded file into the graph, at full size or reduced.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use super::pass::Op;
use super::{Encoding, Graph, Image, Kernel, Key, Node, Pass, PixelFormat, Reach, Shape, Size, Table, code};
use crate::io::{Curve, Raster, Samples, Source};

/// Coarser drafts are reduced from the level before, so that the source is read only once.
const LAST_DIRECT_LEVEL: u32 = 2;

/// A decoded file and its identity in the cache.
#[derive(Clone)]
pub struct Picture {
    pub key: Key,
    pub source: Arc<Source>,
    curve: Option<Table>,
    /// A RAW's embedded preview, once it has been asked for.
    preview: Arc<OnceLock<Result<Picture, String>>>,
}

impl Picture {
    /// A picture that is unlike any other, without the cost of hashing it.
    pub fn new(source: Source) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self::with_key(Key::of(COUNT.fetch_add(1, Ordering::Relaxed)), source)
    }

    /// From encoded sRGB with alpha, row by row.
    pub fn of_floats(size: Size, values: &[[f32; 4]]) -> Self {
        let samples = Samples::F32(values.as_flattened().to_vec());
        Self::new(Source::from_raster(Raster {
            width: size.width as u32,
            height: size.height as u32,
            channels: 4,
            samples,
        }))
    }

    pub fn by_content(source: Source) -> Self {
        let Raster { width, height, channels, ref samples } = source.raster;
        Self::with_key(Key::of((Key::of_bytes(samples.bytes()), width, height, channels)), source)
    }

    fn with_key(key: Key, source: Source) -> Self {
        let curve =
            if let Curve::Table(values) = &source.space.curve { Some(Table::new(values.clone())) } else { None };
        Self { key, source: Arc::new(source), curve, preview: Arc::default() }
    }

    /// With square pixels.
    pub fn size(&self) -> Size {
        let (width, height) = self.source.size();
        Size::new(width as i32, height as i32)
    }

    /// The raster's. Only a RAW's can differ from the picture's.
    pub fn stored_size(&self) -> Size {
        Size::new(self.source.raster.width as i32, self.source.raster.height as i32)
    }

    pub fn is_raw(&self) -> bool {
        self.source.mosaic.is_some()
    }

    /// A RAW's embedded preview, which is decoded the first time. Any other picture is its own.
    pub fn preview(&self) -> Result<Self, String> {
        if !self.is_raw() {
            return Ok(self.clone());
        }
        self.preview.get_or_init(|| self.source.as_preview().map(Self::new)).clone()
    }

    /// Whether [`Self::preview`] answers at once.
    pub fn is_preview_decoded(&self) -> bool {
        !self.is_raw() || self.preview.get().is_some()
    }

    pub fn format(&self) -> PixelFormat {
        PixelFormat::new(self.source.raster.samples.depth(), self.source.raster.channels)
    }
}

impl Graph {
    /// The file's samples as they are stored.
    pub fn upload(&mut self, picture: &Picture) -> Node {
        let pass = Pass::new("upload", Op::Upload(picture.clone()));
        self.in_step(0, |graph| graph.add(pass.size(picture.stored_size()).format(picture.format()).cost(0.0)))
    }

    /// The picture in the working colour space, at the graph's level.
    pub fn source(&mut self, picture: &Picture) -> Image {
        let image = self.full_source(picture);
        self.reduce(image, 0)
    }

    /// The picture in the working colour space, at full resolution whatever the graph's level.
    fn full_source(&mut self, picture: &Picture) -> Image {
        self.in_step(0, |graph| {
            let space = &picture.source.space;
            let stored = graph.upload(picture);
            let scale = 1.0 / picture.format().full_scale();
            let mut node =
                graph.add(Pass::point("unpack", code!("shared/color"), "unpack").input(stored).arg(scale).cost(0.5));
            if let Some(table) = picture.curve.clone() {
                node = graph
                    .add(Pass::point("profile curve", code!("shared/color"), "decode_table").input(node).arg(table));
            }
            let encoding = if matches!(space.curve, Curve::Srgb) { Encoding::Encoded } else { Encoding::Linear };
            let image = Image { node, full: picture.size(), encoding, opaque: picture.source.opaque };
            match space.to_srgb {
                Some(matrix) => graph.change_primaries(image, matrix),
                None => image,
            }
        })
    }

    pub fn change_primaries(&mut self, image: Image, matrix: crate::io::Matrix) -> Image {
        let image = self.convert(image, Encoding::Linear);
        self.derive(
            image,
            Pass::point("primaries", code!("shared/color"), "primaries").input(image).matrix(matrix).cost(0.3),
        )
    }

    /// The coarsest level, up to the graph's, that is made straight from the source.
    pub fn direct_level(&self) -> u32 {
        self.level.min(LAST_DIRECT_LEVEL)
    }

    /// Brings an image that is at level `from` to the graph's. That belongs to no step.
    pub fn reduce(&mut self, mut image: Image, from: u32) -> Image {
        let first = (from + 1).max(self.direct_level());
        for level in first..=self.level {
            image = self.in_step(0, |graph| graph.average("reduce", image, image.full.at_level(level)));
        }
        image
    }

    /// Scales down to `size`: each pixel is the mean, in linear light, of the area that it covers.
    pub fn average(&mut self, name: &'static str, image: Image, size: Size) -> Image {
        let image = self.convert(image, Encoding::Linear);
        let from = self.size(image);
        let shape = if self.shapes.cpu {
            Shape::new([1, 1], [128, 8])
        } else {
            let group = self.shapes.group([128, 1]);
            Shape::new(group, [(group[0] / 2).max(1), 1])
        };
        let kernel = Kernel::new(code!("plan/average"), "average", shape).define("OPAQUE", image.opaque);
        let pass = Pass::gather(name, kernel).reading(image, Reach::resized(from, size)).size(size);
        self.derive(image, pass.arg(from).arg(size).cost(0.4 * from.pixels() as f32 / size.pixels() as f32))
    }
}
