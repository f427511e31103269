//! Changes of geometry that leave the rest of the edit on its subject.

use super::{Recipe, Step};
use crate::filters::Value;
use crate::filters::geometry::{crop, lens_profile, orient, perspective, straighten};
use crate::plan::{Map, Rect, Size};

impl Recipe {
    /// From the input of the step at `index`, or from the result if there is none, back to a photo of this size.
    pub fn map_at(&self, index: usize, photo: Size) -> Map {
        let mut map = Map::new(photo);
        for step in self.steps.iter().take(index) {
            // Past the limits nothing renders, and sizes would overflow.
            if let Some(layout) = step.layout(map.size).filter(|layout| layout.size.check().is_ok()) {
                map.push(layout);
            }
        }
        map
    }

    /// Whether the result shows another part of the photo, or shows it another way up. Scaling alone does not count,
    /// and nor does a lens's profile, which leaves things about where the camera's own picture has them.
    pub fn reframes(&self, photo: Size) -> bool {
        let others = self.steps.iter().filter(|step| !step.is(&lens_profile::FILTER));
        let map = Self::new(others.cloned().collect()).map_at(usize::MAX, photo);
        let whole = Map::new(photo);
        let shares = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0], [0.25, 0.25]];
        shares.into_iter().any(|[x, y]: [f64; 2]| {
            let [a, b] = [&map, &whole].map(|map| map.place([x * map.size.sides()[0], y * map.size.sides()[1]]));
            (a[0] - b[0]).hypot(a[1] - b[1]) > 1e-6
        })
    }

    /// Moves each crop so that it frames what it did in `old`, where the geometry before it differs from `previous`.
    /// During a drag, `old` is the recipe at its start, so that the frame does not creep.
    pub fn follow_crops(&mut self, old: &Self, previous: &Self, photo: Size) {
        for index in 0..self.steps.len() {
            let id = self.steps[index].id;
            let (Some(was), Some(last)) = (old.position(id), previous.position(id)) else { continue };
            // This runs at every move of a slider, so only a crop's maps are worked out.
            let old_step = &old.steps[was];
            let is_set = old_step.values().is_some_and(|values| !values.are_defaults());
            if old_step.crop(photo).is_none() || !is_set {
                continue;
            }
            let from = old.map_at(was, photo);
            let to = self.map_at(index, photo);
            if previous.map_at(last, photo) != to
                && let Some(rect) = old_step.crop(from.size)
            {
                self.steps[index].set_crop(followed(rect, &from, &to));
            }
        }
    }

    /// Whether straightening and perspective keep all of the photo for the crop to choose from.
    pub fn keeps_whole_frame(&self) -> bool {
        self.basic_step(&straighten::FILTER)
            .and_then(Step::values)
            .is_some_and(|values| values.text("frame") == "whole")
    }

    /// The picture stays framed as it is.
    pub fn keep_whole_frame(&mut self, is_whole: bool, photo: Size) -> Result<(), String> {
        let index = self.ensure_basic(&crop::FILTER);
        let size = self.map_at(index, photo).size;
        if let Some(frame) = self.steps[index].crop(size) {
            self.steps[index].set_crop(frame);
        }
        let before = self.clone();
        let frame = Value::Text(if is_whole { "whole" } else { "inside" }.to_owned());
        self.set_basic(&straighten::FILTER, "frame", frame.clone())?;
        self.set_basic(&perspective::FILTER, "frame", frame)?;
        self.follow_crops(&before, &before, photo);
        Ok(())
    }

    /// Turns and then flips the picture as it is seen, by the settings of an `orient` step.
    pub fn reorient(&mut self, turn: f64, flip: &str) -> Result<(), String> {
        let index = self.ensure_basic(&orient::FILTER);
        let change = orient::steps(turn, flip);
        let wanted = match self.steps[index].values() {
            Some(values) => orient::steps(values.number("turn"), values.text("flip")),
            None => change,
        };
        let wanted = wanted.map(|row| reoriented(row.map(f64::from), change).map(|value| value as i32));
        let (turn, flip) = orient_settings(wanted).unwrap_or((turn, flip));
        self.steps[index].set("turn", Value::Number(turn))?;
        self.steps[index].set("flip", Value::Text(flip.to_owned()))?;

        // The steps after it now get a turned picture, so their directions turn too.
        for step in &mut self.steps[index..] {
            let (Some(filter), Some(values)) = (step.built_in(), step.values().cloned()) else { continue };
            if filter == &straighten::FILTER {
                // -1 if the picture is mirrored. Adding 0 turns -0 into 0.
                let handedness = f64::from(change[0][0] * change[1][1] - change[0][1] * change[1][0]);
                step.set("angle", Value::Number(handedness * values.number("angle") + 0.0))?;
            } else if filter == &perspective::FILTER {
                let tilt = [values.number("horizontal"), values.number("vertical")];
                let [horizontal, vertical] = reoriented(tilt, change);
                step.set("horizontal", Value::Number(horizontal))?;
                step.set("vertical", Value::Number(vertical))?;
            }
        }
        Ok(())
    }
}

/// A direction, as a row, times the matrix of a turn and flip. Adding 0 turns -0 into 0.
fn reoriented([x, y]: [f64; 2], change: [[i32; 2]; 2]) -> [f64; 2] {
    [0, 1].map(|column| x * f64::from(change[0][column]) + y * f64::from(change[1][column]) + 0.0)
}

