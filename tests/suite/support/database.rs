//! A database for one test, and the ways to reach it: a server, a command or plain SQL.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sqlx::{AssertSqlSafe, Connection, PgConnection, SqliteConnection};
use tempfile::TempDir;

use super::{BINARY, Ran, Server, program, run, wait};

/// This leaves out the tables that are never empty, and the note that compacting is due.
const COUNTED_TABLES: &[&str] = &[
    "chains",
    "events",
    "tokens",
    "projects",
    "reviews",
    "rounds",
    "results",
    "documents",
    "occurrences",
    "declarations",
    "findings",
    "former_places",
    "actions",
    "digests",
    "precedents",
    "memories",
    "recalls",
    "renames",
    "merges",
    "tombstones",
    "webhooks",
    "deliveries",
    "outdated_reviews",
];

/// An empty database of its own, with a scratch folder.
#[derive(Clone)]
pub struct Database {
    pub url: String,
    folder: Arc<TempDir>,
}

impl Database {
    /// Whatever is at the URL, with a new scratch folder.
    pub fn at(url: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { url: url.into(), folder: Arc::new(folder) }
    }

    /// The file `reviewdb.db` in a new scratch folder. The file does not exist yet.
    pub fn sqlite() -> Self {
        let mut database = Self::at("");
        database.url = format!("sqlite://{}", database.file("reviewdb.db").display());
        database
    }

    /// A new database in the cluster that `scripts/test` starts.
    pub fn postgres() -> Self {
        let cluster_url = std::env::var("REVIEWDB_TEST_POSTGRES").expect("scripts/test sets this");
        let name = format!("test_{}", uuid::Uuid::new_v4().simple());
        let mut database = Self::at(&cluster_url);
        database.execute(&format!("CREATE DATABASE {name}"));
        database.url = cluster_url.replace("/postgres?", &format!("/{name}?"));
        database
    }

    pub fn is_postgres(&self) -> bool {
        self.url.starts_with("postgres")
    }

    /// Another empty database of the same kind.
    pub fn another(&self) -> Self {
        if self.is_postgres() { Self::postgres() } else { Self::sqlite() }
    }

    /// The scratch folder, which is removed when the last clone of this value is dropped.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The path of a file in the scratch folder.
    pub fn file(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }

    /// Starts a server on a free port of loopback.
    pub fn serve(&self) -> Server {
        self.serve_with(&[])
    }

    /// Like [`Self::serve`], with more flags for `reviewdb serve`.
    pub fn serve_with(&self, flags: &[&str]) -> Server {
        let mut command = program(BINARY);
        command.args(["serve", "--listen", "127.0.0.1:0"]).args(flags);
        Server::start(self, &mut command)
    }

    /// Runs `reviewdb` on this database, in the scratch folder. `arguments` is split at spaces.
    pub fn command(&self, arguments: &str) -> Ran {
        self.command_with(arguments, "")
    }

    /// Like [`Self::command`], with `input` on standard input.
    pub fn command_with(&self, arguments: &str, input: &str) -> Ran {
        let mut command = program(BINARY);
        command.args(arguments.split(' '));
        command.env("REVIEWDB_DATABASE", &self.url);
        command.current_dir(self.folder());
        run(&mut command, input)
    }

    /// Checks that `reviewdb verify` passes.
    #[track_caller]
    pub fn assert_intact(&self) {
        self.command("verify").expect(0, "Intact");
    }

    /// Creates a token, and gives its secret.
    pub fn token(&self, flags: &str) -> String {
        let created = self.command(&format!("token create {flags}")).expect(0, "");
        created.out.trim_end().to_owned()
    }

    /// Runs SQL statements on a connection of their own, behind the back of any server.
    #[track_caller]
    pub fn execute(&self, statements: &str) {
        self.try_execute(statements).unwrap();
    }

    /// Like [`Self::execute`], for statements that the database may refuse.
    pub fn try_execute(&self, statements: &str) -> sqlx::Result<()> {
        let statements = sqlx::raw_sql(AssertSqlSafe(statements));
        wait(async {
            if self.is_postgres() {
                let mut connection = PgConnection::connect(&self.url).await?;
                statements.execute(&mut connection).await?;
            } else {
                let mut connection = SqliteConnection::connect(&self.url).await?;
                statements.execute(&mut connection).await?;
                connection.close().await?;
            }
            Ok(())
        })
    }

    /// Runs a query that selects one integer.
    pub fn number(&self, select: &str) -> i64 {
        let select = AssertSqlSafe(select);
        wait(async {
            if self.is_postgres() {
                let mut connection = PgConnection::connect(&self.url).await.unwrap();
                sqlx::query_scalar(select).fetch_one(&mut connection).await.unwrap()
            } else {
                let mut connection = SqliteConnection::connect(&self.url).await.unwrap();
                let number = sqlx::query_scalar(select).fetch_one(&mut connection).await.unwrap();
                connection.close().await.unwrap();
                number
            }
        })
    }

    /// How many rows there are in all. It is zero until something is stored.
    pub fn rows(&self) -> i64 {
        let mut counts = Vec::new();
        let search: &[&str] =
            if self.is_postgres() { &["search"] } else { &["search_queue", "search_index"] };
        for table in COUNTED_TABLES.iter().chain(search) {
            counts.push(format!("(SELECT COUNT(*) FROM {table})"));
        }
        self.number(&format!("SELECT {}", counts.join(" + ")))
    }
}
