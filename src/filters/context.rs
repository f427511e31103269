//! What a filter may know besides its input and its own values.

use super::Inputs;
use super::mask::{self, MaskInputs, Part};
use super::tone::rendering::Rendering;
use crate::plan::{Graph, Image, Map, Node, Picture};

pub struct Context<'a> {
    /// The decoded file. Its `source` holds the metadata and, for a RAW, what is known about the sensor.
    pub photo: &'a Picture,
    /// The files that steps name.
    pub inputs: &'a Inputs,
    /// The photo after only its development and the geometry steps so far.
    pub original: Image,
    /// The photo after only its development.
    pub developed: Image,
    /// The way from the step's pixels back to the photo's.
    pub map: &'a Map,
    pub mask: Option<StepMask<'a>>,
    /// How the later steps turn this step's light into the picture's tones.
    pub rendering: &'a Rendering,
}

/// The mask of the step that is being planned.
pub struct StepMask<'a> {
    pub parts: &'a [Part],
    pub invert: bool,
    /// The image whose tones and colours its ranges select: the input of the step, or of its adjustment's first step.
    pub input: Image,
}

impl Context<'_> {
    /// One float for each pixel of the step's input: how much of the step shows there. `None` without a mask.
    ///
    /// The passes are added when this is called. They are the very ones that the step is blended by afterwards.
    pub fn mask_weights(&self, graph: &mut Graph) -> Result<Option<Node>, String> {
        let Some(mask) = &self.mask else { return Ok(None) };
        let Self { inputs: files, map, developed, original, .. } = *self;
        mask::weights(
            graph,
            &MaskInputs { input: mask.input, developed, original, map, files },
            mask.parts,
            mask.invert,
        )
    }
}
