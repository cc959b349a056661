//! Reads the structure of an issue's text.
