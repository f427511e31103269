//! The image encoder: Hiera, a transformer in four stages of falling resolution, and the layers that join the stages.

use rayon::prelude::*;
use rten_tensor::prelude::*;
use rten_tensor::{Matrix, NdTensor};

use super::layers::{
    FeedForward, LayerNorm, Linear, Tokens, Weights, add_to, attend, folded, gelu, in_chunks, multiply, pooled, values,
    values_mut,
};
use super::{INPUT_SIDE, MASK_SIDE};

/// ImageNet's, which the model was trained with.
const MEAN: [f32; 3] = [0.485, 0.456, 0.406];
const DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];
const PATCH: usize = 7;
const STRIDE: usize = INPUT_SIDE / MASK_SIDE;
/// For each block: its heads, and the side of its windows. A side of 64 is the whole image.
const BLOCKS: [(usize, usize); 12] =
    [(1, 8), (2, 8), (2, 4), (4, 4), (4, 14), (4, 64), (4, 14), (4, 64), (4, 14), (4, 64), (8, 14), (8, 7)];
const STAGE_ENDS: [usize; 4] = [0, 2, 9, 11];

/// What the model has made of a photo. Each has 64 × 64 tokens: the finer two are folded to that.
pub struct Features {
    pub(super) coarse: Tokens,
    pub(super) middle: Tokens,
    pub(super) fine: Tokens,
    /// The results of the last two stages, which know most of what things are. The first is folded.
    late_stages: [Tokens; 2],
}

impl Features {
    /// Of one cell in a square of [`DESCRIBED_SIDE`](super::DESCRIBED_SIDE): both late stages, each standardized.
    pub fn description(&self, cell: usize) -> Vec<f32> {
        let [third, fourth] =
            self.late_stages.each_ref().map(|stage| &values(stage)[cell * stage.size(1)..][..stage.size(1)]);
        let mut pooled = vec![0.0; third.len() / 4];
        for token in third.chunks_exact(pooled.len()) {
            add_to(&mut pooled, token);
        }
        [&pooled[..], fourth].map(|numbers| LayerNorm::plain(numbers.len()).of(numbers)).concat()
    }
}

pub struct Encoder {
    patches: Linear,
    /// Where each token is, in a grid of 7 × 7 that is stretched and one of 8 × 8 that is repeated. A row is a channel.
    stretched_places: Tokens,
    repeated_places: Tokens,
    blocks: Vec<Block>,
    /// For each stage's result, the last stage first.
    necks: [Linear; 4],
    to_fine: Linear,
    to_middle: Linear,
    /// Says that there are no earlier frames of a video, and no earlier mask.
    no_history: Vec<f32>,
}

impl Encoder {
    pub fn read(weights: &Weights<'_>) -> Self {
        let backbone = weights.part("vision_encoder.backbone");
        let mut no_history = weights.vector("no_memory_embedding");
        add_to(&mut no_history, &weights.vector("prompt_encoder.no_mask_embed.weight"));
        let block = |(index, (heads, window))| Block::read(&backbone.part(&format!("blocks.{index}")), heads, window);
        let places = |name, side: usize| {
            let grid = backbone.vector(name);
            NdTensor::from_data([grid.len() / (side * side), side * side], grid)
        };
        Self {
            patches: Linear::read(&backbone.part("patch_embed.projection")),
            stretched_places: places("pos_embed", 7),
            repeated_places: places("pos_embed_window", 8),
            blocks: BLOCKS.into_par_iter().enumerate().map(block).collect(),
            necks: [0, 1, 2, 3].map(|index| Linear::read(&weights.part(&format!("vision_encoder.neck.convs.{index}")))),
            to_fine: Linear::read(&weights.part("mask_decoder.conv_s0")),
            to_middle: Linear::read(&weights.part("mask_decoder.conv_s1")),
            no_history,
        }
    }

