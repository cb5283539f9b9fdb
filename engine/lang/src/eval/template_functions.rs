//! `templatefile` and `templatestring`.

use std::sync::PoisonError;

use planproof_model::convert::convert;
use planproof_model::provider::FunctionError;
use planproof_model::{Diagnostic, Diagnostics, GoQuoted, SourceFile, Type, Value};

use super::call::{Arguments, Site};
use super::quoting::in_one_line;
use super::signature::refuse_null;
use super::{ANYTHING, Evaluator};
use crate::functions;
use crate::secrecy::{HIDDEN, hide_values};
use crate::syntax::form::{Form, LastTemplate};
use crate::syntax::{Expr, is_identifier, parse_template};

type Outcome = Result<Value, FunctionError>;

/// What holds while a template is rendered.
pub(super) struct Rendering {
    /// An object or a map: the only names that the template can use.
    pub variables: Value,
    may_read_files: bool,
    /// How many templates are being rendered, this one included.
    depth: usize,
}

const MAX_DEPTH: usize = 16;

impl Evaluator<'_> {
    pub(super) fn template_file(&mut self, site: Site<'_>, last: &LastTemplate) -> Option<Value> {
        self.eager_call(site, &["path", "vars"], |evaluator, arguments| {
            let (path, variables) = (&arguments[0], &arguments[1]);
            refuse_null(0, path)?;
            refuse_null(1, variables)?;
            if *variables.ty() == Type::Dynamic {
                return Ok(ANYTHING);
            }
            evaluator.refuse_recursion("templatefile", site)?;
            let marks = path.marks() | variables.deep_marks();
            let Some(name) = path.as_str().filter(|_| !variables.is_unknown()) else {
                return Ok(ANYTHING.marked(marks));
            };
            let text = functions::read_text(name, path.marks(), site.scope.host())?;
            let name = if path.marks().is_empty() { name } else { HIDDEN };
            let template =
                parsed(name, &text, last, site).map_err(|errors| FunctionError::new(in_one_line(&errors)))?;
            evaluator.spend_on_reading(variables, site.span);
            let result = evaluator.render(&template, variables, true, false)?;
            site.scope.host().check_result("templatefile", &[path.clone(), variables.clone()], &result)?;
            Ok(result.marked(marks))
        })
    }

    pub(super) fn template_string(&mut self, site: Site<'_>, last: &LastTemplate) -> Option<Value> {
        let signature = ["template", "vars"];
        let arguments = self.arguments(site, Some(&signature))?;
        let variables = self.argument(&arguments, 1)?;
        let outcome = self.render_string(site, &arguments, &variables, last);
        let finish = |result: Value| match site.span.dialect().rules().free_templates {
            true if variables.is_unknown() => result,
            true => result.marked(variables.marks()),
            false => result.not_null().marked(variables.deep_marks()),
        };
        self.report(site, Some(&signature), outcome.map(finish))
    }

    fn render_string(
        &mut self,
        site: Site<'_>,
        arguments: &Arguments<'_>,
        variables: &Value,
        last: &LastTemplate,
    ) -> Outcome {
        let invalid = |what: &str, reason: &str| FunctionError::in_argument(0, format!("invalid {what}: {reason}"));
        refuse_null(1, variables)?;
        if *variables.ty() == Type::Dynamic {
            return Ok(ANYTHING);
        }
        self.refuse_recursion("templatestring", site)?;
        let is_free = site.span.dialect().rules().free_templates;
        let result_type = if is_free { Type::Dynamic } else { Type::String };
        if variables.is_unknown() {
            return Ok(Value::unknown(result_type));
        }
        let (text, errors) = match direct_reference(arguments.written.first()) {
            Ok(expr) => self.attempt(expr),
            Err(_) if is_free => (self.argument(arguments, 0).unwrap_or(ANYTHING), Vec::new()),
            Err(why) => return Err(invalid("template expression", why)),
        };
        if !errors.is_empty() {
            return Err(invalid("template expression", &in_one_line(&errors)));
        }
        if text.is_unknown() {
            return Ok(Value::unknown(result_type));
        }
        let text = convert(&text, &Type::String).ok().filter(|_| is_free).unwrap_or(text);
        let source = text.as_str().ok_or_else(|| invalid("template value", "a string is required"))?;
        let template = parsed("<templatestring argument>", source, last, site);
        let template =
            template.map_err(|errors| hidden_if_marked(invalid("template", &in_one_line(&errors)), &text))?;
        let result =
            self.render(&template, variables, is_free, is_free).map_err(|error| hidden_if_marked(error, &text))?;
        let result = convert(&result, &result_type);
        Ok(result
            .map_err(|error| FunctionError::new(format!("invalid template result: {error}")))?
            .marked(text.marks()))
    }

    fn refuse_recursion(&self, name: &str, site: Site<'_>) -> Result<(), FunctionError> {
        let message = match &self.rendering {
            Some(_) if !site.span.dialect().rules().free_templates => {
                format!("cannot recursively call {name} from inside another template function")
            }
            Some(Rendering { depth: MAX_DEPTH, .. }) => format!("maximum recursion depth {MAX_DEPTH} reached"),
            _ => return Ok(()),
        };
        Err(FunctionError::new(message))
    }

    pub(super) fn check_file_access(&self, name: &str, reads_files: bool) -> Result<(), FunctionError> {
        if reads_files && self.rendering.as_ref().is_some_and(|rendering| !rendering.may_read_files) {
            return Err(FunctionError::new(format!(
                "cannot use filesystem access functions like {} in templatestring templates; consider passing the \
                 function result as a template variable instead",
                name.trim_start_matches("core::")
            )));
        }
        Ok(())
    }

    /// Unless it `is_free`, the template sees its variables without marks, and cannot give null.
    fn render(&mut self, template: &Expr, variables: &Value, may_read_files: bool, is_free: bool) -> Outcome {
        check_variables(template, variables)?;
        let outer_names = std::mem::take(&mut self.bound);
        let depth = self.rendering.as_ref().map_or(1, |outer| outer.depth + 1);
        let seen = if is_free { variables.clone() } else { variables.unmarked_deep() };
        let outer = self.rendering.replace(Rendering { variables: seen, may_read_files, depth });
        let (result, mut errors) = self.attempt(template);
        (self.bound, self.rendering) = (outer_names, outer);
        if errors.is_empty() && result.is_null() && !is_free {
            let detail = "The result of the template is null, which is not a valid result for a templatestring call.";
            errors.push(Diagnostic::error("Template result is null", detail).at(template.span()));
        }
        if errors.is_empty() {
            return Ok(result);
        }
        if !variables.deep_marks().is_empty() {
            hide_values(&mut errors);
        }
        Err(FunctionError::new(in_one_line(&errors)))
    }
}

