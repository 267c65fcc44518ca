//! A set of category codes that does not fit in a node.

/// Bits are far faster to ask, and are used unless they would take much more memory.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum CodeSet {
    Bits(Box<[u64]>),
    Ascending(Box<[u32]>),
}

impl CodeSet {
    pub(super) fn new(ascending: Vec<u32>) -> Self {
        let words = ascending.last().map_or(0, |&last| last as usize / 64 + 1);
        if words > ascending.len().max(16) {
            return Self::Ascending(ascending.into());
        }
        let mut bits = vec![0; words];
        ascending.into_iter().for_each(|code| bits[code as usize / 64] |= 1 << (code % 64));
        Self::Bits(bits.into())
    }

    #[inline(always)]
    pub(super) fn contains(&self, code: u32) -> bool {
        match self {
            Self::Bits(bits) => bits.get(code as usize / 64).unwrap_or(&0) >> (code % 64) & 1 == 1,
            Self::Ascending(codes) => codes.binary_search(&code).is_ok(),
        }
    }

    pub(super) fn codes(&self) -> Vec<u32> {
        match self {
            Self::Bits(bits) => {
                (0..64 * bits.len() as u32).filter(|&code| self.contains(code)).collect()
            }
            Self::Ascending(codes) => codes.to_vec(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_just_its_codes_in_either_form() {
        for codes in [vec![0, 63, 64, 700], vec![5, 90_000]] {
            let set = CodeSet::new(codes.clone());
            assert_eq!(Vec::from_iter((0..100_000).filter(|&code| set.contains(code))), codes);
            assert_eq!(set.codes(), codes);
        }
    }
}
