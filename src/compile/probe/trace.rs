//! What one fragment did, read from a probe's log.

use std::ops::Range;
use std::sync::Arc;

use super::log::{ENTRIES, ENTRY_BYTES, FRAGMENTS, HEADER_BYTES, IN_ORDER, PART_BITS};
use super::sites::{Role, Site};
use crate::effect::Scalar;

#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub site: usize,
    pub part: usize,
    bits: [u32; 4],
}

/// One of the times that a site ran, from 0: a round of a loop, or a call of a function.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Focus {
    pub site: usize,
    pub time: usize,
}

pub struct Trace {
    pub sites: Arc<[Site]>,
    /// In order. None if the pass drew nothing visible at the pixel.
    pub events: Vec<Event>,
    /// By site: the index of each of its events.
    by_site: Vec<Vec<usize>>,
}

impl Trace {
    /// Of the last fragment that was not discarded, or else of the last that was.
    pub fn read(sites: Arc<[Site]>, log: &[u8]) -> Self {
        let word = |entry: &[u8], index: usize| u32::from_le_bytes(entry.as_chunks().0[index]);
        let decode = |entries: &[u8]| {
            let (in_order, spare) = entries.split_at(IN_ORDER as usize * ENTRY_BYTES);
            let is_written = |entry: &&[u8]| word(entry, 5) != 0;
            let mut written: Vec<_> = in_order
                .chunks(ENTRY_BYTES)
                .take_while(is_written)
                .chain(spare.chunks(ENTRY_BYTES).filter(is_written))
                .collect();
            written.sort_by_key(|entry| word(entry, 5));
            let event = |entry: &[u8]| Event {
                site: (word(entry, 4) >> PART_BITS) as usize,
                part: word(entry, 4) as usize & ((1 << PART_BITS) - 1),
                bits: [0, 1, 2, 3].map(|index| word(entry, index)),
            };
            written
                .into_iter()
                .map(event)
                .filter(|it| sites.get(it.site).is_some_and(|site| it.part < site.parts.len().max(1)))
                .collect::<Vec<_>>()
        };
        let fragments =
            log[HEADER_BYTES..].chunks(ENTRIES as usize * ENTRY_BYTES).take(word(log, 0).min(FRAGMENTS) as usize);
        let is_kept = |events: &Vec<Event>| events.iter().all(|event| sites[event.site].role != Role::Discard);
        let events = fragments.map(decode).max_by_key(is_kept).unwrap_or_default();
        let mut by_site = vec![Vec::new(); sites.len()];
        events.iter().enumerate().for_each(|(index, event)| by_site[event.site].push(index));
        Self { sites, events, by_site }
    }

    pub fn was_discarded(&self) -> bool {
        self.events.iter().any(|event| self.sites[event.site].role == Role::Discard)
    }

    /// Whether there was too much to log, so that of the later events only each site's last is known.
    pub fn is_abridged(&self) -> bool {
        self.events.len() > IN_ORDER as usize
    }

    /// Each logged value of a part, with the index of its event.
    pub fn history(&self, site: usize, part: usize) -> impl DoubleEndedIterator<Item = (usize, &Event)> {
        self.by_site[site]
            .iter()
            .map(|&index| (index, &self.events[index]))
            .filter(move |(_, event)| event.part == part)
    }

    /// How often a site ran. For a loop that is all its rounds, logged or not.
    pub fn times(&self, site: usize) -> usize {
        match self.history(site, 0).next_back() {
            Some((_, last)) if self.sites[site].role == Role::Round => last.bits[0] as usize,
            _ => self.history(site, 0).count(),
        }
    }

    /// The events from that time that the site ran until it ran again, or its loop ended.
    pub fn window(&self, Focus { site, time }: Focus) -> Option<Range<usize>> {
        let (own, mut starts) = (self.sites.get(site)?, self.history(site, 0).map(|(index, _)| index).skip(time));
        let (start, next) = (starts.next()?, starts.next().unwrap_or(self.events.len()));
        let ends_loop = |other: &Site| {
            other.role == Role::Leave
                && other.place.range.start == own.place.range.start
                && other.place.file.path == own.place.file.path
        };
        Some(start..(start..next).find(|&index| ends_loop(&self.sites[self.events[index].site])).unwrap_or(next))
    }

    pub fn numbers(&self, event: &Event) -> Vec<f64> {
        let Some(part) = self.sites[event.site].parts.get(event.part) else { return Vec::new() };
        let number = |&bits: &u32| match part.shape.scalar {
            // The shortest decimal that gives the same float.
            Scalar::F32 | Scalar::F16 => f32::from_bits(bits).to_string().parse().unwrap_or(f64::NAN),
            Scalar::I32 => bits.cast_signed().into(),
            Scalar::U32 | Scalar::Bool => bits.into(),
        };
        event.bits[..part.shape.rows].iter().map(number).collect()
    }

    /// The site where a NaN first appears. One that arrives as an argument was made at the call.
    pub fn first_nan(&self) -> Option<&Site> {
        let is_float =
            |event: &Event| self.sites[event.site].parts.get(event.part).is_some_and(|part| part.shape.is_float());
        let first = self
            .events
            .iter()
            .position(|event| is_float(event) && event.bits.iter().any(|&bits| f32::from_bits(bits).is_nan()))?;
        let mut earlier = self.events[..=first].iter().rev().map(|event| &self.sites[event.site]);
        earlier.find(|site| site.role != Role::Argument).or(Some(&self.sites[self.events[first].site]))
    }
}
