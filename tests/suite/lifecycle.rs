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

fn numbered(id: &str, finding: Value) -> Value {
    with(finding, json!({"id": id}))
}

fn declaring(statuses: Value) -> Value {
    json!({"findings": [], "previous": statuses})
}

fn a_finding_is_fixed_reopens_and_goes_absent(database: Database) {
    let server = database.serve();
    let id =
        server.report("agent=a&at=2026-01-05T00:00:00Z", review([numbered("S1", injection())]));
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
    assert_eq!(
        row(&server.round(1), "findings/0/change findings/0/status findings/0/severity"),
        "new open critical"
    );
    let finding = server.finding(&id);
    assert_eq!(
        row(&finding, "status severity first_round last_round opened_at closed_at"),
        "absent high 1 4 2026-01-05T00:00:00Z 2026-01-05T00:00:00Z"
    );
    let story = rows(&finding["history"], "round comment status").join("\n");
    let told = ["2 partially fixed", "fixed\n", "4 null open", "5 null absent"];
    assert!(told.iter().all(|part| story.contains(part)), "{story}");
}

fn only_a_round_that_covers_a_finding_closes_it(database: Database) {
    let server = database.serve();
    let id = server.report("agent=a&commit=aaaaaaa", review([injection()]));
    let rounds = [
        (json!({"files": ["src/other.py", "orders.py"]}), "agent=a"),
        (json!({"assignments": {"a": ["src/other.py"], "b": ["src/orders.py"]}}), "agent=a"),
        (json!({"commit": "aaaaaaa"}), "agent=a"),
        (json!({}), "agent=a&error=crashed"),
        (json!({}), "agent=b"),
    ];
    for ((plan, query), number) in rounds.into_iter().zip(2..) {
        server.declare(number, plan);
        server.submit(&format!("{query}&round={number}"), "[]");
        assert_eq!(
            row(&server.round(number), "findings/0/change verdict"),
            "carried BLOCKING",
            "round {number}"
        );
    }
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
    let first = [
        ("r", "R1", injection()),
        ("q", "Q1", leak()),
        ("s", "S1", race()),
        ("t", "S1", typo()),
        ("u", "U1", distinct(1)),
    ];
    let ids = first.map(|(agent, id, finding)| {
        server.report(&format!("agent={agent}"), review([numbered(id, finding)]))
    });
    let statuses = || ids.iter().map(|id| server.status(id)).collect::<Vec<_>>().join(" ");
    let answer = server.submit(
        "agent=x&round=2",
        declaring(json!({"R1/Q1": "fixed", "S1": "fixed", "U1": "invalid"})),
    );
    assert_eq!(rows(&answer["warnings"], "code pointer"), ["unresolved_declaration /previous/S1"]);
    assert_eq!(statuses(), "fixed fixed open open absent");
    server.submit("agent=s&round=2", declaring(json!({"S1": "fixed", "Q1": "still open"})));
    assert_eq!(statuses(), "fixed open fixed open absent");
    server.submit(
        "agent=y&round=2",
        with(declaring(json!([{"id": ids[3], "status": "fixed"}])), json!({"success": false})),
    );
    assert_eq!(server.status(&ids[3]), "open");
}

fn a_late_result_is_resolved_again(database: Database) {
    let server = database.serve();
    server.submit(
        "agent=a&round=2",
        with(declaring(json!({"S1": "fixed"})), json!({"verdict": "APPROVED"})),
    );
    let id = server.report("agent=a&round=1", saying("BLOCK", [numbered("S1", injection())]));
    assert_eq!(server.status(&id), "fixed");
    assert_eq!(rows(&server.get(R)["rounds"], "verdict"), ["BLOCKING", "APPROVED"]);
}

fn an_answer_to_the_brief_is_read_back_exactly(database: Database) {
    let server = database.serve();
    let ids = rows(
        &server.submit("agent=a", review([injection(), leak(), race(), typo(), distinct(1)]))["result"]
            ["occurrences"],
        "finding_id",
    );
    server.triage(&ids[3], "dismissed");
    let brief = server.get_text(&format!("{R}/brief"));
    let (recheck, dismissed) = brief.split_once("## Dismissed").unwrap();
    assert!(
        [0, 1, 2, 4].iter().all(|&at| recheck.contains(&ids[at])) && !recheck.contains(&ids[3]),
        "{brief}"
    );
    assert!(
        dismissed.contains(&ids[3]) && dismissed.contains("false_positive: The gateway checks it."),
        "{brief}"
    );
    let mut answer: Value =
        serde_json::from_str(brief.split("```").nth(1).unwrap().trim_start_matches("json"))
            .unwrap();
    let (entry, new) = (answer["previous_findings"][0].clone(), answer["findings"][0].clone());
    let said = ids
        .iter()
        .zip(["fixed", "open", "invalid"])
        .map(|(id, status)| with(entry.clone(), json!({"id": id, "status": status})));
    answer["previous_findings"] = said.collect();
    answer["findings"] = json!([new, with(new.clone(), json!({"id": ids[4], "line": 500}))]);
    let stored = server.submit("agent=b&round=2", answer);
    assert_eq!(
        row(
            &stored,
            "warnings result/stated_verdict result/occurrences/0/matched_by result/occurrences/1/matched_by"
        ),
        "[] CHANGES_NEEDED null id"
    );
    assert_eq!(
        ids.iter().map(|id| server.status(id)).collect::<Vec<_>>(),
        ["fixed", "open", "absent", "dismissed", "open"]
    );
}
