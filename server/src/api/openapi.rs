//! Registers each REST route together with its part of the OpenAPI document, which is read from the handler's types.

use std::any::type_name;

use axum::body::Body;
use axum::extract::State;
use axum::handler::Handler;
use axum::http::Method;
use axum::http::header::CONTENT_TYPE;
use axum::response::NoContent;
use axum::routing::{get, on};
use axum::{Json, Router};
use cuecast_protocol::runner::ErrorReply;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

use super::extract::{Api, BearerToken, LargePayload, OptionalPayload, Path, Payload, Query};
use super::reply::{Jpeg, JsonFile, JsonOrEmpty};
use crate::Result;
use crate::accounts::store::people::Person;
use crate::http::Attachment;
use crate::json::schema::{self, Object};
use crate::services::Services;

pub(super) const PREFIX: &str = "/api/v1";

pub(super) struct Routes {
    router: Router<Services>,
    paths: Value,
    types: SchemaGenerator,
}

impl Routes {
    pub fn new() -> Self {
        Self { router: Router::new(), paths: json!({}), types: schema::openapi_generator() }
    }

    /// `route` is a method and a path, as in `GET /projects`. The handler's name becomes the operation's id.
    pub fn add<H, T: 'static, Inputs>(&mut self, route: &str, handler: H, summary: &str)
    where
        H: Handler<T, Services> + Signature<Inputs>,
    {
        let (method, path) = route.split_once(' ').expect("a route has a method and a path");
        let path = format!("{PREFIX}{path}");
        let filter = method.parse::<Method>().ok().and_then(|method| method.try_into().ok());
        self.router =
            std::mem::take(&mut self.router).route(&path, on(filter.expect("it is a method"), handler));

        let json = json!({"operationId": type_name::<H>().rsplit("::").next(), "summary": summary, "security": [{}]});
        let mut operation = Operation { json, types: &mut self.types };
        H::describe(&mut operation);
        operation.reply::<ErrorReply>("default", "A refusal, which says what to do.");
        self.paths[&path][method.to_lowercase()] = operation.json;
        self.paths[&path]["parameters"] = path_parameters(&path);
    }

    /// The routes, and one more that serves their document.
    pub fn into_router(mut self) -> Router<Services> {
        let bearer =
            json!({"type": "http", "scheme": "bearer", "description": "An API token, or a session."});
        let document = json!({
            "openapi": "3.1.0",
            "info": {"title": "CueCast", "version": env!("CARGO_PKG_VERSION")},
            "security": [{"bearer": []}],
            "paths": self.paths,
            "components": {"schemas": self.types.take_definitions(true), "securitySchemes": {"bearer": bearer}},
        });
        let document = ([(CONTENT_TYPE, "application/json")], document.to_string());
        self.router.route(&format!("{PREFIX}/openapi.json"), get(document))
    }
}

fn path_parameters(path: &str) -> Value {
    let names = path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    names
        .map(|name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}}))
        .collect()
}

pub(super) struct Operation<'a> {
    json: Value,
    types: &'a mut SchemaGenerator,
}

const DONE: &str = "It was done.";

impl Operation<'_> {
    fn content<T: JsonSchema>(&mut self) -> Value {
        json!({"application/json": {"schema": self.types.subschema_for::<T>()}})
    }

    fn body<T: JsonSchema>(&mut self) {
        self.json["requestBody"] = json!({"required": true, "content": self.content::<T>()});
    }

    fn reply<T: JsonSchema>(&mut self, status: &str, description: &str) {
        self.json["responses"][status] = json!({"description": description, "content": self.content::<T>()});
    }

    fn empty_reply(&mut self) {
        self.json["responses"]["204"] = json!({"description": DONE});
    }

    fn query<T: JsonSchema>(&mut self) {
        let schema = schema::flat::<T>();
        let parameters = schema::fields(&schema).map(|(name, field, is_required)| {
            let mut parameter =
                json!({"name": name, "in": "query", "required": is_required, "schema": field});
            if let Some(description) = field.get("description") {
                parameter["description"] = description.clone();
            }
            parameter
        });
        self.json["parameters"] = parameters.collect();
    }

    fn needs_token(&mut self) {
        self.json["security"] = json!([{"bearer": []}]);
    }
}

/// What a handler's parameter or result adds to its operation.
pub(super) trait Documented {
    fn describe(_: &mut Operation) {}
}

macro_rules! documented {
    ($($type:ident $(<$inner:ident>)? => $describe:expr;)+) => {$(
        impl$(<$inner: JsonSchema>)? Documented for $type$(<$inner>)? {
            fn describe(operation: &mut Operation) {
                let describe: fn(&mut Operation) = $describe;
                describe(operation);
            }
        }
    )+};
}

documented! {
    Api => |operation| operation.needs_token();
    Person => |operation| operation.needs_token();
    BearerToken => |operation| operation.needs_token();
    Query<T> => |operation| operation.query::<T>();
    Payload<T> => |operation| operation.body::<T>();
    OptionalPayload<T> => |operation| {
        operation.body::<T>();
        operation.json["requestBody"]["required"] = false.into();
    };
    LargePayload<T> => |operation| operation.body::<T>();
    Body => |operation| operation.body::<Object>();
    Json<T> => |operation| operation.reply::<T>("200", DONE);
    JsonFile => |operation| operation.reply::<Object>("200", DONE);
    NoContent => |operation| operation.empty_reply();
    JsonOrEmpty<T> => |operation| {
        operation.reply::<T>("200", DONE);
        operation.empty_reply();
    };
    Attachment => |operation| {
        operation.json["responses"]["200"] = json!({"description": DONE, "content": {"application/octet-stream": {}}});
    };
    Jpeg => |operation| {
        operation.json["responses"]["200"] = json!({"description": DONE, "content": {"image/jpeg": {}}});
    };
}

impl Documented for State<Services> {}

/// The route's path names its parameters.
impl<T> Documented for Path<T> {}

/// A handler whose parameters and result are all [`Documented`].
pub(super) trait Signature<Inputs> {
    fn describe(operation: &mut Operation);
}

macro_rules! signatures {
    ($(($($input:ident),+))+) => {$(
        impl<F, Reply, Output: Documented, $($input: Documented),+> Signature<($($input,)+)> for F
        where
            F: FnOnce($($input),+) -> Reply,
            Reply: Future<Output = Result<Output>>,
        {
            fn describe(operation: &mut Operation) {
                $($input::describe(operation);)+
                Output::describe(operation);
            }
        }
    )+};
}

signatures!((A)(A, B)(A, B, C)(A, B, C, D));
