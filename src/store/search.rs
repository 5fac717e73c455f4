//! The full-text index: for each finding, the terms of everything that was said about it.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::column::{Column, Kind, Value};
use super::connection::Connection;
use super::sql::{Sql, sql};
use super::tables::{Owner, Record};
use crate::error::Result;
use crate::ledger::Ledger;
use crate::model::{Finding, Seq};
use crate::text::terms;

/// SQLite's index takes entries in batches, which costs far less. Until then, searches read them one by one.
const MOST_UNINDEXED: i64 = 2_000;

/// Each finding's terms, joined by spaces.
#[derive(Default)]
pub struct Entries(BTreeMap<i64, String>);

/// A term that no text yields, as words and numbers are split apart. It finds the few findings of a rare agent.
pub fn agent_term(agent: &str) -> String {
    format!("0agent{}", &crate::audit::sha256(agent.as_bytes())[..12])
}

/// The distinct terms, joined by spaces.
fn terms_of(ledger: &Ledger, finding: Seq, members: impl Iterator<Item = Seq>) -> String {
    let mut all = String::with_capacity(1_024);
    let mut add = |text: &str| terms::each(text, |term, _| all.extend([term, " "]));
    let file = &ledger.findings[finding].file;
    add(file);
    for entry in members.map(|at| &ledger.occurrences[at].entry) {
        let texts =
            [&entry.title, &entry.description, &entry.suggestion, &entry.category].into_iter();
        texts.chain(Some(&entry.file).filter(|&own| own != file)).for_each(|text| add(text));
    }
    ledger.findings[finding].agents.iter().for_each(|agent| all.extend([&agent_term(agent), " "]));
    let mut seen = FxHashSet::with_capacity_and_hasher(all.len() / 6, Default::default());
    all.split_ascii_whitespace().filter(|term| seen.insert(*term)).collect::<Vec<_>>().join(" ")
}

impl Entries {
    /// Notes the findings whose words a write changed.
    pub fn update(&mut self, owner: Owner, ledger: &Ledger) {
        let superseded = ledger.results.changes().filter(|(_, _, result)| !result.is_current());
        let dropped =
            superseded.flat_map(|(at, ..)| &ledger.occurrences[ledger.occurrences_of(at)]);
        let changed = ledger
            .occurrences
            .changes()
            .flat_map(|(_, before, after)| before.into_iter().chain([after]));
        let moved = ledger
            .findings
            .changes()
            .filter(|(_, before, after)| before.is_none_or(|before| before.file != after.file));
        let touched = dropped
            .chain(changed)
            .map(|occurrence| occurrence.finding)
            .chain(moved.map(|(at, ..)| at));
        self.add(owner, ledger, touched.collect());
    }

    pub fn add_all(&mut self, owner: Owner, ledger: &Ledger) {
        self.add(owner, ledger, (0..ledger.findings.len()).collect());
    }

    pub fn absorb(&mut self, other: Entries) {
        self.0.extend(other.0);
    }

    fn add(&mut self, owner: Owner, ledger: &Ledger, findings: BTreeSet<Seq>) {
        if findings.is_empty() {
            return;
        }
        let (members, counted) = (ledger.members(), ledger.counted());
        for at in findings {
            let terms =
                terms_of(ledger, at, members[at].iter().copied().filter(|&member| counted[member]));
            self.0.insert(Finding::TABLE.id(owner, at), terms);
        }
    }

    pub fn writes(self, connection: &Connection) -> Vec<Sql> {
        if self.0.is_empty() {
            return Vec::new();
        }
        if connection.is_postgres() {
            let (ids, terms) = self
                .0
                .into_iter()
                .map(|(id, terms)| (id.to_value(), Value::Text(Some(terms))))
                .unzip();
            let upsert =
                sql("INSERT INTO search SELECT id, string_to_array(terms, ' ') FROM unnest(?, ?) AS entry (id, terms)
                 ON CONFLICT (id) DO UPDATE SET terms = excluded.terms WHERE search.terms <> excluded.terms");
            return vec![
                upsert.values([Value::Array(Kind::Int, ids), Value::Array(Kind::Text, terms)]),
            ];
        }
        let replace = sql(
            "REPLACE INTO search (id, terms) SELECT key, ' ' || value || ' ' FROM json_each(?);",
        );
        vec![
            replace
                .bind(&serde_json::to_string(&self.0).expect("numbers and text"))
                .push(&catch_up(MOST_UNINDEXED)),
        ]
    }
}

/// Brings SQLite's index up to date, if it lacks more than so many entries.
fn catch_up(most_behind: i64) -> String {
    let is_behind = format!("up_to + {most_behind} < (SELECT MAX(entry) FROM search)");
    format!(
        "INSERT INTO search_index (rowid, terms) SELECT entry, terms FROM search
         WHERE entry > (SELECT up_to FROM search_indexed WHERE {is_behind});
         UPDATE search_indexed SET up_to = (SELECT MAX(entry) FROM search) WHERE {is_behind}"
    )
}

/// Rids SQLite's index of the entries that have been replaced.
pub async fn rebuild(transaction: &mut Connection) -> Result<()> {
    let clear = "INSERT INTO search_index (search_index) VALUES ('delete-all'); UPDATE search_indexed SET up_to = 0;";
    transaction.run(sql(clear).push(&catch_up(0))).await
}

/// Selects the ids of the findings that have every term.
pub fn matching(connection: &Connection, terms: &[String]) -> Sql {
    if connection.is_postgres() {
        return sql("SELECT id FROM search WHERE terms @> string_to_array(?, ' ')")
            .bind(&terms.join(" "));
    }
    sql("SELECT id FROM search WHERE entry IN (")
        .append(indexed(terms))
        .push(") UNION ALL SELECT id FROM search WHERE entry > (SELECT up_to FROM search_indexed)")
        .append(has_all(terms))
}

/// For SQLite: about one row for each match, and quick to count.
pub fn indexed(terms: &[String]) -> Sql {
    let quoted: String = terms.iter().map(|term| format!("\"{term}\" ")).collect();
    sql("SELECT rowid FROM search_index WHERE search_index MATCH ?").bind(&quoted)
}

/// For SQLite: whether the finding `f` has every term, without listing all that do.
pub fn matches_finding(terms: &[String]) -> Sql {
    sql("(SELECT TRUE FROM search WHERE search.id = f.id").append(has_all(terms)).push(")")
}

fn has_all(terms: &[String]) -> Sql {
    terms.iter().fold(Sql::default(), |all, term| {
        all.and("instr(terms, ?) > 0", Some(&format!(" {term} ")))
    })
}
