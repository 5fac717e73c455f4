//! The baseline for writes: the same findings in one table of SQLite, with no reviewdb around it.

use std::ops::Range;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use chrono::Utc;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{ConnectOptions, QueryBuilder, SqliteConnection};
use uuid::Uuid;

use crate::figures::Throughput;
use crate::workload::{self, Post};

const SCHEMA: &str = "
    CREATE TABLE findings (
        id INTEGER PRIMARY KEY, uuid, review, agent, at, severity, category, file, line, description
    );
    CREATE UNIQUE INDEX by_uuid ON findings (uuid);
    CREATE INDEX by_key ON findings (review, file, line, category);
    CREATE INDEX by_time ON findings (at)";

const INSERT: &str =
    "INSERT INTO findings (uuid, review, agent, at, severity, category, file, line, description)";

/// Stores findings durably, with three indexes and one transaction a result.
pub struct BareSqlite {
    connection: SqliteConnection,
}

impl BareSqlite {
    pub async fn create(file: &Path) -> Result<Self> {
        let options = SqliteConnectOptions::new()
            .filename(file)
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full);
        let mut connection = options.connect().await?;
        sqlx::raw_sql(SCHEMA).execute(&mut connection).await?;
        Ok(Self { connection })
    }

    /// Stores the reviews of these numbers, and adds the time of each insert to `throughput`.
    pub async fn store(&mut self, reviews: Range<u64>, throughput: &mut Throughput) -> Result<()> {
        for review_number in reviews {
            for post in workload::review(review_number, Utc::now()) {
                let started = Instant::now();
                self.insert(&post).await?;
                throughput.add(1, started.elapsed());
            }
        }
        Ok(())
    }

    async fn insert(&mut self, post: &Post) -> Result<()> {
        let mut insert = QueryBuilder::new(INSERT);
        insert.push_values(&post.document.findings, |mut row, finding| {
            row.push_bind(Uuid::now_v7().to_string());
            row.push_bind(post.review as i64);
            row.push_bind(post.agent);
            row.push_bind(post.at.timestamp());
            row.push_bind(finding.severity);
            row.push_bind(finding.category);
            row.push_bind(&finding.file);
            row.push_bind(finding.line);
            row.push_bind(&finding.description);
        });
        insert.build().execute(&mut self.connection).await?;
        Ok(())
    }
}
