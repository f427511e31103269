//! Finds where a reference lies in a photo of the same scene, which it may show resized, cropped or between black bars.
//!
//! The two are compared by the correlation of their edges, which a change of tones or colours leaves nearly alone.

use super::resample::Area;
use crate::pipeline::SmallPicture;

/// Cells along the longer side, for the search and for the refinement.
const COARSE_CELLS: f64 = 16.0;
const FINE_CELLS: f64 = 40.0;
/// Unrelated photos stay below 0.4, and copies of one photo above 0.8.
const SAME_SCENE: f64 = 0.65;
/// Above this, a guess is so good that no search is needed.
const CERTAIN: f64 = 0.8;
/// The smallest crop that is looked for, as a share of the side, and the ratio between the sizes that are tried.
const SMALLEST_CROP: f64 = 0.25;
const CROP_RATIO: f64 = 0.95;
/// How many of the search's candidates are refined.
const CANDIDATES: usize = 3;
/// A guess that is this near to the best is taken as it is, because it is likely to be exact.
const TIE: f64 = 0.003;
/// The brightest that a black bar gets in a JPEG.
const BAR: f32 = 0.07;

#[derive(Clone, Copy, Debug)]
pub struct Alignment {
    /// Where the whole reference lies in the photo. It may reach past the photo's edge.
    pub placement: Area,
    /// The part of the reference that is not black bars.
    pub content: Area,
    /// From 0 for unrelated pictures to 1 for the same edges.
    pub likeness: f64,
}

impl Alignment {
    pub fn is_same_scene(&self) -> bool {
        self.likeness >= SAME_SCENE
    }

    /// The part of the photo that the reference shows.
    pub fn overlap(&self) -> Area {
        self.placement.part(self.content).intersection(Area::WHOLE)
    }
}

/// If the reference is not found in the photo, the result is the best way to centre it.
pub fn align(photo: &SmallPicture, reference: &SmallPicture) -> Alignment {
    let pictures = Pictures {
        photo: SummedAreas::of(photo),
        reference: SummedAreas::of(reference),
        content: without_bars(reference),
    };
    let shape = pictures.reference.aspect() / pictures.photo.aspect();
    // Squeezed to the photo's shape, cropped from it, or padded round it.
    let sizes = [[1.0, 1.0], [shape.min(1.0), shape.recip().min(1.0)], [shape.max(1.0), shape.recip().max(1.0)]];
    let guess = best(sizes.map(|size| pictures.score(Area::centred(size))));
    let mut found = pictures.refine(guess);
    if found.likeness < CERTAIN {
        let crops = search(&pictures.photo, &pictures.reference);
        let surrounds = search(&pictures.reference, &pictures.photo).into_iter().map(Area::inverse);
        let refined = crops.into_iter().chain(surrounds).map(|placement| pictures.refine(pictures.score(placement)));
        found = best([found].into_iter().chain(refined));
    }
    if found.is_same_scene() && found.likeness > guess.likeness + TIE { found } else { guess }
}

/// The first of those that are equally good.
fn best(alignments: impl IntoIterator<Item = Alignment>) -> Alignment {
    let better = |best: Alignment, next: Alignment| if next.likeness > best.likeness { next } else { best };
    alignments.into_iter().reduce(better).expect("there is always a guess")
}

/// Bars come in pairs, so a dark sky above a bright ground is none.
fn without_bars(picture: &SmallPicture) -> Area {
    let [width, height] = [picture.size.width as usize, picture.size.height as usize];
    let is_black = |x: usize, y: usize| picture.pixels[y * width + x][..3].iter().all(|&value| value < BAR);
    let black_rows = |y: usize| (0..width).all(|x| is_black(x, y) && is_black(x, height - 1 - y));
    let black_columns = |x: usize| (0..height).all(|y| is_black(x, y) && is_black(width - 1 - x, y));
    let left = |side: usize, is_bar: &dyn Fn(usize) -> bool| match (0..side / 3).position(|line| !is_bar(line)) {
        None | Some(0) => 1.0,
        // One more line is part bar and part picture.
        Some(bar) => 1.0 - 2.0 * (bar + 1) as f64 / side as f64,
    };
    Area::centred([left(width, &black_columns), left(height, &black_rows)])
}

