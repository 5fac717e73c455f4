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

/// Two reports in a review of their own. The first comes from agent `a`.
struct Pair {
    name: &'static str,
    first: Value,
    /// Another agent joins the first round, and agent `a` opens the next one.
    second_agent: &'static str,
    second: Value,
    /// How the second report joins the first, or "null" if they stay apart.
    matched_by: &'static str,
}

fn pairs() -> [Pair; 11] {
    let in_user_go = |line, words| finding("high", "bug", "src/user.go", line, words);
    let unrelated =
        with(injection(), json!({"description": "Discounts are rounded twice, losing a cent."}));
    [
        Pair {
            name: "reworded",
            first: injection(),
            second_agent: "b",
            second: injection_reworded(),
            matched_by: "text",
        },
        Pair {
            name: "an equal key in one round",
            first: injection(),
            second_agent: "b",
            second: unrelated.clone(),
            matched_by: "key",
        },
        Pair {
            name: "an equal key in the next round",
            first: injection(),
            second_agent: "a",
            second: unrelated.clone(),
            matched_by: "null",
        },
        Pair {
            name: "an equal key at line 0",
            first: with(injection(), json!({"line": 0})),
            second_agent: "b",
            second: with(unrelated.clone(), json!({"line": 0})),
            matched_by: "null",
        },
        Pair {
            name: "next to each other",
            first: injection(),
            second_agent: "b",
            second: with(unrelated, json!({"line": 43})),
            matched_by: "null",
        },
        Pair {
            name: "another spelling of the path",
            first: injection(),
            second_agent: "b",
            second: with(injection_reworded(), json!({"file": "orders.py"})),
            matched_by: "text",
        },
        Pair {
            name: "the same words in another file",
            first: injection(),
            second_agent: "b",
            second: with(injection(), json!({"file": "src/users.py"})),
            matched_by: "null",
        },
        Pair {
            name: "a reused id",
            first: with(injection(), json!({"id": "S1"})),
            second_agent: "a",
            second: with(leak(), json!({"id": "S1"})),
            matched_by: "null",
        },
        Pair {
            name: "Chinese",
            first: in_user_go(10, "用户输入未经校验直接拼接到SQL语句中，存在注入风险"),
            second_agent: "b",
            second: in_user_go(12, "SQL语句直接拼接用户输入，可能导致注入"),
            matched_by: "text",
        },
        Pair {
            name: "other Chinese",
            first: in_user_go(10, "用户输入未经校验直接拼接到SQL语句中"),
            second_agent: "b",
            second: in_user_go(12, "文件句柄没有关闭，造成资源泄漏"),
            matched_by: "null",
        },
        Pair {
            name: "Korean",
            first: in_user_go(10, "사용자 입력이 검증 없이 쿼리에 삽입됩니다"),
            second_agent: "b",
            second: in_user_go(12, "쿼리에 사용자 입력을 검증하지 않고 삽입함"),
            matched_by: "text",
        },
    ]
}

fn pairs_join_or_stay_apart(database: Database) {
    let server = database.serve();
    for (number, pair) in pairs().into_iter().enumerate() {
        let review_name = number.to_string();
        server.submit_to(&review_name, "agent=a", review([pair.first]));
        let query = format!("agent={}", pair.second_agent);
        let answer = server.submit_to(&review_name, &query, review([pair.second]));

        let occurrence = &answer["result"]["occurrences"][0];
        assert_eq!(text(&occurrence["matched_by"]), pair.matched_by, "{}", pair.name);
        let has_score = occurrence["match_score"].as_f64().is_some_and(|score| score > 0.0);
        assert_eq!(has_score, pair.matched_by != "null", "{}", pair.name);
    }

    // Two like entries of one result stay apart.
    let answer = server.submit_to("own", "agent=a", review([injection(), injection_reworded()]));
    assert_eq!(rows(&answer["result"]["occurrences"], "matched_by"), ["null", "null"]);
}

fn the_same_findings_again_close_and_create_nothing(database: Database) {
    let server = database.serve();
    let document = review((0..34).map(distinct));
    let ids = finding_ids(&server.submit("agent=a", &document));
    for round in 1..=2 {
        // Indented JSON has other bytes, so it is not taken for a retry.
        let again = server.submit(&format!("agent=a&round={round}"), format!("{document:#}"));
        assert_eq!(finding_ids(&again), ids);
    }
    assert_eq!(rows(&server.round(2)["findings"], "change"), ["persisting"; 34]);
    assert_eq!(server.round(2)["converged"], true);
}

/// Reports the same leak on two lines, and gives the ids of the findings.
fn report_leaks(server: &Server, lines: [u32; 2]) -> Vec<String> {
    let findings = lines.map(|line| with(leak(), json!({"line": line})));
    finding_ids(&server.submit("agent=a", review(findings)))
}

fn repeats_of_one_text_keep_their_ids_when_they_move(database: Database) {
    let server = database.serve();
    let ids = report_leaks(&server, [10, 50]);
    assert_ne!(ids[0], ids[1]);
    assert_eq!(report_leaks(&server, [50, 90]), ids);
    assert_eq!(report_leaks(&server, [95, 55]), [ids[1].as_str(), ids[0].as_str()]);
}

fn a_rename_is_followed(database: Database) {
    let server = database.serve();
    let race_in_orders = with(race(), json!({"file": "src/orders.py"}));
    let ids = finding_ids(&server.submit("agent=a", review([injection(), race_in_orders])));

    let diff = "diff --git a/src/orders.py b/shop/cart.py\n\
        similarity index 100%\n\
        rename from src/orders.py\n\
        rename to shop/cart.py\n";
    server.call("PUT", &format!("{R}/rounds/2/diff"), diff).expect(200, "");

    let moved_injection = with(injection(), json!({"file": "shop/cart.py"}));
    assert_eq!(server.report("agent=a&round=2", review([moved_injection])), ids[0]);
    assert_eq!(
        rows(&server.round(2)["findings"], "file change"),
        ["shop/cart.py persisting", "shop/cart.py absent"]
    );
}

fn a_quoted_id_joins(database: Database) {
    let server = database.serve();
    let id = server.report("agent=a", review([injection()]));
    let answer = server.submit("agent=b", review([with(typo(), json!({"id": id}))]));
    let occurrence = &answer["result"]["occurrences"][0];
    assert_eq!(row(occurrence, "finding_id matched_by"), format!("{id} id"));

    // An id that is only mentioned in the text does not join.
    server.triage(&id, "dismissed");
    let mention = with(leak(), json!({"title": format!("Unlike {id}, this one is real")}));
    assert_ne!(server.report("agent=c", review([mention])), id);
}
