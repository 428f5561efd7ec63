//! The distinct strings of one batch, numbered as they come.

use std::hint::select_unpredictable;

use crate::base::{Pages, index, narrow, prefetch, table_hash};
use crate::runs::trie::Word;

/// The number of a string in a [`Vocabulary`].
pub type WordId = u32;

/// The token after each sentence. No string has this id.
pub const END: WordId = 0;

/// A string of up to 15 bytes, zeros, and its length in the last byte. For a longer one: where it
/// starts in the arena (8 bytes), its length (4), 3 bytes of its hash, and `LONG`.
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

/// The slot of the first `len` bytes of a block.
#[inline(always)]
fn short_key(block: &Slot, len: usize) -> u128 {
    u128::from_le_bytes(*block) & SHORT_MASKS[len] | (len as u128) << 120
}

/// Some pieces that are looked up together.
#[derive(Default)]
pub struct Glance {
    pub ends: Vec<usize>,
    keys: Vec<u128>,
    /// The id of each piece that is short and in the first place tried, and else [`END`].
    pub ids: Vec<WordId>,
}

/// An open-addressed table whose common case is one 16-byte comparison.
pub struct Vocabulary {
    table: Pages<WordId>,
    /// How far a hash is shifted to give a place in the table.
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

    /// Forgets every string.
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
    pub fn word(&self, id: WordId) -> Word<'_> {
        self.word_in(&self.slots[id as usize])
    }

    /// The string of a slot, which may be a copy.
    #[inline(always)]
    pub fn word_in<'a>(&'a self, slot: &'a Slot) -> Word<'a> {
        if slot[SHORT_BYTES] != LONG {
            return Word::within(slot, slot[SHORT_BYTES].into());
        }
        let bits = u128::from_le_bytes(*slot);
        let (start, len) = (bits & u128::from(u64::MAX), bits >> 64 & u128::from(u32::MAX));
        self.arena[start as usize..][..len as usize].into()
    }

    /// Starts loading the string of a slot.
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
    pub fn intern(&mut self, word: Word<'_>) -> WordId {
        self.search(word).unwrap_or_else(|(place, key)| self.insert(place, key, word.bytes()))
    }

    /// Looks up the pieces of `text` that end at `glance.ends`: the first from `start`, and each other
    /// from a byte after the one before. It goes in stages, so that many misses of the cache overlap.
    #[inline(never)]
    pub fn glance(&self, text: &[u8], mut start: usize, glance: &mut Glance) {
        let (table, slots, Glance { ends, keys, ids }) = (&*self.table, &*self.slots, glance);
        keys.resize(keys.len().max(ends.len()), 0);
        ids.resize(keys.len(), END);
        let ids = &mut ids[..ends.len()];
        for ((&end, key), place) in ends.iter().zip(&mut *keys).zip(&mut *ids) {
            let size = end - std::mem::replace(&mut start, end + 1);
            // A long piece gets the key of `END`. One with no whole block gets zeros, which no word has.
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

    /// The id of a string, or else its place and its slot.
    #[inline(always)]
    fn search(&self, word: Word<'_>) -> Result<WordId, (usize, u128)> {
        match word.block() {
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

    /// The id whose slot is `same`, or else the free place where it would be.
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
