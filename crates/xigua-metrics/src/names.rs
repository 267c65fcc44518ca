//! Metrics as they are written.

use std::fmt;
use std::str::FromStr;

use serde::de::{self, MapAccess, value::MapAccessDeserializer};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xigua_core::Error;

use crate::{Average, CustomMetric, Metric};

impl Metric {
    /// Its name in a sentence or a heading, such as `macro-F1`.
    pub fn label(self) -> String {
        self.spelled(self.definition().label)
    }

    fn spelled(self, stem: &str) -> String {
        let beta = self.beta().map_or(String::new(), |beta| beta.to_string());
        [self.average().map_or("", Average::prefix), stem, &beta].concat()
    }

    /// The built-in metric that `name` spells in lower case with hyphens.
    fn named(name: &str) -> Option<Self> {
        let prefixed = |average: Average| Some((average, name.strip_prefix(average.prefix())?));
        if let Some((average, rest)) = Average::ALL.into_iter().find_map(prefixed) {
            let mut metric = Self::plain(rest)?;
            *metric.average_mut()? = Some(average);
            return Some(metric);
        }
        Self::plain(name)
    }

    fn plain(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|metric| metric.to_string() == name).or_else(|| {
            let beta: f64 = name.strip_prefix('f')?.parse().ok()?;
            (beta > 0.0 && beta.is_finite()).then_some(Self::F { beta, average: None })
        })
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.spelled(self.definition().name))
    }
}

impl FromStr for Metric {
    type Err = Error;

    /// Reads a built-in metric's name in either case, with hyphens or underscores.
    fn from_str(name: &str) -> Result<Self, Error> {
        Self::named(&name.trim().to_lowercase().replace('_', "-")).ok_or_else(|| {
            let known = xigua_core::text::list(Self::ALL, usize::MAX);
            let problem = format!(
                "has the unknown metric {name:?}: choose from {known}; f takes any beta, as in \
                 f0.5, and macro-, micro- or weighted- chooses an average, as in micro-f1"
            );
            Error::setting("metrics", problem)
        })
    }
}

impl Serialize for Metric {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Custom(custom) => custom.serialize(serializer),
            built_in => serializer.collect_str(built_in),
        }
    }
}

impl<'de> Deserialize<'de> for Metric {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Metric;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a name in quotes")
            }

            fn visit_str<E: de::Error>(self, name: &str) -> Result<Metric, E> {
                name.parse().map_err(E::custom)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Metric, A::Error> {
                CustomMetric::deserialize(MapAccessDeserializer::new(map)).map(Metric::Custom)
            }
        }
        deserializer.deserialize_any(Visitor)
    }
}
