//! `as_of` answers what the same request would have answered then.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::*;

on_both!(
    as_of_answers_what_was_recorded_then,
    as_of_gives_every_earlier_answer_again,
    as_of_reads_the_events_of_the_first_release,
);

fn event_times(server: &Server, review: &str) -> Vec<String> {
    rows(&server.all(&format!("/events?project=shop&review={review}")), "received_at")
}

fn as_of_answers_what_was_recorded_then(database: Database) {
    let server = database.serve();
    let id = server.report("agent=a", saying("BLOCK", [injection()]));
    server.triage(&id, "dismissed");
    server.submit("agent=b&round=2", review([leak()]));
    server.declare(2, json!({"commit": "2222222", "agents": ["b", "c"]}));

    let times = event_times(&server, "1");
    let at_each_event = |path: &str, fields: &str| -> Vec<String> {
        times.iter().map(|time| row(&server.get(&format!("{path}?as_of={time}")), fields)).collect()
    };
    assert_eq!(
        at_each_event(R, "verdict open_findings"),
        ["BLOCKING 1", "APPROVED 0", "CHANGES_NEEDED 1", "CHANGES_NEEDED 1"]
    );
    assert_eq!(
        at_each_event(&format!("{R}/rounds/latest"), "number findings/0/status commit agents"),
        [
            "1 open null []",
            "1 dismissed null []",
            "2 dismissed null []",
            r#"2 dismissed 2222222 ["b","c"]"#
        ]
    );
    assert_eq!(
        at_each_event(&format!("/findings/{id}"), "status severity"),
        ["open critical", "dismissed critical", "dismissed critical", "dismissed critical"]
    );
    let history_at =
        |time: &str| rows(&server.get(&format!("/findings/{id}?as_of={time}"))["history"], "type");
    assert_eq!(history_at(&times[0]), ["reported", "opened"]);
    assert_eq!(history_at(&times[1]), ["reported", "opened", "dismissed"]);
    server.call("GET", &format!("{R}?as_of=2020-01-01T00:00:00Z"), "").expect(404, "");
}

fn any_result(random: &mut Rng) -> Value {
    let mut findings = Vec::new();
    let mut previous = Vec::new();
    for number in 0..4 {
        let id = format!("P{number}");
        let severity = random.choice(["low", "high", "critical"]);
        let status = random.choice(["fixed", "open", "invalid"]);
        match random.u8(..4) {
            0 | 1 => findings.push(with(distinct(number), json!({"id": id, "severity": severity}))),
            2 => previous.push(json!({"id": id, "status": status})),
            _ => {}
        }
    }
    json!({"findings": findings, "previous": previous, "nonce": random.u32(..)})
}

/// Makes one write of any kind. Some are refused, such as a merge of a finding into itself.
fn write_anything(server: &Server, name: &str, random: &mut Rng) {
    let path = format!("/projects/shop/reviews/{name}");
    let number = random.u32(1..=3);
    let round = format!("{path}/rounds/{number}");
    let listed = rows(&server.all(&format!("/findings?review={name}")), "id");
    let finding = random.choice(&listed).map(|id| server.finding(id));
    let word = random.choice(["a", "b", "c"]).unwrap();
    let file = format!("src/part{}.rs", random.u8(..3));
    let reply = match (random.u8(..19), finding) {
        (0, _) => server.call("PUT", &round, json!({"commit": format!("{number}000000")})),
        (1, _) => server.call("PUT", &round, json!({"agents": [word], "base_branch": word})),
        (2, _) => server.call("PUT", &round, json!({"files": [file]})),
        (3, _) => {
            let diff = format!("--- a/{file}\n+++ b/{file}\n@@ -10 +10 @@\n-old\n+{word}\n");
            server.call("PUT", &format!("{round}/diff"), diff)
        }
        (4, _) => server.call("PATCH", &path, json!({"title": word, "state": "closed"})),
        (5, Some(finding)) => {
            let status = random.choice(["dismissed", "fixed", "open"]);
            let patch = json!({"status": status, "reason": "wont_fix"});
            server.call("PATCH", &format!("/findings/{}", text(&finding["id"])), patch)
        }
        (6, Some(finding)) => {
            let merge = format!("/findings/{}/merge", text(&finding["id"]));
            server.call("POST", &merge, json!({"into": random.choice(&listed)}))
        }
        (7, Some(finding)) => {
            let split = format!("/findings/{}/split", text(&finding["id"]));
            server.call("POST", &split, json!({"occurrences": [finding["occurrences"][0]["id"]]}))
        }
        (8, Some(finding)) => {
            let verbose =
                format!("/results/{}/verbose", text(&finding["occurrences"][0]["result_id"]));
            server.call("PUT", &verbose, format!("## P0: x\n\n{word}\n\n## P1: y\n\n{word}"))
        }
        (9, Some(_)) => {
            let verdict = random.choice(["APPROVED", "BLOCKING"]);
            let decision = json!({"verdict": verdict, "reason": word});
            server.call("POST", &format!("{path}/rounds/latest/override"), decision)
        }
        (10, Some(_)) => server.call("DELETE", &format!("{path}/rounds/latest/override"), ""),
        (11, Some(finding)) => {
            let patch = json!({"severity": random.choice(["low", "high", "critical"])});
            server.call("PATCH", &format!("/findings/{}", text(&finding["id"])), patch)
        }
        (12, Some(finding)) => {
            let retract =
                format!("/results/{}/retract", text(&finding["occurrences"][0]["result_id"]));
            server.call("POST", &retract, json!({"reason": word}))
        }
        (13, _) => {
            let results = format!("{path}/results?agent=a&part={word}&round={number}");
            server.call("POST", &results, any_result(random))
        }
        _ => {
            let results = format!("{path}/results?agent={word}&round={number}");
            server.call("POST", &results, any_result(random))
        }
    };
    assert!(reply.status < 300 || matches!(reply.status, 404 | 422), "{reply:#?}");
}

