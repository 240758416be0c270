//! Pilotfish gives an AI agent a browser, with the same commands over MCP, a CLI and HTTP.
//!
//! [`Session`] runs those commands in your own process; `docs/embedding.md` explains it.
//! `docs/architecture.md` is the map of the modules.

// The printing macros panic when the disk is full or the reader has gone.
#![warn(clippy::print_stdout, clippy::print_stderr)]
// Without the launcher, the protocol's methods for a whole browser go unused.
#![cfg_attr(not(feature = "launcher"), allow(dead_code, unused_imports))]

mod approval;
mod base;
mod browser;
mod cdp;
mod command;
mod commands;
mod dispatch;
mod documents;
mod driver;
mod engine;
mod flow;
mod fronts;
mod hub;
mod journal;
mod link;
mod picture;
mod policy;
#[cfg(test)]
mod properties;
mod report;
mod session;
mod standalone;

pub use fronts::{
    cli::run_cli,
    library::{Error, Image, Reply, Session},
};
