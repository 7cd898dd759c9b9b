//! Builds that must agree across machines, shown on a real cache server and remote worker.

mod checkouts;
mod downstream;
mod faults;
mod remote;
mod server;
