//! Whether a plan honours the configuration.

use super::parts::{Length, agree_at, count, has, key_of, member, part, same};
use super::violation::{Breach, Findings, Violation};
use crate::schema::{Attribute, Block, Member, Nested, Nesting};
use crate::{Kind, Step, Value};

/// What Terraform reports as "Provider produced invalid plan".
pub fn check_plan(schema: &Block, prior: &Value, config: &Value, planned: &Value) -> Vec<Violation> {
    let mut findings = Findings::default();
    let values = Values { prior: prior.clone(), config: config.clone(), planned: planned.clone() };
    block(&mut findings, schema, &values);
    findings.concealed(schema, &[prior, config, planned])
}

/// The same part of the three objects.
struct Values {
    prior: Value,
    config: Value,
    planned: Value,
}

impl Values {
    fn at(&self, step: &Step) -> Self {
        Self { prior: part(&self.prior, step), config: part(&self.config, step), planned: part(&self.planned, step) }
    }

    fn report(&self, findings: &mut Findings, breach: Breach) {
        findings.report(breach, &self.config, &self.planned);
    }

    /// Whether both the plan and the configuration have something. Reports if only one has.
    fn both_exist(&self, findings: &mut Findings) -> bool {
        match (self.config.is_null(), self.planned.is_null()) {
            (false, false) => return true,
            (false, true) => self.report(findings, Breach::PlannedAbsence),
            (true, false) => self.report(findings, Breach::PlannedExistence),
            (true, true) => {}
        }
        false
    }

    fn report_unplanned_keys(&self, findings: &mut Findings, breach: fn(Value) -> Breach) {
        for (step, _) in self.config.children().filter(|(step, _)| !has(&self.planned, step)) {
            self.report(findings, breach(key_of(&step)));
        }
    }
}

fn block(findings: &mut Findings, schema: &Block, values: &Values) {
    if values.both_exist(findings) {
        members(findings, schema, values);
    }
}

fn members(findings: &mut Findings, schema: &Block, values: &Values) {
    if values.planned == values.config {
        return;
    }
    for (position, (name, declared)) in schema.members().iter().enumerate() {
        let of = |object| member(object, position, name);
        let is_left_to_provider = |it: &Attribute| it.computed && !it.write_only && of(&values.config).is_null();
        if agree_at(&values.planned, &values.config, position)
            || declared.as_attribute().is_some_and(is_left_to_provider)
        {
            continue;
        }
        let [prior, config, planned] = [&values.prior, &values.config, &values.planned].map(|it| of(it).into_owned());
        let values = Values { prior, config, planned };
        findings.within(Step::Attr(name.clone()), |findings| match declared {
            Member::Attribute(schema) => attribute(findings, schema, &values),
            Member::Block(nested) => blocks(findings, nested, &values),
        });
    }
}

fn blocks(findings: &mut Findings, nested: &Nested, values: &Values) {
    let Values { config, planned, .. } = values;
    let breach = match nested.nesting {
        _ if planned == config => return,
        _ if config.is_unknown() => Breach::PlannedUnknownBlocks,
        _ if planned.is_unknown() => Breach::UnknownBlock,
        Nesting::Single | Nesting::Group => return block(findings, &nested.block, values),
        nesting if planned.is_null() => Breach::NullBlocks(nesting),
        Nesting::List | Nesting::Map
            if count(planned) != count(config) && !matches!(planned.kind(), Kind::Object(_)) =>
        {
            Breach::BlockCount
        }
        _ => return each_block(findings, nested, values),
    };
    values.report(findings, breach);
}

fn each_block(findings: &mut Findings, nested: &Nested, values: &Values) {
    for (step, planned) in values.planned.children() {
        if planned.is_unknown() {
            findings.within(step, |findings| findings.report(Breach::UnknownBlockElement, &Value::default(), planned));
        } else if nested.nesting == Nesting::Set {
            // Terraform cannot tell which configured block a planned one is, so it accepts any.
        } else if has(&values.config, &step) {
            let values = values.at(&step);
            findings.within(step, |findings| block(findings, &nested.block, &values));
        } else {
            values.report(findings, Breach::BlockKeyNotConfigured(key_of(&step)));
        }
    }
    if nested.nesting == Nesting::Map {
        values.report_unplanned_keys(findings, Breach::BlockKeyNotPlanned);
    }
}

fn attribute(findings: &mut Findings, schema: &Attribute, values: &Values) {
    let Values { prior, config, planned } = values;
    let keeps_prior = || !prior.is_null() && !config.is_null() && same(planned, prior);
    let breach = match &schema.nested {
        _ if same(planned, config) || keeps_prior() => return,
        _ if schema.write_only && planned.is_null() => return,
        _ if schema.write_only => Breach::WriteOnlyPlanned,
        _ if schema.computed && (!schema.optional || config.is_null()) => return,
        _ if config.is_null() && !planned.is_null() => Breach::NotComputed,
        Some(nested) => return objects(findings, nested, values),
        None => Breach::NotAsConfigured(prior.clone()),
    };
    values.report(findings, breach);
    findings.all.last_mut().into_iter().for_each(|violation| violation.is_declared_sensitive = schema.sensitive);
}

fn objects(findings: &mut Findings, nested: &Nested, values: &Values) {
    if !values.both_exist(findings) {
        return;
    }
    let (planned, configured) = (Length::of(&values.planned), Length::of(&values.config));
    let breach = match nested.nesting {
        _ if values.planned.is_unknown() => Breach::UnknownForConfigured,
        Nesting::Single | Nesting::Group => return members(findings, &nested.block, values),
        Nesting::Set if planned.overlaps(configured) => return,
        Nesting::List | Nesting::Map if planned == configured => return each_object(findings, nested, values),
        _ => Breach::ObjectCount,
    };
    values.report(findings, breach);
}

fn each_object(findings: &mut Findings, nested: &Nested, values: &Values) {
    for (step, _) in values.planned.children() {
        if values.config.is_unknown() || has(&values.config, &step) {
            let values = values.at(&step);
            // Terraform spells these keys as attributes.
            let step = step.name().map(Step::from).unwrap_or(step);
            findings.within(step, |findings| members(findings, &nested.block, &values));
        } else {
            values.report(findings, Breach::MapKeyNotConfigured(key_of(&step)));
        }
    }
    values.report_unplanned_keys(findings, Breach::MapKeyNotPlanned);
}
