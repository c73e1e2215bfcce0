//! An enum with data, as a field and as a value: `"idle"`, or `{ "attack": 7 }`.
//!
//! Its impls have deferred bounds like a struct's, so an enum that holds other types can still be a
//! state.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{Fields, Type, parse_quote};

use crate::data_enum::{Choice, spellings};
use crate::data_struct::{Shape, deferred, into_value};

/// Returns the shape of a variant's data, and the pattern that binds what `Shape::write` names.
fn shape_of(choice: &Choice) -> (Shape, TokenStream) {
    let ident = &choice.ident;
    if let Fields::Named(_) = choice.fields {
        let shape = Shape::of_fields(&choice.config, quote!(Self::#ident));
        let pattern = Shape::pattern(&choice.config);
        return (shape, quote!(#ident #pattern));
    }
    let types: Vec<_> = choice.fields.iter().map(|field| &field.ty).collect();
    let items: Vec<_> = (0..types.len()).map(|index| format_ident!("_item{index}")).collect();
    // One item stands alone, and several are a tuple.
    let (ty, all): (Type, _) = match (&types[..], &items[..]) {
        ([ty], [item]) => ((*ty).clone(), quote!(#item)),
        _ => (parse_quote!((#(#types),*)), quote!((#(#items),*))),
    };
    let held = deferred(&ty);
    let build = quote!(map(<#held>::into_inner).map(|#all| Self::#ident(#(#items),*)));
    let shape = Shape {
        checks: TokenStream::new(),
        field_type: quote!(<#held as ::bt_core::Field>::field_type()),
        load: quote!(<#held as ::bt_core::Field>::load(_setting, _loader).#build),
        read: quote!(<#held as ::bt_core::FromValue>::from_value(_value).#build),
        write: into_value(&ty, all),
        unchecked_types: vec![ty.clone()],
        types: vec![ty],
    };
    (shape, quote!(#ident(#(#items),*)))
}

pub fn impls(ident: &Ident, choices: &[Choice]) -> TokenStream {
    let [mut metas, mut loads, mut reads, mut writes] = std::array::from_fn(|_| TokenStream::new());
    let mut shapes = Vec::new();
    for (index, choice) in choices.iter().enumerate() {
        let Choice { ident: variant, name, aliases, description, .. } = choice;
        let holds = if choice.fields.is_empty() {
            let arm = quote!((#index, ::core::option::Option::None) => ::core::option::Option::Some(Self::#variant {}),);
            loads.extend(arm.clone());
            reads.extend(arm);
            writes.extend(quote!(#ident::#variant {} => #name.into(),));
            quote!(::core::option::Option::None)
        } else {
            let (shape, pattern) = shape_of(choice);
            let Shape { field_type, load, read, write, .. } = &shape;
            loads.extend(quote!((#index, ::core::option::Option::Some(_setting)) => #load,));
            reads.extend(quote!((#index, ::core::option::Option::Some(_value)) => #read,));
            // Nothing can be moved out of an enum that has a `Drop`.
            let count =
                choice.fields.len() - choice.config.iter().filter(|field| field.is_skipped).count();
            let items = (0..count).map(|index| format_ident!("_item{index}"));
            let clones = items.map(|item| quote!(let #item = ::core::clone::Clone::clone(#item);));
            writes.extend(quote!(#ident::#pattern => { #(#clones)* Self::map([(#name, #write)]) }));
            let holds = quote!(::core::option::Option::Some(#field_type));
            shapes.push(shape);
            holds
        };
        metas.extend(quote! {{
            let mut variant = ::bt_core::meta::VariantMeta::new(#name, #holds);
            variant.description = #description.into();
            variant.aliases = ::std::vec![#(#aliases.into()),*];
            variant
        },});
    }
    let spellings = spellings(choices);
    let value_type = if shapes.len() == choices.len() { quote!(Object) } else { quote!(Any) };
    let otherwise = quote!(_ => ::core::option::Option::None,);
    let whole = Shape {
        checks: shapes.iter().map(|shape| shape.checks.clone()).collect(),
        types: shapes.iter().flat_map(|shape| shape.types.clone()).collect(),
        unchecked_types: shapes.iter().flat_map(|shape| shape.unchecked_types.clone()).collect(),
        field_type: quote!(::bt_core::meta::FieldType::Variants { variants: ::std::vec![#metas] }),
        load: quote!(match ::bt_core::__private::variant_in_file(_setting, #spellings)? { #loads #otherwise }),
        read: quote!(match ::bt_core::__private::variant(_value, #spellings)? { #reads #otherwise }),
        write: quote!(match &_data { #writes }),
    };
    whole.impls(ident, value_type, quote!(Variants), quote!(_data))
}
