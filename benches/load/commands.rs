//! Measures the commands that read a whole database: `verify` and `copy`.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::figures::print_row;
use crate::process::{Memory, Process};
use crate::server::BINARY;
use crate::subject::Subject;

pub async fn measure(subjects: &[Subject], scratch: &Path) -> Result<()> {
    let mut cells = Vec::new();
    for subject in subjects {
        cells.push(time_and_memory(&["verify", "--database", &subject.url]).await?);
    }
    print_row("`verify`", cells);

    let mut cells = Vec::new();
    for subject in subjects {
        let folder = tempfile::tempdir_in(scratch)?;
        let copy_url = format!("sqlite://{}/copy.db", folder.path().display());
        let arguments = ["copy", "--database", &subject.url, "--to", &copy_url];
        cells.push(time_and_memory(&arguments).await?);
    }
    print_row("`copy` to SQLite", cells);
    Ok(())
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
