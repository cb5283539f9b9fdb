//! A move to another resource type, for which the provider converts the object.

use planproof_model::address::AbsInstance;
use planproof_model::contract::{check_known, check_shape, check_write_only};
use planproof_model::provider::MoveRequest;
use planproof_model::{Diagnostic, Diagnostics, Span};

use crate::connections::Connections;
use crate::explain::{self, Breach, Stage};
use crate::graph::Graph;
use crate::instance::Remote;
use crate::state::State;

/// Converts the object where it is, if the block that it is moving to needs that. Gives the provider's warnings.
pub(super) async fn convert(
    graph: &Graph,
    connections: &Connections,
    state: &mut State,
    (from, to): (&AbsInstance, &AbsInstance),
    span: &Span,
) -> Result<Diagnostics, Diagnostics> {
    let Some((_, block)) = graph.block_of(to) else { return Ok(Diagnostics::new()) };
    let (Some(instance), Some(connection)) = (state.instances.get(from), connections.get(&block.provider)) else {
        return Ok(Diagnostics::new());
    };
    let (source, provider) = (&instance.provider.source, &block.provider);
    let is_same_type = *source == provider.source && from.resource.type_name == to.resource.type_name;
    let Some(object) = instance.current.clone().filter(|_| !is_same_type) else { return Ok(Diagnostics::new()) };
    if !connection.schema.capabilities.move_resource_state {
        let detail = format!(
            "The provider \"{}\" does not support moved operations across resource types and providers.",
            provider.source
        );
        return Err(Diagnostic::error("Unsupported `moved` across resource types", detail).at(span).into());
    }

    let request = (MoveRequest::default().source_provider(source.to_string()))
        .source_type_name(from.resource.type_name.clone())
        .source_version(object.schema_version)
        .source_state(object.attributes.clone())
        .source_private(object.private.clone())
        .source_identity(object.identity.clone())
        .source_identity_version(object.identity_version)
        .type_name(to.resource.type_name.clone());
    let response = connection.provider().move_state(request).await;
    let said: Diagnostics = response.diagnostics.into_iter().map(|said| said.at(span).with_address(to)).collect();
    if said.has_errors() {
        return Err(said);
    }
    let (schema, value) = (&block.schema.block, response.state);
    let mut violations = check_shape(schema.ty(), &value);
    if violations.is_empty() {
        violations = [check_write_only(schema, &value), check_known(&value)].concat();
    }
    if let Some(violation) = violations.into_iter().next() {
        let (stage, call, span) = (Stage::Move, "move", Some(span.clone()));
        let breach = Breach { stage, call, address: to, provider, block: schema, violation, sensitive: &[], span };
        return Err(explain::breach(breach).into());
    }
    let moved = Remote { private: response.private, ..Remote::succeeding(&object, value, response.identity) };
    state.put(from, None, provider, Some(moved.to_object(&block.schema)));
    Ok(said)
}
