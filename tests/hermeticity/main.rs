//! Builds that must agree across machines, shown on a real cache server and remote worker.

mod checkouts;
mod client;
mod compatibility;
mod downstream;
mod faults;
mod licences;
mod remote;
mod server;
