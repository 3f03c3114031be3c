//! Calls to the verifier, which loads on first use in a Web Worker (`public/worker.js`).

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::rc::Rc;

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use futures::future::LocalBoxFuture;
use js_sys::Array;
use leptos::prelude::document;
use recount_base::json::{self, Limits};
use recount_base::{canonical, typed};
use recount_messages::calls::{Call, Request};
use recount_messages::verify::Progress;
use serde::de::DeserializeOwned;
use serde_json::Value;
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, WorkerOptions, WorkerType};

const BROKEN: &str = "The verifier could not be loaded, or stopped. Check your connection.";

thread_local! {
    static SHARED: RefCell<Option<Worker>> = const { RefCell::new(None) };
    static NEXT_ID: Cell<u32> = const { Cell::new(0) };
}

#[wasm_bindgen]
extern "C" {
    /// What `public/worker.js` sends.
    type Reply;
    #[wasm_bindgen(method, getter)]
    fn id(this: &Reply) -> Option<u32>;
    #[wasm_bindgen(method, getter)]
    fn progress(this: &Reply) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn result(this: &Reply) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn error(this: &Reply) -> Option<String>;
}

/// A call that is ready to send, and whose reply is a `T`.
pub struct Job<T> {
    request: Request<Value>,
    file: JsValue,
    reply: PhantomData<T>,
}

pub fn ask<C: Call>(call: C) -> Job<C::Reply> {
    Job { request: Request::of(&call), file: JsValue::NULL, reply: PhantomData }
}

impl<T: DeserializeOwned> Job<T> {
    /// Its text or its bytes.
    pub fn with_file(self, content: impl Into<JsValue>) -> Self {
        Self { file: content.into(), ..self }
    }

    pub fn under(mut self, edition: Option<String>) -> Self {
        self.request.edition = edition;
        self
    }

    fn message(&self) -> Array {
        message(&self.request, &self.file)
    }

    /// Runs it on the worker that the whole site shares.
    pub async fn run(self) -> Result<T, String> {
        read(&send(None, self.message(), &|_| {}).await?)
    }

    pub async fn run_on(self, worker: &Worker, report: &dyn Fn(Progress)) -> Result<T, String> {
        read(&send(Some(worker.clone()), self.message(), report).await?)
    }
}

fn message(request: &Request<Value>, file: &JsValue) -> Array {
    Array::of2(&canonical::to_value(request).to_string().into(), file)
}

/// Boxed, so that it is compiled once and not into every caller.
fn send(
    worker: Option<Worker>,
    message: Array,
    report: &dyn Fn(Progress),
) -> LocalBoxFuture<'_, Result<Value, String>> {
    Box::pin(
        async move { worker.map_or_else(Worker::shared, Ok)?.exchange(&message, report).await },
    )
}

fn read<T: DeserializeOwned>(reply: &Value) -> Result<T, String> {
    typed::read(reply).map_err(|error| not_understood(&error))
}

fn parse(reply: &str) -> Result<Value, String> {
    json::parse(reply.as_bytes(), Limits::FILE).map_err(|error| not_understood(&error))
}

fn not_understood(error: &dyn std::fmt::Display) -> String {
    format!("The verifier's reply was not understood ({error}). Reload the page.")
}

/// Where the replies to each call go, by its ID.
type Waiting = BTreeMap<u32, UnboundedSender<Reply>>;

/// A long job gets a worker of its own, so that it can be cancelled.
#[derive(Clone)]
pub struct Worker {
    inner: web_sys::Worker,
    /// The calls that it has yet to answer; nothing once it has stopped.
    waiting: Rc<RefCell<Option<Waiting>>>,
}

impl Worker {
    pub fn start() -> Result<Self, String> {
        let named = document().query_selector("meta[name=recount-worker]").ok().flatten();
        let script = named.and_then(|meta| meta.get_attribute("content")).ok_or(BROKEN)?;
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let inner = web_sys::Worker::new_with_options(&script, &options).map_err(|_| BROKEN)?;
        let worker = Self { inner, waiting: Rc::new(RefCell::new(Some(Waiting::new()))) };

        let this = worker.clone();
        let listener = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
            if event.type_() == "error" {
                return this.stop();
            }
            let reply: Reply = event.data().unchecked_into();
            let Some(id) = reply.id() else { return this.stop() };
            if let Some(waiting) = this.waiting.borrow_mut().as_mut() {
                waiting.retain(|_, call| !call.is_closed());
                waiting.get(&id).map(|call| call.unbounded_send(reply));
            }
        });
        let listener = listener.into_js_value();
        worker.inner.set_onmessage(Some(listener.unchecked_ref()));
        worker.inner.set_onerror(Some(listener.unchecked_ref()));
        Ok(worker)
    }

    fn shared() -> Result<Self, String> {
        let running = SHARED.take().filter(|worker| worker.waiting.borrow().is_some());
        let worker = running.map_or_else(Self::start, Ok)?;
        SHARED.set(Some(worker.clone()));
        Ok(worker)
    }

    pub fn stop_shared() {
        SHARED.take().inspect(Self::stop);
    }

    /// Ends it, and fails every call that is still waiting.
    pub fn stop(&self) {
        self.inner.terminate();
        self.waiting.take();
    }

    async fn exchange(&self, message: &Array, report: &dyn Fn(Progress)) -> Result<Value, String> {
        let id = NEXT_ID.replace(NEXT_ID.get() + 1);
        message.unshift(&id.into());
        self.inner.post_message(message).map_err(|_| BROKEN)?;

        let (sender, mut replies) = unbounded();
        self.waiting.borrow_mut().as_mut().ok_or(BROKEN)?.insert(id, sender);
        while let Some(reply) = replies.next().await {
            match (reply.progress(), reply.result()) {
                (Some(progress), _) => report(read(&parse(&progress)?)?),
                (_, Some(result)) => return parse(&result),
                _ => return Err(reply.error().unwrap_or_default()),
            }
        }
        Err(BROKEN.to_owned())
    }
}
