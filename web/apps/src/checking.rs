//! Those pages, and the ones that verify a provider.

recount_web::program!(recount_web::checking);
