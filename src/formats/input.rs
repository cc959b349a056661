//! Opens a file and turns its bytes into text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

pub fn open(path: &Path) -> Result<File> {
    ensure!(
        !path.is_dir(),
        "{} is a folder; name a file",
        path.display()
    );
    File::open(path).with_context(|| format!("cannot open {}", path.display()))
}

/// UTF-8 from UTF-8, or from UTF-16 with a byte order mark. Invalid bytes pass through, so that
/// the reader can name their line.
pub fn text(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes)
}
