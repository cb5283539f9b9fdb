//! Holds our definitions of the protocol against the descriptors compiled into a Go provider.
//!
//! The definitions are read here with macros that make tables of them, not types.

use std::collections::{BTreeMap, BTreeSet};

use planproof_fixtures::peers;
use prost::Message;
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{DescriptorProto, FieldDescriptorProto, FileDescriptorProto};

/// A number, a name and a kind.
type Field = (i32, &'static str, &'static str);

struct Call {
    /// In version 6, then in version 5 if that differs.
    names: &'static [&'static str],
    request: &'static str,
    response: &'static str,
}

macro_rules! messages {
    ($($(#[$doc:meta])* $name:ident { $($number:tt $field:ident: $kind:tt,)* })*) => {
        pub const MESSAGES: &[(&str, &[super::Field])] =
            &[$((stringify!($name), &[$(($number, stringify!($field), stringify!($kind))),*])),*];
    };
}

macro_rules! calls {
    ($($name:ident $(or $old:ident)? ($request:ident) -> $response:ident;)*) => {
        pub(super) const CALLS: &[super::Call] = &[$(super::Call {
            names: &[stringify!($name) $(, stringify!($old))?],
            request: stringify!($request),
            response: stringify!($response),
        }),*];
    };
}

#[path = "../../src/proto/calls.rs"]
mod calls;
#[path = "../../src/proto/common.rs"]
mod common;
#[path = "../../src/proto/lifecycle.rs"]
mod lifecycle;
#[path = "../../src/proto/operations.rs"]
mod operations;
#[path = "../../src/proto/schema.rs"]
mod schema;
#[path = "../../src/proto/state_store.rs"]
mod state_store;

/// Their fields that Terraform ignores, and so do we.
const IGNORED: [&str; 3] = [
    ".tfplugin5.PrepareProviderConfig.Response.prepared_config",
    ".tfplugin6.Schema.Object.min_items",
    ".tfplugin6.Schema.Object.max_items",
];

fn our_messages() -> BTreeMap<&'static str, &'static [Field]> {
    let files = [common::MESSAGES, lifecycle::MESSAGES, operations::MESSAGES, schema::MESSAGES, state_store::MESSAGES];
    files.concat().into_iter().collect()
}

/// Go keeps each descriptor whole in the binary, from its file's name to the name of its syntax.
fn descriptor_in(binary: &[u8], file: &str) -> FileDescriptorProto {
    let (first, last) = ([&[b'\n', file.len() as u8], file.as_bytes(), b"\x12"].concat(), b"b\x06proto3");
    let rest = &binary[memchr::memmem::find(binary, &first).expect(file)..];
    FileDescriptorProto::decode(&rest[..memchr::memmem::find(rest, last).unwrap() + last.len()]).unwrap()
}

#[derive(Default)]
struct Comparison {
    version: u8,
    theirs: BTreeMap<String, DescriptorProto>,
    compared: BTreeSet<(&'static str, String)>,
    /// Our fields that some message of theirs has.
    confirmed: BTreeSet<(&'static str, i32)>,
    differences: Vec<String>,
}

impl Comparison {
    fn learn(&mut self, scope: &str, messages: &[DescriptorProto]) {
        for message in messages {
            let name = format!("{scope}.{}", message.name());
            self.learn(&name, &message.nested_type);
            self.theirs.insert(name, message.clone());
        }
    }

    fn message(&mut self, ours: &'static str, theirs: &str) {
        let ours = if (ours, self.version) == ("Attribute", 5) { "Attribute5" } else { ours };
        if !self.compared.insert((ours, theirs.into())) {
            return;
        }
        for field in self.theirs[theirs].field.clone() {
            let name = format!("{theirs}.{}", field.name());
            match our_messages()[ours].iter().find(|(number, ..)| *number == field.number()) {
                Some(our_field) if self.agree(our_field, &field) => _ = self.confirmed.insert((ours, field.number())),
                None if IGNORED.contains(&name.as_str()) => {}
                our_field => {
                    self.differences.push(format!("{name} = {}, but {ours} has {our_field:?}", field.number()))
                }
            }
        }
    }

    fn agree(&mut self, (_, name, kind): &Field, theirs: &FieldDescriptorProto) -> bool {
        let element = kind.trim_matches(['[', ']', '(', ')']).rsplit(' ').next().unwrap();
        let same_type = match theirs.r#type() {
            Type::Message if element.starts_with(char::is_uppercase) => {
                self.message(element, theirs.type_name());
                true
            }
            Type::Enum => element == "int32",
            scalar => scalar.as_str_name() == format!("TYPE_{}", element.to_uppercase()),
        };
        same_type
            && name.trim_start_matches("r#").eq_ignore_ascii_case(theirs.name())
            && kind.starts_with('[') == (theirs.label() == Label::Repeated)
    }
}

#[test]
fn every_call_and_field_is_as_a_real_provider_has_it() {
    let binary = std::fs::read(peers::plugin("time").unwrap()).unwrap();
    let mut comparison = Comparison::default();
    comparison.learn(".google.protobuf", &descriptor_in(&binary, "google/protobuf/timestamp.proto").message_type);

    for (version, call_count) in [(5, 28), (6, 36)] {
        let file = descriptor_in(&binary, &format!("tfplugin{version}.proto"));
        comparison.version = version;
        comparison.learn(&format!(".{}", file.package()), &file.message_type);
        let methods = &file.service.iter().find(|service| service.name() == "Provider").unwrap().method;
        assert_eq!(methods.len(), call_count);
        // Only our server uses GetMetadata, and it speaks version 6.
        for method in methods.iter().filter(|method| (version, method.name()) != (5, "GetMetadata")) {
            let name = |call: &Call| if version == 5 { call.names[call.names.len() - 1] } else { call.names[0] };
            let call = calls::CALLS
                .iter()
                .find(|call| name(call) == method.name())
                .unwrap_or_else(|| panic!("{} is not among our calls", method.name()));
            comparison.message(call.request, method.input_type());
            comparison.message(call.response, method.output_type());
        }
    }

    for (message, fields) in our_messages() {
        let invented = fields.iter().filter(|(number, ..)| !comparison.confirmed.contains(&(message, *number)));
        comparison.differences.extend(invented.map(|field| format!("only our {message} has {field:?}")));
    }
    assert!(comparison.differences.is_empty(), "{}", comparison.differences.join("\n"));
    assert_eq!(calls::CALLS.len(), 36);
}
