//! Pieces of markup that pages are put together from.

pub mod badge;
pub mod chart;
pub mod format;
pub mod lists;
pub mod markdown;
pub mod menu;
pub mod merge;
pub mod occurrences;
pub mod pager;
pub mod past;
pub mod period;
pub mod results;
pub mod review_heading;
pub mod table;
