//! Which reports are one finding.

use serde_json::{Value, json};

use crate::support::*;

on_both!(
    pairs_join_or_stay_apart,
    the_same_findings_again_close_and_create_nothing,
    repeats_of_one_text_keep_their_ids_when_they_move,
    a_rename_is_followed,
    a_quoted_id_joins,
);

fn pairs_join_or_stay_apart(database: Database) {
    let server = database.serve();
    let said = |line, words| finding("high", "bug", "src/user.go", line, words);
    let changed = |changes| with(injection(), changes);
    let unrelated = changed(json!({"description": "Discounts are rounded twice, losing a cent."}));
    let with_id = |finding| with(finding, json!({"id": "S1"}));
    let whole_file = |finding| with(finding, json!({"line": 0}));
    let cases: [(&str, Value, &str, Value, &str); 11] = [
        ("reworded", injection(), "agent=b", injection_reworded(), "text"),
        ("an equal key in one round", injection(), "agent=b", unrelated.clone(), "key"),
        ("an equal key in the next round", injection(), "agent=a", unrelated.clone(), "null"),
        (
            "an equal key at line 0",
            whole_file(injection()),
            "agent=b",
            whole_file(unrelated.clone()),
            "null",
        ),
        (
            "next to each other",
            injection(),
            "agent=b",
            with(unrelated.clone(), json!({"line": 43})),
            "null",
        ),
        (
            "another spelling of the path",
            injection(),
            "agent=b",
            with(injection_reworded(), json!({"file": "orders.py"})),
            "text",
        ),
        (
            "the same words in another file",
            injection(),
            "agent=b",
            changed(json!({"file": "src/users.py"})),
            "null",
        ),
        ("a reused id", with_id(injection()), "agent=a", with_id(leak()), "null"),
        (
            "Chinese",
            said(10, "用户输入未经校验直接拼接到SQL语句中，存在注入风险"),
            "agent=b",
            said(12, "SQL语句直接拼接用户输入，可能导致注入"),
            "text",
        ),
        (
            "other Chinese",
            said(10, "用户输入未经校验直接拼接到SQL语句中"),
            "agent=b",
            said(12, "文件句柄没有关闭，造成资源泄漏"),
            "null",
        ),
        (
            "Korean",
            said(10, "사용자 입력이 검증 없이 쿼리에 삽입됩니다"),
            "agent=b",
            said(12, "쿼리에 사용자 입력을 검증하지 않고 삽입함"),
            "text",
        ),
    ];
    for (number, (case, first, query, second, expected)) in cases.into_iter().enumerate() {
        server.submit_to(&number.to_string(), "agent=a", review([first]));
        let occurrence = &server.submit_to(&number.to_string(), query, review([second]))["result"]
            ["occurrences"][0];
        assert_eq!(text(&occurrence["matched_by"]), expected, "{case}");
        assert_eq!(
            occurrence["match_score"].as_f64().is_some_and(|score| score > 0.0),
            expected != "null",
            "{case}"
        );
    }
    let within_one =
        server.submit_to("own", "agent=a", review([injection(), injection_reworded()]));
    assert_eq!(rows(&within_one["result"]["occurrences"], "matched_by"), ["null", "null"]);
}

fn the_same_findings_again_close_and_create_nothing(database: Database) {
    let (server, document) = (database.serve(), review((0..34).map(distinct)));
    let ids = rows(&server.submit("agent=a", &document)["result"]["occurrences"], "finding_id");
    for round in 1..=2 {
        let again = server.submit(&format!("agent=a&round={round}"), format!("{document:#}"));
        assert_eq!(rows(&again["result"]["occurrences"], "finding_id"), ids);
    }
    assert_eq!(rows(&server.round(2)["findings"], "change"), ["persisting"; 34]);
    assert_eq!(server.round(2)["converged"], true);
}

fn repeats_of_one_text_keep_their_ids_when_they_move(database: Database) {
    let server = database.serve();
    let ids_at = |lines: [u32; 2]| {
        let answer =
            server.submit("agent=a", review(lines.map(|line| with(leak(), json!({"line": line})))));
        rows(&answer["result"]["occurrences"], "finding_id")
    };
    let ids = ids_at([10, 50]);
    assert_ne!(ids[0], ids[1]);
    assert_eq!(ids_at([50, 90]), ids);
    assert_eq!(ids_at([95, 55]), [&*ids[1], &ids[0]]);
}

fn a_rename_is_followed(database: Database) {
    let server = database.serve();
    let ids = rows(
        &server.submit(
            "agent=a",
            review([injection(), with(race(), json!({"file": "src/orders.py"}))]),
        )["result"]["occurrences"],
        "finding_id",
    );
    let diff = "diff --git a/src/orders.py b/shop/cart.py\nsimilarity index 100%\nrename from src/orders.py\nrename to shop/cart.py\n";
    server.call("PUT", &format!("{R}/rounds/2/diff"), diff).expect(200, "");
    assert_eq!(
        server.report(
            "agent=a&round=2",
            review([with(injection(), json!({"file": "shop/cart.py"}))])
        ),
        ids[0]
    );
    assert_eq!(
        rows(&server.round(2)["findings"], "file change"),
        ["shop/cart.py persisting", "shop/cart.py absent"]
    );
}

fn a_quoted_id_joins(database: Database) {
    let server = database.serve();
    let id = server.report("agent=a", review([injection()]));
    let answer = server.submit("agent=b", review([with(typo(), json!({"id": id}))]));
    assert_eq!(
        row(&answer["result"]["occurrences"][0], "finding_id matched_by"),
        format!("{id} id")
    );
    server.triage(&id, "dismissed");
    let mention = with(leak(), json!({"title": format!("Unlike {id}, this one is real")}));
    assert_ne!(server.report("agent=c", review([mention])), id);
}
