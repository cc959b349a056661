//! Reads raters' columns from a spreadsheet of any layout, and makes their spellings one.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use indexmap::IndexMap;
use itertools::Itertools;

use super::letter;
use crate::domain::round::value::{FieldValue, fold, is_missing, list, read_flag};
use crate::domain::table::counted;
use crate::formats::sheet::{self, Header, Row, normalised};

/// More distinct answers than this are free text, not categories.
const MAX_CATEGORIES: usize = 500;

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
    /// For each row, each rater's answer: one category, or a sorted set.
    pub items: Vec<Vec<Option<Vec<String>>>>,
    /// Which columns and lines were read.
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

struct Category {
    /// Its first spelling, and the line of that.
    name: String,
    line: u64,
    /// Those in which it occurs.
    columns: Vec<usize>,
}

/// Each of `raters` is a column's header or else its letter. With `sets`, a cell lists categories.
pub fn read(path: &Path, worksheet: Option<&str>, raters: &[String], sets: bool) -> Result<Votes> {
    let found = Columns::find(path, worksheet, raters)?;
    let (holds_answers, columns) = (found.first_holds_answers(), &found.columns);
    let mut rows = found.rest.iter().collect_vec();
    if !holds_answers {
        rows.retain(|row| row.cells != found.first.cells);
    } else if !found.is_named {
        rows.insert(0, &found.first);
    }
    rows.retain(|row| columns.iter().any(|&column| !row.cell(column).is_empty()));
    let mut warnings = Vec::new();
    let is_summary = |row: &&Row| {
        let others = row
            .cells
            .iter()
            .enumerate()
            .filter(|(at, _)| !columns.contains(at));
        let label = others
            .map(|(_, cell)| normalised(cell))
            .find(|cell| !cell.is_empty());
        label.is_some_and(|label| SUMMARIES.contains(&label.as_str()))
    };
    while let Some(row) = rows.pop_if(|row| is_summary(row)) {
        warnings.push(format!(
            "line {} sums up the others, so it is left out",
            row.line
        ));
    }
    let (Some(first), Some(last)) = (rows.first(), rows.last()) else {
        bail!(
            "{} has no answers below line {}",
            path.display(),
            found.first.line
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
    let letters = columns.iter().map(|&column| letter(column)).join(", ");
    let range = format!(
        "Read columns {letters}{worksheet}, lines {} to {}",
        first.line, last.line
    );
    let items = categorise(&rows, columns, sets, &mut warnings)?;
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
            let column = |name: &String| {
                let is_named = |cell: &String| normalised(cell) == normalised(name);
                match header.cells.iter().positions(is_named).collect_vec()[..] {
                    [] => column_of(name).ok_or_else(|| anyhow!("no column is headed {name:?}")),
                    [column] => Ok(column),
                    ref several => Err(anyhow!(
                        "the columns {} are all headed {name:?}; name the one you mean by its letter",
                        several.iter().map(|&column| letter(column)).join(" and ")
                    )),
                }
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

    /// Whether the first row's cells look like the answers below them, as a header's do not.
    fn first_holds_answers<'a>(&'a self) -> bool {
        let first = self
            .columns
            .iter()
            .map(|&column| fold(self.first.cell(column)))
            .collect_vec();
        let is_answer = |cell: &String| read_flag(cell).is_some() || number(cell).is_some();
        let mut seen = HashSet::new();
        let recurs = |row: &'a Row| match row.cells == self.first.cells {
            true => first.iter().all_equal(),
            false => (self.columns.iter().map(|&column| row.cell(column)))
                .any(|cell| seen.insert(cell) && first.contains(&fold(cell))),
        };
        first.iter().all(is_answer) || self.rest.iter().any(recurs)
    }
}

/// Gives spellings of one category the name under which it first occurs.
fn categorise<'a>(
    rows: &[&'a Row],
    columns: &[usize],
    sets: bool,
    warnings: &mut Vec<String>,
) -> Result<Vec<Vec<Option<Vec<String>>>>> {
    let members = |row: &'a Row, column: usize| match row.cell(column) {
        cell if is_missing(cell) => None,
        cell if sets => Some(list(cell).collect()),
        cell => Some(vec![cell]),
    };
    let cells = || {
        rows.iter()
            .copied()
            .cartesian_product(columns.iter().copied())
    };
    let spellings: HashSet<&str> = cells()
        .filter_map(|(r, c)| members(r, c))
        .flatten()
        .collect();
    let is_yes_no = is_yes_no(&spellings);
    let mut categories = IndexMap::<String, Category>::new();
    let mut indices = HashMap::new();
    let mut name = |text: &'a str, line: u64, column: usize| {
        let index = *indices.entry(text).or_insert_with(|| {
            let name = plain_spelling(text, is_yes_no);
            let entry = categories.entry(fold(&name));
            let index = entry.index();
            entry.or_insert(Category {
                name,
                line,
                columns: Vec::new(),
            });
            index
        });
        let category = &mut categories[index];
        if !category.columns.contains(&column) {
            category.columns.push(column);
        }
        category.name.clone()
    };
    let mut answer = |row: &'a Row, column: usize| {
        let named = members(row, column)?
            .into_iter()
            .map(|text| name(text, row.line, column));
        Some(named.sorted().dedup().collect())
    };
    let items = rows
        .iter()
        .map(|row| columns.iter().map(|&c| answer(row, c)).collect());
    let items = items.collect();
    ensure!(
        categories.len() <= MAX_CATEGORIES,
        "the columns hold {} different answers, over the limit of {MAX_CATEGORIES}; name the \
         columns of the raters' categories, not of their comments",
        categories.len()
    );
    let marked = cells().filter(|&(r, c)| !r.cell(c).is_empty() && members(r, c).is_none());
    if let count @ 1.. = marked.count() {
        warnings.push(format!(
            "read as no answer: {} with NA, a dash or a formula's error",
            counted(count, "cell")
        ));
    }
    let lone = categories
        .values()
        .filter(|category| category.columns.len() == 1);
    let lone = lone
        .map(|c| format!("{:?} (line {})", c.name, c.line))
        .join(", ");
    if !lone.is_empty() {
        warnings.push(format!(
            "given by one rater only, so perhaps mistyped: {lone}"
        ));
    }
    Ok(items)
}

