//! `sample`.

use serde_json::{Value, json};

use super::{ids, round_of};
use crate::harness::{TestStudy, assert_contains, issue};

fn study_of(numbers: impl Iterator<Item = u32>) -> TestStudy {
    let study = TestStudy::new("blank");
    let dated = |number| {
        let year = if number <= 3 { 2023 } else { 2024 + number % 2 };
        let mut issue = issue(number, "Title", "Body");
        issue["created_at"] = json!(format!("{year}-05-05T00:00:00Z"));
        issue
    };
    study.import(&numbers.map(dated).collect::<Vec<_>>());
    study
}

fn draw(study: &TestStudy, arguments: &str) -> Value {
    study.json(
        &["sample"]
            .into_iter()
            .chain(arguments.split(' '))
            .collect::<Vec<_>>(),
    )
}

#[test]
fn a_seed_pins_the_sample_in_any_import_order() {
    for study in [study_of(1..=60), study_of((1..=60).rev())] {
        let drawn = ids(&draw(&study, "a --size 5 --seed 42"));
        assert_eq!(drawn, ["o/r#32", "o/r#22", "o/r#23", "o/r#36", "o/r#49"]);
        assert_ne!(ids(&draw(&study, "b --size 5 --seed 43")), drawn);
    }
}

#[test]
fn strata_get_their_share_their_minimum_and_their_probability() {
    let study = study_of(1..=103);
    let round = draw(&study, "a --size 22 --by year");
    let stratum = |year, population, drawn| json!({"values": {"year": year}, "population": population, "drawn": drawn});
    let strata = [
        stratum("2023", 3, 2),
        stratum("2024", 50, 10),
        stratum("2025", 50, 10),
    ];
    assert_eq!(round["strata"], json!(strata));
    let population: Value = serde_json::from_str(&study.read("rounds/a/population.json")).unwrap();
    assert_eq!(population[0], json!(["o/r#1", "o/r#2", "o/r#3"]));
    let items = round["items"].as_array().unwrap().iter();
    let weights = items.map(|item| 1.0 / item["inclusion_probability"].as_f64().unwrap());
    assert!((weights.sum::<f64>() - 103.0).abs() < 1e-9);

    assert_eq!(
        ids(&draw(&study, "b --confidence 95% --margin 0,1")).len(),
        50
    );
    assert_contains(
        &study.fails(&["sample", "c", "--size", "5", "--by", "year"]),
        "a sample of 6",
    );
    assert_contains(
        &study.fails(&["sample", "c", "--by", "yaer"]),
        "repo, state, year",
    );
    assert!(!study.path("rounds/c").exists());
}

#[test]
fn earlier_rounds_can_be_left_out_and_never_redrawn() {
    let study = study_of(1..=12);
    let mut all = ids(&draw(&study, "a --size 5"));
    all.extend(ids(&draw(&study, "b --size 4 --exclude a")));
    let last = draw(&study, "c --size 9 --exclude-earlier");
    assert_eq!((ids(&last).len(), &last["excluded_items"]), (3, &json!(9)));
    all.extend(ids(&last));
    all.sort();
    all.dedup();
    assert_eq!(all.len(), 12);
    assert_contains(
        &study.fails(&["sample", "d", "--exclude-earlier"]),
        "hold every item",
    );
    assert_contains(&study.fails(&["sample", "A"]), "never changes");
    assert_contains(&study.fails(&["sample", "../a"]), "cannot name a round");
}

#[test]
fn kept_and_dropped_issues_are_drawn_apart_or_together() {
    let study = TestStudy::new("on-device-llm");
    study.import(&[
        issue(
            1,
            "Out of memory on my Pixel 8",
            "Loading the model runs out of memory on Android.",
        ),
        issue(
            2,
            "Fix a typo in the docs",
            "The second heading is misspelt.",
        ),
    ]);
    assert_eq!(ids(&draw(&study, "kept")), ["o/r#1"]);
    assert_eq!(ids(&draw(&study, "dropped --from dropped")), ["o/r#2"]);
    let criteria = draw(&study, "both --kind criteria --by retained");
    assert_eq!(ids(&criteria).len(), 2);
    assert_eq!(
        [
            &criteria["schema"][0]["name"],
            &criteria["schema"][1]["name"]
        ],
        ["cost", "device"]
    );
}

#[test]
fn a_round_outlives_edits_to_the_study_and_needs_no_corpus() {
    let (study, _) = round_of(3);
    let sheet = study.ok(&["labels", "export", "r1"]).stdout;
    study.write("codebook.md", "# Changed");
    study.edit_protocol(
        "name = \"stage\"\nkind = \"choice\"",
        "name = \"phase\"\nkind = \"choice\"",
    );
    std::fs::remove_file(study.path("corpus.db")).unwrap();
    assert_eq!(study.ok(&["labels", "export", "r1"]).stdout, sheet);
    let codebook = study.read("rounds/r1/codebook.md");
    assert!(codebook.contains("## Cost") && !codebook.contains("## Repositories"));
    assert!(!study.path("corpus.db").exists());
}

#[test]
fn a_faulty_schema_is_named() {
    for (field, message) in [
        (
            "name = \"size\"\nkind = \"choice\"",
            "`size` needs `options`",
        ),
        (
            "name = \"Note\"\nkind = \"text\"",
            "two fields are named `note`",
        ),
        (
            "name = \"url\"\nkind = \"text\"",
            "a column of every label sheet",
        ),
        (
            "name = \"second\"\nkind = \"criterion\"",
            "single criterion can be named `include`",
        ),
    ] {
        let study = TestStudy::new("blank");
        study.extend_protocol(&format!("[[labels.issue]]\n{field}"));
        assert_contains(&study.fails(&["labels", "status"]), message);
    }
}
