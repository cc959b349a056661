//! The answers to the research questions.
