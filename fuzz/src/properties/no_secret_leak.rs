//! A generated secret turns up in no message, no other attribute and, if it is write-only, nowhere in the state.

use base64::prelude::{BASE64_STANDARD, Engine};
use planproof_model::Origin;

use super::{Judge, Sign, Violation};
use crate::Property;
use crate::case::{FieldId, Input, Outline, Part, is_unique};
use crate::knowledge::text::SECRET_MARK;
use crate::trace::{Moment, Stored};

pub(super) fn check(now: Moment, judge: &mut Judge) {
    let outline = judge.knowledge.outline.clone();
    check_credentials(now, judge);
    check_log(now, &outline, judge);
    if now.object.is_parent() || !outline.ids().any(|id| outline[id].secret) {
        return;
    }
    for (id, secret) in secrets(now, &outline) {
        let (path, violation) = (&outline[id].path, |kind, summary| {
            Violation::new(now, Property::NoSecretLeak, kind, summary, Sign::Unseen).at(id)
        });
        let mut said = now.said.iter().filter(|said| said.diagnostic.origin == Origin::Provider);
        if let Some(said) = said.find(|said| said.text().contains(&secret)) {
            // Stock validators quote the value that they refuse.
            let may_be_stock = said.diagnostic.is_error() && (now.plan.is_none() || said.diagnostic.path.is_some());
            let violation = violation("in a message", format!("The value of `{path}` appears in a message"));
            judge.report(
                now,
                Violation { sign: Sign::Told, ..violation }
                    .warning_if(may_be_stock)
                    .explained(said.text().replace(&secret, "(the secret)")),
            );
        }
        let stored = now.after.get(&now.object).filter(|_| now.was_applied());
        if let Some(place) = stored.and_then(|stored| place_of(&secret, id, stored, &outline)) {
            let advice = "A sensitive value may be stored only in sensitive attributes, and a write-only one nowhere.";
            judge.report(
                now,
                violation("in the state", format!("The value of `{path}` is stored in {place}")).explained(advice),
            );
        }
    }
}

fn check_credentials(now: Moment, judge: &mut Judge) {
    let said = now.said.iter().find(|it| it.has_credential && it.diagnostic.origin == Origin::Provider);
    let places = [
        ("a message", said.filter(|_| !now.traffic.is_empty()).map(|it| it.rendered.clone())),
        ("the provider's log", now.logged.iter().find(|it| it.has_credential).map(|it| it.line.clone())),
    ];
    for (place, text) in places.into_iter().filter_map(|(place, text)| Some((place, text?))) {
        let summary = format!("One of the sensitive values that the run was given appears in {place}");
        let violation =
            Violation::new(now, Property::NoSecretLeak, format!("credential in {place}"), summary, Sign::Unseen);
        judge.report(now, violation.in_manner("error: credential").explained(text));
    }
}

/// A line may come after the call that wrote it has ended.
fn check_log(now: Moment, outline: &Outline, judge: &mut Judge) {
    for told in &now.logged {
        let recent = std::iter::once(now).chain(now.earlier()).filter(|it| !it.object.is_parent()).take(3);
        let all: Vec<(FieldId, String)> = recent.flat_map(|it| secrets(it, outline)).collect();
        if let Some((id, _)) = all.iter().find(|(_, secret)| told.line.contains(secret)) {
            let summary = format!("The value of `{}` appears in the provider's log", outline[*id].path);
            let line = all.iter().fold(told.line.clone(), |line, (_, secret)| line.replace(secret, "(the secret)"));
            judge.report(
                now,
                Violation::new(now, Property::NoSecretLeak, "in the log", summary, Sign::Logged)
                    .at(*id)
                    .explained(line),
            );
        }
    }
}

/// The secrets of the record's object, past and present, that could not turn up by chance.
fn secrets(now: Moment, outline: &Outline) -> Vec<(FieldId, String)> {
    let Some(declared) = now.declared.get(&now.object) else { return Vec::new() };
    let past = now.life(&now.object).map(|life| life.configs).unwrap_or_default();
    let parts = past.into_iter().chain([&declared.config]).flat_map(|config| config.parts(outline));
    let secret = |part: Part| match part.input.known() {
        Input::Text(text) if text.starts_with(SECRET_MARK) && is_unique(text) => {
            Some((part.field, declared.naming.spell(text)))
        }
        _ => None,
    };
    parts.filter(|part| outline[part.field].secret).filter_map(secret).collect()
}

fn place_of(secret: &str, id: FieldId, stored: &Stored, outline: &Outline) -> Option<String> {
    let mut place = None;
    stored.value.walk(&mut |path, part| {
        let is_open = part.marks().is_empty() && !outline[outline.locate(path)].secret;
        if is_open && part.as_str().is_some_and(|text| text.contains(secret)) {
            place.get_or_insert(format!("`{path}`"));
        }
        is_open
    });
    let places = [
        ("the identity", stored.identity.as_ref().is_some_and(|identity| identity.to_string().contains(secret))),
        ("the private state", outline[id].write_only && holds(&stored.private, secret)),
        ("the state", outline[id].write_only && stored.value.unmarked_deep().to_string().contains(secret)),
    ];
    place.or(places.iter().find(|(_, is_there)| *is_there).map(|(place, _)| (*place).to_owned()))
}

/// Whether private state holds a text: as it is, or in Base64 as the Plugin Framework stores each value.
fn holds(private: &[u8], text: &str) -> bool {
    let decoded = private.split(|&byte| byte == b'"').filter_map(|quoted| BASE64_STANDARD.decode(quoted).ok());
    decoded.chain([private.to_vec()]).any(|bytes| String::from_utf8_lossy(&bytes).contains(text))
}
