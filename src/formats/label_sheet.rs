//! Labels in spreadsheets: a round's sheet to fill in, and any sheet of several raters' votes.

mod categories;
mod columns;
mod problems;
mod read;
pub mod votes;
mod write;

pub use read::read;
pub use write::LabelSheet;
