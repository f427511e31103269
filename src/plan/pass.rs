//! One pass: a kernel or a point operation, with its inputs and arguments.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use super::{Picture, Reach, Shape, Size};
use crate::io::Depth;

/// A hash of everything that decides a value. Equal keys mean equal pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(u128);

impl Key {
    pub fn of(value: impl Hash) -> Self {
        let mut hasher = Xxh3::new();
        value.hash(&mut hasher);
        Self(hasher.digest128())
    }

    pub fn hex(self) -> String {
        format!("{:032x}", self.0)
    }

    /// Enough of it to tell things apart in a file.
    pub fn short(self) -> String {
        format!("{:.12}", self.hex())
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(xxh3_128(bytes))
    }
}

/// A pass's place in its graph. A pass comes after its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node(pub(super) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    U8,
    U16,
    U32,
    F32,
}

/// How a buffer holds each pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PixelFormat {
    pub scalar: Scalar,
    pub channels: u8,
}

impl PixelFormat {
    pub const RGBA: Self = Self::floats(4);
    pub const BYTE: Self = Self { scalar: Scalar::U8, channels: 1 };
    pub const SHORT: Self = Self { scalar: Scalar::U16, channels: 1 };
    pub const WORD: Self = Self { scalar: Scalar::U32, channels: 1 };

    pub const fn floats(channels: u8) -> Self {
        Self { scalar: Scalar::F32, channels }
    }

    pub fn new(depth: Depth, channels: u8) -> Self {
        let scalar = match depth {
            Depth::U8 => Scalar::U8,
            Depth::U16 => Scalar::U16,
            Depth::F32 => Scalar::F32,
        };
        Self { scalar, channels }
    }

    pub fn bytes(self) -> usize {
        let each = match self.scalar {
            Scalar::U8 => 1,
            Scalar::U16 => 2,
            Scalar::U32 | Scalar::F32 => 4,
        };
        each * usize::from(self.channels)
    }

    /// The stored number that stands for 1.
    pub fn full_scale(self) -> f32 {
        match self.scalar {
            Scalar::U8 => 255.0,
            Scalar::U16 => 65535.0,
            Scalar::U32 | Scalar::F32 => 1.0,
        }
    }
}

/// OpenCL C, embedded by [`code!`](super::code).
#[derive(Clone, Copy, Debug)]
pub struct Code {
    pub text: &'static str,
    /// The hash of the text. It stands for the text in keys and comparisons, which every frame makes many of.
    key: Key,
}

impl Code {
    pub fn new(text: &'static str) -> Self {
        Self { text, key: Key::of_bytes(text.as_bytes()) }
    }
}

impl PartialEq for Code {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Hash for Code {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

/// Numbers that a kernel reads from a buffer, keyed by content.
#[derive(Clone, Debug)]
pub struct Table {
    pub key: Key,
    pub values: Arc<[f32]>,
}

impl Table {
    pub fn new(values: impl Into<Arc<[f32]>>) -> Self {
        let values = values.into();
        Self { key: Key::of_bytes(bytemuck::cast_slice(&values)), values }
    }
}

/// A value that is passed to a kernel.
#[derive(Clone, Debug)]
pub enum Arg {
    Int(i32),
    Int2([i32; 2]),
    Int4([i32; 4]),
    Float(f32),
    Float4([f32; 4]),
    Table(Table),
}

impl Arg {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Int(value) => bytemuck::bytes_of(value),
            Self::Int2(value) => bytemuck::bytes_of(value),
            Self::Int4(value) => bytemuck::bytes_of(value),
            Self::Float(value) => bytemuck::bytes_of(value),
            Self::Float4(value) => bytemuck::bytes_of(value),
            Self::Table(table) => bytemuck::bytes_of(&table.key.0),
        }
    }
}

impl Hash for Arg {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bytes().hash(state);
    }
}

macro_rules! arg_from {
    ($($from:ty => $make:expr),* $(,)?) => {
        $(impl From<$from> for Arg {
            fn from(value: $from) -> Self {
                $make(value)
            }
        })*
    };
}

arg_from! {
    i32 => Arg::Int,
    [i32; 2] => Arg::Int2,
    [i32; 4] => Arg::Int4,
    f32 => Arg::Float,
    [f32; 4] => Arg::Float4,
    Table => Arg::Table,
    bool => |value: bool| Arg::Int(value.into()),
    [f64; 4] => |values: [f64; 4]| Arg::Float4(values.map(|value| value as f32)),
    f64 => |value: f64| Arg::Float(value as f32),
    Size => |size: Size| Arg::Int2([size.width, size.height]),
}

/// Kernels that fill one output, launched in order with the same arguments: `OUTPUT`, each `INPUT`, then the values.
#[derive(Clone, Debug)]
pub struct Kernel {
    pub code: Vec<Code>,
    pub entries: Vec<&'static str>,
    pub defines: Vec<(&'static str, i32)>,
    pub shape: Shape,
    /// A user's kernel. It is compiled without the prelude, whose names must stay free for the user.
    pub user: Option<Arc<UserSource>>,
}

/// The part of a program that a user wrote.
#[derive(Debug)]
pub struct UserSource {
    pub file: std::path::PathBuf,
    /// Of the file's text.
    pub hash: String,
    /// These go before and after the embedded kernel that calls the user's function.
    pub declarations: String,
    pub text: String,
}

impl Kernel {
    pub fn new(code: Code, entry: &'static str, shape: Shape) -> Self {
        Self { code: vec![code], entries: vec![entry], defines: Vec::new(), shape, user: None }
    }

    /// Puts shared functions before the kernel's own file.
    pub fn including(mut self, code: Code) -> Self {
        self.code.insert(0, code);
        self
    }

