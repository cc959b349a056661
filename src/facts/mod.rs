//! Reads what an issue's author ran and measured, and what of it belongs together.

pub mod lexicon;
pub mod measurements;
pub mod runs;

/// How many of the places where a fact or a rule matched are stored.
pub const SPANS_KEPT: usize = 3;

/// Seven significant digits, which is more than anyone measures and hides a conversion's noise.
fn rounded(value: f64) -> f64 {
    format!("{value:.6e}").parse().unwrap_or(value)
}
