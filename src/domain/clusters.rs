//! The map of the issues.
