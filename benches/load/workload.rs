//! Seeded reviews: five agents, 20 findings each, a quarter of them duplicates, one to three rounds, over two years.

use chrono::{DateTime, TimeDelta, Utc};
use fastrand::Rng;
use serde::Serialize;

pub const FINDINGS_A_RESULT: usize = 20;
/// On average, as rounds cycle through 1, 2 and 3.
pub const FINDINGS_A_REVIEW: u64 = 200;
pub const PROJECT: &str = "bench";
pub const AGENTS: [&str; 5] = ["security", "correctness", "performance", "clarity", "testing"];
const CATEGORIES: [&str; 8] =
    ["security", "logic", "performance", "clarity", "testing", "types", "docs", "errors"];
const SEVERITIES: [&str; 10] =
    ["critical", "high", "high", "medium", "medium", "medium", "low", "low", "low", "info"];
const VOCABULARY: f64 = 20_000.0;
const FILES: usize = 4_000;

#[derive(Clone, Serialize)]
pub struct Finding {
    pub id: String,
    pub severity: &'static str,
    pub category: &'static str,
    pub file: String,
    pub line: u32,
    pub description: String,
}

#[derive(Serialize)]
pub struct Document {
    verdict: &'static str,
    pub findings: Vec<Finding>,
    fixed: Vec<String>,
}

pub struct Post {
    pub review: u64,
    pub round: u64,
    pub agent: &'static str,
    pub at: DateTime<Utc>,
    pub document: Document,
}

/// The word of a rank. Word 1 is in nearly every finding, and word 5,000 in few.
pub fn word(mut rank: usize) -> String {
    let mut word = String::new();
    rank += 80;
    while rank > 0 {
        word.extend([b"bcdfghklmnprstvz"[rank % 16] as char, b"aeiou"[rank / 16 % 5] as char]);
        rank /= 80;
    }
    word + "k"
}

/// Zipf's law, as in real text.
fn any_word(random: &mut Rng) -> String {
    word(VOCABULARY.powf(random.f64()) as usize)
}

fn sentence(random: &mut Rng) -> String {
    let mut text = format!("`{}_{}`", any_word(random), any_word(random));
    while text.len() < 300 {
        text.extend([" ", &if random.u8(..4) == 0 { "the".into() } else { any_word(random) }]);
    }
    text
}

pub fn file(number: usize) -> String {
    format!("src/{}/{}.rs", word(number / 25), word(number))
}

pub fn review(number: u64, now: DateTime<Utc>) -> Vec<Post> {
    let mut random = Rng::with_seed(number);
    // Each block of 500 reviews sweeps the two years, so that every size of database spans them.
    let start = now
        - TimeDelta::minutes(3_000 + (499 - number as i64 % 500) * 2_096 + random.i64(0..2_000));
    let files: Vec<_> = (0..12).map(|_| file(random.usize(..FILES))).collect();
    let (mut known, mut posts) = (Vec::<Finding>::new(), Vec::new());
    for round in 1..=1 + number % 3 {
        for (turn, agent) in AGENTS.into_iter().enumerate() {
            let mut repeated =
                random.choose_multiple(known.iter().cloned(), 5 + random.clone().usize(..2));
            repeated.iter_mut().for_each(|finding| reword(finding, &mut random));
            let new = (repeated.len()..FINDINGS_A_RESULT).map(|_| Finding {
                id: String::new(),
                severity: SEVERITIES[random.usize(..SEVERITIES.len())],
                category: CATEGORIES[random.usize(..CATEGORIES.len())],
                file: files[random.usize(..files.len())].clone(),
                line: random.u32(1..900),
                description: sentence(&mut random),
            });
            let mut findings: Vec<_> = new.collect();
            known.extend(findings.iter().cloned());
            findings.append(&mut repeated);
            findings
                .iter_mut()
                .zip(1..)
                .for_each(|(finding, number)| finding.id = format!("F{round}{number:02}"));
            let fixed = (1..=8)
                .filter(|_| round > 1)
                .map(|number| format!("F{}{number:02}", round - 1))
                .collect();
            let at = start + TimeDelta::minutes((round as i64 - 1) * 700 + turn as i64);
            posts.push(Post {
                review: number,
                round,
                agent,
                at,
                document: Document { verdict: "CHANGES_NEEDED", findings, fixed },
            });
        }
    }
    posts
}

fn reword(finding: &mut Finding, random: &mut Rng) {
    let words = finding
        .description
        .split(' ')
        .map(|word| if random.u8(..10) < 3 { any_word(random) } else { word.to_owned() });
    finding.description = words.collect::<Vec<_>>().join(" ");
    finding.line += random.u32(..4);
}
