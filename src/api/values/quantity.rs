//! Amounts such as `100m` and `2Gi`.
//!
//! Mirrors `pkg/api/resource/quantity.go` of Kubernetes apimachinery 0.34.

use std::fmt::{self, Display};
use std::iter::Sum;
use std::ops::Add;

use crate::yaml::Node;

/// In thousandths, rounded up, as the API server stores resources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Quantity(pub i128);

/// More digits than this cannot change a comparison, since Kubernetes caps amounts at 2^63.
const MAX_DIGITS: usize = 19;

/// The power of two and the power of ten that a suffix stands for.
fn scale(suffix: &str) -> Option<(u32, i32)> {
    let binary = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].iter().zip(1..).find(|(name, _)| **name == suffix);
    let decimal = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"].iter().zip(-3..).find(|(name, _)| **name == suffix);
    match (binary, decimal) {
        (Some((_, power)), _) => Some((10 * power, 0)),
        (_, Some((_, power))) => Some((0, 3 * power)),
        _ => Some((0, suffix.strip_prefix(['e', 'E'])?.parse::<i64>().ok()?.clamp(-99, 99) as i32)),
    }
}

impl Quantity {
    pub const ZERO: Self = Self(0);

    pub fn of(node: Node<'_>) -> Option<Self> {
        node.int().map(Self::whole).or_else(|| Self::parse(node.text().trim()))
    }

    pub fn whole(number: i64) -> Self {
        Self(i128::from(number) * 1000)
    }

    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
        let (whole, rest) = unsigned.split_at(digits(unsigned));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), |rest| rest.split_at(digits(rest)));
        let (twos, tens) = scale(suffix).filter(|_| !text.is_empty())?;
        let fraction = &fraction[..fraction.len().min(MAX_DIGITS)];
        let append = |sum: i128, digit: u8| sum.saturating_mul(10).saturating_add(i128::from(digit - b'0'));
        let number = whole.bytes().chain(fraction.bytes()).fold(0, append).saturating_mul(1 << twos);
        let tens = tens + 3 - fraction.len() as i32;
        let power = 10_i128.saturating_pow(tens.unsigned_abs());
        let amount =
            if tens >= 0 { number.saturating_mul(power) } else { number / power + i128::from(number % power > 0) };
        let amount = amount.min(Self::whole(i64::MAX).0);
        Some(Self(if text.starts_with('-') { -amount } else { amount }))
    }

    pub fn is_whole(self) -> bool {
        self.0 % 1000 == 0
    }
}

impl Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sum for Quantity {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}

impl Display for Quantity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let whole = self.0 / 1000;
        let units = [("Ti", 1 << 40), ("Gi", 1 << 30), ("Mi", 1 << 20), ("G", 1_000_000_000), ("M", 1_000_000)];
        match units.iter().find(|(_, size)| whole != 0 && whole % size == 0) {
            _ if !self.is_whole() => write!(formatter, "{}m", self.0),
            Some((unit, size)) => write!(formatter, "{}{unit}", whole / size),
            None => write!(formatter, "{whole}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_are_equal_across_units_and_round_up() {
        for (one, other) in [("1Gi", "1024Mi"), ("0.5", "500m"), ("1e3", "1k"), ("1.5Ki", "1536"), ("1n", "1m")] {
            assert!(Quantity::parse(one).is_some() && Quantity::parse(one) == Quantity::parse(other), "{one}");
        }
        assert!(Quantity::parse("99999999999999999999999999999999999999999Ei") > Quantity::parse("1Ei"));
        for text in ["", "1GB", "1gi", "1 Gi", "1K", "1.2.3", "1e", "one"] {
            assert_eq!(Quantity::parse(text), None, "{text}");
        }
    }
}
