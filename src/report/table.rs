//! A table whose cells keep their numbers, so that a page, a chart and a CSV file show the same.

use serde_json::{Value, json};

use super::language::Language;
use super::text::Text;
use crate::domain::estimate::Estimate;

#[derive(Clone, Debug, Default)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Cell {
    #[default]
    Empty,
    Text(Text),
    Quantity(Quantity),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Quantity {
    pub unit: Unit,
    pub value: f64,
    /// The ends of the 95% interval.
    pub interval: Option<(f64, f64)>,
    pub href: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Count,
    Share,
    Number,
    PValue,
}

/// One row of a [`Table`] from anything that makes a [`Cell`].
#[macro_export]
macro_rules! cells {
    ($($cell:expr),* $(,)?) => { vec![$($crate::report::table::Cell::from($cell)),*] };
}

impl Table {
    pub fn new(
        columns: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        let columns: Vec<String> = columns.into_iter().map(Into::into).collect();
        let mut rows: Vec<_> = rows.into_iter().collect();
        for row in &mut rows {
            row.resize(columns.len(), Cell::Empty);
        }
        Self { columns, rows }
    }

    pub fn without_empty_columns(mut self) -> Self {
        for column in (0..self.columns.len()).rev() {
            if self.rows.iter().all(|row| row[column] == Cell::Empty) {
                self.columns.remove(column);
                for row in &mut self.rows {
                    row.remove(column);
                }
            }
        }
        self
    }

    pub fn quantities(&self, column: usize) -> impl Iterator<Item = &Quantity> {
        let cells = self.rows.iter().map(move |row| &row[column]);
        cells.filter_map(Cell::quantity)
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.quantities(column).next().is_some()
    }

    /// The values as numbers, with two more columns for the ends of each interval.
    pub fn data(&self, language: Language) -> crate::domain::table::Table {
        let mut columns = Vec::new();
        let mut rows = vec![Vec::new(); self.rows.len()];
        for (column, name) in self.columns.iter().enumerate() {
            let has_intervals = self.quantities(column).any(|q| q.interval.is_some());
            columns.push(name.clone());
            if has_intervals {
                let ends = language.pick(["low", "high"], ["inferior", "superior"]);
                columns.extend(ends.map(|end| format!("{name}, {end}")));
            }
            for (values, cells) in rows.iter_mut().zip(&self.rows) {
                values.push(cells[column].datum(language));
                if has_intervals {
                    let ends = cells[column].quantity().and_then(|q| q.interval).unzip();
                    values.extend([ends.0, ends.1].map(|end| end.map_or(Value::Null, rounded)));
                }
            }
        }
        crate::domain::table::Table::new(columns, rows)
    }
}

impl Cell {
    /// A count that links to its issues, if there are any.
    pub fn count(count: usize, href: String) -> Self {
        match count {
            0 => count.into(),
            _ => Self::from(count).linked(href),
        }
    }

    /// `part` of `whole` as a percentage.
    pub fn fraction(part: usize, whole: usize) -> Self {
        Self::of(Unit::Share, part as f64 / whole as f64, None)
    }

    /// A percentage with its interval.
    pub fn share(share: impl Into<Option<Estimate>>) -> Self {
        let cell = |e: Estimate| Self::of(Unit::Share, e.value, Some((e.low, e.high)));
        share.into().map(cell).unwrap_or_default()
    }

    /// An empty cell where `value` is not finite.
    pub fn of(unit: Unit, value: f64, interval: Option<(f64, f64)>) -> Self {
        if !value.is_finite() {
            return Self::Empty;
        }
        Self::Quantity(Quantity {
            unit,
            value,
            interval: interval.filter(|(low, high)| low.is_finite() && high.is_finite()),
            href: None,
        })
    }

    pub fn linked(mut self, href: String) -> Self {
        if let Self::Quantity(quantity) = &mut self {
            quantity.href = Some(href);
        }
        self
    }

    /// Links to the issues that `count` links to.
    pub fn linked_as(self, count: &Self) -> Self {
        match count.quantity().and_then(|count| count.href.clone()) {
            Some(href) => self.linked(href),
            None => self,
        }
    }

    pub fn quantity(&self) -> Option<&Quantity> {
        match self {
            Self::Quantity(quantity) => Some(quantity),
            _ => None,
        }
    }

    pub fn text(&self, language: Language) -> Text {
        match self {
            Self::Empty => Text::default(),
            Self::Text(text) => text.clone(),
            Self::Quantity(quantity) => match &quantity.href {
                Some(href) => Text::link(quantity.written(language), href),
                None => quantity.written(language).into(),
            },
        }
    }

    pub fn plain(&self, language: Language) -> String {
        self.text(language).plain(language)
    }

    fn datum(&self, language: Language) -> Value {
        match self {
            Self::Empty => Value::Null,
            Self::Text(text) => text.plain(language).into(),
            Self::Quantity(count) if count.unit == Unit::Count => json!(count.value.round() as u64),
            Self::Quantity(quantity) => rounded(quantity.value),
        }
    }
}

impl Quantity {
    /// The ends of the interval, or the value twice.
    pub fn ends(&self) -> (f64, f64) {
        self.interval.unwrap_or((self.value, self.value))
    }

    pub fn written(&self, language: Language) -> String {
        let (value, count) = (self.value, |value: f64| {
            language.count(value.round() as usize)
        });
        let estimate = self
            .interval
            .map(|(low, high)| Estimate { value, low, high });
        match (self.unit, estimate) {
            (Unit::Count, None) => count(value),
            (Unit::Count, Some(Estimate { low, high, .. })) => {
                format!("{} ({}–{})", count(value), count(low), count(high))
            }
            (Unit::Share, None) => language.percent(value),
            (Unit::Share, Some(share)) => language.share(share),
            (Unit::Number, None) => language.number(value),
            (Unit::Number, Some(estimate)) => language.estimate(estimate),
            (Unit::PValue, _) if value < 0.001 => format!("<{}", language.decimals(0.001, 3)),
            (Unit::PValue, _) => language.decimals(value, 3),
        }
    }
}

/// `value` to six significant digits, in which all machines' mathematics agree.
fn rounded(value: f64) -> Value {
    json!(format!("{value:.5e}").parse().unwrap_or(value))
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::of(Unit::Count, count as f64, None)
    }
}

impl From<f64> for Cell {
    fn from(value: f64) -> Self {
        Self::of(Unit::Number, value, None)
    }
}

impl From<Estimate> for Cell {
    fn from(Estimate { value, low, high }: Estimate) -> Self {
        Self::of(Unit::Number, value, Some((low, high)))
    }
}

impl From<Text> for Cell {
    fn from(text: Text) -> Self {
        if text.is_empty() {
            Self::Empty
        } else {
            Self::Text(text)
        }
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Text::from(text).into()
    }
}

impl From<&String> for Cell {
    fn from(text: &String) -> Self {
        Text::from(text).into()
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Text::from(text).into()
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(cell: Option<T>) -> Self {
        cell.map(Into::into).unwrap_or_default()
    }
}
