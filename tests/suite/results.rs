//! Posting results: what is stored, what is refused, and what a second post does.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::support::*;

on_both!(
    a_result_is_stored_and_served_whole,
    a_large_body_comes_back_whole_whether_or_not_it_compresses,
    equal_keys_are_one_finding_of_the_highest_severity,
    twenty_agents_at_once_make_one_finding,
    a_refused_request_leaves_no_row,
    awkward_text_comes_back_as_it_went_in,
    a_retry_changes_nothing,
    a_retry_that_adds_the_commit_stores_it,
    other_bytes_supersede,
    a_failure_never_hides_what_was_found,
    the_round_is_chosen_by_the_rules,
    parameters_win_over_the_document,
    limits_are_refused_by_name,
    verbose_sections_attach_to_occurrences,
    a_cached_review_never_outlives_another_servers_write,
);

/// Posts a result to the usual review. Unlike `Server::submit`, it expects no particular status.
fn post(server: &Server, query: &str, body: impl ToString) -> Reply {
    server.call("POST", &format!("{R}/results?{query}"), body)
}

fn post_bytes(server: &Server, query: &str, body: &[u8]) -> Reply {
    server.request("POST", &format!("/api/v1{R}/results?{query}"), body)
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// The path of the result in the answer to a post.
fn result_path(answer: &Value) -> String {
    format!("/results/{}", text(&answer["result"]["id"]))
}

fn a_result_is_stored_and_served_whole(database: Database) {
    let server = database.serve();
    let body = format!("{:#}\r\n", panel());
    let path = "/api/v1/projects/acme%2Fshop/reviews/PR-38/results";
    let answer = server.request("POST", path, gzip(body.as_bytes())).json(201);

    // The answer says what was read.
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

    // The result, its bytes and its finding can be read back.
    assert_eq!(server.get(&result_path(&answer)), *result);
    assert_eq!(server.get_text(&format!("{}/raw", result_path(&answer))), body);
    let finding = server.finding(&finding_ids(&answer)[0]);
    assert_eq!(
        row(&finding, "project review key end_line confidence scope see_verbose"),
        "acme/shop 38 run.py:262:injection 266 high isolated true"
    );
    assert_eq!(
        row(&finding, "description suggestion verify"),
        "It is unquoted. Pass a list. Who sets the name?"
    );

    // The post created the project and the review, for which `PR-38` and `#38` are one name.
    assert_eq!(rows(&server.get("/projects")["items"], "name"), ["acme/shop"]);
    let reviews = server.get("/projects/acme%2Fshop/reviews");
    assert_eq!(rows(&reviews["items"], "name verdict open_findings"), ["38 BLOCKING 1"]);
    assert_eq!(server.get("/projects/acme%2Fshop/reviews/%2338")["name"], "38");
}

fn equal_keys_are_one_finding_of_the_highest_severity(database: Database) {
    let server = database.serve();
    server.configure(json!({"dedup": "exact"}));
    let first = review([
        finding("low", "security", "main.go", 42, "One"),
        finding("low", "", "main.go", 42, "Two"),
        finding("low", "a b: ü", "main.go", 0, "Three"),
    ]);
    let second = review([
        finding("high", "security", "main.go", 42, "Other words"),
        finding("low", "security", "main.go", 43, "One"),
    ]);
    server.submit("agent=a", first);
    let answer = server.submit("agent=b", second);
    assert_eq!(rows(&answer["result"]["occurrences"], "matched_by"), ["key", "null"]);

    let round = server.round(1);
    let expected = [
        r#"main.go:42:security high ["a","b"]"#,
        r#"main.go:0:a b: ü low ["a"]"#,
        r#"main.go:42: low ["a"]"#,
        r#"main.go:43:security low ["b"]"#,
    ];
    assert_eq!(rows(&round["findings"], "key severity agents"), expected);
    let fields = "reported unique duplicates escalations overlap per_agent/a per_severity/low";
    assert_eq!(row(&round["stats"], fields), "5 4 1 1 1 3 3");
}

fn twenty_agents_at_once_make_one_finding(database: Database) {
    let server = database.serve();
    at_once(20, |number| server.submit(&format!("agent=a{number}"), review([injection()])));
    for (table, count) in [("reviews", 1), ("rounds", 1), ("findings", 1), ("results", 20)] {
        assert_eq!(database.number(&format!("SELECT COUNT(*) FROM {table}")), count, "{table}");
    }
    assert_eq!(items(&server.round(1)["findings"][0]["agents"]).len(), 20);
    database.assert_intact();
}

fn a_refused_request_leaves_no_row(database: Database) {
    let server = database.serve();

    // One refusal lists every fault of the document.
    let bad_finding = with(leak(), json!({"severity": "spicy", "file": "../x"}));
    let refusal = post(&server, "agent=a", saying("banana", [injection(), bad_finding]));
    assert_eq!(refusal.header("content-type"), "application/problem+json");
    assert_eq!(
        rows(&refusal.json(422)["errors"], "pointer"),
        ["/findings/1/severity", "/findings/1/file", "/verdict"]
    );

    // A good document is not stored under a bad query, or in a dry run.
    let long_name = "a".repeat(513);
    let cases = [
        ("", 422, "`agent` parameter"),
        ("agent=a&colour=red", 400, "colour"),
        ("agent=a&dry_run", 400, "dry_run: it is blank"),
        ("agent=a&supersede=", 400, "supersede: it is blank"),
        ("agent=a&commit=", 400, "commit: it is blank"),
        ("agent=a&round=", 400, "round: it is blank"),
        ("agent=a&round=first", 400, "round"),
        ("agent=a&round=1000000000", 422, "1 to 999999999"),
        ("agent=a&at=today", 400, "RFC 3339"),
        ("agent=a&cost_usd=-1", 400, "cost_usd"),
        ("agent=a&validation=lax", 400, "strict, standard, salvage"),
        ("agent=a%00b", 400, "NUL"),
        (&format!("agent={long_name}"), 422, "512 bytes"),
        ("agent=a&dry_run=true", 200, "BLOCKING"),
    ];
    for (query, status, words) in cases {
        post(&server, query, review([injection()])).expect(status, words);
    }

    let truncated_gzip = &gzip(b"[]")[..12];
    post_bytes(&server, "agent=a", truncated_gzip).expect(422, "gzip");
    let bad_plan = json!({"files": ["../x"], "mode": "all"});
    server.call("PUT", &format!("{R}/rounds/1"), bad_plan).expect(422, "/files/0");
    let bad_settings = json!({"extensions": "("});
    server.call("PATCH", "/projects/shop", bad_settings).expect(422, "regular expression");

    assert_eq!(database.rows(), 0);
}

fn awkward_finding(file: &str, long_text: &str) -> Value {
    json!({
        "severity": "low",
        "file": file,
        "line": 1,
        "title": "nul \0 😀 '); --",
        "description": long_text,
        "suggestion": long_text,
        "cwe": "\0",
    })
}

fn awkward_text_comes_back_as_it_went_in(database: Database) {
    let server = database.serve();
    let words: Vec<_> = (0..30_000).map(|number| format!("w{number}")).collect();
    let long_text = words.join(" ");
    assert!(long_text.len() > 190_000);

    // The two agents spell one file name with a composed and a decomposed accent.
    let answer = server.submit("agent=a", review([awkward_finding("caf\u{e9}.rs", &long_text)]));
    assert_eq!(rows(&answer["warnings"], "code"), ["nul_replaced"]);
    let id = server.report("agent=b", review([awkward_finding("cafe\u{301}.rs", &long_text)]));

    // A new server has nothing cached, so it shows what the database holds.
    drop(server);
    let server = database.serve();
    let finding = server.finding(&id);
    assert_eq!(
        row(&finding, "file title agents"),
        "caf\u{e9}.rs nul \u{fffd} 😀 '); -- [\"a\",\"b\"]"
    );
    assert!(finding["description"] == long_text);
    assert!(finding["suggestion"] == long_text);
    let found = server.get("/findings?file=cafe%CC%81&q=w29999");
    assert_eq!(rows(&found["items"], "id"), [id]);
}

fn a_retry_changes_nothing(database: Database) {
    let server = database.serve();
    let document = review([injection()]);
    let first = server.submit("agent=a", &document);
    let rows_before = database.rows();

    let retry = post(&server, "agent=a", &document).json(200);
    assert_eq!(retry["result"]["id"], first["result"]["id"]);
    assert_eq!(database.rows(), rows_before);

    // A late retry does not bring back a result that has been superseded.
    server.submit("agent=a&round=1", review([leak()]));
    let late_retry = post(&server, "agent=a&round=1", &document).json(200);
    assert_eq!(late_retry["result"]["id"], first["result"]["id"]);
    assert_eq!(rows(&server.round(1)["findings"], "file"), ["src/export.py"]);
}

fn a_retry_that_adds_the_commit_stores_it(database: Database) {
    let server = database.serve();
    let document = review([injection()]);
    server.submit("agent=a", &document);
    let dry_run = post(&server, "agent=a&round=1&commit=fffffff&dry_run=true", &document).json(200);
    assert_eq!(dry_run["round"]["commit"], "fffffff");
    assert_eq!(row(&server.round(1), "commit"), "null");

    // A longer spelling of the commit is news too.
    for commit in ["abcdef0", "abcdef0123"] {
        let retry = post(&server, &format!("agent=a&round=1&commit={commit}"), &document).json(200);
        assert_eq!(row(&retry, "retry round/commit"), format!("true {commit}"));
        assert_eq!(database.serve().round(1)["commit"], commit);
    }
    assert_eq!(items(&server.round(1)["results"]).len(), 1);
    database.assert_intact();
}

fn other_bytes_supersede(database: Database) {
    let server = database.serve();
    server.configure(json!({"confirm_fixes_at": "critical"}));
    let first = server.submit("agent=a", review([injection(), leak(), race()]));
    let [injection_id, leak_id, race_id]: [String; 3] = finding_ids(&first).try_into().unwrap();
    post(&server, "agent=a&round=1&supersede=false", "[]").expect(409, "already has");

    // The second result drops the leak. The injection stays, as its fix must be confirmed.
    let second = server.submit("agent=a&round=1", review([race()]));
    let warning = row(&second["warnings"][0], "code message");
    assert!(warning.starts_with("superseded"), "{warning}");
    assert!(warning.contains(&leak_id), "{warning}");
    assert!(!warning.contains(&injection_id), "{warning}");
    assert_eq!(rows(&server.round(1)["findings"], "id"), [injection_id, race_id]);
    assert_eq!(items(&server.get("/findings")["items"]).len(), 2);

    // What was superseded can still be read.
    assert_eq!(server.get(&result_path(&first))["superseded_by"], second["result"]["id"]);
    assert_eq!(server.finding(&leak_id)["superseded"], true);

    // Sending the injection again with a lower severity does not lift the block either.
    let softened = review([with(injection(), json!({"severity": "low"}))]);
    assert_eq!(server.submit("agent=a&round=1", softened)["round"]["verdict"], "BLOCKING");
}

fn a_failure_never_hides_what_was_found(database: Database) {
    let server = database.serve();

    // A failure is kept with whatever the agent printed.
    let failed = server.submit("agent=a&error=timed+out&duration_ms=900", "half an ans");
    let fields =
        "result/failed result/error result/duration_ms round/complete round/reasons/0/code";
    assert_eq!(row(&failed, fields), "true timed out 900 false agent_failed");
    assert_eq!(server.get_text(&format!("{}/raw", result_path(&failed))), "half an ans");

    // A success replaces a failure, and a failure does not replace a success.
    let succeeded = server.submit("agent=a", saying("APPROVED", []));
    assert_eq!(row(&succeeded["round"], "number verdict complete"), "1 APPROVED true");
    let late = server.submit("agent=a&round=1&error=crashed", "");
    assert_eq!(row(&late, "warnings/0/code round/verdict"), "not_superseded APPROVED");

    // What a failed agent found stays open, even after it fails again.
    let partial = with(saying("APPROVED", [injection()]), json!({"success": false}));
    let id = server.report("agent=b", partial);
    let again = server.submit("agent=b&error=crashed", "");
    assert_eq!(server.status(&id), "open");
    assert_eq!(rows(&again["round"]["reasons"], "code"), ["open_findings", "agent_failed"]);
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
    for (query, document_fields, round) in steps {
        let answer = server.submit(query, with(review([]), document_fields));
        assert_eq!(answer["result"]["round"], round, "{query}");
    }
    post(&server, "agent=g&round=1&commit=ddddddd", "[]").expect(409, "aaaaaaa111");
}

fn parameters_win_over_the_document(database: Database) {
    let server = database.serve();
    let mut document = panel();
    document["issues"][0]["file"] = "/ci/shop/run.py".into();
    let query = "agent=+Bo+(Security)&round=1&root=/ci/shop&model=m1&cost_usd=0.5&title=Coupons\
        &at=2999-01-01T00:00:00Z";
    let answer = server.submit_to("38", query, document);

    let result = &answer["result"];
    assert_eq!(row(result, "agent round model cost_usd occurrences/0/file"), "bo 1 m1 0.5 run.py");
    assert_eq!(result["at"], result["received_at"]);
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
    post_bytes(&server, "agent=a", &gzip(&[b' '; 100_000])).expect(413, "after decompression");
    post(&server, "agent=a", review((0..4).map(distinct))).expect(422, "3 findings");

    // A result that would take the review past its limit leaves the review as it was.
    server.submit("agent=a", review((0..3).map(distinct)));
    let rows_before = database.rows();
    let round_before = server.round(1);
    post(&server, "agent=b", review((3..5).map(distinct))).expect(422, "4 occurrences");
    assert_eq!(database.rows(), rows_before);
    assert_eq!(server.round(1), round_before);
}

fn verbose_sections_attach_to_occurrences(database: Database) {
    let server = database.serve();
    let answer = server.submit("", panel());
    let path = format!("{}/verbose", result_path(&answer));
    let markdown = "# Review\n\n\
        ## A1: The shell\n\nStep by step.\n\n```\n## A2: not a heading\n```\n\n\
        ## A2: Another\n\nElse.\n";
    server.call("GET", &path, "").expect(404, "no verbose");
    server.call("PUT", &path, markdown).expect(200, "");
    assert_eq!(server.get_text(&path), markdown);

    let finding = server.finding(&finding_ids(&answer)[0]);
    let section = text(&finding["occurrences"][0]["verbose"]);
    assert!(section.contains("Step by step."), "{section}");
    assert!(section.contains("not a heading"), "{section}");
    assert!(!section.contains("Else."), "{section}");
}

fn a_cached_review_never_outlives_another_servers_write(database: Database) {
    let one = database.serve();
    let other = database.serve();
    one.submit("agent=a", review([with(typo(), json!({"confidence": 0.1 + 0.2}))]));

    // The first server sees the other's result.
    let id = other.report("agent=b", review([injection()]));
    assert_eq!(one.report("agent=c", review([injection_reworded()])), id);

    // It sees the other's change of settings too.
    other.configure(json!({"block_at": null}));
    assert_eq!(one.submit("agent=c", review([injection()]))["round"]["verdict"], "CHANGES_NEEDED");

    assert_eq!(other.round(2), one.round(2));
    database.assert_intact();
}

#[test]
fn extra_fields_keep_their_own_order_where_others_are_equal_but_for_it() {
    let server = Database::sqlite().serve();
    for (round, nested) in [(1, json!({"a": 1, "b": 2})), (2, json!({"b": 2, "a": 1}))] {
        let entry = with(injection(), json!({"trace": [nested]}));
        let answer = server.submit(&format!("agent=a&round={round}"), review([entry]));
        let stored = &answer["result"]["occurrences"][0]["extra"]["trace"][0];
        assert_eq!(stored.to_string(), nested.to_string());
    }
}

fn a_large_body_comes_back_whole_whether_or_not_it_compresses(database: Database) {
    let server = database.serve();
    let mut random = fastrand::Rng::with_seed(1);
    let noise: Vec<u8> = (0..700_000).map(|_| random.u8(..)).collect();
    let letters: Vec<u8> = (0..900_000).map(|_| random.u8(b'a'..=b'p')).collect();
    let cases = [(noise, true), (letters, false), (vec![b'x'; 2_000_000], false), (vec![], true)];
    for (number, (body, is_stored_as_sent)) in cases.into_iter().enumerate() {
        let path = format!("/api/v1{R}/results?agent=a{number}&error=crashed");
        let id = text(&server.request("POST", &path, body.clone()).json(201)["result"]["id"]);
        let raw =
            wait(http().get(format!("{}/api/v1/results/{id}/raw", server.url)).send()).unwrap();
        assert_eq!(raw.content_length(), Some(body.len() as u64));
        assert!(wait(raw.bytes()).unwrap() == body, "{number}");
        let stored = "SELECT CAST(length(body) AS BIGINT) FROM documents ORDER BY id DESC LIMIT 1";
        assert_eq!(database.number(stored) == body.len() as i64, is_stored_as_sent, "{number}");
    }
    database.assert_intact();
}
