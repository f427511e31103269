//! From the camera's colours to the working space: the white balance, the matrix and a profile's tables.

use super::balance;
use super::tone_curve;
use crate::filters::Values;
use crate::io::matrix::{self, Matrix64, PROPHOTO, diagonal};
use crate::io::{Calibration, CameraModel, GainTables, HsvTable, Mosaic};
use crate::plan::{Encoding, Graph, Image, Pass, Size, Table, code};

/// `image` is balanced as shot. `profile` is the user's, which takes the place of the file's own.
pub fn to_working(
    graph: &mut Graph,
    image: Image,
    sensor: &Mosaic,
    values: &Values,
    profile: Option<&Calibration>,
) -> Image {
    let gains = balance::gains(sensor, values);
    let exposed = diagonal(gains.map(|gain| gain * f64::from(sensor.baseline_ev).exp2()));
    let daylight = matrix::widen(sensor.to_srgb);
    if profile.is_none() && values.text("colors") == "daylight" {
        return with_matrix(graph, image, "camera colour", matrix::multiply(daylight, exposed));
    }
    let Calibration { lights, look, .. } = profile.unwrap_or(&sensor.calibration);
    let camera = CameraModel::measured_as(sensor, lights);
    let neutral = balance::neutral(sensor, gains);
    let to_srgb = camera.to_srgb(neutral).unwrap_or(daylight);
    let exposure = (f64::from(sensor.baseline_ev) + look.exposure_offset).exp2();

    // The hue map is measured on the sensor's own range. The look is made for the exposed photo.
    let hue_map = camera.hue_map(neutral);
    let gain_before_tables = if hue_map.is_some() { 1.0 } else { exposure };
    let to_srgb = matrix::multiply(to_srgb, diagonal(gains.map(|gain| gain * gain_before_tables)));
    let mut passes = Vec::new();
    passes.extend(hue_map.map(|map| table("hue and saturation map", &map, exposure)));
    passes.extend(look.gain_tables.as_ref().map(|tables| local_tones(tables, graph.size(image))));
    passes.extend(look.table.as_ref().map(|look| table("look table", look, 1.0)));
    passes.extend(tone_curve::pass(&look.tone_curve));
    if passes.is_empty() {
        return with_matrix(graph, image, "camera colour", to_srgb);
    }

    let from_prophoto = matrix::to_srgb(matrix::to_xyz(PROPHOTO));
    let mut image =
        with_matrix(graph, image, "camera colour", matrix::multiply(matrix::invert(from_prophoto), to_srgb));
    for pass in passes {
        let pass = pass.including(code!("shared/light")).including(code!("shared/color"));
        image = graph.apply(image, Encoding::Linear, pass);
    }
    with_matrix(graph, image, "profile's colour", from_prophoto)
}

fn with_matrix(graph: &mut Graph, image: Image, name: &'static str, matrix: Matrix64) -> Image {
    let pass = Pass::point(name, code!("raw/color"), "camera_color").matrix(matrix::narrow(matrix));
    graph.apply(image, Encoding::Linear, pass.cost(0.3))
}

/// The table, and then a gain.
fn table(name: &'static str, table: &HsvTable, gain: f64) -> Pass {
    let size = [table.hues, table.saturations, table.values, table.is_encoded.into()].map(|count| count as i32);
    let pass = Pass::point(name, code!("raw/profile"), "profile_table").arg(Table::new(table.entries.clone()));
    pass.arg(size).arg(gain).cost(3.0)
}

/// For an image of this size.
fn local_tones(tables: &GainTables, size: Size) -> Pass {
    let [width, height] = size.sides();
    let [across, down] = tables.to_grid.map(|[by_x, by_y, constant]| [by_x / width, by_y / height, constant, 0.0]);
    let counts = [tables.columns, tables.rows, tables.levels, 0].map(|count| count as i32);
    let [red, green, blue, lowest, highest] = tables.weights;
    let pass = Pass::point("ProfileGainTableMap", code!("raw/profile"), "profile_gain_tables").positioned();
    let pass = pass.arg(Table::new(tables.gains.clone())).arg(counts).arg(across).arg(down);
    pass.arg([red, green, blue, lowest]).arg(highest).cost(3.0)
}
