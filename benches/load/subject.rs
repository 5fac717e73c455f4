//! A subject of the benchmark: one database, its server, and the reviews that it has been sent.

use std::cell::Cell;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use chrono::Utc;
use futures_util::future::try_join_all;
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use crate::server::Server;
use crate::workload::{self, FINDINGS_PER_REVIEW};

pub struct Subject {
    /// The heading of its column in the table.
    pub name: String,
    /// The database's URL.
    pub url: String,
    pub server: Server,
    /// Reviews are numbered from zero, so this is also the number of the next one. All clients run
    /// on one thread, which is why a `Cell` is enough.
    pub review_count: Cell<u64>,
    /// How many of those people have had their chance to decide on.
    pub decided_count: Cell<u64>,
}

impl Subject {
    pub async fn on_sqlite(name: String, folder: &Path) -> Result<Self> {
        let url = format!("sqlite://{}/{name}.db", folder.display());
        Self::start(name, url).await
    }

    pub async fn on_postgres(name: String, cluster_url: &str) -> Result<Self> {
        execute_on_postgres(cluster_url, &format!("CREATE DATABASE {name}")).await?;
        let url = database_url(cluster_url, &name);
        Self::start(name, url).await
    }

    pub async fn start(name: String, url: String) -> Result<Self> {
        let server = Server::start(&url).await?;
        Ok(Self { name, url, server, review_count: Cell::new(0), decided_count: Cell::new(0) })
    }

    pub async fn restart(self) -> Result<Self> {
        drop(self.server);
        // Years of reviews arrive here in minutes, before PostgreSQL's autovacuum has caught up.
        if self.url.starts_with("postgres") {
            execute_on_postgres(&self.url, "VACUUM ANALYZE").await?;
        }
        let server = Server::start(&self.url).await?;
        Ok(Self { server, ..self })
    }

    fn sqlite_file(&self) -> Option<&str> {
        self.url.strip_prefix("sqlite://")
    }

    /// Reads the database's files into the operating system's cache, and into no other.
    pub async fn warm(&self) -> Result<()> {
        if let Some(file) = self.sqlite_file() {
            let mut reader = BufReader::with_capacity(1 << 20, File::open(file)?);
            std::io::copy(&mut reader, &mut std::io::sink())?;
        } else {
            let read_everything = "CREATE EXTENSION pg_prewarm; \
                SELECT pg_prewarm(oid, 'read') FROM pg_class WHERE relkind IN ('r', 'i', 't')";
            execute_on_postgres(&self.url, read_everything).await?;
        }
        Ok(())
    }

    /// Posts more reviews from several clients at once, and gives the time of each result.
    pub async fn ingest(&self, reviews: u64, clients: usize) -> Result<Vec<Duration>> {
        let wanted_count = self.review_count.get() + reviews;
        let clients = (0..clients).map(|_| self.post_reviews_until(wanted_count));
        let times_by_client = try_join_all(clients).await?;
        Ok(times_by_client.concat())
    }

    /// Acts as one client, which takes the next review and posts its results in order.
    async fn post_reviews_until(&self, wanted_count: u64) -> Result<Vec<Duration>> {
        let mut times = Vec::new();
        while self.review_count.get() < wanted_count {
            let review_number = self.review_count.get();
            self.review_count.set(review_number + 1);
            for post in workload::review(review_number, Utc::now()) {
                times.push(self.server.time_result(&post).await?);
            }
        }
        Ok(times)
    }

    /// Times reads while one client posts results as fast as it can.
    pub async fn time_reads_under_load(&self, paths: &[String]) -> Result<Vec<Duration>> {
        tokio::select! {
            times = self.time_reads(paths) => times,
            load = self.ingest(2_000, 1) => {
                load?;
                bail!("the reads outlasted the load")
            }
        }
    }

    async fn time_reads(&self, paths: &[String]) -> Result<Vec<Duration>> {
        let mut times = Vec::new();
        for path in paths {
            times.push(self.server.time_get(path).await?);
        }
        Ok(times)
    }

    pub async fn bytes_per_finding(&self) -> Result<u64> {
        let findings = self.review_count.get() * FINDINGS_PER_REVIEW;
        Ok(self.size_in_bytes().await? / findings)
    }

    async fn size_in_bytes(&self) -> Result<u64> {
        if let Some(file) = self.sqlite_file() {
            return Ok(std::fs::metadata(file)?.len());
        }
        let mut connection = PgConnection::connect(&self.url).await?;
        let query = sqlx::query_scalar("SELECT pg_database_size(current_database())");
        let bytes: i64 = query.fetch_one(&mut connection).await?;
        Ok(bytes as u64)
    }
}

pub fn database_url(cluster_url: &str, name: &str) -> String {
    cluster_url.replace("/postgres?", &format!("/{name}?"))
}

pub async fn execute_on_postgres(url: &str, statements: &str) -> Result<()> {
    let mut connection = PgConnection::connect(url).await?;
    sqlx::raw_sql(AssertSqlSafe(statements)).execute(&mut connection).await?;
    Ok(())
}
