//! Applies the protocol's criteria to an issue.
