//! The server as its clients meet it: real HTTP and real SQLite, with a scripted runner and a clock that tests set.

mod access;
mod accounts;
mod cases;
mod console_entry;
mod isolation;
mod leases;
mod mcp;
mod pairing;
mod permissions;
mod plans;
mod recordings;
mod report_page;
mod routing;
mod runs;
mod storage;
mod support;
