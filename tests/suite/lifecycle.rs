//! Findings from round to round.

use serde_json::{Value, json};

use crate::support::*;

on_both!(
    a_finding_is_fixed_reopens_and_goes_absent,
    only_a_round_that_covers_a_finding_closes_it,
    every_agent_must_fall_silent,
    declarations_name_findings,
    a_late_result_is_resolved_again,
    an_answer_to_the_brief_is_read_back_exactly,
);

/// The finding, under an id of the agent's own.
fn numbered(id: &str, finding: Value) -> Value {
    with(finding, json!({"id": id}))
}

/// A document that reports nothing new, and says what became of earlier findings.
fn declaring(statuses: Value) -> Value {
    json!({"findings": [], "previous": statuses})
}

fn statuses(server: &Server, ids: &[String]) -> Vec<String> {
    ids.iter().map(|id| server.status(id)).collect()
}

fn a_finding_is_fixed_reopens_and_goes_absent(database: Database) {
    let server = database.serve();
    let first_report = review([numbered("S1", injection())]);
    let id = server.report("agent=a&at=2026-01-05T00:00:00Z", first_report);

    // The later rounds claim an earlier date, which must not close the finding before it opened.
    let steps = [
        (declaring(json!({"S1": "partially fixed"})), "persisting BLOCKING true"),
        (declaring(json!({"S1": "fixed"})), "fixed APPROVED true"),
        (review([injection_reworded()]), "reopened CHANGES_NEEDED false"),
        (review([]), "absent APPROVED true"),
    ];
    for (document, expected) in steps {
        server.submit("agent=a&at=2026-01-01T00:00:00Z", document);
        assert_eq!(row(&server.round("latest"), "findings/0/change verdict converged"), expected);
    }

    // The first round still shows the finding as it was then.
    let first_round = server.round(1);
    assert_eq!(row(&first_round["findings"][0], "change status severity"), "new open critical");

    let finding = server.finding(&id);
    assert_eq!(
        row(&finding, "status severity first_round last_round opened_at closed_at"),
        "absent high 1 4 2026-01-05T00:00:00Z 2026-01-05T00:00:00Z"
    );
    let history = rows(&finding["history"], "round comment status").join("\n");
    for expected in ["2 partially fixed", "fixed\n", "4 null open", "5 null absent"] {
        assert!(history.contains(expected), "{history}");
    }
}

fn only_a_round_that_covers_a_finding_closes_it(database: Database) {
    let server = database.serve();
    let id = server.report("agent=a&commit=aaaaaaa", review([injection()]));

    // In none of these rounds does the reporter finish a review of a changed `src/orders.py`.
    let rounds = [
        (2, json!({"files": ["src/other.py", "orders.py"]}), "agent=a"),
        (3, json!({"assignments": {"a": ["src/other.py"], "b": ["src/orders.py"]}}), "agent=a"),
        (4, json!({"commit": "aaaaaaa"}), "agent=a"),
        (5, json!({}), "agent=a&error=crashed"),
        (6, json!({}), "agent=b"),
    ];
    for (number, plan, query) in rounds {
        server.declare(number, plan);
        server.submit(&format!("{query}&round={number}"), "[]");
        let round = server.round(number);
        assert_eq!(row(&round, "findings/0/change verdict"), "carried BLOCKING", "round {number}");
    }

    // Silence is not enough where the project wants fixes confirmed.
    server.configure(json!({"confirm_fixes_at": "critical"}));
    server.submit("agent=a&round=7", "[]");
    assert_eq!(server.status(&id), "open");

    server.configure(json!({"confirm_fixes_at": null}));
    server.declare(8, json!({"files": ["src/orders.py"]}));
    server.submit("agent=a&round=8", "[]");
    assert_eq!(server.status(&id), "absent");
}

