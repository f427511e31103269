//! A stroke that changes the edit only once it has ended, as for healing and removing.

use egui::{Color32, CursorIcon, Event, Pos2};

use super::surface::Surface;
use crate::ui::widgets::theme;

/// A stroke gets a new point after this share of its radius, within these distances in the window.
const SPACING: f32 = 0.2;
const SPACING_RANGE: [f32; 2] = [2.0, 8.0];

#[derive(Default)]
pub struct StrokeInHand(Vec<[f64; 2]>);

impl StrokeInHand {
    /// Draws the brush and the stroke so far. Returns its places when the button is let go: one, for a click.
    pub fn follow(&mut self, surface: &Surface<'_>, radius: f64) -> Option<Vec<[f64; 2]>> {
        let Some(response) = surface.response else {
            self.0.clear();
            return None;
        };
        surface.cursor(CursorIcon::Crosshair);
        let is_down = response.is_pointer_button_down_on() && surface.ui.input(|input| input.pointer.primary_down());
        if self.0.is_empty() && (is_down || response.clicked()) {
            let origin = surface.ui.input(|input| input.pointer.press_origin()).or(response.interact_pointer_pos());
            self.0.extend(origin.map(|at| surface.place(at)));
        }
        if let Some(&last) = self.0.last() {
            self.0.extend(further_places(surface, last, radius));
        }
        show(surface, &self.0, radius);
        if let Some(at) = surface.hovered().or(response.interact_pointer_pos()) {
            surface.circle(at, surface.length(radius, surface.place(at)), theme::BRIGHT);
        }
        let ended = (!is_down).then(|| std::mem::take(&mut self.0))?;
        let touches_photo =
            |&place: &[f64; 2]| surface.picture.expand(surface.length(radius, place)).contains(surface.position(place));
        ended.iter().any(touches_photo).then_some(ended)
    }
}

pub fn show(surface: &Surface<'_>, places: &[[f64; 2]], radius: f64) {
    let Some(&first) = places.first() else { return };
    let size = surface.length(radius, first);
    // Discs, since a wide line folds over itself at each bend. They are faint, and add up.
    let mut last = surface.position(first);
    let mut centres = vec![last; 4];
    for to in places.iter().map(|&place| surface.position(place)) {
        let spacing = (size / 2.0).max(1.0);
        while last.distance(to) >= spacing {
            last += (to - last).normalized() * spacing;
            centres.push(last);
        }
    }
    let painter = surface.painter();
    for centre in centres {
        painter.circle_filled(centre, size, Color32::from_rgba_unmultiplied(255, 60, 50, 36));
    }
}

/// The places that this frame's moves add to a stroke that has come to `last`.
pub fn further_places(surface: &Surface<'_>, mut last: [f64; 2], radius: f64) -> Vec<[f64; 2]> {
    let mut places = Vec::new();
    for to in surface.ui.input(|input| moves_while_down(&input.events)) {
        if surface.position(last).distance(to)
            >= (SPACING * surface.length(radius, last)).clamp(SPACING_RANGE[0], SPACING_RANGE[1])
        {
            last = surface.place(to);
            places.push(last);
        }
    }
    places
}

/// Every move of this frame between the press and the release, so that a slow frame does not cut a corner.
fn moves_while_down(events: &[Event]) -> Vec<Pos2> {
    let press = events.iter().rposition(|event| matches!(event, Event::PointerButton { pressed: true, .. }));
    let mut moves = Vec::new();
    for event in &events[press.map_or(0, |press| press + 1)..] {
        match event {
            Event::PointerMoved(to) => moves.push(*to),
            Event::PointerButton { .. } => break,
            _ => {}
        }
    }
    moves
}
