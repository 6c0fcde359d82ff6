//! Ranges of integers.

use serde::{Deserialize, Serialize};

/// The numbers from `first` up to `last`, which may wrap around. Never none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Values {
    /// In bits, up to 64.
    pub width: u8,
    pub first: u64,
    pub last: u64,
}

impl Values {
    pub fn new(width: u8, first: u64, last: u64) -> Values {
        Values { width, first: first & mask(width), last: last & mask(width) }
    }

    pub fn only(width: u8, value: u64) -> Values {
        Values::new(width, value, value)
    }

    pub fn is_null(self) -> bool {
        (self.first, self.last) == (0, 0)
    }

    pub fn is_all(self) -> bool {
        self.rank(self.last) == mask(self.width)
    }

    /// How many come before `value`, if it is one of them.
    pub fn rank(self, value: u64) -> u64 {
        value.wrapping_sub(self.first) & mask(self.width)
    }

    pub fn contains(self, value: u64) -> bool {
        self.rank(value) <= self.rank(self.last)
    }

    pub fn meets(self, other: Values) -> bool {
        self.contains(other.first) || other.contains(self.first)
    }

    pub fn covers(self, other: Values) -> bool {
        self.width == other.width && self.others().is_none_or(|others| !others.meets(other))
    }

    pub fn others(self) -> Option<Values> {
        (!self.is_all()).then(|| Values::new(self.width, self.last.wrapping_add(1), self.first.wrapping_sub(1)))
    }

    /// Each plus `distance`.
    pub fn moved(self, distance: u64) -> Values {
        Values::new(self.width, self.first.wrapping_add(distance), self.last.wrapping_add(distance))
    }

    /// Those in either, if they form one range.
    pub fn union(self, other: Values) -> Option<Values> {
        let joined = |a: Values, b: Values| match b {
            _ if a.covers(b) => Some(a),
            _ if !a.contains(b.first) && !a.contains(b.first.wrapping_sub(1)) => None,
            _ if b.contains(a.first.wrapping_sub(1)) => Some(Values::new(a.width, 0, u64::MAX)),
            _ => Some(Values { last: b.last, ..a }),
        };
        joined(self, other).or_else(|| joined(other, self))
    }

    /// The numbers of a smaller width that become these when they are extended; `None` if there are none.
    pub fn before_extension(self, width: u8, is_signed: bool) -> Option<Values> {
        let lowest = if is_signed { u64::MAX << (width - 1) } else { 0 };
        let image = Values::new(self.width, lowest, lowest.wrapping_add(mask(width)));
        let [first, last] = [(self.first, image.first), (self.last, image.last)]
            .map(|(own, limit)| if image.contains(own) { own } else { limit });
        self.meets(image).then(|| Values::new(width, first, last))
    }
}

fn mask(width: u8) -> u64 {
    u64::MAX >> (64 - width)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn every_range(width: u8) -> impl Iterator<Item = Values> {
        (0..1 << (2 * width)).map(move |bits| Values::new(width, bits >> width, bits))
    }

    /// A bit for each member.
    fn set(values: Values) -> u32 {
        let members = (0..1 << values.width).map(|step| values.first.wrapping_add(step) & mask(values.width));
        members.take_while(|&member| member != values.last).chain([values.last]).map(|member| 1 << member).sum()
    }

    #[test]
    fn every_operation_agrees_with_sets() {
        for a in every_range(4) {
            assert_eq!(a.others().map_or(0, set), !set(a) & 0xffff);
            for b in every_range(4) {
                assert_eq!((a.meets(b), a.covers(b)), (set(a) & set(b) != 0, set(b) & !set(a) == 0));
                let union = set(a) | set(b);
                assert_eq!(a.union(b).map(set), every_range(4).map(set).find(|&range| range == union), "{a:?} {b:?}");
            }
            for (is_signed, extended) in [(false, [0, 1, 2, 3]), (true, [0, 1, 14, 15])] {
                let expected: u32 = (0..4).map(|narrow| u32::from(a.contains(extended[narrow])) << narrow).sum();
                assert_eq!(a.before_extension(2, is_signed).map_or(0, set), expected, "{a:?}");
            }
        }
    }
}
