//! Functions on numbers.

use dashu_int::{IBig, UBig};
use planproof_model::convert::convert;
use planproof_model::{GoQuoted, Number, NumberError, Type, Value};

use super::call::{Call, Outcome, failure, integer, invalid};
use super::signature::{Function, Parameter, any, number};

/// Keeps the quadratic parsing of a huge integer quick.
const MAX_DIGITS: usize = 50_000;

const NUMBER: &[Parameter] = &[number("num")];
const NUMBERS: &[Parameter] = &[number("numbers")];

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("abs", &[number("num").marked()], |call| Ok(Value::from(call.number(0)?.abs()).marked(call.marks())))
        .gives_number(),
    Function::new("ceil", NUMBER, |call| Ok(call.number(0)?.ceil().into())).gives_number(),
    Function::new("floor", NUMBER, |call| Ok(call.number(0)?.floor().into())).gives_number(),
    Function::new("log", &[number("num"), number("base")], |call| in_floats(call, |x, base| ln(x) / ln(base)))
        .gives_number(),
    Function::new("max", NUMBERS, |call| extreme(call, Ord::max)).variadic().gives_number(),
    Function::new("min", NUMBERS, |call| extreme(call, Ord::min)).variadic().gives_number(),
    Function::new("parseint", &[any("number"), number("base")], parseint).gives(parseint_type),
    Function::new("pow", &[number("num"), number("power")], |call| in_floats(call, power)).gives_number(),
    Function::new("signum", NUMBER, |call| Ok(call.integer(0)?.signum().into())).gives_number(),
    Function::new("sum", &[any("list")], sum).gives_number(),
];

fn extreme(call: &Call, pick: fn(Number, Number) -> Number) -> Outcome {
    let found = call.arguments.iter().filter_map(Value::as_number).cloned().reduce(pick);
    found.map(Value::from).ok_or_else(|| failure("must pass at least one number"))
}

/// Computes with 64-bit floats, as Terraform does for `log` and `pow`.
fn in_floats(call: &Call, operation: fn(f64, f64) -> f64) -> Outcome {
    let float = |position| {
        let number = call.number(position)?;
        let float = Some(number.to_f64()).filter(|float| float.is_finite() || number.is_infinite());
        float
            .ok_or_else(|| failure(format_args!("value must be between {:.6} and {:.6} inclusive", f64::MIN, f64::MAX)))
    };
    let result = Number::from_binary_f64(operation(float(0)?, float(1)?));
    result.map(Value::from).ok_or_else(|| failure("the result is not a number"))
}

/// The natural logarithm by fdlibm's series, as Go has it. The last bit decides `ceil(log(243, 3))`.
fn ln(x: f64) -> f64 {
    const LN_2_HIGH: f64 = f64::from_bits(0x3fe6_2e42_fee0_0000);
    const LN_2_LOW: f64 = f64::from_bits(0x3dea_39ef_3579_3c76);
    const ODD: [u64; 4] = [0x3fe5_5555_5555_5593, 0x3fd2_4924_9422_9359, 0x3fc7_4664_96cb_03de, 0x3fc2_f112_df3e_5244];
    const EVEN: [u64; 3] = [0x3fd9_9999_9997_fa04, 0x3fcc_71c5_1d8e_78af, 0x3fc3_9a09_d078_c69f];
    if !x.is_normal() || x < 0.0 {
        return x.ln();
    }
    let mantissa = f64::from_bits(x.to_bits() & ((1 << 52) - 1) | 1f64.to_bits());
    let is_high = mantissa >= std::f64::consts::SQRT_2;
    let exponent = (x.to_bits() >> 52) as f64 - if is_high { 1022.0 } else { 1023.0 };
    let f = if is_high { mantissa / 2.0 } else { mantissa } - 1.0;
    let s = f / (2.0 + f);
    let (square, fourth, half_f_square) = (s * s, (s * s) * (s * s), 0.5 * f * f);
    let series = |terms: &[u64]| terms.iter().rev().fold(0.0, |sum, term| f64::from_bits(*term) + fourth * sum);
    let rest = square * series(&ODD) + fourth * series(&EVEN);
    exponent * LN_2_HIGH - ((half_f_square - (s * (half_f_square + rest) + exponent * LN_2_LOW)) - f)
}

