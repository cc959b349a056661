//! The source and the manual keep to what ARCHITECTURE.md says.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::harness::TestStudy;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let all = paths.flat_map(|path| {
        if path.is_dir() {
            files(&path, extension)
        } else {
            vec![path]
        }
    });
    all.filter(|path| path.extension().is_some_and(|found| found == extension))
        .collect()
}

/// The modules of `lib.rs`, each with the number of its paragraph.
fn layers() -> BTreeMap<String, usize> {
    let library = fs::read_to_string(root().join("src/lib.rs"))
        .unwrap()
        .replace('\r', "");
    let declared = Regex::new(r"(?m)^(?:pub )?mod (\w+);").unwrap();
    let modules = |(layer, paragraph)| {
        declared
            .captures_iter(paragraph)
            .map(move |found| (found[1].to_owned(), layer))
    };
    library
        .split("\n\n")
        .enumerate()
        .flat_map(modules)
        .collect()
}

#[test]
fn imports_point_down_and_form_no_cycle() {
    let (layers, source) = (layers(), root().join("src"));
    let path = Regex::new(r"crate::(\w+|\{[^}]*\})").unwrap();
    let mut imports = BTreeSet::new();
    for file in files(&source, "rs")
        .iter()
        .filter(|file| !file.ends_with("tests.rs"))
    {
        let module = file
            .strip_prefix(&source)
            .unwrap()
            .iter()
            .next()
            .unwrap()
            .to_str()
            .unwrap();
        let module = module.trim_end_matches(".rs").to_owned();
        let text = fs::read_to_string(file).unwrap();
        let code = text
            .split("#[cfg(test)]\nmod tests {")
            .next()
            .unwrap()
            .lines();
        let code: String = code
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect();
        for found in path.captures_iter(&code) {
            for used in found[1]
                .split(|c: char| !c.is_alphanumeric())
                .filter(|used| layers.contains_key(*used))
            {
                assert!(
                    layers[used] >= layers[&module],
                    "{} imports {used}, above it",
                    file.display()
                );
                imports.insert((module.clone(), used.to_owned()));
            }
        }
    }
    imports.retain(|(from, to)| from != to);
    assert!(imports.contains(&("cli".to_owned(), "stages".to_owned())));
    while let Some(free) = imports
        .iter()
        .find(|(_, to)| imports.iter().all(|(from, _)| from != to))
    {
        imports.remove(&free.clone());
    }
    assert!(
        imports.is_empty(),
        "these imports lead into a cycle: {imports:?}"
    );
}

#[test]
fn the_command_reference_is_current() {
    let written = fs::read_to_string(root().join("docs/commands.md"))
        .unwrap()
        .replace('\r', "");
    assert!(
        written == TestStudy::empty().ok(&["reference"]).stdout,
        "run `cargo run -- reference > docs/commands.md`"
    );
}

#[test]
fn links_in_the_manual_lead_somewhere() {
    let link = Regex::new(r"\]\(([\w./-]+\.md)?(?:#([\w-]+))?\)").unwrap();
    let anchor = |heading: &str| {
        let title = heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-");
        title.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    let mut pages = files(&root().join("docs"), "md");
    pages.extend(["README.md", "ARCHITECTURE.md", "CHANGELOG.md"].map(|name| root().join(name)));
    for page in pages {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let target = found
                .get(1)
                .map_or(page.clone(), |name| page.with_file_name(name.as_str()));
            let text = fs::read_to_string(target).ok();
            let has = |text: String| {
                let mut headings = text.lines().filter(|line| line.starts_with('#'));
                found
                    .get(2)
                    .is_none_or(|wanted| headings.any(|line| anchor(line) == wanted.as_str()))
            };
            assert!(text.is_some_and(has), "{}: {}", page.display(), &found[0]);
        }
    }
}
