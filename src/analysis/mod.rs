//! Answers the protocol's research questions.
