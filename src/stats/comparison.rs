//! Comparisons between groups.
