//! The `Model` implementation for a struct.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DataStruct, DeriveInput, Error, Fields, Ident, Result, Type, parse_quote};

use crate::misuse;
use crate::options::{self, Setting};

/// A field of the struct.
pub struct Field<'a> {
    pub ident: &'a Ident,
    /// The attribute's name in Terraform.
    pub name: String,
    ty: &'a Type,
    settings: Vec<Setting>,
    description: Option<TokenStream>,
}

impl<'a> Field<'a> {
    fn parse(field: &'a syn::Field) -> Result<Self> {
        let ident = field.ident.as_ref().ok_or_else(|| Error::new(field.span(), NOT_A_STRUCT))?;
        let mut settings = options::parse(&field.attrs, "attr", options::OF_FIELD)?;
        let name = match settings.iter().position(|setting| setting.name == "rename").map(|at| settings.remove(at)) {
            Some(rename) => (rename.value.as_ref().and_then(options::text))
                .ok_or_else(|| Error::new(rename.name.span(), "`rename` takes a string literal"))?,
            None => ident.unraw().to_string(),
        };
        Ok(Self { ident, name, ty: &field.ty, settings, description: options::description(&field.attrs) })
    }

    pub fn setting(&self, name: &str) -> Option<&Setting> {
        self.settings.iter().find(|setting| setting.name == name)
    }

    /// The attribute, from a constructor whose bound says what the field's type must be able to hold.
    fn attribute(&self) -> TokenStream {
        let Self { ty, settings, description, .. } = self;
        let has = |name| self.setting(name).is_some();
        let shape = self.method("shape");
        let start = if has("computed") && !has("default") {
            quote_spanned!(ty.span()=> ::planproof_sdk::derive_support::computed::<#ty>)
        } else if (has("optional") && !has("default") && !has("block")) || has("write_only") {
            quote_spanned!(ty.span()=> ::planproof_sdk::derive_support::optional::<#ty>)
        } else {
            quote!(::planproof_sdk::derive_support::plain)
        };
        quote!(#start(#shape()) #description #(#settings)*)
    }

    /// A method of the `Field` trait, spanned so that a type which lacks it is reported where it is written.
    fn method(&self, name: &str) -> TokenStream {
        let (ty, name) = (self.ty, Ident::new(name, self.ty.span()));
        quote_spanned!(ty.span()=> <#ty as ::planproof_sdk::Field>::#name)
    }
}

const NOT_A_STRUCT: &str = "a Model is a struct with named fields, one for each attribute";

pub fn model(input: TokenStream) -> Result<TokenStream> {
    let input: DeriveInput = syn::parse2(input)?;
    let Data::Struct(DataStruct { fields: declared @ (Fields::Named(_) | Fields::Unit), .. }) = &input.data else {
        return Err(Error::new(input.ident.span(), NOT_A_STRUCT));
    };
    if let Some(lifetime) = input.generics.lifetimes().next() {
        return Err(Error::new(lifetime.span(), "a Model owns its values: use `String` rather than `&str`"));
    }
    if let Some(misplaced) = input.attrs.iter().find(|attribute| attribute.path().is_ident("attr")) {
        return Err(Error::new(misplaced.span(), "`#[attr]` goes on fields; a struct takes `#[model]`"));
    }
    let settings = options::parse(&input.attrs, "model", options::OF_STRUCT)?;
    let description = options::description(&input.attrs);
    let mut fields = declared.iter().map(Field::parse).collect::<Result<Vec<_>>>()?;
    misuse::check(&fields)?;

    let attributes: Vec<_> = fields.iter().map(|field| (field.name.clone(), field.attribute())).collect();
    let attributes = attributes.iter().map(|(name, attribute)| quote!(.with(#name, #attribute)));
    // An object's values go in the order of their names.
    fields.sort_by(|a, b| a.name.cmp(&b.name));
    let [types, readers, fallbacks, writers, has_duplicates] =
        ["ty", "from_value", "absent", "to_value", "has_duplicates"]
            .map(|method| fields.iter().map(|field| field.method(method)).collect::<Vec<_>>());
    let positions = 0..fields.len();
    let (idents, names): (Vec<_>, Vec<_>) = fields.iter().map(|field| (field.ident, &field.name)).unzip();

    let mut generics = input.generics.clone();
    let mut ty = quote! {
        ::planproof_sdk::derive_support::object_type([#((#names, #types())),*])
    };
    if generics.params.is_empty() {
        ty = quote! {
            static TYPE: ::std::sync::OnceLock<::planproof_sdk::Type> = ::std::sync::OnceLock::new();
            ::std::clone::Clone::clone(TYPE.get_or_init(|| #ty))
        };
    } else {
        let bounds = &mut generics.make_where_clause().predicates;
        bounds.push(parse_quote!(Self: ::std::marker::Send + ::std::marker::Sync + 'static));
        for parameter in input.generics.type_params().map(|parameter| &parameter.ident) {
            bounds.push(parse_quote!(#parameter: ::planproof_sdk::Field));
        }
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let name = &input.ident;
    Ok(quote! {
        #[automatically_derived]
        impl #parameters ::planproof_sdk::Model for #name #arguments #bounds {
            fn schema() -> ::planproof_sdk::Schema {
                ::planproof_sdk::Schema::new() #(#attributes)* #description #(#settings)*
            }

            fn from_object(object: &::planproof_sdk::Value) -> ::planproof_sdk::Result<Self> {
                ::std::result::Result::Ok(Self {
                    #(#idents: ::planproof_sdk::derive_support::field(object, #positions, #names, #readers, #fallbacks)?),*
                })
            }

            fn to_object(&self) -> ::planproof_sdk::Value {
                ::planproof_sdk::Value::object_of(
                    &<Self as ::planproof_sdk::Model>::object_type(),
                    [#(#writers(&self.#idents)),*],
                )
            }

            fn object_type() -> ::planproof_sdk::Type {
                #ty
            }

            fn attribute_with_duplicates(&self) -> ::std::option::Option<&'static str> {
                #(if #has_duplicates(&self.#idents) { return ::std::option::Option::Some(#names); })*
                ::std::option::Option::None
            }
        }
    })
}
