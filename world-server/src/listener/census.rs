//! Counts the open connections, in all and by address.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Arc, Mutex, PoisonError};

use crate::limits;

/// An address beyond loopback, as limits count them. One IPv6 host commonly has a whole /64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address(IpAddr);

pub(super) struct Census {
    most: u32,
    most_per_address: u32,
    counts: Arc<Mutex<Counts>>,
}

#[derive(Default)]
struct Counts {
    all: u32,
    by_address: HashMap<Address, u32>,
}

/// One connection's place in the count, until it is dropped.
pub(super) struct Place {
    counts: Arc<Mutex<Counts>>,
    address: Option<Address>,
}

impl std::fmt::Display for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.0, if self.0.is_ipv6() { "/64" } else { "" })
    }
}

impl Address {
    /// `None` for loopback, which may be a proxy or a load test, and stand for many.
    pub(crate) fn of(ip: IpAddr) -> Option<Self> {
        match ip.to_canonical() {
            ip if ip.is_loopback() => None,
            IpAddr::V6(ip) => Some(Self(Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into())),
            ip => Some(Self(ip)),
        }
    }
}

impl Census {
    pub(super) fn new(most: u32, most_per_address: u32) -> Self {
        Self { most, most_per_address, counts: Arc::default() }
    }

    /// The error is the flag of the limit that has been reached.
    pub(super) fn admit(&self, address: Option<Address>) -> Result<Place, &'static str> {
        let mut counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = if address.is_none() { limits::SPARE_CONNECTIONS } else { 0 };
        if counts.all >= self.most.saturating_add(spare) {
            return Err("--max-connections");
        }
        if let Some(address) = address {
            let count = counts.by_address.get(&address).copied().unwrap_or(0);
            if count >= self.most_per_address {
                return Err("--max-connections-per-address");
            }
            counts.by_address.insert(address, count + 1);
        }
        counts.all += 1;
        Ok(Place { counts: self.counts.clone(), address })
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        counts.all -= 1;
        if let Some(address) = self.address
            && let Some(count @ 2..) = counts.by_address.remove(&address)
        {
            counts.by_address.insert(address, count - 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_address_cannot_fill_the_server_and_a_full_one_has_room_for_loopback() {
        let census = Census::new(3, 2);
        let admit = |ip: &str| census.admit(Address::of(ip.parse().unwrap()));
        let mut open = vec![admit("2001:db8::1").unwrap(), admit("2001:db8::2").unwrap()];
        assert_eq!(admit("2001:db8::3").err(), Some("--max-connections-per-address"));
        open.remove(0);
        open.extend([admit("2001:db8::3").unwrap(), admit("2001:db8:0:1::1").unwrap()]);
        assert_eq!(admit("192.0.2.1").err(), Some("--max-connections"));

        open.extend((0..8).map(|_| admit("::ffff:127.0.0.1").unwrap()));
        assert_eq!(admit("127.0.0.1").err(), Some("--max-connections"));
        drop(open);
        assert!(census.counts.lock().unwrap().by_address.is_empty());
    }
}
