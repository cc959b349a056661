//! Draws a labelling round.
