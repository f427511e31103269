//! `darkslide filters`: lists the filters and their parameters.

use serde_json::{Value as Json, json};

use super::failure::Failure;
use super::terminal::print;
use crate::filters::{AnyFilter, BLEND, Kind, OPACITY, Param, Registry, Value};

#[derive(clap::Args)]
pub struct Arguments {
    /// Show only this filter
    name: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments, registry: &Registry) -> Result<(), Failure> {
    let chosen = match &arguments.name {
        Some(name) => vec![registry.find(&name.to_lowercase()).map_err(Failure::WrongCall)?],
        None => registry.listed(),
    };
    if arguments.json {
        return print(format_args!("{:#}", chosen.iter().map(filter_json).collect::<Json>()));
    }
    for filter in chosen {
        print(format_args!("{}: {}", filter.name(), filter.help()))?;
        for param in filter.params() {
            let setting = format!("{}={}", param.name, param.with_unit(param.default()));
            print(format_args!("  {setting:<20} {}\n  {:<20} Takes {}.", param.help, "", param.expects()))?;
        }
        print("")?;
    }
    print(format_args!(
        "Every step also takes opacity ({}), channels (letters of rgba) and blend ({}).",
        OPACITY.expects(),
        BLEND.expects()
    ))
}

fn filter_json(filter: &AnyFilter) -> Json {
    json!({"name": filter.name(), "help": filter.help(), "params": filter.params().iter().map(param_json).collect::<Json>()})
}

fn param_json(param: &Param) -> Json {
    let mut json = json!({"name": param.name, "default": param.to_json(&param.default()), "help": param.help});
    match param.kind {
        Kind::Number(number) => {
            let [min, max] = number.legal.map(|limit| param.to_json(&Value::Number(limit)));
            json["min"] = min;
            json["max"] = max;
            json["unit"] = param.unit.as_ref().into();
        }
        Kind::Choice(choices) => json["choices"] = choices.into(),
        _ => {}
    }
    json
}
