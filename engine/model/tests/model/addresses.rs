//! Reading addresses.

use planproof_model::address::ProviderSource;

#[test]
fn a_provider_source_has_up_to_three_parts_of_letters_digits_and_dashes() {
    let read = |text| ProviderSource::parse(text).map(|source| source.to_string());
    assert_eq!(read("Acme/my-cloud").as_deref(), Some("registry.terraform.io/acme/my-cloud"));
    assert_eq!(read("localhost:8443/acme/cloud").as_deref(), Some("localhost:8443/acme/cloud"));
    for text in ["a b", "", "acme/", "a/b/c/d", "acme/../cloud", "ac me/cloud", "a\nb"] {
        assert_eq!(read(text), None, "{text:?}");
    }
}
