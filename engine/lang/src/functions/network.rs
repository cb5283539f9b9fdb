//! Functions on IP address ranges.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use dashu_int::IBig;
use dashu_int::ops::UnsignedAbs;

use super::call::{Call, Outcome, failure, integer, invalid};
use super::signature::{Function, number, string};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("cidrcontains", &[string("containing_prefix"), string("contained_ip_or_prefix")], cidrcontains)
        .gives_bool(),
    Function::new("cidrhost", &[string("prefix"), number("hostnum")], cidrhost),
    Function::new("cidrnetmask", &[string("prefix")], cidrnetmask),
    Function::new("cidrsubnet", &[string("prefix"), number("newbits"), number("netnum")], cidrsubnet),
    Function::new("cidrsubnets", &[string("prefix"), number("newbits")], cidrsubnets).variadic().gives_strings(),
];

#[derive(Clone, Copy)]
struct Network {
    address: u128,
    prefix: u32,
    /// 32 or 128.
    bits: u32,
}

impl Network {
    fn parse(call: &Call) -> Outcome<Network> {
        let parsed = Self::read(call.text(0));
        parsed.ok_or_else(|| failure(format_args!("invalid CIDR expression: invalid CIDR address: {}", call.text(0))))
    }

    fn read(text: &str) -> Option<Network> {
        text.split_once('/').and_then(|(address, prefix)| {
            let (address, bits) = match without_leading_zeros(address).parse().ok()? {
                IpAddr::V4(address) => (address.to_bits().into(), 32),
                IpAddr::V6(address) => (address.to_bits(), 128),
            };
            let prefix = prefix.parse().ok().filter(|length| *length <= bits && !prefix.starts_with('+'))?;
            let network = Network { address, prefix, bits };
            Some(Network { address: address & !network.host_mask(), ..network })
        })
    }

    fn host_mask(self) -> u128 {
        u128::MAX.checked_shr(128 - self.bits + self.prefix).unwrap_or(0)
    }

    fn last(self) -> u128 {
        self.address | self.host_mask()
    }

    fn ip(self) -> IpAddr {
        match self.bits {
            32 => Ipv4Addr::from_bits(self.address as u32).into(),
            _ => Ipv6Addr::from_bits(self.address).to_canonical(),
        }
    }

    /// 96 for an IPv4 address that is mapped into IPv6, which Terraform half treats as IPv4.
    fn bits_before_ipv4(self) -> u32 {
        if self.ip().is_ipv4() { self.bits - 32 } else { 0 }
    }

    /// The same prefix length with these bits set in the address, if they fit.
    fn with_bits(self, bits: IBig) -> Option<Network> {
        let address = u128::try_from((IBig::from(self.address) | bits).unsigned_abs()).ok()?;
        (address.leading_zeros() >= 128 - self.bits).then_some(Network { address, ..self })
    }
}

impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.ip(), self.prefix.saturating_sub(self.bits_before_ipv4()))
    }
}

/// Terraform still reads `010` as ten.
fn without_leading_zeros(address: &str) -> String {
    let trimmed = |mut part: &str| {
        while part.starts_with('0') && part[1..].starts_with(|c: char| c.is_ascii_hexdigit()) {
            part = &part[1..];
        }
        part.to_owned()
    };
    address.split_inclusive(['.', ':']).map(trimmed).collect()
}

/// All that Terraform checks of a host or subnet number.
fn low_bits(number: &IBig) -> u64 {
    number.unsigned_abs() & u64::MAX
}

fn cidrcontains(call: &Call) -> Outcome {
    let (outer, text) = (Network::parse(call)?, call.text(1));
    let as_network = format!("{text}/{}", if text.contains(':') { 128 } else { 32 });
    let inner = Network::read(text).or_else(|| Network::read(&as_network));
    let inner = inner.ok_or_else(|| failure(format_args!("invalid IP address or prefix: {text}")))?;
    if inner.ip().is_ipv4() != outer.ip().is_ipv4() {
        return Err(failure(format_args!("address family mismatch: {} vs. {text}", call.text(0))));
    }
    let last = |network: Network| Network { address: network.last(), ..network }.ip();
    Ok((outer.ip() <= inner.ip() && last(inner) <= last(outer)).into())
}

