//! Reads a filled label sheet, joined to its round by id.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::letter;
use crate::domain::protocol::labels::{Field, RESERVED_NAMES};
use crate::domain::rater::Rater;
use crate::domain::round::Round;
use crate::domain::round::label::{Label, Values};
use crate::domain::table::counted;
use crate::formats::sheet::{self, Header, Row, normalised};
use crate::progress;

/// The columns that can name an item; the first that is filled does.
const ID_COLUMNS: [&str; 2] = ["id", "url"];

/// The values of each item whose row has any answer. A field that has no column keeps its value in
/// `earlier`. Fails with every bad cell at once.
pub fn read(
    path: &Path,
    worksheet: Option<&str>,
    round: &Round,
    rater: &Rater,
    earlier: &IndexMap<String, Label>,
) -> Result<IndexMap<String, Values>> {
    let criteria = round.schema.criteria().map(|field| &field.name).join(", ");
    let header = Header {
        wanted: &format!("the columns id and {criteria}"),
        is_header: &|row| {
            row.column(&ID_COLUMNS).is_some()
                && (round.schema.criteria()).all(|field| !columns_of(field, row).is_empty())
        },
    };
    let sheet = sheet::open(path, worksheet, &header)?;
    let (header, columns) = (&sheet.header, field_columns(round, &sheet.header)?);
    let id_columns = ID_COLUMNS.map(|name| header.column(&[name]));
    let expected = [
        ("rater", rater.name.as_str(), "; name that rater with --as"),
        ("kind", rater.kind.as_str(), "; say so with --kind"),
        ("round", &round.name, ""),
    ];
    let expected = expected.map(|entry| Some((header.column(&[entry.0])?, entry)));
    let find = round.item_finder();
    let (mut labels, mut problems) = (IndexMap::<String, (u64, Values)>::new(), Vec::new());
    for row in sheet.rows {
        let row = match row {
            Ok(row) => row,
            Err(bad) => {
                problems.push(bad.to_string());
                continue;
            }
        };
        let is_unlabelled = columns.values().all(|&column| row.cell(column).is_empty());
        if is_unlabelled || row.cells == header.cells {
            continue;
        }
        let mut report = |column: usize, message: String| {
            let (line, name) = (row.line, header.cell(column));
            problems.push(format!(
                "line {line}, column {} ({name}): {message}",
                letter(column)
            ));
        };
        for &(column, (name, value, advice)) in expected.iter().flatten() {
            let stated = row.cell(column);
            if !stated.is_empty() && stated.to_lowercase() != value.to_lowercase() {
                report(
                    column,
                    format!("the row's {name} is {stated}, not {value}{advice}"),
                );
            }
        }
        let id_columns = id_columns.iter().flatten().copied();
        let id_column = id_columns.find_or_first(|&column| !row.cell(column).is_empty());
        let id_column = id_column.unwrap_or_default();
        let item = find(row.cell(id_column));
        match row.cell(id_column) {
            _ if item.is_some() => {}
            "" => report(id_column, "the row has answers and no id".to_owned()),
            id => report(
                id_column,
                format!("{id:?} is not an item of {}", round.name),
            ),
        }
        let kept = item.and_then(|item| earlier.get(&item.id));
        let kept = kept.into_iter().flat_map(|label| &label.values);
        let typed = columns
            .iter()
            .map(|(&name, &column)| (name.to_owned(), json!(row.cell(column))));
        let given: Map<String, Value> = (kept.map(|(name, value)| (name.clone(), json!(value))))
            .chain(typed)
            .collect();
        match (round.schema.read(&given), item) {
            (Err(faults), _) => faults.into_iter().for_each(|fault| {
                let column = columns.get(fault.field.as_str()).unwrap_or(&id_column);
                report(*column, fault.message);
            }),
            (Ok(values), Some(item)) => {
                let first = labels
                    .entry(item.id.clone())
                    .or_insert((row.line, values.clone()));
                if first.1 != values {
                    let message = format!("{} has other answers on line {}", item.id, first.0);
                    report(id_column, message);
                }
            }
            (Ok(_), None) => {}
        }
    }
    if !problems.is_empty() {
        let (file, count) = (path.display(), counted(problems.len(), "problem"));
        bail!(
            "{file} has {count}, so nothing was imported:\n  {}",
            problems.join("\n  ")
        );
    }
    ensure!(!labels.is_empty(), "{} has no labelled row", path.display());
    Ok(labels
        .into_iter()
        .map(|(id, (_, values))| (id, values))
        .collect())
}

/// The column of each field that has one. Warns of a column that is not read, which may be a typo.
fn field_columns<'a>(round: &'a Round, header: &Row) -> Result<IndexMap<&'a str, usize>> {
    let mut columns = IndexMap::new();
    for field in round.schema.fields() {
        let found = columns_of(field, header);
        ensure!(
            found.len() <= 1,
            "the columns {} are all headed {}; keep one rater's",
            found.iter().map(|&column| letter(column)).join(" and "),
            field.name
        );
        columns.extend(found.first().map(|&column| (field.name.as_str(), column)));
    }
    for (column, name) in header.cells.iter().enumerate() {
        if !name.trim().is_empty() && !is_reserved(name) && !columns.values().contains(&column) {
            progress::warn(format!(
                "column {} ({}) is no field of {}, so it is not read",
                letter(column),
                name.trim(),
                round.name
            ));
        }
    }
    Ok(columns)
}

/// The columns headed with the field's name or, failing that, its title.
fn columns_of(field: &Field, header: &Row) -> Vec<usize> {
    let headed = |name: &str| {
        let is_named = |cell: &String| normalised(cell) == normalised(name) && !is_reserved(cell);
        header.cells.iter().positions(is_named).collect_vec()
    };
    let by_name = headed(&field.name);
    if by_name.is_empty() {
        headed(field.title())
    } else {
        by_name
    }
}

fn is_reserved(header: &str) -> bool {
    let header = normalised(header);
    RESERVED_NAMES.iter().any(|name| normalised(name) == header)
}
