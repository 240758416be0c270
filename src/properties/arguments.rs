//! Coercion, over the schemas of all commands.

use proptest::{prelude::*, sample::Index};
use serde_json::{Map, Value};

use super::{json, seeded, text};
use crate::{
    base::error::Code,
    command::{Entry, schema},
    commands::catalog,
};

/// A value that a schema takes as it is.
fn fitting(schema: &'static Value) -> BoxedStrategy<Value> {
    let bound = |name: &str, usual: f64| schema[name].as_f64().unwrap_or(usual);
    let (least, most) = (bound("minimum", -1e6), bound("maximum", 1e6));
    if let Some(choices) = schema["enum"].as_array() {
        return prop::sample::select(choices.clone()).boxed();
    }
    match schema["type"].as_str().unwrap_or_default() {
        "boolean" => any::<bool>().prop_map_into().boxed(),
        "integer" => (least as i64..=most as i64).prop_map_into().boxed(),
        "number" => (least.ceil() as i32 * 4..=most as i32 * 4)
            .prop_map(|quarters| (f64::from(quarters) / 4.0).into())
            .boxed(),
        "string" if schema["minLength"].is_null() => text(20).prop_map_into().boxed(),
        "string" => text(20).prop_map(|inner| format!("a{inner}z").into()).boxed(),
        "array" => {
            let length = bound("minItems", 0.0) as usize..=bound("maxItems", 3.0).min(3.0) as usize;
            prop::collection::vec(fitting(&schema["items"]), length).prop_map_into().boxed()
        }
        _ => {
            let field = |field: schema::Field<'static>| {
                let named = fitting(field.schema).prop_map(move |value| (field.name, value));
                match field.required {
                    true => named.prop_map(Some).boxed(),
                    false => prop::option::of(named).boxed(),
                }
            };
            let fields: Vec<_> = schema::fields(schema).map(field).collect();
            fields.prop_map(|fields| fields.into_iter().flatten().collect()).boxed()
        }
    }
}

fn good_call() -> impl Strategy<Value = (usize, Value)> {
    (0..catalog().entries().len())
        .prop_flat_map(|at| (Just(at), fitting(&catalog().entries()[at].parameters)))
}

fn checked(entry: &Entry, arguments: Value) -> Result<Value, (Code, String)> {
    let prepared = entry.prepare(arguments).map_err(|error| (error.code, error.cause))?;
    Ok(prepared.arguments.into())
}

/// As a client that has only strings would send it.
fn stringified(arguments: &Value) -> Value {
    let field = |(name, value): (&String, &Value)| match value {
        Value::String(_) => (name.clone(), value.clone()),
        other => (name.clone(), other.to_string().into()),
    };
    arguments.as_object().into_iter().flatten().map(field).collect::<Map<_, _>>().into()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, ..seeded() })]

    #[test]
    fn good_arguments_mean_the_same_in_any_spelling((at, arguments) in good_call()) {
        let entry = &catalog().entries()[at];
        for spelling in [arguments.clone(), stringified(&arguments), arguments.to_string().into()] {
            prop_assert_eq!(checked(entry, spelling), Ok(arguments.clone()), "{}", entry.spec.name);
        }
    }

    #[test]
    fn any_value_is_taken_for_good_or_refused_by_name(
        (at, mut arguments) in good_call(),
        which: Index,
        value in json(),
    ) {
        let entry = &catalog().entries()[at];
        let fields: Vec<_> = schema::fields(&entry.parameters).collect();
        let name = if fields.is_empty() { "other" } else { which.get(&fields).name };
        arguments[name] = value;
        match checked(entry, arguments) {
            Ok(taken) => prop_assert_eq!(checked(entry, taken.clone()), Ok(taken)),
            Err((code, cause)) => {
                prop_assert_eq!(code, Code::BadArgument);
                prop_assert!(cause.contains(name), "{cause} does not name {name}");
            }
        }
    }
}
