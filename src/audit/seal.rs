//! A seal is a salted hash of one stored row, and is the same on both databases.
//!
//! Version 2 hashes the row's columns by name, and leaves out those that are null. So a migration
//! can add a column that is null in old rows, and every old seal still holds.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use super::seal_v1;

/// This release stores it in the `seal_version` column of each row that it writes.
pub const SEAL_VERSION: i64 = 2;

/// Events' notes are sealed as if they were the rows of a table of this name.
pub const NOTES: &str = "notes";

const BUFFER_BYTES: usize = 1_024;

/// Seals by table, and then by the row's position among those of its chain.
pub type Seals = BTreeMap<String, BTreeMap<usize, String>>;

/// One value of a row, as the database holds it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cell<'a> {
    Null,
    Integer(i64),
    Real(f64),
    Text(&'a str),
    Bytes(&'a [u8]),
}

/// Seals a row, which is given as its columns' names and values, in any order.
///
/// The row itself decides the version. One with a value outside the columns of version 1, such as
/// `seal_version`, is of version 2. So a value that is slipped into an old row changes its seal.
pub fn seal_row(salt: &str, table: &str, row: &[(&str, Cell)]) -> String {
    if let Some(seal) = seal_v1::seal_row(salt, table, row) {
        return seal;
    }
    let mut columns: Vec<&(&str, Cell)> = Vec::with_capacity(row.len());
    columns.extend(row.iter().filter(|(_, cell)| *cell != Cell::Null));
    // Most names differ in their first byte, which spares a call to compare them.
    columns.sort_unstable_by_key(|(name, _)| (name.as_bytes().first(), *name));
    // The hash takes one long text far quicker than a hundred short ones. A long value, such as a
    // document, is not worth copying for that.
    let mut hasher = Sha256::new();
    let mut buffer = Vec::with_capacity(BUFFER_BYTES);
    let mut add = |bytes: &[u8]| {
        if bytes.len() < BUFFER_BYTES {
            buffer.extend_from_slice(bytes);
        } else {
            hasher.update(&buffer);
            buffer.clear();
            hasher.update(bytes);
        }
    };
    write_cell(Cell::Text(salt), &mut add);
    write_cell(Cell::Text(table), &mut add);
    for &(name, cell) in columns {
        write_cell(Cell::Text(name), &mut add);
        write_cell(cell, &mut add);
    }
    first_half(hasher.chain_update(buffer))
}

/// A note is a single text with no columns to add to, so every version seals it in the first way.
pub fn seal_note(salt: &str, note: &str) -> String {
    seal_v1::seal_cells(salt, NOTES, [Cell::Text(note)])
}

/// One hash of many seals, for an event's `replaced`.
pub fn hash_of_seals(seals: &Seals) -> String {
    let mut hasher = Sha256::new();
    for (table, rows) in seals {
        for (position, seal) in rows {
            hasher.update(format!("{table}/{position}={seal};"));
        }
    }
    first_half(hasher)
}

pub(super) fn hash_cell(hasher: &mut Sha256, cell: Cell) {
    write_cell(cell, &mut |bytes| hasher.update(bytes));
}

/// Writes a value's type, its length and its bytes. Both versions use this, so it never changes.
fn write_cell(cell: Cell, write: &mut impl FnMut(&[u8])) {
    let (tag, bytes): (u8, &[u8]) = match cell {
        Cell::Null => (0, &[]),
        Cell::Integer(number) => (1, &number.to_be_bytes()),
        Cell::Real(number) => (2, &number.to_be_bytes()),
        Cell::Text(text) => (3, text.as_bytes()),
        Cell::Bytes(bytes) => (4, bytes),
    };
    write(&[tag]);
    write(&(bytes.len() as u32).to_be_bytes());
    write(bytes);
}

/// Half of a SHA-256 is as hard to match with other content as 128 bits are to guess.
pub(super) fn first_half(hasher: Sha256) -> String {
    hex::encode(&hasher.finalize()[..16])
}
