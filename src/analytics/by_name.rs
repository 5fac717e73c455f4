//! Totals by name, for sums that meet the same few names in review after review.

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use super::calendar::Calendar;
use super::rollup::Summary;

#[derive(Default)]
pub struct ByName<T>(FxHashMap<CompactString, T>);

impl<T: Default> ByName<T> {
    /// Edits the value under a name. Unlike `HashMap::entry`, this copies the name only on its
    /// first use.
    pub fn edit<R>(&mut self, name: &str, edit: impl FnOnce(&mut T) -> R) -> R {
        match self.0.get_mut(name) {
            Some(value) => edit(value),
            None => edit(self.0.entry(name.into()).or_default()),
        }
    }

    /// Every name with its value, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }
}

impl<T: Summary> Summary for ByName<T> {
    fn absorb(&mut self, other: &Self) {
        self.0.reserve(other.0.len().saturating_sub(self.0.len()));
        for (name, value) in other.iter() {
            self.edit(name, |own| own.absorb(value));
        }
    }

    fn compact(&mut self) {
        self.0.values_mut().for_each(T::compact);
    }

    fn is_cut_by(&self, calendar: &Calendar) -> bool {
        self.0.values().any(|value| value.is_cut_by(calendar))
    }

    fn bytes(&self) -> usize {
        let mut bytes = self.0.capacity() * size_of::<(CompactString, T)>();
        for (name, value) in &self.0 {
            bytes += value.bytes() + if name.is_heap_allocated() { name.len() } else { 0 };
        }
        bytes
    }
}

impl Summary for u64 {
    fn absorb(&mut self, other: &Self) {
        *self += other;
    }
}
