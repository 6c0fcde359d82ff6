//! The protocol: open documents, the work for each, and starting over when the database changes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::{Context, Result};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use rayon::{Scope, ThreadPoolBuilder};
use serde_json::{Value, json};
use stack_project::files;
use stack_project::process::Stop;
use url::Url;

use super::checker::{Checked, Checker};
use super::{actions, diagnostics};
use crate::cli::{PROGRAM, Scan};
use crate::fix::STACK_SIZE;
use crate::session::with_session;

const WHOLE_TEXT: u8 = 1;
const WARNING: u8 = 2;

/// The text of each open document, by its URI.
type Texts = HashMap<String, String>;

enum Event {
    /// A document, by its URI.
    Opened(String),
    Saved(String),
    Closed(String),
    Actions(Request),
    End(ExitCode),
}

struct Server<'a> {
    connection: &'a Connection,
    checker: Checker<'a>,
    work: Mutex<HashMap<String, Work<'a>>>,
}

/// For the latest save of a document.
struct Work<'a> {
    stop: Stop,
    checked: Option<Arc<Checked<'a>>>,
    is_running: bool,
}

pub fn serve(arguments: &Scan, baseline: Option<&Path>) -> Result<ExitCode> {
    let (connection, threads) = Connection::stdio();
    let (id, _) = connection.initialize_start()?;
    let capabilities = json!({
        "textDocumentSync": {"openClose": true, "change": WHOLE_TEXT, "save": true},
        "codeActionProvider": {"codeActionKinds": ["quickfix"]},
    });
    let server = json!({"name": PROGRAM.0, "version": env!("CARGO_PKG_VERSION")});
    connection.initialize_finish(id, json!({"capabilities": capabilities, "serverInfo": server}))?;
    let (mut texts, mut complaint) = (Texts::new(), String::new());
    let status = loop {
        let served = with_session(
            arguments,
            |_, _| Ok(()),
            |session| {
                let server = Server {
                    connection: &connection,
                    checker: Checker::new(session, baseline),
                    work: Mutex::default(),
                };
                server.run(&mut texts, &session.database.path, session.runner.threads)
            },
        );
        let status = served.unwrap_or_else(|error| {
            let message = format!("{}: {error:#}", PROGRAM.0);
            if std::mem::replace(&mut complaint, message.clone()) != message {
                notify(&connection, "window/showMessage", json!({"type": WARNING, "message": message}));
            }
            wait_for_save(&connection, &mut texts)
        });
        if let Some(status) = status {
            break status;
        }
    };
    drop(connection);
    threads.join()?;
    Ok(status)
}

/// Without a database there is nothing to do, until the user may have made one.
fn wait_for_save(connection: &Connection, texts: &mut Texts) -> Option<ExitCode> {
    loop {
        match next_event(connection, texts) {
            Event::Opened(_) | Event::Saved(_) => return None,
            Event::Closed(_) => {}
            Event::Actions(request) => _ = connection.sender.send(Response::new_ok(request.id, json!([])).into()),
            Event::End(status) => return Some(status),
        }
    }
}

fn next_event(connection: &Connection, texts: &mut Texts) -> Event {
    for message in &connection.receiver {
        match message {
            Message::Request(request) if request.method == "textDocument/codeAction" => return Event::Actions(request),
            Message::Request(request) if request.method == "shutdown" => {
                _ = connection.sender.send(Response::new_ok(request.id, ()).into());
                let is_exit = |message| matches!(message, Message::Notification(it) if it.method == "exit");
                return Event::End(if connection.receiver.iter().any(is_exit) {
                    ExitCode::SUCCESS
                } else {
                    ExitCode::FAILURE
                });
            }
            Message::Request(request) => {
                let refusal = Response::new_err(request.id, ErrorCode::MethodNotFound as i32, request.method);
                _ = connection.sender.send(refusal.into());
            }
            Message::Notification(Notification { method, params }) => {
                let uri = params["textDocument"]["uri"].as_str().unwrap_or_default().to_owned();
                let change = params["contentChanges"].as_array().and_then(|changes| changes.last());
                let text = change.unwrap_or(&params["textDocument"])["text"].as_str();
                texts.extend(text.map(|text| (uri.clone(), text.to_owned())));
                match &*method {
                    "textDocument/didOpen" => return Event::Opened(uri),
                    "textDocument/didSave" => return Event::Saved(uri),
                    "textDocument/didClose" => {
                        texts.remove(&uri);
                        return Event::Closed(uri);
                    }
                    "exit" => break,
                    _ => {}
                }
            }
            Message::Response(_) => {}
        }
    }
    Event::End(ExitCode::FAILURE)
}

fn notify(connection: &Connection, method: &str, parameters: Value) {
    _ = connection.sender.send(Notification::new(method.into(), parameters).into());
}

fn path_of(uri: &str) -> Option<PathBuf> {
    Some(files::resolve(&Url::parse(uri).ok()?.to_file_path().ok()?))
}