struct Pictures {
    photo: SummedAreas,
    reference: SummedAreas,
    content: Area,
}

impl Pictures {
    /// The part of the reference that is compared, and its edges. A margin leaves it room to move.
    fn template(&self, placement: Area) -> (Area, Edges) {
        let area = placement.inverse().intersection(self.content).part(Area::centred([0.94; 2]));
        (area, self.reference.edges(area, self.reference.cells(area, FINE_CELLS)))
    }

    fn score(&self, placement: Area) -> Alignment {
        let (area, template) = self.template(placement);
        self.score_against(placement, area, &template)
    }

    fn score_against(&self, placement: Area, area: Area, template: &Edges) -> Alignment {
        let likeness = self.photo.edges(placement.part(area), template.cells).likeness(template, [0, 0]);
        Alignment { placement, content: self.content, likeness }
    }

    /// Shifts, zooms and stretches the placement while that helps, in ever smaller steps.
    fn refine(&self, mut alignment: Alignment) -> Alignment {
        const MOST_MOVES: usize = 4;
        let (area, template) = self.template(alignment.placement);
        for step in [1.0 / 64.0, 1.0 / 128.0, 1.0 / 256.0, 1.0 / 512.0, 1.0 / 1024.0] {
            for _ in 0..MOST_MOVES {
                let before = alignment.likeness;
                for nudge in [step, -step].into_iter().flat_map(nudges) {
                    alignment = best([alignment, self.score_against(alignment.placement.part(nudge), area, &template)]);
                }
                if alignment.likeness == before {
                    break;
                }
            }
        }
        alignment
    }
}

fn nudges(step: f64) -> [Area; 4] {
    let shifted = |start| Area { start, ..Area::WHOLE };
    [
        shifted([step, 0.0]),
        shifted([0.0, step]),
        Area::centred([1.0 + 2.0 * step; 2]),
        Area::centred([1.0 + step, 1.0 - step]),
    ]
}

/// The likeliest places of `part` as a crop of `whole`. Each size is tried at steps of half a cell.
fn search(whole: &SummedAreas, part: &SummedAreas) -> Vec<Area> {
    let template = part.edges(Area::WHOLE, part.cells(Area::WHOLE, COARSE_CELLS));
    let shape = part.aspect() / whole.aspect();
    let mut candidates: Vec<(f64, Area)> = Vec::new();
    for scale in
        std::iter::successors(Some(1.0), |scale| Some(scale * CROP_RATIO)).take_while(|&scale| scale > SMALLEST_CROP)
    {
        let size = [scale * shape.min(1.0), scale * shape.recip().min(1.0)];
        let cell = [0, 1].map(|axis| size[axis] / template.cells[axis] as f64);
        let mut best = (f64::MIN, Area::centred(size));
        for phase in [[0.0, 0.0], [0.5, 0.0], [0.0, 0.5], [0.5, 0.5]] {
            let cells =
                [0, 1].map(|axis| ((1.0 / cell[axis] - phase[axis]).round() as usize).max(template.cells[axis]));
            let start = [0, 1].map(|axis| phase[axis] * cell[axis]);
            let edges = whole.edges(Area { start, size: [0, 1].map(|axis| cells[axis] as f64 * cell[axis]) }, cells);
            for y in 0..=cells[1] - template.cells[1] {
                for x in 0..=cells[0] - template.cells[0] {
                    let likeness = edges.likeness(&template, [x, y]);
                    if likeness > best.0 {
                        let start = [start[0] + x as f64 * cell[0], start[1] + y as f64 * cell[1]];
                        best = (likeness, Area { start, size });
                    }
                }
            }
        }
        candidates.push(best);
    }
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    candidates.into_iter().take(CANDIDATES).map(|(_, area)| area).collect()
}