/// The exponential by Shibata's method, as Go has it on x86-64: a series for a sixteenth of the rest, squared four times.
fn exp(x: f64) -> f64 {
    const LN_2_HIGH: f64 = 0.693_147_180_559_663;
    const LN_2_LOW: f64 = 2.823_529_056_303_157_7e-13;
    let twos = (x * std::f64::consts::LOG2_E).round_ties_even();
    let small = twos.mul_add(-LN_2_LOW, twos.mul_add(-LN_2_HIGH, x)) / 16.0;
    let factorials = [40320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0];
    let less_one =
        small * factorials.into_iter().fold(0.0, |sum: f64, factorial: f64| sum.mul_add(small, factorial.recip()));
    let less_one = (0..3).fold(less_one, |it, _| it * (it + 2.0));
    less_one.mul_add(less_one + 2.0, 1.0) * 2f64.powi(twos as i32)
}

/// Go takes the whole part of a power by repeated squaring, which rounds differently from `powf`.
fn power(base: f64, exponent: f64) -> f64 {
    let rough = base.powf(exponent);
    if !rough.is_normal() || !exponent.is_finite() {
        return rough;
    } else if exponent.abs() == 0.5 {
        return if exponent < 0.0 { base.sqrt().recip() } else { base.sqrt() };
    }
    let whole = (exponent.abs() - 0.5).ceil();
    let fraction = exponent.abs() - whole;
    let mut result = if fraction == 0.0 { 1.0 } else { exp(fraction * ln(base)) };
    let (mut square, mut bits) = (base, whole as u128);
    while bits > 0 {
        result *= if bits & 1 == 1 { square } else { 1.0 };
        square *= square;
        bits >>= 1;
    }
    Some(if exponent < 0.0 { result.recip() } else { result }).filter(|result| result.is_normal()).unwrap_or(rough)
}

fn parseint_type(arguments: &[Value]) -> Outcome<Type> {
    match arguments[0].ty() {
        Type::String => Ok(Type::Number),
        other => Err(invalid(0, format_args!("first argument must be a string, not {other}"))),
    }
}

fn parseint(call: &Call) -> Outcome {
    let (text, base) = (call.text(0), integer(&call[1]).map_err(|why| invalid(1, why))?);
    let Ok(base @ 2..=62) = u32::try_from(base) else {
        return Err(invalid(1, "base must be a whole number between 2 and 62 inclusive"));
    };
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    if digits.len() > MAX_DIGITS {
        return Err(invalid(0, format_args!("the number has more digits than the limit of {MAX_DIGITS}")));
    }
    let digit = |c: char| {
        let capital = if base > 36 && c.is_ascii_uppercase() { 26 } else { 0 };
        Some(c.to_digit(36)? + capital).filter(|digit| *digit < base)
    };
    let magnitude = digits.chars().try_fold(UBig::ZERO, |number, c| Some(number * base + digit(c)?));
    let Some(magnitude) = magnitude.filter(|_| !digits.is_empty()).map(IBig::from) else {
        return Err(invalid(0, format_args!("cannot parse {} as a base {base} integer", GoQuoted(text))));
    };
    Number::from_integer(if text.starts_with('-') { -magnitude } else { magnitude }).map(Value::from).map_err(failure)
}

fn sum(call: &Call) -> Outcome {
    let Some(items) = call[0].elements() else {
        match call[0].entries() {
            None => return Err(invalid(0, "cannot sum noniterable")),
            Some([]) => return Err(invalid(0, "cannot sum an empty list")),
            Some(_) => {}
        }
        return Err(invalid(0, format_args!("argument must be list, set, or tuple. Received {}", call[0].ty())));
    };
    if !call.are_wholly_known() {
        return Ok(call.unknown());
    }
    let mut numbers = items.iter().map(|item| {
        let number = convert(item, &Type::Number).ok().and_then(|value| value.as_number().cloned());
        number.ok_or_else(|| invalid(0, "argument must be list, set, or tuple of number values"))
    });
    let first = numbers.next().ok_or_else(|| invalid(0, "cannot sum an empty list"))??;
    let undefined = |error| match error {
        NumberError::Undefined => failure("can't compute sum of opposing infinities"),
        _ => failure(error),
    };
    numbers.try_fold(first, |total, number| total.checked_add(&number?).map_err(undefined)).map(Value::from)
}
