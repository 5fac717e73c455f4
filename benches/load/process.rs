//! A child process whose memory can be read.

use std::io;
use std::process::{Child, Command, ExitStatus};

/// Which figure of a process's resident memory to read.
#[derive(Clone, Copy)]
pub enum Memory {
    Current,
    Peak,
}

/// A child process that is stopped when it is dropped.
pub struct Process {
    child: Child,
}

impl Process {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        Ok(Self { child: command.spawn()? })
    }

    /// The exit status, if the process has ended.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.child.try_wait()
    }

    /// Sends a signal, such as `STOP`.
    pub fn signal(&self, name: &str) -> io::Result<ExitStatus> {
        Command::new("kill").args(["-s", name, &self.child.id().to_string()]).status()
    }

    /// Gives NaN where there is no `/proc`.
    pub fn megabytes(&self, memory: Memory) -> f64 {
        match self.kilobytes(memory) {
            Some(kilobytes) => kilobytes / 1_024.0,
            None => f64::NAN,
        }
    }

    fn kilobytes(&self, memory: Memory) -> Option<f64> {
        let field = match memory {
            Memory::Current => "VmRSS",
            Memory::Peak => "VmHWM",
        };
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).ok()?;
        // The line reads like "VmRSS:   1234 kB".
        let line = status.lines().find(|line| line.starts_with(field))?;
        let number = line.split_whitespace().nth(1)?;
        number.parse().ok()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let is_running = matches!(self.child.try_wait(), Ok(None));
        if is_running {
            // Unlike `Child::kill`, the `kill` program lets a server shut down cleanly.
            let _ = self.signal("TERM");
            let _ = self.child.wait();
        }
    }
}