/// For each corner between pixels, the sum of the brightness above it and to its left. Any area's sum follows from four.
struct SummedAreas {
    width: usize,
    height: usize,
    sums: Vec<f64>,
}

impl SummedAreas {
    fn of(picture: &SmallPicture) -> Self {
        let [width, height] = [picture.size.width as usize, picture.size.height as usize];
        let mut sums = vec![0.0; (width + 1) * (height + 1)];
        for (y, row) in picture.pixels.chunks(width).enumerate() {
            let mut along_row = 0.0;
            for (x, &[r, g, b, alpha]) in row.iter().enumerate() {
                along_row += f64::from((alpha * (0.3 * r + 0.6 * g + 0.1 * b)).clamp(0.0, 1.0));
                sums[(y + 1) * (width + 1) + x + 1] = sums[y * (width + 1) + x + 1] + along_row;
            }
        }
        Self { width, height, sums }
    }

    fn aspect(&self) -> f64 {
        self.width as f64 / self.height as f64
    }

    /// A grid of square cells over the area, with so many along its longer side.
    fn cells(&self, area: Area, along_longer: f64) -> [usize; 2] {
        let sides = [area.size[0] * self.width as f64, area.size[1] * self.height as f64];
        sides.map(|side| ((along_longer * side / sides[0].max(sides[1])).round() as usize).max(4))
    }

    /// Past the picture's edge it goes on straight, as if the last pixel were repeated.
    fn at(&self, x: f64, y: f64) -> f64 {
        let [x, y] = [x * self.width as f64, y * self.height as f64];
        let [column, row] = [(x as usize).min(self.width - 1), (y as usize).min(self.height - 1)];
        let along = |row: usize| {
            let index = row * (self.width + 1) + column;
            self.sums[index] + (x - column as f64) * (self.sums[index + 1] - self.sums[index])
        };
        let above = along(row);
        above + (y - row as f64) * (along(row + 1) - above)
    }

    fn edges(&self, area: Area, cells: [usize; 2]) -> Edges {
        let line = |axis: usize, index: usize| area.start[axis] + area.size[axis] * index as f64 / cells[axis] as f64;
        let stride = cells[0] + 1;
        let corners: Vec<f64> = (0..stride * (cells[1] + 1))
            .map(|index| self.at(line(0, index % stride), line(1, index / stride)))
            .collect();
        let cell = |at: usize| corners[at + stride + 1] - corners[at + stride] - corners[at + 1] + corners[at];
        // The root keeps a few hard edges from outweighing all the rest.
        let soften = |step: f64| step.abs().sqrt().copysign(step) as f32;
        let mut steps = Vec::with_capacity(2 * cells[0] * cells[1]);
        for y in 0..cells[1] - 1 {
            for at in y * stride..y * stride + cells[0] - 1 {
                steps.push(soften(cell(at + 1) - cell(at)));
                steps.push(soften(cell(at + stride) - cell(at)));
            }
        }
        Edges { cells, steps }
    }
}

struct Edges {
    cells: [usize; 2],
    /// For each cell but those of the last row and column, the step in brightness to the right and then downwards.
    steps: Vec<f32>,
}

impl Edges {
    /// The correlation with `template`, laid on this from the cell at `corner`.
    fn likeness(&self, template: &Self, corner: [usize; 2]) -> f64 {
        let [mut shared, mut own, mut other] = [0.0; 3];
        for (y, row) in template.steps.chunks(2 * (template.cells[0] - 1)).enumerate() {
            let under = &self.steps[2 * ((corner[1] + y) * (self.cells[0] - 1) + corner[0])..];
            for (a, b) in under.iter().zip(row) {
                shared += a * b;
                own += a * a;
                other += b * b;
            }
        }
        f64::from(shared) / (f64::from(own) * f64::from(other)).sqrt().max(1e-9)
    }
}
