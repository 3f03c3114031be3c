use std::borrow::Cow;
use std::net::{IpAddr, Ipv4Addr};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use recount_index::Folder;
use recount_index::publish::Attachments;
use recount_publication::{Files as _, INDEX_FILE, is_safe_path};
use tokio::net::TcpListener;

use super::publish::DEFAULT_OUT;
use crate::options::{NoNetworkArgs, runtime};
use crate::output;
use crate::site::{self, SiteArgs};
use crate::status::Status;

const FIRST_PORT: u16 = 8080;

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; \
    img-src 'self' data:; connect-src 'self' https: http://127.0.0.1:* http://localhost:*; worker-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

#[derive(clap::Args)]
pub struct Args {
    /// The folder that `recount publish` wrote
    #[arg(default_value = DEFAULT_OUT)]
    dir: PathBuf,
    #[command(flatten)]
    listen: ListenArgs,
    #[command(flatten)]
    site: SiteArgs,
    #[command(flatten)]
    _network: NoNetworkArgs,
}

#[derive(clap::Args, Clone, Copy)]
pub struct ListenArgs {
    /// 0 takes any free port [default: 8080, or any free one if that is taken]
    #[arg(long)]
    port: Option<u16>,
    /// The address to listen on
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    bind: IpAddr,
}

pub fn run(args: &Args) -> Result<Status> {
    serve(&args.dir, args.listen, &args.site)
}

/// Prints the URL, then serves until the process is stopped.
pub fn serve(folder: &Path, listen: ListenArgs, site: &SiteArgs) -> Result<Status> {
    let published = Folder::new(folder);
    ensure!(
        published.has_publication(),
        "{} holds no {INDEX_FILE}; run `recount publish` first",
        folder.display()
    );
    let fallback =
        if folder.join("index.html").is_file() { Attachments::new() } else { site.files()? };
    if fallback.is_empty() && !folder.join("index.html").is_file() {
        output::note(site::HOW_TO_ADD);
    }
    runtime()?.block_on(async {
        let listener = match (
            TcpListener::bind((listen.bind, listen.port.unwrap_or(FIRST_PORT))).await,
            listen.port,
        ) {
            (Err(_), None) => TcpListener::bind((listen.bind, 0)).await,
            (bound, _) => bound,
        };
        let listener = listener.context("cannot listen there; choose another --port or --bind")?;
        output::note("Press Ctrl-C to stop.");
        output::raw(format!("Serving at http://{}/\n", listener.local_addr()?).as_bytes())?;
        let app = Router::new().fallback(get(respond)).with_state(Arc::new((published, fallback)));
        axum::serve(listener, app).await.context("the server stopped")?;
        Ok(Status::Done)
    })
}

async fn respond(State(state): State<Arc<(Folder, Attachments)>>, uri: Uri) -> Response {
    let (folder, fallback) = &*state;
    let path = Some(uri.path().trim_start_matches('/'))
        .filter(|path| !path.is_empty())
        .unwrap_or("index.html");
    let is_public = is_safe_path(path) && !path.split('/').any(|part| part.starts_with('.'));
    let found = if is_public { folder.read(path).await.ok() } else { None };
    let Some(body) = found.map(Cow::Owned).or_else(|| fallback.get(path).cloned()) else {
        return (StatusCode::NOT_FOUND, "Not found\n").into_response();
    };
    let headers = [
        (header::CONTENT_TYPE, media_type(path)),
        (header::CACHE_CONTROL, "no-cache"),
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        // So that another index's site can verify this one.
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
    ];
    (headers, body).into_response()
}

fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next().unwrap_or_default() {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "js" | "mjs" => "text/javascript; charset=utf-8",
        "json" => "application/json",
        "wasm" => "application/wasm",
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "csv" => "text/csv; charset=utf-8",
        "xml" => "application/xml",
        "atom" => "application/atom+xml",
        _ => "application/octet-stream",
    }
}
