//! File paths: relative, in NFC, with `/` and without `..`.

use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;

use super::Limits;
use crate::text::quote;

#[derive(Debug, PartialEq)]
pub struct Normalised {
    pub path: String,
    /// The path was absolute and not under the root, so it still holds the checkout's folders.
    pub unrooted: bool,
}

/// Brings a path into its one spelling. `root` is the checkout's folder, which is cut off the
/// front of an absolute path.
pub fn normalise(text: &str, root: Option<&str>) -> Result<Normalised, String> {
    if text.len() > Limits::PATH_BYTES {
        return Err(too_long());
    }
    let unified = unify(text);
    let (is_absolute, rest) = split_root(&unified);
    let below_root = match root {
        Some(root) if is_absolute => strip_root(rest, &unify(root)),
        _ => None,
    };
    let mut segments = Vec::new();
    for segment in below_root.unwrap_or(rest).split('/') {
        match segment.trim() {
            "" | "." => {}
            ".." if segments.is_empty() => return Err(climbs_out(text)),
            ".." => {
                segments.pop();
            }
            _ => segments.push(segment),
        }
    }
    // Resolving `..` can bring a drive to the front again.
    let drives = segments.iter().take_while(|segment| is_drive(segment.trim())).count();
    let path = segments[drives..].join("/").trim().to_owned();
    if path.len() > Limits::PATH_BYTES {
        return Err(too_long());
    }
    Ok(Normalised { path, unrooted: is_absolute && below_root.is_none() })
}

fn too_long() -> String {
    format!("the path is over the limit of {} bytes", Limits::PATH_BYTES)
}

fn climbs_out(path: &str) -> String {
    let path = quote(path);
    format!("the path {path} climbs out of the repository; give it from the repository's root")
}

/// Decodes a `file:` URI, and gives the path forward slashes and composed characters.
fn unify(text: &str) -> String {
    let text = text.trim().trim_matches('`');
    let decoded = match text.get(..5) {
        Some(scheme) if scheme.eq_ignore_ascii_case("file:") && text[5..].starts_with('/') => {
            percent_decode_str(&text[5..]).decode_utf8_lossy()
        }
        _ => text.into(),
    };
    if decoded.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\') {
        return decoded.into_owned();
    }
    let mut unified = String::with_capacity(decoded.len());
    for c in decoded.nfc() {
        // In JSON, the unescaped Windows path `src\new\test.rs` reads as a newline and a tab.
        match c {
            '\\' => unified.push('/'),
            '\n' => unified.push_str("/n"),
            '\t' => unified.push_str("/t"),
            '\r' => unified.push_str("/r"),
            '\u{8}' => unified.push_str("/b"),
            '\u{c}' => unified.push_str("/f"),
            c if c.is_control() => unified.push(char::REPLACEMENT_CHARACTER),
            c => unified.push(c),
        }
    }
    unified.nfc().collect()
}

fn is_drive(segment: &str) -> bool {
    matches!(segment.as_bytes(), [letter, b':'] if letter.is_ascii_alphabetic())
}

/// Whether the path is absolute, and what follows its slashes, drive or `~`.
fn split_root(path: &str) -> (bool, &str) {
    let rest = path.trim_start_matches('/');
    match rest.split_once('/') {
        Some((first, after)) if is_drive(first) || first == "~" => (true, after),
        _ => (rest.len() < path.len(), rest),
    }
}

fn strip_root<'a>(path: &'a str, root: &str) -> Option<&'a str> {
    let root = split_root(root).1.trim_end_matches('/');
    let (head, tail) = path.split_at_checked(root.len())?;
    let ends_at_folder = root.is_empty() || tail.is_empty() || tail.starts_with('/');
    if head.eq_ignore_ascii_case(root) && ends_at_folder { Some(tail) } else { None }
}

/// Whether two paths can be spellings of one file: `ci/work/src/a.rs`, `src/a.rs` and `a.rs` can.
pub fn same_file(a: &str, b: &str) -> bool {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    match long.strip_suffix(short) {
        Some(folders) => folders.is_empty() || (folders.ends_with('/') && !short.is_empty()),
        None => false,
    }
}

/// As [`same_file`], where a wrong yes would hide something. A bare `orders.py` may be the one at
/// the top, and so is not `admin/orders.py`.
pub fn surely_same_file(a: &str, b: &str) -> bool {
    a == b || (a.contains('/') && b.contains('/') && same_file(a, b))
}

/// As [`surely_same_file`], for two changes that may be to different packages of one repository.
/// `src/a.rs` is not `billing/src/a.rs`, so the longer must start as a machine's own path does.
pub fn same_file_in_any_review(a: &str, b: &str) -> bool {
    const TOP_FOLDERS: &[&str] = &[
        "home",
        "Users",
        "root",
        "tmp",
        "var",
        "private",
        "mnt",
        "opt",
        "github",
        "builds",
        "workspace",
        "workspaces",
        "__w",
    ];
    let longer = if a.len() > b.len() { a } else { b };
    let is_absolute = longer.split('/').next().is_some_and(|top| TOP_FOLDERS.contains(&top));
    a == b || (is_absolute && surely_same_file(a, b))
}

/// The end of a path that all its spellings share. That takes in the folder where the name is one
/// that many folders have.
pub fn telling_name(path: &str) -> &str {
    const COMMON_STEMS: &[&str] = &[
        "mod",
        "lib",
        "main",
        "index",
        "__init__",
        "page",
        "route",
        "layout",
        "models",
        "views",
        "conftest",
        "package",
        "Cargo",
        "README",
        "Makefile",
        "Dockerfile",
    ];
    let name = file_name(path);
    if !name.split('.').next().is_some_and(|stem| COMMON_STEMS.contains(&stem)) {
        return name;
    }
    path.rmatch_indices('/').nth(1).map_or(path, |(slash, _)| &path[slash + 1..])
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The folder that holds the file, with its trailing slash. It is empty at the top.
pub fn folder(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}
