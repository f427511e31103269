//! The mask decoder: a few tokens for the prompt and the image's tokens attend to each other, and give four masks.

use std::f32::consts::TAU;

use rten_tensor::prelude::*;
use rten_tensor::{Matrix, NdTensor};

use super::encoder::Features;
use super::layers::{
    FeedForward, LayerNorm, Linear, Tokens, Weights, add_to, added, attend, gelu, in_chunks, multiply, relu, values,
    values_mut,
};
use super::{Guess, INPUT_SIDE, MASK_SIDE, Prompt};

const HEADS: usize = 8;
const CHANNELS: usize = 256;
const GRID: usize = 64;
/// The tokens before the prompt's: one that this use ignores, one for the scores, and then one for each mask.
const SCORE_TOKEN: usize = 1;
const FIRST_MASK_TOKEN: usize = 2;

pub struct Decoder {
    output_tokens: Vec<f32>,
    /// A row for each axis: the frequencies that encode a place.
    frequencies: Tokens,
    /// Rows for a point outside, a point inside, and a box's two corners.
    roles: Tokens,
    end_of_prompt: Vec<f32>,
    /// The place of each of the image's tokens.
    image_places: Tokens,
    blocks: [Block; 2],
    last_attention: Attention,
    last_norm: LayerNorm,
    enlarge: [Linear; 2],
    enlarge_norm: LayerNorm,
    mask_heads: [FeedForward; 4],
    score_head: FeedForward,
}

impl Decoder {
    pub fn read(all: &Weights<'_>) -> Self {
        let weights = all.part("mask_decoder");
        let image_frequencies = all.matrix("shared_image_embedding.positional_embedding");
        let centre = |token: usize| [token % GRID, token / GRID].map(|cell| (cell as f32 + 0.5) / GRID as f32);
        let image_places: Vec<f32> = (0..GRID * GRID).flat_map(|at| encoded(&image_frequencies, centre(at))).collect();
        let head = |name: &str| FeedForward::read(&weights.part(name), relu);
        Self {
            output_tokens: ["obj_score_token", "iou_token", "mask_tokens"]
                .map(|name| weights.part(name).vector("weight"))
                .concat(),
            frequencies: all.matrix("prompt_encoder.shared_embedding.positional_embedding"),
            roles: all.matrix("prompt_encoder.point_embed.weight"),
            end_of_prompt: all.vector("prompt_encoder.not_a_point_embed.weight"),
            image_places: NdTensor::from_data([GRID * GRID, CHANNELS], image_places),
            blocks: [0, 1].map(|index| Block::read(&weights.part(&format!("transformer.layers.{index}")), index == 0)),
            last_attention: Attention::read(&weights.part("transformer.final_attn_token_to_image")),
            last_norm: LayerNorm::read(&weights.part("transformer.layer_norm_final_attn"), 1e-5),
            enlarge: ["upscale_conv1", "upscale_conv2"].map(|name| read_enlarging(&weights.part(name))),
            enlarge_norm: LayerNorm::read(&weights.part("upscale_layer_norm"), 1e-6),
            mask_heads: [0, 1, 2, 3].map(|index| head(&format!("output_hypernetworks_mlps.{index}"))),
            score_head: head("iou_prediction_head"),
        }
    }

    pub fn decode(&self, features: &Features, prompt: &Prompt) -> [Guess; 4] {
        let places = self.prompt_tokens(prompt);
        let mut tokens = places.clone();
        let mut image = self.blocks[0].apply(&mut tokens, &places, &features.coarse, &self.image_places);
        image = self.blocks[1].apply(&mut tokens, &places, &image, &self.image_places);
        let change = self.last_attention.to_image(&added(tokens.clone(), &places), &image, &self.image_places);
        let tokens = self.last_norm.of(values(&added(tokens, &change)));

        let token = |index: usize| &tokens[index * CHANNELS..][..CHANNELS];
        let scores = self.score_head.of(token(SCORE_TOKEN));
        let filters = [0, 1, 2, 3].map(|mask| self.mask_heads[mask].of(token(FIRST_MASK_TOKEN + mask))).concat();
        let logits = self.enlarged_logits(features, &image, &filters);
        [0, 1, 2, 3].map(|mask| Guess {
            logits: (0..MASK_SIDE * MASK_SIDE).map(|pixel| values(&logits)[4 * folded_index(pixel) + mask]).collect(),
            score: 1.0 / (1.0 + (-scores[mask]).exp()),
        })
    }

    fn prompt_tokens(&self, prompt: &Prompt) -> Tokens {
        let clicks = prompt.clicks.iter().map(|click| (click.place, usize::from(click.is_inside)));
        let corners = prompt.frame.into_iter().flat_map(|[first, second]| [(first, 2), (second, 3)]);
        let mut tokens = self.output_tokens.clone();
        for (place, role) in clicks.chain(corners) {
            // The model takes whole pixels of its input, and looks at their centres.
            let mut token = encoded(&self.frequencies, place.map(|share| share + 0.5 / INPUT_SIDE as f32));
            add_to(&mut token, &values(&self.roles)[role * CHANNELS..]);
            tokens.extend(token);
        }
        tokens.extend(&self.end_of_prompt);
        NdTensor::from_data([tokens.len() / CHANNELS, CHANNELS], tokens)
    }

