//! Databases that are filled once, so that every run can start from a copy.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::bare_sqlite::BareSqlite;
use crate::subject::{Subject, database_url, execute_on_postgres};
use crate::writes;

pub struct Filled {
    /// Where SQLite's files are. One that is there already is taken to be full.
    pub folder: PathBuf,
    pub sizes: Vec<u64>,
    pub has_sqlite: bool,
    pub cluster_url: Option<String>,
}

/// The copies of one run.
pub struct Run {
    pub subjects: Vec<Subject>,
    pub baselines: Vec<BareSqlite>,
}

impl Filled {
    fn file(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.db"))
    }

    pub async fn fill(&self) -> Result<()> {
        for &size in &self.sizes {
            eprintln!("filling to {size}");
            let bare = self.file(&format!("bare_{size}"));
            if !bare.exists() {
                BareSqlite::fill(&bare, writes::reviews_before(size)).await?;
            }
            let name = format!("sqlite_{size}");
            if self.has_sqlite && !self.file(&name).exists() {
                writes::fill(&Subject::on_sqlite(name, &self.folder).await?, size).await?;
            }
            if let Some(cluster_url) = &self.cluster_url {
                let subject = Subject::on_postgres(format!("filled_{size}"), cluster_url).await?;
                writes::fill(&subject, size).await?;
                execute_on_postgres(&subject.url, "VACUUM ANALYZE").await?;
            }
        }
        Ok(())
    }

    /// The subjects of the run before must have been dropped.
    pub async fn start_run(&self, scratch: &Path) -> Result<Run> {
        let mut run = Run { subjects: Vec::new(), baselines: Vec::new() };
        for &size in &self.sizes {
            let file = self.copy(&format!("bare_{size}"), scratch)?;
            run.baselines.push(BareSqlite::open(&file, writes::reviews_before(size)).await?);
            if self.has_sqlite {
                let name = format!("sqlite_{size}");
                self.copy(&name, scratch)?;
                run.subjects.push(Subject::on_sqlite(name, scratch).await?);
            }
        }
        if let Some(cluster_url) = &self.cluster_url {
            for &size in &self.sizes {
                let name = format!("postgres_{size}");
                execute_on_postgres(cluster_url, &format!("DROP DATABASE IF EXISTS {name}"))
                    .await?;
                let copy =
                    format!("CREATE DATABASE {name} TEMPLATE filled_{size} STRATEGY FILE_COPY");
                execute_on_postgres(cluster_url, &copy).await?;
                let url = database_url(cluster_url, &name);
                run.subjects.push(Subject::start(name, url).await?);
            }
        }
        for (subject, &size) in run.subjects.iter().zip(self.sizes.iter().cycle()) {
            subject.review_count.set(writes::reviews_before(size));
            subject.decided_count.set(writes::reviews_before(size));
        }
        Ok(run)
    }

    fn copy(&self, name: &str, scratch: &Path) -> Result<PathBuf> {
        let copy = scratch.join(format!("{name}.db"));
        std::fs::copy(self.file(name), &copy)?;
        // Otherwise the first commit that is timed would wait for this.
        File::open(&copy)?.sync_all()?;
        Ok(copy)
    }
}
