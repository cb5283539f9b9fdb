//! Holds the failed conditions of a plan or an apply against `expect_failures`.

use std::collections::HashSet;

use planproof_engine::{CheckStatus, Report};
use planproof_lang::config::{Config, parse_instance};
use planproof_model::{Diagnostic, Diagnostics, Severity, Span};

pub(super) struct Expected<'a> {
    pub failures: &'a [(String, Span)],
    pub config: &'a Config,
}

impl Expected<'_> {
    /// Refuses entries that name something without conditions.
    pub fn validate(failures: &[(String, Span)]) -> Diagnostics {
        let is_checkable = |address: &str| {
            ["var.", "output.", "check."].iter().any(|prefix| address.starts_with(prefix))
                || parse_instance(address).is_ok()
        };
        let refuse = |(address, span): &(String, Span)| {
            let detail = format!(
                "You cannot expect failures from {address}. You can only expect failures from checkable objects \
                 such as input variables, output values, check blocks, managed resources and data sources."
            );
            Diagnostic::error("Invalid `expect_failures` reference", detail).at(span)
        };
        failures.iter().filter(|(address, _)| !is_checkable(address)).map(refuse).collect()
    }

    /// For the plan of a run that goes on to apply. Checks are judged again then; any other failure stops the run.
    pub fn before_apply(&self, report: &mut Report) {
        report.diagnostics.retain(|diagnostic| self.check_behind(diagnostic).is_none());
        let failed = failed_conditions(report);
        let entries = report.diagnostics.errors().filter_map(|error| self.entry_for(error, &failed));
        let notices: Vec<_> = entries
            .map(|(address, span)| {
                let detail = format!(
                    "A custom condition within {address} failed during the planning stage and prevented the apply. \
                     To expect that, give the run `command = plan`."
                );
                Diagnostic::warning("Expected failure while planning", detail).at(span)
            })
            .collect();
        report.diagnostics.splice(..0, notices);
    }

    /// Removes the expected failures, and makes errors of failed checks. Returns an error for each that did not happen.
    pub fn settle(&self, report: &mut Report) -> Diagnostics {
        let (failed, mut happened) = (failed_conditions(report), HashSet::new());
        report.diagnostics.retain_mut(|diagnostic| {
            if self.check_behind(diagnostic).is_some() {
                diagnostic.severity = Severity::Error;
            }
            let entry = self.entry_for(diagnostic, &failed).filter(|_| diagnostic.is_error());
            happened.extend(entry.map(|(address, _)| address));
            entry.is_none()
        });
        let missing = |(address, span): &(String, Span)| {
            let detail = format!("The checkable object, {address}, was expected to report an error but did not.");
            Diagnostic::error("Missing expected failure", detail).at(span)
        };
        self.failures.iter().filter(|(address, _)| !happened.contains(address)).map(missing).collect()
    }

    fn entry_for(&self, diagnostic: &Diagnostic, failed: &HashSet<String>) -> Option<&(String, Span)> {
        let address =
            self.check_behind(diagnostic).or_else(|| diagnostic.address.clone().filter(|it| failed.contains(it)))?;
        let find = |wanted: &str| self.failures.iter().find(|(address, _)| address == wanted);
        find(&address).or_else(|| find(&parse_instance(&address).ok()?.containing().to_string()))
    }

    /// The address of the check block whose assertion or data source a diagnostic is from.
    fn check_behind(&self, diagnostic: &Diagnostic) -> Option<String> {
        let address = diagnostic.address.as_ref()?;
        let mut instance = parse_instance(address).ok()?;
        if instance.resource.type_name != "check" {
            let name = self.config.resource(&instance.config())?.check.clone()?;
            instance.resource =
                planproof_model::address::Resource { mode: Default::default(), type_name: "check".into(), name };
        }
        Some(instance.to_string())
    }
}

fn failed_conditions(report: &Report) -> HashSet<String> {
    report.checks.iter().filter(|check| check.status == CheckStatus::Fail).map(|check| check.address.clone()).collect()
}
