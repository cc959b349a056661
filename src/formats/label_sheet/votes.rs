//! Finds raters' columns in a spreadsheet of any layout, and reads their answers.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use itertools::Itertools;

use super::categories::{Answer, categorise, is_plain_answer};
use super::columns::{column_of, headed, letter, letters};
use crate::domain::round::value::fold;
use crate::formats::sheet::{self, Header, Row, normalised};

/// The words that mark a last row as a summary of those above.
const SUMMARIES: [&str; 12] = [
    "total",
    "totals",
    "totais",
    "grandtotal",
    "sum",
    "soma",
    "count",
    "mean",
    "average",
    "média",
    "kappa",
    "agreement",
];

pub struct Votes {
    /// For each row, each rater's answer.
    pub items: Vec<Vec<Answer>>,
    /// Which columns and rows were read.
    pub range: String,
    /// What was left out, and what may be mistyped.
    pub warnings: Vec<String>,
}

/// The raters' columns, and the rows from the first that fills or names them.
struct Columns {
    worksheet: Option<String>,
    columns: Vec<usize>,
    first: Row,
    rest: Vec<Row>,
    /// Whether a rater was found by a header in the first row.
    is_named: bool,
}

/// Each of `raters` is a column's header or else its letter. With `sets`, a cell lists categories.
pub fn read(path: &Path, worksheet: Option<&str>, raters: &[String], sets: bool) -> Result<Votes> {
    let found = Columns::find(path, worksheet, raters)?;
    let (columns, mut rows) = (&found.columns, found.answered_rows());
    let mut warnings = Vec::new();
    while let Some(row) = rows.pop_if(|row| found.is_summary(row)) {
        warnings.push(format!(
            "row {} sums up the others, so it is left out",
            row.number
        ));
    }
    let (Some(first), Some(last)) = (rows.first(), rows.last()) else {
        bail!(
            "{} has no answers below row {}",
            path.display(),
            found.first.number
        );
    };
    for (&column, name) in columns.iter().zip(raters) {
        let is_filled = rows.iter().any(|row| !row.cell(column).is_empty());
        ensure!(
            is_filled,
            "{name:?}, taken as column {}, has no answers",
            letter(column)
        );
    }
    let worksheet = found
        .worksheet
        .iter()
        .map(|name| format!(" of {name:?}"))
        .join("");
    let letters = letters(columns, ", ");
    let range = format!(
        "Read columns {letters}{worksheet}, rows {} to {}",
        first.number, last.number
    );
    let (items, doubts) = categorise(&rows, columns, sets)?;
    warnings.extend(doubts);
    Ok(Votes {
        items,
        range,
        warnings,
    })
}

impl Columns {
    fn find(path: &Path, worksheet: Option<&str>, raters: &[String]) -> Result<Self> {
        let letters: Option<Vec<usize>> = raters.iter().map(|name| column_of(name)).collect();
        let by_letter = |letters: &[usize]| {
            let wanted = format!("cells in the columns {}", raters.join(", "));
            let is_filled = |row: &Row| letters.iter().all(|&column| !row.cell(column).is_empty());
            Self::open(path, worksheet, &wanted, &is_filled, |_| {
                Ok((letters.to_vec(), false))
            })
        };
        let named = Self::by_header(path, worksheet, raters);
        let found = match (named, letters) {
            (named, None) => named?,
            (Err(_), Some(letters)) => by_letter(&letters)?,
            // Where the categories are letters too, a row of answers can look like the header.
            (Ok(named), Some(letters)) => match by_letter(&letters) {
                Ok(other) if other.first.line < named.first.line && named.first_holds_answers() => {
                    other
                }
                _ => named,
            },
        };
        if let Some(&column) = found.columns.iter().duplicates().next() {
            bail!("column {} is named as two raters", letter(column));
        }
        Ok(found)
    }

    /// Finds a row that heads at least one rater, and every rater that is not a letter.
    fn by_header(path: &Path, worksheet: Option<&str>, raters: &[String]) -> Result<Self> {
        let all_letters = raters.iter().all(|name| column_of(name).is_some());
        let is_header = |row: &Row| {
            let by_letter = |name: &String| !all_letters && column_of(name).is_some();
            (raters.iter()).all(|name| row.column(&[name]).is_some() || by_letter(name))
        };
        let columns = |header: &Row| {
            let column = |name: &String| match headed(header, name)[..] {
                [] => column_of(name).ok_or_else(|| anyhow!("no column is headed {name:?}")),
                [column] => Ok(column),
                ref several => Err(anyhow!(
                    "the columns {} are all headed {name:?}; name the one you mean by its letter",
                    letters(several, " and ")
                )),
            };
            Ok((raters.iter().map(column).try_collect()?, true))
        };
        let wanted = format!(
            "the columns {}",
            raters.iter().map(|r| format!("{r:?}")).join(", ")
        );
        Self::open(path, worksheet, &wanted, &is_header, columns)
    }

    fn open(
        path: &Path,
        worksheet: Option<&str>,
        wanted: &str,
        is_header: &dyn Fn(&Row) -> bool,
        columns: impl Fn(&Row) -> Result<(Vec<usize>, bool)>,
    ) -> Result<Self> {
        let sheet = sheet::open(path, worksheet, &Header { wanted, is_header })?;
        let (columns, is_named) = columns(&sheet.header)?;
        let (rest, bad): (Vec<Row>, Vec<_>) = sheet.rows.partition_result();
        let problems = bad.iter().join("\n  ");
        ensure!(
            bad.is_empty(),
            "cannot read {}:\n  {problems}",
            path.display()
        );
        Ok(Self {
            worksheet: sheet.name,
            columns,
            first: sheet.header,
            rest,
            is_named,
        })
    }

    /// The rows in which a rater's cell is filled, without the header and its repetitions.
    fn answered_rows(&self) -> Vec<&Row> {
        let mut rows = self.rest.iter().collect_vec();
        if !self.first_holds_answers() {
            rows.retain(|row| row.cells != self.first.cells);
        } else if !self.is_named {
            rows.insert(0, &self.first);
        }
        rows.retain(|row| (self.columns.iter()).any(|&column| !row.cell(column).is_empty()));
        rows
    }

    /// Whether the first text beside the raters' cells calls the row a total or the like.
    fn is_summary(&self, row: &Row) -> bool {
        let label = (0..row.cells.len())
            .filter(|column| !self.columns.contains(column))
            .map(|column| normalised(row.cell(column)))
            .find(|cell| !cell.is_empty());
        label.is_some_and(|label| SUMMARIES.contains(&label.as_str()))
    }

    /// Whether the first row's cells look like the answers below them, as a header's do not.
    fn first_holds_answers<'a>(&'a self) -> bool {
        let first = self
            .columns
            .iter()
            .map(|&column| fold(self.first.cell(column)))
            .collect_vec();
        let mut seen = HashSet::new();
        let recurs = |row: &'a Row| match row.cells == self.first.cells {
            true => first.iter().all_equal(),
            false => (self.columns.iter().map(|&column| row.cell(column)))
                .any(|cell| seen.insert(cell) && first.contains(&fold(cell))),
        };
        first.iter().all(|cell| is_plain_answer(cell)) || self.rest.iter().any(recurs)
    }
}
