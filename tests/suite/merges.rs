//! The record of a merge, and the list of reviews that answers from it.

use chrono::{SecondsFormat, Utc};
use serde_json::{Value, json};

use crate::support::*;

on_both!(
    nothing_later_changes_the_record,
    the_merged_commit_is_judged_and_no_other,
    a_merge_that_is_told_late_shows_the_review_as_it_stood,
    reviews_are_found_by_how_they_were_merged,
    a_merge_of_the_first_release_gets_its_record,
);

fn merge(server: &Server, name: &str, fields: Value) -> Value {
    let patch = with(json!({"state": "merged"}), fields);
    server.call("PATCH", &format!("/projects/shop/reviews/{name}"), patch).json(200)["merge"]
        .clone()
}

fn approve_by_override(server: &Server, name: &str, reason: &str) {
    let path = format!("/projects/shop/reviews/{name}/rounds/latest/override");
    server.call("POST", &path, json!({"verdict": "APPROVED", "reason": reason})).json(200);
}

fn nothing_later_changes_the_record(database: Database) {
    let server = database.serve();
    let ids = finding_ids(&server.submit("agent=a&commit=1111111", review([injection(), typo()])));
    let before = Utc::now().to_rfc3339_opts(SecondsFormat::Micros, true);
    let record = merge(&server, "1", json!({"commit": "1111111"}));
    let fields =
        "round verdict complete commit_reviewed open_findings/critical open_findings/high actor";
    assert_eq!(row(&record, fields), "1 BLOCKING true true 1 0 local");
    let statistics = || {
        let merged = &server.get("/stats/reviews?min_severity=critical")["total"];
        let scorecard = &server.get("/stats/agents")["agents"][0];
        row(merged, "merged_with_open_findings/count") + &row(scorecard, "resolution")
    };
    let counted = statistics();
    assert!(counted.starts_with('1'));

    server.submit("agent=a&commit=1111111", review([injection()]));
    server.submit("agent=a&commit=2222222", with(review([]), json!({"fixed": ids})));
    server.call("PATCH", R, json!({"state": "open"})).json(200);
    let other_code = json!({"state": "merged", "commit": "2222222"});
    server.call("PATCH", R, other_code).expect(409, "on record as merged at commit 1111111");
    assert_eq!(merge(&server, "1", json!({})), record);
    assert_eq!(server.verdict(), "APPROVED");
    assert_eq!(server.get("/reviews?merge_verdict=BLOCKING")["items"][0]["merge"], record);
    assert_eq!(statistics(), counted);
    assert_eq!(server.get(&format!("{R}?as_of={before}"))["merge"], Value::Null);

    for (patch, words) in [
        (json!({"commit": "1111111"}), "go with the state merged"),
        (json!({"state": "merged", "at": "2999-01-01"}), "in the future"),
        (json!({"state": "merged", "at": "yesterday"}), "RFC 3339"),
    ] {
        server.call("PATCH", R, patch).expect(422, words);
    }
    server.call("GET", "/reviews?project=shoq&exceptions=true", "").expect(404, "shoq");
    let backwards = "/reviews?merged_since=2026-02-01&merged_until=2026-01-01";
    server.call("GET", backwards, "").expect(400, "must come before");
    database.assert_intact();

    for alteration in ["UPDATE merges SET passed_the_gate = 1", "DELETE FROM merges"] {
        database.execute(alteration);
        database.command("verify").expect(1, "the table merges");
        database.command("rebuild").expect(0, "");
        database.assert_intact();
    }
}

fn the_merged_commit_is_judged_and_no_other(database: Database) {
    let server = database.serve();
    let cases = [
        (json!({"commit": "1111111"}), "1 BLOCKING true 1"),
        (json!({"commit": "2222222"}), "2 APPROVED true 0"),
        (json!({"commit": "3333333"}), "2 APPROVED false 0"),
        (json!({}), "2 APPROVED null 0"),
    ];
    for (number, (fields, expected)) in cases.into_iter().enumerate() {
        let name = number.to_string();
        server.submit_to(&name, "agent=a&commit=1111111", review([injection()]));
        server.submit_to(&name, "agent=a&commit=2222222", saying("APPROVE", []));
        let record = merge(&server, &name, fields);
        assert_eq!(row(&record, "round verdict commit_reviewed open_findings/critical"), expected);
    }
    let never_reviewed = merge(&server, "4", json!({"commit": "1111111"}));
    assert_eq!(row(&never_reviewed, "round complete commit_reviewed"), "null false false");
    assert_eq!(rows(&server.get("/reviews?exceptions=true")["items"], "name"), ["4", "2", "0"]);
}

