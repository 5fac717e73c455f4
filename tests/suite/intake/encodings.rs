//! Bytes as real programs save them, and bytes that cannot be read.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use reviewdb::intake::{decode, diff, verbose};
use reviewdb::model::{Validation, Verdict};

use super::{codes, read, read_as};

const BYTE_ORDER_MARK: &str = "\u{feff}";

fn review_titled(title: &str) -> String {
    format!(r#"{{"findings":[{{"severity":"low","title":"{title}"}}],"verdict":"APPROVED"}}"#)
}

fn utf16_little_endian(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn utf16_big_endian(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_be_bytes).collect()
}

fn windows_1252(text: &str) -> Vec<u8> {
    let (bytes, _, has_unmappable) = WINDOWS_1252.encode(text);
    assert!(!has_unmappable, "{text}");
    bytes.into_owned()
}

#[track_caller]
fn assert_never_approves(body: &[u8], words_of_refusal: &str) {
    let refusal = read_as(Validation::Standard, body).unwrap_err();
    assert!(refusal.contains(words_of_refusal), "{refusal}");
    let salvaged = read_as(Validation::Salvage, body).unwrap();
    assert!(salvaged.failure.is_some() || salvaged.verdict > Some(Verdict::Approved));
}

#[test]
fn a_short_file_with_one_special_character_reads_right_in_each_encoding() {
    let titles = ["café", "a – b", "“", "5 €", "don’t", "naïve", "£5", "5 µs", "größer", "wait…"];
    for title in titles {
        let review = review_titled(title);
        let marked = format!("{BYTE_ORDER_MARK}{review}");
        let files = [
            (UTF_8, review.clone().into_bytes(), ""),
            (UTF_8, marked.clone().into_bytes(), "encoding"),
            (UTF_16LE, utf16_little_endian(&marked), "encoding"),
            (UTF_16BE, utf16_big_endian(&marked), "encoding"),
            (WINDOWS_1252, windows_1252(&review), "encoding"),
        ];
        for (encoding, bytes, warning) in files {
            assert_eq!(decode::text(&bytes).encoding, encoding, "{title}");
            let reading = read(&bytes);
            assert_eq!(reading.entries[0].title, title);
            assert_eq!(reading.verdict, Some(Verdict::Approved));
            assert_eq!(codes(&reading).concat(), warning);
        }
    }
}

#[test]
fn every_character_of_windows_1252_reads_right_alone_and_in_a_word() {
    let upper_half: Vec<u8> = (0x80..=0xff).collect();
    let (characters, _) = WINDOWS_1252.decode_without_bom_handling(&upper_half);
    for character in characters.chars().filter(|character| !character.is_control()) {
        for text in [format!("{character}"), format!("The ab{character}cd is wrong.")] {
            assert_eq!(decode::text(&windows_1252(&text)).text, text);
        }
    }
}

#[test]
fn one_special_character_counts_at_the_end_of_a_long_file() {
    let text = format!("{}café", "plain ".repeat(100_000));
    assert!(decode::text(&windows_1252(&text)).text == text);
}

#[test]
fn an_invalid_byte_after_a_utf8_mark_becomes_a_replacement_character() {
    let body =
        [BYTE_ORDER_MARK.as_bytes(), b"[{\"severity\":\"low\",\"title\":\"\xc3\xa9 \xff\"}]"];
    let reading = read(body.concat());
    assert_eq!(reading.entries[0].title, "é \u{fffd}");
    assert!(reading.warnings[0].message.contains("invalid bytes"));
}

#[test]
fn utf16_without_a_mark_is_refused_with_the_cause() {
    let review = review_titled("café");
    let fenced = format!("Here it is:\n```json\n{review}\n```\n");
    // In big-endian order, these two characters are the bytes of "[]`" and one more.
    let holds_empty_list = "Rejected.\n孝悌";
    for text in [&review, &fenced, "[]", holds_empty_list] {
        assert_never_approves(&utf16_little_endian(text), "byte order mark");
        assert_never_approves(&utf16_big_endian(text), "byte order mark");
    }
}

#[test]
fn a_rejection_that_was_appended_in_utf16_is_not_lost() {
    let appended = utf16_little_endian(r#"{"verdict":"BLOCK"}"#);
    assert_never_approves(&[b"[]\n", appended.as_slice()].concat(), "byte order mark");
}

#[test]
fn a_stray_nul_or_padding_is_no_cause_to_refuse_a_file() {
    let body = format!("Here\0 it is.\n{}\n\0\0\0", review_titled("x"));
    assert_eq!(read(body).verdict, Some(Verdict::Approved));
}

#[test]
fn a_diff_and_verbose_markdown_need_the_mark_too() {
    let patch = "--- a/é.rs\n+++ b/é.rs\n@@ -1 +1 @@\n-a\n+b\n";
    for encode in [utf16_little_endian, utf16_big_endian] {
        let marked = encode(&format!("{BYTE_ORDER_MARK}{patch}"));
        assert_eq!(diff::read(&marked).unwrap().files[0].path, "é.rs");
        assert_eq!(verbose::read(&marked).unwrap(), patch);

        let unmarked = encode(patch);
        assert!(diff::read(&unmarked).unwrap_err().to_string().contains("byte order mark"));
        assert!(verbose::read(&unmarked).unwrap_err().to_string().contains("byte order mark"));
    }
}

#[test]
fn a_rejection_that_one_invalid_byte_garbles_does_not_pass() {
    let rejections = [
        r#"{"findings":[],"verdict":"can’t approve"}"#,
        r#"{"findings":[],"status":"不通过"}"#,
        r#"{"findings":[],"security_verdict":"不通过"}"#,
        "Verdict: 不通过\n```json\n[]\n```",
    ];
    for rejection in rejections {
        assert_eq!(read(rejection).verdict, Some(Verdict::ChangesNeeded));
        assert_never_approves(&[rejection.as_bytes(), b"\n\xff"].concat(), "save it as UTF-8");
    }
}

#[test]
fn a_verdict_with_a_dash_reads_right_in_windows_1252() {
    let body = windows_1252(r#"{"findings":[],"verdict":"Approved – no issues"}"#);
    assert_eq!(read(body).verdict, Some(Verdict::Approved));
}
