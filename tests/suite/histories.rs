//! Properties of seeded, random histories.

use std::collections::BTreeMap;

use chrono::{DateTime, NaiveDate, TimeDelta, Utc};
use chrono_tz::America::New_York;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::*;

on_both!(
    the_order_of_arrival_decides_nothing,
    trends_equal_a_recount_and_each_occurrence_has_one_finding
);

const SEVERITIES: [&str; 5] = ["info", "low", "medium", "high", "critical"];

/// The number of distinct problems that the agents of one review can report.
const PROBLEMS: usize = 6;

/// One agent's result, ready to be posted.
struct Submission {
    query: String,
    body: Value,
}

/// For each problem, the agent reports it, declares a status for it, or says nothing.
fn random_submission(random: &mut Rng, agent: usize, round: u32) -> Submission {
    let mut findings = Vec::new();
    let mut declarations = Vec::new();
    for number in 0..PROBLEMS {
        let id = format!("P{number}");
        match random.u8(..6) {
            0 | 1 => {
                let severity = random.choice(SEVERITIES);
                findings.push(with(distinct(number), json!({"id": id, "severity": severity})));
            }
            2 => {
                let status = random.choice(["fixed", "fixed", "open", "invalid"]);
                declarations.push(json!({"id": id, "status": status}));
            }
            _ => {}
        }
    }
    let verdict = random.choice(["APPROVE", "COMMENT", "CHANGES_NEEDED", "BLOCK"]);
    let earliest: DateTime<Utc> = "2026-03-01T00:00:00Z".parse().unwrap();
    let at = earliest + TimeDelta::minutes(random.i64(0..20_000));
    let has_succeeded = random.u8(..8) > 0;
    // The nonce keeps two equal documents from being taken for a retry.
    let nonce = random.u32(..);
    Submission {
        query: format!("agent=a{agent}&round={round}&at={}", at.format("%FT%TZ")),
        body: json!({
            "verdict": verdict,
            "findings": findings,
            "previous": declarations,
            "success": has_succeeded,
            "nonce": nonce,
        }),
    }
}

/// The part of a round that must not depend on the order in which results arrive.
#[derive(Debug, PartialEq)]
struct RoundSummary {
    verdict: String,
    findings: Vec<String>,
}

/// Posts the results to a new review in the order given, and sums up its four rounds.
fn replay(server: &Server, review_name: &str, submissions: &[Submission]) -> Vec<RoundSummary> {
    for submission in submissions {
        server.submit_to(review_name, &submission.query, &submission.body);
    }
    let mut summaries = Vec::new();
    for number in 1..=4 {
        let round = server.get(&format!("/projects/shop/reviews/{review_name}/rounds/{number}"));
        summaries.push(RoundSummary {
            verdict: row(&round, "verdict complete converged reasons"),
            findings: rows(&round["findings"], "key change severity agents opened_at closed_at"),
        });
    }
    summaries
}

fn the_order_of_arrival_decides_nothing(database: Database) {
    let server = database.serve();
    // Keys give the same grouping in any order.
    server.configure(json!({"dedup": "exact"}));
    for seed in 0..8 {
        let mut random = Rng::with_seed(seed);
        let mut submissions = Vec::new();
        for round in 1..=4 {
            for agent in 0..3 {
                submissions.push(random_submission(&mut random, agent, round));
            }
        }

        let in_order = replay(&server, &format!("{seed}-0"), &submissions);
        for shuffle in 1..=2 {
            random.shuffle(&mut submissions);
            let shuffled = replay(&server, &format!("{seed}-{shuffle}"), &submissions);
            assert!(shuffled == in_order, "seed {seed}: {shuffled:#?} against {in_order:#?}");
        }
    }
}

/// Posts a result or, four times in ten, merges, splits or triages a finding.
fn take_random_step(server: &Server, review_name: &str, random: &mut Rng) {
    let ids = rows(&server.all(&format!("/findings?review={review_name}")), "id");
    let id = random.choice(&ids);
    let other_id = random.choice(&ids);
    let roll = random.u8(..10);

    if ids.is_empty() || roll >= 4 {
        let agent = random.usize(..3);
        let round = random.u32(1..=4);
        let submission = random_submission(random, agent, round);
        server.submit_to(review_name, &submission.query, submission.body);
        return;
    }

    let id = id.unwrap();
    let other_id = other_id.unwrap();
    let occurrence_ids = rows(&server.finding(id)["occurrences"], "id");
    if roll == 0 && id != other_id {
        let body = json!({"into": other_id});
        server.call("POST", &format!("/findings/{id}/merge"), body).json(200);
    } else if roll == 1 && occurrence_ids.len() > 1 {
        let body = json!({"occurrences": [occurrence_ids[0]]});
        server.call("POST", &format!("/findings/{id}/split"), body).json(201);
    } else {
        let status = random.choice(["dismissed", "fixed", "open"]).unwrap();
        server.triage(id, status);
    }
}

