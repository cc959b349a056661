//! Rows under named columns: what every command prints and every export writes.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
}

/// A column with the type of its cells, which Parquet needs before the first row.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub kind: CellKind,
}

/// Any cell may also be null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellKind {
    Text,
    Integer,
    Number,
    Flag,
    TextList,
    /// Any other list, or an object.
    Nested,
}

/// One row of a [`Table`] from values of any serialisable types.
#[macro_export]
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$(serde_json::json!($cell)),*] };
}

impl Table {
    pub fn new(
        columns: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = Vec<Value>>,
    ) -> Self {
        let columns = columns.into_iter().map(Into::into).collect();
        Self {
            columns,
            rows: rows.into_iter().collect(),
        }
    }

    /// Each row as an object of its cells by column.
    pub fn objects(&self) -> Vec<Map<String, Value>> {
        let object = |row: &Vec<Value>| self.columns.iter().cloned().zip(row.clone()).collect();
        self.rows.iter().map(object).collect()
    }

    /// The columns, each with the narrowest kind that holds all of its cells.
    pub fn typed_columns(&self) -> Vec<Column> {
        let kind = |index: usize| {
            let kinds = self
                .rows
                .iter()
                .filter_map(|row| CellKind::of(row.get(index)?));
            kinds.reduce(CellKind::widen).unwrap_or(CellKind::Text)
        };
        self.columns
            .iter()
            .enumerate()
            .map(|(index, name)| Column::new(name, kind(index)))
            .collect()
    }
}

impl Column {
    pub fn new(name: impl Into<String>, kind: CellKind) -> Self {
        Self {
            name: name.into(),
            kind,
        }
    }
}

impl CellKind {
    fn of(cell: &Value) -> Option<Self> {
        Some(match cell {
            Value::Null => return None,
            Value::Bool(_) => Self::Flag,
            Value::Number(number) if number.is_i64() => Self::Integer,
            Value::Number(_) => Self::Number,
            Value::String(_) => Self::Text,
            Value::Array(items) if items.iter().all(Value::is_string) => Self::TextList,
            Value::Array(_) | Value::Object(_) => Self::Nested,
        })
    }

    fn widen(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Integer | Self::Number, Self::Integer | Self::Number) => Self::Number,
            _ => Self::Text,
        }
    }
}

/// A count with thousands separators: `12,629`.
pub fn thousands(count: usize) -> String {
    indicatif::HumanCount(count as u64).to_string()
}

/// A count with its noun: `1 issue`, `3,656 issues`, `2 repositories`.
pub fn counted(count: usize, noun: &str) -> String {
    let noun = match noun.strip_suffix('y') {
        _ if count == 1 => noun.to_owned(),
        Some(stem) if !stem.ends_with(['a', 'e', 'o']) => format!("{stem}ies"),
        _ if noun.ends_with("ch") || noun.ends_with('s') => format!("{noun}es"),
        _ => format!("{noun}s"),
    };
    format!("{} {noun}", thousands(count))
}