    pub fn encode(&self, pixels: &[[f32; 3]], is_cancelled: &dyn Fn() -> bool) -> Option<Features> {
        let mut tokens = self.embed(pixels);
        let mut stages = Vec::new();
        for (index, block) in self.blocks.iter().enumerate() {
            if is_cancelled() {
                return None;
            }
            tokens = block.apply(&tokens);
            if STAGE_ENDS.contains(&index) {
                stages.push(tokens.clone());
            }
        }
        let narrowed = |stage: &Tokens, neck: &Linear, last: &Linear| {
            in_chunks(stage, last.outputs(), |_, input, output| last.fill(output, &neck.of(input)))
        };
        let mut coarse = self.necks[1].apply(&stages[2]);
        let coarsest = self.necks[0].apply(&stages[3]);
        let channels = coarse.size(1);
        for (index, token) in values_mut(&mut coarse).chunks_exact_mut(channels).enumerate() {
            let parent = index / 128 * 32 + index % 64 / 2;
            add_to(token, &values(&coarsest)[parent * channels..]);
            add_to(token, &self.no_history);
        }
        Some(Features {
            coarse,
            middle: folded(&narrowed(&stages[1], &self.necks[2], &self.to_middle)),
            fine: folded(&folded(&narrowed(&stages[0], &self.necks[3], &self.to_fine))),
            late_stages: [folded(&stages[2]), stages[3].clone()],
        })
    }

    /// A token for each patch of the image, with its place.
    fn embed(&self, pixels: &[[f32; 3]]) -> Tokens {
        let channels = self.patches.outputs();
        let repeated = self.repeated_places.transposed().to_tensor();
        let mut tokens = vec![0.0; MASK_SIDE * MASK_SIDE * channels];
        tokens.par_chunks_mut(MASK_SIDE * channels).enumerate().for_each(|(row, tokens)| {
            let stretch: Vec<f32> = (0..MASK_SIDE).flat_map(|column| cubic_weights(column, row)).collect();
            multiply(tokens, Matrix::from_data([MASK_SIDE, 49], &stretch[..]), self.stretched_places.transposed(), 1.0);
            add_to(tokens, &self.patches.of(&row_of_patches(pixels, row)));
            for eight in tokens.chunks_exact_mut(8 * channels) {
                add_to(eight, &values(&repeated)[row % 8 * 8 * channels..]);
            }
        });
        NdTensor::from_data([MASK_SIDE * MASK_SIDE, channels], tokens)
    }
}

/// The normalized values under each patch of a row, with zeros past the image's edge.
fn row_of_patches(pixels: &[[f32; 3]], row: usize) -> Vec<f32> {
    let inside = |token: usize, tap: usize| (token * STRIDE + tap).checked_sub(PATCH / 2).filter(|&at| at < INPUT_SIDE);
    let mut patches = Vec::with_capacity(MASK_SIDE * 3 * PATCH * PATCH);
    for column in 0..MASK_SIDE {
        for channel in 0..3 {
            patches.extend((0..PATCH * PATCH).map(|tap| {
                match (inside(column, tap % PATCH), inside(row, tap / PATCH)) {
                    (Some(x), Some(y)) => (pixels[y * INPUT_SIDE + x][channel] - MEAN[channel]) / DEVIATION[channel],
                    _ => 0.0,
                }
            }));
        }
    }
    patches
}

/// The weight of each cell of a 7 × 7 grid at one token, when the grid is stretched by PyTorch's bicubic.
fn cubic_weights(column: usize, row: usize) -> [f32; 49] {
    const A: f32 = -0.75;
    let [across, down] = [column, row].map(|token| {
        let at = (token as f32 + 0.5) * 7.0 / MASK_SIDE as f32 - 0.5;
        let mut weights = [0.0; 7];
        for cell in at.floor() as i32 - 1..at.floor() as i32 + 3 {
            let d = (at - cell as f32).abs();
            let near = ((A + 2.0) * d - (A + 3.0)) * d * d + 1.0;
            weights[cell.clamp(0, 6) as usize] += if d <= 1.0 { near } else { A * (((d - 5.0) * d + 8.0) * d - 4.0) };
        }
        weights
    });
    std::array::from_fn(|cell| across[cell % 7] * down[cell / 7])
}

