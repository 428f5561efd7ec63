//! A hash table that numbers distinct byte strings in the order in which they are first added.

use std::hint::select_unpredictable;

use crate::base::{PaddedBytes, Pages, index, narrow, prefetch, table_hash};

/// The number of a string in a [`Vocabulary`].
pub type WordId = u32;

/// The token after each sentence. No string has this id.
pub const END: WordId = 0;

/// A string in 16 bytes, so that it can be compared in one step.
///
/// - A string of up to 15 bytes is stored inline: its bytes, then zeros, and its length in the last byte.
/// - A longer string is in the arena. The slot has its offset (8 bytes), its length (4 bytes), 3 bytes of its hash, and
///   `LONG` in the last byte.
pub type Slot = [u8; 16];

const SHORT_BYTES: usize = 15;
const LONG: u8 = 0xFF;

const SHORT_MASKS: [u128; SHORT_BYTES + 1] = {
    let mut masks = [0; _];
    let mut len = 0;
    while len < masks.len() {
        masks[len] = (1 << (8 * len)) - 1;
        len += 1;
    }
    masks
};

/// The slot of the string that is the first `len` bytes of `block`.
#[inline(always)]
fn short_key(block: &Slot, len: usize) -> u128 {
    u128::from_le_bytes(*block) & SHORT_MASKS[len] | (len as u128) << 120
}

/// The input and output of [`Vocabulary::look_up_all`]. Its memory is reused.
#[derive(Default)]
pub struct BulkLookup {
    /// Where each piece ends.
    pub ends: Vec<usize>,
    keys: Vec<u128>,
    /// The id of each piece, or [`END`] if it needs a full search: it is new, long, or not at the first position that
    /// its hash gives.
    pub ids: Vec<WordId>,
}

/// A hash table with linear probing. A typical lookup needs one comparison of 16 bytes.
pub struct Vocabulary {
    table: Pages<WordId>,
    /// How far a hash is shifted to give a position in the table.
    shift: u32,
    slots: Pages<Slot>,
    arena: Vec<u8>,
}

impl Vocabulary {
    /// An empty vocabulary with room for `capacity` strings.
    pub fn with_capacity(capacity: usize) -> Self {
        let mut vocabulary = Self {
            table: Pages::with_capacity((capacity * 3).next_power_of_two()),
            shift: u64::BITS - 10,
            slots: Pages::with_capacity(capacity),
            arena: Vec::new(),
        };
        vocabulary.clear();
        vocabulary
    }

    /// Removes every string.
    pub fn clear(&mut self) {
        self.table.reset(1 << (u64::BITS - self.shift), END);
        self.slots.reset(1, [0; _]);
        self.arena.clear();
    }

    /// One more than the largest id.
    #[inline(always)]
    pub fn ids(&self) -> usize {
        self.slots.len()
    }

    /// The strings that are too long for a slot.
    #[inline(always)]
    pub fn long_words(&self) -> &[u8] {
        &self.arena
    }

