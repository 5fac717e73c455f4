//! Seeded reviews, spread over two years. Each has one to three rounds, in which five agents report
//! 20 findings each. About a quarter of those repeat an earlier finding in other words.
//!
//! A review's number is its seed. Drawing random numbers in another order changes the workload, and
//! the figures can then no longer be compared with the published ones.

use chrono::{DateTime, TimeDelta, Utc};
use fastrand::Rng;
use serde::Serialize;

pub const FINDINGS_PER_RESULT: usize = 20;
/// This is an average, as the number of rounds cycles through 1, 2 and 3.
pub const FINDINGS_PER_REVIEW: u64 = 200;
pub const PROJECT: &str = "bench";
pub const AGENTS: [&str; 5] = ["security", "correctness", "performance", "clarity", "testing"];

const CATEGORIES: [&str; 8] =
    ["security", "logic", "performance", "clarity", "testing", "types", "docs", "errors"];
/// A severity is listed more than once to make it more likely.
const SEVERITIES: [&str; 10] =
    ["critical", "high", "high", "medium", "medium", "medium", "low", "low", "low", "info"];
const VOCABULARY_SIZE: f64 = 20_000.0;
const FILES_IN_PROJECT: usize = 4_000;
const FILES_PER_FOLDER: usize = 25;
pub const FILES_PER_REVIEW: usize = 12;
const FIXES_PER_RESULT: usize = 8;
const MINUTES_BETWEEN_ROUNDS: i64 = 700;

#[derive(Clone, Serialize)]
pub struct Finding {
    pub id: String,
    pub severity: &'static str,
    pub category: &'static str,
    pub file: String,
    pub line: u32,
    pub description: String,
}

/// What an agent sends.
#[derive(Serialize)]
pub struct Document {
    verdict: &'static str,
    pub findings: Vec<Finding>,
    fixed: Vec<String>,
}

/// A document, and the parameters with which it is posted.
pub struct Post {
    pub review: u64,
    pub round: u64,
    pub agent: &'static str,
    pub at: DateTime<Utc>,
    pub document: Document,
}

/// The results of one review, in the order in which they are posted.
pub fn review(number: u64, now: DateTime<Utc>) -> Vec<Post> {
    let mut random = Rng::with_seed(number);
    let opened_at = now - age(number, &mut random);
    let mut files = Vec::new();
    for _ in 0..FILES_PER_REVIEW {
        files.push(file(random.usize(..FILES_IN_PROJECT)));
    }

    let round_count = 1 + number % 3;
    let mut known_findings = Vec::new();
    let mut posts = Vec::new();
    for round in 1..=round_count {
        for (turn, agent) in AGENTS.into_iter().enumerate() {
            let findings = findings_of_one_result(round, &files, &mut known_findings, &mut random);
            let document =
                Document { verdict: "CHANGES_NEEDED", findings, fixed: fixed_ids(round) };
            let minutes = (round as i64 - 1) * MINUTES_BETWEEN_ROUNDS + turn as i64;
            let at = opened_at + TimeDelta::minutes(minutes);
            posts.push(Post { review: number, round, agent, at, document });
        }
    }
    posts
}

/// Each block of 500 reviews sweeps the two years, so that every size of database spans them.
fn age(review_number: u64, random: &mut Rng) -> TimeDelta {
    let later_reviews_in_block = 499 - review_number as i64 % 500;
    TimeDelta::minutes(3_000 + later_reviews_in_block * 2_096 + random.i64(0..2_000))
}

/// Rewords five or six of the review's known findings, and fills the result up with new ones, which
/// become known in their turn.
fn findings_of_one_result(
    round: u64,
    files: &[String],
    known_findings: &mut Vec<Finding>,
    random: &mut Rng,
) -> Vec<Finding> {
    // The count is drawn from a copy, which leaves the generator where it is.
    let repeat_count = 5 + random.clone().usize(..2);
    let mut repeated = random.choose_multiple(known_findings.iter().cloned(), repeat_count);
    for finding in &mut repeated {
        reword(finding, random);
    }

    let mut findings = Vec::new();
    for _ in repeated.len()..FINDINGS_PER_RESULT {
        findings.push(new_finding(files, random));
    }
    known_findings.extend_from_slice(&findings);

    findings.append(&mut repeated);
    for (index, finding) in findings.iter_mut().enumerate() {
        finding.id = local_id(round, index + 1);
    }
    findings
}

/// After the first round, each agent declares the first few findings of its last result fixed.
fn fixed_ids(round: u64) -> Vec<String> {
    if round == 1 {
        return Vec::new();
    }
    (1..=FIXES_PER_RESULT).map(|position| local_id(round - 1, position)).collect()
}

/// The id that an agent gives to the finding at a position of its result, counted from 1.
fn local_id(round: u64, position: usize) -> String {
    format!("F{round}{position:02}")
}

/// A finding that has no id yet.
fn new_finding(files: &[String], random: &mut Rng) -> Finding {
    Finding {
        id: String::new(),
        severity: SEVERITIES[random.usize(..SEVERITIES.len())],
        category: CATEGORIES[random.usize(..CATEGORIES.len())],
        file: files[random.usize(..files.len())].clone(),
        line: random.u32(1..900),
        description: random_description(random),
    }
}

/// Replaces three words in ten, and moves the finding down by up to three lines.
fn reword(finding: &mut Finding, random: &mut Rng) {
    let mut words = Vec::new();
    for word in finding.description.split(' ') {
        if random.u8(..10) < 3 {
            words.push(random_word(random));
        } else {
            words.push(word.to_owned());
        }
    }
    finding.description = words.join(" ");
    finding.line += random.u32(..4);
}

/// An identifier and some 300 bytes of words, of which a quarter are "the".
pub fn random_description(random: &mut Rng) -> String {
    let mut text = format!("`{}_{}`", random_word(random), random_word(random));
    while text.len() < 300 {
        text.push(' ');
        if random.u8(..4) == 0 {
            text.push_str("the");
        } else {
            text.push_str(&random_word(random));
        }
    }
    text
}

/// Draws a word by Zipf's law, as in real text.
fn random_word(random: &mut Rng) -> String {
    let rank = VOCABULARY_SIZE.powf(random.f64());
    word(rank as usize)
}

/// The word of a rank. Word 1 is in nearly every finding, and word 5,000 in few.
pub fn word(rank: usize) -> String {
    const CONSONANTS: &[u8] = b"bcdfghklmnprstvz";
    const VOWELS: &[u8] = b"aeiou";
    const SYLLABLES: usize = CONSONANTS.len() * VOWELS.len();

    // Each syllable is one digit of the number. The offset gives every word at least two.
    let mut number = rank + SYLLABLES;
    let mut word = String::new();
    while number > 0 {
        let syllable = number % SYLLABLES;
        word.push(char::from(CONSONANTS[syllable % CONSONANTS.len()]));
        word.push(char::from(VOWELS[syllable / CONSONANTS.len()]));
        number /= SYLLABLES;
    }
    word.push('k');
    word
}

/// The path of the project's file of this number.
pub fn file(number: usize) -> String {
    format!("src/{}/{}.rs", word(number / FILES_PER_FOLDER), word(number))
}
