//! A gesture lasts while a button or an arrow key is held, whichever widget it is on. All the values that it sets are
//! one entry in the history, and belong to the photo that it began on.

use egui::{Context, Key};

use crate::document::PhotoId;
use crate::ui::action::Action;
use crate::ui::widgets::keys::drop_focus;

/// The two differ from the moment that the keys move on until the next photo has opened.
#[derive(Default, PartialEq)]
pub struct PhotoInHand {
    pub current: Option<PhotoId>,
    pub open: Option<crate::plan::Key>,
}

#[derive(Default)]
pub struct Gesture {
    /// It has set a value, and the hand has not let go.
    pub is_dragging: bool,
    was_held: bool,
    began_on: PhotoInHand,
}

impl Gesture {
    /// Call it once a frame with that frame's actions. It takes out those that would carry a drag to another photo.
    /// `arrows_change_photo` is false if there is no other photo to go to.
    pub fn follow(&mut self, ctx: &Context, photo: PhotoInHand, arrows_change_photo: bool, actions: &mut Vec<Action>) {
        let is_held = ctx.input(|input| {
            input.pointer.any_down() || input.key_down(Key::ArrowLeft) || input.key_down(Key::ArrowRight)
        });
        let was_held = std::mem::replace(&mut self.was_held, is_held);
        if !was_held {
            self.began_on = photo;
        } else if self.began_on != photo {
            actions.retain(|action| !action.sets_value());
            if self.is_dragging {
                ctx.stop_dragging();
                drop_focus(ctx);
            }
            self.is_dragging = false;
        }
        // After a drag the arrow keys go to the next photo, and must not change this one's edit unnoticed.
        let has_let_go = ctx.input(|input| input.pointer.any_released() && !input.pointer.any_click());
        if self.is_dragging && has_let_go && arrows_change_photo {
            drop_focus(ctx);
        }
        self.is_dragging = is_held && (self.is_dragging || actions.iter().any(Action::sets_value));
    }
}
