//! Unary and binary operators.

use planproof_model::convert::convert;
use planproof_model::{Bound, Diagnostic, Number, NumberError, Span, Type, Value};

use super::Evaluator;
use crate::syntax::Expr;
use crate::syntax::form::Operator;

const NULL_OPERAND: &str = "argument must not be null";

impl Evaluator<'_> {
    pub(super) fn negate(&mut self, operand: &Expr, span: &Span) -> Value {
        self.unary(operand, Type::Number, span, |value| value.as_number().map(|number| (-number).into()))
    }

    pub(super) fn not(&mut self, operand: &Expr, span: &Span) -> Value {
        self.unary(operand, Type::Bool, span, |value| value.as_bool().map(|flag| (!flag).into()))
    }

    fn unary(&mut self, expr: &Expr, ty: Type, span: &Span, apply: fn(&Value) -> Option<Value>) -> Value {
        let errors = self.errors.len();
        let value = self.value(expr);
        match self.operand(&value, &ty, "unary", expr) {
            Some(operand) if self.errors.len() == errors && operand.is_null() => self.failed(NULL_OPERAND, ty, span),
            Some(operand) if self.errors.len() == errors => {
                // Terraform drops the marks of an unknown operand.
                apply(&operand).map_or_else(|| Value::unknown(ty).not_null(), |result| result.marked(operand.marks()))
            }
            _ => Value::unknown(ty),
        }
    }

    fn operand(&mut self, value: &Value, ty: &Type, side: &str, expr: &Expr) -> Option<Value> {
        let unsuitable = |error| format!("Unsuitable value for {side} operand: {error}.");
        convert(value, ty).map_err(|error| self.fail(expr.span(), "Invalid operand", unsuitable(error))).ok()
    }

    fn failed(&mut self, reason: &str, ty: Type, span: &Span) -> Value {
        self.fail(span, "Operation failed", format!("Error during operation: {reason}."));
        Value::unknown(ty)
    }

    pub(super) fn binary(&mut self, left: &Expr, operator: Operator, right: &Expr, span: &Span) -> Value {
        let (left_outcome, right_outcome) = (self.attempt(left), self.attempt(right));
        self.combine([left, right], left_outcome, operator, right_outcome, span)
    }

    fn combine(
        &mut self,
        exprs: [&Expr; 2],
        (left, left_errors): (Value, Vec<Diagnostic>),
        operator: Operator,
        (right, right_errors): (Value, Vec<Diagnostic>),
        span: &Span,
    ) -> Value {
        let (operand_type, result_type) = types(operator);
        let operands = (
            self.operand(&left, &operand_type, "left", exprs[0]),
            self.operand(&right, &operand_type, "right", exprs[1]),
        );
        let (Some(left), Some(right)) = operands else {
            self.errors.extend(left_errors.into_iter().chain(right_errors));
            return Value::unknown(result_type);
        };
        let marks = left.marks() | right.marks();
        if let Some((answer, side)) = short_circuit(&left, operator, &right, left_errors.is_empty()) {
            self.errors.extend(if side == Side::Left { left_errors } else { right_errors });
            return Value::maybe(answer).marked(marks);
        }
        if !(left_errors.is_empty() && right_errors.is_empty()) {
            self.errors.extend(left_errors.into_iter().chain(right_errors));
            return Value::unknown(result_type).marked(marks);
        }
        self.spend_on_reading(if left.weight() < right.weight() { &left } else { &right }, span);
        match apply(&left, operator, &right) {
            Ok(result) => result.marked(left.deep_marks() | right.deep_marks()),
            Err(reason) => self.failed(&reason, result_type, span),
        }
    }
}

