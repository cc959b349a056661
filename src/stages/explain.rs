//! Why one issue was kept or dropped.
