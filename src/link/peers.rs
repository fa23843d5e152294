//! This module holds the programs at the other end of the link, with the newest state to and from each.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, SyncSender};

use interprocess::local_socket::Stream;
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::messages;

type Outbox<Told> = Arc<Mutex<Option<Arc<Told>>>>;

struct Peer<Told, Heard> {
    /// This is the newest state for the peer, whether or not it has been written yet.
    outbox: Outbox<Told>,
    /// This wakes the thread that writes. That thread ends when this is dropped.
    wake_writer: SyncSender<()>,
    heard: Option<Arc<Heard>>,
}

/// No method but `serve` waits for a peer.
pub struct Peers<Told, Heard> {
    /// The peer that was heard from last comes first.
    peers: Mutex<Vec<Peer<Told, Heard>>>,
    has_news: AtomicBool,
    wake: Box<dyn Fn() + Send + Sync>,
}

impl<Told, Heard> Peers<Told, Heard>
where
    Told: Serialize + Default + PartialEq + Send + Sync + 'static,
    Heard: DeserializeOwned,
{
    pub(super) fn new(wake: impl Fn() + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self { peers: Mutex::default(), has_news: AtomicBool::new(false), wake: Box::new(wake) })
    }

    pub fn is_empty(&self) -> bool {
        self.peers.lock().is_empty()
    }

    /// Returns whether a peer has come, gone or spoken since the last call. The next news wakes the owner again.
    pub fn take_news(&self) -> bool {
        self.has_news.swap(false, Ordering::SeqCst)
    }

    /// Returns the state of each peer, the most recent first.
    pub fn heard(&self) -> Vec<Arc<Heard>> {
        self.peers.lock().iter().filter_map(|peer| peer.heard.clone()).collect()
    }

    /// Gives each peer the state that `state_for` makes from the peer's own, unless it has that already.
    pub fn tell(&self, state_for: impl Fn(Option<&Heard>) -> Told) {
        for peer in &*self.peers.lock() {
            let state = state_for(peer.heard.as_deref());
            let mut outbox = peer.outbox.lock();
            if outbox.as_deref() != Some(&state) {
                *outbox = Some(Arc::new(state));
                // If the channel is full, the writer is going to look at the outbox anyway.
                let _ = peer.wake_writer.try_send(());
            }
        }
    }

    /// Talks to one peer until it ends, or says something that is no message.
    pub(super) fn serve(&self, stream: Stream) {
        let stream = Arc::new(stream);
        let outbox = Outbox::default();
        let Ok(wake_writer) = start_writer(stream.clone(), outbox.clone()) else { return };
        let is_this = |peer: &Peer<Told, Heard>| Arc::ptr_eq(&peer.outbox, &outbox);
        self.change(|peers| peers.push(Peer { outbox: outbox.clone(), wake_writer, heard: None }));
        while let Ok(state) = messages::read(&*stream) {
            self.change(|peers| {
                let Some(index) = peers.iter().position(is_this) else { return };
                peers[index].heard = Some(Arc::new(state));
                peers[..=index].rotate_right(1);
            });
        }
        self.change(|peers| peers.retain(|peer| !is_this(peer)));
    }

    fn change(&self, change: impl FnOnce(&mut Vec<Peer<Told, Heard>>)) {
        change(&mut self.peers.lock());
        if !self.has_news.swap(true, Ordering::SeqCst) {
            (self.wake)();
        }
    }
}

fn start_writer<Told>(stream: Arc<Stream>, outbox: Outbox<Told>) -> std::io::Result<SyncSender<()>>
where
    Told: Serialize + Default + Send + Sync + 'static,
{
    let (wake_writer, woken) = mpsc::sync_channel(1);
    std::thread::Builder::new().name("link writer".into()).spawn(move || {
        for () in woken {
            let newest = outbox.lock().clone();
            if newest.is_some_and(|state| messages::write(&*stream, &*state).is_err()) {
                return;
            }
        }
    })?;
    Ok(wake_writer)
}
