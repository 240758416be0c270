//! Pilotfish gives an AI agent a browser, with the same commands over MCP, a CLI and HTTP.
//!
//! [`Session`] runs those commands in your own process; `docs/embedding.md` explains it.
//! `docs/architecture.md` is the map of the modules.

// Without the launcher, the protocol's methods for a whole browser go unused.
#![cfg_attr(not(feature = "launcher"), allow(dead_code, unused_imports))]

mod browser;
mod cdp;
mod commands;
mod config;
mod deadline;
mod embedded;
mod engine;
mod error;
mod fronts;
mod home;
mod hub;
mod journal;
mod json;
mod limits;
mod options;
mod picture;
mod platform;
mod policy;
#[cfg(test)]
mod properties;
mod pulse;
mod report;
mod wire;

pub use fronts::{
    cli::run_cli,
    library::{Error, Image, Reply, Session},
};
