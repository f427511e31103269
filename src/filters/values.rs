//! The settings of one step, or of one part of a mask.

use std::sync::Arc;

use super::{Param, Rows, Value, parse_color, unknown};

/// A legal value for each of a filter's parameters.
#[derive(Clone)]
pub struct Values {
    params: ParamTable,
    values: Vec<Value>,
}

#[derive(Clone)]
enum ParamTable {
    BuiltIn(&'static [Param]),
    User(Arc<[Param]>),
}

impl std::ops::Deref for ParamTable {
    type Target = [Param];

    fn deref(&self) -> &[Param] {
        match self {
            Self::BuiltIn(params) => params,
            Self::User(params) => params,
        }
    }
}

impl PartialEq for Values {
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values
    }
}

impl std::fmt::Debug for Values {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(self.iter().map(|(param, value)| (&param.name, value))).finish()
    }
}

impl Values {
    pub fn defaults(params: &'static [Param]) -> Self {
        Self::with_table(ParamTable::BuiltIn(params))
    }

    pub(super) fn shared_defaults(params: Arc<[Param]>) -> Self {
        Self::with_table(ParamTable::User(params))
    }

    fn with_table(params: ParamTable) -> Self {
        Self { values: params.iter().map(Param::default).collect(), params }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Param, &Value)> {
        self.params.iter().zip(&self.values)
    }

    pub fn set(&mut self, name: &str, value: Value) -> Result<(), String> {
        let index = self.params.iter().position(|param| param.name == name);
        let index = index.ok_or_else(|| unknown("key", name, self.params.iter().map(|param| &*param.name)))?;
        self.values[index] = self.params[index].check(value)?;
        Ok(())
    }

    /// Panics on a name or kind that the table lacks, which the tests over the registry would meet.
    pub fn number(&self, name: &str) -> f64 {
        match self.iter().find(|(param, _)| param.name == name) {
            Some((_, Value::Number(number))) => *number,
            _ => unreachable!("{name} is not a number parameter"),
        }
    }

    /// A percentage, as a share.
    pub fn share(&self, name: &str) -> f64 {
        self.number(name) / 100.0
    }

    pub fn are_defaults(&self) -> bool {
        self.iter().all(|(param, value)| param.default() == *value)
    }

    pub fn text(&self, name: &str) -> &str {
        match self.iter().find(|(param, _)| param.name == name) {
            Some((_, Value::Text(text))) => text,
            _ => unreachable!("{name} is not a text parameter"),
        }
    }

    pub fn rows(&self, name: &str) -> &Rows {
        match self.iter().find(|(param, _)| param.name == name) {
            Some((_, Value::Rows(rows))) => rows,
            _ => unreachable!("{name} is not a parameter of rows"),
        }
    }

    pub fn color(&self, name: &str) -> [f32; 4] {
        parse_color(self.text(name)).unwrap_or_default().map(|level| f32::from(level) / 255.0)
    }
}
