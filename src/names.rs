//! The one spelling of each choice, shared by flags, reports and checkpoints.

/// Gives an enum of plain variants `ALL`, `name`, `Display`, `FromStr` and serde's traits.
macro_rules! named {
    ($type:ident, $what:literal, $($variant:ident = $name:literal),+) => {
        impl $type {
            #[doc = concat!("Every ", $what, ". A later release may add more.")]
            pub const ALL: &'static [$type] = &[$($type::$variant),+];

            /// The name on the command line and in reports.
            pub fn name(self) -> &'static str {
                match self {
                    $($type::$variant => $name),+
                }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        #[cfg(feature = "serde")]
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <String as serde::Deserialize>::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::Error;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let found = Self::ALL.iter().find(|choice| choice.name().eq_ignore_ascii_case(text));
                found.copied().ok_or_else(|| {
                    let names = [$($name),+].join(", ");
                    $crate::Error::invalid(format!("{text:?} is no {}; choose from: {names}", $what))
                })
            }
        }
    };
}
pub(crate) use named;