impl<'a> Server<'a> {
    /// `None` if the database has changed.
    fn run(&self, texts: &mut Texts, database: &Path, threads: usize) -> Result<Option<ExitCode>> {
        let stamp = || database.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok();
        // One more reads the project, and one is for fixes.
        let pool = ThreadPoolBuilder::new().num_threads(threads + 2).stack_size(STACK_SIZE).build();
        let (pool, first_stamp, indexing) =
            (pool.context("cannot start threads; see --jobs")?, stamp(), Stop::default());
        Ok(pool.in_place_scope(|scope| {
            texts.keys().for_each(|uri| self.start(scope, uri, false));
            scope.spawn(|scope| {
                self.checker.index(&indexing);
                self.checker.link();
                self.refresh(scope, None);
            });
            let status = loop {
                match next_event(self.connection, texts) {
                    Event::Opened(_) | Event::Saved(_) if stamp() != first_stamp => break None,
                    Event::Opened(uri) => self.start(scope, &uri, false),
                    Event::Saved(uri) => self.start(scope, &uri, true),
                    Event::Closed(uri) => {
                        self.work().remove(&uri).inspect(|work| work.stop.ask());
                        self.publish(&uri, Vec::new());
                    }
                    Event::Actions(request) => {
                        let text =
                            request.params["textDocument"]["uri"].as_str().and_then(|uri| texts.get(uri)).cloned();
                        scope.spawn(move |_| {
                            let actions = self.actions(&request.params, &text.unwrap_or_default()).unwrap_or_default();
                            _ = self.connection.sender.send(Response::new_ok(request.id, actions).into());
                        });
                    }
                    Event::End(status) => break Some(status),
                }
            };
            indexing.ask();
            self.work().drain().for_each(|(_, work)| work.stop.ask());
            status
        }))
    }

    fn work(&self) -> MutexGuard<'_, HashMap<String, Work<'a>>> {
        self.work.lock().expect("no holder panics")
    }

    fn publish(&self, uri: &str, diagnostics: Vec<Value>) {
        notify(self.connection, "textDocument/publishDiagnostics", json!({"uri": uri, "diagnostics": diagnostics}));
    }

    fn start<'s>(&'s self, scope: &Scope<'s>, uri: &str, was_saved: bool) {
        self.restart(scope, &mut self.work(), uri, was_saved);
    }

    /// Stops the document's earlier work.
    fn restart<'s>(&'s self, scope: &Scope<'s>, all: &mut HashMap<String, Work<'a>>, uri: &str, was_saved: bool) {
        let Some(file) = path_of(uri).filter(|file| !self.checker.is_excluded(file)) else { return };
        let (uri, stop) = (uri.to_owned(), Stop::default());
        all.insert(uri.clone(), Work { stop: stop.clone(), checked: None, is_running: true })
            .inspect(|earlier| earlier.stop.ask());
        scope.spawn(move |scope| {
            // The lock keeps a result from being sent after a newer one.
            let update = |change: &mut dyn FnMut(&mut Work<'a>)| {
                _ = self.work().get_mut(&uri).filter(|_| !stop.is_asked()).map(change)
            };
            let outcome = self.checker.check(&file, &stop, |checked| {
                let checked = Arc::new(checked);
                update(&mut |work| {
                    self.publish(&uri, diagnostics::of_report(&checked.report));
                    work.checked = Some(checked.clone());
                })
            });
            update(&mut |work| {
                work.is_running = false;
                _ = outcome
                    .as_ref()
                    .inspect_err(|error| self.publish(&uri, diagnostics::of_failure(&format!("{error:#}"))));
            });
            if !stop.is_asked() {
                self.refresh(scope, was_saved.then_some((&uri, &file)));
            }
            if was_saved {
                self.checker.reread(&file, &stop);
            }
            if was_saved && !stop.is_asked() {
                self.refresh(scope, None);
            }
        });
    }

    /// Starts again on the documents that a save, or new summaries, may have changed the findings of.
    fn refresh<'s>(&'s self, scope: &Scope<'s>, saved: Option<(&String, &PathBuf)>) {
        let mut all = self.work();
        let is_stale = |uri: &String, work: &Work| {
            let other = saved.filter(|saved| saved.0 != uri).map(|saved| &**saved.1);
            match &work.checked {
                Some(checked) => (!work.is_running || other.is_some()) && self.checker.is_stale(checked, other),
                // It has failed, or is being read, perhaps with the file as it was.
                None => other.is_some(),
            }
        };
        for uri in Vec::from_iter(all.iter().filter(|(uri, work)| is_stale(uri, work)).map(|(uri, _)| uri.clone())) {
            self.restart(scope, &mut all, &uri, false);
        }
    }

    /// There are none while the editor's text is not the one that was analysed.
    fn actions(&self, parameters: &Value, text: &str) -> Option<Vec<Value>> {
        let uri = parameters["textDocument"]["uri"].as_str()?;
        let (checked, stop) = self.work().get(uri).and_then(|work| Some((work.checked.clone()?, work.stop.clone())))?;
        let line = |end: &str| Some(parameters["range"][end]["line"].as_u64()? as usize + 1);
        let (first, last) = (line("start")?, line("end")?);
        let is_current = text.trim_start_matches('\u{feff}').lines().eq(checked.text.lines());
        let wanted = checked.report.findings.iter().enumerate().filter(|(_, finding)| {
            let lines = finding.span.iter().flat_map(|span| span.start.line..=span.end.line);
            is_current && lines.chain([finding.place.line]).any(|line| (first..=last).contains(&line))
        });
        let of = |(index, finding)| {
            actions::of(finding, self.checker.fix(&checked, index).as_ref(), uri, text, &checked.report.root)
        };
        stop.guard(|| wanted.flat_map(of).collect())
    }
}
