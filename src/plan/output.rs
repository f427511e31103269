//! The passes that end a graph: into a file's samples, or into the view's.

use super::pass::{Op, Scalar};
use super::{Encoding, Graph, Image, Node, Pass, PixelFormat, Plan, Proof, Size, Table, code};
use crate::io::{CURVE_LEN, ColorSpace, Curve, Depth, Matrix};

/// Entries for each channel in an inverted curve. `ENCODE_STEPS` in the kernel is one less.
const ENCODE_LEN: usize = 16385;

/// The conversion from the working colour space to a file's or a display's.
#[derive(Clone, Default)]
pub struct OutputColor {
    matrix: Option<Matrix>,
    curve: OutputCurve,
    /// Rounding to 8 bits is dithered.
    pub dither: bool,
    /// A view shows the picture as another device would. A file never does.
    pub proof: Option<Proof>,
}

#[derive(Clone, Default)]
enum OutputCurve {
    #[default]
    Srgb,
    Linear,
    Table(Table),
}

impl OutputColor {
    pub fn new(space: &ColorSpace) -> Self {
        let curve = match &space.curve {
            Curve::Srgb => OutputCurve::Srgb,
            Curve::Linear => OutputCurve::Linear,
            Curve::Table(values) => {
                OutputCurve::Table(Table::new(values.chunks(CURVE_LEN).flat_map(inverted).collect::<Vec<_>>()))
            }
        };
        Self { matrix: space.working_to_own(), curve, dither: false, proof: None }
    }
}

/// Stored values by the fourth root of linear light, in which a gamma curve is flat enough to interpolate.
fn inverted(curve: &[f32]) -> impl Iterator<Item = f32> {
    (0..ENCODE_LEN).map(|i| {
        let light = (i as f64 / (ENCODE_LEN - 1) as f64).powi(4);
        let above = curve.partition_point(|&value| f64::from(value) < light).clamp(1, CURVE_LEN - 1);
        let [low, high] = [curve[above - 1], curve[above]].map(f64::from);
        let part = if high > low { ((light - low) / (high - low)).clamp(0.0, 1.0) } else { 0.0 };
        (((above - 1) as f64 + part) / (CURVE_LEN - 1) as f64) as f32
    })
}

/// The samples that a file wants.
#[derive(Clone)]
pub struct OutputTarget {
    pub color: OutputColor,
    pub depth: Depth,
    /// With a colour (encoded sRGB), transparency is flattened on it and no alpha is written.
    pub background: Option<[f32; 4]>,
}

impl OutputTarget {
    /// Encoded sRGB with alpha.
    pub fn rgba(depth: Depth) -> Self {
        Self { color: OutputColor::default(), depth, background: None }
    }
}

impl Graph {
    pub fn into_file(mut self, mut image: Image, target: &OutputTarget) -> Plan {
        if let Some(background) = target.background
            && !image.opaque
        {
            image = self.convert(image, Encoding::Encoded);
            image = self
                .derive(image, Pass::point("flatten", code!("shared/color"), "flatten").input(image).arg(background));
        }
        if let Some(matrix) = target.color.matrix {
            image = self.change_primaries(image, matrix);
        }
        let format = PixelFormat::new(target.depth, if target.background.is_some() { 3 } else { 4 });
        self.into_samples(image, &target.color, format, false)
    }

    /// RGBA8 of the image scaled down to `size`. Unscaled, these are the very passes of an 8-bit file.
    pub fn into_view(mut self, mut image: Image, size: Size, color: &OutputColor) -> Plan {
        if let Some(matrix) = color.matrix {
            image = self.change_primaries(image, matrix);
        }
        if size != self.size(image) {
            // Clipped first, as the file is: a highlight must not count for more than white.
            image = self.convert(image, Encoding::Linear);
            image = self.derive(image, Pass::point("clip", code!("shared/color"), "clip").input(image).cost(0.1));
            image = self.average("scale to view", image, size);
            self.entries[image.node.0].pass.scratch = true;
        }
        self.into_samples(image, color, PixelFormat::new(Depth::U8, 4), true)
    }

    /// Encoded sRGB floats, for reading single pixels without disturbing the cache.
    pub fn into_probe(self, image: Image) -> Plan {
        self.into_samples(image, &OutputColor::default(), PixelFormat::RGBA, true)
    }

    /// A mask's weights, from 0 to 255.
    pub fn into_weights(mut self, mask: Image) -> Plan {
        let mask = self.convert(mask, Encoding::Linear);
        let pass = Pass::point("quantize", code!("shared/color"), "quantize").input(mask).arg(255.0);
        let output = self.add(pass.format(PixelFormat::BYTE).cost(0.5));
        self.finish(output)
    }

    fn into_samples(mut self, image: Image, color: &OutputColor, format: PixelFormat, viewing: bool) -> Plan {
        let node = match &color.curve {
            OutputCurve::Srgb => self.convert(image, Encoding::Encoded).node,
            OutputCurve::Linear => self.convert(image, Encoding::Linear).node,
            OutputCurve::Table(table) => {
                let pass = Pass::point("output curve", code!("shared/color"), "encode_table").arg(table.clone());
                let image = self.convert(image, Encoding::Linear);
                self.add(pass.input(image))
            }
        };
        let dithers = color.dither && format.scalar == Scalar::U8 && !self.is_unedited_8_bit(node);
        let pass = match format.full_scale() {
            _ if dithers => Pass::point("dither", code!("plan/dither"), "quantize_dithered").positioned(),
            1.0 => Pass::point("store", code!("shared/color"), "unchanged"),
            scale => Pass::point("quantize", code!("shared/color"), "quantize").arg(scale),
        };
        let output = self.add(Pass { viewing, ..pass.input(node).format(format).cost(0.5) });
        self.finish(output)
    }

    /// Whether no step stands between an 8-bit file and this pass. It then has no finer values for dithering to keep.
    fn is_unedited_8_bit(&self, node: Node) -> bool {
        let entry = &self.entries[node.0];
        match entry.pass.op {
            Op::Upload(_) => entry.pass.format.scalar == Scalar::U8,
            _ => entry.step == 0 && entry.pass.inputs.first().is_some_and(|&(input, _)| self.is_unedited_8_bit(input)),
        }
    }
}
