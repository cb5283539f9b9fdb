//! Looks for generated secrets where they do not belong.

use base64::prelude::{BASE64_STANDARD, Engine};
use planproof_model::Diagnostics;

use super::{Observation, Run};
use crate::Property;
use crate::generate::SECRET_MARK;
use crate::input::Input;
use crate::outline::FieldId;
use crate::report::Sign;

impl Run<'_> {
    /// The secrets of the current object, past and present, that could not turn up by chance.
    fn secrets(&self) -> Vec<(FieldId, String)> {
        let (outline, object) = (&self.case.subject.outline, self.object());
        if !outline.ids().any(|id| outline[id].secret) {
            return Vec::new();
        }
        let parts = object.config.iter().chain(&object.life.configs).flat_map(|config| config.parts(outline));
        let secret = |part: crate::input::Part| match part.input.known() {
            Input::Text(text) if text.starts_with(SECRET_MARK) && crate::hcl::is_unique(text) => {
                Some((part.field, object.naming.spell(text)))
            }
            _ => None,
        };
        parts.filter(|part| outline[part.field].secret).filter_map(secret).collect()
    }

    pub(super) fn check_messages_for_secrets(&mut self, diagnostics: &Diagnostics, is_past_validation: bool) {
        for message in diagnostics.iter().filter(|it| it.origin == planproof_model::Origin::Provider) {
            let is_quoted =
                |(_, secret): &(FieldId, String)| message.summary.contains(secret) || message.detail.contains(secret);
            if let Some((id, secret)) = self.secrets().into_iter().find(is_quoted) {
                let summary = format!("The value of `{}` appears in a message", self.case.subject.outline[id].path);
                let observation = Observation::new(Property::NoSecretLeak, "in a message", summary, Sign::Unseen);
                let may_be_stock = message.is_error() && (!is_past_validation || message.path.is_some());
                self.observe(observation.at(id).warning_if(may_be_stock), || {
                    message.to_string().replace(&secret, "(the secret)")
                });
            }
        }
    }

    pub(super) fn check_state_for_secrets(&mut self) {
        let (secrets, outline) = (self.secrets(), &self.case.subject.outline);
        if secrets.is_empty() {
            return;
        }
        let (state, object) = (self.case.session.harness().state(), self.stored());
        let mut shown = Vec::new();
        object.walk(&mut |path, part| {
            let is_open = part.marks().is_empty() && !outline[outline.locate(path)].secret;
            shown.extend(part.as_str().filter(|_| is_open).map(|text| (format!("`{path}`"), text.to_owned())));
            is_open
        });
        shown.extend(state.identity(self.address()).map(|identity| ("the identity".to_owned(), identity.to_string())));
        for (id, secret) in secrets {
            let mut place = shown.iter().find(|(_, text)| text.contains(&secret)).map(|(place, _)| place.as_str());
            if place.is_none() && outline[id].write_only {
                let in_private = state.private(self.address()).is_some_and(|private| holds(private, &secret));
                let in_object = object.unmarked_deep().to_string().contains(&secret);
                place = in_private.then_some("the private state").or(in_object.then_some("the state"));
            }
            if let Some(place) = place {
                let summary = format!("The value of `{}` is stored in {place}", outline[id].path);
                self.observe(
                    Observation::new(Property::NoSecretLeak, "in the state", summary, Sign::Unseen).at(id),
                    || {
                        "A sensitive value may be stored only in sensitive attributes, and a write-only one nowhere."
                            .to_owned()
                    },
                );
            }
        }
    }
}

/// Whether private state holds a text: as it is, or in Base64 as the Plugin Framework stores each value.
fn holds(private: &[u8], text: &str) -> bool {
    let decoded = private.split(|&byte| byte == b'"').filter_map(|quoted| BASE64_STANDARD.decode(quoted).ok());
    decoded.chain([private.to_vec()]).any(|bytes| String::from_utf8_lossy(&bytes).contains(text))
}
