//! What an audit of the filter finds.
