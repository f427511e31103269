//! From stored samples to light that is white-balanced as shot: what the kernels that read the sensor share.

use super::balance;
use super::pattern::{PERIOD, Pattern, colors, pattern_of};
use super::sensor::{self, SensorSamples};
use crate::filters::Values;
use crate::io::Mosaic;
use crate::plan::{Code, Graph, Kernel, Pass, Picture, Reach, code};

pub struct Levels {
    pub samples: SensorSamples,
    pub pattern: Pattern,
    pub is_mosaic: bool,
    black: [f32; 3],
    gain: [f32; 3],
    /// Where each channel clips. The lowest is 1, so that white is white.
    pub ceiling: [f32; 3],
    /// Where each is cut off, if highlights are not to be rebuilt.
    pub limit: Option<[f32; 3]>,
}

impl Levels {
    pub fn new(graph: &mut Graph, picture: &Picture, sensor: &Mosaic, values: &Values) -> Self {
        let ceiling = sensor.ceilings();
        Self {
            samples: sensor::samples(graph, picture),
            pattern: pattern_of(sensor),
            is_mosaic: sensor.period > 0,
            black: sensor.black,
            gain: std::array::from_fn(|c| ceiling[c] / (sensor.white[c] - sensor.black[c])),
            ceiling,
            limit: (values.text("highlights") == "clip").then(|| white(sensor, values)),
        }
    }

    /// The deviation of a root after the balance, in the mean of the channels, from that of a stored sample.
    pub fn balanced_noise(&self, deviation: f64) -> f64 {
        deviation * f64::from(self.ceiling.iter().sum::<f32>() / 3.0).sqrt()
    }

    /// A kernel that may use `stored.cl`, after these further files.
    pub fn kernel(&self, graph: &Graph, needs: &[Code], code: Code, entry: &'static str) -> Kernel {
        let mut kernel = Kernel::new(code, entry, graph.shapes.each_pixel());
        for &file in [code!("raw/roots"), code!("raw/mosaic"), code!("raw/stored")].iter().chain(needs).rev() {
            kernel = kernel.including(file);
        }
        let channels = self.samples.format.channels;
        let bytes = self.samples.format.bytes() as i32 / i32::from(channels);
        kernel.define("PERIOD", PERIOD).define("STORED_BYTES", bytes).define("STORED_CHANNELS", channels)
    }

    /// A pass of such a kernel, with the samples as its first input and `SENSOR_PARAMS` as its first arguments.
    pub fn pass(&self, name: &'static str, kernel: Kernel, reach: Reach) -> Pass {
        let pass = Pass::kernel(name, kernel).reading(self.samples.node, reach);
        let pass = pass.arg(colors(self.pattern)).arg(self.samples.size);
        pass.arg(lanes(self.black)).arg(lanes(self.gain)).arg(lanes(self.ceiling)).conversion()
    }
}

/// The brightest grey that the sensor holds, under the temperature that is set.
fn white(sensor: &Mosaic, values: &Values) -> [f32; 3] {
    if balance::chosen(values).is_none() {
        return [1.0; 3];
    }
    let gains = balance::gains(sensor, values).map(|gain| gain as f32);
    let ceilings = sensor.ceilings();
    let level = (0..3).map(|c| ceilings[c] * gains[c]).fold(f32::INFINITY, f32::min);
    gains.map(|gain| level / gain)
}

pub fn lanes([red, green, blue]: [f32; 3]) -> [f32; 4] {
    [red, green, blue, 1.0]
}
