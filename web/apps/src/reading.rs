//! What every visit starts with: the site without the pages that work on a visitor's own input.

fn main() {
    recount_web::start_reading();
}
