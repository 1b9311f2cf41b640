//! Which server is to have which zone. Each works this out for itself, from the same roll.

/// A server that is heard from.
#[derive(Clone, Copy)]
pub(super) struct Server {
    pub(super) token: i64,
    pub(super) is_draining: bool,
}

/// The owner that each zone should have, given those that they have. A free zone goes to the server
/// with the fewest. One changes hands only to empty a server that drains, or to even out a gap of two.
pub(super) fn share_out(owners: &[Option<i64>], servers: &[Server]) -> Vec<Option<i64>> {
    // With no other, one that drains is better than none.
    let is_last_resort = servers.iter().all(|it| it.is_draining);
    let takers = Vec::from_iter(
        servers.iter().filter(|it| !it.is_draining || is_last_resort).map(|it| it.token),
    );
    let stays = |token: &i64| takers.contains(token) || servers.iter().all(|it| it.token != *token);
    let mut wanted = Vec::from_iter(owners.iter().map(|owner| owner.filter(stays)));
    loop {
        let count = |token: &&i64| wanted.iter().filter(|it| **it == Some(**token)).count();
        let (Some(least), Some(most)) =
            (takers.iter().min_by_key(count), takers.iter().max_by_key(count))
        else {
            return wanted;
        };
        let surplus =
            || wanted.iter().rposition(|it| *it == Some(*most) && count(&most) > count(&least) + 1);
        match wanted.iter().position(Option::is_none).or_else(surplus) {
            Some(zone) => wanted[zone] = Some(*least),
            None => return wanted,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zones_are_shared_evenly_with_as_few_moves_as_can_be() {
        // 0 is a free zone, and a server below 0 drains.
        for (owners, servers, expected) in [
            (&[0, 0, 0][..], &[1][..], &[1, 1, 1][..]),
            (&[1, 1, 1], &[1, 2, 3], &[1, 3, 2]),
            (&[1, 1, 2], &[1, 2], &[1, 1, 2]),
            (&[2, 0, 1, 0, 1], &[1, 2], &[2, 2, 1, 1, 1]),
            (&[1, 2, 2], &[1, -2], &[1, 1, 1]),
            (&[2, 0], &[-2], &[2, 2]),
            // Server 3 is silent, and keeps its zone until it is evicted.
            (&[3, 1], &[1, 2], &[3, 1]),
        ] {
            let zones = |tokens: &[i64]| {
                Vec::from_iter(tokens.iter().map(|&it| Some(it).filter(|&it| it > 0)))
            };
            let servers = Vec::from_iter(
                servers.iter().map(|it: &i64| Server { token: it.abs(), is_draining: *it < 0 }),
            );
            assert_eq!(share_out(&zones(owners), &servers), zones(expected), "{owners:?}");
        }
    }
}
