//! Running totals by name, for builders that meet the same few names in review after review.

use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct ByName<T>(FxHashMap<String, T>);

impl<T: Default> ByName<T> {
    /// The value under a name. Unlike `HashMap::entry`, this copies the name only on its first use.
    pub fn get_or_default(&mut self, name: &str) -> &mut T {
        if !self.0.contains_key(name) {
            self.0.insert(name.to_owned(), T::default());
        }
        self.0.get_mut(name).expect("it was just inserted")
    }

    /// Every name with its value, in no particular order.
    pub fn into_entries(self) -> impl Iterator<Item = (String, T)> {
        self.0.into_iter()
    }
}
