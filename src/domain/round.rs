//! Labelling rounds, their items and their labels.
