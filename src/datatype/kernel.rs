//! The built-in operations, each written once for all elements and compiled for plain and for
//! vector instructions. Both give the same bits, since each element is combined on its own.

use std::ops::{BitAnd, BitOr, BitXor, Sub};

use super::basic_type::BasicType;
use super::element::Element;
use super::reduction::Reduction;

/// The earlier and the later values. Those that are None are in the result already.
type Operands<'a> = (Option<&'a [u8]>, Option<&'a [u8]>);

/// Combines earlier values with later ones. They need no alignment.
#[derive(Clone, Copy)]
pub struct Kernel(fn(&mut [u8], Operands));

impl Kernel {
    /// None if the operation is not defined on the type.
    #[inline(always)]
    pub fn of(basic: BasicType, reduction: Reduction) -> Option<Kernel> {
        match basic {
            BasicType::UnsignedByte | BasicType::Boolean => on_integers::<u8>(reduction),
            BasicType::Char => on_integers::<u16>(reduction),
            BasicType::Short => on_integers::<i16>(reduction),
            BasicType::Int => on_integers::<i32>(reduction),
            BasicType::Long => on_integers::<i64>(reduction),
            BasicType::Float => on_numbers::<f32>(reduction),
            BasicType::Double => on_numbers::<f64>(reduction),
            BasicType::FloatComplex => on_complex::<f32>(reduction),
            BasicType::DoubleComplex => on_complex::<f64>(reduction),
            BasicType::Int2 => on_pairs::<i32, i32>(reduction),
            BasicType::ShortInt => on_pairs::<i16, i32>(reduction),
            BasicType::LongInt => on_pairs::<i64, i32>(reduction),
            BasicType::FloatInt => on_pairs::<f32, i32>(reduction),
            BasicType::DoubleInt => on_pairs::<f64, i32>(reduction),
        }
    }

    /// The same for the elements of a Java array, of which two in a row make a pair.
    #[inline(always)]
    pub fn of_element(element: Element, reduction: Reduction) -> Option<Kernel> {
        fn or_pairs<T: Number>(kernel: Option<Kernel>, reduction: Reduction) -> Option<Kernel> {
            kernel.or(on_pairs::<T, T>(reduction))
        }
        match element {
            Element::Byte => or_pairs::<i8>(on_integers::<i8>(reduction), reduction),
            Element::Char => or_pairs::<u16>(on_integers::<u16>(reduction), reduction),
            Element::Short => or_pairs::<i16>(on_integers::<i16>(reduction), reduction),
            Element::Int => or_pairs::<i32>(on_integers::<i32>(reduction), reduction),
            Element::Long => or_pairs::<i64>(on_integers::<i64>(reduction), reduction),
            Element::Boolean => on_bits::<i8>(reduction),
            Element::Float => or_pairs::<f32>(on_numbers::<f32>(reduction), reduction),
            Element::Double => or_pairs::<f64>(on_numbers::<f64>(reduction), reduction),
            Element::Object | Element::Packed => None,
        }
    }

    /// Sets `result` to `earlier op later`. An operand that is None is `result` itself.
    #[inline(always)]
    pub fn combine(self, result: &mut [u8], earlier: Option<&[u8]>, later: Option<&[u8]>) {
        (self.0)(result, (earlier, later));
    }
}

/// A value that is read and written unaligned, in native byte order.
trait Plain: Copy {
    const BYTES: usize = size_of::<Self>();

    fn load(bytes: &[u8]) -> Self;
    fn store(self, bytes: &mut [u8]);
}

impl<A: Plain, B: Plain> Plain for (A, B) {
    const BYTES: usize = A::BYTES + B::BYTES;

    #[inline(always)]
    fn load(bytes: &[u8]) -> Self {
        let (first, second) = bytes.split_at(A::BYTES);
        (A::load(first), B::load(second))
    }

    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        let (first, second) = bytes.split_at_mut(A::BYTES);
        self.0.store(first);
        self.1.store(second);
    }
}

/// Arithmetic as in Java.
trait Number: Plain + PartialOrd {
    fn sum(self, other: Self) -> Self;
    fn product(self, other: Self) -> Self;
    fn greater(self, other: Self) -> Self;
    fn lesser(self, other: Self) -> Self;
}

trait Integer:
    Number + From<bool> + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
    #[inline(always)]
    fn truth(self) -> bool {
        self != Self::from(false)
    }
}

