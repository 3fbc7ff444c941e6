//! The server as its clients meet it: real HTTP and real SQLite, with a scripted runner and a clock that tests set.

mod access;
mod leases;
mod mcp;
mod recordings;
mod report_page;
mod runs;
mod storage;
mod support;
