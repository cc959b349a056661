//! Spreadsheets of labels.
