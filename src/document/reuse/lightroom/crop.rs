//! Lightroom's crop, which is two corners of a turned frame, in shares of the image as the camera stored it.

use super::Import;
use crate::filters::Value;
use crate::filters::geometry::{crop, straighten};
use crate::plan::{Picture, Rect};

impl Import<'_> {
    pub(super) fn crop(&mut self, photo: &Picture) {
        let angle = self.number("CropAngle").unwrap_or(0.0);
        let edges = [("CropLeft", 0.0), ("CropTop", 0.0), ("CropRight", 1.0), ("CropBottom", 1.0)];
        let [left, top, right, bottom] = edges.map(|(name, whole)| self.number(name).unwrap_or(whole).clamp(0.0, 1.0));
        self.used.insert("HasCrop".to_owned());
        if !self.settings.is_true("HasCrop") {
            return;
        }
        let upright = |place| photo.source.metadata.upright_place(place);
        if angle != 0.0 {
            let [origin, across, down] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(upright);
            let handedness =
                (across[0] - origin[0]) * (down[1] - origin[1]) - (across[1] - origin[1]) * (down[0] - origin[0]);
            // The frame turns one way, so the photo turns the other.
            self.set(&straighten::FILTER, "angle", -angle * handedness);
            self.recipe.set_basic(&straighten::FILTER, "frame", Value::Text("whole".to_owned())).ok();
        }
        let index = self.recipe.ensure_basic(&crop::FILTER);
        let map = self.recipe.map_at(index, self.recipe.picture_of(photo).size());
        let [a, b] =
            [[left, top], [right, bottom]].map(|corner| map.point(upright(corner)).map(|at| at.round() as i32));
        let frame = Rect::new(a[0].min(b[0])..a[0].max(b[0]), a[1].min(b[1])..a[1].max(b[1]));
        if let Some(frame) = frame.intersection(map.size.rect()) {
            let [x, y] = [frame.x0.midpoint(frame.x1), frame.y0.midpoint(frame.y1)];
            self.recipe.steps[index].set_crop(map.nearest_covered(Rect::new(x..x + 1, y..y + 1), frame));
        }
    }
}
