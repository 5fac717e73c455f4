//! The code that a diff shows. It is read from the diff's document only when it is needed.

use rustc_hash::FxHashMap;

#[derive(Debug, Clone, Default)]
pub struct DiffLines {
    /// By each file's new path.
    pub files: FxHashMap<String, FileLines>,
}

#[derive(Debug, Clone, Default)]
pub struct FileLines {
    /// From the top of the file down.
    pub hunks: Vec<HunkLines>,
}

#[derive(Debug, Clone)]
pub struct HunkLines {
    /// The number of the first of `lines`. Where there are none, the line after which some went.
    pub first_line: u32,
    /// How many lines the hunk has on the old side.
    pub old_length: u32,
    /// What git prints after the `@@`, which is mostly the start of the enclosing function.
    pub heading: String,
    /// The new side: the added lines and those around them.
    pub lines: Vec<String>,
}

impl FileLines {
    /// The hunk that shows a line, and the line's index in it.
    pub fn find(&self, line: u32) -> Option<(&HunkLines, usize)> {
        for hunk in &self.hunks {
            let index = line.checked_sub(hunk.first_line)? as usize;
            if index < hunk.lines.len() {
                return Some((hunk, index));
            }
        }
        None
    }

    /// The number that a line outside every hunk had before the change.
    pub fn old_line(&self, line: u32) -> i64 {
        let mut old_line = i64::from(line);
        for hunk in self.hunks.iter().take_while(|hunk| hunk.first_line < line) {
            old_line += i64::from(hunk.old_length) - hunk.lines.len() as i64;
        }
        old_line
    }
}
