//! The first and smallest program: the rankings and the changes.

recount_web::program!(recount_web::reading);
