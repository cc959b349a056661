//! Other people's files: what is imported and what is exported.

pub mod input;
pub mod label_sheet;
pub mod repository_list;
