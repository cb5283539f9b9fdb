//! The conversation with a provider about one instance.

mod absent;
mod apply;
mod data;
mod diff;
mod generate;
mod ignore_changes;
mod import;
mod list;
mod plan;
mod provider_key;
mod provision;
mod stored;

use std::sync::Arc;

use planproof_lang::decode::{decode, span_of};
use planproof_model::address::{AbsInstance, Mode, ProviderConfig};
use planproof_model::contract::{Violation, check_shape, check_write_only};
use planproof_model::convert::convert;
use planproof_model::provider::{ConfigRequest, Deferred, Provider, ValidateRequest};
use planproof_model::schema::{Member, Schema};
use planproof_model::{Diagnostic, Diagnostics, Marks, Path, Placement, Span, Step, Value};
pub(crate) use stored::Remote;

use crate::connections::Connection;
use crate::context::{Rule, Walk, no_configuration};
use crate::explain::{self, Breach, PROVIDER_BUG, Stage};
use crate::graph::{Block, NodeId};
use crate::tasks::{Failed, Outcome};
use crate::values::{Phase, Site};

/// One instance, with all that is needed to ask its provider about it.
pub(crate) struct Subject<'a> {
    pub walk: &'a Walk<'a>,
    pub address: &'a AbsInstance,
    pub block: Option<&'a Block>,
    pub site: Site,
    pub connection: Arc<Connection>,
    /// The connection's provider, unless a test file overrides it for this instance.
    pub provider: Arc<dyn Provider>,
    pub schema: Arc<Schema>,
}

impl<'a> Subject<'a> {
    /// With the provider's block as a whole, which serves for what is the same for all instances.
    pub fn declared(walk: &'a Walk<'a>, address: &'a AbsInstance, block: &'a Block, site: Site) -> Outcome<Self> {
        Self::new(walk, address, &block.provider, Some(block), site)
    }

    /// With one provider, which may be an instance of a block with `for_each`.
    pub fn served_by(
        walk: &'a Walk<'a>,
        address: &'a AbsInstance,
        provider: &ProviderConfig,
        block: Option<&'a Block>,
        site: Site,
    ) -> Outcome<Self> {
        walk.require_provider(address, block, provider)?;
        Self::new(walk, address, provider, block, site)
    }

    /// An instance that is known from the state. Its block may be gone.
    pub fn stored(walk: &'a Walk<'a>, address: &'a AbsInstance, provider: &ProviderConfig) -> Outcome<Self> {
        let block = walk.graph.block_of(address).map(|(_, block)| block);
        Self::served_by(walk, address, provider, block, Site::default())
    }

    fn new(
        walk: &'a Walk<'a>,
        address: &'a AbsInstance,
        provider: &ProviderConfig,
        block: Option<&'a Block>,
        site: Site,
    ) -> Outcome<Self> {
        let resource = &address.resource;
        let connection = walk.store.connections.get(provider);
        let schema = match block {
            Some(block) => Some(block.schema.clone()),
            None => connection.as_ref().and_then(|it| it.schema.of(resource.mode).get(&resource.type_name).cloned()),
        };
        let Some((connection, schema)) = connection.zip(schema) else {
            let summary = format!(
                "no schema available for {address} while reading state; this is a bug in Terraform and should be reported"
            );
            let note = format!("{} has no resource type {:?}", provider.source, resource.type_name);
            return Err(walk.fail(Diagnostic::error(summary, "").with_address(address).with_note(note)));
        };
        let real = connection.provider();
        let provider = walk.engine.overrides.as_ref().and_then(|it| it.provider_for(address, &real)).unwrap_or(real);
        Ok(Self { walk, address, block, site, connection, provider, schema })
    }

