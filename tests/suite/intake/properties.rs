use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use reviewdb::model::{Validation, Verdict};
use serde_json::{Value, json};

use super::{gist, read_as};
use crate::support::{injection, leak, panel, saying};

const MODES: [Validation; 3] = [Validation::Strict, Validation::Standard, Validation::Salvage];

fn word(words: &'static str) -> impl Strategy<Value = String> {
    select(words.split('|').collect::<Vec<_>>()).prop_map(str::to_owned)
}

fn path() -> impl Strategy<Value = String> {
    let pieces = "..|.|/|\\|a|é|e\u{301}|C:|~| |file://|%2e%2e|%2F|\0|\n|:12|.rs|`";
    prop::collection::vec(word(pieces), 0..8).prop_map(|pieces| pieces.concat())
}

fn document() -> impl Strategy<Value = Value> {
    let keys = "findings|issues|verdict|severity|file|line|lines|location|title|id|status|result|runs|version|results|message|\
        diagnostics|type|critical|previous|S1|fixed||range|start|error|content|timestamp|confidence|round|extra|body";
    let texts = "high|BLOCK|S1 is fixed|a.rs:3|[]|{\"findings\":[|result|2.1.0||é😀\0|(|no|P1: x|-|```|**[nit]** x|Severity:";
    let leaf = prop_oneof![
        word(texts).prop_map(Value::from),
        path().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<Option<bool>>().prop_map(Value::from),
    ];
    leaf.prop_recursive(5, 48, 6, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((word(keys), inner), 0..6).prop_map(Value::from_iter),
        ]
    })
}

fn assert_safe(body: &[u8]) {
    for entry in
        MODES.into_iter().flat_map(|mode| read_as(mode, body)).flat_map(|reading| reading.entries)
    {
        let file = &entry.file;
        let is_relative =
            !file.starts_with('/') && !file.starts_with("C:/") && !file.contains(['\\', '\0']);
        assert!(
            is_relative
                && file.split('/').all(|segment| segment != "..")
                && unicode_normalization::is_nfc(file),
            "{file:?}"
        );
        assert!(
            entry.line <= entry.end_line
                && !format!("{}{}", entry.title, entry.description).contains('\0')
        );
    }
}

proptest! {
    #![proptest_config(Config { cases: 1_500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_document_panics_or_gives_an_unsafe_path(document in document()) {
        assert_safe(document.to_string().as_bytes());
    }

    #[test]
    fn no_damage_panics(edits in prop::collection::vec((any::<usize>(), any::<u8>()), 1..6)) {
        let mut body = format!("Here:\n```json\n{:#}\n```", panel()).into_bytes();
        for (at, byte) in edits {
            let at = at % body.len();
            body[at] = byte;
        }
        assert_safe(&body);
    }

    #[test]
    fn a_served_path_is_relative(file in path()) {
        assert_safe(json!([{"severity": "low", "title": "x", "file": file}]).to_string().as_bytes());
        let location = json!({"physicalLocation": {"artifactLocation": {"uri": file}}});
        assert_safe(json!({"version": "2.1.0", "runs": [{"results": [{"locations": [location]}]}]}).to_string().as_bytes());
    }
}

#[test]
fn no_truncation_of_a_rejecting_review_approves() {
    let nested = json!({"checks": [], "plan": {"verdict": "APPROVED", "findings": []}, "findings": [injection()]});
    for document in [panel(), saying("BLOCKING", [leak()]), json!([injection(), leak()]), nested] {
        let message = json!({"type": "item.completed", "item": {"type": "agent_message", "text": document.to_string()}});
        let wrappings = [
            format!("{document:#}"),
            format!("It returns [] or {{}} here.\n```json\n{document}\n```\n"),
            format!("<think>\n[]\n</think>\n{document}"),
            json!({"type": "result", "subtype": "success", "result": format!("```json\n{document}\n```")}).to_string(),
            format!("{{\"type\":\"turn.started\"}}\n{message}\n{{\"type\":\"turn.completed\"}}"),
        ];
        for (whole, mode) in wrappings.iter().flat_map(|whole| MODES.map(|mode| (whole, mode))) {
            for end in 0..=whole.len() {
                let Ok(reading) = read_as(mode, &whole[..end]) else { continue };
                let objects =
                    reading.verdict > Some(Verdict::Approved) || !reading.entries.is_empty();
                assert!(
                    objects || reading.failure.is_some(),
                    "{} => {}",
                    &whole[..end],
                    gist(&reading)
                );
            }
        }
    }
}
