//! The migrations, which are embedded in the binary. Both databases have the same ones.
//!
//! They are listed here, as sqlx's macro for it would have both drivers compiled a second time.

use sqlx::SqlSafeStr;
use sqlx::migrate::{Migration, MigrationType, Migrator};

/// Each file's name, with its text.
macro_rules! files_in {
    ($folder:literal) => {
        files_in!(
            $folder:
            "0001_schema"
            "0002_seal_version"
            "0003_evidence"
            "0004_memory"
            "0005_relayed_actions"
            "0006_webhooks"
            "0007_merges"
            "0008_renames_and_deletions"
            "0009_documents_and_compaction"
            "0010_indexes"
            "0011_rebuilds"
        )
    };
    ($folder:literal: $($name:literal)+) => {
        &[$(($name, include_str!(concat!("../../../migrations/", $folder, "/", $name, ".sql")))),+]
    };
}

pub fn of_sqlite() -> Migrator {
    migrator(files_in!("sqlite"))
}

pub fn of_postgres() -> Migrator {
    migrator(files_in!("postgres"))
}

fn migrator(files: &[(&str, &'static str)]) -> Migrator {
    let mut migrations = Vec::new();
    for (name, text) in files {
        let (number, words) = name.split_once('_').expect("a name begins with a number");
        migrations.push(Migration::new(
            number.parse().expect("a name begins with a number"),
            words.replace('_', " ").into(),
            MigrationType::Simple,
            (*text).into_sql_str(),
            false,
        ));
    }
    Migrator::with_migrations(migrations)
}
