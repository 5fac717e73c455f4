//! Lists of findings: their filters, order, pages and text search.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::support::*;

on_both!(
    filters_sorting_and_text,
    a_cursor_neither_skips_nor_repeats_while_results_arrive,
    a_prefix_lists_its_files_in_order_however_many_they_are,
    csv_has_every_row,
    a_name_is_found_in_any_letter_case,
    a_word_is_found_however_common_it_is,
    every_filter_lists_what_checking_each_finding_would
);

fn a_name_is_found_in_any_letter_case(database: Database) {
    let server = database.serve();
    let texts = [
        "DoS through unbounded upload",
        "The oauth flow skips state",
        "URLs are joined by hand",
        "PostgreSQL locks the table",
        "This C++ destructor throws",
        "This C function leaks",
        "OAuth scopes are too wide",
    ];
    let findings = texts.iter().zip(1..).map(|(text, n)| finding("low", "x", "", n * 50, text));
    server.submit("agent=a", review(findings));
    let cases: [(&str, &[usize]); 6] = [
        ("DoS", &[0]),
        ("OAuth", &[1, 6]),
        ("URL", &[2]),
        ("URLs", &[2]),
        ("PostgreSQL", &[3]),
        ("C++", &[4]),
    ];
    for (word, expected) in cases {
        for spelling in [word.to_owned(), word.to_lowercase(), word.to_uppercase()] {
            let found = server.get(&format!("/findings?q={}", encoded(&spelling)));
            let found = BTreeSet::from_iter(rows(&found["items"], "title"));
            assert_eq!(found, expected.iter().map(|&n| texts[n].into()).collect(), "{spelling}");
        }
    }
    assert_eq!(server.get("/findings?q=the+upload")["ignored_words"], json!(["the"]));
}

fn filters_sorting_and_text(database: Database) {
    let server = database.serve();
    // Each finding has a severity of its own, by which the cases below name it.
    let chinese = finding("info", "Docs", "100%_a.md", 1, "文件句柄没有关闭");
    let posts =
        [("1", "a", injection()), ("1", "ab", leak()), ("2", "a", race()), ("2", "b", chinese)];
    for ((review_name, agent, finding), day) in posts.into_iter().zip(1..) {
        let query = format!("agent={agent}&at=2026-03-0{day}T12:00:00Z");
        server.submit_to(review_name, &query, review([finding]));
    }
    server.call("PATCH", R, json!({"state": "merged"})).expect(200, "");
    let race_id = text(&server.get("/findings?severity=medium")["items"][0]["id"]);
    server.triage(&race_id, "fixed");

    let cases = [
        ("", "info medium high critical"),
        ("sort=opened_at", "critical high medium info"),
        ("sort=-severity", "critical high medium info"),
        ("sort=severity", "info medium high critical"),
        ("project=other", ""),
        ("project=shop&review=PR-2", "info medium"),
        ("review_state=merged", "high critical"),
        ("status=fixed,absent", "medium"),
        ("severity=HIGH,critical", "high critical"),
        ("category=DOCS", "info"),
        ("agent=a", "medium critical"),
        ("reason=false_positive", ""),
        ("file=src/", "medium high critical"),
        ("file=100%25_", "info"),
        ("file=%25", ""),
        ("file=SRC", ""),
        ("since=2026-03-02T12:00:00Z&until=2026-03-04", "medium high"),
        ("q=Injections+interpolate", "critical"),
        ("q=couponCode", "critical"),
        ("q=orders.py", "critical"),
        ("q=injection+checkout", ""),
        (&format!("q={}", encoded("句柄")), "info"),
        (&format!("q={}", encoded("\"reserve* (last) -item:' & !")), "medium"),
        (&format!("q={}", encoded("***")), ""),
    ];
    for (query, expected) in cases {
        let listed = server.all(&format!("/findings?limit=1&{query}"));
        assert_eq!(rows(&listed, "severity").join(" "), expected, "{query}");
    }

    let refusals = [
        ("limit=501", "500"),
        ("cursor=zz", "cursor"),
        ("status=gone", "open, fixed"),
        ("since=soon", "since"),
    ];
    for (query, words) in refusals {
        server.call("GET", &format!("/findings?{query}"), "").expect(400, words);
    }
}