macro_rules! number {
    ($($type:ty),+: |$a:ident, $b:ident| $sum:expr, $product:expr, $greater:expr, $lesser:expr) => {$(
        impl Plain for $type {
            #[inline(always)]
            fn load(bytes: &[u8]) -> Self {
                Self::from_ne_bytes(bytes.try_into().expect("the length of one element"))
            }
            #[inline(always)]
            fn store(self, bytes: &mut [u8]) {
                bytes.copy_from_slice(&self.to_ne_bytes());
            }
        }
        impl Number for $type {
            #[inline(always)]
            fn sum(self, $b: Self) -> Self { let $a = self; $sum }
            #[inline(always)]
            fn product(self, $b: Self) -> Self { let $a = self; $product }
            #[inline(always)]
            fn greater(self, $b: Self) -> Self { let $a = self; $greater }
            #[inline(always)]
            fn lesser(self, $b: Self) -> Self { let $a = self; $lesser }
        }
    )+};
}

number!(i8, u8, u16, i16, i32, i64: |a, b|
    a.wrapping_add(b), a.wrapping_mul(b), a.max(b), a.min(b));
// As Math.max and Math.min: a NaN wins, and -0.0 is less than 0.0.
number!(f32, f64: |a, b| a + b, a * b,
    if a.is_nan() | (a > b) | (a == b) & b.is_sign_negative() { a } else { b },
    if a.is_nan() | (a < b) | (a == b) & a.is_sign_negative() { a } else { b });

impl Integer for i8 {}
impl Integer for u8 {}
impl Integer for u16 {}
impl Integer for i16 {}
impl Integer for i32 {}
impl Integer for i64 {}

fn on_numbers<T: Number>(reduction: Reduction) -> Option<Kernel> {
    Some(Kernel(match reduction {
        Reduction::Max => |a, b| zip(a, b, T::greater),
        Reduction::Min => |a, b| zip(a, b, T::lesser),
        Reduction::Sum => |a, b| zip(a, b, T::sum),
        Reduction::Prod => |a, b| zip(a, b, T::product),
        _ => return None,
    }))
}

fn on_pairs<V: Number, I: Number>(reduction: Reduction) -> Option<Kernel> {
    Some(Kernel(match reduction {
        Reduction::MaxLoc => |a, b| zip(a, b, |a: (V, I), b| locate(a, b, b.0 > a.0)),
        Reduction::MinLoc => |a, b| zip(a, b, |a: (V, I), b| locate(a, b, b.0 < a.0)),
        _ => return None,
    }))
}

/// The real part comes first.
fn on_complex<T: Number + Sub<Output = T>>(reduction: Reduction) -> Option<Kernel> {
    Some(Kernel(match reduction {
        Reduction::Sum => |a, b| zip(a, b, T::sum),
        Reduction::Prod => |a, b| {
            zip(a, b, |a: (T, T), b| {
                let real = a.0.product(b.0) - a.1.product(b.1);
                (real, a.0.product(b.1).sum(a.1.product(b.0)))
            })
        },
        _ => return None,
    }))
}

fn on_bits<T: Integer>(reduction: Reduction) -> Option<Kernel> {
    Some(Kernel(match reduction {
        Reduction::Land => |a, b| zip(a, b, |a: T, b| T::from(a.truth() & b.truth())),
        Reduction::Lor => |a, b| zip(a, b, |a: T, b| T::from(a.truth() | b.truth())),
        Reduction::Lxor => |a, b| zip(a, b, |a: T, b| T::from(a.truth() ^ b.truth())),
        Reduction::Band => |a, b| zip(a, b, T::bitand),
        Reduction::Bor => |a, b| zip(a, b, T::bitor),
        Reduction::Bxor => |a, b| zip(a, b, T::bitxor),
        _ => return None,
    }))
}

fn on_integers<T: Integer>(reduction: Reduction) -> Option<Kernel> {
    on_numbers::<T>(reduction).or(on_bits::<T>(reduction))
}

/// Of two (value, index) pairs, the better; of equal values, the one with the lower index.
#[inline(always)]
fn locate<V: Number, I: Number>(earlier: (V, I), later: (V, I), later_is_better: bool) -> (V, I) {
    let wins_tie = later.0 == earlier.0 && later.1 < earlier.1;
    if later_is_better || wins_tie {
        later
    } else {
        earlier
    }
}

#[inline(always)]
fn zip<T: Plain>(result: &mut [u8], operands: Operands, operation: impl Fn(T, T) -> T) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has just been seen to have AVX2.
        return unsafe { zip_avx2(result, operands, operation) };
    }
    zip_portable(result, operands, operation);
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn zip_avx2<T: Plain>(result: &mut [u8], operands: Operands, operation: impl Fn(T, T) -> T) {
    zip_portable(result, operands, operation);
}

