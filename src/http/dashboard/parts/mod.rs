//! Pieces of markup that pages are put together from.

pub mod badge;
pub mod chart;
pub mod format;
pub mod lists;
pub mod markdown;
pub mod menu;
pub mod period;
pub mod review_heading;
