//! Turns texts into vectors with a model.
