//! Answering many tests of categories at once: eight to a byte, by one look-up for each cell.

use std::collections::HashMap;

/// Past this many bytes of tables, the look-ups would miss the cache.
const MOST_BYTES: usize = 1 << 22;

/// Up to eight tests of one input.
#[derive(Clone, Debug)]
pub(super) struct Memberships {
    pub(super) input: usize,
    /// A bit for each test that sends a code right. The missing code wraps round to the front.
    of_code: Vec<u8>,
}

impl Memberships {
    /// Writes the bits of each cell at `ids`.
    #[inline(always)]
    pub(super) fn encode(&self, codes: &[u32], ids: &[u32], bits: &mut [u8]) {
        // The last byte is 0, and stands for every higher code.
        let last = self.of_code.len() - 1;
        for (bits, &id) in bits.iter_mut().zip(ids) {
            *bits = self.of_code[(codes[id as usize].wrapping_add(1) as usize).min(last)];
        }
    }
}

/// Gives each distinct test a bit of some [`Memberships`].
#[derive(Default)]
pub(super) struct BitAllocator {
    pub(super) tables: Vec<Memberships>,
    bits: HashMap<(usize, Vec<u32>, bool), (usize, u8)>,
    /// The last bit that was given to each input.
    last_bits: HashMap<usize, (usize, u8)>,
    bytes: usize,
}

impl BitAllocator {
    /// The table and the bit of the test that sends these `codes` right; `None` if there is no room.
    pub(super) fn allocate(
        &mut self,
        input: usize,
        codes: Vec<u32>,
        missing_right: bool,
    ) -> Option<(usize, u8)> {
        let test = (input, codes, missing_right);
        if let Some(&found) = self.bits.get(&test) {
            return Some(found);
        }
        let (table, bit) = match self.last_bits.get(&input) {
            Some(&(table, bit)) if bit < 1 << 7 => (table, bit << 1),
            _ => {
                self.tables.push(Memberships { input, of_code: Vec::new() });
                (self.tables.len() - 1, 1)
            }
        };
        let of_code = &mut self.tables[table].of_code;
        let length =
            test.1.last().map_or(2, |&last| (last as usize).saturating_add(3)).max(of_code.len());
        self.bytes = Some(self.bytes.saturating_add(length - of_code.len()))
            .filter(|&bytes| bytes <= MOST_BYTES)?;
        of_code.resize(length, 0);
        of_code[0] |= bit * u8::from(missing_right);
        test.1.iter().for_each(|&code| of_code[code as usize + 1] |= bit);
        self.last_bits.insert(input, (table, bit));
        self.bits.insert(test, (table, bit));
        Some((table, bit))
    }
}
