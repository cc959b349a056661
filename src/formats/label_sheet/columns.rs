//! Names a spreadsheet's columns, by letter or by header.

use itertools::Itertools;
use rust_xlsxwriter::utility::column_number_to_name;

use crate::formats::sheet::{Row, normalised};

/// A column's name in a spreadsheet: `A` for 0.
pub fn letter(column: usize) -> String {
    column_number_to_name(u16::try_from(column).unwrap_or(u16::MAX - 1))
}

pub fn letters(columns: &[usize], separator: &str) -> String {
    columns.iter().map(|&column| letter(column)).join(separator)
}

/// The column that a spreadsheet calls `name`, if that is one or two letters.
pub fn column_of(name: &str) -> Option<usize> {
    let is_letters = (1..=2).contains(&name.len()) && name.bytes().all(|b| b.is_ascii_alphabetic());
    let digits = name
        .bytes()
        .map(|b| usize::from(b.to_ascii_uppercase() - b'A' + 1));
    is_letters.then(|| digits.fold(0, |column, digit| 26 * column + digit) - 1)
}

/// Every column that has `name` in `header`.
pub fn headed(header: &Row, name: &str) -> Vec<usize> {
    let name = normalised(name);
    let cells = header.cells.iter();
    cells.positions(|cell| normalised(cell) == name).collect()
}
