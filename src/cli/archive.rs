//! Works out which review, round and agent each file of an archive belongs to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::intake::{self, Metadata, Options};
use crate::model::{Limits, Time, Validation, names};

/// These hold results, so one that cannot be read is a failed run.
const RESULT_EXTENSIONS: &[&str] = &["json", "jsonl", "ndjson", "sarif", "rdjson", "rdjsonl"];
/// These may hold one.
const TEXT_EXTENSIONS: &[&str] = &["md", "txt", "log", "out"];
/// Names that say what a file is, not who wrote it.
const GENERIC_NAMES: &[&str] = &[
    "review",
    "reviews",
    "result",
    "results",
    "findings",
    "output",
    "report",
    "code-review",
    "code_review",
];

pub struct Planned {
    pub path: PathBuf,
    pub agent: String,
    /// Set where the document has no date of its own.
    pub at: Option<Time>,
    pub verbose: Option<PathBuf>,
    written_at: Option<Time>,
}

#[derive(Default)]
pub struct Archive {
    /// By review, then round.
    pub reviews: BTreeMap<String, BTreeMap<u32, Vec<Planned>>>,
    pub skipped: Vec<(PathBuf, String)>,
}

/// Splits `ada_r2`, `ada-round2` or `round-2` into the name and the round.
fn split_round(name: &str) -> (&str, Option<u32>) {
    static ROUND: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^(?:(.*?)[-_. ])?(?:r|round[-_ ]?)([1-9][0-9]{0,3})$")
            .expect("a valid pattern")
    });
    ROUND.captures(name).map_or((name, None), |found| {
        (found.get(1).map_or("", |name| name.as_str()), found[2].parse().ok())
    })
}

fn clean_review(name: &str) -> String {
    names::review(name, &Limits::DEFAULT).unwrap_or_else(|_| name.to_owned())
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

impl Archive {
    pub fn scan(root: &Path) -> anyhow::Result<Self> {
        let (mut archive, mut files) = (Self::default(), Vec::new());
        let walk = walkdir::WalkDir::new(root)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| entry.file_name() != ".git");
        for entry in walk {
            match entry {
                Ok(entry) if entry.path().is_file() => files.push(entry.into_path()),
                Ok(entry) if !entry.file_type().is_dir() && entry.depth() > 0 => {
                    archive.skipped.push((entry.into_path(), "not a regular file".into()))
                }
                Ok(_) => {}
                Err(error) => archive
                    .skipped
                    .push((error.path().unwrap_or(root).to_owned(), error.to_string())),
            }
        }
        let root_name =
            root.canonicalize()?.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let results: std::collections::BTreeSet<_> = files
            .iter()
            .filter(|path| has_extension(path, RESULT_EXTENSIONS))
            .map(|path| path.with_extension(""))
            .collect();
        let (verbose, files): (Vec<_>, Vec<_>) = files.into_iter().partition(|path| {
            has_extension(path, &["md"]) && results.contains(&path.with_extension(""))
        });
        let verbose: BTreeMap<_, _> =
            verbose.into_iter().map(|path| (path.with_extension(""), path)).collect();
        for path in files {
            match peek(&path) {
                Ok(read) => archive.place(
                    path.strip_prefix(root)?,
                    &root_name,
                    read,
                    verbose.get(&path.with_extension("")).cloned(),
                    path.clone(),
                ),
                Err(why) => archive.skipped.push((path, why)),
            }
        }
        archive.reviews.values_mut().for_each(lend_dates);
        Ok(archive)
    }

    fn place(
        &mut self,
        relative: &Path,
        root_name: &str,
        read: Metadata,
        verbose: Option<PathBuf>,
        path: PathBuf,
    ) {
        let folders: Vec<_> = relative
            .parent()
            .into_iter()
            .flatten()
            .map(|folder| folder.to_string_lossy())
            .collect();
        let folders: Vec<_> = folders.iter().map(|folder| split_round(folder)).collect();
        let stem = relative.file_stem().unwrap_or_default().to_string_lossy();
        let ((name, file_round), (root_name, root_round)) =
            (split_round(&stem), split_round(root_name));
        let mut parts: Vec<_> = folders
            .iter()
            .filter(|(name, _)| !name.is_empty())
            .map(|(name, _)| clean_review(name))
            .collect();
        let root_names_review =
            names::is_number(&clean_review(root_name)) && !names::is_number(root_name);
        if root_names_review || (parts.is_empty() && read.review.is_none()) {
            parts.insert(0, clean_review(root_name));
        }
        let review = if parts.is_empty() {
            clean_review(&read.review.unwrap_or_default())
        } else {
            parts.join("/")
        };
        let round = file_round
            .or(folders.iter().rev().find_map(|(_, round)| *round))
            .or(root_round)
            .or(read.round)
            .unwrap_or(1);
        let name = name.to_lowercase();
        let is_generic = GENERIC_NAMES.contains(&name.as_str())
            || !name.contains(char::is_alphabetic)
            || clean_review(&name) == review;
        let in_document = read.agent.and_then(|agent| names::agent(&agent, &Limits::DEFAULT).ok());
        let is_elaborated = |agent: &String| {
            GENERIC_NAMES
                .iter()
                .any(|word| name.replace(word, "").trim_matches(['-', '_', '.']) == agent)
        };
        let agent = in_document
            .filter(|agent| is_generic || is_elaborated(agent))
            .or_else(|| names::agent(&name, &Limits::DEFAULT).ok());
        let planned = Planned {
            path,
            agent: agent.unwrap_or_else(|| "unknown".into()),
            at: None,
            verbose,
            written_at: read.at,
        };
        let files = self.reviews.entry(review).or_default().entry(round).or_default();
        if files.iter().any(|other| other.agent == planned.agent) {
            self.skipped.push((
                planned.path,
                format!("another file is {}'s result in round {round}", planned.agent),
            ));
        } else {
            files.push(planned);
        }
    }
}

/// What a file says of itself, or why it is no result.
fn peek(path: &Path) -> Result<Metadata, String> {
    const MOST_BYTES: u64 = 256 << 20;
    let is_result = has_extension(path, RESULT_EXTENSIONS);
    if (!is_result && !has_extension(path, TEXT_EXTENSIONS))
        || path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"))
    {
        return Err("not a kind of file that holds a result".into());
    }
    if path.metadata().is_ok_and(|file| file.len() > MOST_BYTES) {
        return Err(format!("over the limit of {MOST_BYTES} bytes"));
    }
    let reading = intake::read(
        &std::fs::read(path).map_err(|why| why.to_string())?,
        &Options::new(Validation::Salvage),
    )
    .unwrap_or_default();
    if is_result || reading.format.is_some() {
        Ok(reading.metadata)
    } else {
        Err("it holds no review, and has no result of its name beside it".into())
    }
}

/// An undated result takes a date from its round, else from the review's nearest round, else from its file.
fn lend_dates(rounds: &mut BTreeMap<u32, Vec<Planned>>) {
    let earliest = |files: &Vec<Planned>| files.iter().filter_map(|file| file.written_at).min();
    let dates: Vec<_> =
        rounds.iter().filter_map(|(&round, files)| Some((round, earliest(files)?))).collect();
    for (round, files) in rounds {
        let borrowed =
            dates.iter().min_by_key(|(other, _)| other.abs_diff(*round)).map(|&(_, date)| date);
        for file in files.iter_mut().filter(|file| file.written_at.is_none()) {
            file.at = borrowed.or_else(|| {
                file.path.metadata().and_then(|about| about.modified()).ok().map(Time::from)
            });
        }
    }
}
