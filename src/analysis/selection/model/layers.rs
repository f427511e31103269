//! The kinds of layer that the model is made of, on RTen's tensors, matrix products and vector maths.

use rayon::prelude::*;
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::prelude::*;
use rten_tensor::{Matrix, NdTensor};
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};
use safetensors::SafeTensors;

/// A row for each token, and a column for each channel. An image's tokens are a square, row by row.
pub type Tokens = NdTensor<f32, 2>;

/// Tokens go through a layer this many at a time, so that what lies between two products stays in the cache.
const CHUNK: usize = 192;

/// The tensors whose names start with one prefix. The file has been checked by its hash, so each one is there.
pub struct Weights<'a> {
    file: &'a SafeTensors<'a>,
    prefix: String,
}

impl<'a> Weights<'a> {
    pub fn new(file: &'a SafeTensors<'a>) -> Self {
        Self { file, prefix: String::new() }
    }

    pub fn part(&self, name: &str) -> Self {
        Self { file: self.file, prefix: format!("{}{name}.", self.prefix) }
    }

    pub fn has(&self, name: &str) -> bool {
        self.file.tensor(&format!("{}{name}", self.prefix)).is_ok()
    }

    /// Its first dimension is the rows, and all others are the columns.
    pub fn matrix(&self, name: &str) -> Tokens {
        let tensor = self.file.tensor(&format!("{}{name}", self.prefix)).expect("the model's file has this tensor");
        let values: Vec<f32> = bytemuck::pod_collect_to_vec(tensor.data());
        let rows = tensor.shape()[0];
        NdTensor::from_data([rows, values.len() / rows], values)
    }

    pub fn vector(&self, name: &str) -> Vec<f32> {
        self.matrix(name).into_data()
    }
}

pub fn values(tokens: &Tokens) -> &[f32] {
    tokens.data().expect("owned tokens are contiguous")
}

pub fn values_mut(tokens: &mut Tokens) -> &mut [f32] {
    tokens.data_mut().expect("owned tokens are contiguous")
}

pub fn add_to(sum: &mut [f32], other: &[f32]) {
    for (sum, other) in sum.iter_mut().zip(other) {
        *sum += other;
    }
}

pub fn added(mut tokens: Tokens, other: &Tokens) -> Tokens {
    add_to(values_mut(&mut tokens), values(other));
    tokens
}

pub fn gelu(values: &mut [f32]) {
    Gelu {}.map_mut(values);
}

pub fn relu(values: &mut [f32]) {
    for value in values {
        *value = value.max(0.0);
    }
}

/// Fills `out` with `scale` times the product.
pub fn multiply(out: &mut [f32], left: Matrix<'_>, right: Matrix<'_>, scale: f32) {
    let options = GemmOptions { alpha: scale, ..GemmOptions::default() };
    let product = GemmExecutor::new().gemm(out, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), options);
    product.expect("the layers' sizes fit each other");
}

/// Has `work` fill each chunk of a result with this many channels, on all cores. It is also given the chunk's first row.
pub fn in_chunks(input: &Tokens, channels: usize, work: impl Fn(usize, &[f32], &mut [f32]) + Sync) -> Tokens {
    let [count, input_channels] = input.shape();
    let mut output = vec![0.0; count * channels];
    let chunks = values(input).par_chunks(CHUNK * input_channels).zip(output.par_chunks_mut(CHUNK * channels));
    chunks.enumerate().for_each(|(index, (input, output))| work(index * CHUNK, input, output));
    NdTensor::from_data([count, channels], output)
}

pub struct Linear {
    weights: PackedBMatrix<f32>,
    pub bias: Vec<f32>,
}

impl Linear {
    pub fn read(weights: &Weights<'_>) -> Self {
        Self::new(weights.matrix("weight").transposed(), weights.vector("bias"))
    }

    /// `weights` has a row for each input.
    pub fn new(weights: Matrix<'_>, bias: Vec<f32>) -> Self {
        Self { weights: GemmExecutor::<f32>::new().prepack_b(weights), bias }
    }

    pub fn outputs(&self) -> usize {
        self.bias.len()
    }

    pub fn apply(&self, input: &Tokens) -> Tokens {
        in_chunks(input, self.outputs(), |_, input, output| self.fill(output, input))
    }

    /// For a chunk of tokens.
    pub fn of(&self, input: &[f32]) -> Vec<f32> {
        let mut output = vec![0.0; input.len() / self.weights.rows() * self.outputs()];
        self.fill(&mut output, input);
        output
    }

