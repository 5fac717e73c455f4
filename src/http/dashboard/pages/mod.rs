//! One file a page. `triage` holds the forms that change something, and `session` the sign-in.

pub mod agents;
pub mod audit;
pub mod finding;
pub mod home;
pub mod hotspots;
pub mod memory;
pub mod overview;
pub mod review;
pub mod reviews;
pub mod search;
pub mod session;
pub mod triage;
