//! The pre-test of a query.
