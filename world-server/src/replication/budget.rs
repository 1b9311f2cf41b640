//! How many bytes one client may be sent now.

/// Unspent bytes are kept for this share of a second.
const BURST_DIVISOR: i64 = 4;

/// A part is sent whole while any credit is left, so a credit can go below zero, and is then earned
/// back. Terrain has its own, so that neither it nor the entities can starve the other.
pub(super) struct Budget {
    bytes_per_s: i64,
    pub(super) entities: i64,
    pub(super) terrain: i64,
}

impl Budget {
    pub(super) fn new(bytes_per_s: u32) -> Self {
        let bytes_per_s = i64::from(bytes_per_s);
        let half = bytes_per_s / BURST_DIVISOR / 2;
        Self { bytes_per_s, entities: half, terrain: half }
    }

    pub(super) fn set_rate(&mut self, bytes_per_s: u32) {
        self.bytes_per_s = bytes_per_s.into();
    }

    /// Adds one tick's worth: half to each, and to either what the other has no room for.
    pub(super) fn earn(&mut self, tick_rate: u32) {
        let income = self.bytes_per_s / i64::from(tick_rate);
        let most = (self.bytes_per_s / BURST_DIVISOR / 2).max(income);
        let room = |credit: i64| (most - credit).max(0);
        let for_terrain = (income / 2).max(income - room(self.entities)).min(room(self.terrain));
        self.terrain = (self.terrain + for_terrain).min(most);
        self.entities = (self.entities + income - for_terrain).min(most);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What each gets in ten seconds, if it spends all that it can or nothing.
    fn spent(entities_spend: bool, terrain_spends: bool) -> [i64; 2] {
        let mut budget = Budget::new(3000);
        (budget.entities, budget.terrain) = (0, 0);
        let mut spent = [0, 0];
        for _ in 0..300 {
            budget.earn(30);
            spent[0] += if entities_spend { std::mem::take(&mut budget.entities) } else { 0 };
            spent[1] += if terrain_spends { std::mem::take(&mut budget.terrain) } else { 0 };
        }
        spent
    }

    #[test]
    fn entities_and_terrain_share_the_rate_and_either_can_have_it_all() {
        assert_eq!(spent(true, true), [15_000, 15_000]);
        // The idle one keeps an eighth of a second's worth.
        assert_eq!(spent(true, false), [30_000 - 375, 0]);
        assert_eq!(spent(false, true), [0, 30_000 - 375]);
    }
}
