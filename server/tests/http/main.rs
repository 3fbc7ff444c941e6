//! The server as its clients meet it: real HTTP and real SQLite, with a scripted runner and a clock that tests set.

mod access;
mod accounts;
mod agent_guide;
mod case_lists;
mod cases;
mod console_cases;
mod console_entry;
mod console_settings;
mod hand;
mod history;
mod isolation;
mod leases;
mod mcp;
mod overview;
mod pairing;
mod permissions;
mod plans;
mod recordings;
mod repairs;
mod report_page;
mod revisions;
mod routing;
mod runs;
mod scrubbing;
mod storage;
mod support;
