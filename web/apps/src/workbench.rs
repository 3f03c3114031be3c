//! The whole site. It takes over when a visitor first opens a page that `reading.rs` leaves out.

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(js_name = takeOver)]
pub fn take_over(trusted_edition: Option<String>, leave: js_sys::Function) {
    recount_web::start_workbench(trusted_edition, leave);
}

fn main() {}
