//! Shares and ratios from a stratified sample.
