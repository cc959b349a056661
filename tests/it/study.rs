//! `init`, `status`, `run` and the study folder.

use crate::harness::{TestStudy, assert_contains};

#[test]
fn init_overwrites_nothing() {
    let study = TestStudy::new("blank");
    assert_contains(&study.fails(&["init", "."]), "already holds study.toml");
}