/// `4.0` is `4` and `3,5` is `3.5`; but `1.10` is not `1.1`, as codes are often numbered so.
fn plain_spelling(text: &str, is_yes_no: bool) -> String {
    match (read_flag(text).filter(|_| is_yes_no), number(text)) {
        (Some(flag), _) => FieldValue::Flag(flag).to_string(),
        (_, Some(number)) if number.fract() == 0.0 || text.contains(['e', 'E']) => {
            number.to_string()
        }
        (_, Some(_)) => text.replace(',', "."),
        _ => text.to_owned(),
    }
}

/// Whether `1` and `S` mean yes here. Beside `2`, or beside `M` and `L`, they are codes.
fn is_yes_no(spellings: &HashSet<&str>) -> bool {
    let is_letter = |text: &&&str| text.len() == 1 && number(text).is_none();
    let letters = spellings.iter().filter(is_letter).join("").to_lowercase();
    let only = |allowed: &str| letters.chars().all(|letter| allowed.contains(letter));
    let is_code = |text: &&str| number(text).is_some() && read_flag(text).is_none();
    (only("ysn?") || only("tf?")) && !spellings.iter().any(is_code)
}

fn number(text: &str) -> Option<f64> {
    let number = text.replace(',', ".").parse::<f64>().ok();
    number.filter(|number| number.is_finite())
}

/// The column that a spreadsheet calls `name`, if that is one or two letters.
fn column_of(name: &str) -> Option<usize> {
    let is_letters = (1..=2).contains(&name.len()) && name.bytes().all(|b| b.is_ascii_alphabetic());
    let digits = name
        .bytes()
        .map(|b| usize::from(b.to_ascii_uppercase() - b'A' + 1));
    is_letters.then(|| digits.fold(0, |column, digit| 26 * column + digit) - 1)
}
