//! The options in `#[attr(…)]` and `#[model(…)]`. Nearly all are calls to the builder method of their name.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::meta::ParseNestedMeta;
use syn::{Attribute, Error, Expr, ExprLit, Ident, Lit, Meta, Result, Token};

/// How an option is written.
#[derive(Clone, Copy)]
pub enum Form {
    /// `name`
    Flag,
    /// `name = value`, with an example of the value.
    Value(&'static str),
    /// `name(a, b)`, with an example of the arguments.
    Arguments(&'static str),
    /// `each(options)`
    Each,
}

use Form::{Arguments, Each, Flag, Value};

pub type Table = [(&'static str, Form)];

pub const OF_FIELD: &Table = &[
    ("required", Flag),
    ("optional", Flag),
    ("computed", Flag),
    ("sensitive", Flag),
    ("write_only", Flag),
    ("identity", Flag),
    ("block", Flag),
    ("object", Flag),
    ("variadic", Flag),
    ("rename", Value("\"name\"")),
    ("deprecated", Value("\"Use … instead.\"")),
    ("default", Value("30")),
    ("use_state_for_unknown", Flag),
    ("use_non_null_state_for_unknown", Flag),
    ("requires_replace", Flag),
    ("requires_replace_if_configured", Flag),
    ("requires_replace_if", Value("function")),
    ("keep_prior_if_equivalent", Flag),
    ("pair_by", Value("\"key\"")),
    ("modifier", Value("function")),
    ("empty_is_null", Flag),
    ("equality", Value("function")),
    ("validator", Value("function")),
    ("one_of", Value("[\"a\", \"b\"]")),
    ("length", Value("1..=64")),
    ("range", Value("0..=100")),
    ("pattern", Value("\"^[a-z]+$\"")),
    ("size", Value("1..")),
    ("each", Each),
    ("conflicts_with", Value("[\"other\"]")),
    ("exactly_one_of", Value("[\"other\"]")),
    ("at_least_one_of", Value("[\"other\"]")),
    ("also_requires", Value("[\"other\"]")),
];

const OF_ELEMENT: [&str; 6] = ["one_of", "length", "range", "pattern", "size", "each"];

pub const OF_STRUCT: &Table = &[
    ("version", Value("1")),
    ("upgrade_from", Arguments("0, function")),
    ("move_from", Arguments("\"old_type\", function")),
    ("import_id", Value("\"{zone}/{name}\"")),
    ("identity_version", Value("1")),
    ("upgrade_identity_from", Arguments("0, function")),
    ("mutable_identity", Flag),
    ("deprecated", Value("\"Use … instead.\"")),
    ("validator", Value("function")),
    ("customize", Value("function")),
];

/// One option as it was written.
pub struct Setting {
    pub name: Ident,
    pub value: Option<Expr>,
    arguments: TokenStream,
}

impl ToTokens for Setting {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { name, arguments, .. } = self;
        tokens.extend(quote_spanned!(name.span()=> .#name(#arguments)));
    }
}

/// The options in every attribute called `attribute`.
pub fn parse(attributes: &[Attribute], attribute: &str, table: &Table) -> Result<Vec<Setting>> {
    let mut settings = Vec::new();
    for found in attributes.iter().filter(|found| found.path().is_ident(attribute)) {
        found.parse_nested_meta(|meta| parse_one(&meta, table).map(|setting| settings.push(setting)))?;
    }
    Ok(settings)
}

fn parse_one(meta: &ParseNestedMeta, table: &Table) -> Result<Setting> {
    let name = meta.path.require_ident()?.clone();
    let Some((_, form)) = table.iter().find(|(known, _)| name == known) else { return Err(unknown(&name, table)) };
    let (assigns, calls) = (meta.input.peek(Token![=]), meta.input.peek(syn::token::Paren));
    let mut value = None;
    let arguments = match form {
        Flag if !assigns && !calls => TokenStream::new(),
        Value(_) if assigns => value.insert(meta.value()?.parse::<Expr>()?).to_token_stream(),
        Arguments(_) if calls => {
            let inside;
            syn::parenthesized!(inside in meta.input);
            inside.parse()?
        }
        Each if calls => {
            let table: Vec<_> = OF_FIELD.iter().copied().filter(|(name, _)| OF_ELEMENT.contains(name)).collect();
            let mut inner = Vec::new();
            meta.parse_nested_meta(|meta| parse_one(&meta, &table).map(|setting| inner.push(setting)))?;
            quote!(|element| element #(#inner)*)
        }
        Flag => return Err(Error::new(name.span(), format!("`{name}` takes no value"))),
        Value(example) => return Err(Error::new(name.span(), format!("write it as `{name} = {example}`"))),
        Arguments(example) => return Err(Error::new(name.span(), format!("write it as `{name}({example})`"))),
        Each => return Err(Error::new(name.span(), "write it as `each(length = 1..=64)`")),
    };
    Ok(Setting { name, value, arguments })
}

fn unknown(name: &Ident, table: &Table) -> Error {
    let written = name.to_string();
    let shared_start = |known: &str| known.bytes().zip(written.bytes()).take_while(|(a, b)| a == b).count();
    let names = || table.iter().map(|(known, _)| *known);
    let hint = match names().rev().max_by_key(|known| shared_start(known)).filter(|known| shared_start(known) >= 3) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("the options here are {}", names().collect::<Vec<_>>().join(", ")),
    };
    Error::new(name.span(), format!("unknown option `{name}`; {hint}"))
}

/// The text of a string literal.
pub fn text(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    }
}

/// The doc comment, as a call to `description`.
pub fn description(attributes: &[Attribute]) -> Option<TokenStream> {
    let line = |attribute: &Attribute| match &attribute.meta {
        Meta::NameValue(doc) if doc.path.is_ident("doc") => Some(text(&doc.value)?.trim().to_owned()),
        _ => None,
    };
    let text = attributes.iter().filter_map(line).collect::<Vec<_>>().join("\n");
    (!text.is_empty()).then(|| quote!(.description(#text)))
}