    /// For each of the image's tokens, the four masks' logits at its 16 pixels, folded as the fine features are.
    fn enlarged_logits(&self, features: &Features, image: &Tokens, filters: &[f32]) -> Tokens {
        let channels = filters.len() / 4;
        let filters = Matrix::from_data([4, channels], filters);
        in_chunks(image, 16 * 4, |first, image, logits| {
            let mut middle = self.enlarge[0].of(image);
            add_to(&mut middle, &values(&features.middle)[first * features.middle.size(1)..]);
            self.enlarge_norm.normalize(&mut middle);
            gelu(&mut middle);
            let mut fine = self.enlarge[1].of(&middle);
            add_to(&mut fine, &values(&features.fine)[first * features.fine.size(1)..]);
            gelu(&mut fine);
            multiply(
                logits,
                Matrix::from_data([fine.len() / channels, channels], &fine[..]),
                filters.transposed(),
                1.0,
            );
        })
    }
}

/// Where a pixel of the mask stands after two foldings.
fn folded_index(pixel: usize) -> usize {
    let [x, y] = [pixel % MASK_SIDE, pixel / MASK_SIDE];
    (y / 4 * GRID + x / 4) * 16 + (y / 2 % 2 * 2 + x / 2 % 2) * 4 + y % 2 * 2 + x % 2
}

/// A transposed convolution that doubles the side, as a linear layer whose result is folded.
fn read_enlarging(weights: &Weights<'_>) -> Linear {
    let bias = weights.vector("bias");
    let stored = weights.matrix("weight");
    let folded =
        NdTensor::from_fn(stored.shape(), |[input, at]| stored[[input, at % bias.len() * 4 + at / bias.len()]]);
    Linear::new(folded.view(), bias.repeat(4))
}

/// The sines and then the cosines that stand for a place.
fn encoded(frequencies: &Tokens, [x, y]: [f32; 2]) -> Vec<f32> {
    let angle = |index| TAU * ((2.0 * x - 1.0) * frequencies[[0, index]] + (2.0 * y - 1.0) * frequencies[[1, index]]);
    let angles = || (0..CHANNELS / 2).map(angle);
    angles().map(f32::sin).chain(angles().map(f32::cos)).collect()
}

struct Attention {
    query: Linear,
    key: Linear,
    content: Linear,
    output: Linear,
}

impl Attention {
    fn read(weights: &Weights<'_>) -> Self {
        let [query, key, content, output] =
            ["q_proj", "k_proj", "v_proj", "o_proj"].map(|name| Linear::read(&weights.part(name)));
        Self { query, key, content, output }
    }

    fn apply(&self, queries: &Tokens, keys: &Tokens, contents: &Tokens) -> Tokens {
        let attended =
            attend(self.query.apply(queries).view(), keys.view(), self.content.apply(contents).view(), HEADS);
        self.output.apply(&attended)
    }

    fn to_image(&self, queries: &Tokens, image: &Tokens, places: &Tokens) -> Tokens {
        self.apply(queries, &placed(&self.key, image, places), image)
    }
}

/// The layer's result for the image's tokens plus their places.
fn placed(layer: &Linear, image: &Tokens, places: &Tokens) -> Tokens {
    in_chunks(image, layer.outputs(), |first, image, output| {
        let mut sum = image.to_vec();
        add_to(&mut sum, &values(places)[first * CHANNELS..]);
        layer.fill(output, &sum);
    })
}

struct Block {
    is_first: bool,
    among_tokens: Attention,
    tokens_to_image: Attention,
    feed_forward: FeedForward,
    image_to_tokens: Attention,
    norms: [LayerNorm; 4],
}

impl Block {
    fn read(weights: &Weights<'_>, is_first: bool) -> Self {
        Self {
            is_first,
            among_tokens: Attention::read(&weights.part("self_attn")),
            tokens_to_image: Attention::read(&weights.part("cross_attn_token_to_image")),
            feed_forward: FeedForward::read(&weights.part("mlp"), relu),
            image_to_tokens: Attention::read(&weights.part("cross_attn_image_to_token")),
            norms: [1, 2, 3, 4].map(|number| LayerNorm::read(&weights.part(&format!("layer_norm{number}")), 1e-5)),
        }
    }

    /// Changes the prompt's tokens, and returns the image's.
    fn apply(&self, tokens: &mut Tokens, places: &Tokens, image: &Tokens, image_places: &Tokens) -> Tokens {
        let with_places = |tokens: &Tokens| added(tokens.clone(), places);
        // At first the tokens are their own places.
        let queries = if self.is_first { tokens.clone() } else { with_places(tokens) };
        let change = self.among_tokens.apply(&queries, &self.among_tokens.key.apply(&queries), tokens);
        *tokens = if self.is_first { change } else { added(change, tokens) };
        self.norms[0].normalize(values_mut(tokens));

        *tokens = added(self.tokens_to_image.to_image(&with_places(tokens), image, image_places), tokens);
        self.norms[1].normalize(values_mut(tokens));
        let change = self.feed_forward.of(values(tokens));
        add_to(values_mut(tokens), &change);
        self.norms[2].normalize(values_mut(tokens));

        let Attention { query, key, content, output } = &self.image_to_tokens;
        let queries = placed(query, image, image_places);
        let attended =
            attend(queries.view(), key.apply(&with_places(tokens)).view(), content.apply(tokens).view(), HEADS);
        in_chunks(&attended, CHANNELS, |first, attended, changed| {
            output.fill(changed, attended);
            add_to(changed, &values(image)[first * CHANNELS..]);
            self.norms[3].normalize(changed);
        })
    }
}
