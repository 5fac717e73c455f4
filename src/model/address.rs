//! Which network addresses the server may call. Whoever may add a webhook must not be able to
//! reach what only the server can.

use core::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::LazyLock;

use ipnet::IpNet;

/// The ranges that IANA does not list as globally reachable, with multicast.
const INTERNAL: &[&str] = &[
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    // Azure's virtual machines reach their host at this public address.
    "168.63.129.16/32",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.0.0.0/24",
    "192.0.2.0/24",
    "192.88.99.0/24",
    "192.168.0.0/16",
    "198.18.0.0/15",
    "198.51.100.0/24",
    "203.0.113.0/24",
    "224.0.0.0/3",
    // These three are all that lies outside 2000::/3, from which public addresses are given.
    "::/3",
    "4000::/2",
    "8000::/1",
    "2001::/23",
    "2001:db8::/32",
    "2002::/16",
    "3fff::/20",
];

static INTERNAL_RANGES: LazyLock<Vec<IpNet>> =
    LazyLock::new(|| INTERNAL.iter().map(|range| range.parse().expect("a valid range")).collect());

/// Permits public addresses, and the internal ones that the operator has listed.
#[derive(Debug, Clone, Default)]
pub struct AddressRule {
    pub allowed: Vec<IpNet>,
}

impl AddressRule {
    /// The error is for whoever gave the address.
    pub fn check(&self, address: IpAddr) -> Result<(), String> {
        let reached = reached_through(address);
        let is_in = |ranges: &[IpNet]| ranges.iter().any(|range| range.contains(&reached));
        if is_in(&INTERNAL_RANGES) && !is_in(&self.allowed) {
            return Err(format!(
                "{reached} is an internal address; the server's REVIEWDB_WEBHOOK_ALLOW must list \
                 its range"
            ));
        }
        Ok(())
    }

    /// Those of a name's addresses that may be called. It is an error where all are refused.
    pub fn permitted(
        &self,
        found: impl IntoIterator<Item = SocketAddr>,
    ) -> Result<Vec<SocketAddr>, String> {
        let mut permitted = Vec::new();
        let mut refusal = None;
        for address in found {
            match self.check(address.ip()) {
                Ok(()) => permitted.push(address),
                Err(why) => refusal = Some(why),
            }
        }
        match refusal {
            Some(why) if permitted.is_empty() => Err(why),
            _ => Ok(permitted),
        }
    }
}

/// Reads a range such as `10.1.0.0/16`, or one address.
pub fn parse_range(text: &str) -> Result<IpNet, String> {
    let text = text.trim();
    let range = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
    range.map_err(|_| "give a range such as 10.1.0.0/16, or an address".to_owned())
}

/// An IPv6 address can stand for an IPv4 one, in the host itself or through a NAT64 gateway.
fn reached_through(address: IpAddr) -> IpAddr {
    if let IpAddr::V6(address) = address
        && let [0x64, 0xff9b, 0, 0, 0, 0, high, low] = address.segments()
    {
        return Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into();
    }
    address.to_canonical()
}
