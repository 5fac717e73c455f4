use std::path::{Path, PathBuf};
use std::sync::Arc;

use sqlx::{AssertSqlSafe, Connection, PgConnection, SqliteConnection};
use tempfile::TempDir;

use super::{BINARY, Ran, Server, program, run, wait};

/// An empty database of its own, with a scratch folder.
#[derive(Clone)]
pub struct Database {
    pub url: String,
    folder: Arc<TempDir>,
}

macro_rules! connected {
    ($database:expr, |$connection:ident| $work:expr) => {
        wait(async {
            if $database.is_postgres() {
                let $connection = &mut PgConnection::connect(&$database.url).await.unwrap();
                $work
            } else {
                let mut owned = SqliteConnection::connect(&$database.url).await.unwrap();
                let $connection = &mut owned;
                let outcome = $work;
                owned.close().await.unwrap();
                outcome
            }
        })
    };
}

impl Database {
    pub fn at(url: &str) -> Self {
        Self { url: url.into(), folder: Arc::new(tempfile::tempdir().unwrap()) }
    }

    pub fn sqlite() -> Self {
        let database = Self::at("");
        Self { url: format!("sqlite://{}", database.file("reviewdb.db").display()), ..database }
    }

    pub fn postgres() -> Self {
        let cluster =
            Self::at(&std::env::var("REVIEWDB_TEST_POSTGRES").expect("scripts/test sets this"));
        let name = format!("test_{}", uuid::Uuid::new_v4().simple());
        cluster.execute(&format!("CREATE DATABASE {name}"));
        Self { url: cluster.url.replace("/postgres?", &format!("/{name}?")), ..cluster }
    }

    pub fn is_postgres(&self) -> bool {
        self.url.starts_with("postgres")
    }

    /// Another one of the same kind.
    pub fn another(&self) -> Self {
        if self.is_postgres() { Self::postgres() } else { Self::sqlite() }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }

    pub fn serve(&self) -> Server {
        self.serve_with(&[])
    }

    pub fn serve_with(&self, flags: &[&str]) -> Server {
        Server::start(self, program(BINARY).args(["serve", "--listen", "127.0.0.1:0"]).args(flags))
    }

    /// Runs `reviewdb` in the scratch folder.
    pub fn command(&self, arguments: &str) -> Ran {
        self.command_with(arguments, "")
    }

    pub fn command_with(&self, arguments: &str, input: &str) -> Ran {
        let mut command = program(BINARY);
        run(
            command
                .args(arguments.split(' '))
                .env("REVIEWDB_DATABASE", &self.url)
                .current_dir(self.folder()),
            input,
        )
    }

    #[track_caller]
    pub fn assert_intact(&self) {
        self.command("verify").expect(0, "Intact");
    }

    /// Creates a token, and gives its secret.
    pub fn token(&self, flags: &str) -> String {
        self.command(&format!("token create {flags}")).expect(0, "").out.trim_end().to_owned()
    }

    pub fn execute(&self, statements: &str) {
        connected!(self, |connection| sqlx::raw_sql(AssertSqlSafe(statements))
            .execute(connection)
            .await
            .unwrap()
            .rows_affected());
    }

    pub fn number(&self, select: &str) -> i64 {
        connected!(self, |connection| sqlx::query_scalar(AssertSqlSafe(select))
            .fetch_one(connection)
            .await
            .unwrap())
    }

    /// How many rows there are, in every table but the two that are never empty.
    pub fn rows(&self) -> i64 {
        let tables = "chains events tokens projects reviews rounds results documents occurrences declarations findings \
            former_places actions digests search";
        let counts: Vec<_> = tables
            .split_whitespace()
            .map(|table| format!("(SELECT COUNT(*) FROM {table})"))
            .collect();
        self.number(&format!("SELECT {}", counts.join(" + ")))
    }
}
