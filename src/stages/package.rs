//! The replication archive.
