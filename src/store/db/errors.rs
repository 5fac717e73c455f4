//! Tells the database errors that may pass, and are worth a retry, from those that are our bugs.

use sqlx::error::DatabaseError;
use sqlx::sqlite::SqliteError;

use crate::error::Error;

const FULL: &str = "the database's disk is full";
const BUSY: &str = "the database is busy";
const LOST: &str = "the database cannot be reached";
const UNWRITABLE: &str = "the database cannot be written; its disk may be full or failing";

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        match passing_cause(&error) {
            Some(cause) => {
                tracing::warn!(%error, "{cause}");
                Self::Unavailable(cause.into())
            }
            None => Self::internal(error),
        }
    }
}

fn passing_cause(error: &sqlx::Error) -> Option<&'static str> {
    match error {
        sqlx::Error::Database(error) if error.try_downcast_ref::<SqliteError>().is_some() => {
            sqlite_cause(error.as_ref())
        }
        sqlx::Error::Database(error) => postgres_cause(error.as_ref()),
        sqlx::Error::PoolTimedOut => Some("the database is busy or cannot be reached"),
        sqlx::Error::Io(_)
        | sqlx::Error::Tls(_)
        | sqlx::Error::Protocol(_)
        | sqlx::Error::PoolClosed
        | sqlx::Error::WorkerCrashed => Some(LOST),
        _ => None,
    }
}

fn sqlite_cause(error: &dyn DatabaseError) -> Option<&'static str> {
    const SQLITE_BUSY: u32 = 5;
    const SQLITE_LOCKED: u32 = 6;
    const SQLITE_READONLY: u32 = 8;
    const SQLITE_IOERR: u32 = 10;
    const SQLITE_FULL: u32 = 13;
    const SQLITE_CANTOPEN: u32 = 14;
    // The lowest byte of an extended result code is the primary one.
    let extended: u32 = error.code()?.parse().ok()?;
    match extended & 0xff {
        SQLITE_FULL => Some(FULL),
        SQLITE_BUSY | SQLITE_LOCKED => Some(BUSY),
        SQLITE_READONLY | SQLITE_IOERR | SQLITE_CANTOPEN => Some(UNWRITABLE),
        _ => None,
    }
}

fn postgres_cause(error: &dyn DatabaseError) -> Option<&'static str> {
    let code = error.code()?;
    match &*code {
        "53100" => Some(FULL),
        // These are a serialisation failure, a deadlock, a lock timeout and a cancelled query.
        "40001" | "40P01" | "55P03" | "57014" => Some(BUSY),
        // This server left its transaction idle for too long, as it does when it is paused.
        "25P03" => Some(LOST),
        // The transaction is read-only, as on a replica.
        "25006" => Some(UNWRITABLE),
        // These classes are the connection, resources, an operator's doing and the system.
        _ if matches!(code.get(..2), Some("08" | "53" | "57" | "58")) => Some(LOST),
        _ => None,
    }
}
