//! The local web page on which people label and adjudicate.
