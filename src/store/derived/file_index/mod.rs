//! The table `precedents`, which finds a project's findings by their file.
//!
//! A finding has one row, under its file, which holds hashes of three of its words. A memory is
//! looked up by every write, so it also has rows under its words. A lookup reads only the latest
//! rows under each key, so its cost is bounded however old the project is. The keys are hashes, so whatever
//! they lead to is checked against the record.

mod key;
mod lookup;
mod updates;

pub use self::key::{Key, Partition};
pub use self::lookup::{LATEST_IN_FILE, look_up};
pub use self::updates::FileIndexUpdates;
