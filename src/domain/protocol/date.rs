//! Dates in the protocol, which TOML lets people write with or without quotes.

use jiff::civil::Date;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// For `#[serde(default, deserialize_with = "...")]` on an `Option<Date>`.
pub fn optional<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Date>, D::Error> {
    let text = match Option::<toml::Value>::deserialize(deserializer)? {
        None => return Ok(None),
        Some(toml::Value::String(text)) => text,
        Some(other) => other.to_string(),
    };
    let invalid = |_| D::Error::custom(format!("{text} is not a date; write it as YYYY-MM-DD"));
    text.parse().map(Some).map_err(invalid)
}
