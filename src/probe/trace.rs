//! This module reads from a probe's log what one fragment did.

use std::ops::Range;
use std::sync::Arc;

use super::layout::{self, ENTRIES, ENTRY_BYTES, FRAGMENTS, HEADER_BYTES, ID_WORD, ORDERED_ENTRIES, SEQUENCE_WORD};
use super::site::{Site, SitePart, SiteRole};
use crate::effect::Scalar;

/// One logged value, or the fact that a site without one ran.
#[derive(Clone, Copy, Debug)]
pub struct TraceEvent {
    pub site: usize,
    pub part: usize,
    bits: [u32; 4],
}

/// One of the times that a site ran, counted from 0: an iteration of a loop, or a call of a function.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Focus {
    pub site: usize,
    pub time: usize,
}

pub struct Trace {
    pub sites: Arc<[Site]>,
    /// These are in the order in which they happened. There are none if the pass drew nothing visible at the pixel.
    pub events: Vec<TraceEvent>,
    /// This has, for each site, the indices of its events.
    by_site: Vec<Vec<usize>>,
}

impl Trace {
    /// Reads the last fragment that was not discarded, or else the last that was.
    pub fn read(sites: Arc<[Site]>, log: &[u8]) -> Self {
        let count = word(log, 0).min(FRAGMENTS) as usize;
        let fragments = log[HEADER_BYTES..].chunks(ENTRIES as usize * ENTRY_BYTES).take(count);
        let is_kept = |events: &Vec<TraceEvent>| events.iter().all(|event| sites[event.site].role != SiteRole::Discard);
        let events = fragments.map(|entries| events_in(entries, &sites)).max_by_key(is_kept).unwrap_or_default();
        let mut by_site = vec![Vec::new(); sites.len()];
        for (index, event) in events.iter().enumerate() {
            by_site[event.site].push(index);
        }
        Self { sites, events, by_site }
    }

    pub fn was_discarded(&self) -> bool {
        self.events.iter().any(|event| self.sites[event.site].role == SiteRole::Discard)
    }

    /// Returns whether there was too much to log, so that of the later events only each site's last is known.
    pub fn is_abridged(&self) -> bool {
        self.events.len() > ORDERED_ENTRIES as usize
    }

    /// Returns each logged value of a part, with the index of its event.
    pub fn history(&self, site: usize, part: usize) -> impl DoubleEndedIterator<Item = (usize, &TraceEvent)> {
        self.by_site[site]
            .iter()
            .map(|&index| (index, &self.events[index]))
            .filter(move |(_, event)| event.part == part)
    }

    /// Returns how often a site ran. For a loop that counts all its iterations, logged or not.
    pub fn times(&self, site: usize) -> usize {
        match self.history(site, 0).next_back() {
            Some((_, last)) if self.sites[site].role == SiteRole::Round => last.bits[0] as usize,
            _ => self.history(site, 0).count(),
        }
    }

    /// Returns the events from that time that the site ran until it ran again, or its loop ended.
    pub fn window(&self, Focus { site, time }: Focus) -> Option<Range<usize>> {
        let own = self.sites.get(site)?;
        let mut starts = self.history(site, 0).map(|(index, _)| index).skip(time);
        let start = starts.next()?;
        let next = starts.next().unwrap_or(self.events.len());
        let ends_loop = |other: &Site| {
            other.role == SiteRole::Leave
                && other.place.range.start == own.place.range.start
                && other.place.file.path == own.place.file.path
        };
        Some(start..(start..next).find(|&index| ends_loop(&self.sites[self.events[index].site])).unwrap_or(next))
    }

    pub fn numbers(&self, event: &TraceEvent) -> Vec<f64> {
        let Some(part) = self.sites[event.site].parts.get(event.part) else { return Vec::new() };
        let number = |&bits: &u32| match part.shape.scalar {
            // Going through text gives the shortest decimal that means the same float.
            Scalar::F32 | Scalar::F16 => f32::from_bits(bits).to_string().parse().unwrap_or(f64::NAN),
            Scalar::I32 => bits.cast_signed().into(),
            Scalar::U32 | Scalar::Bool => bits.into(),
        };
        event.bits[..part.shape.rows].iter().map(number).collect()
    }

    /// Returns the site where a NaN first appears. One that arrives as an argument was made at the call.
    pub fn first_nan(&self) -> Option<&Site> {
        let is_float =
            |event: &TraceEvent| self.sites[event.site].parts.get(event.part).is_some_and(|part| part.shape.is_float());
        let first = self
            .events
            .iter()
            .position(|event| is_float(event) && event.bits.iter().any(|&bits| f32::from_bits(bits).is_nan()))?;
        let mut earlier = self.events[..=first].iter().rev().map(|event| &self.sites[event.site]);
        earlier.find(|site| site.role != SiteRole::Argument).or(Some(&self.sites[self.events[first].site]))
    }
}

fn word(bytes: &[u8], index: usize) -> u32 {
    u32::from_le_bytes(bytes.as_chunks().0[index])
}

/// Decodes the entries of one fragment, in the order in which it made them.
fn events_in(entries: &[u8], sites: &[Site]) -> Vec<TraceEvent> {
    let (ordered, spare) = entries.split_at(ORDERED_ENTRIES as usize * ENTRY_BYTES);
    let is_written = |entry: &&[u8]| word(entry, SEQUENCE_WORD) != 0;
    let ordered = ordered.chunks(ENTRY_BYTES).take_while(is_written);
    let mut written: Vec<_> = ordered.chain(spare.chunks(ENTRY_BYTES).filter(is_written)).collect();
    written.sort_by_key(|entry| word(entry, SEQUENCE_WORD));
    let event = |entry: &[u8]| {
        let SitePart { site, part } = layout::decode(word(entry, ID_WORD));
        let bits = [0, 1, 2, 3].map(|index| word(entry, index));
        (part < sites.get(site)?.entries()).then_some(TraceEvent { site, part, bits })
    };
    written.into_iter().filter_map(event).collect()
}
