//! Warnings and faults, and what each validation mode makes of them.

use rustc_hash::FxHashSet;

use crate::error::{Error, Fault, Result};
use crate::model::{Validation, Warning, WarningCode};
use crate::text::prefix;

const MAX_LISTED: usize = 1_000;
const MAX_POINTER_BYTES: usize = 1_024;

pub struct Notes {
    validation: Validation,
    warnings: Vec<Warning>,
    faults: Vec<Fault>,
    unlisted_warnings: usize,
    unlisted_faults: usize,
    messages_given_once: FxHashSet<String>,
}

impl Notes {
    pub fn new(validation: Validation) -> Self {
        Self {
            validation,
            warnings: Vec::new(),
            faults: Vec::new(),
            unlisted_warnings: 0,
            unlisted_faults: 0,
            messages_given_once: FxHashSet::default(),
        }
    }

    /// A warning in every mode.
    pub fn warn(&mut self, code: WarningCode, pointer: &str, message: impl Into<String>) {
        if self.warnings.len() == MAX_LISTED {
            self.unlisted_warnings += 1;
        } else {
            self.warnings.push(Warning::new(code, prefix(pointer, MAX_POINTER_BYTES), message));
        }
    }

    /// Warns at the first place only, for a habit that runs through a document.
    pub fn warn_once(&mut self, code: WarningCode, pointer: &str, message: &str) {
        let given = &mut self.messages_given_once;
        if given.len() == MAX_LISTED || given.contains(message) {
            return;
        }
        given.insert(message.to_owned());
        self.warn(code, pointer, message);
    }

    /// A fault in every mode.
    pub fn refuse(&mut self, pointer: &str, message: impl Into<String>) {
        if self.faults.len() == MAX_LISTED {
            self.unlisted_faults += 1;
        } else {
            self.faults.push(Fault::new(prefix(pointer, MAX_POINTER_BYTES), message));
        }
    }

    /// Something with only one sensible reading: a fault in strict, else a warning.
    pub fn repair(&mut self, code: WarningCode, pointer: &str, message: impl Into<String>) {
        match self.validation {
            Validation::Strict => self.refuse(pointer, message),
            Validation::Standard | Validation::Salvage => self.warn(code, pointer, message),
        }
    }

    /// Something that takes a guess: a fault, but in salvage a warning that says what was done
    /// `instead`.
    pub fn fault(&mut self, code: WarningCode, pointer: &str, message: &str, instead: &str) {
        match self.validation {
            Validation::Strict | Validation::Standard => self.refuse(pointer, message),
            Validation::Salvage => self.warn(code, pointer, format!("{message}; {instead}")),
        }
    }

    pub fn has_faults(&self) -> bool {
        !self.faults.is_empty()
    }

    /// Gives the warnings, or fails with the faults where there is one.
    pub fn finish(mut self) -> Result<Vec<Warning>> {
        if self.unlisted_faults > 0 {
            let message = format!("{} more faults are not listed", self.unlisted_faults);
            self.faults.push(Fault::new("", message));
        }
        Error::unless_empty(self.faults)?;
        if self.unlisted_warnings > 0 {
            let message = format!("{} more warnings are not listed", self.unlisted_warnings);
            self.warnings.push(Warning::new(WarningCode::MoreWarnings, "", message));
        }
        Ok(self.warnings)
    }
}
