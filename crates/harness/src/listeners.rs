//! A web server on loopback that notes what it is asked for.

use std::io::{self, BufRead as _, BufReader, Read as _, Write as _};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread;
use std::time::Duration;

use recount_runtime::REDIRECT_PATH;

const MAX_CONNECTIONS: usize = 1000;
const MAX_HEAD_BYTES: u64 = 16 << 10;
const PATIENCE: Duration = Duration::from_secs(5);

pub(crate) struct Listener {
    pub address: SocketAddr,
    heard: Arc<Mutex<String>>,
}

impl Listener {
    /// The allowed one and the forbidden one. Their hosts differ, as many allowlists ignore ports.
    pub fn pair() -> io::Result<[Self; 2]> {
        let other = TcpListener::bind("127.0.0.2:0").or_else(|_| TcpListener::bind("[::1]:0"))?;
        let forbidden = Self::serve(other, None)?;
        Ok([Self::serve(TcpListener::bind("127.0.0.1:0")?, Some(forbidden.address))?, forbidden])
    }

    fn serve(socket: TcpListener, elsewhere: Option<SocketAddr>) -> io::Result<Self> {
        let listener = Self { address: socket.local_addr()?, heard: Arc::default() };
        let heard = Arc::downgrade(&listener.heard);
        thread::spawn(move || {
            let streams = socket.incoming().take(MAX_CONNECTIONS).flatten();
            for stream in streams.take_while(|_| heard.strong_count() > 0) {
                let heard = heard.clone();
                thread::spawn(move || answer(&stream, &heard, elsewhere));
            }
        });
        Ok(listener)
    }

    /// The first line of each request so far.
    pub fn heard(&self) -> String {
        self.heard.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.heard = Arc::default();
        // Wakes its thread, which then ends.
        let _ = TcpStream::connect_timeout(&self.address, PATIENCE);
    }
}

/// The request is noted before it is answered, and so before the tool's own reply.
fn answer(
    mut stream: &TcpStream,
    heard: &Weak<Mutex<String>>,
    elsewhere: Option<SocketAddr>,
) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    let mut lines = BufReader::new(stream.take(MAX_HEAD_BYTES)).lines().map_while(Result::ok);
    let request = lines.next().unwrap_or_default();
    if let Some(heard) = heard.upgrade() {
        *heard.lock().unwrap_or_else(PoisonError::into_inner) += &format!("{request}\n");
    }
    lines.find(String::is_empty);
    let path = request.split(' ').nth(1).unwrap_or_default();
    let rest =
        path.strip_prefix(REDIRECT_PATH).filter(|it| it.bytes().all(|b| b.is_ascii_graphic()));
    let status = match elsewhere.zip(rest) {
        Some((address, rest)) => format!("302 Found\r\nLocation: http://{address}{rest}"),
        None if path == "/robots.txt" => "404 Not Found".to_owned(),
        None => "200 OK".to_owned(),
    };
    let head = "Content-Type: text/plain\r\nContent-Length: 7\r\nConnection: close";
    stream.write_all(format!("HTTP/1.1 {status}\r\n{head}\r\n\r\nRecount").as_bytes())
}