/// What the server says now of a review, its rounds and its findings, by path.
fn every_answer(server: &Server, name: &str) -> Vec<(String, Value)> {
    let review = format!("/projects/shop/reviews/{name}");
    let mut paths = vec![review.clone()];
    for number in rows(&server.get(&review)["rounds"], "number") {
        paths.push(format!("{review}/rounds/{number}"));
    }
    for id in rows(&server.all(&format!("/findings?review={name}")), "id") {
        paths.push(format!("/findings/{id}"));
    }
    let mut answers = Vec::new();
    for path in paths {
        let mut answer = server.get(&path);
        // These are about other reviews, which `as_of` does not rewind, and so leaves out.
        if path.starts_with("/findings/") {
            answer["precedents"] = json!([]);
            answer["regression"] = json!(false);
        }
        answers.push((path, answer));
    }
    answers
}

fn as_of_gives_every_earlier_answer_again(database: Database) {
    let server = database.serve();
    server.configure(json!({"risk_patterns": "part1"}));
    for seed in 0..6 {
        let name = seed.to_string();
        let mut random = Rng::with_seed(seed);
        let mut snapshots = Vec::new();
        for _ in 0..20 {
            write_anything(&server, &name, &mut random);
            let time = event_times(&server, &name).pop().unwrap();
            snapshots.push((time, every_answer(&server, &name)));
        }
        for (time, answers) in snapshots {
            for (path, then) in answers {
                assert_eq!(server.get(&format!("{path}?as_of={time}")), then, "seed {seed}");
            }
        }
    }
}

fn as_of_reads_the_events_of_the_first_release(database: Database) {
    database.load_release("0.1.0");
    let server = database.serve().bearing(&database.token("--name now --role read"));

    // In review 2, the round was declared first, and its diff was stored next.
    let times = event_times(&server, "2");
    let round_at =
        |time: &str| server.get(&format!("/projects/shop/reviews/2/rounds/1?as_of={time}"));
    assert_eq!(row(&round_at(&times[0]), "mode has_diff"), "all false");
    assert_eq!(row(&round_at(&times[1]), "mode has_diff"), "all true");

    // In review 1, two agents reported the injection in round 1, and declared it fixed in round 2.
    let times = event_times(&server, "1");
    let id = text(&server.get("/findings?review=1&q=injection")["items"][0]["id"]);
    let history_at =
        |time: &str| rows(&server.get(&format!("/findings/{id}?as_of={time}"))["history"], "type");
    assert_eq!(history_at(&times[0]), ["reported", "opened"]);
    // Once the first had declared it, only the milder report of the second stood.
    assert_eq!(
        history_at(&times[4]),
        ["reported", "opened", "reported", "declared", "fixed", "severity_changed"]
    );
}
