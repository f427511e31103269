//! Turns the keys, dropped files and the system's requests into actions.

use std::path::PathBuf;

use egui::{Context, Key, ViewportCommand};

use super::app::App;
use super::quit::QuitStage;
use crate::ui::action::{Action, Command, DevelopAction, Tool};
use crate::ui::commands::{self, CommandState};
use crate::ui::widgets::keys::take_key;

impl App {
    pub(super) fn take_input(&mut self, state: &CommandState, actions: &mut Vec<Action>) {
        let ctx = &self.ctx;
        let quit = &self.intent.quit;
        if quit.termination.is_requested() && quit.stage == QuitStage::Running {
            actions.push(Action::Do(Command::Quit));
        }
        if ctx.input(|input| input.viewport().close_requested()) && quit.stage != QuitStage::Closing {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            actions.push(Action::Do(Command::Quit));
        }
        let pasted = self.copy_paste.take_pasted(ctx);
        if self.dialog.is_some() || self.chooser.picker.is_some() {
            return;
        }
        self.kernels.take_keys(actions);
        if !ctx.input(|input| input.modifiers.any()) {
            self.take_tool_keys(actions);
        }
        commands::take_shortcuts(ctx, state, self.notices.is_hovered, actions);
        take_dropped_files(ctx, actions);
        if let Some(pasted) = pasted
            && !ctx.text_edit_focused()
        {
            self.copy_paste.paste(ctx, pasted, &self.kernels.registry(), actions);
        }
    }

    /// Before anything is drawn: a field that takes Enter gives up the focus at once, and the tool would take it too.
    fn take_tool_keys(&self, actions: &mut Vec<Action>) {
        let ctx = &self.ctx;
        if self.intent.was_typing || ctx.text_edit_focused() {
            return;
        }
        let Some(tool) = self.develop.tools.in_hand().filter(|_| self.shows_canvas()) else {
            if self.is_full_screen
                && self.compared_photos.is_none()
                && self.comparison.is_none()
                && take_key(ctx, Key::Escape)
            {
                actions.push(Action::Do(Command::FullScreen));
            }
            return;
        };
        let is_on_button = ctx
            .memory(|memory| memory.focused())
            .and_then(|id| ctx.read_response(id))
            .is_some_and(|control| !control.sense.senses_drag());
        if !is_on_button && take_key(ctx, Key::Enter) {
            actions.push(Action::Develop(DevelopAction::PutToolAway));
        }
        if take_key(ctx, Key::Escape) {
            actions.push(Action::Develop(DevelopAction::CancelTool));
        }
        if let Tool::Crop { target, aspect, .. } = tool
            && take_key(ctx, Key::X)
        {
            actions.push(Action::Develop(DevelopAction::TakeUpTool(Tool::Crop { target, aspect, swap_sides: true })));
        }
    }
}

fn take_dropped_files(ctx: &Context, actions: &mut Vec<Action>) {
    let dropped: Vec<PathBuf> =
        ctx.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
    if !dropped.is_empty() {
        actions.push(Action::Open(dropped));
    }
}