#[inline(always)]
fn zip_portable<T: Plain>(result: &mut [u8], operands: Operands, operation: impl Fn(T, T) -> T) {
    let size = T::BYTES;
    let results = result.chunks_exact_mut(size);
    match operands {
        (Some(earlier), Some(later)) => {
            let pairs = earlier.chunks_exact(size).zip(later.chunks_exact(size));
            for (result, (a, b)) in results.zip(pairs) {
                operation(T::load(a), T::load(b)).store(result);
            }
        }
        (Some(earlier), None) => {
            for (b, a) in results.zip(earlier.chunks_exact(size)) {
                operation(T::load(a), T::load(b)).store(b);
            }
        }
        (None, later) => {
            for (a, b) in results.zip(later.unwrap_or_default().chunks_exact(size)) {
                operation(T::load(a), T::load(b)).store(a);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn doubles(reduction: Reduction, earlier: &[f64], later: &[f64]) -> Vec<u64> {
        let bytes = |values: &[f64]| Vec::from_iter(values.iter().flat_map(|it| it.to_ne_bytes()));
        let mut result = bytes(earlier);
        let kernel = Kernel::of_element(Element::Double, reduction).unwrap();
        kernel.combine(&mut result, None, Some(&bytes(later)));
        let (mut apart, mut in_later) = (vec![0; result.len()], bytes(later));
        kernel.combine(&mut apart, Some(&bytes(earlier)), Some(&bytes(later)));
        kernel.combine(&mut in_later, Some(&bytes(earlier)), None);
        assert!(apart == result && in_later == result);
        result.chunks(8).map(|it| f64::load(it).to_bits()).collect()
    }

    #[test]
    fn max_and_min_treat_nan_and_zero_as_java_does() {
        let (a, b) = (
            [f64::NAN, 1.0, 0.0, -0.0, 2.0],
            [1.0, f64::NAN, -0.0, 0.0, 3.0],
        );
        let max = [f64::NAN, f64::NAN, 0.0, 0.0, 3.0].map(f64::to_bits);
        let min = [f64::NAN, f64::NAN, -0.0, -0.0, 2.0].map(f64::to_bits);
        assert_eq!(doubles(Reduction::Max, &a, &b), max);
        assert_eq!(doubles(Reduction::Min, &a, &b), min);
    }

    #[test]
    fn a_tie_goes_to_the_lower_index_on_either_side() {
        let result = doubles(
            Reduction::MinLoc,
            &[5.0, 9.0, 5.0, 1.0],
            &[5.0, 2.0, 5.0, 7.0],
        );
        assert_eq!(result, [5.0, 2.0, 5.0, 1.0].map(f64::to_bits));
    }

    fn basic(basic: BasicType, reduction: Reduction, earlier: &[u8], later: &[u8]) -> Vec<u8> {
        let mut result = later.to_vec();
        let kernel = Kernel::of(basic, reduction).unwrap();
        kernel.combine(&mut result, Some(earlier), None);
        result
    }

    #[test]
    fn basic_bytes_are_unsigned_and_pairs_have_no_gap() {
        let max = basic(BasicType::UnsignedByte, Reduction::Max, &[255], &[1]);
        assert_eq!(max, [255]);
        let pairs = |pairs: [(i16, i32); 2]| {
            let bytes = |(value, index): (i16, i32)| {
                (value.to_ne_bytes().into_iter()).chain(index.to_ne_bytes())
            };
            Vec::from_iter(pairs.into_iter().flat_map(bytes))
        };
        let (earlier, later) = (pairs([(-3, 0), (7, 9)]), pairs([(2, 1), (7, 4)]));
        let best = basic(BasicType::ShortInt, Reduction::MaxLoc, &earlier, &later);
        assert_eq!(best, pairs([(2, 1), (7, 4)]));
        assert!(Kernel::of(BasicType::ShortInt, Reduction::Sum).is_none());
        assert!(Kernel::of(BasicType::Int, Reduction::MaxLoc).is_none());
    }

    #[test]
    fn complex_numbers_multiply() {
        let complex = |real: f32, imaginary: f32| [real, imaginary].map(f32::to_ne_bytes).concat();
        let (a, b) = (complex(1.0, 2.0), complex(3.0, 4.0));
        let product = basic(BasicType::FloatComplex, Reduction::Prod, &a, &b);
        assert_eq!(product, complex(-5.0, 10.0));
    }

    #[test]
    fn the_portable_path_agrees_with_the_selected_one() {
        let later: Vec<u8> = (0..1000).map(|n| (n * 7) as u8).collect();
        let mut selected: Vec<u8> = (0..1000).map(|n| (n * 13) as u8).collect();
        let mut portable = selected.clone();
        zip(
            &mut selected,
            (None, Some(&later)),
            <i32 as Number>::product,
        );
        zip_portable(
            &mut portable,
            (None, Some(&later)),
            <i32 as Number>::product,
        );
        assert_eq!(selected, portable);
    }
}
