//! Warnings and faults, and what each validation mode makes of them.

use rustc_hash::FxHashSet;

use crate::error::{Error, Fault, Result};
use crate::model::{Validation, Warning};
use crate::text::prefix;

const MOST_LISTED: usize = 1_000;
const POINTER_BYTES: usize = 1_024;

pub struct Notes {
    validation: Validation,
    warnings: Vec<Warning>,
    faults: Vec<Fault>,
    warnings_unlisted: usize,
    faults_unlisted: usize,
    said: FxHashSet<String>,
}

impl Notes {
    pub fn new(validation: Validation) -> Self {
        let (warnings, faults, said) = Default::default();
        Self { validation, warnings, faults, warnings_unlisted: 0, faults_unlisted: 0, said }
    }

    pub fn warn(&mut self, code: &str, pointer: &str, message: impl Into<String>) {
        if self.warnings.len() == MOST_LISTED {
            self.warnings_unlisted += 1;
            return;
        }
        let pointer = prefix(pointer, POINTER_BYTES).to_owned();
        self.warnings.push(Warning { code: code.to_owned(), pointer, message: message.into() });
    }

    /// Warns at the first place only, for a habit that runs through a document.
    pub fn warn_once(&mut self, code: &str, pointer: &str, message: String) {
        if self.said.len() < MOST_LISTED && self.said.insert(message.clone()) {
            self.warn(code, pointer, message);
        }
    }

    /// A fault in every mode.
    pub fn refuse(&mut self, pointer: &str, message: impl Into<String>) {
        if self.faults.len() == MOST_LISTED {
            self.faults_unlisted += 1;
        } else {
            self.faults.push(Fault::new(prefix(pointer, POINTER_BYTES), message));
        }
    }

    /// Something with only one sensible reading: a fault in strict, else a warning.
    pub fn repair(&mut self, code: &str, pointer: &str, message: String) {
        match self.validation {
            Validation::Strict => self.refuse(pointer, message),
            _ => self.warn(code, pointer, message),
        }
    }

    /// Something that takes a guess: a fault, but in salvage a warning that says what was done `instead`.
    pub fn fault(&mut self, code: &str, pointer: &str, message: &str, instead: &str) {
        match self.validation {
            Validation::Salvage => self.warn(code, pointer, format!("{message}; {instead}")),
            _ => self.refuse(pointer, message),
        }
    }

    pub fn has_faults(&self) -> bool {
        !self.faults.is_empty()
    }

    pub fn finish(mut self) -> Result<Vec<Warning>> {
        if self.faults_unlisted > 0 {
            self.faults.push(Fault::new(
                "",
                format!("{} more faults are not listed", self.faults_unlisted),
            ));
        }
        Error::unless_empty(self.faults)?;
        if self.warnings_unlisted > 0 {
            let message = format!("{} more warnings are not listed", self.warnings_unlisted);
            self.warnings.push(Warning {
                code: "more_warnings".into(),
                pointer: String::new(),
                message,
            });
        }
        Ok(self.warnings)
    }
}
