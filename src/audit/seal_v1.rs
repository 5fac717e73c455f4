//! The first version of seals, which hashes a row's values in the order of the columns of 0.1.0.
//!
//! Databases hold these seals for ever, so nothing in this file may change. That is why it lists
//! the columns itself, and takes none from the store.

use sha2::{Digest, Sha256};

use super::seal::{Cell, first_half, hash_cell};

/// `None` where the row has a value that this version does not cover.
pub fn seal_row(salt: &str, table: &str, row: &[(&str, Cell)]) -> Option<String> {
    let columns = columns_of(table)?;
    // Newer columns come last, so starting there soon tells a newer row.
    for &(name, cell) in row.iter().rev() {
        if cell != Cell::Null && !columns.split_whitespace().any(|column| column == name) {
            return None;
        }
    }
    let cells = columns.split_whitespace().map(|column| {
        let found = row.iter().find(|(name, _)| *name == column);
        found.map_or(Cell::Null, |&(_, cell)| cell)
    });
    Some(seal_cells(salt, table, cells))
}

pub fn seal_cells<'a>(
    salt: &str,
    table: &str,
    cells: impl IntoIterator<Item = Cell<'a>>,
) -> String {
    let mut hasher = Sha256::new().chain_update(salt).chain_update(table);
    for cell in cells {
        hash_cell(&mut hasher, cell);
    }
    first_half(hasher)
}

fn columns_of(table: &str) -> Option<&'static str> {
    let columns = match table {
        "tokens" => "id name hash role project agent created_at expires_at revoked_at",
        "projects" => "id name settings suppressions created_at",
        "reviews" => {
            "id project_id name title url author state dedup verdict open_findings total_findings
             documents version created_at started_at active_at"
        }
        "rounds" => {
            "id project_id review_id number commit plan diff settings suppressions overridden
             outcome opened_at"
        }
        "results" => {
            "id project_id review_id uuid round agent format stated_verdict summary error commit
             model duration_ms cost_usd at received_at submitted_by sha256 raw verbose
             superseded_by warnings"
        }
        "documents" | "digests" => "id project_id review_id body",
        "occurrences" => {
            "id project_id review_id uuid result finding matched_by match_score pointer local_id
             severity category file line end_line title description suggestion confidence
             confidence_score scope verify see_verbose extra"
        }
        "declarations" => "id project_id review_id result pointer reference of_round claim note",
        "findings" => {
            "id project_id review_id uuid merged_into listed status dismissal severity category
             file lead agents first_round last_round opened_at closed_at in_diff out_of_scope
             high_risk timeline"
        }
        "actions" => "id project_id review_id finding triage round results_seen comment actor at",
        _ => return None,
    };
    Some(columns)
}
