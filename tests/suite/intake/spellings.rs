//! Files as people, shells and models save them.

use reviewdb::model::Validation;

use super::{check, codes, read, read_as};
use crate::support::panel;

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = format!("{:#}", panel()).replace("unquoted", "déjà vu");
    let utf16 = |order: fn(u16) -> [u8; 2], mark: &str| {
        format!("{mark}{clean}").encode_utf16().flat_map(order).collect()
    };
    let text = |text: String| text.into_bytes();
    let saved: [(&str, Vec<u8>); 13] = [
        ("BOM", text(format!("\u{feff}{clean}"))),
        ("UTF-16LE", utf16(u16::to_le_bytes, "\u{feff}")),
        ("UTF-16BE", utf16(u16::to_be_bytes, "\u{feff}")),
        ("Windows-1252", clean.chars().map(|c| c as u8).collect()),
        ("CRLF", text(clean.replace('\n', "\r\n"))),
        (
            "letter case",
            text(
                clean
                    .replace("\"severity\"", "\"Severity\"")
                    .replace("see_verbose", "seeVerbose")
                    .replace("BLOCK", "block"),
            ),
        ),
        (
            "padding",
            text(
                clean
                    .replace("\"run.py\"", "\" run.py \"")
                    .replace("\"CRITICAL\"", "\"CRITICAL \""),
            ),
        ),
        (
            "numbers as strings",
            text(
                clean
                    .replace("262", "\"262\"")
                    .replace(": 2,", ": \"2\",")
                    .replace("true", "\"true\""),
            ),
        ),
        ("trailing commas", text(clean.replace("true", "true,").replace("266", "266,"))),
        (
            "comments",
            text(clean.replace("\"issues\"", "// all of them\n/* in order */ \"issues\"")),
        ),
        ("Python", text(clean.replace('"', "'").replace("true", "True"))),
        ("bare keys", text(clean.replace("\"issues\"", "issues").replace("\"why\"", "why"))),
        ("curly quotes", text(clean.replace("\"BLOCK\"", "“BLOCK”"))),
    ];
    let essence = |body: &[u8]| {
        let reading = read(body);
        (reading.entries, reading.verdict, reading.metadata.round, reading.metadata.at)
    };
    for (how, bytes) in saved {
        assert_eq!(essence(&bytes), essence(clean.as_bytes()), "{how}");
    }
}

#[test]
fn slips_inside_strings_are_mended_and_named() {
    let cases: [(&[u8], &str, &str); 7] = [
        (br#"matches \d+"#, r"matches \d+", "json_repaired"),
        (br#"it\'s"#, "it's", "json_repaired"),
        (b"two\nlines", "two\nlines", "json_repaired"),
        (br#"half \ud83d"#, "half \u{fffd}", "json_repaired"),
        (br#"nul \u0000"#, "nul \u{fffd}", "nul_replaced"),
        (b"caf\xe9", "café", "encoding"),
        (br#"\ud83d\ude00 \t \/ \u00e9"#, "😀 \t / é", ""),
    ];
    for (written, expected, code) in cases {
        let reading = read([br#"[{"severity":"low","title":""#, written, br#""}]"#].concat());
        assert_eq!(
            (reading.entries[0].title.as_str(), codes(&reading).concat()),
            (expected, code.into())
        );
    }
}

#[test]
fn other_slips() {
    check(
        r#"
        [{"severity":"low","title":"x","file":"a.rs","lines":[10-12]}] => -, low a.rs:10
        [{"severity":"low","title":"x","line":None,"score":NaN,"a":Infinity,"b":-Infinity}] => -, low :0
        {"findings":[FINDING],"findings":[]} => -, high a.rs:3
        {"verdict":"BLOCK","findings":[],"verdict":"APPROVED"} => BLOCKING
        {"findings":[⏎{"title":"say "hi twice"}]} => refused: line 2, column 16
        {"findings" []} => refused: line 1, column 13
        {"findings":[FINDING FINDING]} => refused: invalid JSON
        {"findings":[] /* unfinished => refused: truncated
        "#,
    );
}

#[test]
fn dates() {
    let date = |text: &str| {
        let reading =
            read_as(Validation::Standard, format!(r#"{{"findings":[],"timestamp":"{text}"}}"#))
                .unwrap();
        reading.metadata.at.map_or_else(
            || reading.warnings[0].message.clone(),
            |at| at.format("%F %R").to_string(),
        )
    };
    let afternoon = [
        "2026-01-19T20:45:00Z",
        "2026-01-19T21:45:00+01:00",
        "2026-01-19 20:45:00",
        "2026/01/19 20:45",
        "Mon, 19 Jan 2026 20:45:00 GMT",
        "1768855500",
        "1768855500000",
    ];
    afternoon.into_iter().for_each(|text| assert_eq!(date(text), "2026-01-19 20:45", "{text}"));
    for text in
        ["2026-01-19", "January 19, 2026", "19 Jan 2026", "19/01/2026", "01/19/2026", "19.01.2026"]
    {
        assert_eq!(date(text), "2026-01-19 00:00", "{text}");
    }
    assert!(date("01/02/2026").contains("day or the month first"), "{}", date("01/02/2026"));
    assert!(date("soon").contains("\"soon\""));
}
