//! Which input pixels a pass reads for given output pixels.

use std::ops::Range;
use std::sync::Arc;

use super::{Rect, Size};

/// What lies beyond an image's edge. The numbers are the kernels'.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Replicate = 0,
    Mirror = 1,
    Wrap = 2,
}

/// The reach along one axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Span {
    /// This many pixels to either side.
    Halo(i32),
    /// Output pixel `i` covers the input from `i * scale + offset` to the next one's start, and reads `margin` more.
    Scale {
        scale: f64,
        offset: f64,
        margin: i32,
    },
    /// Each aligned block of `output` pixels comes from the matching block of `input` pixels.
    Blocks {
        output: i32,
        input: i32,
    },
    /// The input starts at output pixel `offset`, and `edge` continues it.
    Shift {
        offset: i32,
        edge: Edge,
    },
    Whole,
}

impl Span {
    /// The smallest range of an input of `length` that holds all that `out` reads. Never empty.
    pub fn needs(self, out: Range<i32>, length: i32) -> Range<i32> {
        let Range { start, end } = match self {
            Self::Halo(halo) => out.start - halo..out.end + halo,
            Self::Scale { scale, offset, margin } => {
                let at = |i: i32| f64::from(i) * scale + offset;
                at(out.start).floor() as i32 - margin..at(out.end).ceil() as i32 + margin
            }
            Self::Blocks { output, input } => out.start / output * input..((out.end - 1) / output + 1) * input,
            Self::Shift { offset, edge } => continued(out.start - offset, out.end - 1 - offset, length, edge),
            Self::Whole => 0..length,
        };
        start.clamp(0, length - 1)..end.clamp(1, length)
    }

    /// Where `out` jumps from the input's end to its start. Cut there, it needs two small parts and not the whole.
    fn seam(self, out: Range<i32>, length: i32) -> Option<i32> {
        let Self::Shift { offset, edge: Edge::Wrap } = self else { return None };
        let seam = out.start + length - (out.start - offset).rem_euclid(length);
        (seam < out.end && out.end - out.start < length).then_some(seam)
    }
}

/// The part of an input that the positions from `first` to `last` read, where `edge` continues it past both ends.
fn continued(first: i32, last: i32, length: i32, edge: Edge) -> Range<i32> {
    // Lap 0 is the input itself, lap 1 its first copy to the right, and so on. Mirrored, the odd laps run backwards.
    let [first_lap, last_lap] = [first, last].map(|position| position.div_euclid(length));
    let [a, b] = [first, last].map(|position| {
        let in_two_laps = position.rem_euclid(2 * length);
        in_two_laps.min(2 * length - 1 - in_two_laps)
    });
    let low = a.min(b);
    let high = a.max(b) + 1;
    match (edge, last_lap - first_lap) {
        (Edge::Replicate, _) => first..last + 1,
        (Edge::Wrap, 0) => first.rem_euclid(length)..last.rem_euclid(length) + 1,
        (Edge::Mirror, 0) => low..high,
        // It turns round once: at the input's start, or else at its end.
        (Edge::Mirror, 1) if last_lap % 2 == 0 => 0..high,
        (Edge::Mirror, 1) => low..length,
        _ => 0..length,
    }
}

#[derive(Clone)]
pub struct Reach {
    x: Span,
    y: Span,
    /// Applied before the spans, for a reach whose axes depend on each other.
    map: Option<Arc<dyn Fn(Rect) -> Rect + Send + Sync>>,
}

impl Reach {
    pub const POINT: Self = Self::both(Span::Halo(0));
    pub const WHOLE: Self = Self::both(Span::Whole);

    #[cfg(test)]
    pub fn is_mapped(&self) -> bool {
        self.map.is_some()
    }

    pub const fn both(span: Span) -> Self {
        Self::new(span, span)
    }

    pub const fn new(x: Span, y: Span) -> Self {
        Self { x, y, map: None }
    }

    /// `map` gives a rectangle that holds all that an output rectangle reads. It may lie past the input's edge.
    pub fn mapped(map: impl Fn(Rect) -> Rect + Send + Sync + 'static) -> Self {
        Self { map: Some(Arc::new(map)), ..Self::POINT }
    }

    pub fn is_point(&self) -> bool {
        (self.x, self.y) == (Span::Halo(0), Span::Halo(0)) && self.map.is_none()
    }

    pub fn is_whole(&self) -> bool {
        (self.x, self.y) == (Span::Whole, Span::Whole)
    }

    pub const fn halo(x: i32, y: i32) -> Self {
        Self::new(Span::Halo(x), Span::Halo(y))
    }

    /// An output of size `output` that covers an input of size `input`.
    pub fn resized(input: Size, output: Size) -> Self {
        // The margin covers the rounding of `scale`.
        let span = |from: i32, to: i32| Span::Scale { scale: f64::from(from) / f64::from(to), offset: 0.0, margin: 1 };
        Self::new(span(input.width, output.width), span(input.height, output.height))
    }

    /// The smallest rectangle of an input of that size that holds all that `out` reads.
    pub fn needs(&self, out: Rect, input: Size) -> Rect {
        let out = self.map.as_ref().map_or(out, |map| map(out));
        Rect::new(self.x.needs(out.xs(), input.width), self.y.needs(out.ys(), input.height))
    }

    /// `out`, cut where it would otherwise need both ends of the input.
    pub fn parts(&self, out: Rect, input: Size) -> Vec<Rect> {
        let columns = match self.x.seam(out.xs(), input.width) {
            Some(x) => out.cut_at_x(x).to_vec(),
            None => vec![out],
        };
        match self.y.seam(out.ys(), input.height) {
            Some(y) => columns.into_iter().flat_map(|column| column.cut_at_y(y)).collect(),
            None => columns,
        }
    }

    pub fn widest_halo(&self) -> i32 {
        let halo = |span| if let Span::Halo(halo) = span { halo } else { 0 };
        halo(self.x).max(halo(self.y))
    }
}
