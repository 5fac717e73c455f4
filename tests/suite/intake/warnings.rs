//! The list of warning codes, against the manual.

use reviewdb::model::{WarningCode, Word};

const MANUAL: &str = include_str!("../../../docs/formats.md");

#[test]
fn every_warning_code_is_documented() {
    let (_, from_warnings) = MANUAL.split_once("\n## Warnings\n").unwrap();
    let (table, _) = from_warnings.split_once("\n## ").unwrap();
    for code in WarningCode::ALL {
        assert!(table.contains(&format!("`{code}`")), "add {code} to docs/formats.md");
    }
}
