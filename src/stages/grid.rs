//! The keyword grid.
