//! The whole site, with the pages that work on a visitor's own files.

recount_web::program!(recount_web::workbench);
