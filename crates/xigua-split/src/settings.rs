//! A protocol as a plan or a command line gives it.

use std::fmt;
use std::str::FromStr;

use serde::de::value::StrDeserializer;
use serde::{Deserialize, Serialize};
use xigua_core::{Error, Result};

use crate::Protocol;

/// The name of a [`Protocol`], written as in a plan: `k-fold`, `hold-out` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProtocolKind {
    /// [`Protocol::KFold`].
    KFold,
    /// [`Protocol::HoldOut`].
    HoldOut,
    /// [`Protocol::OrderedHoldOut`].
    OrderedHoldOut,
    /// [`Protocol::LeaveOneOut`].
    LeaveOneOut,
    /// [`Protocol::Bootstrap`].
    Bootstrap,
    /// [`Protocol::Forward`].
    Forward,
    /// [`Protocol::Predefined`].
    Predefined,
}

impl fmt::Display for ProtocolKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for ProtocolKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::deserialize(StrDeserializer::<serde::de::value::Error>::new(name))
            .map_err(|cause| Error::setting("protocol", format!("is not known: {cause}")))
    }
}

/// The keys of a plan's `[protocol]` table, any of which may be left out.
///
/// ```
/// use xigua_split::{Protocol, ProtocolSettings};
///
/// let settings = ProtocolSettings { folds: Some(5), ..ProtocolSettings::default() };
/// assert_eq!(settings.protocol(false)?, Protocol::k_fold(5, 10));
/// assert_eq!(settings.protocol(true)?, Protocol::Forward { folds: Some(5), gap: 0.0 });
/// # Ok::<(), xigua_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProtocolSettings {
    /// By default `k-fold`, or `forward` for rows with times.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<ProtocolKind>,
    /// For `k-fold` and `forward`: by default 10, or fewer if the rows need it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folds: Option<usize>,
    /// By default 10 for `k-fold` (1 if not shuffled), and 100 for `hold-out` and `bootstrap`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats: Option<usize>,
    /// For `hold-out` and `ordered-hold-out`: by default 0.2.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_fraction: Option<f64>,
    /// For `k-fold`: by default true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shuffle: Option<bool>,
    /// For `forward` and `ordered-hold-out`: by default 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap: Option<f64>,
}

impl ProtocolSettings {
    /// The protocol that these keys describe, for rows that are `timed` or not.
    ///
    /// # Errors
    /// If a key is out of range, or would have no effect on this kind of protocol.
    pub fn protocol(&self, timed: bool) -> Result<Protocol> {
        let usual = if timed { ProtocolKind::Forward } else { ProtocolKind::KFold };
        let kind = self.kind.unwrap_or(usual);
        let protocol = self.filled(kind);
        let used = Self::from(protocol);
        let ignored = [
            ("folds", self.folds.is_some() && used.folds.is_none()),
            ("repeats", self.repeats.is_some_and(|n| n != used.repeats.unwrap_or(1))),
            ("test_fraction", self.test_fraction.is_some() && used.test_fraction.is_none()),
            ("shuffle", self.shuffle.is_some() && used.shuffle.is_none()),
            ("gap", self.gap.is_some_and(|gap| gap != 0.0) && used.gap.is_none()),
        ];
        if let Some((key, _)) = ignored.iter().find(|(_, ignored)| *ignored) {
            let problem = format!("does not apply to {kind}: remove it or choose another protocol");
            return Err(Error::setting(key, problem));
        }
        protocol.check().map(|()| protocol)
    }

    pub(crate) fn filled(&self, kind: ProtocolKind) -> Protocol {
        let (folds, gap) = (self.folds, self.gap.unwrap_or(0.0));
        let repeats = self.repeats.unwrap_or(100);
        let test_fraction = self.test_fraction.unwrap_or(0.2);
        match kind {
            ProtocolKind::KFold => {
                let shuffle = self.shuffle.unwrap_or(true);
                let repeats = self.repeats.unwrap_or(if shuffle { 10 } else { 1 });
                Protocol::KFold { folds, repeats, shuffle }
            }
            ProtocolKind::HoldOut => Protocol::HoldOut { test_fraction, repeats },
            ProtocolKind::OrderedHoldOut => Protocol::OrderedHoldOut { test_fraction, gap },
            ProtocolKind::LeaveOneOut => Protocol::LeaveOneOut,
            ProtocolKind::Bootstrap => Protocol::Bootstrap { repeats },
            ProtocolKind::Forward => Protocol::Forward { folds, gap },
            ProtocolKind::Predefined => Protocol::Predefined,
        }
    }
}

impl From<Protocol> for ProtocolSettings {
    fn from(protocol: Protocol) -> Self {
        let bare = Self { kind: Some(protocol.kind()), ..Self::default() };
        match protocol {
            Protocol::KFold { folds, repeats, shuffle } => {
                Self { folds, repeats: Some(repeats), shuffle: Some(shuffle), ..bare }
            }
            Protocol::HoldOut { test_fraction, repeats } => {
                Self { test_fraction: Some(test_fraction), repeats: Some(repeats), ..bare }
            }
            Protocol::OrderedHoldOut { test_fraction, gap } => Self {
                test_fraction: Some(test_fraction),
                gap: (gap != 0.0).then_some(gap),
                ..bare
            },
            Protocol::LeaveOneOut | Protocol::Predefined => bare,
            Protocol::Bootstrap { repeats } => Self { repeats: Some(repeats), ..bare },
            Protocol::Forward { folds, gap } => {
                Self { folds, gap: (gap != 0.0).then_some(gap), ..bare }
            }
        }
    }
}

impl TryFrom<ProtocolSettings> for Protocol {
    type Error = Error;

    fn try_from(settings: ProtocolSettings) -> Result<Self> {
        settings.protocol(false)
    }
}