/// The types of the operands and of the result.
fn types(operator: Operator) -> (Type, Type) {
    match operator {
        Operator::Eq | Operator::NotEq => (Type::Dynamic, Type::Bool),
        Operator::And | Operator::Or => (Type::Bool, Type::Bool),
        Operator::Less | Operator::LessEq | Operator::Greater | Operator::GreaterEq => (Type::Number, Type::Bool),
        Operator::Plus | Operator::Minus | Operator::Mul | Operator::Div | Operator::Mod => {
            (Type::Number, Type::Number)
        }
    }
}

#[derive(PartialEq)]
enum Side {
    Left,
    Right,
}

/// The answer of `&&` or `||` if one side settles it, or leaves it unknown. Only that side's errors count.
fn short_circuit(left: &Value, operator: Operator, right: &Value, left_is_sound: bool) -> Option<(Option<bool>, Side)> {
    let decisive = match operator {
        Operator::And => false,
        Operator::Or => true,
        _ => return None,
    };
    // Here, and only here, null counts as false.
    let truth = |value: &Value| (!value.is_unknown()).then(|| value.as_bool() == Some(true));
    match (truth(left), truth(right)) {
        (None, None) => left_is_sound.then_some((None, Side::Left)),
        (Some(left), _) if left == decisive => Some((Some(decisive), Side::Left)),
        (_, Some(right)) if right == decisive => Some((Some(decisive), Side::Right)),
        (None, _) => Some((None, Side::Left)),
        (_, None) => Some((None, Side::Right)),
        _ => None,
    }
}

fn apply(left: &Value, operator: Operator, right: &Value) -> Result<Value, String> {
    let equal = || left.equals(right).as_bool();
    let or_equal = |strictly: Option<bool>| match (strictly, equal()) {
        (Some(true), _) | (_, Some(true)) => Some(true),
        (Some(false), Some(false)) => Some(false),
        _ => None,
    };
    let arithmetic = |operation: fn(&Number, &Number) -> Result<Number, NumberError>, undefined: &str| match left
        .as_number()
        .zip(right.as_number())
        .map(|(left, right)| operation(left, right))
    {
        None => Ok(Value::unknown(Type::Number).not_null()),
        Some(Ok(number)) => Ok(number.into()),
        Some(Err(NumberError::Undefined)) => Err(format!("can't {undefined}")),
        Some(Err(error)) => Err(error.to_string()),
    };
    let answer = match operator {
        Operator::Eq => equal(),
        Operator::NotEq => equal().map(|equal| !equal),
        _ if left.is_null() || right.is_null() => return Err(NULL_OPERAND.to_owned()),
        // Had the sides differed, one of them would have settled it already.
        Operator::And | Operator::Or => left.as_bool(),
        Operator::Less => less(left, right),
        Operator::Greater => less(right, left),
        Operator::LessEq => or_equal(less(left, right)),
        Operator::GreaterEq => or_equal(less(right, left)),
        Operator::Plus => return arithmetic(Number::checked_add, "compute sum of opposing infinities"),
        Operator::Minus => return arithmetic(Number::checked_sub, "subtract infinity from itself"),
        Operator::Mul => return arithmetic(Number::checked_mul, "multiply zero by infinity"),
        Operator::Div => return arithmetic(Number::checked_div, "divide zero by zero or infinity by infinity"),
        Operator::Mod => return arithmetic(Number::checked_rem, "use modulo with zero and infinity"),
    };
    Ok(Value::maybe(answer))
}

/// Whether `left < right`, if the values or their ranges tell.
fn less(left: &Value, right: &Value) -> Option<bool> {
    if let Some((left, right)) = left.as_number().zip(right.as_number()) {
        return Some(left.cmp_exact(right).is_lt());
    }
    let below = |upper: &Option<Bound>, lower: &Option<Bound>| {
        upper.as_ref().zip(lower.as_ref()).is_some_and(|(upper, lower)| upper.number.cmp_exact(&lower.number).is_lt())
    };
    let (left, right) = (left.range(), right.range());
    if below(&left.upper, &right.lower) { Some(true) } else { below(&right.upper, &left.lower).then_some(false) }
}
