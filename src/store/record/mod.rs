//! The record: the sealed tables, and the events that seal them.
//!
//! A write to a review goes from `queue` to `writer`, which has `staging` turn its change into
//! rows, and `transaction` commit them with their event.

pub mod cache;
mod chains;
mod column_types;
pub mod compaction;
mod copy;
mod deflate;
pub mod delete;
pub mod documents;
mod event_rows;
pub mod events;
pub mod finding_list;
pub mod load;
pub mod past_findings;
pub mod projects;
pub mod queue;
pub mod redact;
pub mod review_ids;
pub mod review_list;
mod staging;
mod stored_rows;
pub mod tables;
mod text_holders;
pub mod tokens;
pub mod transaction;
pub mod turns;
mod verify;
pub mod writer;
