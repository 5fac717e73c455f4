//! Refuses the patches of several commits where they are not also the diff of the whole change.
//!
//! Each commit's hunks count lines in its own version of a file. They hold for the last version
//! only where no other commit touches that file.

use diffy::patch_set::FileOperation;
use rustc_hash::FxHashMap;

use crate::model::DiffFile;
use crate::text::quote;

const ADVICE: &str = "send one diff of the whole change, such as `git diff BASE...HEAD`";

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Removed,
    Present,
}

/// What the patches so far have done to each path.
#[derive(Default)]
pub struct TouchedPaths(FxHashMap<String, Fate>);

impl TouchedPaths {
    pub fn add(&mut self, file: &DiffFile, operation: &FileOperation<[u8]>) -> Result<(), String> {
        if let Some(old_path) = &file.renamed_from
            && self.0.insert(old_path.clone(), Fate::Removed).is_some()
        {
            return Err(refusal(old_path));
        }
        let fate = if operation.is_delete() { Fate::Removed } else { Fate::Present };
        match self.0.insert(file.path.clone(), fate) {
            None => Ok(()),
            // One diff shows a file that became a link as removed, and then created.
            Some(Fate::Removed) if operation.is_create() => Ok(()),
            Some(_) => Err(refusal(&file.path)),
        }
    }
}

fn refusal(path: &str) -> String {
    format!("the diff changes {} more than once, as several commits do; {ADVICE}", quote(path))
}

/// `git show` prints a merge against all its parents, in hunks that the parser would pass over.
pub fn refuse_merge(text: &str) -> Result<(), String> {
    let is_combined = |line: &str| line.starts_with("diff --cc ") || line.starts_with("@@@ ");
    if text.lines().any(is_combined) {
        return Err(format!("this is the combined diff of a merge commit; {ADVICE}"));
    }
    Ok(())
}
