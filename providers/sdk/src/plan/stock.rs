//! The stock plan modifiers.

use crate::{Attribute, AttributePlan, Result, equivalence};

/// Plan modifiers.
impl Attribute {
    /// Plans the prior value, even a null, in place of an unknown: for what no update changes.
    #[must_use]
    pub fn use_state_for_unknown(self) -> Self {
        self.keep_prior_if(|plan| !plan.is_new && plan.planned.is_unknown() && !plan.config.is_unknown())
    }

    /// Plans the prior value in place of an unknown, unless it is null.
    #[must_use]
    pub fn use_non_null_state_for_unknown(self) -> Self {
        self.keep_prior_if(|plan| !plan.prior.is_null() && plan.planned.is_unknown() && !plan.config.is_unknown())
    }

    /// Plans the prior value when the configured one means the same, by the type's semantic equality.
    ///
    /// Other computed attributes are unknown by then, so the plan is empty only if they keep their state too.
    #[must_use]
    pub fn keep_prior_if_equivalent(self) -> Self {
        self.keep_prior_if(|plan| {
            // Terraform does not let a null and a value stand in for each other in a plan.
            plan.prior.is_null() == plan.planned.is_null()
                && equivalence::keep(&plan.attribute.shape, plan.prior, &plan.planned) == *plan.prior
        })
    }

    /// Asks for a new object when the attribute changes.
    #[must_use]
    pub fn requires_replace(self) -> Self {
        self.requires_replace_if(|_| Ok(true))
    }

    /// Asks for a new object when the attribute changes, unless it is left out of the configuration.
    #[must_use]
    pub fn requires_replace_if_configured(self) -> Self {
        self.requires_replace_if(|plan| Ok(!plan.attribute.is_unset(plan.config)))
    }

    /// Asks for a new object when the attribute changes and `condition` holds.
    #[must_use]
    pub fn requires_replace_if(
        self,
        condition: impl Fn(&AttributePlan) -> Result<bool> + Clone + Send + Sync + 'static,
    ) -> Self {
        self.modifier(move |plan: &mut AttributePlan| {
            if !plan.resource.is_create() && plan.changes() && condition(plan)? {
                plan.require_replace();
            }
            Ok(())
        })
    }

    fn keep_prior_if(self, condition: fn(&AttributePlan) -> bool) -> Self {
        self.modifier(move |plan: &mut AttributePlan| {
            if condition(plan) {
                plan.keep_prior();
            }
            Ok(())
        })
    }
}
