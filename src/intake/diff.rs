//! A unified diff, reduced to its files and hunks.

use diffy::patch_set::{FileOperation, FilePatch, ParseOptions, PatchSet};

use super::{decode, nul};
use crate::error::{Error, Result};
use crate::model::{Diff, DiffFile, path};

pub fn read(body: &[u8]) -> Result<Diff> {
    let mut text = decode::text(body).text.replace("\r\n", "\n");
    if text.trim().is_empty() {
        return Ok(Diff::default());
    }
    // `$(git diff)` drops the last line break.
    if !text.ends_with('\n') {
        text.push('\n');
    }
    match changed_files(&text) {
        Ok(files) => Ok(Diff { files: merge_by_path(files) }),
        Err(_) if nul::is_in_first_line(&text) => Err(Error::invalid("", nul::ADVICE)),
        Err(reason) => Err(Error::invalid("", reason)),
    }
}

fn changed_files(text: &str) -> Result<Vec<DiffFile>, String> {
    let is_git = text.starts_with("diff --git ") || text.contains("\ndiff --git ");
    let options = if is_git { ParseOptions::gitdiff() } else { ParseOptions::unidiff() };
    let mut files = Vec::new();
    for patch in PatchSet::parse_bytes(text.as_bytes(), options) {
        let patch = patch.map_err(|error| format!("this is not a whole unified diff: {error}"))?;
        files.push(changed_file(&patch)?);
    }
    if files.is_empty() {
        return Err("this is not a unified diff; send the output of `git diff`".into());
    }
    Ok(files)
}

/// Sorts the files, and joins the hunks of one that the diff names more than once.
fn merge_by_path(mut files: Vec<DiffFile>) -> Vec<DiffFile> {
    files.sort_by(|one, other| one.path.cmp(&other.path));
    let mut merged: Vec<DiffFile> = Vec::with_capacity(files.len());
    for file in files {
        match merged.last_mut() {
            Some(previous) if previous.path == file.path => previous.hunks.extend(file.hunks),
            _ => merged.push(file),
        }
    }
    merged
}

fn changed_file(patch: &FilePatch<[u8]>) -> Result<DiffFile, String> {
    let name: &[u8] = match patch.operation() {
        FileOperation::Create(name) | FileOperation::Delete(name) => without_git_prefix(name),
        // Where both sides have one name, the diff was made without prefixes.
        FileOperation::Modify { original, modified } if original == modified => modified,
        FileOperation::Modify { modified, .. } => without_git_prefix(modified),
        FileOperation::Rename { to, .. } | FileOperation::Copy { to, .. } => to,
    };
    let path = normalised_path(name)?;
    let renamed_from = match patch.operation() {
        FileOperation::Rename { from, .. } => Some(normalised_path(from)?),
        _ => None,
    };
    Ok(DiffFile { path, renamed_from, hunks: new_side_hunks(patch) })
}

/// Git's prefixes are `a/` and `b/`. With `diff.mnemonicPrefix` they are a letter for commit,
/// index, work tree or object.
fn without_git_prefix(name: &[u8]) -> &[u8] {
    match name {
        [b'a' | b'b' | b'c' | b'i' | b'w' | b'o', b'/', rest @ ..] => rest,
        _ => name,
    }
}

fn normalised_path(name: &[u8]) -> Result<String, String> {
    let normalised = path::normalise(&String::from_utf8_lossy(name), None)?;
    Ok(normalised.path)
}

/// The first and last line of each hunk that leaves lines in the new file.
fn new_side_hunks(patch: &FilePatch<[u8]>) -> Vec<(u32, u32)> {
    let Some(text_patch) = patch.patch().as_text() else { return Vec::new() };
    let mut hunks = Vec::new();
    for hunk in text_patch.hunks() {
        let range = hunk.new_range();
        if range.is_empty() {
            continue;
        }
        let last = range.start().saturating_add(range.len() - 1);
        hunks.push((saturating_line(range.start()), saturating_line(last)));
    }
    hunks
}

fn saturating_line(number: usize) -> u32 {
    u32::try_from(number).unwrap_or(u32::MAX)
}
