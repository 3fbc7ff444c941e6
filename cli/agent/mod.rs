//! Connecting AI coding agents: `cuecast agent install`, `cuecast mcp` and `cuecast doctor`.

mod access;
pub mod bridge;
pub mod doctor;
pub mod install;