fn cidrhost(call: &Call) -> Outcome {
    let (number, network) = (call.big_integer(1)?, Network::parse(call)?);
    let size = IBig::from(network.host_mask()) + IBig::ONE;
    let offset = if number < IBig::ZERO { &size + &number } else { number.clone() };
    let fits = offset >= IBig::ZERO && (number < IBig::ZERO || IBig::from(low_bits(&number) as i64) < size);
    let host = network.with_bits(&offset << network.bits_before_ipv4() as usize).filter(|_| fits);
    let host = host.ok_or_else(|| {
        failure(format_args!("prefix of {} does not accommodate a host numbered {offset}", network.prefix))
    })?;
    Ok(host.ip().to_string().into())
}

fn cidrnetmask(call: &Call) -> Outcome {
    let network = Network::parse(call)?;
    if network.ip().is_ipv6() {
        return Err(failure(format_args!("IPv6 addresses cannot have a netmask: {}", call.text(0))));
    }
    Ok(Network { address: !network.host_mask(), ..network }.ip().to_string().into())
}

fn cidrsubnet(call: &Call) -> Outcome {
    let (added, number, parent) = (call.integer(1)?, call.big_integer(2)?, Network::parse(call)?);
    if added < -i64::from(parent.prefix) && number == IBig::ZERO {
        // Go's text for a network without a mask.
        return Ok("<nil>".into());
    }
    let prefix = u32::try_from(added.saturating_add(parent.prefix.into())).ok().filter(|prefix| *prefix <= parent.bits);
    let prefix = prefix.ok_or_else(|| {
        failure(format_args!("insufficient address space to extend prefix of {} by {added}", parent.prefix))
    })?;
    let fits = !(0..64).contains(&added) || low_bits(&number) >> added == 0;
    let subnet = Network { prefix, ..parent }.with_bits(&number << (parent.bits - prefix) as usize).filter(|_| fits);
    let subnet = subnet.ok_or_else(|| {
        failure(format_args!("prefix extension of {added} does not accommodate a subnet numbered {number}"))
    })?;
    Ok(subnet.to_string().into())
}

fn cidrsubnets(call: &Call) -> Outcome {
    let parent = Network::parse(call).map_err(|error| invalid(0, error.message))?;
    let mut subnets: Vec<Network> = Vec::new();
    for position in 1..call.arguments.len() {
        let prefix = match integer(&call[position]).map_err(|why| invalid(position, why))? {
            ..1 => return Err(invalid(position, "must extend prefix by at least one bit")),
            33.. => return Err(invalid(position, "may not extend prefix by more than 32 bits")),
            added => parent.prefix + added as u32,
        };
        if prefix > parent.bits {
            let version = if parent.bits == 32 { 4 } else { 6 };
            let message =
                format!("would extend prefix to {prefix} bits, which is too long for an IPv{version} address");
            return Err(invalid(position, message));
        }
        let address = match subnets.last() {
            Some(previous) => Network { address: previous.last(), prefix, ..parent }.last().checked_add(1),
            // Terraform takes a first address of zero for having wrapped around.
            None => Some(parent.address).filter(|address| *address != 0),
        };
        let Some(address) = address.filter(|address| *address <= parent.last()) else {
            let highest = Network { address: u128::MAX >> (128 - parent.bits), prefix, ..parent };
            let after = subnets
                .last()
                .copied()
                .unwrap_or(Network { address: highest.address & !highest.host_mask(), ..highest });
            let message =
                format!("not enough remaining address space for a subnet with a prefix of {prefix} bits after {after}");
            return Err(invalid(position, message));
        };
        subnets.push(Network { address, prefix, ..parent });
    }
    Ok(call.sequence(subnets.iter().map(|subnet| subnet.to_string().into())))
}
