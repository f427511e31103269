//! Single panels, with no application, device or file behind them: a view goes in, and actions come out.

use egui::{Event, Key, Ui, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};

use crate::document::{Mark, Shoot};
use crate::filters::Value;
use crate::filters::tone::{dehaze, exposure};
use crate::plan::Size;
use crate::testing::recipe;
use crate::ui::action::{Action, Change, Command, DevelopAction};
use crate::ui::commands::CommandState;
use crate::ui::develop::{Controls, ControlsView, Tools};
use crate::ui::kernels::KernelProblems;
use crate::ui::library::bar;

/// The harness's state is the actions that the panel has returned.
type Panel = Harness<'static, Vec<Action>>;

fn panel(show: impl FnMut(&mut Ui, &mut Vec<Action>) + 'static) -> Panel {
    Harness::builder().with_size(vec2(500.0, 900.0)).allow_missing_glyphs().build_ui_state(show, Vec::new())
}

fn click(panel: &mut Panel, label: &str) {
    panel.get_by_label(label).click();
    panel.run_steps(3);
}

fn controls(recipe: crate::recipe::Recipe) -> Panel {
    let mut controls = Controls::default();
    panel(move |ui, actions| {
        let view = ControlsView {
            recipe: &recipe,
            start: &Default::default(),
            photo: Size::new(300, 200),
            sensor: None,
            lens: None,
            tools: &Tools::default(),
            mask_pictures: &Default::default(),
            fonts: &[],
            is_answering: false,
            wanted_slider: None,
            histogram: None,
            filters: &[(&exposure::FILTER).into(), (&dehaze::FILTER).into()],
            registry: &Default::default(),
            kernel_problems: &KernelProblems::default(),
        };
        controls.show(ui, view, actions);
    })
}

#[test]
fn a_value_typed_into_the_basic_controls_comes_out_as_one_action() {
    let mut panel = controls(recipe(&[]));
    click(&mut panel, "Exposure value");
    panel.event(Event::Text("0,5".to_owned()));
    panel.key_press(Key::Enter);
    panel.run_steps(3);
    let [Action::Develop(DevelopAction::Basic(filter, Change::Set(key, value)))] = &panel.state()[..] else {
        panic!("expected one change of a basic step");
    };
    assert_eq!((filter.name, key.as_str(), value), ("exposure", "ev", &Value::Number(0.5)));
}

#[test]
fn the_controls_offer_the_filters_of_their_view_and_name_steps_by_id() {
    let recipe = recipe(&["blur"]);
    let blur = recipe.steps[0].id;
    let mut panel = controls(recipe);
    click(&mut panel, "Add step");
    assert!(panel.query_by_label_contains("Sharpen").is_none());
    panel.get_by_label_contains(dehaze::FILTER.title).click();
    panel.run_steps(3);
    panel.get_by_label_contains("Delete ").click();
    panel.run_steps(3);
    assert!(matches!(
        &panel.state()[..],
        [Action::AddStep(name), Action::Step(id, Change::Delete)] if name == dehaze::FILTER.name && *id == blur
    ));
}

#[test]
fn a_second_click_on_a_star_asks_for_none_and_a_disabled_command_cannot_be_given() {
    let mut shoot = Shoot::new(&["a.png".into()], 0);
    shoot.mark(&shoot.target_ids(), &Mark::Stars(3));
    let state = CommandState { has_current_photo: true, ..CommandState::default() };
    let mut panel = panel(move |ui, actions| bar::show(ui, &shoot, &state, None, actions));
    for label in ["4 stars", "3 stars", "Grid"] {
        click(&mut panel, label);
    }
    assert!(panel.get_by_label("Grid").accesskit_node().is_disabled());
    assert!(matches!(panel.state()[..], [Action::Do(Command::Stars(4)), Action::Do(Command::Stars(0))]));
}
