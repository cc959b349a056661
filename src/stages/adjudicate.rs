//! Settles disagreements.
