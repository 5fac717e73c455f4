//! The baseline for writes: the same findings in one table of SQLite, with no reviewdb around it.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use chrono::Utc;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection, QueryBuilder, SqliteConnection};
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
    review_count: u64,
    /// Of what [`Self::store`] has stored.
    pub throughput: Throughput,
}

impl BareSqlite {
    /// Makes a file with so many reviews. This is not timed, so it takes one transaction.
    pub async fn fill(file: &Path, reviews: u64) -> Result<()> {
        let mut bare = Self::open(file, 0).await?;
        sqlx::raw_sql(SCHEMA).execute(&mut bare.connection).await?;
        let in_one_go = "PRAGMA journal_mode = off; PRAGMA cache_size = -500000; BEGIN";
        sqlx::raw_sql(in_one_go).execute(&mut bare.connection).await?;
        bare.store(reviews).await?;
        sqlx::raw_sql("COMMIT").execute(&mut bare.connection).await?;
        Ok(bare.connection.close().await?)
    }

    pub async fn open(file: &Path, review_count: u64) -> Result<Self> {
        let options = SqliteConnectOptions::new()
            .filename(file)
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full);
        let connection = options.connect().await?;
        Ok(Self { connection, review_count, throughput: Throughput::default() })
    }

    /// Stores the next so many reviews. Only the inserts are timed.
    pub async fn store(&mut self, reviews: u64) -> Result<()> {
        for _ in 0..reviews {
            for post in workload::review(self.review_count, Utc::now()) {
                let started = Instant::now();
                self.insert(&post).await?;
                self.throughput.add(1, started.elapsed());
            }
            self.review_count += 1;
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
