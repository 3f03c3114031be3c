//! The package's TypeScript types are generated from the JSON Schemas of the Rust types.
#![cfg(test)]

use std::{env, fs};

use recount_dossier::report::{Inspection, PageReport};
use recount_log::LogReport;
use recount_messages::audit::ConfigAudit;
use recount_messages::edit::{NewReview, ReviewEdit};
use recount_messages::verify::{
    ArtifactVerification, DossierVerification, Progress, ReleasedEdition,
};
use recount_messages::worksheet::Worksheet;
use recount_method::score::Scenario;
use recount_verify::ProviderVerification;
use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/types/documents.d.ts");

/// The documents come first, and in this order, as types that share a name are numbered in turn.
fn documents(settings: SchemaSettings) -> SchemaGenerator {
    let mut generator = settings.into_generator();
    generator.subschema_for::<ProviderVerification>();
    generator.subschema_for::<Scenario>();
    generator.subschema_for::<Inspection>();
    generator.subschema_for::<PageReport>();
    generator
}

fn definitions() -> Map<String, Value> {
    // A result always has the members that an input may leave out.
    let mut results = documents(SchemaSettings::draft2020_12().for_serialize());
    results.subschema_for::<Worksheet>();
    results.subschema_for::<ConfigAudit>();
    results.subschema_for::<LogReport>();
    results.subschema_for::<DossierVerification>();
    results.subschema_for::<ArtifactVerification>();
    results.subschema_for::<Progress>();
    results.subschema_for::<ReleasedEdition>();

    let mut inputs = documents(SchemaSettings::draft2020_12());
    inputs.subschema_for::<NewReview>();
    inputs.subschema_for::<ReviewEdit>();

    let mut all = results.take_definitions(false);
    all.extend(inputs.take_definitions(false));
    all
}

#[test]
fn the_typescript_types_are_current() {
    let mut text = "// Generated from the Rust types by tests/types.rs.\n".to_owned();
    for (name, schema) in &definitions() {
        text +=
            &format!("\n{}export type {name} = {};\n", comment(schema, ""), written(schema, ""));
    }
    if env::var_os("UPDATE_TYPES").is_some() {
        fs::write(FILE, &text).unwrap();
    }
    assert!(fs::read_to_string(FILE).unwrap() == text, "run this test with UPDATE_TYPES=1");
}

fn comment(schema: &Value, indent: &str) -> String {
    let text = schema["description"].as_str().map(|text| text.replace('\n', " "));
    text.map(|text| format!("{indent}/** {} */\n", text.replace("*/", "* /"))).unwrap_or_default()
}

fn written(schema: &Value, indent: &str) -> String {
    let union = |parts: Vec<String>| parts.join(" | ");
    if let Some(reference) = schema["$ref"].as_str() {
        reference.trim_start_matches("#/$defs/").to_owned()
    } else if let Some(constant) = schema.get("const") {
        constant.to_string()
    } else if let Some(values) = schema["enum"].as_array() {
        union(values.iter().map(Value::to_string).collect())
    } else if let Some(choices) = schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
        union(choices.iter().map(|choice| written(choice, indent)).collect())
    } else if let Some(kinds) = schema["type"].as_array() {
        union(kinds.iter().map(|kind| of_kind(kind.as_str(), schema, indent)).collect())
    } else {
        of_kind(schema["type"].as_str(), schema, indent)
    }
}

fn of_kind(kind: Option<&str>, schema: &Value, indent: &str) -> String {
    match kind {
        None => "unknown".to_owned(),
        Some("integer") => "number".to_owned(),
        Some("array") => match schema["prefixItems"].as_array() {
            Some(items) => {
                let items: Vec<_> = items.iter().map(|item| written(item, indent)).collect();
                format!("[{}]", items.join(", "))
            }
            None => format!("Array<{}>", written(&schema["items"], indent)),
        },
        Some("object") => object(schema, indent),
        Some(plain) => plain.to_owned(),
    }
}

fn object(schema: &Value, indent: &str) -> String {
    let Some(properties) = schema["properties"].as_object() else {
        return format!("Record<string, {}>", written(&schema["additionalProperties"], indent));
    };
    let inner = format!("{indent}  ");
    let member = |(name, member): (&String, &Value)| {
        let required =
            schema["required"].as_array().is_some_and(|all| all.contains(&name[..].into()));
        let mark = if required { "" } else { "?" };
        format!("{}{inner}{name}{mark}: {};\n", comment(member, &inner), written(member, &inner))
    };
    format!("{{\n{}{indent}}}", properties.iter().map(member).collect::<String>())
}
