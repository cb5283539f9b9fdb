//! Type expressions, as a variable's `type` and the `convert` function take them.

mod defaults;

use defaults::Defaults;
use planproof_model::convert::{ConvertError, convert};
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostic, Diagnostics, Text, Type, Value};

use crate::Expr;

/// A type, with the defaults of its optional attributes. The default accepts any value.
#[derive(Clone, Debug, Default)]
pub struct TypeConstraint {
    /// The type that values are converted to.
    pub ty: Type,
    defaults: Option<Defaults>,
}

impl TypeConstraint {
    /// The value with defaults in place of optional attributes that are missing or null.
    pub fn apply_defaults(&self, value: &Value) -> Value {
        self.defaults.as_ref().map_or_else(|| value.clone(), |defaults| defaults.apply(value))
    }

    /// The value with defaults applied, and then converted.
    pub fn convert(&self, value: &Value) -> Result<Value, ConvertError> {
        convert(&self.apply_defaults(value), &self.ty)
    }
}

impl From<Type> for TypeConstraint {
    fn from(ty: Type) -> Self {
        Self { ty, defaults: None }
    }
}

/// Gives the default of an `optional` attribute its value.
type Evaluate = fn(&Expr) -> Result<Value, Diagnostics>;

pub(crate) fn read(expr: &Expr, evaluate: Evaluate) -> Result<TypeConstraint, Diagnostics> {
    let mut reader = Reader { errors: Diagnostics::new(), evaluate };
    let constraint = reader.constraint(expr);
    if reader.errors.is_empty() { Ok(constraint) } else { Err(reader.errors) }
}

struct Reader {
    errors: Diagnostics,
    evaluate: Evaluate,
}

impl Reader {
    fn invalid(&mut self, expr: &Expr, detail: impl Into<String>) -> TypeConstraint {
        self.errors.push(Diagnostic::error("Invalid type specification", detail).at(expr.span()));
        TypeConstraint::default()
    }

    fn constraint(&mut self, expr: &Expr) -> TypeConstraint {
        if let Some(keyword) = expr.as_keyword() {
            return match keyword {
                "bool" => Type::Bool.into(),
                "number" => Type::Number.into(),
                "string" => Type::String.into(),
                "any" => Type::Dynamic.into(),
                _ => {
                    let unknown = || format!("The keyword {keyword:?} is not a valid type specification.");
                    self.invalid(expr, missing_argument(keyword).unwrap_or_else(unknown))
                }
            };
        }
        let detail = match expr.as_call() {
            Some(("list", [element])) => return self.collection(element, Type::list),
            Some(("set", [element])) => return self.collection(element, Type::set),
            Some(("map", [element])) => return self.collection(element, Type::map),
            Some(("tuple", [elements])) => return self.tuple(elements),
            Some(("object", [attributes])) => return self.object(attributes),
            Some((name @ ("bool" | "number" | "string"), _)) => {
                format!("Primitive type keyword {name:?} does not expect arguments.")
            }
            Some(("any", _)) => "Type constraint keyword \"any\" does not expect arguments.".to_owned(),
            Some(("optional", _)) => {
                "Keyword \"optional\" is valid only as a modifier for object type attributes.".to_owned()
            }
            Some((name, _)) => {
                missing_argument(name).unwrap_or_else(|| format!("Keyword {name:?} is not a valid type constructor."))
            }
            None => "A type specification is either a primitive type keyword (bool, number, string) or a complex type \
                     constructor call, like list(string)."
                .to_owned(),
        };
        self.invalid(expr, detail)
    }

    fn collection(&mut self, element: &Expr, collection: fn(Type) -> Type) -> TypeConstraint {
        let TypeConstraint { ty, defaults } = self.constraint(element);
        TypeConstraint { ty: collection(ty), defaults: defaults.map(|each| Defaults::Elements(Box::new(each))) }
    }

    fn tuple(&mut self, elements: &Expr) -> TypeConstraint {
        let Some(elements) = elements.as_tuple() else {
            return self.invalid(elements, "Tuple type constructor requires a list of element types.");
        };
        let (types, defaults): (Vec<_>, Vec<_>) =
            elements.iter().map(|element| self.constraint(element)).map(|each| (each.ty, each.defaults)).unzip();
        let has_defaults = defaults.iter().any(Option::is_some);
        TypeConstraint { ty: Type::tuple(types), defaults: has_defaults.then_some(Defaults::Positions(defaults)) }
    }

    fn object(&mut self, attributes: &Expr) -> TypeConstraint {
        let Some(attributes) = attributes.as_object() else {
            let detail = "Object type constructor requires a map whose keys are attribute names and whose values are \
                          the corresponding attribute types.";
            return self.invalid(attributes, detail);
        };
        let mut types = SortedMap::new();
        let (mut optional, mut defaults) = (Vec::new(), Vec::new());
        for (key, expr) in attributes {
            let Some(name) = key.as_keyword().map(Text::from) else {
                self.invalid(key, "Object constructor map keys must be attribute names.");
                continue;
            };
            let (constraint, default) = match expr.as_call() {
                Some(("optional", arguments)) => {
                    optional.push(name.clone());
                    self.optional(expr, arguments)
                }
                _ => (self.constraint(expr), None),
            };
            if default.is_some() || constraint.defaults.is_some() {
                defaults.push(defaults::Attribute { name: name.clone(), default, inside: constraint.defaults });
            }
            if types.insert(name, constraint.ty).is_some() {
                self.invalid(key, "Object constructor map keys must be unique.");
            }
        }
        let defaults = (!defaults.is_empty()).then_some(Defaults::Attributes(defaults));
        TypeConstraint { ty: Type::object_with_optional(types, optional), defaults }
    }

    fn optional(&mut self, call: &Expr, arguments: &[Expr]) -> (TypeConstraint, Option<Value>) {
        let detail = match arguments {
            [ty] => return (self.constraint(ty), None),
            [ty, default] => {
                let constraint = self.constraint(ty);
                let default =
                    default_value(default, &constraint.ty, self.evaluate).map_err(|errors| self.errors.extend(errors));
                return (constraint, default.ok());
            }
            [] => "Optional attribute modifier requires the attribute type as its argument.",
            _ => "Optional attribute modifier expects at most two arguments: the attribute type, and a default value.",
        };
        (self.invalid(call, detail), None)
    }
}

fn default_value(expr: &Expr, ty: &Type, evaluate: Evaluate) -> Result<Value, Diagnostics> {
    convert(&evaluate(expr)?, ty).map_err(|error| {
        let detail = format!("This default value is not compatible with the attribute's type constraint: {error}.");
        Diagnostic::error("Invalid default value for optional attribute", detail).at(expr.span()).into()
    })
}

/// What to say if `name` is a type constructor that did not get its one argument.
fn missing_argument(name: &str) -> Option<String> {
    let argument = match name {
        "list" | "set" | "map" => "the element type",
        "object" => "the attribute types and values as a map",
        "tuple" => "the element types as a list",
        _ => return None,
    };
    Some(format!("The {name} type constructor requires one argument specifying {argument}."))
}
