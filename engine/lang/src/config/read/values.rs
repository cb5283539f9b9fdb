//! `variable`, `locals` and `output` blocks.

use planproof_model::{Diagnostic, Diagnostics, Text, Type, Value};

use super::calls::RESERVED_NAMES;
use super::common::{check_name, conditions, depends_on};
use crate::config::{Local, Output, Variable, dropped};
use crate::structure::{Fields, Report, quoted};
use crate::syntax::Block;
use crate::{Expr, Target, TypeConstraint, evaluate_constant, type_constraint};

pub fn variable(block: Block, diagnostics: &mut Diagnostics) -> Variable {
    let (label, span) = (block.labels[0].clone(), block.span.clone());
    let name = label.text;
    check_name(&name, &label.span, "Invalid variable name", diagnostics);
    if RESERVED_NAMES.contains(&name.as_str()) {
        let detail = format!("The variable name {name:?} is reserved due to its special meaning inside module blocks.");
        diagnostics.error(&label.span, "Invalid variable name", detail);
    }
    // An override's arguments are in another file than the header.
    let is_overridden =
        |name| block.body.attributes.iter().any(|it| it.name == name && it.span.file().name() != span.file().name());
    let unfit = match (is_overridden("type"), is_overridden("default")) {
        (true, false) => "Overriding this variable's type constraint has made its default value invalid",
        (false, true) => {
            "The overridden default value for this variable is not compatible with the variable's type constraint"
        }
        _ => "This default value is not compatible with the variable's type constraint",
    };
    let mut fields = Fields::of(block, diagnostics);
    let ty = fields.read("type", variable_type);
    let nullable = fields.flag("nullable").unwrap_or(true);
    let ephemeral = fields.flag("ephemeral");
    let written = fields.expr("default");
    written.iter().for_each(|expr| dropped::warn(&name, ty.as_ref(), expr, fields.diagnostics));
    let variable = Variable {
        default: written.and_then(|expr| fields.diagnostics.keep(default(&expr, ty.as_ref(), nullable, unfit))),
        description: fields.text("description"),
        sensitive: fields.flag("sensitive").unwrap_or_default(),
        ephemeral: ephemeral.unwrap_or_default(),
        has_ephemeral: ephemeral.is_some(),
        constant: fields.flag("const").unwrap_or_default(),
        deprecated: fields.text("deprecated"),
        validations: conditions(&mut fields, "validation"),
        name,
        ty,
        nullable,
        span,
    };
    fields.finish();
    check_variable(&variable, diagnostics);
    variable
}

fn check_variable(variable: &Variable, diagnostics: &mut Diagnostics) {
    for (mark, is_set) in [("sensitive", variable.sensitive), ("ephemeral", variable.ephemeral)] {
        if variable.constant && is_set {
            let detail = format!("A variable that is marked as \"const\" cannot also be marked as {mark:?}.");
            diagnostics.error(&variable.span, format!("Const variable cannot be {mark}"), detail);
        }
    }
    let name = &variable.name;
    for condition in variable.validations.iter().map(|validation| &validation.condition) {
        let is_own = |target: &Target| matches!(target, Target::Variable(other) if other == name);
        if condition.references().is_ok_and(|references| !references.iter().any(|it| is_own(&it.target))) {
            let detail = format!(
                "The condition for variable {name:?} must refer to var.{name} in order to test incoming values."
            );
            diagnostics.error(condition.span(), "Invalid variable validation condition", detail);
        }
    }
}

fn variable_type(expr: &Expr) -> Result<TypeConstraint, Diagnostics> {
    if let Some(text) = quoted(expr) {
        let (summary, detail) = match text {
            "string" | "list" | "map" => {
                let instead = format!(
                    " and write {text}(string) instead to explicitly indicate that the {text} elements are strings"
                );
                let detail = format!(
                    "Terraform 0.11 and earlier required type constraints to be given in quotes, but that form is now \
                     deprecated and will be removed in a future version of Terraform. Remove the quotes around \
                     {text:?}{}.",
                    if text == "string" { "" } else { &instead }
                );
                ("Invalid quoted type constraints", detail)
            }
            _ => {
                let detail = "To provide a full type expression, remove the surrounding quotes and give the type \
                              expression directly.";
                ("Invalid legacy variable type hint", detail.into())
            }
        };
        return Err(Diagnostic::error(summary, detail).at(expr.span()).into());
    }
    match expr.as_keyword() {
        Some("list") => Ok(Type::list(Type::Dynamic).into()),
        Some("map") => Ok(Type::map(Type::Dynamic).into()),
        _ => type_constraint(expr),
    }
}

fn default(expr: &Expr, ty: Option<&TypeConstraint>, nullable: bool, unfit: &str) -> Result<Value, Diagnostics> {
    let written = evaluate_constant(expr)?;
    let detail = match ty.map_or_else(|| Ok(written.clone()), |ty| ty.convert(&written)) {
        Ok(value) if nullable || !value.is_null() => return Ok(value),
        Ok(_) => "A null default value is not valid when nullable=false.".to_owned(),
        Err(why) => format!("{unfit}: {why}."),
    };
    Err(Diagnostic::error("Invalid default value for variable", detail).at(expr.span()).into())
}

pub fn locals(block: Block, diagnostics: &mut Diagnostics) -> Vec<(Text, Local)> {
    let attributes = Fields::of(block, diagnostics).just_attributes();
    for attribute in &attributes {
        check_name(&attribute.name, &attribute.name_span, "Invalid local value name", diagnostics);
    }
    attributes
        .into_iter()
        .map(|attribute| (attribute.name, Local { value: attribute.expr, span: attribute.span }))
        .collect()
}

pub fn output(block: Block, diagnostics: &mut Diagnostics) -> Output {
    check_name(&block.labels[0].text, &block.labels[0].span, "Invalid output name", diagnostics);
    let span = block.span.clone();
    let mut fields = Fields::of(block, diagnostics);
    let output = Output {
        value: fields.required("value").unwrap_or_else(|| Expr::literal(Value::default(), span.clone())),
        ty: fields.read("type", type_constraint),
        description: fields.text("description"),
        sensitive: fields.flag("sensitive").unwrap_or_default(),
        ephemeral: fields.flag("ephemeral").unwrap_or_default(),
        deprecated: fields.text("deprecated"),
        depends_on: depends_on(&mut fields),
        preconditions: conditions(&mut fields, "precondition"),
        span,
    };
    for block in fields.blocks("postcondition", &[]) {
        let detail = "Output values can only have preconditions, not postconditions.";
        fields.diagnostics.error(&block.type_span, "Postconditions are not allowed", detail);
    }
    fields.finish();
    output
}
