//! The `.cube` format, as Adobe and DaVinci Resolve write it.

use super::table::{Cube, CubeError, Lookup, MAX_LATTICE_SIZE, UNIT_DOMAIN};
use super::text::{Line, lines};

const MAX_CURVE_SIZE: usize = 65536;

pub fn parse(text: &str) -> Result<Cube, CubeError> {
    let mut parser = Parser::default();
    let mut last_line = 1;
    for line in lines(text) {
        match line.keyword() {
            Some(keyword) => parser.read_keyword(&keyword, line)?,
            None => parser.read_row(line)?,
        }
        last_line = line.number;
    }
    parser.check_complete().map_err(|problem| CubeError::Syntax { line: last_line, problem })?;
    parser.check_scale()?;
    Ok(parser.into_cube())
}

/// What the keywords say of the 1D table or of the 3D one.
#[derive(Default)]
struct TableHeader {
    /// 0 if the file has no such table.
    size: usize,
    input_range: Option<[f32; 2]>,
}

#[derive(Default)]
struct Parser {
    curves: TableHeader,
    lattice: TableHeader,
    domain_min: Option<[f32; 3]>,
    domain_max: Option<[f32; 3]>,
    expects_video_range: bool,
    gives_video_range: bool,
    /// The rows of both tables.
    values: Vec<f32>,
}

impl Parser {
    fn promised_rows(&self) -> usize {
        self.curves.size + self.lattice.size.pow(3)
    }

    fn domain(&self) -> [[f32; 3]; 2] {
        [self.domain_min.unwrap_or([0.0; 3]), self.domain_max.unwrap_or([1.0; 3])]
    }

    fn read_row(&mut self, line: Line) -> Result<(), CubeError> {
        let rows = self.promised_rows();
        if rows == 0 {
            return Err(line.error("LUT_1D_SIZE or LUT_3D_SIZE must come before the numbers"));
        }
        if self.values.len() == 3 * rows {
            return Err(line.error(format!("there are more than the {rows} rows that the size promises")));
        }
        self.values.extend(line.numbers::<3>()?);
        Ok(())
    }

    fn read_keyword(&mut self, keyword: &str, line: Line) -> Result<(), CubeError> {
        let arguments = line.arguments();
        let has_rows = !self.values.is_empty();
        match keyword {
            "TITLE" => {}
            "LUT_1D_SIZE" if self.curves.size == 0 && !has_rows => {
                self.curves.size = read_size(keyword, arguments, MAX_CURVE_SIZE)?;
            }
            "LUT_3D_SIZE" if self.lattice.size == 0 && !has_rows => {
                self.lattice.size = read_size(keyword, arguments, MAX_LATTICE_SIZE)?;
            }
            "LUT_1D_SIZE" | "LUT_3D_SIZE" => {
                return Err(line.error(format!("{keyword} must come once, before the numbers")));
            }
            "LUT_1D_INPUT_RANGE" => self.curves.input_range = Some(read_range(arguments)?),
            "LUT_3D_INPUT_RANGE" => self.lattice.input_range = Some(read_range(arguments)?),
            "DOMAIN_MIN" => self.domain_min = Some(arguments.numbers()?),
            "DOMAIN_MAX" => self.domain_max = Some(arguments.numbers()?),
            "LUT_IN_VIDEO_RANGE" => self.expects_video_range = read_flag(arguments)?,
            "LUT_OUT_VIDEO_RANGE" => self.gives_video_range = read_flag(arguments)?,
            _ => return Err(line.unknown_keyword()),
        }
        Ok(())
    }

    fn check_complete(&self) -> Result<(), String> {
        let promised = self.promised_rows();
        let found = self.values.len() / 3;
        let [min, max] = self.domain();
        if promised == 0 {
            Err("there is no LUT_1D_SIZE or LUT_3D_SIZE".to_owned())
        } else if found < promised {
            Err(format!("the file ends after {found} of {promised} rows"))
        } else if (0..3).any(|channel| is_empty(min[channel], max[channel])) {
            Err("DOMAIN_MIN must be under DOMAIN_MAX".to_owned())
        } else {
            Ok(())
        }
    }

    /// Refuses a table of 8-bit or deeper codes. A table from log to linear light passes 1 too, but only with its
    /// highlights, and not in whole numbers.
    fn check_scale(&self) -> Result<(), CubeError> {
        const FAR_ABOVE_WHITE: f32 = 16.0;
        let last_table = if self.lattice.size > 0 { 3 * self.curves.size } else { 0 };
        let outputs = &self.values[last_table..];
        let far_above = outputs.iter().filter(|&&value| value > FAR_ABOVE_WHITE).count();
        let are_whole = outputs.iter().all(|value| value.fract() == 0.0);
        if 3 * far_above > outputs.len() || (far_above > 0 && are_whole) {
            return Err(CubeError::WrongScale { largest: outputs.iter().copied().fold(0.0, f32::max) });
        }
        Ok(())
    }

    fn into_cube(mut self) -> Cube {
        // DOMAIN_MIN and DOMAIN_MAX belong to the first table.
        let first_domain = self.domain();
        let lattice_domain = if self.curves.size == 0 { first_domain } else { UNIT_DOMAIN };
        let lattice_values = self.values.split_off(3 * self.curves.size);
        let mut curves = self.curves.into_lookup(first_domain, self.values);
        let mut lattice = self.lattice.into_lookup(lattice_domain, lattice_values);

        if self.expects_video_range
            && let Some(first) = curves.as_mut().or(lattice.as_mut())
        {
            expand_video_range(first.domain.as_flattened_mut());
        }
        if self.gives_video_range
            && let Some(last) = lattice.as_mut().or(curves.as_mut())
        {
            expand_video_range(&mut last.values);
        }
        Cube { curves, lattice }
    }
}

impl TableHeader {
    fn into_lookup(self, default_domain: [[f32; 3]; 2], values: Vec<f32>) -> Option<Lookup> {
        let domain = self.input_range.map_or(default_domain, |[min, max]| [[min; 3], [max; 3]]);
        (self.size > 0).then_some(Lookup { size: self.size, domain, values })
    }
}

fn read_size(keyword: &str, arguments: Line, most: usize) -> Result<usize, CubeError> {
    let [size] = arguments.numbers()?;
    if size.fract() != 0.0 || !(2..=most).contains(&(size as usize)) {
        return Err(arguments.error(format!("{keyword} must be a whole number from 2 to {most}")));
    }
    Ok(size as usize)
}

fn read_range(arguments: Line) -> Result<[f32; 2], CubeError> {
    let [min, max] = arguments.numbers()?;
    if is_empty(min, max) {
        return Err(arguments.error("the input's minimum must be under its maximum"));
    }
    Ok([min, max])
}

/// A flag is set by its keyword alone.
fn read_flag(arguments: Line) -> Result<bool, CubeError> {
    let [] = arguments.numbers()?;
    Ok(true)
}

fn is_empty(min: f32, max: f32) -> bool {
    max - min < 1e-9
}

/// Video's range has black at 64 and white at 940 of 1023. A photo has them at 0 and 1.
fn expand_video_range(values: &mut [f32]) {
    for value in values {
        *value = (*value * 1023.0 - 64.0) / (940.0 - 64.0);
    }
}
