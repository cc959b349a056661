//! Tests of rounds.
