//! Asks git about the checkout that the current folder is in. Nothing in it is changed.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use crate::model::names;

/// Untracked files of these kinds are what reviewers and tools leave behind. If they counted as
/// code, saving a review would pass for a fix.
const LEFTOVERS: &[&str] = &[
    "json",
    "jsonl",
    "sarif",
    "xml",
    "csv",
    "md",
    "txt",
    "log",
    "out",
    "err",
    "diff",
    "patch",
    "pyc",
    "swp",
    "db",
    "sqlite",
    "sqlite3",
    "*-wal",
    "*-shm",
    "*-journal",
    "DS_Store",
];
const TREE_DIGITS: usize = 12;

pub struct Checkout {
    pub root: PathBuf,
}

/// The code that is at hand, committed or not.
pub struct WorkingCode {
    /// What stands for it in a round: its commit, or else `uncommitted-` and its tree's hash.
    pub commit: String,
    /// `None` where it was named, and not read from a checkout.
    tree: Option<String>,
    /// The commit that it starts from.
    head: String,
    snapshot: Option<Snapshot>,
}

/// The working files as a tree, whose objects lie outside the repository.
struct Snapshot {
    tree: String,
    variables: Vec<(&'static str, OsString)>,
    _folder: TempDir,
}

impl Checkout {
    pub fn find() -> Option<Self> {
        let root = line(git(Path::new(".")).args(["rev-parse", "--show-toplevel"])).ok()?;
        Some(Self { root: root.into() })
    }

    /// The path of its remote, such as `acme/shop`, or else the name of its folder.
    pub fn project(&self) -> String {
        let remotes = self.ask(&["remote"]).unwrap_or_default();
        let remote = remotes.lines().find(|&name| name == "origin").or(remotes.lines().next());
        let url = remote.and_then(|name| self.ask(&["remote", "get-url", "--", name]).ok());
        if let Some(name) = url.as_deref().and_then(project_in_url) {
            return name;
        }
        // All the worktrees of a repository are one project.
        let shared = self.git_path(&["--git-common-dir"]).ok().filter(|it| it.ends_with(".git"));
        let folder = shared.as_deref().and_then(Path::parent).unwrap_or(&self.root);
        folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn branch(&self) -> Option<String> {
        self.ask(&["branch", "--show-current"]).ok().filter(|name| !name.is_empty())
    }

    pub(super) fn working_code(&self) -> Result<WorkingCode> {
        let snapshot =
            self.snapshot().context("cannot tell whether there are uncommitted changes")?;
        let tree = Some(snapshot.tree.clone());
        // A new repository has no commit yet.
        let head = self.ask(&["rev-parse", "--verify", "HEAD"]).unwrap_or_default();
        if tree_of("HEAD") == tree {
            return Ok(WorkingCode { tree, ..WorkingCode::of_commit(&head) });
        }
        let commit = name_without_commit(&snapshot.tree);
        Ok(WorkingCode { commit, tree, head, snapshot: Some(snapshot) })
    }

    /// What the code changes since it left `base`, as a pull request would show it.
    pub fn diff(&self, base: &str, code: &WorkingCode) -> Result<Vec<u8>> {
        let fork =
            self.ask(&["merge-base", "--end-of-options", base, &code.head]).with_context(|| {
                format!(
                    "cannot find where the change left {base}; a shallow clone may lack that commit"
                )
            })?;
        let mut diff = git(&self.root);
        // The user's settings may change what `git diff` prints, and do not bear on this.
        diff.args(["diff-tree", "-r", "--patch", "--find-renames", &fork]);
        match &code.snapshot {
            Some(snapshot) => diff.envs(snapshot.variables.clone()).arg(&snapshot.tree),
            None => diff.arg(&code.head),
        };
        output(&mut diff)
    }

    fn snapshot(&self) -> Result<Snapshot> {
        let folder = tempfile::tempdir()?;
        let index = folder.path().join("index");
        let own_index = self.git_path(&["--git-path", "index"])?;
        if own_index.exists() {
            // By the index's own time, git tells which files may have changed unseen.
            std::fs::copy(&own_index, &index)?;
            let written_at = own_index.metadata()?.modified()?;
            std::fs::File::options().write(true).open(&index)?.set_modified(written_at)?;
        }
        let own_objects = self.git_path(&["--git-path", "objects"])?;
        let variables = vec![
            ("GIT_INDEX_FILE", index.into_os_string()),
            ("GIT_OBJECT_DIRECTORY", folder.path().into()),
            ("GIT_ALTERNATE_OBJECT_DIRECTORIES", own_objects.into_os_string()),
        ];
        let in_snapshot = |arguments: &[&str]| {
            let mut command = git(&self.root);
            command.envs(variables.clone()).args(arguments);
            command
        };
        output(&mut in_snapshot(&["add", "--update"]))?;
        let leftovers = LEFTOVERS.iter().map(|ending| format!(":(exclude,glob)**/*.{ending}"));
        output(in_snapshot(&["add", "--all", "--"]).args(leftovers))?;
        // All that still differs is in submodules, of which a tree holds only the commit.
        let left =
            line(&mut in_snapshot(&["diff", "--name-only", "--ignore-submodules=untracked"]))?;
        if let Some(submodule) = left.lines().next() {
            bail!("the submodule {submodule} has changes; commit or stash them there");
        }
        let tree = line(&mut in_snapshot(&["write-tree"]))?;
        Ok(Snapshot { tree, variables, _folder: folder })
    }

    fn git_path(&self, which: &[&str]) -> Result<PathBuf> {
        Ok(self.root.join(line(git(&self.root).arg("rev-parse").args(which))?))
    }

    fn ask(&self, arguments: &[&str]) -> Result<String> {
        line(git(&self.root).args(arguments))
    }
}

impl WorkingCode {
    pub fn of_commit(commit: &str) -> Self {
        Self { commit: commit.into(), tree: None, head: commit.into(), snapshot: None }
    }

    /// Whether a round's commit is what these very files were called before they were committed.
    pub fn was_uncommitted_as(&self, name: &str) -> bool {
        self.tree.as_deref().is_some_and(|tree| name == name_without_commit(tree))
    }

    /// Whether a round's commit holds these very files, as one does that has been reworded since.
    pub fn has_tree_of(&self, commit: &str) -> bool {
        self.tree.is_some() && names::is_whole_hash(commit) && tree_of(commit) == self.tree
    }
}

fn name_without_commit(tree: &str) -> String {
    format!("uncommitted-{}", &tree[..TREE_DIGITS])
}

fn tree_of(commit: &str) -> Option<String> {
    line(git(Path::new(".")).args(["rev-parse", "--verify", &format!("{commit}^{{tree}}")])).ok()
}

/// Reads `https://host/acme/shop.git` and `git@host:acme/shop.git`. Of a local path, it takes the
/// last name.
fn project_in_url(url: &str) -> Option<String> {
    let url = url.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/');
    let path = match url.split_once("://") {
        Some(("file", path)) => path.rsplit('/').next()?,
        Some((_, rest)) => rest.split_once('/')?.1,
        None => match url.split_once(':') {
            Some((host, path)) if host.len() > 1 && !host.contains('/') => path,
            _ => url.rsplit(['/', '\\']).next()?,
        },
    };
    Some(path.trim_matches(['/', '.']).to_owned()).filter(|path| !path.is_empty())
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).stdin(Stdio::null());
    command
}

fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().context("cannot run git")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "git failed: {}", complaint.trim());
    Ok(output.stdout)
}

fn line(command: &mut Command) -> Result<String> {
    Ok(String::from_utf8_lossy(&output(command)?).trim_end_matches('\n').to_owned())
}
