//! Repositories and their screening.
