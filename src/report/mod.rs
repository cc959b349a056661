//! The study's static site.
