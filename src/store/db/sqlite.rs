//! Opens a SQLite database.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::LazyLock;
use std::time::SystemTime;

use anyhow::{Context, bail};
use sqlx::migrate::Migrator;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection as _, SqlitePool};

use super::pools::{MAX_PROMPT_READERS, WAIT};
use super::{Connection, OpenMode, migrations, schema, sqlite_wal};
use crate::error::{Error, Result};

static MIGRATOR: LazyLock<Migrator> = LazyLock::new(migrations::of_sqlite);

const MAX_READERS: u32 = 6;

#[derive(Clone)]
pub struct SqlitePools {
    /// SQLite has one writer at a time, so this is one connection.
    pub(super) writer: SqlitePool,
    pub(super) readers: SqlitePool,
    pub(super) prompt_readers: SqlitePool,
    /// How the file was when it was opened, if it is being read without locks.
    unlocked_file: Option<FileStamp>,
}

#[derive(Clone, PartialEq)]
struct FileStamp {
    path: PathBuf,
    length: u64,
    modified: SystemTime,
}

impl FileStamp {
    fn of(path: &Path) -> std::io::Result<Self> {
        let metadata = path.metadata()?;
        Ok(Self { path: path.to_owned(), length: metadata.len(), modified: metadata.modified()? })
    }
}

impl SqlitePools {
    pub(super) async fn open(url: &str, mode: OpenMode) -> anyhow::Result<Self> {
        let has_no_path = url.trim_end_matches('/') == "sqlite:";
        if has_no_path || url.contains(":memory:") || url.contains("mode=memory") {
            bail!("a system of record needs a file; give its path, as in sqlite://reviewdb.db");
        }
        let options = SqliteConnectOptions::from_str(url)
            .context("the SQLite URL is not valid")?
            .create_if_missing(false)
            .busy_timeout(WAIT)
            .disable_statement_logging()
            .statement_cache_capacity(200);
        match mode {
            OpenMode::ReadOnly => Self::open_to_read(options).await,
            OpenMode::Existing => {
                // Merely opening a file to write changes its journal mode, so it is checked first.
                Self::open_to_read(options.clone()).await?.close().await;
                Self::open_to_write(options).await
            }
            OpenMode::Create => Self::open_to_write(options.create_if_missing(true)).await,
        }
    }

    async fn open_to_write(options: SqliteConnectOptions) -> anyhow::Result<Self> {
        let writing = options
            .clone()
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            .pragma("fullfsync", "on")
            // A larger cache is slower, as most commits scan all of it.
            .pragma("cache_size", "-16000")
            .pragma("temp_store", "memory")
            .pragma("wal_autocheckpoint", sqlite_wal::PAGES_IN_LOG.to_string())
            .pragma("journal_size_limit", "67108864");
        // On a full disk SQLite rolls back by itself, and sqlx would think the transaction still
        // open for ever. Such a connection is replaced.
        let writer = pool_options(1).before_acquire(|connection, _| {
            let is_clean = !connection.is_in_transaction();
            Box::pin(async move { Ok(is_clean) })
        });
        let writer = writer.connect_with(writing).await.context(cannot_open(&options))?;
        schema::announce_upgrade(&mut Connection::Sqlite(writer.acquire().await?), &MIGRATOR).await;
        // sqlx does not lock SQLite while it migrates. So the loser of a race looks again, with the
        // write lock held. To take that at once would make every command wait for other writers.
        if MIGRATOR.run(&writer).await.is_err() {
            let mut locked = writer.begin_with("BEGIN IMMEDIATE").await?;
            MIGRATOR.run(&mut *locked).await.map_err(schema::explain)?;
            locked.commit().await?;
        }
        Ok(Self {
            writer,
            readers: reader_pool(MAX_READERS, options.clone()),
            prompt_readers: reader_pool(MAX_PROMPT_READERS, options),
            unlocked_file: None,
        })
    }

    /// To lock a database in WAL mode, SQLite creates two files beside it. That fails on a read-only
    /// disk, and litters any other. A database with no log beside it is not in use, so it is read
    /// without locks, and `check_file_is_unchanged` notices if somebody has written meanwhile.
    async fn open_to_read(options: SqliteConnectOptions) -> anyhow::Result<Self> {
        let path = options.get_filename().canonicalize().context(cannot_open(&options))?;
        let stamp = FileStamp::of(&path).context(cannot_open(&options))?;
        let has_log = ["-wal", "-journal"].iter().any(|suffix| {
            let mut log = path.clone().into_os_string();
            log.push(suffix);
            Path::new(&log).exists()
        });
        let readers = reader_pool(MAX_READERS, options.clone().immutable(!has_log));
        let first = readers.acquire().await.context(cannot_open(&options))?;
        let name = format!("the file {}", options.get_filename().display());
        schema::check(&mut Connection::Sqlite(first), &MIGRATOR, &name).await?;
        Ok(Self {
            writer: readers.clone(),
            prompt_readers: readers.clone(),
            readers,
            unlocked_file: if has_log { None } else { Some(stamp) },
        })
    }

    pub(super) fn check_file_is_unchanged(&self) -> Result<()> {
        let Some(then) = &self.unlocked_file else { return Ok(()) };
        if FileStamp::of(&then.path).is_ok_and(|now| now == *then) {
            return Ok(());
        }
        Err(Error::Unavailable("the database changed while it was read; run this again".into()))
    }

    /// The writer goes last, so that it can move the log into the file and delete it.
    pub(super) async fn close(&self) {
        self.readers.close().await;
        self.prompt_readers.close().await;
        self.writer.close().await;
    }
}

fn pool_options(connections: u32) -> SqlitePoolOptions {
    SqlitePoolOptions::new()
        .max_connections(connections)
        .acquire_timeout(WAIT * 4)
        .test_before_acquire(false)
}

fn reader_pool(connections: u32, options: SqliteConnectOptions) -> SqlitePool {
    pool_options(connections).connect_lazy_with(options.read_only(true).row_buffer_size(64))
}

fn cannot_open(options: &SqliteConnectOptions) -> String {
    format!("cannot open the database {}", options.get_filename().display())
}
