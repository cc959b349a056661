//! The corpus's repositories and how far each is mined.
