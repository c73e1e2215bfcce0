//! Floats that keep their bits in every format.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

macro_rules! exact_float {
    ($name:ident: $float:ty, $bits:ty) => {
        /// Text formats store it as a string, since JSON has no infinity and JSON parsers round:
        /// `"0.1"`, `"-inf"`, or a NaN's bits after `0x`.
        #[derive(Clone, Copy, Debug)]
        pub(crate) struct $name(pub $float);

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.0.to_bits() == other.0.to_bits()
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                if !serializer.is_human_readable() {
                    self.0.to_bits().serialize(serializer)
                } else if self.0.is_nan() {
                    serializer.collect_str(&format_args!("{:#x}", self.0.to_bits()))
                } else {
                    serializer.collect_str(&format_args!("{:?}", self.0))
                }
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                /// Content that serde has buffered claims to be human-readable, whichever format it
                /// came from.
                #[derive(Deserialize)]
                #[serde(untagged, expecting = "a number, as text or as its bits")]
                enum Stored {
                    Text(String),
                    Bits($bits),
                }

                let stored = if deserializer.is_human_readable() {
                    Stored::deserialize(deserializer)?
                } else {
                    Stored::Bits(<$bits>::deserialize(deserializer)?)
                };
                let text = match stored {
                    Stored::Bits(bits) => return Ok($name(<$float>::from_bits(bits))),
                    Stored::Text(text) => text,
                };
                let number = match text.strip_prefix("0x") {
                    Some(bits) => <$bits>::from_str_radix(bits, 16).ok().map(<$float>::from_bits),
                    None => text.parse().ok(),
                };
                number.map($name).ok_or_else(|| {
                    de::Error::custom(format_args!(
                        "{} is not a number",
                        crate::base::names::quote(&text)
                    ))
                })
            }
        }
    };
}

exact_float!(Double: f64, u64);
exact_float!(Single: f32, u32);
