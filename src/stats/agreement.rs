//! Agreement between raters: the coefficients, a panel's figures on one question, and a round's.

pub mod coefficients;
pub mod panel;
pub mod round;
