//! Screenings, mining logs and named collections.
