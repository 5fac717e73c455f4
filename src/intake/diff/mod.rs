//! Reads a unified diff: its files and hunks, a hash of its content, and on request its lines.

mod context;
mod prefixes;
mod series;

use diffy::Line;
use diffy::patch_set::{FileOperation, FilePatch, ParseOptions, PatchSet};
use sha2::{Digest, Sha256};

use self::series::TouchedPaths;
use super::{decode, nul};
use crate::error::{Error, Result};
use crate::model::{Diff, DiffFile, DiffLines, FileLines, HunkLines, path};

const GIT_HEADER: &str = "diff --git ";

/// One file's patch, with the rest of its `diff --git` line where it has one.
type PatchWithHeader<'t> = (FilePatch<'t, [u8]>, Option<&'t str>);

pub fn read(body: &[u8]) -> Result<Diff> {
    let text = text_of(body);
    if text.trim().is_empty() {
        return Ok(Diff::default());
    }
    match summarise(&text) {
        Ok(diff) => Ok(diff),
        Err(_) if nul::is_in_first_line(&text) => Err(Error::invalid("", nul::ADVICE)),
        Err(reason) => Err(Error::invalid("", reason)),
    }
}

/// The lines of the files that are wanted. A stored diff that a redaction has broken gives as much
/// as can still be read.
pub fn read_lines(body: &[u8], is_wanted: impl Fn(&str) -> bool) -> DiffLines {
    let text = text_of(body);
    let mut lines = DiffLines::default();
    for (patch, header) in patches(&text).map_while(Result::ok) {
        if let Ok(file) = changed_file(&patch, header)
            && is_wanted(&file.path)
        {
            lines.files.insert(file.path, file_lines(&patch));
        }
    }
    lines
}

fn text_of(body: &[u8]) -> String {
    let mut text = decode::text(body).text.replace("\r\n", "\n");
    // `$(git diff)` drops the last line break.
    if !text.ends_with('\n') {
        text.push('\n');
    }
    text
}

fn patches(text: &str) -> impl Iterator<Item = Result<PatchWithHeader<'_>, String>> {
    let mut headers = text.lines().filter_map(|line| line.strip_prefix(GIT_HEADER)).peekable();
    let is_git = headers.peek().is_some();
    let options = if is_git { ParseOptions::gitdiff() } else { ParseOptions::unidiff() };
    // The parser would skip a mail up to its first `---` line, which may lie inside a hunk.
    let patches = if is_git { text.strip_prefix("From ").unwrap_or(text) } else { text };
    PatchSet::parse_bytes(patches.as_bytes(), options).map(move |patch| match patch {
        Ok(patch) => Ok((patch, headers.next())),
        Err(error) if error.to_string().contains("diff --git path") => Err(prefixes::ADVICE.into()),
        Err(error) => Err(format!("this is not a whole unified diff: {error}")),
    })
}

fn summarise(text: &str) -> Result<Diff, String> {
    series::refuse_merge(text)?;
    let mut touched_paths = TouchedPaths::default();
    let mut files = Vec::new();
    let mut hashes = Vec::new();
    for patch in patches(text) {
        let (patch, header) = patch?;
        let file = changed_file(&patch, header)?;
        touched_paths.add(&file, patch.operation())?;
        hashes.push(hash_of_change(&file, &patch));
        files.push(file);
    }
    if files.is_empty() {
        return Err("this is not a unified diff; send the output of `git diff`".into());
    }
    // The order of the files is a setting of git's.
    hashes.sort_unstable();
    let content_hash = Some(hex::encode(Sha256::digest(hashes.concat())));
    Ok(Diff { files: merge_by_path(files), content_hash, ..Diff::default() })
}

/// A rebase changes line numbers, the lines around a change, and where hunks begin and end. So the
/// hash takes only the file's names and mode, the removed lines and the added ones.
fn hash_of_change(file: &DiffFile, patch: &FilePatch<[u8]>) -> [u8; 32] {
    let mut removed = Sha256::new();
    let mut added = Sha256::new();
    for hunk in hunks_of(patch) {
        for line in hunk.lines() {
            match line {
                Line::Delete(text) => removed.update(text),
                Line::Insert(text) => added.update(text),
                Line::Context(_) => {}
            }
        }
    }
    let is_new_mode = patch.operation().is_modify() && patch.old_mode() != patch.new_mode();
    let mode = if is_new_mode { patch.new_mode() } else { None };
    let names = format!("{:?} {:?} {mode:?}", file.path, file.renamed_from);
    let hasher = Sha256::new().chain_update(removed.finalize()).chain_update(added.finalize());
    hasher.chain_update(names).finalize().into()
}

/// A binary file has none.
fn hunks_of<'p>(patch: &'p FilePatch<[u8]>) -> &'p [diffy::Hunk<'p, [u8]>] {
    patch.patch().as_text().map_or(&[], |text_patch| text_patch.hunks())
}

fn file_lines(patch: &FilePatch<[u8]>) -> FileLines {
    let as_text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end().to_owned();
    let mut file = FileLines::default();
    for hunk in hunks_of(patch) {
        let mut lines = Vec::new();
        for line in hunk.lines() {
            if let Line::Context(text) | Line::Insert(text) = line {
                lines.push(as_text(text));
            }
        }
        file.hunks.push(HunkLines {
            first_line: saturating_line(hunk.new_range().start()),
            old_length: saturating_line(hunk.old_range().len()),
            heading: hunk.function_context().map(as_text).unwrap_or_default(),
            lines,
        });
    }
    file
}

/// Sorts the files, and joins the hunks of one that was removed and created again.
fn merge_by_path(mut files: Vec<DiffFile>) -> Vec<DiffFile> {
    files.sort_by(|one, other| one.path.cmp(&other.path));
    let mut merged: Vec<DiffFile> = Vec::with_capacity(files.len());
    for file in files {
        match merged.last_mut() {
            Some(previous) if previous.path == file.path => {
                previous.hunks.extend(file.hunks);
                previous.removals.extend(file.removals);
            }
            _ => merged.push(file),
        }
    }
    merged
}

fn changed_file(patch: &FilePatch<[u8]>, header: Option<&str>) -> Result<DiffFile, String> {
    let path = normalised_path(prefixes::name_of_file(patch.operation(), header)?)?;
    let renamed_from = match patch.operation() {
        FileOperation::Rename { from, .. } => Some(normalised_path(from)?),
        _ => None,
    };
    let mut file = DiffFile { path, renamed_from, ..DiffFile::default() };
    for hunk in hunks_of(patch) {
        let range = hunk.new_range();
        if range.is_empty() {
            file.removals.push(saturating_line(range.start()));
            continue;
        }
        for (first, last) in context::shown_ranges(hunk) {
            file.hunks.push((saturating_line(first), saturating_line(last)));
        }
    }
    Ok(file)
}

fn normalised_path(name: &[u8]) -> Result<String, String> {
    let normalised = path::normalise(&String::from_utf8_lossy(name), None)?;
    Ok(normalised.path)
}

fn saturating_line(number: usize) -> u32 {
    u32::try_from(number).unwrap_or(u32::MAX)
}