struct Block {
    heads: usize,
    window: usize,
    first_norm: LayerNorm,
    /// Gives the query, the key and the content, side by side.
    to_attention: Linear,
    from_attention: Linear,
    /// A stage's first block doubles the channels with this, and halves the side.
    widen: Option<Linear>,
    second_norm: LayerNorm,
    feed_forward: FeedForward,
}

impl Block {
    fn read(weights: &Weights<'_>, heads: usize, window: usize) -> Self {
        Self {
            heads,
            window,
            first_norm: LayerNorm::read(&weights.part("layer_norm1"), 1e-6),
            to_attention: Linear::read(&weights.part("attn.qkv")),
            from_attention: Linear::read(&weights.part("attn.proj")),
            widen: weights.has("proj.weight").then(|| Linear::read(&weights.part("proj"))),
            second_norm: LayerNorm::read(&weights.part("layer_norm2"), 1e-6),
            feed_forward: FeedForward::read(&weights.part("mlp"), gelu),
        }
    }

    fn apply(&self, input: &Tokens) -> Tokens {
        let channels = self.from_attention.outputs();
        let widened = self.widen.as_ref().map(|widen| {
            pooled(&in_chunks(input, channels, |_, input, output| widen.fill(output, &self.first_norm.of(input))))
        });
        let skipped = values(widened.as_ref().unwrap_or(input));
        in_chunks(&self.attend_in_windows(input), channels, |first, attended, output| {
            self.from_attention.fill(output, attended);
            add_to(output, &skipped[first * channels..]);
            let change = self.feed_forward.of(&self.second_norm.of(output));
            add_to(output, &change);
        })
    }

    fn attend_in_windows(&self, input: &Tokens) -> Tokens {
        let channels = self.from_attention.outputs();
        let side = input.size(0).isqrt();
        let shrink = if self.widen.is_some() { 2 } else { 1 };
        let [new_side, new_window] = [side, self.window].map(|length| length / shrink);
        let mut output = vec![0.0; new_side * new_side * channels];
        output.par_chunks_mut(new_window * new_side * channels).enumerate().for_each(|(band, rows)| {
            for across in 0..side.div_ceil(self.window) {
                let attended = self.attend_in_window(input, across * self.window, band * self.window);
                let window_rows = values(&attended).chunks_exact(new_window * channels);
                for (row, attended) in rows.chunks_exact_mut(new_side * channels).zip(window_rows) {
                    let rest = &mut row[across * new_window * channels..];
                    let length = rest.len().min(attended.len());
                    rest[..length].copy_from_slice(&attended[..length]);
                }
            }
        });
        NdTensor::from_data([new_side * new_side, channels], output)
    }

    /// A window that reaches past the image is filled up with zeros.
    fn attend_in_window(&self, input: &Tokens, left: usize, top: usize) -> Tokens {
        let [count, input_channels] = input.shape();
        let side = count.isqrt();
        let length = self.window.min(side - left) * input_channels;
        let mut window = Tokens::zeros([self.window * self.window, input_channels]);
        for (y, row) in (top..side).zip(values_mut(&mut window).chunks_exact_mut(self.window * input_channels)) {
            row[..length].copy_from_slice(&values(input)[(y * side + left) * input_channels..][..length]);
            self.first_norm.normalize(&mut row[..length]);
        }
        let all = self.to_attention.apply(&window);
        let channels = self.from_attention.outputs();
        let [queries, keys, contents] = [0, 1, 2].map(|part| all.slice((.., part * channels..(part + 1) * channels)));
        if self.widen.is_some() {
            attend(pooled(&queries.to_tensor()).view(), keys, contents, self.heads)
        } else {
            attend(queries, keys, contents, self.heads)
        }
    }
}
