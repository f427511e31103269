//! SAM 2.1 tiny (Ravi et al., 2024), for still images. It finds the outline of whatever it is pointed at.

mod decoder;
mod encoder;
mod layers;

use decoder::Decoder;
use encoder::Encoder;
pub use encoder::Features;
use layers::Weights;
use safetensors::{SafeTensorError, SafeTensors};

/// The photo is stretched to a square of this side.
pub const INPUT_SIDE: usize = 1024;
pub const MASK_SIDE: usize = 256;
pub const DESCRIBED_SIDE: usize = 32;

/// What the model is pointed at. Places are shares of the photo's width and height.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prompt {
    pub clicks: Vec<Click>,
    /// The top left and bottom right of a box round the thing.
    pub frame: Option<[[f32; 2]; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Click {
    pub place: [f32; 2],
    pub is_inside: bool,
}

impl Prompt {
    /// One click inside at each place.
    pub fn at(places: &[[f32; 2]]) -> Self {
        Self { clicks: places.iter().map(|&place| Click { place, is_inside: true }).collect(), frame: None }
    }
}

/// One mask that a prompt may mean.
#[derive(Clone)]
pub struct Guess {
    /// A square of [`MASK_SIDE`], row by row. Above 0 is inside.
    pub logits: Vec<f32>,
    /// How well the model expects it to fit a real thing, from 0 to 1.
    pub score: f32,
}

pub struct Model {
    encoder: Encoder,
    decoder: Decoder,
}

impl Model {
    /// `bytes` must have been checked by their hash.
    pub fn read(bytes: &[u8]) -> Result<Self, SafeTensorError> {
        let file = SafeTensors::deserialize(bytes)?;
        let weights = Weights::new(&file);
        Ok(Self { encoder: Encoder::read(&weights), decoder: Decoder::read(&weights) })
    }

    /// `pixels` are encoded sRGB, in a square of [`INPUT_SIDE`]. It takes seconds, and gives `None` if cancelled.
    pub fn encode(&self, pixels: &[[f32; 3]], is_cancelled: &dyn Fn() -> bool) -> Option<Features> {
        self.encoder.encode(pixels, is_cancelled)
    }

    /// The first guess is for prompts that leave no doubt. The others are a part, a larger part and the whole.
    pub fn decode(&self, features: &Features, prompt: &Prompt) -> [Guess; 4] {
        self.decoder.decode(features, prompt)
    }
}
