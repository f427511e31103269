//! Finds the patches that fill a `remove` step's mask.

mod field;
mod fill;
mod level;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use fill::{Unfilled, fill};
use level::Level;

use super::plane::{At, Plane, square, sum};
use crate::filters::retouch::patches::Patches;
use crate::pipeline::{Edit, Error, Jobs};
use crate::plan::{Rect, Size};
use crate::recipe::Recipe;

/// A pixel is in the hole if its weight, of 255, is above this. A JPEG's noise stays below it.
const IN_HOLE: u8 = 24;
/// Holes are grouped on a grid whose cells are 2 to this power wide. Each group is searched on its own.
const CELL_LEVEL: u32 = 5;
/// A larger search is made on a reduced picture. The patches are still copied at full resolution.
const MOST_HOLE_PIXELS: usize = 600_000;
const MOST_SEARCHED_PIXELS: usize = 8_000_000;
/// What lies this near to a hole may be its shadow or its fringe, and is not copied.
const FRINGE: f32 = 2.5;

/// Holes that lie near each other.
struct Group {
    cells: Vec<At>,
    bounds: Rect,
    /// About the width of the hole where it is widest.
    width: i32,
}

impl Group {
    fn surroundings(&self) -> Rect {
        self.bounds.padded((self.width * 5 / 4).max(96))
    }
}

/// The edit's last step is the removal. The device is needed only to read pixels, so sliders stay live meanwhile.
pub fn find_patches(edit: &Edit, jobs: &Jobs, cancel: &Arc<AtomicBool>) -> Result<Patches, Error> {
    let (step, earlier) = edit.recipe.steps.split_last().expect("the edit ends with the removal");
    let values = step.values().expect("a removal has values");
    let before = Edit { recipe: Recipe::new(earlier.to_vec()), ..edit.clone() };
    // Its input and mask are all that count, and an earlier answer would only cost time.
    let mut masked = edit.clone();
    masked.recipe.steps[earlier.len()].reset();
    let hole_at = |level| {
        let mask = jobs.run(cancel.clone(), |engine, watch| engine.mask(&masked, step.id, level, watch))?;
        Ok::<_, Error>(Plane { size: mask.size, values: mask.cover }.map(|weight| weight > IN_HOLE))
    };
    let mut hole = hole_at(0)?;
    let full = hole.size;
    let mut groups = groups_of(&hole);
    let mut level = 0;
    while groups.iter().any(|group| is_too_large(&hole, group)) {
        level += 1;
        let children = |[x, y]: At| [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[i, j]| hole.clamped([2 * x + i, 2 * y + j]));
        hole = Plane::from_fn(full.at_level(level), |at| children(at).contains(&true));
        groups = groups_of(&hole);
    }

    let map = edit.recipe.map_at(earlier.len(), edit.picture.size());
    let source = values
        .rows("source")
        .first()
        .map(|place| map.point([place[0], place[1]]).map(|at| at.clamp(-1e7, 1e7) as i32 >> level));
    let all = groups.iter().map(|group| group.bounds).reduce(Rect::union);
    let shift = source.zip(all).map(|([x, y], all)| [x - all.x0.midpoint(all.x1), y - all.y0.midpoint(all.y1)]);
    let mut offsets = Vec::new();
    for group in &groups {
        let wanted = shift.map_or(group.surroundings(), |shift| {
            group.bounds.union(group.bounds.moved(shift)).padded(32 + group.width / 4)
        });
        let area = wanted.intersection(hole.size.rect()).unwrap_or(group.bounds);
        let pixels = jobs.run(cancel.clone(), |engine, watch| engine.values(&before, level, area, watch))?;
        let finest = finest_level(&Plane { size: area.size(), values: pixels }, &hole, group, area);
        let found = fill(finest, shift, values.number("seed") as u64, &|| cancel.load(Ordering::Relaxed));
        let found = found.map_err(|unfilled| match (unfilled, shift) {
            (Unfilled::Cancelled, _) => Error::Interrupted,
            (Unfilled::NoSource, None) => {
                Error::Recipe("its mask leaves too little of the photo to fill from".to_owned())
            }
            (Unfilled::NoSource, Some(_)) => {
                Error::Recipe("its source has nothing to fill from. Move it further off".to_owned())
            }
        })?;
        let is_own = own_cells(group, hole.size);
        let placed = found.into_iter().map(|(at, offset)| (sum(at, [area.x0, area.y0]), offset));
        offsets.extend(placed.filter(|(at, _)| is_own[at.map(|at| at >> CELL_LEVEL)]));
    }
    offsets.sort_by_key(|&([x, y], _)| (y, x));
    Ok(Patches::of_pixels(hole.size, offsets))
}

fn is_too_large(hole: &Plane<bool>, group: &Group) -> bool {
    let searched = group.surroundings().intersection(hole.size.rect()).map_or(0, Rect::pixels);
    group.cells.len() << (2 * CELL_LEVEL) > MOST_HOLE_PIXELS || searched > MOST_SEARCHED_PIXELS
}

fn groups_of(hole: &Plane<bool>) -> Vec<Group> {
    let side = 1 << CELL_LEVEL;
    let cell_rect = |[x, y]: At| Rect::new(x * side..(x + 1) * side, y * side..(y + 1) * side);
    let is_holed = Plane::from_fn(hole.size.at_level(CELL_LEVEL), |cell| {
        let row = |rect: Rect, y: i32| &hole.values[(y * hole.size.width + rect.x0) as usize..][..rect.xs().len()];
        cell_rect(cell)
            .intersection(hole.size.rect())
            .is_some_and(|rect| rect.ys().any(|y| row(rect, y).contains(&true)))
    });
    let depths = is_holed.map(|is_holed| !is_holed).distances();
    let is_near = Plane::from_fn(is_holed.size, |cell| square(1).any(|by| is_holed.clamped(sum(cell, by))));
    let group = |mut cells: Vec<At>| {
        cells.retain(|&cell| is_holed[cell]);
        let bounds = cells.iter().map(|&cell| cell_rect(cell)).reduce(Rect::union)?.intersection(hole.size.rect())?;
        let depth = cells.iter().map(|&cell| depths[cell]).fold(0.0, f32::max).min(1e3);
        Some(Group { cells, bounds, width: (2.0 * depth) as i32 * side })
    };
    is_near.islands().into_iter().filter_map(group).collect()
}

fn own_cells(group: &Group, size: Size) -> Plane<bool> {
    let mut is_own = Plane::filled(size.at_level(CELL_LEVEL), false);
    for &cell in &group.cells {
        is_own[cell] = true;
    }
    is_own
}

/// `pixels` are those of `area`. Other groups' holes there are not filled, and not copied from.
fn finest_level(pixels: &Plane<[f32; 4]>, all_holes: &Plane<bool>, group: &Group, area: Rect) -> Level {
    let in_photo = |at: At| sum(at, [area.x0, area.y0]);
    let is_own = own_cells(group, all_holes.size);
    let holes = Plane::from_fn(area.size(), |at| all_holes[in_photo(at)]);
    let hole = Plane::from_fn(area.size(), |at| holes[at] && is_own[in_photo(at).map(|at| at >> CELL_LEVEL)]);
    let to_holes = holes.distances();
    let barred = Plane::from_fn(area.size(), |at| to_holes[at] < FRINGE || pixels[at][3] < 0.5);
    Level::finest(pixels, hole, barred)
}
