//! Real databases, the real binary, and builders for what agents send.

mod browser;
mod database;
mod documents;
mod loopback;
mod programs;
mod replies;
mod server;
mod steps;
mod stored;
mod tls_proxy;
mod waiting;

pub use self::browser::Browser;
pub use self::database::Database;
pub use self::documents::*;
pub use self::loopback::{Loopback, Request};
pub use self::programs::{Ran, program, run};
pub use self::replies::{Reply, finding_ids, items, row, rows, text};
pub use self::server::{Process, Server, encoded, http};
pub use self::steps::{RENAME, post_or_get_503, put_diff, remember, report_in};
pub use self::stored::{Cell, SEALED_TABLES, StoredRow, fixture};
pub use self::tls_proxy::TlsProxy;
pub use self::waiting::{at_once, eventually, wait, wait_until};

/// The path of the `reviewdb` binary under test.
pub const BINARY: &str = env!("CARGO_BIN_EXE_reviewdb");

/// The root of the repository.
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The path of the usual review, which most tests use.
pub const R: &str = "/projects/shop/reviews/1";
