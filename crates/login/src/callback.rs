//! The loopback address to which the browser comes back (RFC 8252).

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use axum::http::{StatusCode, Uri};
use tokio::runtime::Runtime;
use url::{Host, Url, form_urlencoded};

use crate::{Error, Result};

const RECEIVED: &str = "Recount has the answer. Close this page, and go back to the terminal.";
const UNEXPECTED: &str = "This is not the answer that Recount is waiting for.";
/// For the page to reach the browser before the program can end.
const PARTING_TIME: Duration = Duration::from_millis(100);

pub(crate) type Parameters = BTreeMap<String, String>;

pub(crate) struct Callback {
    pub address: Url,
    /// The `state` that is waited for. It is good once.
    expected: Arc<Mutex<Option<String>>>,
    answers: mpsc::Receiver<Parameters>,
    _server: Runtime,
}

impl Callback {
    /// On a free port, unless the client was registered with this address.
    pub fn listen(registered: Option<&Url>) -> Result<Self> {
        let (ip, port) = registered.map_or(Ok((Ipv4Addr::LOCALHOST.into(), 0)), place)?;
        let failed = |error: std::io::Error| {
            Error::Failed(format!(
                "cannot listen on port {port} of this machine ({error}); free it, or give another --redirect-uri"
            ))
        };
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .map_err(failed)?;
        let listener =
            runtime.block_on(tokio::net::TcpListener::bind((ip, port))).map_err(failed)?;
        let usual = format!("http://{}/callback", listener.local_addr().map_err(failed)?);
        let address = registered.cloned().map_or_else(|| Url::parse(&usual), Ok);
        let address = address.map_err(|error| Error::Failed(error.to_string()))?;
        let (expected, (answer, answers)) =
            (Arc::<Mutex<Option<String>>>::default(), mpsc::channel());
        let awaited = expected.clone();
        let receive = move |uri: Uri| {
            let mut awaited = awaited.lock().unwrap_or_else(PoisonError::into_inner);
            let is_ours = |found: &Parameters| {
                awaited.take_if(|state| found.get("state") == Some(&*state)).is_some()
            };
            std::future::ready(
                match parameters(&uri).filter(is_ours).map(|found| answer.send(found)) {
                    Some(_) => (StatusCode::OK, RECEIVED),
                    None => (StatusCode::BAD_REQUEST, UNEXPECTED),
                },
            )
        };
        runtime.spawn(axum::serve(listener, axum::Router::new().fallback(receive)).into_future());
        Ok(Self { address, expected, answers, _server: runtime })
    }

    /// The first answer that has this `state`. Anything else that comes is turned away.
    pub fn wait(
        &self,
        state: &str,
        begin: impl FnOnce(),
        patience: Duration,
    ) -> Option<Parameters> {
        *self.expected.lock().unwrap_or_else(PoisonError::into_inner) = Some(state.to_owned());
        begin();
        let answer = self.answers.recv_timeout(patience).ok();
        std::thread::sleep(PARTING_TIME);
        answer
    }
}

fn place(address: &Url) -> Result<(IpAddr, u16)> {
    let ip = match address.host() {
        Some(Host::Domain("localhost")) => Some(Ipv4Addr::LOCALHOST.into()),
        Some(Host::Ipv4(ip)) => Some(IpAddr::from(ip)),
        Some(Host::Ipv6(ip)) => Some(ip.into()),
        _ => None,
    };
    let ip = ip.filter(|ip| ip.is_loopback() && address.scheme() == "http");
    ip.zip(address.port_or_known_default().filter(|port| *port != 0)).ok_or_else(|| {
        Error::Usage(
            "--redirect-uri must be on this machine, such as http://127.0.0.1:8976/callback".into(),
        )
    })
}

/// Nothing if one is repeated, as with two values of `iss`.
fn parameters(uri: &Uri) -> Option<Parameters> {
    let pairs: Vec<_> = form_urlencoded::parse(uri.query()?.as_bytes()).into_owned().collect();
    let count = pairs.len();
    Some(Parameters::from_iter(pairs)).filter(|it| it.len() == count)
}
