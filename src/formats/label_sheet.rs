//! Labels in spreadsheets: a round's sheet to fill in, and any sheet of several raters' votes.

mod read;
pub mod votes;
mod write;

pub use read::read;
pub use write::LabelSheet;

use rust_xlsxwriter::utility::column_number_to_name;

/// A column's name in a spreadsheet: `A` for 0.
fn letter(column: usize) -> String {
    column_number_to_name(u16::try_from(column).unwrap_or(u16::MAX - 1))
}
