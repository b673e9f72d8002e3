//! Loom's models of whole endpoints, on the real rings and doorbells.
//!
//! A sleep until the next review never times out here, so a lost wake is a deadlock, which loom
//! reports.

mod flow_control;
mod rank;
mod waiters;
