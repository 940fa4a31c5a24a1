//! IP addresses and ranges as Kubernetes reads them, which lets IPv4 have leading zeros.

use std::net::{IpAddr, Ipv4Addr};

use ipnet::IpNet;

pub fn ip(text: &str) -> Option<IpAddr> {
    text.parse().ok().or_else(|| {
        let mut parts = text.split('.').map(|part| part.parse::<u8>().ok().filter(|_| !part.starts_with('+')));
        let octets = [parts.next()??, parts.next()??, parts.next()??, parts.next()??];
        parts.next().is_none().then(|| Ipv4Addr::from(octets).into())
    })
}

pub fn cidr(text: &str) -> Option<IpNet> {
    let (address, length) = text.split_once('/')?;
    IpNet::new(ip(address)?, length.parse().ok().filter(|_| !length.starts_with('+'))?).ok()
}

/// Unspecified, loopback or link-local: no use to another machine.
pub fn is_special(address: IpAddr) -> bool {
    let is_link_local = match address.to_canonical() {
        IpAddr::V4(address) => address.is_link_local() || address.octets()[..3] == [224, 0, 0],
        IpAddr::V6(address) => address.is_unicast_link_local() || address.segments()[0] & 0xff0f == 0xff02,
    };
    address.is_unspecified() || address.is_loopback() || is_link_local
}
