//! One file a page. `session` is the sign-in.

pub mod agents;
pub mod audit;
pub mod finding;
pub mod home;
pub mod hotspots;
pub mod memory;
pub mod overview;
mod overview_charts;
pub mod recurring;
pub mod review;
pub mod reviews;
pub mod search;
pub mod session;
pub mod settings;