/// Adds a finding, and makes two of the first twenty graver and older, which moves them in every
/// order.
fn disturb_the_order(server: &Server, review_name: &str, turn: usize) {
    let mut findings = Vec::new();
    for number in [turn % 20, 19 - turn % 20] {
        findings.push(with(distinct(number), json!({"severity": "critical"})));
    }
    findings.push(distinct(100 + turn));
    let query = format!("agent=b{turn}&at=2026-01-01T00:00:00Z");
    server.submit_to(review_name, &query, review(findings));
}

fn a_cursor_neither_skips_nor_repeats_while_results_arrive(database: Database) {
    let server = database.serve();
    for (review_name, sort) in [("1", "-opened_at"), ("2", "-severity"), ("3", "severity")] {
        let answer = server.submit_to(review_name, "agent=a", review((0..20).map(distinct)));

        let path = format!("/findings?review={review_name}&limit=4&sort={sort}");
        let mut page = server.get(&path);
        let mut seen_ids = Vec::new();
        for turn in 0.. {
            seen_ids.extend(rows(&page["items"], "id"));
            let Some(cursor) = page["next_cursor"].as_str() else {
                break;
            };
            disturb_the_order(&server, review_name, turn);
            page = server.get(&format!("{path}&cursor={cursor}"));
        }

        for id in finding_ids(&answer) {
            let times_seen = seen_ids.iter().filter(|seen_id| **seen_id == id).count();
            assert_eq!(times_seen, 1, "{sort}");
        }
    }
}

/// A prefix is listed in one of two ways. A few files are merged from their own index, and many are
/// met on a walk through all findings.
fn a_prefix_lists_its_files_in_order_however_many_they_are(database: Database) {
    let server = database.serve();
    server.configure(json!({"dedup": "exact"}));
    let mut findings = Vec::new();
    for number in 0..120 {
        let folder = ["a", "ab", "b"][number % 3];
        findings.push(finding("low", "", &format!("src/{folder}/{number}.rs"), 1, "Typo"));
    }
    findings.push(finding("low", "", "src.rs", 1, "Typo"));
    let document = review(findings);
    for (review_name, day) in [("1", 2), ("2", 3), ("3", 1)] {
        server.submit_to(review_name, &format!("agent=a&at=2026-03-0{day}T12:00:00Z"), &document);
    }
    let elsewhere = review([finding("low", "", "src/a/0.rs", 1, "Typo")]);
    server.call("POST", "/projects/other/reviews/1/results?agent=a", elsewhere).expect(201, "");

    let cases = [("src/a/0.rs", 3), ("src/a/", 120), ("src/a", 240), ("src/", 360), ("src/c", 0)];
    for sort in ["-opened_at", "opened_at", "-severity"] {
        let path = format!("/findings?project=shop&sort={sort}");
        let unfiltered = rows(&server.all(&format!("{path}&limit=500")), "file id");
        for (prefix, count) in cases {
            let mut expected = unfiltered.clone();
            expected.retain(|row| row.starts_with(prefix));
            assert_eq!(expected.len(), count);

            let listed = server.all(&format!("{path}&limit=50&file={prefix}"));
            assert_eq!(rows(&listed, "file id"), expected, "{prefix} by {sort}");
        }
    }
}

fn csv_has_every_row(database: Database) {
    let server = database.serve();
    let mut findings: Vec<_> = (0..1_100).map(distinct).collect();
    findings.push(with(typo(), json!({"title": "=1+1, \"sum\"\nof it"})));
    server.submit("agent=a", review(findings));

    let body = server.get_text("/findings?format=csv");
    let mut reader = csv::Reader::from_reader(body.as_bytes());
    let records: Vec<BTreeMap<String, String>> = reader.deserialize().map(Result::unwrap).collect();
    let ids: BTreeSet<_> = records.iter().map(|record| &record["id"]).collect();
    assert_eq!(ids.len(), 1_101);
    assert_eq!(records.len(), 1_101);
    // The apostrophe keeps a spreadsheet from running the title as a formula.
    assert_eq!(records[0]["title"], "'=1+1, \"sum\"\nof it");
}

/// A document that says the same words about each of the first `count` lines of a file.
fn repeating(words: &str, count: u32) -> Value {
    review((1..=count).map(|line| finding("low", "", "a.rs", line, words)))
}

