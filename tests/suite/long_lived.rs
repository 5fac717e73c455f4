//! A review that goes on for many rounds, or holds much, stays small and right.

use serde_json::{Value, json};

use crate::support::*;

on_both!(a_repeat_adds_nothing_to_a_findings_row_or_its_event);

fn on_line(line: u32) -> Value {
    review([with(injection(), json!({"line": line}))])
}

fn a_repeat_adds_nothing_to_a_findings_row_or_its_event(database: Database) {
    let server = database.serve();
    let mut sizes = Vec::new();
    let mut times = Vec::new();
    for round in 1..=40 {
        let answer = server.submit(&format!("agent=lint&commit={round:07}"), on_line(100 + round));
        times.push(text(&answer["result"]["received_at"]));
        let event = "SELECT CAST(length(body) AS BIGINT) FROM events ORDER BY id DESC LIMIT 1";
        let row = "SELECT CAST(length(timeline) AS BIGINT) FROM findings";
        sizes.push((database.number(event), database.number(row)));
    }
    assert_eq!(sizes[39].1, sizes[0].1);
    assert!(sizes[39].0 < sizes[11].0 + 10, "{sizes:?}");

    // Each round still shows its own report, on a server that has to load them too.
    for server in [server, database.serve()] {
        let shown = |path: String| rows(&server.get(&path)["findings"], "change line last_round");
        assert_eq!(shown(format!("{R}/rounds/1")), ["new 101 1"]);
        for round in [2, 17, 40] {
            let expected = [format!("persisting {} {round}", 100 + round)];
            assert_eq!(shown(format!("{R}/rounds/{round}")), expected);
            let then = encoded(&times[round - 1]);
            assert_eq!(shown(format!("{R}/rounds/latest?as_of={then}")), expected);
        }
    }
    database.assert_intact();
}

#[test]
fn a_round_in_which_only_another_agent_spoke_carries_the_last_repeat() {
    let server = Database::sqlite().serve();
    for round in [1, 2, 4] {
        server.submit(&format!("agent=lint&round={round}"), on_line(100 + round));
    }
    server.submit("agent=other&round=3", review([]));
    assert_eq!(rows(&server.round(3)["findings"], "change line"), ["carried 102"]);
    assert_eq!(rows(&server.round(4)["findings"], "change line"), ["persisting 104"]);
}

#[test]
fn what_reaches_back_into_settled_rounds_is_replayed() {
    let server = Database::sqlite().serve();
    let post = |round: u32, agent: &str, body: Value| {
        server.submit(&format!("agent={agent}&round={round}&commit={round:07}"), body)
    };
    for round in 1..=5 {
        post(round, "lint", review([]));
    }
    assert_eq!(server.verdict(), "APPROVED");
    let late = post(2, "security", review([injection()]));
    assert_eq!([server.round(3)["verdict"].clone(), server.verdict().into()], ["BLOCKING"; 2]);

    let retract = format!("/results/{}/retract", text(&late["result"]["id"]));
    server.call("POST", &retract, json!({"reason": "Another branch's"})).expect(200, "");
    assert_eq!([server.round(3)["verdict"].clone(), server.verdict().into()], ["APPROVED"; 2]);
}

#[test]
fn words_that_a_repeat_adds_can_be_searched_for() {
    let server = Database::sqlite().serve();
    for round in 1..=20 {
        let suggestion = if round == 3 { "Ask a zebra" } else { "" };
        let entry = with(injection(), json!({"suggestion": suggestion}));
        server.submit(&format!("agent=lint&round={round}"), review([entry]));
    }
    server.submit("agent=newcomer&round=20", review([injection()]));
    for query in ["q=zebra", "agent=newcomer"] {
        assert_eq!(items(&server.get(&format!("/findings?{query}"))["items"]).len(), 1, "{query}");
    }
}

#[test]
fn a_reviews_text_is_limited_and_what_it_repeats_counts_once() {
    let server = Database::sqlite().serve_with(&["--max-review-bytes", "50000"]);
    let long = |word: &str| {
        let words = format!("{word} ").repeat(3_000);
        review([with(injection(), json!({"suggestion": words, "trace": words}))])
    };
    for round in 1..=10 {
        server.submit(&format!("agent=a&round={round}"), long("same"));
    }
    server.submit("agent=b&round=10", long("other"));
    let refused = server.call("POST", &format!("{R}/results?agent=a&round=11"), long("same"));
    refused.expect(413, "another review's name, or raise --max-review-bytes");
    assert_eq!(server.round("latest")["number"], 10);
    server.submit("agent=a&round=11&error=refused", "");
    assert_eq!(server.round("latest")["complete"], false);
}

#[test]
fn many_declarations_of_an_id_that_many_findings_have_are_not_multiplied() {
    let database = Database::sqlite();
    let server = database.serve();
    let findings = (0..100).map(|number| with(distinct(number), json!({"id": "S1"})));
    server.submit("agent=a&round=1", review(findings));
    let answer = |number| json!({"id": "S1", "status": "open", "note": format!("Look {number}")});
    let answers: Vec<_> = (0..100).map(answer).collect();
    let body = json!({"verdict": "CHANGES_NEEDED", "findings": [], "previous_issues": answers});
    let warnings = server.submit("agent=a&round=2", body)["warnings"].to_string();
    assert!(!warnings.contains("unresolved"), "{warnings}");
    assert_eq!(rows(&server.round(2)["findings"], "change"), ["persisting"; 100]);
    let links = "SELECT SUM(json_array_length(timeline, '$.declarations')) FROM findings";
    assert_eq!(database.number(links), 100 + 99 * 8);
}

#[test]
fn two_declarations_of_a_shared_id_reach_both_findings_whichever_round_they_name() {
    let server = Database::sqlite().serve();
    let post = |agent, entry| server.report(agent, review([with(entry, json!({"id": "S1"}))]));
    let findings = [post("agent=a", leak()), post("agent=b", race())];
    let open = |note| json!([{"id": "S1", "status": "open", "note": note}]);
    let later = json!({"previous_findings": open("second")});
    let answers = json!({"previous_findings": open("first"), "round_4": later});
    server.submit("agent=c&round=2", with(saying("APPROVED", []), answers));
    for round in [3, 4] {
        server.submit(&format!("agent=c&round={round}"), review([]));
    }
    for finding in findings {
        let history = rows(&server.finding(&finding)["history"], "type");
        assert_eq!(history.iter().filter(|kind| *kind == "declared").count(), 2);
    }
}
