//! Numbers among a finding's extra fields keep their value.

use serde_json::{Value, json};

use super::{codes, read};
use crate::support::{Database, R, text};

on_both!(extra_numbers_survive_a_restart_and_a_later_write);

fn review_with_score(score: &str) -> String {
    let finding = r#""severity":"high","file":"a.rs","line":3,"title":"The lock leaks""#;
    format!(r#"{{"findings":[{{{finding},"score":{score}}}]}}"#)
}

fn score_as_read(score: &str) -> Value {
    let reading = read(review_with_score(score));
    assert!(codes(&reading).is_empty(), "{score}: {:?}", reading.warnings);
    reading.entries[0].extra["score"].clone()
}

#[test]
fn every_float_is_read_to_its_last_digit() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut floats = vec![4.143139993007742e-25, f64::MAX, f64::MIN_POSITIVE, 5e-324, -0.0];
    for _ in 0..2_000 {
        floats.push(f64::from_bits(random.u64(..)));
    }
    for float in floats.into_iter().filter(|float| float.is_finite()) {
        let as_read = score_as_read(&format!("{float:e}")).as_f64().unwrap();
        assert_eq!(as_read.to_bits(), float.to_bits(), "{float:e}");
    }
}

#[test]
fn an_integer_is_a_number_up_to_64_bits_and_text_beyond() {
    assert_eq!(score_as_read("18446744073709551615"), json!(u64::MAX));
    assert_eq!(score_as_read("-9223372036854775808"), json!(i64::MIN));
    let beyond_any_float = "9".repeat(400);
    for digits in ["18446744073709551616", "-9223372036854775809", &beyond_any_float] {
        assert_eq!(score_as_read(digits), json!(digits));
        assert_eq!(score_as_read(&format!(r#"{{"all":[{digits}]}}"#)), json!({"all": [digits]}));
    }
}

fn extra_numbers_survive_a_restart_and_a_later_write(database: Database) {
    let sent = "[4.143139993007742e-25,9007199254740993,123456789012345678901234567890]";
    let served =
        r#""score":[4.143139993007742e-25,9007199254740993,"123456789012345678901234567890"]"#;
    let server = database.serve();
    let reply = server.call("POST", &format!("{R}/results?agent=ada"), review_with_score(sent));
    let reply = reply.expect(201, served).json(201);
    let finding = text(&reply["result"]["occurrences"][0]["finding_id"]);
    let unrelated = r#"[{"severity":"low","file":"b.md","title":"A word is misspelled"}]"#;
    let other_finding = server.report("agent=bob", unrelated);
    server.stop("TERM");

    let server = database.serve();
    server.call("GET", &format!("/findings/{finding}"), "").expect(200, served);
    // A merge writes the occurrence again, and seals what it replaces.
    let merge = json!({"into": other_finding});
    server.call("POST", &format!("/findings/{finding}/merge"), merge).expect(200, served);
    database.assert_intact();
}
