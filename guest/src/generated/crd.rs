//! The CustomResourceDefinition of `ControlPlaneBalancer`. Kubernetes takes a schema with no references and no unions.

use serde_json::{Map, Value as Json, json};

use crate::order::Order;
use crate::values::distinct;

const KEEPS_UNKNOWN: &str = "x-kubernetes-preserve-unknown-fields";

pub fn of(schema: &Json) -> Json {
    let column = |name, kind, path| json!({"name": name, "type": kind, "jsonPath": path});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "controlplanebalancers.fairlead.dev"},
        "spec": {
            "group": "fairlead.dev",
            "scope": "Namespaced",
            "names": {
                "kind": "ControlPlaneBalancer",
                "listKind": "ControlPlaneBalancerList",
                "plural": "controlplanebalancers",
                "singular": "controlplanebalancer",
            },
            "versions": [{
                "name": "v1",
                "served": true,
                "storage": true,
                "subresources": {"status": {}},
                "additionalPrinterColumns": [
                    column("Balancer", "string", ".spec.cluster.balancer.type"),
                    column("Address", "string", ".spec.cluster.endpoint.address"),
                    column("Domain", "string", ".spec.cluster.endpoint.domain"),
                    column("Age", "date", ".metadata.creationTimestamp"),
                ],
                "schema": {"openAPIV3Schema": {
                    "type": "object",
                    "required": ["spec"],
                    "properties": {
                        "spec": structural(&[schema], &schema["$defs"]),
                        "status": {"description": "Left to your controller.", "type": "object", KEEPS_UNKNOWN: true},
                    },
                }},
            }],
        },
    })
}

/// A schema, and all that it refers to or offers as alternatives.
fn parts<'s>(schema: &'s Json, definitions: &'s Json) -> Vec<&'s Json> {
    let referred = schema["$ref"].as_str().map(|path| &definitions[path.trim_start_matches("#/$defs/")]);
    let alternatives = ["oneOf", "anyOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    [schema].into_iter().chain(referred.into_iter().chain(alternatives).flat_map(|it| parts(it, definitions))).collect()
}

/// One schema that allows whatever any of these does. The finer points are the engine's to judge.
fn structural(schemas: &[&Json], definitions: &Json) -> Json {
    let parts: Vec<_> = schemas.iter().flat_map(|schema| parts(schema, definitions)).collect();
    let all = |key| parts.iter().map(move |part| &part[key]).filter(|value| !value.is_null()).collect::<Vec<&Json>>();
    let each = |key| all(key).into_iter().flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
    let mut result = Map::new();
    let meanings = schemas.iter().filter_map(|it| description(it, definitions));
    let meanings = distinct(meanings.filter(|_| all("const").is_empty() || schemas.len() == 1));
    result.extend((!meanings.is_empty()).then(|| ("description".into(), meanings.join(" Or: ").into())));
    let mut set = |key: &str, value: Json| result.insert(key.into(), value);

    let mut types = distinct(each("type").filter_map(Json::as_str).filter(|name| *name != "null"));
    types.order();
    match types[..] {
        [only] => set("type", only.into()),
        ["integer", "string"] => set("x-kubernetes-int-or-string", true.into()),
        _ => set(KEEPS_UNKNOWN, true.into()),
    };
    let is_free_text =
        |part: &&Json| part["type"].to_string().contains("string") && part["const"].is_null() && part["enum"].is_null();
    let words = distinct(each("const").chain(each("enum")));
    if types == ["string"] && !parts.iter().any(is_free_text) {
        set("enum", json!(words));
    } else if types == ["array"] {
        set("items", structural(&all("items"), definitions));
    } else if types == ["object"] && all("properties").is_empty() {
        set("additionalProperties", structural(&all("additionalProperties"), definitions));
    } else if types == ["object"] {
        let fields = || all("properties").into_iter().flat_map(|fields| fields.as_object().unwrap());
        let field = |name: &String| {
            let schemas: Vec<_> = fields().filter(|(own, _)| *own == name).map(|(_, schema)| schema).collect();
            (name.clone(), structural(&schemas, definitions))
        };
        set("properties", distinct(fields().map(|(name, _)| name)).into_iter().map(field).collect());
        // The API server would drop a mistyped field in silence, before the webhook could name it.
        set(KEEPS_UNKNOWN, true.into());
    }
    result.into()
}

fn description<'s>(schema: &'s Json, definitions: &'s Json) -> Option<&'s str> {
    let of_whole = |part: &&Json| part["const"].is_null() && part["properties"]["type"]["const"].is_null();
    parts(schema, definitions).into_iter().filter(of_whole).find_map(|part| part["description"].as_str())
}