/// Any part of the message may quote the template.
fn hidden_if_marked(mut error: FunctionError, template: &Value) -> FunctionError {
    if !template.marks().is_empty() {
        error.message = HIDDEN.to_owned();
    }
    error
}

fn parsed(name: &str, text: &str, last: &LastTemplate, site: Site<'_>) -> Result<Expr, Diagnostics> {
    let mut last = last.lock().unwrap_or_else(PoisonError::into_inner);
    let is_same = |template: &&Expr| template.span().file().name() == name && template.span().file().text() == text;
    match last.as_ref().filter(is_same) {
        Some(template) => Ok(template.clone()),
        None => Ok(last.insert(parse_template(&SourceFile::in_dialect(name, text, site.span.dialect()))?).clone()),
    }
}

fn check_variables(template: &Expr, variables: &Value) -> Result<(), FunctionError> {
    let invalid = |message: String| Err(FunctionError::in_argument(1, message));
    let Some(entries) = variables.entries() else { return invalid("invalid vars value: must be a map".to_owned()) };
    if let Some((name, _)) = entries.iter().find(|(name, _)| !is_identifier(name)) {
        return invalid(format!(
            "invalid template variable name {}: must start with a letter, followed by zero or more letters, digits, \
             and underscores",
            super::constructors::shown_key(name, variables.marks())
        ));
    }
    match template.traversals().into_iter().find(|used| variables.get(&used.root).is_none()) {
        Some(used) => invalid(format!(
            "vars map does not contain key {}, referenced at {}",
            GoQuoted(&used.root),
            used.span.extent()
        )),
        None => Ok(()),
    }
}

/// `templatestring` refuses a template that is written in place, since its `${` would be evaluated too early.
fn direct_reference(expr: Option<&Expr>) -> Result<&Expr, &'static str> {
    let mut source = expr;
    while let Some(Form::Access(inner, _)) = source.map(Expr::form) {
        source = Some(inner);
    }
    match (expr, source.map(Expr::form)) {
        (Some(expr), Some(Form::Variable(_))) => Ok(expr),
        (Some(expr), _) if expr.as_string().is_some() => {
            Err("templatestring is only for rendering templates retrieved dynamically from elsewhere, and so does not \
             support providing a literal template; consider using a template string expression instead")
        }
        (Some(expr), Some(Form::Wrapped(_))) if expr.span().text().starts_with('"') => Err(
            "templatestring is only for rendering templates retrieved dynamically from elsewhere; to treat the inner \
             expression as template syntax, write the reference expression directly without any template \
             interpolation syntax",
        ),
        (_, Some(Form::Template(_))) => Err(
            "templatestring is only for rendering templates retrieved dynamically from elsewhere; to render an inline \
             template, consider using a plain template string expression",
        ),
        _ => Err(
            "must be a direct reference to a single string from elsewhere, containing valid Terraform template syntax",
        ),
    }
}