    /// Launches another kernel of the same program afterwards.
    pub fn then(mut self, entry: &'static str) -> Self {
        self.entries.push(entry);
        self
    }

    /// Each distinct set of constants is one compile, so a slider's value must be an argument instead.
    pub fn define(mut self, name: &'static str, value: impl Into<i32>) -> Self {
        self.defines.push((name, value.into()));
        self
    }
}

#[derive(Clone)]
pub(super) enum Op {
    Upload(Picture),
    /// `float4 function(float4 each_input..., values...)`, with `int x, int y` before the values if `positioned`.
    /// An input with a wider reach is a *lookup*, which comes as an `INPUT` and is never computed in the same kernel.
    Point {
        code: Vec<Code>,
        function: &'static str,
        positioned: bool,
    },
    Kernel(Kernel),
    /// A kernel that reads its one input through `FUSED_AT`, so that conversions before it need no buffer.
    Gather(Kernel),
}

/// What it computes. A kernel's shape is left out, because it changes no pixel.
impl Hash for Op {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Upload(picture) => picture.key.hash(state),
            Self::Point { code, function, .. } => (code, function).hash(state),
            Self::Kernel(kernel) | Self::Gather(kernel) => {
                let user = kernel.user.as_ref().map(|user| &user.hash);
                (&kernel.code, &kernel.entries, &kernel.defines, user).hash(state);
            }
        }
    }
}

#[derive(Clone)]
pub struct Pass {
    pub(super) name: &'static str,
    pub(super) op: Op,
    pub(super) inputs: Vec<(Node, Reach)>,
    pub(super) args: Vec<Arg>,
    /// `None` until the graph fills in the first input's.
    pub(super) size: Option<Size>,
    pub(super) format: PixelFormat,
    /// The time for one output pixel, where a `float4` copy takes 1. Only a guess: it ranks passes.
    pub(super) cost: f32,
    /// How many times as long some pixels may take as others.
    pub(super) unevenness: f32,
    /// No parameter comes between this pass and its reader, so keeping its result would save nothing.
    pub(super) scratch: bool,
    /// It only changes how values are held, whatever its step's parameters.
    pub(super) conversion: bool,
    /// It shows a result, and leaves the steps' own passes unfused so that they stay cached.
    pub(super) viewing: bool,
    /// It is never fused into its reader.
    pub(super) kept: bool,
    /// The passes of earlier steps whose work it does too, so that they need not run.
    pub(super) replaced: Vec<Label>,
}

/// What the profiler calls a pass, and the step that it lists it under.
#[derive(Clone, Copy)]
pub(super) struct Label {
    pub step: usize,
    pub name: &'static str,
}

impl Pass {
    pub(super) fn new(name: &'static str, op: Op) -> Self {
        Self {
            name,
            op,
            inputs: Vec::new(),
            args: Vec::new(),
            size: None,
            format: PixelFormat::RGBA,
            cost: 1.0,
            unevenness: 1.0,
            scratch: false,
            conversion: false,
            viewing: false,
            kept: false,
            replaced: Vec::new(),
        }
    }

    pub fn point(name: &'static str, code: Code, function: &'static str) -> Self {
        Self::new(name, Op::Point { code: vec![code], function, positioned: false })
    }

    /// Puts shared functions before a point operation's own file.
    pub fn including(mut self, shared: Code) -> Self {
        if let Op::Point { code, .. } = &mut self.op {
            code.insert(0, shared);
        }
        self
    }

    /// Tells a point operation which pixel it computes.
    pub fn positioned(mut self) -> Self {
        if let Op::Point { positioned, .. } = &mut self.op {
            *positioned = true;
        }
        self
    }

    pub fn kernel(name: &'static str, kernel: Kernel) -> Self {
        Self::new(name, Op::Kernel(kernel))
    }

    /// A kernel that reads its one input through `FUSED_AT`.
    pub fn gather(name: &'static str, kernel: Kernel) -> Self {
        Self::new(name, Op::Gather(kernel))
    }

    /// Adds an input of which each output pixel reads only the same pixel.
    pub fn input(self, node: impl Into<Node>) -> Self {
        self.reading(node, Reach::POINT)
    }

    /// Adds an input, and says which of its pixels each output pixel reads.
    pub fn reading(mut self, node: impl Into<Node>, reach: Reach) -> Self {
        self.inputs.push((node.into(), reach));
        self
    }

    pub fn arg(mut self, value: impl Into<Arg>) -> Self {
        self.args.push(value.into());
        self
    }

    /// Three `float4` rows.
    pub fn matrix(mut self, matrix: crate::io::Matrix) -> Self {
        for [a, b, c] in matrix {
            self = self.arg([a, b, c, 0.0]);
        }
        self
    }

    pub fn size(self, size: Size) -> Self {
        Self { size: Some(size), ..self }
    }

    pub fn format(self, format: PixelFormat) -> Self {
        Self { format, ..self }
    }

    pub fn cost(self, cost: f32) -> Self {
        Self { cost, ..self }
    }

    /// Some pixels may take this many times as long as others, so a measurement of one band says less about the next.
    pub fn uneven(self, unevenness: f32) -> Self {
        Self { unevenness, ..self }
    }

    /// No slider of its step changes it, so a drag is not expected to run it again.
    pub fn conversion(self) -> Self {
        Self { conversion: true, ..self }
    }

    /// Says that it also does the work of the pass `name` of an earlier step, and so changes with that step.
    pub fn replacing(mut self, step: usize, name: &'static str) -> Self {
        self.replaced.push(Label { step, name });
        self
    }

    /// Its result is not worth keeping in the cache: whatever changes its reader changes it too.
    pub fn scratch(self) -> Self {
        Self { scratch: true, ..self }
    }
}
