//! A tool: its handler, and what it tells a model about itself. Its schema is derived from the handler's arguments.

use futures::FutureExt;
use futures::future::BoxFuture;
use rmcp::model::{self, CallToolResult, JsonObject, ToolAnnotations, object};
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Call, views};
use crate::Result;
use crate::json::{self, schema};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    Reads,
    /// Adds something, and changes nothing that was there.
    Adds,
    /// May throw away or overwrite what was there.
    Discards,
    /// Acts in the app under test, where a click can delete real data.
    DrivesTheApp,
}

type Handler = dyn Fn(Call, JsonObject) -> BoxFuture<'static, Result<CallToolResult>> + Send + Sync;

pub(super) struct Tool {
    pub name: &'static str,
    description: &'static str,
    effect: Effect,
    /// Each argument's schema.
    properties: JsonObject,
    required: Vec<String>,
    handler: Box<Handler>,
}

impl Tool {
    /// The handler's name is the tool's.
    pub fn new<H, A: Arguments, R: Reply, F>(handler: H, effect: Effect, description: &'static str) -> Self
    where
        H: Fn(Call, A) -> F + Copy + Send + Sync + 'static,
        F: Future<Output = Result<R>> + Send + 'static,
    {
        let schemas = A::schemas();
        let fields = || schemas.iter().flat_map(schema::fields);
        Self {
            name: std::any::type_name::<H>().rsplit("::").next().unwrap_or_default(),
            description,
            effect,
            properties: fields().map(|(name, field, _)| (name.clone(), field.clone())).collect(),
            required: fields()
                .filter(|(.., is_required)| *is_required)
                .map(|(name, ..)| name.clone())
                .collect(),
            handler: Box::new(move |call, mut arguments| {
                async move { handler(call, A::take(&mut arguments)?).await.map(R::into_result) }.boxed()
            }),
        }
    }

    /// Leaves out a field of a shared request that is of no use to an agent.
    pub fn without(mut self, argument: &str) -> Self {
        self.properties.remove(argument);
        self
    }

    pub fn listing(&self) -> model::Tool {
        let schema = json!({"type": "object", "properties": self.properties, "required": self.required});
        let annotations = ToolAnnotations::new()
            .read_only(self.effect == Effect::Reads)
            .destructive(matches!(self.effect, Effect::Discards | Effect::DrivesTheApp));
        model::Tool::new(self.name, self.description, object(schema)).with_annotations(annotations)
    }

    pub async fn call(&self, call: Call, mut arguments: JsonObject) -> Result<CallToolResult> {
        arguments.retain(|_, value| !value.is_null() && *value != "");
        if let Some(name) = arguments.keys().find(|name| !self.properties.contains_key(*name)) {
            let known: Vec<_> = self.properties.keys().map(String::as_str).collect();
            return Err(json::unknown_field(name, &known));
        }
        (self.handler)(call, arguments).await
    }
}

/// A tuple of structs, whose fields together are a tool's arguments. So a tool can take a request that REST takes,
/// beside what REST has in its path or query.
pub(super) trait Arguments: Sized + Send + 'static {
    fn schemas() -> Vec<Schema>;
    fn take(arguments: &mut JsonObject) -> Result<Self>;
}

macro_rules! tuples {
    ($(($($part:ident),*))+) => {$(
        impl<$($part: JsonSchema + DeserializeOwned + Send + 'static),*> Arguments for ($($part,)*) {
            fn schemas() -> Vec<Schema> {
                vec![$(schema::flat::<$part>()),*]
            }

            fn take(_arguments: &mut JsonObject) -> Result<Self> {
                Ok(($(take::<$part>(_arguments)?,)*))
            }
        }
    )+};
}

tuples!(()(A)(A, B)(A, B, C)(A, B, C, D));

fn take<T: JsonSchema + DeserializeOwned>(arguments: &mut JsonObject) -> Result<T> {
    let schema = schema::flat::<T>();
    let own: JsonObject =
        schema::fields(&schema).filter_map(|(name, ..)| arguments.remove_entry(name)).collect();
    json::read_leniently("", &own, &[])
}

pub(super) trait Reply: 'static {
    fn into_result(self) -> CallToolResult;
}

impl Reply for Value {
    fn into_result(self) -> CallToolResult {
        views::result(self)
    }
}

impl Reply for CallToolResult {
    fn into_result(self) -> Self {
        self
    }
}
