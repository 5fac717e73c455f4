//! A row that is loaded and stored again is the same row, whatever it holds.

use fastrand::Rng;
use reviewdb::commands::submit::{LoadedDiffs, Submission, attach_verbose, submit};
use reviewdb::commands::{overrides, regroup};
use reviewdb::intake::Reading;
use reviewdb::model::{
    Claim, Confidence, Entry, FindingId, Limits, ResultId, ReviewKey, Severity, Statement, Verdict,
    Word, time,
};
use reviewdb::store::{OpenMode, Store};
use serde_json::{Map, Value};

use crate::support::*;

on_both!(loading_a_row_and_storing_it_gives_the_same_row);

const SEEDS: u64 = 12;

/// Text with what escapes, packing and encodings tend to get wrong.
fn any_text(random: &mut Rng) -> String {
    let pieces = [
        "", " ", "a", "\"", "\\", "'", "\n", "\r\n", "\u{1}", "ÿþ", "e\u{301}", "😀", "007", "null",
    ];
    (0..random.usize(..6)).map(|_| random.choice(pieces).unwrap()).collect()
}

fn any_real(random: &mut Rng) -> f64 {
    let real = f64::from_bits(random.u64(..));
    if real.is_finite() { real } else { 4.143139993007742e-25 }
}

fn maybe<T>(random: &mut Rng, make: impl FnOnce(&mut Rng) -> T) -> Option<T> {
    if random.bool() { Some(make(random)) } else { None }
}

fn any_word<W: Word>(random: &mut Rng) -> W {
    *random.choice(W::ALL).unwrap()
}

fn any_json(random: &mut Rng, depth: u32) -> Value {
    match random.u8(..if depth == 0 { 6 } else { 8 }) {
        0 => Value::Null,
        1 => any_text(random).into(),
        2 => random.i64(..).into(),
        3 => random.u64(..).into(),
        4 | 5 => any_real(random).into(),
        6 => (0..random.usize(..4)).map(|_| any_json(random, depth - 1)).collect(),
        _ => any_object(random, depth - 1).into(),
    }
}

fn any_object(random: &mut Rng, depth: u32) -> Map<String, Value> {
    (0..random.usize(..8)).map(|_| (any_text(random), any_json(random, depth))).collect()
}

/// Each number gives an entry in a file of its own, so that it is a finding of its own.
fn any_entry(random: &mut Rng, number: usize) -> Entry {
    Entry {
        pointer: any_text(random),
        local_id: maybe(random, any_text),
        severity: any_word::<Severity>(random),
        category: any_text(random),
        file: format!("{number}{}", any_text(random)),
        line: random.u32(1..),
        end_line: random.u32(..),
        title: any_text(random).into(),
        description: any_text(random).into(),
        suggestion: any_text(random).into(),
        confidence: maybe(random, any_word::<Confidence>),
        confidence_score: maybe(random, Rng::f64),
        scope: maybe(random, any_text),
        verify: maybe(random, any_text),
        see_verbose: maybe(random, Rng::bool),
        extra: any_object(random, 2).into(),
    }
}

fn any_submission(random: &mut Rng) -> Submission {
    let statement = Statement {
        pointer: any_text(random),
        reference: any_text(random),
        of_round: maybe(random, |random| random.u32(..)),
        claim: any_word::<Claim>(random),
        note: any_text(random),
    };
    let reading = Reading {
        entries: (0..6).map(|number| any_entry(random, number)).collect(),
        statements: vec![statement],
        verdict: maybe(random, any_word::<Verdict>),
        ..Reading::default()
    };
    Submission {
        reading,
        raw: (0..40).map(|_| random.u8(..)).collect(),
        agent: "a".into(),
        part: maybe(random, any_text),
        commit: maybe(random, any_text),
        title: maybe(random, any_text),
        model: maybe(random, any_text),
        duration_ms: maybe(random, |random| random.u64(..1 << 40)),
        cost_usd: maybe(random, |random| any_real(random).abs()),
        at: Some(time::from_micros(random.i64(0..1 << 50))),
        ..Submission::default()
    }
}

async fn open(database: &Database) -> Store {
    Store::open(&database.url, OpenMode::Create, Limits::DEFAULT).await.unwrap()
}

fn key(seed: u64) -> ReviewKey {
    ReviewKey { project: "shop".into(), review: seed.to_string() }
}

/// Edits one field in every occurrence but the first, and in the result and the round.
async fn touch_every_kind_of_row(store: &Store, key: &ReviewKey) {
    for source in (1..6).map(FindingId::from) {
        let merged = store.write(key, "test", move |draft, context| {
            regroup::merge(draft, source, FindingId::from(0), regroup::Keep::Nothing, None, context)
        });
        merged.await.unwrap();
    }
    let explained = store.write(key, "test", |draft, context| {
        attach_verbose(draft, ResultId::from(0), "Because.", context)
    });
    explained.await.unwrap();
    let overridden = store.write(key, "test", |draft, context| {
        overrides::override_verdict(draft, None, Verdict::Approved, "Hotfix", context)
    });
    overridden.await.unwrap();
}

fn loading_a_row_and_storing_it_gives_the_same_row(database: Database) {
    // Each store has a cache of its own, so the second loads every row from the database.
    let writer = wait(open(&database));
    let loader = wait(open(&database));
    for seed in 0..SEEDS {
        let submission = any_submission(&mut Rng::with_seed(seed));
        let key = key(seed);
        let command = writer.write(&key, "test", move |draft, context| {
            submit(draft, &submission, &LoadedDiffs::default(), context)
        });
        let written = wait(command).unwrap().review;
        let loaded = wait(loader.review(&key)).unwrap().review;
        // Equal text also shows equal digits, and the same order of keys in `extra`.
        assert_eq!(format!("{loaded:#?}"), format!("{written:#?}"), "seed {seed}");
    }

    let before = database.record();
    for seed in 0..SEEDS {
        wait(touch_every_kind_of_row(&loader, &key(seed)));
    }
    let after = database.record();
    let edited_columns = [
        ("occurrences", "finding"),
        ("results", "verbose"),
        ("rounds", "overridden outcome held_back_by"),
    ];
    for (table, edited) in edited_columns {
        assert_ne!(before[table], after[table]);
        for (before, after) in before[table].iter().zip(&after[table]) {
            for (column, cell) in &before.0 {
                if !edited.split(' ').any(|name| name == column) {
                    assert_eq!(after.get(column), Some(cell), "{table}.{column}");
                }
            }
        }
    }
    database.assert_intact();
}
