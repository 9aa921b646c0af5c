//! What the caller wants: fit a value to it without loss, then validate.

#[cfg(feature = "schema")]
mod compile;
pub(crate) mod fit;
#[cfg(feature = "schema")]
mod instance;
#[cfg(feature = "schema")]
mod keywords;
pub(crate) mod names;
pub(crate) mod shape;
#[cfg(feature = "fit")]
mod trace;
#[cfg(feature = "schema")]
mod validate;

use std::any::TypeId;
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, PoisonError, RwLock};

use serde::de::DeserializeOwned;

use crate::Value;
use crate::error::Fault;
use shape::{Guide, Shapes};

/// A compiled description of the wanted data. It picks the candidate, guides the reading of YAML,
/// and is what values are fitted to and validated against. Clones share one compilation.
#[derive(Clone)]
pub struct Schema(Arc<Compiled>);

struct Compiled {
    shapes: Shapes,
    validator: Box<dyn Validate + Send + Sync>,
}

/// The last word on a value. `part` is the root, or the part of the schema that the value is for.
pub(crate) trait Validate {
    fn accepts(&self, value: Value<'_>, part: Guide<'_>) -> bool;

    /// What is wrong with a value that was not accepted.
    fn objection(&self, value: Value<'_>, part: Guide<'_>) -> Box<Fault>;

    fn source(&self) -> Option<&serde_json::Value> {
        None
    }
}

/// A schema, or a part of one, in use.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub guide: Guide<'a>,
    pub validator: &'a dyn Validate,
}

impl Schema {
    /// Compiles a JSON Schema: a `serde_json::Value`, a schemars schema, or an extracted [`Value`].
    /// A `$ref` never reads a file or the network.
    ///
    /// # Errors
    ///
    /// `Invalid`, naming the keyword at fault, if it is not a usable JSON Schema.
    #[cfg(feature = "schema")]
    pub fn new(json_schema: &impl serde::Serialize) -> crate::Result<Self> {
        let unusable = |why: String| {
            crate::Error::new(crate::ErrorKind::Invalid, format!("the schema is not usable: {why}"))
        };
        let source =
            serde_json::to_value(json_schema).map_err(|error| unusable(error.to_string()))?;
        let shapes = compile::shapes(&source);
        let validator = Box::new(validate::Validator::new(source).map_err(unusable)?);
        Ok(Self(Arc::new(Compiled { shapes, validator })))
    }

    /// The JSON Schema that this was compiled from, if it was.
    pub fn json_schema(&self) -> Option<&serde_json::Value> {
        self.0.validator.source()
    }

    /// The schema of whatever deserialises into a `T`. It is worked out once for each type.
    #[cfg(feature = "fit")]
    pub fn of<T: DeserializeOwned + 'static>() -> Self {
        static KNOWN: RwLock<BTreeMap<TypeId, Schema>> = RwLock::new(BTreeMap::new());
        let id = TypeId::of::<T>();
        if let Some(schema) = KNOWN.read().unwrap_or_else(PoisonError::into_inner).get(&id) {
            return schema.clone();
        }
        let schema = Self(Arc::new(Compiled {
            shapes: trace::shapes::<T>(),
            validator: Box::new(Builds::<T>(PhantomData)),
        }));
        KNOWN.write().unwrap_or_else(PoisonError::into_inner).insert(id, schema.clone());
        schema
    }

    pub(crate) fn wanted(&self) -> Wanted<'_> {
        Wanted { guide: self.0.shapes.root(), validator: &*self.0.validator }
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schema").finish_non_exhaustive()
    }
}

/// Accepts what deserialises into a `T`. A part of one has no type here, so it is not checked.
struct Builds<T>(PhantomData<fn() -> T>);

impl<T: DeserializeOwned> Validate for Builds<T> {
    fn accepts(&self, value: Value<'_>, part: Guide<'_>) -> bool {
        !part.is_root() || value.build::<T>().is_ok()
    }

    fn objection(&self, value: Value<'_>, _: Guide<'_>) -> Box<Fault> {
        value
            .build::<T>()
            .err()
            .unwrap_or_else(|| Fault::invalid(value.span(), "the value was refused"))
    }
}
