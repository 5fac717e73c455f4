//! Finds the results in a tree of past reviews, for `reviewdb import` to post.

mod attribution;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use self::attribution::Attribution;
use crate::intake::{self, Metadata, Options};
use crate::model::{Time, Validation};

/// Files with these extensions hold results, so one that cannot be read is a failed run.
const RESULT_EXTENSIONS: &[&str] = &["json", "jsonl", "ndjson", "sarif", "rdjson", "rdjsonl"];
/// Files with these extensions may hold a result, or anything else.
const TEXT_EXTENSIONS: &[&str] = &["md", "txt", "log", "out", "xml", "yaml", "yml"];
const MAX_FILE_BYTES: u64 = 256 << 20;

#[derive(Default)]
pub struct Archive {
    /// By the review's name.
    pub reviews: BTreeMap<String, FilesByRound>,
    pub skipped: Vec<FileNote>,
}

pub type FilesByRound = BTreeMap<u32, Vec<ResultFile>>;

/// A file that holds one agent's result.
pub struct ResultFile {
    pub path: PathBuf,
    pub agent: String,
    /// The Markdown file of the same name beside it, which explains the result.
    pub verbose_file: Option<PathBuf>,
    /// When the document says that it was written.
    stated_at: Option<Time>,
    /// The best guess, for a document that does not say.
    pub assumed_at: Option<Time>,
}

/// Something to tell the user about one file.
pub struct FileNote {
    pub path: PathBuf,
    pub message: String,
}

impl FileNote {
    pub fn new(path: &Path, message: impl Into<String>) -> Self {
        Self { path: path.to_owned(), message: message.into() }
    }
}

impl Archive {
    pub fn scan(top_folder: &Path) -> anyhow::Result<Self> {
        let mut archive = Self::default();
        let mut paths = archive.list_files(top_folder);
        let verbose_files = take_verbose_files(&mut paths);
        // The folder may be given as `.`, which does not show its name.
        let full_path = top_folder.canonicalize()?;
        let top_folder_name = full_path.file_name().unwrap_or_default().to_string_lossy();

        for path in paths {
            let metadata = match read_metadata(&path) {
                Ok(metadata) => metadata,
                Err(why) => {
                    archive.skipped.push(FileNote::new(&path, why));
                    continue;
                }
            };
            let relative_path = path.strip_prefix(top_folder)?;
            let Attribution { review, round, agent } =
                Attribution::of(&top_folder_name, relative_path, &metadata);
            let verbose_file = verbose_files.get(&path.with_extension("")).cloned();
            let stated_at = metadata.at;
            let file = ResultFile { path, agent, verbose_file, stated_at, assumed_at: None };
            archive.add(review, round, file);
        }
        for rounds in archive.reviews.values_mut() {
            assume_missing_dates(rounds);
        }
        Ok(archive)
    }

    pub fn count_files(&self) -> usize {
        self.reviews.values().flat_map(BTreeMap::values).map(Vec::len).sum()
    }

    /// Every file below a folder, in order of name. Whatever else is there is noted as skipped.
    fn list_files(&mut self, top_folder: &Path) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        let walk = WalkDir::new(top_folder).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| entry.file_name() != ".git") {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let path = error.path().unwrap_or(top_folder);
                    self.skipped.push(FileNote::new(path, error.to_string()));
                    continue;
                }
            };
            if entry.path().is_file() {
                paths.push(entry.into_path());
            } else if !entry.file_type().is_dir() && entry.depth() > 0 {
                self.skipped.push(FileNote::new(entry.path(), "not a regular file"));
            }
        }
        paths
    }

    /// An agent has one result in a round, so any file of its after the first is skipped.
    fn add(&mut self, review: String, round: u32, file: ResultFile) {
        let files = self.reviews.entry(review).or_default().entry(round).or_default();
        if files.iter().any(|other| other.agent == file.agent) {
            let why = format!("another file is {}'s result in round {round}", file.agent);
            self.skipped.push(FileNote::new(&file.path, why));
        } else {
            files.push(file);
        }
    }
}

/// Takes each Markdown file that lies beside a result of the same name out of the list. They come
/// back under their paths without the extension.
fn take_verbose_files(paths: &mut Vec<PathBuf>) -> BTreeMap<PathBuf, PathBuf> {
    let mut result_stems = BTreeSet::new();
    for path in paths.iter() {
        if has_extension(path, RESULT_EXTENSIONS) {
            result_stems.insert(path.with_extension(""));
        }
    }
    let mut verbose_files = BTreeMap::new();
    for path in std::mem::take(paths) {
        let stem = path.with_extension("");
        if has_extension(&path, &["md"]) && result_stems.contains(&stem) {
            verbose_files.insert(stem, path);
        } else {
            paths.push(path);
        }
    }
    verbose_files
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let Some(actual) = path.extension() else { return false };
    extensions.iter().any(|extension| actual.eq_ignore_ascii_case(extension))
}

/// What a file says of itself, or why it is no result.
fn read_metadata(path: &Path) -> Result<Metadata, String> {
    let is_result = has_extension(path, RESULT_EXTENSIONS);
    let is_text = has_extension(path, TEXT_EXTENSIONS);
    // macOS keeps the attributes of `ada.json` in `._ada.json` when it writes an archive.
    let file_name = path.file_name().unwrap_or_default();
    let holds_attributes = file_name.as_encoded_bytes().starts_with(b"._");
    if holds_attributes || !(is_result || is_text) {
        return Err("not a kind of file that holds a result".into());
    }
    if path.metadata().is_ok_and(|file| file.len() > MAX_FILE_BYTES) {
        return Err(format!("over the limit of {MAX_FILE_BYTES} bytes"));
    }
    let body = std::fs::read(path).map_err(|why| why.to_string())?;
    let reading = intake::read(&body, &Options::new(Validation::Salvage)).unwrap_or_default();
    if !is_result && reading.format.is_none() {
        return Err("it holds no review, and has no result of its name beside it".into());
    }
    Ok(reading.metadata)
}

/// An undated result takes a date from its round, else from the review's nearest round, else from
/// its file.
fn assume_missing_dates(rounds: &mut FilesByRound) {
    let mut earliest_by_round = Vec::new();
    for (&round, files) in rounds.iter() {
        if let Some(earliest) = files.iter().filter_map(|file| file.stated_at).min() {
            earliest_by_round.push((round, earliest));
        }
    }
    for (&round, files) in rounds {
        let nearest = earliest_by_round.iter().min_by_key(|(other, _)| other.abs_diff(round));
        for file in files {
            if file.stated_at.is_some() {
                continue;
            }
            file.assumed_at = match nearest {
                Some(&(_, earliest)) => Some(earliest),
                None => modified_at(&file.path),
            };
        }
    }
}

fn modified_at(path: &Path) -> Option<Time> {
    let modified = path.metadata().ok()?.modified().ok()?;
    Some(Time::from(modified))
}
