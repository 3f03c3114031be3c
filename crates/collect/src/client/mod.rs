//! The one guarded client. Every request of the project goes through a [`Visit`], which checks the
//! host, judges the address that is dialled, and bounds the reply in size and time.
//!
//! ```no_run
//! # use recount_collect::client::{Client, Permits, Request};
//! # async fn example(client: Client, url: url::Url, limits: recount_method::edition::Limits) {
//! let visit = client.visit(Permits::default());
//! let request = Request::get(url, limits.registry).configured().redirects(limits.redirects);
//! let document = visit.fetch(request.accept("application/json")).await;
//! let vantage = visit.vantage();
//! # }
//! ```

mod address;
mod cache;
mod compute;
mod document;
mod faults;
mod fetch;
mod github;
mod guessed;
mod lines;
mod lock;
mod memory;
mod network;
mod pace;
mod permits;
pub mod relay;
mod reply;
mod request;
mod robots;
mod route;
mod shared;
mod slots;
mod tls;
mod tries;
mod visit;

pub use self::address::is_loopback_host;
pub use self::cache::Cache;
pub(crate) use self::compute::compute;
pub use self::document::Document;
pub(crate) use self::faults::{cut_short, recordable};
pub use self::github::GithubToken;
pub(crate) use self::guessed::instead;
pub(crate) use self::lock::lock;
pub use self::network::{BadResolve, Network, Patience, Reach, Resolve, SetupError};
pub(crate) use self::pace::Pace;
pub(crate) use self::permits::GITHUB_RAW;
pub use self::permits::{Permits, permit_target, registrable_domain};
pub(crate) use self::reply::Reply;
pub use self::request::Request;
pub use self::robots::allows as robots_allow;
pub use self::shared::Client;
pub use self::visit::Visit;