    /// The block's value, with its marks.
    pub async fn config(&self) -> Outcome<Value> {
        let schema = &self.schema.block;
        let Some(body) = self.block.and_then(|block| block.body.as_ref()) else {
            let help = "add the generated resource block, and plan again";
            return Err(self.walk.fail(no_configuration(self.address).with_address(self.address).with_help(help)));
        };
        let constant = self.block.and_then(|block| block.constant.as_ref());
        let config = match constant.and_then(|kept| kept.get()) {
            Some(kept) => kept.clone(),
            None => self.walk.with_scope(&self.site, |scope| decode(body, schema, scope)).await?,
        };
        self.walk.take(self.walk.store.ledger.admit_object(&config).map_err(|error| error.at(&body.span)))?;
        constant.map(|kept| kept.get_or_init(|| config.clone()));
        if config.deep_marks().is_ephemeral() && !matches!(self.address.resource.mode, Mode::Ephemeral | Mode::List) {
            let is_write_only = |path: &Path| {
                schema.members_along(path).any(|member| member.as_attribute().is_some_and(|it| it.write_only))
            };
            let is_block = |path: &Path| matches!(schema.members_along(path).last(), Some(Member::Block(_)));
            // A block that comes of an ephemeral `for_each` is blamed once, for all that is in it.
            let mut blocks: Vec<Path> = Vec::new();
            let misuse = |mut path: Path| {
                let mut why = "a write-only attribute and must be persisted to state";
                if blocks.iter().any(|block| path.starts_with(block)) {
                    return None;
                } else if is_block(&path) {
                    if matches!(path.last(), Some(Step::Index(_))) {
                        path.pop();
                    }
                    blocks.push(path.clone());
                    why = "an assignable attribute";
                }
                let name = path.to_string();
                let name = name.trim_start_matches('.');
                let detail = format!("Ephemeral values are not valid for {name:?}, because it is not {why}.");
                Some(Diagnostic::error("Invalid use of ephemeral value", detail).with_path(path))
            };
            let paths = config.marked_paths(Marks::EPHEMERAL).into_iter();
            self.hear(paths.filter(|path| !is_write_only(path)).filter_map(misuse).collect())?;
        }
        Ok(config)
    }

    pub async fn validate(&self, config: &Value) -> Outcome {
        self.hear(self.provider.validate(self.validate_request(config)).await)
    }

    fn validate_request(&self, config: &Value) -> ValidateRequest {
        let resource = &self.address.resource;
        let request = ValidateRequest::default().mode(resource.mode).type_name(resource.type_name.clone());
        request.config(self.walk.unmark(&self.schema.block.mark_secrets(config))).client(self.walk.client())
    }

    pub fn config_request(&self, config: Value) -> ConfigRequest {
        let request = ConfigRequest::default().type_name(self.address.resource.type_name.clone()).config(config);
        request.provider_meta(self.provider_meta()).client(self.walk.client())
    }

    fn provider_meta(&self) -> Value {
        if self.address.resource.mode == Mode::Data && self.connection.address.source.is_builtin() {
            return Value::string(self.walk.store.configuration.working_folder().to_string_lossy());
        }
        self.block.map(|block| block.provider_meta.clone()).unwrap_or_default()
    }

    pub async fn judge(&self, rule: Rule) -> Outcome {
        let Some(lifecycle) = self.block.map(|block| &block.lifecycle) else { return Ok(()) };
        let conditions = if rule == Rule::Precondition { &lifecycle.preconditions } else { &lifecycle.postconditions };
        if conditions.is_empty() {
            return Ok(());
        }
        Box::pin(self.walk.judge(rule, conditions, &self.site, &|| self.address.to_string())).await
    }

    /// Sets what references to the instance evaluate to from now on.
    pub fn publish(&self, node: NodeId, value: Option<Value>) {
        if let Some(frame) = self.walk.store.frame_at(&self.address.module) {
            self.walk.store.set_instance(frame, node, &self.address.key, value);
        }
    }

    fn null(&self) -> Value {
        Value::null(self.schema.block.ty().clone())
    }

    /// An answer with the types that the plugin protocol would have given its untyped nulls and unknowns.
    pub fn typed(&self, answer: Value) -> Value {
        let ty = self.schema.block.ty();
        let is_typed = if answer.is_null() { answer.ty() == ty } else { answer.conforms_to(ty) };
        if is_typed {
            return answer;
        }
        convert(&answer, ty).unwrap_or(answer)
    }

    /// An object from the provider, once it has the schema's shape and no write-only value.
    fn accept(&self, stage: Stage, call: &'static str, answer: Value) -> Outcome<Value> {
        self.require(stage, call, check_shape(self.schema.block.ty(), &answer), &[])?;
        let answer = self.typed(answer);
        self.require(stage, call, check_write_only(&self.schema.block, &answer), &[])?;
        self.refuse_infinity(&answer)?;
        Ok(answer)
    }

    fn refuse_infinity(&self, value: &Value) -> Outcome {
        if !value.has_infinity() {
            return Ok(());
        }
        Err(self.fail(
            &format!(
                "failed to encode {} in state: failed to serialize value: cannot serialize infinity as JSON",
                self.address
            ),
            "",
        ))
    }

    fn span(&self, path: &Path) -> Option<Span> {
        let block = self.block?;
        let inside = block.body.as_ref().filter(|_| !path.is_empty());
        Some(inside.map_or_else(|| block.span.clone(), |body| span_of(body, &self.schema.block, path)))
    }

