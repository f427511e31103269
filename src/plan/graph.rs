//! The graph of passes that filters add to.

use super::pass::Label;
use super::{Key, Node, Pass, PixelFormat, Reach, Route, Shapes, Size, code};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Linear,
    /// The sRGB curve, mirrored below zero.
    Encoded,
}

/// A pass's `float4` result, and what is known about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    pub node: Node,
    /// Its size at full resolution, whatever the graph's level.
    pub full: Size,
    pub encoding: Encoding,
    /// Every alpha is exactly 1.
    pub opaque: bool,
}

impl From<Image> for Node {
    fn from(image: Image) -> Self {
        image.node
    }
}

/// A pass in its graph.
#[derive(Clone)]
pub(super) struct Entry {
    pub pass: Pass,
    pub size: Size,
    pub key: Key,
    /// Counted from 1. Passes that belong to no step have 0.
    pub step: usize,
    /// For showing it. A pass that is not an [`Image`] is taken to be like its first input.
    pub encoding: Encoding,
    pub route: Option<Route>,
}

impl Entry {
    /// The passes whose work it does: those that it replaces, and then itself.
    pub fn labels(&self) -> impl Iterator<Item = Label> {
        self.pass.replaced.iter().copied().chain([Label { step: self.step, name: self.pass.name }])
    }

    pub fn works_for(&self, step: usize) -> bool {
        self.labels().any(|label| label.step == step)
    }
}

pub struct Graph {
    pub(super) entries: Vec<Entry>,
    pub shapes: Shapes,
    /// In a draft, one pixel stands for 2^`level` of the photo's.
    pub level: u32,
    /// The step that new passes belong to.
    pub step: usize,
}

/// A finished graph and the pass whose pixels are wanted.
pub struct Plan {
    pub(super) graph: Graph,
    pub(super) output: Node,
}

impl Plan {
    pub fn size(&self) -> Size {
        self.graph.size(self.output)
    }

    pub fn format(&self) -> PixelFormat {
        self.graph.format(self.output)
    }
}

impl Graph {
    pub fn new(shapes: Shapes, level: u32) -> Self {
        Self { entries: Vec::new(), shapes, level, step: 0 }
    }

    pub fn size(&self, node: impl Into<Node>) -> Size {
        self.entries[node.into().0].size
    }

    pub fn format(&self, node: impl Into<Node>) -> PixelFormat {
        self.entries[node.into().0].pass.format
    }

    /// A distance in the photo's pixels, in this graph's.
    pub fn scaled(&self, distance: f64) -> f64 {
        distance / f64::from(1 << self.level)
    }

    /// Adds the pass, or finds the equal one that is there.
    pub fn add(&mut self, pass: Pass) -> Node {
        let size = pass.size.unwrap_or_else(|| self.size(pass.inputs[0].0));
        let inputs: Vec<Key> = pass.inputs.iter().map(|(node, _)| self.entries[node.0].key).collect();
        let key = Key::of((&pass.op, inputs, &pass.args, size, pass.format));
        if let Some(index) = self.entries.iter().position(|entry| entry.key == key) {
            return Node(index);
        }
        let encoding = pass.inputs.first().map_or(Encoding::Encoded, |(input, _)| self.entries[input.0].encoding);
        self.entries.push(Entry { pass, size, key, step: self.step, encoding, route: None });
        Node(self.entries.len() - 1)
    }

    /// Adds a pass whose result has the size, encoding and opacity of `like`.
    pub fn derive(&mut self, like: Image, pass: Pass) -> Image {
        let node = self.add(pass);
        self.entries[node.0].encoding = like.encoding;
        Image { node, ..like }
    }

    /// Applies a point operation to the image in that encoding. The image is its first input.
    pub fn apply(&mut self, image: Image, encoding: Encoding, mut pass: Pass) -> Image {
        let image = self.convert(image, encoding);
        pass.inputs.insert(0, (image.node, Reach::POINT));
        self.derive(image, pass)
    }

    /// Whether the pass reads `source`, directly or through other passes.
    pub fn depends_on(&self, node: impl Into<Node>, source: Node) -> bool {
        let mut is_affected = Vec::new();
        for (index, entry) in self.entries[..=node.into().0].iter().enumerate() {
            let reads_it = entry.pass.inputs.iter().any(|(input, _)| is_affected[input.0]);
            is_affected.push(index == source.0 || reads_it);
        }
        is_affected.last() == Some(&true)
    }

    /// Gives the pass a buffer of its own, so that changing what reads it does not run it again.
    pub fn keep(&mut self, node: impl Into<Node>) {
        self.entries[node.into().0].pass.kept = true;
    }

    /// Adds passes that no slider of their step changes.
    pub fn settled<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let first = self.entries.len();
        let result = build(self);
        for entry in &mut self.entries[first..] {
            entry.pass.conversion = true;
        }
        result
    }

    pub fn convert(&mut self, image: Image, encoding: Encoding) -> Image {
        if image.encoding == encoding {
            return image;
        }
        let pass = match encoding {
            Encoding::Linear => Pass::point("to linear", code!("shared/color"), "to_linear"),
            Encoding::Encoded => Pass::point("to encoded", code!("shared/color"), "to_encoded"),
        };
        let pass = pass.input(image).conversion();
        // Converting the source is part of reading it, not of the step that happens to come first.
        let step = if self.entries[image.node.0].step == 0 { 0 } else { self.step };
        self.in_step(step, |graph| graph.derive(Image { encoding, ..image }, pass))
    }

    /// Adds passes that belong to this step, or with 0 to none.
    pub fn in_step<T>(&mut self, step: usize, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.step, step);
        let result = build(self);
        self.step = outer;
        result
    }

    /// The files of its point operations, each after those that it needs.
    #[cfg(test)]
    pub fn point_code(&self) -> Vec<super::Code> {
        let mut files = Vec::new();
        for entry in &self.entries {
            if let super::pass::Op::Point { code, .. } = &entry.pass.op {
                files.extend(code);
            }
        }
        files
    }

    pub fn finish(self, output: Node) -> Plan {
        Plan { graph: self, output }
    }
}
