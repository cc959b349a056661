//! Mining runs and named collections.
