//! The three specified formats, in each validation mode.

use reviewdb::error::Error;
use reviewdb::intake::{self, Options};
use reviewdb::model::{Confidence, Format, Limits, Severity, Validation, Verdict};
use serde_json::{Value, json};

use super::{check_as, codes, gist, read, read_as};
use crate::support::{injection, panel, saying, with};

fn code_quality() -> Value {
    json!([{"file": "a.ts", "line": 4, "severity": "nit", "category": "types", "message": "Narrow it.", "why": "Typos."}])
}

#[track_caller]
fn faults(body: &Value, options: Options) -> Vec<String> {
    match intake::read(body.to_string().as_bytes(), &options) {
        Err(Error::Invalid(faults)) => faults.into_iter().map(|fault| fault.pointer).collect(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn each_is_detected_and_read_without_a_warning_in_every_mode() {
    let documents = [
        (saying("BLOCKING", [injection()]), Format::Raven, "BLOCKING, critical src/orders.py:42"),
        (saying("APPROVED", []), Format::Raven, "APPROVED"),
        (panel(), Format::Panel, "BLOCKING, critical run.py:262"),
        (code_quality(), Format::CodeQuality, "-, low a.ts:4"),
        (json!([]), Format::CodeQuality, "-"),
    ];
    for validation in [Validation::Strict, Validation::Standard, Validation::Salvage] {
        for (document, format, expected) in &documents {
            let reading = read_as(validation, document.to_string()).unwrap();
            assert_eq!(
                (reading.format, gist(&reading), codes(&reading)),
                (Some(*format), (*expected).into(), vec![])
            );
        }
    }
}

#[test]
fn every_panel_field_is_kept() {
    let reading = read(panel().to_string());
    let (entry, about) = (&reading.entries[0], &reading.metadata);
    assert_eq!(
        (about.agent.as_deref(), about.review.as_deref(), about.round),
        (Some("ada"), Some("38"), Some(2))
    );
    assert_eq!(
        (about.at.unwrap().timestamp(), about.summary.as_deref()),
        (1_768_855_500, Some("One hole"))
    );
    assert_eq!(
        (&*entry.pointer, entry.local_id.as_deref(), entry.end_line),
        ("/issues/0", Some("A1"), 266)
    );
    assert_eq!(
        [&entry.title, &entry.description, &entry.suggestion],
        ["The shell sees the name", "It is unquoted.", "Pass a list."]
    );
    assert_eq!(
        (entry.scope.as_deref(), entry.verify.as_deref()),
        (Some("isolated"), Some("Who sets the name?"))
    );
    assert_eq!(
        (entry.confidence, entry.see_verbose, entry.extra.len()),
        (Some(Confidence::High), Some(true), 0)
    );
}

#[test]
fn severities_and_verdicts_are_ordered() {
    assert!(
        [Severity::Info, Severity::Low, Severity::Medium, Severity::High, Severity::Critical]
            .is_sorted()
    );
    assert!([Verdict::Approved, Verdict::ChangesNeeded, Verdict::Blocking].is_sorted());
}

#[test]
fn strict_names_every_fault() {
    let strict = Options::new(Validation::Strict);
    let raven = saying(
        "LGTM",
        [
            with(
                injection(),
                json!({"severity": "major", "line": "42", "file": "/a", "suggestion": 1}),
            ),
            json!(3),
        ],
    );
    let expected = [
        "/findings/0/severity",
        "/findings/0/file",
        "/findings/0/line",
        "/findings/0/suggestion",
        "/findings/1",
        "/verdict",
    ];
    assert_eq!(faults(&raven, strict), expected);
    let mut broken = with(panel(), json!({"timestamp": "yesterday", "review_round": 0}));
    broken["issues"][0] = with(
        broken["issues"][0].take(),
        json!({"lines": [9, 3], "see_verbose": "yes", "title": " "}),
    );
    broken.as_object_mut().unwrap().remove("summary");
    let expected = [
        "/review_round",
        "/timestamp",
        "/summary",
        "/issues/0/lines",
        "/issues/0/title",
        "/issues/0/see_verbose",
    ];
    assert_eq!(faults(&broken, strict), expected);
    assert_eq!(
        faults(&code_quality(), Options { agent: Some("Security-Analyzer"), ..strict }),
        ["/0/category"]
    );
    assert_eq!(faults(&json!([]), Options { format: Some(Format::Generic), ..strict }), [""]);
    check_as(
        Validation::Strict,
        r#"
        {"verdict":"approved","findings":[{"severity":"High","category":"","file":"a","line":0,"description":"x"}]} => APPROVED, high a:0
        {"message":"Unused","location":{"path":"a.go"}}⏎{"message":"Long","location":{"path":"b.go"}} => -, medium a.go:0, medium b.go:0
        ```json⏎[]⏎``` => refused: stands in a fence
        {"verdict":"APPROVED","findings":[],} => refused: trailing comma
        {"verdict":"APPROVED"} => refused: `findings` is required
        {"issues":[]} => refused: `reviewer` is required
        [{"file":"a"}] => refused: `line` is required
        []⏎[] => refused: one JSON document
        Fine. => refused: no review
        "#,
    );
}

#[test]
fn salvage_keeps_what_standard_refuses() {
    let entry = with(
        injection(),
        json!({"severity": "spicy", "file": "../x", "category": "c".repeat(600)}),
    );
    let body = saying("banana", [entry]);
    let expected = ["/findings/0/severity", "/findings/0/file", "/findings/0/category", "/verdict"];
    assert_eq!(faults(&body, Options::new(Validation::Standard)), expected);
    let reading = read_as(Validation::Salvage, body.to_string()).unwrap();
    assert_eq!(gist(&reading), "CHANGES_NEEDED, medium :42");
    assert_eq!(codes(&reading), ["unknown_severity", "unsafe_path", "name_cut", "unknown_verdict"]);
}

#[test]
fn a_named_format_that_does_not_fit_is_pointed_out() {
    let named = |format| Options { format: Some(format), ..Options::new(Validation::Standard) };
    let reading = intake::read(b"[]", &named(Format::Raven)).unwrap();
    assert_eq!((reading.format, codes(&reading)), (Some(Format::Raven), vec!["format_mismatch"]));
    assert_eq!(faults(&json!([]), named(Format::Sarif)), [""]);
}

#[test]
fn limits_are_named() {
    let limits = Limits { findings: 2, nesting: 5, ..Limits::DEFAULT };
    let refusal = |body: &str| {
        intake::read(
            body.as_bytes(),
            &Options { limits: &limits, ..Options::new(Validation::Salvage) },
        )
        .unwrap_err()
        .to_string()
    };
    assert!(
        refusal(&saying("BLOCK", vec![injection(); 3]).to_string()).contains("limit of 2 findings")
    );
    assert!(refusal(r#"{"findings":["a b","c d","e f"]}"#).contains("limit of 2 findings"));
    assert!(refusal(r#"{"fixed":["S1","S2","S3"]}"#).contains("limit of 2 declarations"));
    assert!(refusal("[[[[[[[]]]]]]]").contains("limit of 5 levels"));
    assert!(refusal(&format!("[{{}}{}]", ",0".repeat(800_000))).contains("limit of 750000 values"));
    assert!(
        read_as(Validation::Standard, "a{".repeat(60_000))
            .unwrap_err()
            .contains("limit of 50000 brackets")
    );
    let long_path = saying("BLOCK", [with(injection(), json!({"file": "a".repeat(3_000)}))]);
    assert!(
        read_as(Validation::Standard, long_path.to_string())
            .unwrap_err()
            .contains("limit of 2048 bytes")
    );
}
