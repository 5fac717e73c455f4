//! Properties of seeded, random histories.

use std::collections::BTreeMap;

use chrono::{DateTime, NaiveDate, TimeDelta, Utc};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::*;

on_both!(
    the_order_of_arrival_decides_nothing,
    trends_equal_a_recount_and_each_occurrence_has_one_finding
);

const SEVERITIES: [&str; 5] = ["info", "low", "medium", "high", "critical"];
const PROBLEMS: usize = 6;

/// The query and the body of one agent's result.
fn result(random: &mut Rng, agent: usize, round: u32) -> (String, Value) {
    let (mut findings, mut previous) = (Vec::new(), Vec::new());
    for number in 0..PROBLEMS {
        let id = format!("P{number}");
        match random.u8(..6) {
            0 | 1 => findings.push(with(
                distinct(number),
                json!({"id": id, "severity": random.choice(SEVERITIES)}),
            )),
            2 => previous.push(
                json!({"id": id, "status": random.choice(["fixed", "fixed", "open", "invalid"])}),
            ),
            _ => {}
        }
    }
    let verdict = random.choice(["APPROVE", "COMMENT", "CHANGES_NEEDED", "BLOCK"]);
    let at = "2026-03-01T00:00:00Z".parse::<DateTime<Utc>>().unwrap()
        + TimeDelta::minutes(random.i64(0..20_000));
    let body = json!({"verdict": verdict, "findings": findings, "previous": previous, "success": random.u8(..8) > 0, "nonce": random.u32(..)});
    (format!("agent=a{agent}&round={round}&at={}", at.format("%FT%TZ")), body)
}

fn the_order_of_arrival_decides_nothing(database: Database) {
    let server = database.serve();
    // Keys give the same grouping in any order.
    server.configure(json!({"dedup": "exact"}));
    for seed in 0..8 {
        let mut random = Rng::with_seed(seed);
        let mut results: Vec<_> =
            (0..12).map(|turn| result(&mut random, turn % 3, 1 + turn as u32 / 3)).collect();
        let outcomes = [0, 1, 2].map(|order| {
            let review = format!("{seed}-{order}");
            results.iter().for_each(|(query, body)| drop(server.submit_to(&review, query, body)));
            random.shuffle(&mut results);
            [1, 2, 3, 4].map(|number| {
                let round = server.get(&format!("/projects/shop/reviews/{review}/rounds/{number}"));
                (
                    row(&round, "verdict complete converged reasons"),
                    rows(&round["findings"], "key change severity agents opened_at closed_at"),
                )
            })
        });
        assert!(
            outcomes[0] == outcomes[1] && outcomes[0] == outcomes[2],
            "seed {seed}: {outcomes:#?}"
        );
    }
}

fn live_a_history(server: &Server, review: &str, random: &mut Rng) {
    for _ in 0..24 {
        let listed = rows(&server.all(&format!("/findings?review={review}")), "id");
        let (Some(id), Some(other), step @ 0..4) =
            (random.choice(&listed), random.choice(&listed), random.u8(..10))
        else {
            let (agent, round) = (random.usize(..3), random.u32(1..=4));
            let (query, body) = result(random, agent, round);
            server.submit_to(review, &query, body);
            continue;
        };
        let occurrences = rows(&server.finding(id)["occurrences"], "id");
        match step {
            0 if id != other => drop(
                server
                    .call("POST", &format!("/findings/{id}/merge"), json!({"into": other}))
                    .json(200),
            ),
            1 if occurrences.len() > 1 => drop(
                server
                    .call(
                        "POST",
                        &format!("/findings/{id}/split"),
                        json!({"occurrences": occurrences[..1]}),
                    )
                    .json(201),
            ),
            _ => drop(server.triage(id, random.choice(["dismissed", "fixed", "open"]).unwrap())),
        }
    }
}

type Counts = BTreeMap<(String, NaiveDate, String), i64>;

/// Each move between open and closed in the findings' own histories, by severity and day in New York.
fn recount(findings: &[Value]) -> Counts {
    let mut counts = Counts::new();
    for finding in findings {
        let mut was_open = None;
        for entry in items(&finding["history"]).iter().filter(|entry| entry["status"].is_string()) {
            let (status, at) =
                (text(&entry["status"]), text(&entry["at"]).parse::<DateTime<Utc>>().unwrap());
            let kind = match (was_open.replace(status == "open"), status == "open") {
                (None, _) => "opened".into(),
                (Some(false), true) => "reopened".into(),
                (Some(true), false) => status,
                _ => continue,
            };
            *counts
                .entry((
                    text(&finding["severity"]),
                    at.with_timezone(&chrono_tz::America::New_York).date_naive(),
                    kind,
                ))
                .or_default() += 1;
        }
        assert_eq!(was_open, Some(finding["status"] == "open"), "{finding:#}");
    }
    counts
}

fn trends_equal_a_recount_and_each_occurrence_has_one_finding(database: Database) {
    let server = database.serve();
    let mut current = Vec::new();
    for seed in 0..8 {
        live_a_history(&server, &seed.to_string(), &mut Rng::with_seed(seed));
        let review = format!("/projects/shop/reviews/{seed}");
        for number in rows(&server.get(&review)["rounds"], "number") {
            for id in rows(&server.get(&format!("{review}/rounds/{number}"))["results"], "id") {
                current.extend(rows(
                    &server.get(&format!("/results/{id}"))["occurrences"],
                    "id finding_id",
                ));
            }
        }
    }
    let findings: Vec<_> = rows(&server.all("/findings?project=shop"), "id")
        .iter()
        .map(|id| server.finding(id))
        .collect();
    let mut held: Vec<_> = findings
        .iter()
        .flat_map(|finding| rows(&finding["occurrences"], "id finding_id"))
        .collect();
    current.sort();
    held.sort();
    assert_eq!(held, current);

    for since in ["2026-02-27", "2026-03-09", "2026-04-01"] {
        let (before, expected): (Counts, Counts) = recount(&findings)
            .into_iter()
            .partition(|((_, day, _), _)| day.to_string().as_str() < since);
        let sign = |kind: &str| if kind.ends_with("opened") { 1 } else { -1 };
        let mut served = Counts::new();
        for series in items(
            &server.get(&format!("/trends?group_by=severity&tz=America/New_York&since={since}"))["series"],
        ) {
            let severity = text(&series["group"]);
            let mut open: i64 = before
                .iter()
                .filter(|(key, _)| key.0 == severity)
                .map(|(key, count)| sign(&key.2) * count)
                .sum();
            for point in items(&series["points"]) {
                for kind in ["opened", "reopened", "fixed", "absent", "dismissed"] {
                    let count = point[kind].as_i64().unwrap();
                    open += sign(kind) * count;
                    served.extend((count > 0).then(|| {
                        (
                            (severity.clone(), text(&point["start"]).parse().unwrap(), kind.into()),
                            count,
                        )
                    }));
                }
                assert_eq!(point["open"], open);
            }
        }
        assert!(
            !served.is_empty() && served == expected,
            "since {since}: {served:?} against {expected:?}"
        );
    }
    database.assert_intact();
}
