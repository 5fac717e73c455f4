//! The statuses and verdicts that the rules give.

use reviewdb::commands::overrides::override_verdict;
use reviewdb::commands::rounds::{RoundPatch, declare_round};
use reviewdb::commands::triage::Decision;
use reviewdb::lifecycle::settle;
use reviewdb::model::{Dismissal, FindingId, Severity, Suppression, Verdict};
use serde_json::{Value, json};

use super::Scenario;
use crate::support::{injection, leak, review, saying, typo, with};

/// A critical finding `S1`, which the agent `a` has reported in round 1.
fn blocked(mut scenario: Scenario) -> (Scenario, FindingId) {
    let document = saying("BLOCK", [with(injection(), json!({"id": "S1"}))]);
    let finding = scenario.submit("a", 1, &document)[0];
    (scenario, finding)
}

fn declaring(status: &str) -> Value {
    json!({"findings": [], "previous": [{"id": "S1", "status": status}]})
}

/// A finding's status, and the review's verdict with the codes of its reasons.
#[track_caller]
fn check(scenario: &Scenario, finding: FindingId, expected: &str) {
    let outcome = &scenario.review.latest_round().unwrap().outcome;
    let mut found = format!("{} {}", scenario.review.findings[finding].status, outcome.verdict);
    for reason in &outcome.reasons {
        found += &format!(" {}", reason.code);
    }
    assert_eq!(found, expected);
}

#[test]
fn what_the_reporter_says_of_changed_code_decides() {
    let cases = [
        (review([]), "absent APPROVED no_objection"),
        (declaring("fixed"), "fixed APPROVED no_objection"),
        (declaring("invalid"), "absent APPROVED no_objection"),
        (declaring("open"), "open BLOCKING open_findings"),
        (review([injection()]), "open BLOCKING open_findings"),
    ];
    for (document, expected) in cases {
        let (mut scenario, finding) = blocked(Scenario::new());
        scenario.submit("a", 2, &document);
        check(&scenario, finding, expected);
    }
}

#[test]
fn the_silence_of_another_agent_closes_nothing() {
    let (mut scenario, finding) = blocked(Scenario::new());
    scenario.submit("b", 2, &saying("APPROVE", []));
    check(&scenario, finding, "open BLOCKING agent_verdict open_findings");
}

#[test]
fn silence_about_a_file_that_was_not_reviewed_closes_nothing() {
    let (mut scenario, finding) = blocked(Scenario::new());
    let patch = RoundPatch { files: Some(Some(vec!["README.md".into()])), ..RoundPatch::default() };
    scenario.run(|draft, context| declare_round(draft, 2, &patch, context));
    scenario.submit("a", 2, &review([]));
    check(&scenario, finding, "open BLOCKING open_findings");
}

#[test]
fn a_project_can_ask_for_fixes_to_be_confirmed() {
    let mut scenario = Scenario::new();
    scenario.project.settings.confirm_fixes_at = Some(Severity::Critical);
    let (mut scenario, finding) = blocked(scenario);
    scenario.submit("a", 2, &review([]));
    check(&scenario, finding, "open BLOCKING open_findings");
    scenario.submit("a", 3, &declaring("fixed"));
    check(&scenario, finding, "fixed APPROVED no_objection");
}

#[test]
fn an_expected_agent_is_waited_for() {
    let mut scenario = Scenario::new();
    scenario.project.settings.agents = vec!["a".into(), "b".into()];
    let finding = scenario.submit("a", 1, &saying("APPROVE", [typo()]))[0];
    check(&scenario, finding, "open CHANGES_NEEDED agent_missing");
    scenario.submit("b", 1, &saying("APPROVE", []));
    check(&scenario, finding, "open APPROVED agent_verdict agent_verdict");
}

#[test]
fn a_dismissal_holds_until_the_severity_rises() {
    let mut scenario = Scenario::new();
    let finding = scenario.submit("a", 1, &review([leak()]))[0];
    scenario.decide(finding, Decision::Dismiss { reason: Dismissal::WontFix, remember: None });
    scenario.submit("a", 2, &review([leak()]));
    check(&scenario, finding, "dismissed APPROVED no_objection");
    scenario.submit("a", 3, &review([with(leak(), json!({"severity": "critical"}))]));
    check(&scenario, finding, "open BLOCKING open_findings");
}

#[test]
fn an_override_ends_with_the_next_result() {
    let (mut scenario, finding) = blocked(Scenario::new());
    scenario.run(|draft, context| override_verdict(draft, None, Verdict::Approved, "Hot", context));
    check(&scenario, finding, "open APPROVED override");
    scenario.submit("b", 1, &review([]));
    check(&scenario, finding, "open BLOCKING agent_verdict open_findings");
}

#[test]
fn a_result_that_arrives_late_takes_its_place_by_round() {
    let mut scenario = Scenario::new();
    scenario.submit("a", 2, &declaring("fixed"));
    let (scenario, finding) = blocked(scenario);
    check(&scenario, finding, "fixed APPROVED no_objection");
}

#[test]
fn settling_again_changes_nothing() {
    let (mut scenario, finding) = blocked(Scenario::new());
    scenario.submit("b", 2, &review([leak(), injection()]));
    scenario.decide(finding, Decision::Fix);
    let mut again = scenario.review.clone();
    settle(&mut again);
    assert_eq!(again, scenario.review);
}

#[test]
fn every_path_that_a_rule_matches_has_its_literal() {
    let marks = ["a", "b", "/", ".", "./", "*", "**", "**/", "/**", "?", "[ab]", "{a,b}", "\\a"];
    let paths = ["a", "b", "ab", "a.b", ".a", "a/b", "b/a", "a/a/b", "a/b.a", "ab/.a"];
    let mut random = fastrand::Rng::with_seed(1);
    let mut matches = 0;
    for _ in 0..600 {
        let pattern: String =
            (0..random.usize(1..5)).map(|_| marks[random.usize(..marks.len())]).collect();
        let glob = Suppression::glob(&pattern).unwrap_or_default();
        for path in paths.into_iter().filter(|path| glob.is_match(path)) {
            assert!(path.contains(Suppression::literal_of(&pattern)), "{pattern} {path}");
            matches += 1;
        }
    }
    assert!(matches > 300, "{matches}");
}
