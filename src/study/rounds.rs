//! Labelling rounds on disk.
