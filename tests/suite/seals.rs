//! Seals are as `docs/audit.md` describes them, and they survive changes to the schema and the code.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::*;

on_both!(
    anyone_can_recompute_a_seal_of_either_version,
    a_new_column_leaves_every_seal_valid,
    a_row_is_sealed_as_it_was_read,
);

const IDS_PER_REVIEW: i64 = 1 << 24;

fn encode(cell: &Cell) -> Vec<u8> {
    let (tag, bytes) = match cell {
        Cell::Null => (0, Vec::new()),
        Cell::Integer(number) => (1, number.to_be_bytes().to_vec()),
        Cell::Real(number) => (2, number.to_be_bytes().to_vec()),
        Cell::Text(text) => (3, text.as_bytes().to_vec()),
        Cell::Bytes(bytes) => (4, bytes.clone()),
    };
    [vec![tag], (bytes.len() as u32).to_be_bytes().to_vec(), bytes].concat()
}

fn encode_text(text: &str) -> Vec<u8> {
    encode(&Cell::Text(text.into()))
}

/// This follows the manual, and shares no code with the product.
fn seal(salt: &str, table: &str, row: &StoredRow) -> String {
    let mut input = Vec::new();
    if row.get("seal_version") == Some(&Cell::Integer(2)) {
        input.extend(encode_text(salt));
        input.extend(encode_text(table));
        let by_name: BTreeMap<_, _> = row.0.iter().cloned().collect();
        for (name, cell) in by_name {
            if cell != Cell::Null {
                input.extend(encode_text(&name));
                input.extend(encode(&cell));
            }
        }
    } else {
        input.extend(salt.as_bytes());
        input.extend(table.as_bytes());
        for (_, cell) in row.0.iter().take_while(|(name, _)| name != "seal_version") {
            input.extend(encode(cell));
        }
    }
    hex::encode(&Sha256::digest(input)[..16])
}

/// The project and the review of the chain that seals a row, and the row's position in it.
fn place_of(table: &str, row: &StoredRow) -> ((i64, i64), i64) {
    let id = row.integer("id");
    match table {
        "tokens" => ((0, 0), id),
        "projects" => ((id, 0), 0),
        "reviews" => ((row.integer("project_id"), id), 0),
        _ => ((row.integer("project_id"), row.integer("review_id")), id % IDS_PER_REVIEW),
    }
}

fn chain_of(row: &StoredRow) -> (i64, i64) {
    (row.integer("project_id"), row.integer("review_id"))
}

fn anyone_can_recompute_a_seal_of_either_version(database: Database) {
    database.load_release("0.1.0");
    let server = database.serve().bearing(&database.token("--name now --role admin"));
    server.submit("agent=later&cost_usd=0.1", review([injection(), typo()]));

    let chains = database.select("SELECT * FROM chains");
    let record = database.record();
    let mut versions_seen = BTreeMap::new();
    for table in SEALED_TABLES {
        for row in &record[table] {
            let (chain, position) = place_of(table, row);
            let salt = chains.iter().find(|row| chain_of(row) == chain).unwrap().text("salt");
            let mut last_seal = Value::Null;
            for event in record["events"].iter().filter(|event| chain_of(event) == chain) {
                let body: Value = serde_json::from_str(&event.hashed_text()).unwrap();
                if let Some(seal) = body["seals"][table].get(position.to_string()) {
                    last_seal = seal.clone();
                }
            }
            assert_eq!(last_seal, seal(salt, table, row), "{table}: {row:?}");
            *versions_seen.entry(format!("{:?}", row.get("seal_version"))).or_insert(0) += 1;
        }
    }
    assert_eq!(versions_seen.len(), 2, "{versions_seen:?}");
}

fn a_new_column_leaves_every_seal_valid(database: Database) {
    database.load_release("0.1.0");
    let server = database.serve().bearing(&database.token("--name now --role admin"));
    let id = server.report("agent=later", review([typo()]));
    for table in SEALED_TABLES {
        database.execute(&format!("ALTER TABLE {table} ADD COLUMN added INTEGER"));
    }
    database.assert_intact();
    server.triage(&id, "dismissed");
    database.assert_intact();

    // A value in the new column is an alteration, under a seal of either version.
    for rows in ["seal_version IS NULL", "seal_version = 2"] {
        database.execute(&format!("UPDATE occurrences SET added = 1 WHERE {rows}"));
        database.command("verify").expect(1, "of occurrences");
        database.execute("UPDATE occurrences SET added = NULL");
    }
}

/// Settings that another release stored are spelled in another way than this one would spell them.
fn a_row_is_sealed_as_it_was_read(database: Database) {
    let server = database.serve();
    server.configure(json!({}));
    database.execute(r#"UPDATE projects SET settings = replace(settings, ',"', ', "')"#);

    // Make it so that the project's only event had sealed that spelling.
    let salt = database.select("SELECT salt FROM chains").remove(0);
    let project = database.select("SELECT * FROM projects").remove(0);
    let event = database.select("SELECT * FROM events").remove(0);
    let mut body: Value = serde_json::from_str(event.text("body")).unwrap();
    body["seals"]["projects"]["0"] = seal(salt.text("salt"), "projects", &project).into();
    let hash = hex::encode(Sha256::digest(format!("{}{body}", event.text("prev_hash"))));
    database.execute(&format!(
        "UPDATE events SET body = '{body}', hash = '{hash}'; UPDATE chains SET head = '{hash}'"
    ));
    database.assert_intact();

    server
        .call("POST", "/projects/shop/suppressions", json!({"path": "a", "reason": "deferred"}))
        .json(201);
    database.assert_intact();
}
