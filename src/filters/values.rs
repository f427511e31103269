//! The settings of one step, or of one part of a mask.

use std::sync::Arc;

use super::{Answer, FOUND_FOR, Kind, NamedFile, Param, Rows, Value, parse_color, unknown};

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

    /// `None` until it has been found.
    pub fn answer(&self, name: &str) -> Option<&Answer> {
        match self.iter().find(|(param, _)| param.name == name) {
            Some((_, Value::Answer(answer))) => answer.packed().map(|_| answer),
            _ => unreachable!("{name} is not an answer"),
        }
    }

    pub fn answers(&self) -> impl Iterator<Item = &Answer> {
        self.values.iter().filter_map(|value| if let Value::Answer(answer) = value { Some(answer) } else { None })
    }

    pub fn change_answers(&mut self, mut change: impl FnMut(&mut Answer)) {
        for value in &mut self.values {
            if let Value::Answer(answer) = value {
                change(answer);
            }
        }
    }

    /// For values that have an answer and [`FOUND_FOR`].
    pub fn set_answer(&mut self, new: Answer, found_for: String) {
        self.change_answers(|answer| *answer = new.clone());
        self.set(&FOUND_FOR.name, Value::Text(found_for)).expect("values with an answer say what it was found for");
    }

    pub fn forget_answer(&mut self) {
        self.set_answer(Answer::default(), String::new());
    }

    /// Each file that a value names, with its parameter's name.
    pub fn files(&self) -> Vec<(String, NamedFile)> {
        let named = |(param, value): (&Param, &Value)| match (param.kind, value) {
            (Kind::File(kind), Value::Text(text)) => Some((param.name.to_string(), kind.file(text)?)),
            _ => None,
        };
        self.iter().filter_map(named).collect()
    }

    pub fn color(&self, name: &str) -> [f32; 4] {
        parse_color(self.text(name)).unwrap_or_default().map(|level| f32::from(level) / 255.0)
    }
}
