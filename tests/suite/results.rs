//! Posting results.

use std::io::Write;

use serde_json::json;

use crate::intake::formats::panel;
use crate::support::*;

on_both!(
    a_result_is_stored_and_served_whole,
    equal_keys_are_one_finding_of_the_highest_severity,
    twenty_agents_at_once_make_one_finding,
    a_refused_request_leaves_no_row,
    awkward_text_comes_back_as_it_went_in,
    a_retry_changes_nothing,
    other_bytes_supersede,
    a_failure_never_hides_what_was_found,
    the_round_is_chosen_by_the_rules,
    parameters_win_over_the_document,
    limits_are_refused_by_name,
    verbose_sections_attach_to_occurrences,
    a_cached_review_never_outlives_another_servers_write,
);

fn post(server: &Server, query: &str, body: impl ToString) -> Reply {
    server.call("POST", &format!("{R}/results?{query}"), body)
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

fn a_result_is_stored_and_served_whole(database: Database) {
    let (server, body) = (database.serve(), format!("{:#}\r\n", panel()));
    let answer = server
        .request(
            "POST",
            "/api/v1/projects/acme%2Fshop/reviews/PR-38/results",
            gzip(body.as_bytes()),
        )
        .json(201);
    let result = &answer["result"];
    assert_eq!(
        row(result, "agent round format stated_verdict failed at"),
        "ada 2 panel BLOCKING false 2026-01-19T20:45:00Z"
    );
    assert_eq!(
        rows(&result["occurrences"], "pointer local_id matched_by severity file line"),
        ["/issues/0 A1 null critical run.py 262"]
    );
    assert_eq!(
        row(&answer, "round/number round/verdict round/complete warnings"),
        "2 BLOCKING true []"
    );
    assert_eq!(server.get(&format!("/results/{}", text(&result["id"]))), *result);
    assert_eq!(server.get_text(&format!("/results/{}/raw", text(&result["id"]))), body);
    let finding = server.finding(&text(&result["occurrences"][0]["finding_id"]));
    assert_eq!(
        row(&finding, "project review key end_line confidence scope see_verbose"),
        "acme/shop 38 run.py:262:injection 266 high isolated true"
    );
    assert_eq!(
        row(&finding, "description suggestion verify"),
        "It is unquoted. Pass a list. Who sets the name?"
    );
    assert_eq!(rows(&server.get("/projects")["items"], "name"), ["acme/shop"]);
    assert_eq!(
        rows(&server.get("/projects/acme%2Fshop/reviews")["items"], "name verdict open_findings"),
        ["38 BLOCKING 1"]
    );
    assert_eq!(server.get("/projects/acme%2Fshop/reviews/%2338")["name"], "38");
}

fn equal_keys_are_one_finding_of_the_highest_severity(database: Database) {
    let server = database.serve();
    server.configure(json!({"dedup": "exact"}));
    let at = |severity, category, line, words| finding(severity, category, "main.go", line, words);
    server.submit(
        "agent=a",
        review([
            at("low", "security", 42, "One"),
            at("low", "", 42, "Two"),
            at("low", "a b: ü", 0, "Three"),
        ]),
    );
    let second = server.submit(
        "agent=b",
        review([at("high", "security", 42, "Other words"), at("low", "security", 43, "One")]),
    );
    assert_eq!(rows(&second["result"]["occurrences"], "matched_by"), ["key", "null"]);
    let round = server.round(1);
    let expected = [
        r#"main.go:42:security high ["a","b"]"#,
        r#"main.go:0:a b: ü low ["a"]"#,
        r#"main.go:42: low ["a"]"#,
        r#"main.go:43:security low ["b"]"#,
    ];
    assert_eq!(rows(&round["findings"], "key severity agents"), expected);
    assert_eq!(
        row(
            &round["stats"],
            "reported unique duplicates escalations overlap per_agent/a per_severity/low"
        ),
        "5 4 1 1 1 3 3"
    );
}

fn twenty_agents_at_once_make_one_finding(database: Database) {
    let server = database.serve();
    at_once(20, |number| server.submit(&format!("agent=a{number}"), review([injection()])));
    assert_eq!(
        ["reviews", "rounds", "findings", "results"]
            .map(|table| database.number(&format!("SELECT COUNT(*) FROM {table}"))),
        [1, 1, 1, 20]
    );
    assert_eq!(items(&server.round(1)["findings"][0]["agents"]).len(), 20);
    database.assert_intact();
}

fn a_refused_request_leaves_no_row(database: Database) {
    let server = database.serve();
    let bad =
        saying("banana", [injection(), with(leak(), json!({"severity": "spicy", "file": "../x"}))]);
    let refusal = post(&server, "agent=a", bad);
    assert_eq!(refusal.header("content-type"), "application/problem+json");
    assert_eq!(
        rows(&refusal.json(422)["errors"], "pointer"),
        ["/findings/1/severity", "/findings/1/file", "/verdict"]
    );
    let long = "a".repeat(513);
    let cases = [
        ("", 422, "`agent` parameter"),
        ("agent=a&colour=red", 400, "colour"),
        ("agent=a&dry_run", 400, "dry_run: it is blank"),
        ("agent=a&supersede=", 400, "supersede: it is blank"),
        ("agent=a&commit=", 400, "commit: it is blank"),
        ("agent=a&round=", 400, "round: it is blank"),
        ("agent=a&round=first", 400, "round"),
        ("agent=a&round=1001", 422, "1000 rounds"),
        ("agent=a&at=today", 400, "RFC 3339"),
        ("agent=a&cost_usd=-1", 400, "cost_usd"),
        ("agent=a&validation=lax", 400, "strict, standard, salvage"),
        ("agent=a%00b", 400, "NUL"),
        (&format!("agent={long}"), 422, "512 bytes"),
        ("agent=a&dry_run=true", 200, "BLOCKING"),
    ];
    for (query, status, words) in cases {
        post(&server, query, review([injection()])).expect(status, words);
    }
    server
        .request("POST", &format!("/api/v1{R}/results?agent=a"), &gzip(b"[]")[..12])
        .expect(422, "gzip");
    server
        .call("PUT", &format!("{R}/rounds/1"), json!({"files": ["../x"], "mode": "all"}))
        .expect(422, "/files/0");
    server
        .call("PATCH", "/projects/shop", json!({"extensions": "("}))
        .expect(422, "regular expression");
    assert_eq!(database.rows(), 0);
}

fn awkward_text_comes_back_as_it_went_in(database: Database) {
    let (server, long) = (
        database.serve(),
        (0..30_000).map(|number| format!("w{number}")).collect::<Vec<_>>().join(" "),
    );
    assert!(long.len() > 190_000);
    let awkward = |file| json!({"severity": "low", "file": file, "line": 1, "title": "nul \0 😀 '); --", "description": long, "suggestion": long, "cwe": "\0"});
    let answer = server.submit("agent=a", review([awkward("caf\u{e9}.rs")]));
    assert_eq!(rows(&answer["warnings"], "code"), ["nul_replaced"]);
    let id = server.report("agent=b", review([awkward("cafe\u{301}.rs")]));
    drop(server);
    let server = database.serve();
    let finding = server.finding(&id);
    assert_eq!(
        row(&finding, "file title agents"),
        "caf\u{e9}.rs nul \u{fffd} 😀 '); -- [\"a\",\"b\"]"
    );
    assert!(finding["description"] == long && finding["suggestion"] == long);
    assert_eq!(rows(&server.get("/findings?file=cafe%CC%81&q=w29999")["items"], "id"), [id]);
}

fn a_retry_changes_nothing(database: Database) {
    let (server, first) = (database.serve(), review([injection()]));
    let id = server.submit("agent=a", &first)["result"]["id"].clone();
    let before = database.rows();
    assert_eq!(post(&server, "agent=a", &first).json(200)["result"]["id"], id);
    assert_eq!(database.rows(), before);
    server.submit("agent=a&round=1", review([leak()]));
    assert_eq!(post(&server, "agent=a&round=1", &first).json(200)["result"]["id"], id);
    assert_eq!(rows(&server.round(1)["findings"], "file"), ["src/export.py"]);
}

fn other_bytes_supersede(database: Database) {
    let server = database.serve();
    server.configure(json!({"confirm_fixes_at": "critical"}));
    let first = server.submit("agent=a", review([injection(), leak(), race()]));
    let ids = rows(&first["result"]["occurrences"], "finding_id");
    post(&server, "agent=a&round=1&supersede=false", "[]").expect(409, "already has");
    let second = server.submit("agent=a&round=1", review([race()]));
    let warning = row(&second["warnings"][0], "code message");
    assert!(
        warning.starts_with("superseded")
            && warning.contains(&ids[1])
            && !warning.contains(&ids[0]),
        "{warning}"
    );
    assert_eq!(rows(&server.round(1)["findings"], "id"), [&*ids[0], &ids[2]]);
    assert_eq!(items(&server.get("/findings")["items"]).len(), 2);
    assert_eq!(
        server.get(&format!("/results/{}", text(&first["result"]["id"])))["superseded_by"],
        second["result"]["id"]
    );
    assert_eq!(server.finding(&ids[1])["superseded"], true);
    let softened =
        server.submit("agent=a&round=1", review([with(injection(), json!({"severity": "low"}))]));
    assert_eq!(softened["round"]["verdict"], "BLOCKING");
}

fn a_failure_never_hides_what_was_found(database: Database) {
    let server = database.serve();
    let failed = server.submit("agent=a&error=timed+out&duration_ms=900", "half an ans");
    assert_eq!(
        row(
            &failed,
            "result/failed result/error result/duration_ms round/complete round/reasons/0/code"
        ),
        "true timed out 900 false agent_failed"
    );
    assert_eq!(
        server.get_text(&format!("/results/{}/raw", text(&failed["result"]["id"]))),
        "half an ans"
    );
    assert_eq!(
        row(&server.submit("agent=a", saying("APPROVED", []))["round"], "number verdict complete"),
        "1 APPROVED true"
    );
    let late = server.submit("agent=a&round=1&error=crashed", "");
    assert_eq!(row(&late, "warnings/0/code round/verdict"), "not_superseded APPROVED");
    let id = server
        .report("agent=b", with(saying("APPROVED", [injection()]), json!({"success": false})));
    let again = server.submit("agent=b&error=crashed", "");
    assert_eq!(
        (server.status(&id), rows(&again["round"]["reasons"], "code")),
        ("open".into(), vec!["open_findings".into(), "agent_failed".into()])
    );
}

fn the_round_is_chosen_by_the_rules(database: Database) {
    let server = database.serve();
    let steps = [
        ("agent=a", json!({}), 1),
        ("agent=b&commit=aaaaaaa111", json!({}), 1),
        ("agent=c&commit=aaaaaaa", json!({}), 1),
        ("agent=a&commit=bbbbbbb222", json!({}), 2),
        ("agent=b", json!({"commit": "ccccccc"}), 2),
        ("agent=b", json!({"summary": "again"}), 3),
        ("agent=d&commit=aaaaaaa111", json!({"round": 9}), 1),
        ("agent=e", json!({"round": 7}), 7),
        ("agent=f&round=5", json!({"round": 7}), 5),
    ];
    for (query, more, round) in steps {
        assert_eq!(
            server.submit(query, with(review([]), more))["result"]["round"],
            round,
            "{query}"
        );
    }
    post(&server, "agent=g&round=1&commit=ddddddd", "[]").expect(409, "aaaaaaa111");
}

fn parameters_win_over_the_document(database: Database) {
    let server = database.serve();
    let mut document = panel();
    document["issues"][0]["file"] = "/ci/shop/run.py".into();
    let answer = server.submit_to(
        "38",
        "agent=+Bo+(Security)&round=1&root=/ci/shop&model=m1&cost_usd=0.5&title=Coupons&at=2999-01-01T00:00:00Z",
        document,
    );
    assert_eq!(
        row(&answer["result"], "agent round model cost_usd occurrences/0/file"),
        "bo 1 m1 0.5 run.py"
    );
    assert_eq!(answer["result"]["at"], answer["result"]["received_at"]);
    assert_eq!(
        rows(&answer["warnings"], "code"),
        ["path_normalised", "parameter_wins", "parameter_wins", "parameter_wins", "future_date"]
    );
    assert_eq!(server.get("/projects/shop/reviews/38")["title"], "Coupons");
}

fn limits_are_refused_by_name(database: Database) {
    let server =
        database.serve_with(&["--max-body-bytes=2000", "--max-findings=3", "--max-occurrences=4"]);
    post(&server, "agent=a", " ".repeat(2_001)).expect(413, "2000 bytes");
    server
        .request("POST", &format!("/api/v1{R}/results?agent=a"), gzip(&[b' '; 100_000]))
        .expect(413, "after decompression");
    post(&server, "agent=a", review((0..4).map(distinct))).expect(422, "3 findings");
    server.submit("agent=a", review((0..3).map(distinct)));
    let before = (database.rows(), server.round(1));
    post(&server, "agent=b", review((3..5).map(distinct))).expect(422, "4 occurrences");
    assert_eq!((database.rows(), server.round(1)), before);
}

fn verbose_sections_attach_to_occurrences(database: Database) {
    let server = database.serve();
    let result = server.submit("", panel())["result"].clone();
    let path = format!("/results/{}/verbose", text(&result["id"]));
    let markdown = "# Review\n\n## A1: The shell\n\nStep by step.\n\n```\n## A2: not a heading\n```\n\n## A2: Another\n\nElse.\n";
    server.call("GET", &path, "").expect(404, "no verbose");
    server.call("PUT", &path, markdown).expect(200, "");
    assert_eq!(server.get_text(&path), markdown);
    let section = text(
        &server.finding(&text(&result["occurrences"][0]["finding_id"]))["occurrences"][0]["verbose"],
    );
    assert!(
        section.contains("Step by step.")
            && section.contains("not a heading")
            && !section.contains("Else."),
        "{section}"
    );
}

fn a_cached_review_never_outlives_another_servers_write(database: Database) {
    let (one, other) = (database.serve(), database.serve());
    one.submit("agent=a", review([with(typo(), json!({"confidence": 0.1 + 0.2}))]));
    let id = other.report("agent=b", review([injection()]));
    assert_eq!(one.report("agent=c", review([injection_reworded()])), id);
    other.configure(json!({"block_at": null}));
    assert_eq!(one.submit("agent=c", review([injection()]))["round"]["verdict"], "CHANGES_NEEDED");
    assert_eq!(other.round(2), one.round(2));
    database.assert_intact();
}
