//! The ways in. Each is thin, is derived from the catalog, and knows no browser.

pub mod cli;
mod demo;
mod http;
pub mod library;
#[cfg(test)]
mod manual;
mod mcp;
mod questions;
mod stdio;
mod viewer;
