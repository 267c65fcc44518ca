//! What a reader should know beside a result, as data that a front end can word or act on.

use std::fmt::Display;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// How much a [`Note`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// It explains the result.
    Info,
    /// It may make the result wrong or poor.
    Warning,
}

/// An enum of notes. Each serialises as a stable `code` and its figures, and displays as an English
/// sentence. Any other sentence converts into the variant `Other`.
pub trait Note: Display + From<String> + Serialize + DeserializeOwned {
    /// How much it matters.
    fn severity(&self) -> Severity;
}

/// Defines a [`Note`] from each variant's figures, severity and arguments for `write!`.
#[doc(hidden)]
#[macro_export]
macro_rules! note_enum {
    ($(#[$meta:meta])* pub enum $name:ident {$(
        $(#[$doc:meta])* $variant:ident $({ $($field:ident: $type:ty),+ })?
            => $severity:ident($($sentence:tt)+);
    )+}) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[derive(::serde::Serialize, ::serde::Deserialize)]
        #[serde(tag = "code", rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* $variant $({ $(#[doc = "See the variant."] $field: $type),+ })?,)+
            /// A note that has no code of its own.
            Other {
                /// Its sentence.
                text: String,
            },
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                match self {
                    $(Self::$variant $({ $($field),+ })? => write!(f, $($sentence)+),)+
                    Self::Other { text } => f.write_str(text),
                }
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self::Other { text }
            }
        }

        impl $crate::Note for $name {
            fn severity(&self) -> $crate::Severity {
                match self {
                    $(Self::$variant { .. } => $crate::Severity::$severity,)+
                    Self::Other { .. } => $crate::Severity::Info,
                }
            }
        }
    };
}