/// The id and the finding of each occurrence, as one list of results in each round gives them.
fn occurrences_of_results(server: &Server, review_name: &str, list: &str) -> Vec<String> {
    let review_path = format!("/projects/shop/reviews/{review_name}");
    let mut occurrences = Vec::new();
    for number in rows(&server.get(&review_path)["rounds"], "number") {
        let round = server.get(&format!("{review_path}/rounds/{number}"));
        for result_id in rows(&round[list], "id") {
            let result = server.get(&format!("/results/{result_id}"));
            occurrences.extend(rows(&result["occurrences"], "id finding_id"));
        }
    }
    occurrences
}

/// What one number in a trend counts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Bucket {
    severity: String,
    /// The day in New York.
    day: NaiveDate,
    /// One of [`TRANSITIONS`].
    transition: String,
}

/// The ways in which a finding opens or closes, by their names in a point of a trend.
const TRANSITIONS: [&str; 5] = ["opened", "reopened", "fixed", "absent", "dismissed"];

type Counts = BTreeMap<Bucket, i64>;

/// What a transition adds to the number of open findings.
fn change_in_open(transition: &str) -> i64 {
    match transition {
        "opened" | "reopened" => 1,
        _ => -1,
    }
}

/// Counts each move between open and closed in the findings' own histories.
fn recount(findings: &[Value]) -> Counts {
    let mut counts = Counts::new();
    for finding in findings {
        let mut was_open = None;
        for entry in items(&finding["history"]) {
            let Some(status) = entry["status"].as_str() else {
                continue;
            };
            let at: DateTime<Utc> = text(&entry["at"]).parse().unwrap();
            let is_open = status == "open";
            let transition = match was_open {
                None => "opened",
                Some(false) if is_open => "reopened",
                Some(true) if !is_open => status,
                Some(_) => continue,
            };
            was_open = Some(is_open);

            let bucket = Bucket {
                severity: text(&finding["severity"]),
                day: at.with_timezone(&New_York).date_naive(),
                transition: transition.to_owned(),
            };
            *counts.entry(bucket).or_default() += 1;
        }
        assert_eq!(was_open, Some(finding["status"] == "open"), "{finding:#}");
    }
    counts
}

/// How many findings of a severity were open when a day began.
fn open_before(counts: &Counts, severity: &str, day: NaiveDate) -> i64 {
    let mut open = 0;
    for (bucket, count) in counts {
        if bucket.severity == severity && bucket.day < day {
            open += change_in_open(&bucket.transition) * count;
        }
    }
    open
}

/// Checks each count of the daily trend from `since` on, and its running total of open findings.
fn assert_trend_equals_recount(server: &Server, recounted: &Counts, since: NaiveDate) {
    let trend = server.get(&format!("/trends?group_by=severity&tz=America/New_York&since={since}"));
    let mut served = Counts::new();
    for series in items(&trend["series"]) {
        let severity = text(&series["group"]);
        let mut open = open_before(recounted, &severity, since);
        for point in items(&series["points"]) {
            let day = text(&point["start"]).parse().unwrap();
            for transition in TRANSITIONS {
                let count = point[transition].as_i64().unwrap();
                open += change_in_open(transition) * count;
                if count > 0 {
                    let severity = severity.clone();
                    served.insert(Bucket { severity, day, transition: transition.into() }, count);
                }
            }
            assert_eq!(point["open"], open);
        }
    }

    let mut expected = recounted.clone();
    expected.retain(|bucket, _| bucket.day >= since);
    assert!(!served.is_empty(), "since {since}");
    assert_eq!(served, expected, "since {since}");
}

fn trends_equal_a_recount_and_each_occurrence_has_one_finding(database: Database) {
    let server = database.serve();
    let mut in_results = Vec::new();
    let mut in_superseded_results = Vec::new();
    for seed in 0..8 {
        let review_name = seed.to_string();
        let mut random = Rng::with_seed(seed);
        for _ in 0..24 {
            take_random_step(&server, &review_name, &mut random);
        }
        in_results.extend(occurrences_of_results(&server, &review_name, "results"));
        let superseded = occurrences_of_results(&server, &review_name, "superseded_results");
        in_superseded_results.extend(superseded);
    }

    // The findings hold exactly the occurrences that the results do, besides some that have
    // outlasted a re-run.
    let mut findings = Vec::new();
    let mut in_findings = Vec::new();
    for id in rows(&server.all("/findings?project=shop"), "id") {
        let finding = server.finding(&id);
        in_findings.extend(rows(&finding["occurrences"], "id finding_id"));
        findings.push(finding);
    }
    in_findings.retain(|occurrence| !in_superseded_results.contains(occurrence));
    in_results.sort();
    in_findings.sort();
    assert_eq!(in_findings, in_results);

    // The trends start before, among and after the dates of the results.
    let recounted = recount(&findings);
    for since in ["2026-02-27", "2026-03-09", "2026-04-01"] {
        assert_trend_equals_recount(&server, &recounted, since.parse().unwrap());
    }
    database.assert_intact();
}
