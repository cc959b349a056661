//! What the page of a research question claims, and what it says of its figures.

use serde_json::{Value, json};

use crate::harness::{TestStudy, assert_contains, issue};

const PROTOCOL: &str = r#"
format = 1
title = "Slowness"
cluster.embedding = "lexical"
filter.criteria = [{ name = "speed", rules = [{ name = "says-slow", match = "slow" }] }]
analysis.questions = [
    { id = "RQ1", title = "State", text = "How many are open?", share = { of = "state", by = ["repo", "year"] } },
]
"#;

/// Each repository is given as its numbers of open and of closed issues, all of them kept.
fn study_of(repositories: &[(u32, u32)]) -> TestStudy {
    let mut issues: Vec<Value> = Vec::new();
    for (repo, &(open, closed)) in repositories.iter().enumerate() {
        for number in 1..=open + closed {
            let mut issue = issue(number, "It is slow", "");
            issue["html_url"] = json!(format!("https://github.com/o/r{repo}/issues/{number}"));
            issue["state"] = json!(if number <= open { "open" } else { "closed" });
            issues.push(issue);
        }
    }
    let study = TestStudy::empty();
    study.write("codebook.md", "# Codebook\n");
    study.write("study.toml", PROTOCOL);
    study.import(&issues);
    study.ok(&["run"]);
    study
}

#[test]
fn a_gap_that_chance_gives_among_many_groups_makes_no_headline() {
    let extremes = [(6, 0), (0, 6)];
    assert_contains(
        &study_of(&extremes).read("site/question-rq1.html"),
        "makes up 100% of the issues for o/r",
    );
    let among_many = [&extremes[..], &[(3, 3); 10]].concat();
    assert_contains(
        &study_of(&among_many).read("site/question-rq1.html"),
        "No share differs clearly by repository",
    );
}

#[test]
fn a_figure_says_what_it_leaves_out_and_links_its_counts_on_the_page_only() {
    let study = study_of(&[(3, 3), (2, 5), (1, 0), (0, 2)]);
    let page = study.read("site/question-rq1.html");
    assert_contains(&page, "Not drawn: 2 groups with fewer than 5 issues.");
    assert_contains(&page, "repo=o%2Fr1\">7</a>)</text>");
    let file = study.read("site/figures/rq1-state-by-repo-rule.svg");
    assert_contains(&file, "o/r1 (n\u{a0}=\u{a0}7)</text>");
}