    /// Reports diagnostics as being about this instance.
    pub fn hear(&self, mut said: Diagnostics) -> Outcome {
        for diagnostic in said.iter_mut() {
            diagnostic.span = self.span(diagnostic.path.as_ref().unwrap_or(&Path::root()));
            // A validation stands for every instance, and would be repeated by the plan.
            let is_general = self.walk.phase() == Phase::Validate;
            diagnostic.address =
                Some(if is_general { self.address.config().to_string() } else { self.address.to_string() });
        }
        self.walk.say(said)
    }

    /// As `hear`, for a call that Terraform makes without the block at hand if `is_blind`.
    fn hear_of(&self, mut said: Diagnostics, is_blind: bool) -> Outcome {
        said.iter_mut().filter(|_| is_blind).for_each(|it| it.terraforms_place = Placement::Nowhere);
        self.hear(said)
    }

    pub fn fail(&self, summary: &str, detail: impl Into<String>) -> Failed {
        let _ = self.hear(Diagnostic::error(summary, detail).into());
        Failed
    }

    /// Reports a fault of the provider that is not about one attribute.
    fn blame(&self, summary: &str, fault: std::fmt::Arguments) -> Failed {
        let gap = if summary.contains("identity") { " " } else { "" };
        self.fail(summary, format!("Provider \"{}\" {fault}.{gap}\n\n{PROVIDER_BUG}", self.connection.address.source))
    }

    /// Fails on any violation. The marks of `marked` say what else the message must not show.
    pub fn require(&self, stage: Stage, call: &'static str, violations: Vec<Violation>, marked: &[&Value]) -> Outcome {
        if violations.is_empty() { Ok(()) } else { self.walk.say(self.explain(stage, call, violations, marked)) }
    }

    /// As `require`, but a provider with the legacy type system gets away with it.
    fn expect(
        &self,
        legacy: bool,
        stage: Stage,
        call: &'static str,
        violations: Vec<Violation>,
        marked: &[&Value],
    ) -> Outcome {
        if !legacy || violations.is_empty() || self.walk.engine.strict_legacy {
            return self.require(stage, call, violations, marked);
        }
        let findings = self.explain(stage, call, violations, marked);
        self.walk.report.borrow_mut().tolerated.extend(findings);
        Ok(())
    }

    fn explain(&self, stage: Stage, call: &'static str, violations: Vec<Violation>, marked: &[&Value]) -> Diagnostics {
        let secret = Marks::SENSITIVE | Marks::EPHEMERAL;
        let sensitive: Vec<Path> = marked.iter().flat_map(|value| value.marked_paths(secret)).collect();
        let (address, provider, block) = (self.address, &*self.connection.address, &self.schema.block);
        let explain = |violation: Violation| {
            let span = self.span(&violation.path);
            explain::breach(Breach { stage, call, address, provider, block, violation, sensitive: &sensitive, span })
        };
        violations.into_iter().map(explain).collect()
    }

    /// Passes a provider's deferral on, if it was allowed one.
    pub fn deferral(&self, deferred: Option<Deferred>) -> Outcome<Option<Deferred>> {
        if deferred.is_some() && !self.walk.client().deferral_allowed {
            Err(self.refuse_deferral())
        } else {
            Ok(deferred)
        }
    }

    pub fn refuse_deferral(&self) -> Failed {
        let detail = format!(
            "The provider signaled a deferred action for \"{}\", but in this context deferrals are disabled. This is a \
             bug in the provider, please file an issue with the provider developers.",
            self.address
        );
        self.fail("Provider deferred changes when Terraform did not allow deferrals", detail)
    }

    fn check_identity(&self, identity: &Value, must_be_known: bool) -> Outcome {
        let address = self.address;
        if must_be_known && !identity.is_wholly_known() {
            let fault = format_args!("returned an identity with unknown values for {address}");
            return Err(self.blame("Provider produced invalid identity", fault));
        }
        let schema = self.schema.identity.as_ref().filter(|_| !identity.is_null());
        match schema.and_then(|schema| check_shape(schema.block.ty(), identity).pop()) {
            None => Ok(()),
            Some(violation) => Err(self.blame(
                "Provider produced an identity that doesn't match the schema",
                format_args!("returned an identity for {address} that doesn't match the identity schema: {violation}"),
            )),
        }
    }

    /// `value` with the sensitive marks of `like`, and those of the schema.
    fn marked_like(&self, value: &Value, like: &Value) -> Value {
        self.schema.block.mark_sensitive(&value.marked_at(&like.marked_paths(Marks::SENSITIVE), Marks::SENSITIVE))
    }
}

/// Whether two unmarked values are known to be equal.
fn same(left: &Value, right: &Value) -> bool {
    // Only what is wholly known is certainly equal to anything.
    left.is_wholly_known() && right.is_wholly_known() && (left == right || left.equals(right).as_bool() == Some(true))
}
