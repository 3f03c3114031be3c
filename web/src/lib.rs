//! The site. It reads a publication and presents it; every rule of the method is in the pure crates,
//! and all verification runs in the worker.

mod browser;
mod handover;
mod pages;
mod route;
mod shell;
mod site;
mod storage;
mod trust;
mod ui;
mod worker;

use leptos::mount::mount_to;
use leptos::prelude::document;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;

pub fn start_reading() {
    spawn_local(async {
        let site = site::Site::open().await;
        // The static introduction stays up until there is something better to show.
        if let Some(splash) = document().get_element_by_id("splash") {
            splash.remove();
        }
        let Some(body) = document().body() else { return };
        handover::hold(mount_to(body, move || shell::shell(site, None, handover::page)));
    });
}

/// `leave` takes the program that ran until now off the page.
pub fn start_workbench(trusted_edition: Option<String>, leave: js_sys::Function) {
    spawn_local(async move {
        let site = site::Site::open().await;
        leave.call0(&JsValue::NULL).ok();
        leptos::mount::mount_to_body(move || shell::shell(site, trusted_edition, pages::workbench));
        browser::focus("main");
    });
}
