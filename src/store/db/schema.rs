//! Which version of the schema a database has. A command that only reads takes it as it stands.

use anyhow::{Context, bail};
use sqlx::migrate::{MigrateError, Migrator};

use super::{Connection, RowReader, sql};
use crate::error::Result;

/// The names of a table's columns. There are none where there is no such table.
pub async fn column_names(connection: &mut Connection, table: &str) -> Result<Vec<String>> {
    let select = if connection.is_postgres() {
        "SELECT CAST(attname AS TEXT) FROM pg_attribute
         WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped ORDER BY attnum"
    } else {
        "SELECT name FROM pragma_table_info(?) ORDER BY cid"
    };
    connection.all(sql(select).bind(&table.to_owned()), RowReader::take).await
}

/// The number of the last migration that the database has had. `None` where it is not one of ours.
pub async fn version(connection: &mut Connection) -> Result<Option<i64>> {
    for table in ["event_counter", "_sqlx_migrations"] {
        if column_names(connection, table).await?.is_empty() {
            return Ok(None);
        }
    }
    connection.scalar(sql("SELECT MAX(version) FROM _sqlx_migrations")).await
}

/// Refuses a database that is not ours, or is of a newer release. `name` is for the message.
pub(super) async fn check(
    connection: &mut Connection,
    migrator: &Migrator,
    name: &str,
) -> anyhow::Result<()> {
    let version = version(connection).await.with_context(|| format!("cannot read {name}"))?;
    match version {
        None => bail!("{name} holds no reviewdb data"),
        Some(version) if !migrator.version_exists(version) => Err(too_new(version)),
        Some(_) => Ok(()),
    }
}

/// The migrations of a large database take a while, and cannot tell how far they are.
pub(super) async fn announce_upgrade(connection: &mut Connection, migrator: &Migrator) {
    // A database that cannot be read fails in its migration, with a better message.
    if let Ok(Some(version)) = version(connection).await
        && migrator.iter().any(|migration| migration.version > version)
    {
        tracing::info!("upgrading the schema from migration {version}");
    }
}

pub(super) fn explain(error: MigrateError) -> anyhow::Error {
    match error {
        MigrateError::VersionMissing(version) => too_new(version),
        error => anyhow::Error::new(error).context("cannot migrate the database"),
    }
}

fn too_new(version: i64) -> anyhow::Error {
    anyhow::anyhow!(
        "the database's schema (migration {version}) is newer than this reviewdb knows; \
         upgrade reviewdb"
    )
}
