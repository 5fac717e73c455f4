//! The full-text index: for each finding, the terms of everything that was said about it.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::column::{Column, Kind, Value};
use super::rows;
use super::sql::{Connection, Sql, sql};
use super::tables::{Owner, Record, SPAN};
use crate::error::Result;
use crate::ledger::Ledger;
use crate::model::{Finding, Seq};
use crate::text::terms;

/// Each finding's terms, joined by spaces, and whether the index holds older ones.
#[derive(Default)]
pub struct Entries(BTreeMap<i64, (String, bool)>);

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
        let texts = [&entry.title, &entry.description, &entry.suggestion, &entry.category].into_iter();
        texts.chain(Some(&entry.file).filter(|&own| own != file)).for_each(|text| add(text));
    }
    ledger.findings[finding].agents.iter().for_each(|agent| all.extend([&agent_term(agent), " "]));
    let mut seen = FxHashSet::with_capacity_and_hasher(all.len() / 6, Default::default());
    all.split_ascii_whitespace().filter(|term| seen.insert(*term)).collect::<Vec<_>>().join(" ")
}

impl Entries {
    /// Notes the findings whose words a write changed.
    pub fn update(&mut self, owner: Owner, ledger: &Ledger) {
        let mut touched = BTreeMap::new();
        let superseded: FxHashSet<_> =
            ledger.results.changes().filter(|(_, _, result)| !result.is_current()).map(|(at, ..)| at).collect();
        let dropped = ledger.occurrences.iter().filter(|occurrence| superseded.contains(&occurrence.result));
        touched.extend(dropped.map(|occurrence| (occurrence.finding, true)));
        for (_, before, after) in ledger.occurrences.changes() {
            touched.extend(before.into_iter().chain([after]).map(|occurrence| (occurrence.finding, true)));
        }
        for (at, before, after) in ledger.findings.changes() {
            if before.is_none_or(|before| before.file != after.file) {
                touched.insert(at, before.is_some());
            }
        }
        self.add(owner, ledger, touched);
    }

    pub fn absorb(&mut self, other: Entries) {
        self.0.extend(other.0);
    }

    /// Notes every finding, for an empty index.
    pub fn add_all(&mut self, owner: Owner, ledger: &Ledger) {
        self.add(owner, ledger, (0..ledger.findings.len()).map(|at| (at, false)).collect());
    }

    fn add(&mut self, owner: Owner, ledger: &Ledger, findings: BTreeMap<Seq, bool>) {
        if findings.is_empty() {
            return;
        }
        let (members, counted) = (ledger.members(), ledger.counted());
        for (at, is_indexed) in findings {
            let all = terms_of(ledger, at, members[at].iter().copied().filter(|&member| counted[member]));
            let entry = self.0.entry(Finding::TABLE.id(owner, at)).or_insert((String::new(), is_indexed));
            entry.0 = all;
        }
    }

    pub async fn write(self, connection: &mut Connection) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let entries =
            self.0.into_iter().map(|(id, (terms, is_indexed))| (id.to_value(), Value::Text(Some(terms)), is_indexed));
        if connection.is_postgres() {
            let (ids, terms) = entries.map(|(id, terms, _)| (id, terms)).unzip();
            let upsert =
                sql("INSERT INTO search SELECT id, string_to_array(terms, ' ') FROM unnest(?, ?) AS entry (id, terms)
                 ON CONFLICT (id) DO UPDATE SET terms = excluded.terms WHERE search.terms <> excluded.terms");
            return connection
                .run(upsert.values([Value::Array(Kind::Int, ids), Value::Array(Kind::Text, terms)]))
                .await;
        }
        let entries: Vec<_> = entries.collect();
        let stale: Vec<_> = entries
            .iter()
            .filter(|entry| entry.2)
            .map(|entry| i64::from_value(entry.0.clone()))
            .collect::<Result<_>>()?;
        if !stale.is_empty() {
            connection
                .run(
                    sql("DELETE FROM search WHERE rowid IN (SELECT value FROM json_each(?))")
                        .bind(&format!("{stale:?}")),
                )
                .await?;
        }
        let rows = entries.into_iter().map(|(id, terms, _)| vec![id, terms]).collect();
        rows::insert(connection, "search", &[("rowid", Kind::Int), ("terms", Kind::Text)], rows, "").await
    }
}

/// Selects the ids of the findings that have every term.
pub fn matching(connection: &Connection, terms: &[String]) -> Sql {
    if connection.is_postgres() {
        return sql("SELECT id FROM search WHERE terms @> string_to_array(?, ' ')").bind(&terms.join(" "));
    }
    sql("SELECT rowid FROM search WHERE search MATCH ?").bind(&all_of(terms))
}

/// As `matching`, within some reviews. For SQLite, which then reads only their part of each term's list.
pub fn matching_within(terms: &[String], reviews: &[i64]) -> Sql {
    let within = format!("search.rowid BETWEEN r.value * {SPAN} AND r.value * {SPAN} + {SPAN} - 1");
    sql(format!("SELECT search.rowid FROM json_each(?) r CROSS JOIN search WHERE search MATCH ? AND {within}"))
        .bind(&format!("{reviews:?}"))
        .bind(&all_of(terms))
}

fn all_of(terms: &[String]) -> String {
    terms.iter().map(|term| format!("\"{term}\" ")).collect()
}
