//! The passes of a soft proof, which show on the canvas what another device would make of the picture.

use super::{Encoding, Graph, Image, Pass, Table, code};
use crate::io::{DeviceGamut, Matrix, PROOF_GRID, matrix};

/// In Oklab: how far a colour may be missed and still count as in the gamut. A profile's tables do not quite undo each
/// other, where a matrix does.
const MATRIX_TOLERANCE: f32 = 0.004;
const TABLE_TOLERANCE: f32 = 0.02;

#[derive(Clone)]
pub struct Proof {
    device: Device,
    /// Colours that the device cannot make are painted over.
    pub warns: bool,
}

/// [`DeviceGamut`], with its tables keyed.
#[derive(Clone)]
enum Device {
    Primaries(Matrix),
    Tables { shown: Table, nearest: Table },
}

impl Proof {
    pub fn new(gamut: DeviceGamut) -> Self {
        let device = match gamut {
            DeviceGamut::Primaries { to_srgb } => Device::Primaries(to_srgb),
            DeviceGamut::Tables { shown, nearest } => {
                Device::Tables { shown: Table::new(shown), nearest: Table::new(nearest) }
            }
        };
        Self { device, warns: false }
    }
}

impl Graph {
    pub fn proof(&mut self, image: Image, proof: &Proof) -> Image {
        let wide = DeviceGamut::table_to_srgb();
        // No file holds what is brighter than white, so that is not the device's fault.
        let in_wide = self.clipped_to(image, wide);
        let wanted = self.change_primaries(in_wide, wide);
        let (shown, nearest, tolerance) = match &proof.device {
            Device::Primaries(to_srgb) => {
                let clipped = self.clipped_to(image, *to_srgb);
                let shown = self.change_primaries(clipped, *to_srgb);
                (shown, shown, MATRIX_TOLERANCE)
            }
            Device::Tables { shown, nearest } => {
                let [shown, nearest] = [shown, nearest].map(|table| {
                    let found = self.apply(in_wide, Encoding::Encoded, look_up(table));
                    self.change_primaries(found, wide)
                });
                (shown, nearest, TABLE_TOLERANCE)
            }
        };
        if !proof.warns {
            return shown;
        }
        let pass = Pass::point("gamut warning", code!("plan/proof"), "proof_warning");
        let pass = pass.including(code!("shared/oklab")).including(code!("shared/color"));
        self.apply(shown, Encoding::Linear, pass.input(wanted).input(nearest).arg(tolerance).cost(2.0))
    }

    /// The image in other primaries, and within them.
    fn clipped_to(&mut self, image: Image, to_srgb: Matrix) -> Image {
        let own = self.change_primaries(image, matrix::narrow(matrix::invert(matrix::widen(to_srgb))));
        self.apply(own, Encoding::Linear, Pass::point("clip", code!("shared/color"), "clip").cost(0.1))
    }
}

fn look_up(table: &Table) -> Pass {
    let pass = Pass::point("proof", code!("color/lut"), "lut_lattice").arg(table.clone()).arg(PROOF_GRID as i32);
    pass.arg([0.0f32; 4]).arg([(PROOF_GRID - 1) as f32; 4]).cost(3.0)
}
