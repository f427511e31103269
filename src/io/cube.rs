//! Colour lookup tables in the `.cube` text format, as Adobe and DaVinci Resolve write it.

use std::path::Path;

const MAX_1D: usize = 65536;
const MAX_3D: usize = 256;
const MAX_FILE_BYTES: u64 = 1 << 30;

/// Rows of red, green and blue. In a 3D table, red changes fastest.
#[derive(Debug, PartialEq)]
pub struct Lookup {
    pub size: usize,
    /// The inputs that the first and the last entry stand for.
    pub domain: [[f32; 3]; 2],
    pub values: Vec<f32>,
}

/// With both, the curves come first.
#[derive(Debug, PartialEq)]
pub struct Cube {
    pub curves: Option<Lookup>,
    pub lattice: Option<Lookup>,
}

impl Cube {
    pub fn open(path: &Path) -> Result<Self, String> {
        let read = || match path.metadata().map_err(|error| error.to_string())? {
            file if !file.is_file() || file.len() > MAX_FILE_BYTES => Err("it is not a .cube file".to_owned()),
            _ => Self::parse(&text(&std::fs::read(path).map_err(|error| error.to_string())?)),
        };
        read().map_err(|problem| format!("cannot open {}: {problem}", path.display()))
    }

    fn parse(text: &str) -> Result<Self, String> {
        let (mut table, mut last) = (Reader::default(), 1);
        for (number, line) in (1..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])) {
            let words: Vec<&str> = line.split('#').next().unwrap_or_default().split_whitespace().collect();
            if let [first, rest @ ..] = words.as_slice() {
                table.read(first, rest, &words).map_err(|problem| format!("line {number}: {problem}"))?;
                last = number;
            }
        }
        table.finish().map_err(|problem| format!("line {last}: {problem}"))
    }
}

/// Titles and comments come in any encoding, and only the numbers matter.
fn text(bytes: &[u8]) -> String {
    let wide = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xff, 0xfe, ..] => wide(u16::from_le_bytes),
        [0xfe, 0xff, ..] => wide(u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes).into_owned(),
    };
    text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').to_owned()
}

#[derive(Default)]
struct Reader {
    /// For the 1D table and the 3D one.
    sizes: [Option<usize>; 2],
    ranges: [Option<[f32; 2]>; 2],
    domain: [Option<[f32; 3]>; 2],
    values: Vec<f32>,
}

fn numbers<const N: usize>(words: &[&str]) -> Result<[f32; N], String> {
    let number = |word: &&str| {
        let shown: String = word.chars().take(24).collect();
        word.parse().ok().filter(|value: &f32| value.abs() < 1e9).ok_or_else(|| format!("{shown:?} is not a number"))
    };
    let numbers: Vec<f32> = words.iter().map(number).collect::<Result<_, _>>()?;
    numbers.try_into().map_err(|_| format!("expected {N} numbers, and found {}", words.len()))
}

impl Reader {
    fn rows(&self) -> usize {
        self.sizes[0].unwrap_or(0) + self.sizes[1].unwrap_or(0).pow(3)
    }

