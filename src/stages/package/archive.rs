//! A zip file with one folder, in which `SHA256SUMS` lists every other file.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipArchive, ZipWriter};

use crate::domain::fingerprint::hexadecimal;
use crate::progress::Progress;
use crate::study::files;

const FOLDER: &str = "replication";
const SUMS_FILE: &str = "SHA256SUMS";

/// A fast level, as a corpus can hold gigabytes.
const COMPRESSION_LEVEL: i64 = 2;
/// An archive that claims to unpack to more than this many times its size is refused. One of
/// issues unpacks to about five times.
const MAX_EXPANSION: u64 = 1000;
const MAX_SUMS_BYTES: u64 = 16 << 20;

pub struct Writer<W: Write + Seek> {
    zip: ZipWriter<W>,
    sums: String,
}

impl<W: Write + Seek> Writer<W> {
    pub fn new(out: W) -> Self {
        Self {
            zip: ZipWriter::new(out),
            sums: String::new(),
        }
    }

    pub fn add_file(&mut self, name: &str, path: &Path) -> Result<()> {
        let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        self.add(name, file.metadata()?.len(), file)
    }

    pub fn add_text(&mut self, name: &str, text: &str) -> Result<()> {
        self.add(name, text.len() as u64, text.as_bytes())
    }

    pub fn finish(mut self) -> Result<()> {
        self.add_text(SUMS_FILE, &self.sums.clone())?;
        self.zip.finish()?;
        Ok(())
    }

    /// No entry has a date, so that the same study gives the same archive.
    fn add(&mut self, name: &str, size: u64, content: impl Read) -> Result<()> {
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .compression_level(Some(COMPRESSION_LEVEL))
            .last_modified_time(DateTime::default())
            .unix_permissions(0o644)
            .large_file(size > u64::from(u32::MAX / 2));
        self.zip.start_file(format!("{FOLDER}/{name}"), options)?;
        let sum = copy(&format!("Packing {name}"), size, content, &mut self.zip)?;
        self.sums += &format!("{sum}  {name}\n");
        Ok(())
    }
}

/// Writes into `folder` the files that the archive's checksums list, and fails if one differs.
pub fn unpack(path: &Path, folder: &Path) -> Result<()> {
    const FOREIGN: &str = "it is not an archive that `stargazer package` wrote, or it is cut short";
    let file = File::open(path)?;
    let mut room = file.metadata()?.len().saturating_mul(MAX_EXPANSION);
    let mut zip = ZipArchive::new(file).context(FOREIGN)?;
    let mut sums = String::new();
    let listing = zip
        .by_name(&format!("{FOLDER}/{SUMS_FILE}"))
        .context(FOREIGN)?;
    listing
        .take(MAX_SUMS_BYTES)
        .read_to_string(&mut sums)
        .context(FOREIGN)?;
    for line in sums.lines() {
        let (expected, name) = line.split_once("  ").context(FOREIGN)?;
        let target = files::within(folder, name)?;
        let entry = zip
            .by_name(&format!("{FOLDER}/{name}"))
            .with_context(|| format!("it lacks {name}"))?;
        let size = entry.size();
        room = (room.checked_sub(size))
            .with_context(|| format!("it would unpack to over {MAX_EXPANSION} times its size"))?;
        fs::create_dir_all(target.with_file_name(""))?;
        let sum = copy(
            &format!("Unpacking {name}"),
            size,
            entry.take(size),
            File::create(target)?,
        )
        .with_context(|| format!("cannot unpack {name}"))?;
        ensure!(
            sum == expected,
            "{name} has changed since it was packed: its checksum differs"
        );
    }
    Ok(())
}

/// Returns the SHA-256 of what it copied.
fn copy(task: &str, size: u64, mut from: impl Read, mut to: impl Write) -> Result<String> {
    let mut buffer = vec![0; 1 << 18];
    let progress = (size > 64 * buffer.len() as u64).then(|| Progress::new(task, size));
    let mut hash = Sha256::new();
    while let read @ 1.. = from.read(&mut buffer)? {
        hash.update(&buffer[..read]);
        to.write_all(&buffer[..read])?;
        progress
            .iter()
            .for_each(|progress| progress.advance(read as u64));
    }
    Ok(hexadecimal(&hash.finalize()))
}