    pub fn fill(&self, output: &mut [f32], input: &[f32]) {
        let inputs = self.weights.rows();
        let input = GemmInputA::Unpacked(Matrix::from_data([input.len() / inputs, inputs], input));
        let options = GemmOptions { bias: Some(BiasVector::Row(&self.bias)), ..GemmOptions::default() };
        let product = GemmExecutor::new().gemm(output, input, GemmInputB::Packed(&self.weights), options);
        product.expect("the layers' sizes fit each other");
    }
}

pub struct LayerNorm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    pub fn read(weights: &Weights<'_>, epsilon: f32) -> Self {
        Self { scale: weights.vector("weight"), bias: weights.vector("bias"), epsilon }
    }

    pub fn plain(channels: usize) -> Self {
        Self { scale: vec![1.0; channels], bias: vec![0.0; channels], epsilon: 1e-5 }
    }

    pub fn normalize(&self, tokens: &mut [f32]) {
        let channels = self.scale.len();
        for token in tokens.chunks_exact_mut(channels) {
            let mean = Sum::new(token).dispatch() / channels as f32;
            let variance = SumSquareSub::new(token, mean).dispatch() / channels as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(token, options).dispatch();
        }
    }

    pub fn of(&self, tokens: &[f32]) -> Vec<f32> {
        let mut tokens = tokens.to_vec();
        self.normalize(&mut tokens);
        tokens
    }
}

/// Two or three linear layers, with an activation between them.
pub struct FeedForward {
    layers: Vec<Linear>,
    activation: fn(&mut [f32]),
}

impl FeedForward {
    pub fn read(weights: &Weights<'_>, activation: fn(&mut [f32])) -> Self {
        let parts = ["proj_in", "layers.0", "proj_out"].map(|name| weights.part(name));
        Self { layers: parts.iter().filter(|part| part.has("weight")).map(Linear::read).collect(), activation }
    }

    pub fn of(&self, tokens: &[f32]) -> Vec<f32> {
        let mut tokens = self.layers[0].of(tokens);
        for layer in &self.layers[1..] {
            (self.activation)(&mut tokens);
            tokens = layer.of(&tokens);
        }
        tokens
    }
}

/// Scaled dot-product attention. Each head has its own run of the channels.
pub fn attend(queries: Matrix<'_>, keys: Matrix<'_>, contents: Matrix<'_>, heads: usize) -> Tokens {
    let [count, channels] = queries.shape();
    let width = channels / heads;
    let mut output = vec![0.0; count * channels];
    output.par_chunks_mut(CHUNK * channels).enumerate().for_each(|(index, output)| {
        let rows = index * CHUNK..index * CHUNK + output.len() / channels;
        let mut scores = vec![0.0; rows.len() * keys.size(0)];
        let mut mixed = vec![0.0; rows.len() * width];
        for head in 0..heads {
            let own = head * width..(head + 1) * width;
            let own_keys = keys.slice((.., own.clone()));
            let scale = (width as f32).sqrt().recip();
            multiply(&mut scores, queries.slice((rows.clone(), own.clone())), own_keys.transposed(), scale);
            for row in scores.chunks_exact_mut(keys.size(0)) {
                Softmax::new_mut(row).dispatch();
            }
            let shares = Matrix::from_data([rows.len(), keys.size(0)], &scores[..]);
            multiply(&mut mixed, shares, contents.slice((.., own.clone())), 1.0);
            for (token, mixed) in output.chunks_exact_mut(channels).zip(mixed.chunks_exact(width)) {
                token[own.clone()].copy_from_slice(mixed);
            }
        }
    });
    NdTensor::from_data([count, channels], output)
}

/// Each square of four tokens as one token with four times the channels.
pub fn folded(tokens: &Tokens) -> Tokens {
    let [count, channels] = tokens.shape();
    let half = count.isqrt() / 2;
    let mut folded = Vec::with_capacity(count * channels);
    for two_rows in values(tokens).chunks_exact(4 * half * channels) {
        let (upper, lower) = two_rows.split_at(2 * half * channels);
        for (upper, lower) in upper.chunks_exact(2 * channels).zip(lower.chunks_exact(2 * channels)) {
            folded.extend_from_slice(upper);
            folded.extend_from_slice(lower);
        }
    }
    NdTensor::from_data([half * half, 4 * channels], folded)
}

/// The highest of each square of four tokens.
pub fn pooled(tokens: &Tokens) -> Tokens {
    let channels = tokens.size(1);
    in_chunks(&folded(tokens), channels, |_, squares, output| {
        for (square, highest) in squares.chunks_exact(4 * channels).zip(output.chunks_exact_mut(channels)) {
            highest.copy_from_slice(&square[..channels]);
            for token in square.chunks_exact(channels).skip(1) {
                for (highest, &value) in highest.iter_mut().zip(token) {
                    *highest = highest.max(value);
                }
            }
        }
    })
}
