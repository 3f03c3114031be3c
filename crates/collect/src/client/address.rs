//! The address rules, as pure functions. Ranges are from IANA's special-purpose registries.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use recount_dossier::names::is_within;
use recount_method::Reason;
use url::Host;

use super::network::Reach;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Zone {
    Public,
    /// Anything that is neither globally reachable nor loopback.
    Private,
    Loopback,
}

const PRIVATE_V4: [([u8; 4], u32); 14] = [
    ([0, 0, 0, 0], 8),
    ([10, 0, 0, 0], 8),
    ([100, 64, 0, 0], 10),
    // Azure's host agent, which has a public-looking address.
    ([168, 63, 129, 16], 32),
    ([169, 254, 0, 0], 16),
    ([172, 16, 0, 0], 12),
    ([192, 0, 0, 0], 24),
    ([192, 0, 2, 0], 24),
    ([192, 88, 99, 0], 24),
    ([192, 168, 0, 0], 16),
    ([198, 18, 0, 0], 15),
    ([198, 51, 100, 0], 24),
    ([203, 0, 113, 0], 24),
    ([224, 0, 0, 0], 3),
];

const INTERNAL_SUFFIXES: [&str; 7] =
    ["internal", "local", "localdomain", "home.arpa", "lan", "corp", "svc"];

impl Zone {
    pub(super) fn of(address: IpAddr) -> Self {
        match address.to_canonical() {
            address if address.is_loopback() => Self::Loopback,
            IpAddr::V4(address) if is_public_v4(address) => Self::Public,
            IpAddr::V6(address) if is_public_v6(address) => Self::Public,
            _ => Self::Private,
        }
    }

    /// The zone of a host that needs no look-up: an IP literal, or a name under `localhost`.
    pub(super) fn of_host(host: &Host<&str>) -> Option<Self> {
        match *host {
            Host::Ipv4(address) => Some(Self::of(address.into())),
            Host::Ipv6(address) => Some(Self::of(address.into())),
            Host::Domain(name) => is_within(name, "localhost").then_some(Self::Loopback),
        }
    }

    /// For a name that only the proxy can resolve.
    pub(super) fn guess(name: &str) -> Self {
        let internal = INTERNAL_SUFFIXES.iter().any(|suffix| is_within(name, suffix));
        if internal || !name.contains('.') { Self::Private } else { Self::Public }
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let lies_in = |&(start, bits): &([u8; 4], u32)| {
        (address.to_bits() ^ u32::from_be_bytes(start)).leading_zeros() >= bits
    };
    !address.is_loopback() && !PRIVATE_V4.iter().any(lies_in)
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let carried = |high: u16, low: u16| {
        is_public_v4(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)))
    };
    match address.segments() {
        // NAT64 and 6to4 lead to the IPv4 address that they carry.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => carried(high, low),
        // Protocol assignments (Teredo among them) and documentation.
        [0x2001, 0..=0x1ff | 0xdb8, ..] | [0x3fff, 0..=0xfff, ..] => false,
        [first, ..] => (0x2000..=0x3fff).contains(&first),
    }
}

/// What a request may dial.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Rule {
    pub(super) reach: Reach,
    /// The address is the user's own setting, not a provider's.
    pub(super) configured: bool,
    pub(super) plain_http: bool,
}

impl Rule {
    pub(super) fn judge(self, zone: Zone) -> Result<(), Reason> {
        match (self.reach, zone) {
            (Reach::LoopbackOnly, Zone::Public | Zone::Private) => Err(Reason::NotLoopback),
            _ if self.configured => Ok(()),
            (Reach::Public, Zone::Private | Zone::Loopback) => Err(Reason::AddressRefused),
            (_, Zone::Public) if self.plain_http => Err(Reason::InsecureUrl),
            _ => Ok(()),
        }
    }
}

/// Whether the URL names this machine in so many words.
pub fn is_loopback_host(url: &url::Url) -> bool {
    url.host().and_then(|host| Zone::of_host(&host)) == Some(Zone::Loopback)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_zone(zone: Zone, addresses: &str) {
        for address in addresses.split_whitespace() {
            assert_eq!(Zone::of(address.parse().unwrap()), zone, "{address}");
        }
    }

    #[test]
    fn special_ranges_end_exactly_at_their_edges() {
        assert_zone(Zone::Loopback, "127.0.0.1 127.255.255.255 ::1");
        assert_zone(
            Zone::Private,
            "0.0.0.0 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 169.254.169.254 172.16.0.0
             172.31.255.255 192.0.0.192 192.168.1.1 198.19.255.255 224.0.0.1 255.255.255.255
             :: fc00::1 fd00:ec2::254 fe80::1 fec0::1 ff02::1 2001:db8::1 100::1 3fff::1",
        );
        assert_zone(
            Zone::Public,
            "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0
             172.15.255.255 172.32.0.0 198.20.0.0 223.255.255.255 2001:200::1 2a00::1",
        );
    }

    #[test]
    fn an_ipv4_address_is_found_inside_ipv6() {
        assert_zone(Zone::Loopback, "::ffff:127.0.0.1");
        assert_zone(
            Zone::Private,
            "::ffff:10.0.0.1 ::10.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b::127.0.0.1
             64:ff9b:1::11.0.0.1 2002:a9fe:a9fe:: 2002:7f00:1:: 2001:0:b00:1::1",
        );
        assert_zone(Zone::Public, "::ffff:11.0.0.1 64:ff9b::11.0.0.1 2002:b00:1::");
    }

    #[test]
    fn every_spelling_of_a_local_host_is_known_without_a_look_up() {
        for host in ["2130706433", "0x7f.1", "0177.0.0.1", "127.1", "LOCALHOST.", "a.localhost"] {
            let url = url::Url::parse(&format!("https://{host}/")).unwrap();
            assert_eq!(Zone::of_host(&url.host().unwrap()), Some(Zone::Loopback), "{host}");
        }
        assert_eq!(Zone::of_host(&Host::Domain("localhost.tides.example")), None);
        assert_eq!(["wiki", "db.internal"].map(Zone::guess), [Zone::Private; 2]);
        assert_eq!(Zone::guess("internal.tides.example"), Zone::Public);
    }

    #[test]
    fn each_reach_allows_what_it_says() {
        use Reason::{AddressRefused as Refused, InsecureUrl, NotLoopback};
        for (reach, configured, plain_http, expected) in [
            (Reach::Public, false, false, [Ok(()), Err(Refused), Err(Refused)]),
            (Reach::Public, false, true, [Err(InsecureUrl), Err(Refused), Err(Refused)]),
            (Reach::Public, true, true, [Ok(()); 3]),
            (Reach::AllowPrivate, false, false, [Ok(()); 3]),
            (Reach::AllowPrivate, false, true, [Err(InsecureUrl), Ok(()), Ok(())]),
            (Reach::LoopbackOnly, false, true, [Err(NotLoopback), Err(NotLoopback), Ok(())]),
            (Reach::LoopbackOnly, true, false, [Err(NotLoopback), Err(NotLoopback), Ok(())]),
        ] {
            let rule = Rule { reach, configured, plain_http };
            let found = [Zone::Public, Zone::Private, Zone::Loopback].map(|zone| rule.judge(zone));
            assert_eq!(found, expected, "{rule:?}");
        }
    }
}
