//! The `.3dl` format of Autodesk's Flame and Lustre, which Photoshop writes too.
//!
//! A line of the mesh's input codes is followed by rows of output codes, in which blue changes fastest.

use super::table::{Cube, CubeError, MAX_LATTICE_SIZE};
use super::text::{Line, lines};

const OUTPUT_DEPTHS: [u32; 5] = [8, 10, 12, 14, 16];

/// The format has no signature. It has whole numbers only, and none of the keywords that size a `.cube`.
pub fn is_3dl(text: &str) -> bool {
    let fits = |line: Line| match line.keyword() {
        Some(keyword) => !keyword.starts_with("LUT_"),
        None => line.words().all(|word| word.parse::<i32>().is_ok()),
    };
    lines(text).all(fits) && lines(text).any(|line| line.keyword().is_none())
}

pub fn parse(text: &str) -> Result<Cube, CubeError> {
    let mut stated_bits = None;
    let mut mesh_size = None;
    let mut rows: Vec<[f32; 3]> = Vec::new();
    let mut last_line = 1;
    for line in lines(text) {
        match line.keyword().as_deref() {
            Some("MESH") => stated_bits = Some(read_output_bits(line.arguments())?),
            // Lustre ends a file with the last two, which describe its display.
            Some("3DMESH" | "LUT8" | "GAMMA") => {}
            Some(_) => return Err(line.unknown_keyword()),
            None if rows.is_empty() && mesh_size.is_none() && is_mesh(line) => mesh_size = Some(read_mesh(line)?),
            None if rows.len() == MAX_LATTICE_SIZE.pow(3) => return Err(line.error("there are too many rows")),
            None => rows.push(line.numbers()?),
        }
        last_line = line.number;
    }

    let size = mesh_size.unwrap_or(((rows.len() as f64).cbrt().round() as usize).max(2));
    if rows.len() != size.pow(3) {
        let problem = format!("a .3dl table of size {size} has {} rows, and this has {}", size.pow(3), rows.len());
        return Err(CubeError::Syntax { line: last_line, problem });
    }
    let white = ((1u32 << stated_bits.unwrap_or_else(|| fewest_bits(&rows))) - 1) as f32;
    let mut values = Vec::with_capacity(3 * rows.len());
    for blue in 0..size {
        for green in 0..size {
            for red in 0..size {
                values.extend(rows[(red * size + green) * size + blue].map(|code| code / white));
            }
        }
    }
    Ok(Cube::from_lattice(size, values))
}

fn read_output_bits(arguments: Line) -> Result<u32, CubeError> {
    let [_, bits] = arguments.numbers()?;
    if !(8.0..=16.0).contains(&bits) {
        return Err(arguments.error("the output must have from 8 to 16 bits"));
    }
    Ok(bits as u32)
}

/// Some files leave the mesh out. One of three points differs from the row for black by reaching full scale.
fn is_mesh(line: Line) -> bool {
    match line.numbers() {
        Ok([first, middle, last]) => first == 0.0 && last >= 255.0 && (2.0 * middle - last).abs() <= 2.0,
        Err(_) => true,
    }
}

/// The number of points in the mesh. Programs disagree on what uneven ones mean.
fn read_mesh(line: Line) -> Result<usize, CubeError> {
    let codes = line.all_numbers()?;
    if !(2..=MAX_LATTICE_SIZE).contains(&codes.len()) {
        return Err(line.error(format!("the mesh must have from 2 to {MAX_LATTICE_SIZE} points")));
    }
    let last = codes[codes.len() - 1];
    let step = last / (codes.len() - 1) as f32;
    let is_even = codes.iter().enumerate().all(|(i, code)| (code - i as f32 * step).abs() < last / 200.0);
    if !is_even {
        return Err(line.error("a mesh whose points are not evenly spaced from 0 is not supported"));
    }
    Ok(codes.len())
}

/// Most files do not state their depth. Some write white as 1024 or 4096.
fn fewest_bits(rows: &[[f32; 3]]) -> u32 {
    let largest = rows.as_flattened().iter().copied().fold(0.0, f32::max);
    OUTPUT_DEPTHS.into_iter().find(|&bits| largest <= (1 << bits) as f32).unwrap_or(16)
}