    /// The string with this id.
    #[inline(always)]
    pub fn word(&self, id: WordId) -> PaddedBytes<'_> {
        self.word_in(&self.slots[id as usize])
    }

    /// The string of a slot. The slot may be a copy of the one in the vocabulary.
    #[inline(always)]
    pub fn word_in<'a>(&'a self, slot: &'a Slot) -> PaddedBytes<'a> {
        if slot[SHORT_BYTES] != LONG {
            return PaddedBytes::within(slot, slot[SHORT_BYTES].into());
        }
        let bits = u128::from_le_bytes(*slot);
        let (start, len) = (bits & u128::from(u64::MAX), bits >> 64 & u128::from(u32::MAX));
        self.arena[start as usize..][..len as usize].into()
    }

    /// Starts loading the string of a slot into the processor's cache.
    #[inline(always)]
    pub fn prefetch(&self, slot: &Slot) {
        prefetch(self.word_in(slot).bytes(), 0);
    }

    /// The slot of each id.
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// The id of a string, which is added if it is new.
    #[inline(always)]
    pub fn intern(&mut self, word: PaddedBytes<'_>) -> WordId {
        self.search(word).unwrap_or_else(|(place, key)| self.insert(place, key, word.bytes()))
    }

    /// Looks up the pieces of `text` that end at `lookup.ends`. The first starts at `start`, and each other one starts
    /// one byte after the end of the previous one.
    ///
    /// A lookup reads the table and then a slot, and both reads often miss the processor's cache. So there are three
    /// loops over all pieces, each of which prefetches what the next one reads. The misses of many pieces then overlap,
    /// and no loop has a branch that is hard to predict.
    #[inline(never)]
    pub fn look_up_all(&self, text: &[u8], mut start: usize, lookup: &mut BulkLookup) {
        let (table, slots, BulkLookup { ends, keys, ids }) = (&*self.table, &*self.slots, lookup);
        keys.resize(keys.len().max(ends.len()), 0);
        ids.resize(keys.len(), END);
        let ids = &mut ids[..ends.len()];
        for ((&end, key), place) in ends.iter().zip(&mut *keys).zip(&mut *ids) {
            let size = end - std::mem::replace(&mut start, end + 1);
            // A long piece gets the key of the empty slot of `END`. A piece within 16 bytes of the end of the text gets
            // a key of zero bytes, which no piece has. Both are then left to the full search.
            let block = text[end - size..].first_chunk().unwrap_or(&[0; _]);
            *key = short_key(block, select_unpredictable(size <= SHORT_BYTES, size, 0));
            *place = narrow(index(table_hash(key) >> self.shift));
            prefetch(table, *place as usize);
        }
        for place_then_id in &mut *ids {
            *place_then_id = table[*place_then_id as usize];
            prefetch(slots, *place_then_id as usize);
        }
        for (id, &key) in ids.iter_mut().zip(&*keys) {
            *id = select_unpredictable(u128::from_le_bytes(slots[*id as usize]) == key, *id, END);
        }
    }

    /// The id of a string, if it has one.
    pub fn id_of(&self, word: &[u8]) -> Option<WordId> {
        self.search(word.into()).ok()
    }

    /// The id of a string or, if it is new, the free position and the slot with which to insert it.
    #[inline(always)]
    fn search(&self, word: PaddedBytes<'_>) -> Result<WordId, (usize, u128)> {
        match word.as_short() {
            Some(block) if word.size() <= SHORT_BYTES => self.search_short(block, word.size()),
            _ => self.search_general(word.bytes()),
        }
    }

    #[inline(always)]
    fn search_short(&self, block: &Slot, len: usize) -> Result<WordId, (usize, u128)> {
        let key = short_key(block, len);
        self.find(table_hash(&key), |slot| u128::from_le_bytes(*slot) == key).map_err(|place| (place, key))
    }

    #[inline(never)]
    fn search_general(&self, bytes: &[u8]) -> Result<WordId, (usize, u128)> {
        if bytes.len() <= SHORT_BYTES {
            let mut block = [0; _];
            block[..bytes.len()].copy_from_slice(bytes);
            return self.search_short(&block, bytes.len());
        }
        let hash = table_hash(bytes);
        let check = u128::from(LONG) << 56 | u128::from(hash >> 8 & 0xFF_FFFF) << 32 | bytes.len() as u128;
        let same = |slot: &Slot| u128::from_le_bytes(*slot) >> 64 == check && self.word_in(slot).bytes() == bytes;
        self.find(hash, same).map_err(|place| (place, check << 64 | self.arena.len() as u128))
    }

    /// The id whose slot passes the test `same`, or else the free position where the search ended.
    #[inline(always)]
    fn find(&self, hash: u64, same: impl Fn(&Slot) -> bool) -> Result<WordId, usize> {
        let (table, slots) = (&*self.table, &*self.slots);
        let mut place = index(hash >> self.shift);
        loop {
            match table[place] {
                END => return Err(place),
                id if same(&slots[id as usize]) => return Ok(id),
                _ => place = (place + 1) & (table.len() - 1),
            }
        }
    }

    #[inline(never)]
    fn insert(&mut self, place: usize, key: u128, bytes: &[u8]) -> WordId {
        if bytes.len() > SHORT_BYTES {
            self.arena.extend_from_slice(bytes);
        }
        let id = narrow(self.ids());
        self.table[place] = id;
        self.slots.push(key.to_le_bytes());
        if self.ids() * 3 > self.table.len() {
            self.double();
        }
        id
    }

    #[cold]
    fn double(&mut self) {
        self.shift -= 1;
        self.table.reset(self.table.len() * 2, END);
        for id in 1..self.ids() {
            let slot = &self.slots[id];
            let hash = match slot[SHORT_BYTES] {
                LONG => table_hash(self.word_in(slot).bytes()),
                _ => table_hash(&u128::from_le_bytes(*slot)),
            };
            let place = self.find(hash, |_| false).expect_err("nothing is the same");
            self.table[place] = narrow(id);
        }
    }
}
