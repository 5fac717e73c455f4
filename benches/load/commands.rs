//! Measures what reads a whole database: an export, `verify` and `copy`.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::process::{Memory, Process};
use crate::server::BINARY;
use crate::subject::Subject;
use crate::table::Table;

pub async fn measure(table: &mut Table, subjects: &[Subject], scratch: &Path) -> Result<()> {
    let export = async |subject: &Subject| {
        let time = subject.server.time_get("/api/v1/findings?format=csv").await?;
        Ok(format!(
            "{:.0} s, {:.0} MB",
            time.as_secs_f64(),
            subject.server.process.megabytes(Memory::Peak)
        ))
    };
    table.measure("CSV of all rows", subjects, export).await?;

    let verify =
        async |subject: &Subject| time_and_memory(&["verify", "--database", &subject.url]).await;
    table.measure("`verify`", subjects, verify).await?;

    let copy = async |subject: &Subject| {
        let folder = tempfile::tempdir_in(scratch)?;
        let copy_url = format!("sqlite://{}/copy.db", folder.path().display());
        time_and_memory(&["copy", "--database", &subject.url, "--to", &copy_url]).await
    };
    table.measure("`copy` to SQLite", subjects, copy).await
}

/// Runs `reviewdb` to its end, and gives its time and its peak memory as one cell of the table.
async fn time_and_memory(arguments: &[&str]) -> Result<String> {
    let started = Instant::now();
    let mut process = Process::spawn(Command::new(BINARY).args(arguments).stdout(Stdio::null()))?;
    // The peak cannot be read once the process has ended, so it is sampled. `max` ignores NaN.
    let mut peak_megabytes = f64::NAN;
    loop {
        peak_megabytes = peak_megabytes.max(process.megabytes(Memory::Peak));
        if let Some(status) = process.try_wait()? {
            ensure!(status.success(), "reviewdb {} failed", arguments[0]);
            let seconds = started.elapsed().as_secs_f64();
            return Ok(format!("{seconds:.0} s, {peak_megabytes:.0} MB"));
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}