/// The plainest turn and flip that have this matrix: without a flip if that is possible, and else with the least turn.
fn orient_settings(matrix: [[i32; 2]; 2]) -> Option<(f64, &'static str)> {
    const TURNS: [f64; 4] = [0.0, 90.0, 270.0, 180.0];
    let unflipped = TURNS.map(|turn| (turn, "none"));
    let flipped = TURNS.into_iter().flat_map(|turn| [(turn, "horizontal"), (turn, "vertical")]);
    unflipped.into_iter().chain(flipped).find(|&(turn, flip)| orient::steps(turn, flip) == matrix)
}

impl Step {
    /// Does nothing to a step that is not a crop.
    pub fn set_crop(&mut self, rect: Rect) {
        if self.crop(rect.size()).is_none() {
            return;
        }
        let Size { width, height } = rect.size();
        for (key, value) in [("left", rect.x0), ("top", rect.y0), ("width", width), ("height", height)] {
            // A rectangle within an image is within the keys' ranges.
            let _ = self.set(key, Value::Number(value.into()));
        }
    }
}

/// The frame of the same shape around the same subject, shrunk and moved as far as it must be to fit.
fn followed(rect: Rect, from: &Map, to: &Map) -> Rect {
    let [width, height] = rect.size().sides();
    let [x, y] = [f64::from(rect.x0) + width / 2.0, f64::from(rect.y0) + height / 2.0];
    let place = from.place([x, y]);
    let centre = to.point(place);

    // If what was to the right of the centre is now above or below it, the frame's sides change places.
    let beside = to.point(from.place([x + 1.0, y]));
    let is_turned = (beside[0] - centre[0]).abs() < (beside[1] - centre[1]).abs();
    let sides = if is_turned { [height, width] } else { [width, height] };

    let room = to.size.sides();
    let magnification = to.pixels_per_unit(place) / from.pixels_per_unit(place);
    let scale = magnification.min(room[0] / sides[0]).min(room[1] / sides[1]);
    let [xs, ys] = [0, 1].map(|axis| {
        let length = (sides[axis] * scale).round().clamp(1.0, room[axis]);
        let start = (centre[axis] - length / 2.0).round().clamp(0.0, room[axis] - length) as i32;
        start..start + length as i32
    });
    let moved = Rect::new(xs, ys);
    let [x, y] = [moved.x0.midpoint(moved.x1), moved.y0.midpoint(moved.y1)];
    if from.covers(rect) { to.nearest_covered(Rect::new(x..x + 1, y..y + 1), moved) } else { moved }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::recipe;

    const PHOTO: Size = Size::new(600, 400);

    #[test]
    fn a_place_and_a_point_are_each_others_inverse() {
        let steps = [
            "lens:distortion=100",
            "orient:turn=90",
            "straighten:angle=9",
            "perspective:vertical=60,horizontal=-30",
            "crop:left=20",
            "lens:distortion=-100",
            "resize:width=77",
            "pad:top=5",
        ];
        let map = recipe(&steps).map_at(steps.len(), PHOTO);
        for point in map.size.rect().vertices().into_iter().chain([[30.0, 50.0]]) {
            let back = map.point(map.place(point));
            assert!((back[0] - point[0]).hypot(back[1] - point[1]) < 1e-6, "{point:?} {back:?}");
        }
    }

    #[test]
    fn the_whole_frame_holds_every_corner_and_a_crop_stays_on_the_photo_as_it_turns() {
        let mut edit = recipe(&["straighten:angle=8", "perspective:vertical=30"]);
        let cut = edit.map_at(usize::MAX, PHOTO);
        edit.keep_whole_frame(true, PHOTO).unwrap();
        let whole = edit.map_at(2, PHOTO);
        for corner in [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]] {
            let [x, y] = whole.point(corner);
            assert!(x > -0.01 && y > -0.01 && x < whole.size.sides()[0] + 0.01 && y < whole.size.sides()[1] + 0.01);
        }
        assert!(edit.map_at(3, PHOTO).size.width >= cut.size.width * 9 / 10);
        let before = edit.clone();
        for angle in [-30.0, 0.0, 20.0] {
            edit.set_basic(&straighten::FILTER, "angle", Value::Number(angle)).unwrap();
            edit.follow_crops(&before, &before, PHOTO);
            let map = edit.map_at(3, PHOTO);
            assert!(map.covers(map.size.rect()) && map.size.width > 250, "{angle}");
        }
    }

    #[test]
    fn only_scaling_and_colour_leave_the_framing() {
        assert!(!recipe(&["resize:width=77", "crop", "exposure:ev=1"]).reframes(PHOTO));
        for step in ["crop:left=1", "orient:flip=vertical", "straighten:angle=1", "pad:top=1", "lens:distortion=5"] {
            assert!(recipe(&[step]).reframes(PHOTO), "{step}");
        }
    }

    #[test]
    fn turning_and_flipping_keep_the_straightened_and_cropped_frame() {
        let mut edit = recipe(&[
            "straighten:angle=4",
            "perspective:vertical=40,horizontal=10",
            "crop:left=50,top=20,width=200,height=90",
        ]);
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..40 {
            let (turn, flip) =
                (90.0 * f64::from(random.u8(..4)), ["none", "horizontal", "vertical"][random.usize(..3)]);
            let (old, mut appended) = (edit.clone(), edit.clone());
            appended.steps.push(format!("orient:turn={turn},flip={flip}").parse().unwrap());
            edit.reorient(turn, flip).unwrap();
            edit.follow_crops(&old, &old, PHOTO);
            let [got, wanted] = [&edit, &appended].map(|recipe| recipe.map_at(usize::MAX, PHOTO));
            assert_eq!((got.size, edit.steps.len()), (wanted.size, 4));
            for corner in got.size.rect().vertices() {
                let [a, b] = [&got, &wanted].map(|map| map.place(corner));
                assert!((a[0] - b[0]).hypot(a[1] - b[1]) < 1e-9, "{edit:?}");
            }
        }
    }
}
