use proc_macro2::TokenStream;
use quote::quote;

fn errors(input: TokenStream) -> Vec<String> {
    crate::expand::model(input).expect_err("it is refused").into_iter().map(|error| error.to_string()).collect()
}

#[track_caller]
fn refuses(options: TokenStream, message: &str) {
    let found = errors(quote!(
        struct Queue {
            #[attr(#options)]
            name: Attr<String>,
            size: i64,
        }
    ));
    assert!(found.len() == 1 && found[0].starts_with(message), "{found:?}");
}

#[test]
fn only_structs_with_named_fields_are_models() {
    for input in [
        quote!(
            enum Queue {
                A,
            }
        ),
        quote!(
            struct Queue(String);
        ),
    ] {
        assert_eq!(errors(input), ["a Model is a struct with named fields, one for each attribute"]);
    }
    assert!(
        errors(quote!(
            struct Queue<'a> {
                name: &'a str,
            }
        ))[0]
            .starts_with("a Model owns its values")
    );
}

#[test]
fn an_unknown_option_gets_the_nearest_or_the_list() {
    refuses(quote!(computd), "unknown option `computd`; did you mean `computed`?");
    refuses(quote!(requires_replacement), "unknown option `requires_replacement`; did you mean `requires_replace`?");
    refuses(quote!(force_new), "unknown option `force_new`; the options here are required, optional,");
    refuses(quote!(each(computed)), "unknown option `computed`; the options here are one_of, length,");
}

#[test]
fn an_option_in_the_wrong_form_shows_the_right_one() {
    refuses(quote!(computed = true), "`computed` takes no value");
    refuses(quote!(length(1, 64)), "write it as `length = 1..=64`");
    refuses(quote!(rename = other), "`rename` takes a string literal");
    assert_eq!(
        errors(quote!(
            #[model(upgrade_from = 0)]
            struct Queue;
        )),
        ["write it as `upgrade_from(0, function)`"]
    );
    assert_eq!(
        errors(quote!(
            #[attr(version = 1)]
            struct Queue;
        )),
        ["`#[attr]` goes on fields; a struct takes `#[model]`"]
    );
}

#[test]
fn options_that_contradict_each_other_say_why() {
    refuses(quote!(required, computed), "`required` and `computed` exclude each other: use `optional, computed`");
    refuses(quote!(write_only, default = "a"), "`write_only` and `default` exclude each other");
    refuses(quote!(use_state_for_unknown), "`use_state_for_unknown` does nothing unless the attribute is `computed`");
    refuses(quote!(variadic), "only the last field can be `variadic`");
}

#[test]
fn names_are_checked() {
    refuses(quote!(conflicts_with = ["size", "sise"]), "this struct has no attribute `sise`");
    refuses(quote!(rename = "size"), "two fields are both the attribute `size`");
}

#[test]
fn all_mistakes_are_reported_together() {
    let input = quote!(
        struct Queue {
            #[attr(required, optional)]
            a: String,
            #[attr(block, computed)]
            b: Vec<B>,
        }
    );
    assert_eq!(errors(input).len(), 2);
}