fn a_merge_that_is_told_late_shows_the_review_as_it_stood(database: Database) {
    let server = database.serve();
    let id = server.report("agent=a", review([injection()]));
    let at = Utc::now().to_rfc3339_opts(SecondsFormat::Micros, true);
    server.triage(&id, "dismissed");
    assert_eq!(
        row(&merge(&server, "1", json!({"at": at})), "verdict open_findings/critical"),
        "BLOCKING 1"
    );

    // Code that was reviewed only afterwards was merged unreviewed.
    server.submit_to("3", "agent=a&commit=1111111", saying("APPROVE", []));
    let record = merge(&server, "3", json!({"at": at, "commit": "1111111"}));
    assert_eq!(row(&record, "round complete commit_reviewed"), "null false false");

    // An imported review counts as it stands.
    server.submit_to("2", "agent=a&at=2026-02-01T00:00:00Z", review([leak()]));
    let record = merge(&server, "2", json!({"at": "2026-03-01"}));
    assert_eq!(row(&record, "at verdict"), "2026-03-01T00:00:00Z CHANGES_NEEDED");
}

fn reviews_are_found_by_how_they_were_merged(database: Database) {
    let server = database.serve();
    let reviews = [
        ("1", review([]), json!({"at": "2026-06-30T23:59:59Z", "title": "Été 138"})),
        ("2", review([typo()]), json!({"at": "2026-07-01", "author": "Octocat"})),
        ("38", review([injection()]), json!({"at": "2026-08-01", "title": "=cmd() 100%"})),
        ("138", saying("BLOCK", []), json!({"at": "2026-10-01"})),
    ];
    for (day, (name, document, fields)) in reviews.into_iter().enumerate() {
        server.submit_to(name, &format!("agent=a&at=2026-01-0{}T00:00:00Z", 5 - day), document);
        if name == "138" {
            approve_by_override(&server, name, "The key is hunter2-hunter2");
        }
        merge(&server, name, fields);
    }
    server
        .call("POST", "/projects/blog/reviews/fix-feed/results?agent=a", review([leak()]))
        .json(201);
    let cases = [
        ("", "fix-feed 1 2 38 138"),
        ("project=shop&state=merged&verdict=APPROVED", "1 2 138"),
        ("author=octocat", "2"),
        ("q=%2338", "1 38"),
        ("q=%C3%A9T%C3%89", "1"),
        ("q=%25", "38"),
        ("q=FEED", "fix-feed"),
        ("merged_since=2026-07-01&merged_until=2026-10-01", "2 38"),
        ("merge_verdict=BLOCKING", "38"),
        ("overridden=true", "138"),
        ("overridden=false", "1 2 38"),
        ("open_at_merge=low", "2 38"),
        ("open_at_merge=high", "38"),
        ("exceptions=true", "2 38 138"),
        ("exceptions=true&open_at_merge=high", "38 138"),
        ("exceptions=false", "1"),
    ];
    for (query, names) in cases {
        let found = server.all(&format!("/reviews?limit=1&{query}"));
        assert_eq!(rows(&found, "name").join(" "), names, "{query}");
    }
    let merged = |query: &str| {
        let total = &server.get(&format!("/stats/reviews{query}"))["total"];
        row(&total["merged_with_open_findings"], "count of")
    };
    assert_eq!([merged(""), merged("?min_severity=medium")], ["2 4", "1 4"]);

    server.call("POST", "/redactions", json!({"text": "hunter2-hunter2"})).json(200);
    assert_eq!(database.number("SELECT COUNT(*) FROM merges WHERE record LIKE '%hunter2%'"), 0);
    let table = server.get_text("/reviews?format=csv&exceptions=true&limit=1");
    assert_eq!(table.lines().count(), 4);
    assert!(
        table.contains(",'=cmd() 100%,")
            && table.contains("APPROVED,local,The key is [REDACTED],0")
    );

    let outsider = server.bearing(&database.token("--name blog --role read --project blog"));
    assert_eq!(rows(&outsider.get("/reviews")["items"], "name"), ["fix-feed"]);
    outsider.call("GET", "/reviews?project=shop&format=csv", "").expect(404, "no project");
}

fn a_merge_of_the_first_release_gets_its_record(database: Database) {
    database.load_release("0.1.0");
    let rows_before = database.number("SELECT COUNT(*) FROM events");
    let server = database.serve();
    assert_eq!(database.number("SELECT COUNT(*) FROM events"), rows_before);
    let server = server.bearing(&database.token("--name now --role admin"));
    let listed = server.get("/reviews?exceptions=true")["items"][0].clone();
    let events = server.all("/events?type=review.updated");
    let event = items(&events).iter().find(|it| it["changes"]["state"] == "merged").unwrap();
    assert_eq!(row(&listed["merge"], "at actor"), row(event, "received_at actor"));
    let path = format!("/projects/shop/reviews/{}", text(&listed["name"]));
    let then = server.get(&format!("{path}?as_of={}", text(&event["received_at"])));
    assert_eq!(row(&then, "verdict merge"), row(&listed, "merge/verdict merge"));

    server.submit_to(
        &text(&listed["name"]),
        "agent=later&round=9",
        review([distinct(1), injection()]),
    );
    database.command("rebuild").expect(0, "");
    assert_eq!(server.get(&path)["merge"], listed["merge"]);
    database.assert_intact();
}
