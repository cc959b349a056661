//! Extracts facts and measurements from an issue.
