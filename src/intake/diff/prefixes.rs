//! Takes `a/` and `b/`, or whichever prefixes git was told to use, off the names in a diff.
//!
//! Git names a file twice, even a new one, so the prefixes are what its two names do not share.

use diffy::patch_set::FileOperation;

pub const ADVICE: &str = "the diff's prefixes cannot be told from its paths; \
    make it with `git diff --src-prefix=a/ --dst-prefix=b/`";

/// What people call the second folder of `diff -ru`. Any other may be a folder of the repository.
const NEW_SIDES: &[&str] = &["new/", "after/", "modified/", "patched/", "head/"];

/// The file's new name, or its old one where it was deleted. The `header` is the rest of its
/// `diff --git` line.
pub fn name_of_file<'p>(
    operation: &'p FileOperation<[u8]>,
    header: Option<&str>,
) -> Result<&'p [u8], String> {
    let (name, prefix_bytes): (&[u8], _) = match (operation, header) {
        (FileOperation::Rename { to, .. } | FileOperation::Copy { to, .. }, _) => return Ok(to),
        (FileOperation::Modify { original, modified }, _) if original == modified => (modified, 0),
        (FileOperation::Modify { original, modified }, None) => {
            (modified, prefix_without_header(modified, original))
        }
        (FileOperation::Create(name) | FileOperation::Delete(name), None) => {
            (name, usual_prefix(name))
        }
        (FileOperation::Modify { original, modified }, Some(_)) => {
            (modified, prefix_of(modified, original)?)
        }
        (FileOperation::Create(name), Some(header)) => {
            let old_name = header.as_bytes().strip_suffix(&**name);
            let old_name = old_name.and_then(|rest| rest.strip_suffix(b" "));
            let (old, new) = old_name.map_or_else(|| names_in(header), |old| (old, &**name));
            (name, prefix_of(new, old)?)
        }
        (FileOperation::Delete(name), Some(header)) => {
            let new_name = header.as_bytes().strip_prefix(&**name);
            let new_name = new_name.and_then(|rest| rest.strip_prefix(b" "));
            let (old, new) = new_name.map_or_else(|| names_in(header), |new| (&**name, new));
            (name, prefix_of(old, new)?)
        }
    };
    name.get(prefix_bytes..).ok_or_else(|| ADVICE.to_owned())
}

fn prefix_without_header(name: &[u8], old_name: &[u8]) -> usize {
    match NEW_SIDES.iter().find(|side| name.starts_with(side.as_bytes())) {
        Some(side) if prefix_of(name, old_name) == Ok(side.len()) => side.len(),
        _ => usual_prefix(name),
    }
}

/// The two names in a header that quotes them, still with their escapes.
fn names_in(header: &str) -> (&[u8], &[u8]) {
    let names = header.split_once("\" \"").or_else(|| header.split_once(' '));
    let (old, new) = names.unwrap_or_default();
    (old.trim_matches('"').as_bytes(), new.trim_matches('"').as_bytes())
}

/// How many bytes of a name are its prefix, given the name on the other side.
fn prefix_of(name: &[u8], other: &[u8]) -> Result<usize, String> {
    let are_usual = usual_prefix(name) > 0 && usual_prefix(other) > 0 && name[0] != other[0];
    if are_usual || other == b"/dev/null" {
        return Ok(usual_prefix(name));
    }
    let is_slash = |byte: &u8| *byte == b'/';
    let mut shared_bytes = 0;
    for (part, other_part) in name.rsplit(is_slash).zip(other.rsplit(is_slash)) {
        if part != other_part {
            if shared_bytes == 0 || may_hold_folder(part, other_part) {
                return Err(ADVICE.to_owned());
            }
            break;
        }
        shared_bytes += part.len() + 1;
    }
    Ok(name.len() + 1 - shared_bytes)
}

/// `old-src` and `new-src` may be the folder `src`, after prefixes that end in no slash.
fn may_hold_folder(part: &[u8], other: &[u8]) -> bool {
    let pairs = part.iter().rev().zip(other.iter().rev());
    let mut shared = pairs.take_while(|(one, other)| one == other);
    shared.any(|(byte, _)| byte.is_ascii_punctuation())
}

/// Git's prefixes are `a/` and `b/`. With `diff.mnemonicPrefix` they are a letter for commit,
/// index, work tree or object.
fn usual_prefix(name: &[u8]) -> usize {
    match name {
        [b'a' | b'b' | b'c' | b'i' | b'w' | b'o', b'/', ..] => 2,
        _ => 0,
    }
}
