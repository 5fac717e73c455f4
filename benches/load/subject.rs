//! One database, its server, and the reviews that it has been sent.

use std::cell::Cell;
use std::fs::File;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use chrono::Utc;
use futures_util::future::try_join_all;
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use crate::server::Server;
use crate::workload;

pub struct Subject {
    pub url: String,
    pub server: Server,
    pub reviews: Cell<u64>,
}

impl Subject {
    /// In the PostgreSQL cluster where one is given, else as a file in the folder.
    pub async fn create(name: &str, cluster: Option<&str>, folder: &Path) -> Result<Self> {
        let url = match cluster {
            Some(cluster) => {
                let create = sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}")));
                create.execute(&mut PgConnection::connect(cluster).await?).await?;
                cluster.replace("/postgres?", &format!("/{name}?"))
            }
            None => format!("sqlite://{}/{name}.db", folder.display()),
        };
        Ok(Self { server: Server::start(&url).await?, url, reviews: Cell::new(0) })
    }

    pub async fn restart(self) -> Result<Self> {
        drop(self.server);
        // Years of reviews arrive here in minutes, before PostgreSQL's autovacuum has caught up.
        if self.url.starts_with("postgres") {
            sqlx::raw_sql("VACUUM ANALYZE")
                .execute(&mut PgConnection::connect(&self.url).await?)
                .await?;
        }
        Ok(Self { server: Server::start(&self.url).await?, ..self })
    }

    /// Reads the database's files into the operating system's cache, and into no other.
    pub async fn warm(&self) -> Result<()> {
        if let Some(file) = self.url.strip_prefix("sqlite://") {
            std::io::copy(
                &mut std::io::BufReader::with_capacity(1 << 20, File::open(file)?),
                &mut std::io::sink(),
            )?;
        } else {
            let read = "CREATE EXTENSION pg_prewarm; SELECT pg_prewarm(oid, 'read') FROM pg_class WHERE relkind IN ('r', 'i', 't')";
            sqlx::raw_sql(read).execute(&mut PgConnection::connect(&self.url).await?).await?;
        }
        Ok(())
    }

    /// Posts more reviews, and times each result. Each client takes the next review, and posts its results in order.
    pub async fn ingest(&self, reviews: u64, clients: usize) -> Result<Vec<Duration>> {
        let until = self.reviews.get() + reviews;
        let client = async |_| -> Result<Vec<Duration>> {
            let mut times = Vec::new();
            while self.reviews.get() < until {
                for post in
                    workload::review(self.reviews.replace(self.reviews.get() + 1), Utc::now())
                {
                    times.push(self.server.post(&post).await?);
                }
            }
            Ok(times)
        };
        Ok(try_join_all((0..clients).map(client)).await?.concat())
    }

    /// Times reads while one client posts results as fast as it can.
    pub async fn under_load(&self, paths: &[String]) -> Result<Vec<Duration>> {
        let read = async {
            let mut times = Vec::new();
            for path in paths {
                times.push(self.server.get(path).await?);
            }
            Ok(times)
        };
        tokio::select! {
            times = read => times,
            load = self.ingest(2_000, 1) => load.and(None.context("the reads outlasted the load")),
        }
    }

    pub async fn bytes_a_finding(&self) -> Result<u64> {
        let bytes = match self.url.strip_prefix("sqlite://") {
            Some(file) => std::fs::metadata(file)?.len(),
            None => {
                let size =
                    sqlx::query_scalar::<_, i64>("SELECT pg_database_size(current_database())");
                size.fetch_one(&mut PgConnection::connect(&self.url).await?).await? as u64
            }
        };
        Ok(bytes / (self.reviews.get() * workload::FINDINGS_A_REVIEW))
    }
}
