//! Checks that only the compiler can make, as constants that fail at the user's own token.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;

pub struct Check {
    pub span: Span,
    pub holds: TokenStream,
    pub message: String,
}

impl Check {
    pub fn assertion(&self) -> TokenStream {
        let (holds, message) = (&self.holds, self.message.replace('{', "{{").replace('}', "}}"));
        quote_spanned!(self.span=> ::core::assert!(#holds, #message))
    }

    pub fn item(&self) -> TokenStream {
        let assertion = self.assertion();
        quote_spanned! {self.span=>
            #[allow(clippy::all)]
            const _: () = #assertion;
        }
    }
}
