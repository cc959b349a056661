//! A hash of a stage's inputs, by which `status` knows what is stale.

use itertools::Itertools;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_128;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Fingerprint(pub String);

impl Fingerprint {
    /// Hashes `inputs` with Stargazer's version, so that an upgrade recomputes derived results.
    ///
    /// # Panics
    /// If `inputs` has no JSON form, as a map with compound keys has none.
    pub fn of(inputs: &impl Serialize) -> Self {
        let json = serde_json::to_vec(&(env!("CARGO_PKG_VERSION"), inputs));
        Self(format!(
            "{:032x}",
            xxh3_128(&json.expect("stage inputs have a JSON form"))
        ))
    }
}

/// A digest as `sha256sum` prints it.
pub fn hexadecimal(digest: &[u8]) -> String {
    format!("{:02x}", digest.iter().format(""))
}
