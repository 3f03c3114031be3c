//! The site. It reads a publication and presents it; every rule of the method is in the pure crates.

mod browser;
mod handover;
mod pages;
mod refusals;
mod route;
mod shell;
mod site;
mod storage;
mod trust;
mod ui;
mod verifying;
mod worker;

pub use self::handover::{Leave, start};
pub use self::pages::{checking, reading, workbench};
