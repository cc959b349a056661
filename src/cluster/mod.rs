//! Reduces, clusters and lays out vectors.
