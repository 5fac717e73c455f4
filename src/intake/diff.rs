//! A unified diff, reduced to its files and hunks.

use diffy::patch_set::{FileOperation, FilePatch, ParseOptions, PatchSet};

use super::decode;
use crate::error::{Error, Result};
use crate::model::{Diff, DiffFile, path};

pub fn read(body: &[u8]) -> Result<Diff> {
    let mut text = decode::text(body).0.replace("\r\n", "\n");
    if text.trim().is_empty() {
        return Ok(Diff::default());
    }
    // `$(git diff)` drops the last line break.
    if !text.ends_with('\n') {
        text.push('\n');
    }
    let is_git = text.starts_with("diff --git ") || text.contains("\ndiff --git ");
    let options = if is_git { ParseOptions::gitdiff() } else { ParseOptions::unidiff() };
    let mut files = Vec::new();
    for patch in PatchSet::parse_bytes(text.as_bytes(), options) {
        let patch = patch.map_err(|why| {
            Error::invalid("", format!("this is not a whole unified diff: {why}"))
        })?;
        files.push(changed_file(&patch).map_err(|why| Error::invalid("", why))?);
    }
    if files.is_empty() {
        return Err(Error::invalid(
            "",
            "this is not a unified diff; send the output of `git diff`",
        ));
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files.dedup_by(|later, first| {
        let is_same = later.path == first.path;
        if is_same {
            first.hunks.append(&mut later.hunks);
        }
        is_same
    });
    Ok(Diff { files })
}

fn changed_file(patch: &FilePatch<[u8]>) -> Result<DiffFile, String> {
    let clean =
        |name: &[u8]| path::normalise(&String::from_utf8_lossy(name), None).map(|clean| clean.path);
    // Git's prefixes are `a/` and `b/`, or with `diff.mnemonicPrefix` a letter for commit, index, work tree or object.
    let unprefixed = |name: &[u8]| {
        clean(if matches!(name, [b'a' | b'b' | b'c' | b'i' | b'w' | b'o', b'/', ..]) {
            &name[2..]
        } else {
            name
        })
    };
    let (path, renamed_from) = match patch.operation() {
        FileOperation::Create(name) | FileOperation::Delete(name) => (unprefixed(name)?, None),
        FileOperation::Modify { original, modified } if original == modified => {
            (clean(modified)?, None)
        }
        FileOperation::Modify { modified, .. } => (unprefixed(modified)?, None),
        FileOperation::Rename { from, to } => (clean(to)?, Some(clean(from)?)),
        FileOperation::Copy { to, .. } => (clean(to)?, None),
    };
    let hunks = patch
        .patch()
        .as_text()
        .map_or(&[][..], |text| text.hunks())
        .iter()
        .map(|hunk| hunk.new_range());
    let line = |number: usize| u32::try_from(number).unwrap_or(u32::MAX);
    let hunks = hunks
        .filter(|range| !range.is_empty())
        .map(|range| (line(range.start()), line(range.start().saturating_add(range.len() - 1))));
    Ok(DiffFile { path, renamed_from, hunks: hunks.collect() })
}