    fn read(&mut self, first: &str, rest: &[&str], all: &[&str]) -> Result<(), String> {
        if !first.starts_with(|letter: char| letter.is_ascii_alphabetic()) || first.parse::<f32>().is_ok() {
            if self.values.len() == 3 * self.rows() {
                return Err(match self.rows() {
                    0 => "LUT_1D_SIZE or LUT_3D_SIZE must come before the numbers".to_owned(),
                    rows => format!("there are more than the {rows} rows that the size promises"),
                });
            }
            self.values.extend(numbers::<3>(all)?);
            return Ok(());
        }
        let keyword = first.to_ascii_uppercase();
        let solid = usize::from(keyword.starts_with("LUT_3D"));
        match keyword.as_str() {
            "TITLE" => {}
            "LUT_1D_SIZE" | "LUT_3D_SIZE" => {
                let ([size], most) = (numbers(rest)?, [MAX_1D, MAX_3D][solid]);
                if size.fract() != 0.0 || !(2..=most).contains(&(size as usize)) {
                    return Err(format!("{keyword} must be a whole number from 2 to {most}"));
                }
                if self.sizes[solid].replace(size as usize).is_some() || !self.values.is_empty() {
                    return Err(format!("{keyword} must come once, before the numbers"));
                }
            }
            "LUT_1D_INPUT_RANGE" | "LUT_3D_INPUT_RANGE" => self.ranges[solid] = Some(numbers(rest)?),
            "DOMAIN_MIN" | "DOMAIN_MAX" => self.domain[usize::from(keyword == "DOMAIN_MAX")] = Some(numbers(rest)?),
            // Ignoring one could change the colours without a word.
            _ => {
                return Err(format!(
                    "{:?} is not a keyword that Darkslide knows",
                    first.chars().take(24).collect::<String>()
                ));
            }
        }
        let empty = |low: f32, high: f32| high - low < 1e-9;
        let domain =
            self.domain[0].zip(self.domain[1]).is_some_and(|(low, high)| (0..3).any(|c| empty(low[c], high[c])));
        if domain || self.ranges.iter().flatten().any(|&[low, high]| empty(low, high)) {
            return Err("the input's minimum must be under its maximum".to_owned());
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Cube, String> {
        let mut domain = [self.domain[0].unwrap_or([0.0; 3]), self.domain[1].unwrap_or([1.0; 3])];
        match (self.rows(), self.values.len() / 3) {
            (0, _) => return Err("there is no LUT_1D_SIZE or LUT_3D_SIZE".to_owned()),
            (rows, found) if found < rows => return Err(format!("the file ends after {found} of {rows} rows")),
            _ if (0..3).any(|c| domain[0][c] >= domain[1][c]) => {
                return Err("DOMAIN_MIN must be under DOMAIN_MAX".to_owned());
            }
            _ => {}
        }
        let lattice = self.values.split_off(3 * self.sizes[0].unwrap_or(0));
        let mut lookup = |index: usize, values| {
            let size = self.sizes[index]?;
            // DOMAIN is the first table's.
            let stated = std::mem::replace(&mut domain, [[0.0; 3], [1.0; 3]]);
            Some(Lookup { size, domain: self.ranges[index].map_or(stated, |range| range.map(|end| [end; 3])), values })
        };
        Ok(Cube { curves: lookup(0, self.values), lattice: lookup(1, lattice) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: &str = "LUT_1D_SIZE 2\nDOMAIN_MAX 1 2 4\n0 0.25 0\n1 1 -0.5\n";

    #[test]
    fn files_as_people_have_them_read_alike() {
        let curves =
            Lookup { size: 2, domain: [[0.0; 3], [1.0, 2.0, 4.0]], values: vec![0.0, 0.25, 0.0, 1.0, 1.0, -0.5] };
        let expected = Cube { curves: Some(curves), lattice: None };
        let utf16: Vec<u8> = format!("\u{feff}{PLAIN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let texts = [
            PLAIN.to_owned(),
            format!("\u{feff}{}", PLAIN.replace('\n', " \r\n\r\n").replace(' ', "\t")),
            format!("# by hand\rTITLE \"No. #1\"\r{}", PLAIN.replace('\n', " # note\r").replace("0.25", "+2.5e-1")),
        ];
        let latin1 = [b"TITLE \"caf\xe9\"\n", PLAIN.trim_end().as_bytes()].concat();
        for bytes in texts.map(String::into_bytes).into_iter().chain([utf16, latin1]) {
            assert_eq!(Cube::parse(&text(&bytes)).as_ref(), Ok(&expected));
        }
    }

    #[test]
    fn a_broken_file_is_refused_with_its_line() {
        for (from, to, expected) in [
            ("0.25", "0,25", "line 3: \"0,25\" is not a number"),
            ("0 0.25", "NaN 0.25", "line 3: \"NaN\" is not a number"),
            ("1 1 -0.5", "1 1", "line 4: expected 3 numbers, and found 2"),
            ("1 1 -0.5\n", "", "line 3: the file ends after 1 of 2 rows"),
            ("-0.5\n", "0\n0 0 0\n", "line 5: there are more than"),
            ("1D_SIZE 2", "3D_SIZE 99999", "line 1: LUT_3D_SIZE must be"),
            ("LUT_1D_SIZE 2\n", "", "line 2: LUT_1D_SIZE or LUT_3D_SIZE must come before"),
            ("MAX 1 2 4", "MAX 1 0 4", "DOMAIN_MIN must be under"),
            ("DOMAIN_MAX", "LUT_IN_VIDEO_RANGE", "line 2: \"LUT_IN_VIDEO_RANGE\" is not a keyword"),
        ] {
            let problem = Cube::parse(&PLAIN.replace(from, to)).unwrap_err();
            assert!(problem.contains(expected), "{problem}");
        }
    }
}
