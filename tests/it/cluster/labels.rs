//! Each cluster's precision, and the flags that follow from it.

use itertools::Itertools;
use serde_json::json;

use super::{about, planted, study_of};
use crate::harness::{TestStudy, assert_contains};

/// Has a rater label the three retained subjects, excluding one of them.
fn label(study: &TestStudy, rater: &str, kind: &str, excluded: u64) {
    let row = |issue: &serde_json::Value| {
        let number = issue["number"].as_u64().unwrap();
        format!("o/r#{number},{}", number % 4 != excluded)
    };
    let rows = planted(3).iter().map(row).join("\n");
    study.write("labels.csv", format!("id,include\n{rows}\n"));
    study.ok(&[
        "labels",
        "import",
        "r",
        "labels.csv",
        "--as",
        rater,
        "--kind",
        kind,
    ]);
}

#[test]
fn each_kind_of_rater_has_its_own_precision_and_people_come_first() {
    let study = study_of(&planted(3));
    study.ok(&["sample", "r", "--size", "30"]);
    assert_eq!(
        study.json(&["cluster"])["clusters"][0]["precision"],
        json!([])
    );

    label(&study, "qwen", "model", 1);
    let clusters = &study.json(&["cluster"])["clusters"];
    let by = |rater| json!({"verdict": "out-of-scope", "rater": rater});
    assert_eq!(about(clusters, "battery")["flag"], by("model"));

    label(&study, "rater-a", "human", 2);
    assert_eq!(study.state("clusters"), "done");
    let clusters = &study.json(&["cluster"])["clusters"];
    assert_eq!(about(clusters, "battery")["flag"], json!(null));
    let compiler = about(clusters, "compiler");
    assert_eq!(compiler["flag"], by("human"));
    let [human, model] = [0, 1].map(|index| &compiler["precision"][index]);
    assert_eq!([&human["rater"], &model["rater"]], ["human", "model"]);
    assert_eq!([&human["included"], &model["included"]], [0, 10]);
    // Wilson's upper limit for 0 of 10.
    assert!((human["share"]["high"].as_f64().unwrap() - 0.2775).abs() < 1e-4);

    study.ok(&["run"]);
    assert_contains(
        &study.read("site/clusters.html"),
        "out of scope by human labels",
    );
    assert_contains(
        &study.read("site/tables/cluster-precision-model.csv"),
        "model-labelled",
    );
}

#[test]
fn a_disputed_label_counts_for_nobody() {
    let study = study_of(&planted(3));
    study.ok(&["sample", "r", "--size", "30"]);
    label(&study, "rater-a", "human", 1);
    label(&study, "rater-b", "human", 2);
    let clusters = &study.json(&["cluster"])["clusters"];
    assert_eq!(about(clusters, "compiler")["precision"], json!([]));
    assert_eq!(about(clusters, "memory")["precision"][0]["labelled"], 10);
}

#[test]
fn on_the_whole_corpus_the_filter_marks_the_region_that_it_drops() {
    let study = study_of(&planted(4));
    let clusters = &study.json(&["cluster", "--all"])["clusters"];
    assert_eq!(about(clusters, "wish")["flag"]["rater"], "rule");
    assert_eq!(about(clusters, "memory")["flag"], json!(null));
}

#[test]
fn the_richest_cluster_of_a_poor_corpus_is_not_flagged() {
    let study = study_of(&planted(4));
    // One issue of the forty is left, a tenth of its cluster.
    study.edit_protocol(
        "match = \"phone\"",
        "match = \"leak and the allocation and the swap\"",
    );
    let clusters = &study.json(&["cluster", "--all"])["clusters"];
    assert_eq!(about(clusters, "memory")["retained"], 1);
    assert_eq!(about(clusters, "memory")["flag"], json!(null));
    assert_eq!(about(clusters, "battery")["flag"]["verdict"], "doubtful");
}
