//! The raw replies of models.
