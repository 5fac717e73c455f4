//! Finds a path's spellings among many paths, without looking at the others.

/// Paths, each with the position at which it was given.
///
/// One spelling of a file is the end of another. So they are kept backwards and sorted, which puts
/// those that end alike together.
#[derive(Debug, Default)]
pub struct PathIndex(Vec<(Vec<u8>, usize)>);

fn backwards(path: &str) -> Vec<u8> {
    path.bytes().rev().collect()
}

impl<'a> FromIterator<(usize, &'a str)> for PathIndex {
    fn from_iter<Paths: IntoIterator<Item = (usize, &'a str)>>(paths: Paths) -> Self {
        let keyed = paths.into_iter().map(|(position, path)| (backwards(path), position));
        let mut entries: Vec<_> = keyed.collect();
        entries.sort_unstable();
        Self(entries)
    }
}

impl PathIndex {
    pub fn of(paths: &[String]) -> Self {
        paths.iter().map(String::as_str).enumerate().collect()
    }

    /// The positions of the paths for which [`super::path::same_file`] holds.
    pub fn spellings(&self, path: &str) -> impl Iterator<Item = usize> {
        self.entries_like(path).map(|&(_, position)| position)
    }

    /// Whether [`super::path::surely_same_file`] holds for any of the paths.
    pub fn surely_has(&self, path: &str) -> bool {
        if !path.contains('/') {
            return !self.equal_to(&backwards(path)).is_empty();
        }
        self.entries_like(path).any(|(key, _)| key.contains(&b'/'))
    }

    fn entries_like(&self, path: &str) -> impl Iterator<Item = &(Vec<u8>, usize)> + use<'_> {
        let mut key = backwards(path);
        let mut runs = vec![self.equal_to(&key)];
        for length in (1..key.len()).filter(|&length| key[length] == b'/') {
            runs.push(self.equal_to(&key[..length]));
        }
        if !key.is_empty() {
            key.push(b'/');
            runs.push(self.run_from(&key, |longer| longer.starts_with(&key)));
        }
        runs.into_iter().flatten()
    }

    fn equal_to(&self, key: &[u8]) -> &[(Vec<u8>, usize)] {
        self.run_from(key, |other| other == key)
    }

    /// The entries from a key on, for as long as they pass a test.
    fn run_from(&self, key: &[u8], passes: impl Fn(&[u8]) -> bool) -> &[(Vec<u8>, usize)] {
        let rest = &self.0[self.0.partition_point(|(other, _)| other.as_slice() < key)..];
        &rest[..rest.partition_point(|(other, _)| passes(other))]
    }
}
