//! GitHub's issue query syntax.
