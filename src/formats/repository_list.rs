//! A list of repositories: one a line, or a column of a CSV file or a workbook.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use super::sheet::{self, BadRecord, Header, Row};
use crate::domain::issue::parse_repository_name;

/// Headers of a column that may name the repository, the least ambiguous first.
const NAME_HEADERS: [&str; 14] = [
    "full name",
    "name with owner",
    "repo",
    "repository",
    "repositório",
    "repo name",
    "repository name",
    "html url",
    "repo url",
    "repository url",
    "url",
    "link",
    "name",
    "project",
];
const OWNER_HEADERS: [&str; 4] = ["owner", "repo owner", "org", "organization"];
/// Headers of a column by which only some of the rows would be meant.
const VERDICT_HEADERS: [&str; 5] = ["include", "included", "incluir", "decision", "selected"];
const MAX_LISTED_PROBLEMS: usize = 20;

/// The repositories in `path` as `OWNER/NAME`, each once. Any row that names none is an error.
pub fn read(path: &Path, worksheet: Option<&str>) -> Result<Vec<String>> {
    let header = Header {
        wanted: "a column such as repo or url, and no line of the form OWNER/NAME",
        is_header: &|row| {
            !is_remark(row) && (row.column(&NAME_HEADERS).is_some() || first_name(row).is_some())
        },
    };
    let sheet::Sheet { header, rows, .. } = sheet::open(path, worksheet, &header)?;
    if let Some(column) = header.column(&VERDICT_HEADERS) {
        bail!(
            "{} has the column {:?}, so not every row may be meant; keep only the rows to add, and remove that column",
            path.display(),
            header.cell(column)
        );
    }
    let owner = header.column(&OWNER_HEADERS);
    let mut columns = (NAME_HEADERS
        .iter()
        .filter_map(|name| header.column(&[name])))
    .collect_vec();
    // Without a header, the first row is the first repository.
    let first_row = first_name(&header)
        .filter(|_| columns.is_empty())
        .map(|column| {
            columns.push(column);
            Ok(header)
        });
    let rows = first_row.into_iter().chain(rows);
    let (names, problems): (Vec<String>, Vec<BadRecord>) = rows
        .filter(|row| !row.as_ref().is_ok_and(is_remark))
        .map(|row| name_in(&row?, &columns, owner))
        .partition_result();
    ensure!(
        problems.is_empty(),
        "nothing was taken from {}, as {} of its rows cannot be read:\n  {}",
        path.display(),
        problems.len(),
        problems.iter().take(MAX_LISTED_PROBLEMS).join("\n  ")
    );
    ensure!(!names.is_empty(), "{} lists no repository", path.display());
    Ok(names
        .into_iter()
        .unique_by(|name| name.to_lowercase())
        .collect())
}

fn name_in(row: &Row, columns: &[usize], owner: Option<usize>) -> Result<String, BadRecord> {
    let cells = columns
        .iter()
        .map(|&column| without_remark(row.cell(column)));
    let joined = cells
        .clone()
        .filter_map(|name| Some(format!("{}/{name}", row.cell(owner?))));
    let mut spellings = cells.map(str::to_owned).chain(joined);
    spellings
        .find_map(|text| parse_repository_name(&text).ok())
        .ok_or_else(|| {
            let shown: String = row.cell(columns[0]).chars().take(80).collect();
            BadRecord {
                line: row.line,
                problem: format!("{shown:?} is not a repository; write it as OWNER/NAME"),
            }
        })
}

/// The first column that holds a repository. A date such as `10/2026` has the same form.
fn first_name(row: &Row) -> Option<usize> {
    (0..row.cells.len()).find(|&column| {
        let cell = without_remark(row.cell(column));
        cell.contains(char::is_alphabetic) && parse_repository_name(cell).is_ok()
    })
}

/// A line that starts with `#`, which a header over row numbers is alone in its cell.
fn is_remark(row: &Row) -> bool {
    row.cell(0).starts_with('#') && (row.cell(0) != "#" || row.cells.len() == 1)
}

fn without_remark(cell: &str) -> &str {
    cell.split_once(" #")
        .map_or(cell, |(name, _)| name.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_text(text: &str) -> Result<Vec<String>> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, text)?;
        read(file.path(), None)
    }

    #[test]
    fn each_way_of_saving_a_list_gives_the_same_names() {
        for text in [
            "o/a\no/b.cpp",
            "\u{feff}# engines\r\n\r\no/a  # the first\r\n https://github.com/o/b.cpp.git \r\nO/A\r\n",
            "Engines, 10/2026\n\n#;Stars;Repository\n1;1,5;o/a\n;;\n2;7;o/b.cpp\n",
            "name,url\na,https://github.com/o/a/\nb,github.com/o/b.cpp/issues",
            "Owner\tName\no\ta\no\tb.cpp",
            "1,o/a\n2,o/b.cpp",
        ] {
            assert_eq!(read_text(text).unwrap(), ["o/a", "o/b.cpp"], "{text}");
        }
    }

    #[test]
    fn a_doubtful_list_is_refused_with_its_cause() {
        for (text, cause) in [
            (
                "o/a\nllama\no/b\nx y",
                "line 2: \"llama\" is not a repository",
            ),
            ("repo,include\no/a,no", "has the column \"include\""),
            ("repo\n", "lists no repository"),
            ("just words", "OWNER/NAME"),
        ] {
            let message = format!("{:#}", read_text(text).unwrap_err());
            assert!(message.contains(cause), "{message}");
        }
    }
}