fn every_agent_must_fall_silent(database: Database) {
    let server = database.serve();
    let id = server.report("agent=a", review([injection()]));
    server.submit("agent=b", review([injection_reworded()]));

    server.submit("agent=a&round=2", "[]");
    assert_eq!(row(&server.finding(&id), "status severity agents"), r#"open high ["a","b"]"#);

    server.submit("agent=b&round=2", "[]");
    assert_eq!(server.status(&id), "absent");
}

fn declarations_name_findings(database: Database) {
    let server = database.serve();
    let first_round = [
        ("r", "R1", injection()),
        ("q", "Q1", leak()),
        ("s", "S1", race()),
        ("t", "S1", typo()),
        ("u", "U1", distinct(1)),
    ];
    let mut ids = Vec::new();
    for (agent, local_id, finding) in first_round {
        let document = review([numbered(local_id, finding)]);
        ids.push(server.report(&format!("agent={agent}"), document));
    }

    // Two agents have used `S1`, so from a third it names neither finding. Nor may it withdraw
    // `U1`.
    let document = declaring(json!({"R1/Q1": "fixed", "S1": "fixed", "U1": "invalid"}));
    let answer = server.submit("agent=x&round=2", document);
    assert_eq!(rows(&answer["warnings"], "code pointer"), ["unresolved_declaration /previous/S1"]);
    assert_eq!(statuses(&server, &ids), ["fixed", "fixed", "open", "open", "open"]);

    // From one of the two it names that agent's own. "Still open" wins over another's "fixed".
    server.submit("agent=s&round=2", declaring(json!({"S1": "fixed", "Q1": "still open"})));
    assert_eq!(statuses(&server, &ids), ["fixed", "open", "fixed", "open", "open"]);

    // A failed result closes nothing.
    let typo_id = &ids[3];
    let document = declaring(json!([{"id": typo_id, "status": "fixed"}]));
    server.submit("agent=y&round=2", with(document, json!({"success": false})));
    assert_eq!(server.status(typo_id), "open");
}

fn a_late_result_is_resolved_again(database: Database) {
    let server = database.serve();
    let fix = with(declaring(json!({"S1": "fixed"})), json!({"verdict": "APPROVED"}));
    server.submit("agent=a&round=2", fix);
    let id = server.report("agent=a&round=1", saying("BLOCK", [numbered("S1", injection())]));
    assert_eq!(server.status(&id), "fixed");
    assert_eq!(rows(&server.get(R)["rounds"], "verdict"), ["BLOCKING", "APPROVED"]);
}

/// The JSON in the brief's first code block, which shows an agent how to answer.
fn example_answer(brief: &str) -> Value {
    let code_block = brief.split("```").nth(1).unwrap();
    serde_json::from_str(code_block.trim_start_matches("json")).unwrap()
}

fn an_answer_to_the_brief_is_read_back_exactly(database: Database) {
    let server = database.serve();
    let document = review([injection(), leak(), race(), typo(), distinct(1)]);
    let ids = finding_ids(&server.submit("agent=a", document));
    let [injection_id, leak_id, race_id, typo_id, other_id] = ids.as_slice() else {
        panic!("wanted five findings: {ids:?}");
    };
    server.triage(typo_id, "dismissed");

    // The brief lists the open findings apart from the dismissed one.
    let brief = server.get_text(&format!("{R}/brief"));
    let (to_recheck, dismissed) = brief.split_once("## Dismissed").unwrap();
    for id in [injection_id, leak_id, race_id, other_id] {
        assert!(to_recheck.contains(id), "{brief}");
    }
    assert!(!to_recheck.contains(typo_id), "{brief}");
    assert!(dismissed.contains(typo_id), "{brief}");
    assert!(dismissed.contains("false_positive: The gateway checks it."), "{brief}");

    // An agent fills in the example. It declares three findings, reports a new one, and reports an
    // old one under its id.
    let mut answer = example_answer(&brief);
    let mut declarations = Vec::new();
    for (id, status) in [(injection_id, "fixed"), (leak_id, "open"), (race_id, "invalid")] {
        let example = answer["previous_findings"][0].clone();
        declarations.push(with(example, json!({"id": id, "status": status})));
    }
    let new_finding = answer["findings"][0].clone();
    let old_finding = with(new_finding.clone(), json!({"id": other_id, "line": 500}));
    answer["previous_findings"] = json!(declarations);
    answer["findings"] = json!([new_finding, old_finding]);

    let stored = server.submit("agent=a&round=2", answer);
    assert_eq!(row(&stored, "warnings result/stated_verdict"), "[] CHANGES_NEEDED");
    assert_eq!(rows(&stored["result"]["occurrences"], "matched_by"), ["null", "id"]);
    assert_eq!(statuses(&server, &ids), ["fixed", "open", "absent", "dismissed", "open"]);
}
