//! `queries`, `search` and the grid.

use serde_json::json;

use crate::harness::{TestStudy, assert_contains, issue};

#[test]
fn the_template_has_the_published_queries_and_a_secondary_axis() {
    let study = TestStudy::new("on-device-llm");
    assert_eq!(
        study.json(&["queries"]).as_array().unwrap().len(),
        22 * 16 + 4
    );
    study.edit_protocol("secondary = false", "secondary = true");
    assert_eq!(
        study.json(&["queries"]).as_array().unwrap().len(),
        26 * 19 + 4
    );
}

#[test]
fn a_query_that_github_would_refuse_is_named() {
    let study = TestStudy::new("blank");
    study.extend_protocol(
        "[[vocabulary.primary]]\nid = 'wide'\nquery = 'a OR b OR c OR d OR e OR f OR g'",
    );
    let finished = study.run(&["queries"]);
    assert_eq!(finished.code, 3);
    assert_contains(&finished.stderr, "wide has 6 operators");
}

#[test]
fn search_marks_each_term_and_keeps_escapes_from_the_terminal() {
    let study = TestStudy::new("blank");
    let mut thread = issue(1, "Crash \u{1b}]0;x\u{7}", "It ran Out of\nmemory today");
    thread["comments_data"] = json!([{"body": "Also on iOS"}]);
    study.import(&[thread, issue(2, "Other", "out of memory in the studios")]);
    assert_eq!(
        study.ok(&["search", "\"out of memory\" ios"]).stdout,
        "o/r#1 Crash  ]0;x \n    body: It ran «Out of memory» today\n    comment 1: Also on «iOS»\n"
    );
}

#[test]
fn the_grid_follows_new_terms_and_edited_issues() {
    let study = TestStudy::new("blank");
    study.import(&[issue(1, "A leak", ""), issue(2, "Fine", "")]);
    let hits = || {
        study
            .export("issues")
            .iter()
            .map(|row| row["grid_hit"] == true)
            .collect::<Vec<_>>()
    };
    assert_eq!(hits(), [false, false]);
    study.extend_protocol("[[vocabulary.resource]]\nterm = 'leak'");
    assert_eq!(study.state("filter"), "stale");
    assert_eq!(hits(), [true, false]);
    let mut edited = [issue(1, "Fine after all", ""), issue(2, "Now a leak", "")];
    edited
        .iter_mut()
        .for_each(|issue| issue["updated_at"] = json!("2026-01-01T00:00:00Z"));
    study.import(&edited);
    assert_eq!(hits(), [false, true]);
}
