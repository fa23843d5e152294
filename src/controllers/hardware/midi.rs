//! This module listens to every MIDI input, and follows them as they are plugged in and out.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::anyhow;
use midir::{MidiInput, MidiInputConnection, MidiInputPort};

use crate::controllers::signal::{Signal, SignalSender};

const POLL_INTERVAL: Duration = Duration::from_secs(1);

fn client() -> Result<MidiInput, String> {
    MidiInput::new("shaderlive").map_err(|_| "this system has no MIDI service; on Linux, that is /dev/snd/seq".into())
}

pub fn listen(sender: SignalSender, closed: &Receiver<()>) -> Result<(), String> {
    let finder = client()?;
    let mut open = HashMap::new();
    loop {
        // On Windows all ports of a device have its id, and differ only in their names.
        let identify = |port: MidiInputPort| ((port.id(), finder.port_name(&port).unwrap_or_else(|_| port.id())), port);
        let ports: HashMap<(String, String), MidiInputPort> = finder.ports().into_iter().map(identify).collect();
        for ((_, name), _) in open.extract_if(|identity, _| !ports.contains_key(identity)) {
            sender.send(Signal::Notice(Err(anyhow!(
                "the MIDI device “{name}” was unplugged; it works again once it is back"
            ))));
        }
        for (identity, port) in ports {
            open.entry(identity).or_insert_with_key(|(_, name)| {
                let connection = connect(&port, sender.clone());
                sender.send(Signal::Notice(match &connection {
                    Ok(_) => Ok(format!("Listening to the MIDI device “{name}”")),
                    Err(reason) => Err(anyhow!("cannot use the MIDI device “{name}”: {reason}")),
                }));
                connection
            });
        }
        if closed.recv_timeout(POLL_INTERVAL) != Err(RecvTimeoutError::Timeout) {
            return Ok(());
        }
    }
}

fn connect(port: &MidiInputPort, sender: SignalSender) -> Result<MidiInputConnection<()>, String> {
    let mut input = client()?;
    input.ignore(midir::Ignore::All);
    let forward = move |_, message: &[u8], _: &mut ()| _ = sender.send(Signal::Midi(message.into()));
    input.connect(port, "in", forward, ()).map_err(|error| error.to_string())
}
