//! Builds that must agree across machines, shown on a real cache server and remote worker.

mod checkouts;
mod client;
mod downstream;
mod faults;
mod remote;
mod server;
