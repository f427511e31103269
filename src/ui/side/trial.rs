//! Resting the pointer or the focus on a preset, a snapshot or an entry of the history tries it on the photo.

use egui::{Context, Id, Pos2, Response};

use crate::recipe::Recipe;

pub fn is_tried(row: &Response) -> bool {
    row.hovered() || row.has_focus()
}

#[derive(Default, PartialEq)]
struct Attention {
    pointer: Option<Pos2>,
    focus: Option<Id>,
}

impl Attention {
    fn of(ctx: &Context) -> Self {
        Self { pointer: ctx.pointer_latest_pos(), focus: ctx.memory(|memory| memory.focused()) }
    }
}

#[derive(Default)]
pub struct Trial {
    /// The canvas shows this in place of the edit, which stays as it is.
    pub recipe: Option<Recipe>,
    paused_at: Attention,
}

impl Trial {
    /// `tried` is the recipe of the row that is rested on in this frame.
    pub fn set(&mut self, ctx: &Context, tried: Option<Recipe>) {
        self.recipe = if Attention::of(ctx) == self.paused_at { None } else { tried };
    }

    /// Tries nothing until the pointer or the focus moves, so that the result of an action can be seen.
    pub fn pause(&mut self, ctx: &Context) {
        self.paused_at = Attention::of(ctx);
    }
}