/// SQLite's index lags behind the writes, and the number of matches decides how it is used.
fn a_word_is_found_however_common_it_is(database: Database) {
    let server = database.serve();
    server.configure(json!({"dedup": "exact"}));
    server.submit_to("1", "agent=a", repeating("Overflow", 6_000));
    server.submit_to("2", "agent=a", repeating("Overflow", 6_000));
    server.submit_to("3", "agent=a", repeating("Overflow leak", 3_100));
    // The second result of review 4 supersedes the first, so "race" must not be found.
    server.submit_to("4", "agent=a&round=1", repeating("Overflow race", 2_001));
    server.submit_to("4", "agent=a&round=1", repeating("Overflow leak deadlock", 2));
    server.submit_to("5", "agent=a", repeating("Typo", 2));
    // Behind these, a short walk meets no match.
    server.submit_to("6", "agent=a", repeating("Spacing", 500));

    let cases = [
        ("overflow", "4 4 3"),
        ("leak", "4 4 3"),
        ("deadlock", "4 4"),
        ("race", ""),
        ("leak&review=3", "3 3 3"),
    ];
    for (words, reviews) in cases {
        let page = server.get(&format!("/findings?limit=3&q={words}"));
        assert_eq!(rows(&page["items"], "review").join(" "), reviews, "{words}");
    }
    let in_project = |words| server.get(&format!("/findings?project=shop&limit=200&q={words}"));
    let leaks = rows(&in_project("leak")["items"], "review");
    assert_eq!(leaks, [vec!["4"; 2], vec!["3"; 198]].concat());
    assert_eq!(in_project("overflow+leak")["items"], in_project("leak")["items"]);
    assert_eq!(in_project("race")["items"], json!([]));
}

/// Words are `common`, `uneven` and `rare`. The second is in over a thousand findings, but in none
/// of the latest or the earliest, so that a short walk does not meet it.
fn post_many(server: &Server) {
    let mut random = fastrand::Rng::with_seed(1);
    for (day, project) in (1..=7).zip(["shop", "other"].into_iter().cycle()) {
        let path = format!("/projects/{project}");
        server.call("PATCH", &path, json!({"dedup": "exact"})).expect(200, "");
        let mut findings = Vec::new();
        for line in 1..=650 {
            let words = [
                ("common", random.u8(..4) > 0),
                ("uneven", (3..=5).contains(&day) && random.u8(..4) > 0),
                ("rare", random.u8(..100) == 0),
            ];
            let mut text = "Fault".to_owned();
            for (word, _) in words.iter().filter(|(_, is_used)| *is_used) {
                text += &format!(" {word}");
            }
            let severity = ["low", "medium", "high"][random.usize(..3)];
            let category = ["logic", "docs"][random.usize(..2)];
            findings.push(finding(
                severity,
                category,
                &format!("src/{}.rs", line % 7),
                line,
                &text,
            ));
        }
        let query = format!("agent={}&at=2026-03-0{day}T12:00:00Z", ["a", "b"][day / 4]);
        let path = format!("{path}/reviews/{day}/results?{query}");
        let answer = server.call("POST", &path, review(findings)).json(201);
        server.triage(&finding_ids(&answer)[0], "dismissed");
    }
}

fn every_filter_lists_what_checking_each_finding_would(database: Database) {
    let server = database.serve();
    post_many(&server);
    let passes = |finding: &Value, filter: &str| {
        let (name, wanted) = filter.split_once('=').unwrap();
        match name {
            "q" => text(&finding["title"]).contains(wanted),
            "agent" => finding["agents"] == json!([wanted]),
            _ => wanted.split(',').any(|it| finding[name] == it),
        }
    };
    let queries = [
        "q=uneven&severity=low,high",
        "q=common&project=other&category=docs",
        "q=rare",
        "q=common&status=dismissed",
        "agent=a&file=src/3.rs",
        "q=uneven&review=4",
        "reason=false_positive",
    ];
    for sort in ["-opened_at", "severity", "-severity"] {
        let all = server.all(&format!("/findings?limit=500&sort={sort}"));
        assert_eq!(items(&all).len(), 7 * 650);
        for query in queries {
            let mut expected = items(&all).to_vec();
            expected.retain(|finding| query.split('&').all(|filter| passes(finding, filter)));
            assert!(!expected.is_empty(), "{query}");
            let listed = server.all(&format!("/findings?limit=150&sort={sort}&{query}"));
            assert_eq!(rows(&listed, "id"), rows(&expected.into(), "id"), "{query} by {sort}");
        }
    }
}
