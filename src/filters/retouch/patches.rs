//! The answer of a removal: for each pixel of the hole, where in the same image its cover comes from.

use crate::filters::Answer;
use crate::plan::{Rect, Size};

/// Neighbouring pixels of one row that share an offset.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PatchRun {
    pub x: i32,
    pub y: i32,
    pub length: i32,
    pub offset: [i32; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Patches {
    /// Of the image that they were found on.
    pub size: Size,
    /// In reading order.
    pub runs: Vec<PatchRun>,
}

impl Patches {
    /// From pixels and their offsets, in reading order.
    pub fn of_pixels(size: Size, pixels: impl IntoIterator<Item = ([i32; 2], [i32; 2])>) -> Self {
        let mut runs: Vec<PatchRun> = Vec::new();
        for ([x, y], offset) in pixels {
            match runs.last_mut() {
                Some(run) if run.y == y && run.x + run.length == x && run.offset == offset => run.length += 1,
                _ => runs.push(PatchRun { x, y, length: 1, offset }),
            }
        }
        Self { size, runs }
    }

    /// Little-endian 32-bit numbers: the width and the height, then for each run how many pixels lie between it and
    /// the last, then each one's length, and then each one's offset. Like with like compresses best.
    pub fn to_answer(&self) -> Answer {
        let mut numbers = vec![self.size.width, self.size.height];
        let mut end = 0;
        for run in &self.runs {
            let start = run.y * self.size.width + run.x;
            numbers.push(start - end);
            end = start + run.length;
        }
        numbers.extend(self.runs.iter().map(|run| run.length));
        numbers.extend(self.runs.iter().flat_map(|run| run.offset));
        Answer::new(&numbers.into_iter().flat_map(i32::to_le_bytes).collect::<Vec<u8>>())
    }

    pub fn from_answer(answer: &Answer) -> Result<Self, String> {
        let numbers: Vec<i32> = answer.bytes()?.as_chunks().0.iter().map(|&bytes| i32::from_le_bytes(bytes)).collect();
        Self::from_numbers(&numbers).ok_or_else(Answer::damaged)
    }

    fn from_numbers(numbers: &[i32]) -> Option<Self> {
        let (&[width, height], rest) = numbers.split_first_chunk()?;
        if width < 1 || height < 1 || rest.len() % 4 != 0 {
            return None;
        }
        let size = Size::new(width, height).check().ok()?;
        let (gaps, rest) = rest.split_at(rest.len() / 4);
        let (lengths, offsets) = rest.split_at(gaps.len());
        let mut runs = Vec::new();
        let mut end: i32 = 0;
        for ((&gap, &length), &offset) in gaps.iter().zip(lengths).zip(offsets.as_chunks::<2>().0) {
            let start = end.checked_add(gap)?;
            let run = PatchRun { x: start % width, y: start / width, length, offset };
            let is_near = offset.iter().all(|part| (-Size::MAX_SIDE..=Size::MAX_SIDE).contains(part));
            if gap < 0 || run.y >= height || !(1..=width - run.x).contains(&length) || !is_near {
                return None;
            }
            end = start + length;
            runs.push(run);
        }
        Some(Self { size, runs })
    }

    /// The same on the image at another size, such as a draft's. A pixel that is partly in the hole is in it.
    pub fn at_size(&self, size: Size) -> Self {
        let [across, down] = self.size.scale_to(size);
        let span = |start: i32, length: i32, scale: f64, side: i32| {
            (f64::from(start) * scale) as i32..((f64::from(start + length) * scale).ceil() as i32).min(side)
        };
        let mut runs = Vec::new();
        for run in &self.runs {
            let columns = span(run.x, run.length, across, size.width);
            let offset =
                [(f64::from(run.offset[0]) * across).round() as i32, (f64::from(run.offset[1]) * down).round() as i32];
            let rows = span(run.y, 1, down, size.height);
            runs.extend(rows.map(|y| PatchRun { x: columns.start, y, length: columns.len() as i32, offset }));
        }
        Self { size, runs }
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.runs.iter().map(PatchRun::rect).reduce(Rect::union)
    }
}

impl PatchRun {
    pub fn rect(&self) -> Rect {
        Rect::new(self.x..self.x + self.length, self.y..self.y + 1)
    }

    pub fn source(&self) -> Rect {
        Self { x: self.x + self.offset[0], y: self.y + self.offset[1], ..*self }.rect()
    }
}
