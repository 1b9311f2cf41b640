//! Properties to and from JSON.
//!
//! JSON has no entity references or bytes, so they are `{"$entity": "12"}` and `{"$bytes": "AQID"}`.

use base64::{Engine, prelude::BASE64_STANDARD};
use demesne_client_lib::{EntityId, Props, Value, protocol::v1::value::Kind};
use serde_json::{Map, Value as Json, json};

const ENTITY: &str = "$entity";
const BYTES: &str = "$bytes";

const EXAMPLE: &str = r#"write an object in single quotes, such as '{"name": "rock"}'"#;

pub(crate) fn parse(text: &str) -> Result<Props, String> {
    let json =
        serde_json::from_str(text).map_err(|error| format!("bad JSON: {error}; {EXAMPLE}"))?;
    let Json::Object(object) = json else {
        return Err(format!("properties are a JSON object; {EXAMPLE}"));
    };
    if let Some(integer) = oversized_integer(text) {
        return Err(format!(
            "the integer {integer} is too large for 64 signed bits; \
             write {integer}.0 for a float, or quote it for a string"
        ));
    }
    read_map(object)
}

pub(crate) fn map_to_json(props: &Props) -> Json {
    props.iter().map(|(name, value)| (name.clone(), to_json(value))).collect()
}

pub(crate) fn to_json(value: &Value) -> Json {
    match &value.kind {
        Some(Kind::Bool(value)) => json!(value),
        Some(Kind::Int(value)) => json!(value),
        Some(Kind::Float(value)) => json!(value),
        Some(Kind::String(value)) => json!(value),
        Some(Kind::Bytes(bytes)) => json!({ BYTES: BASE64_STANDARD.encode(bytes) }),
        Some(Kind::List(list)) => list.items.iter().map(to_json).collect(),
        Some(Kind::Map(map)) => map_to_json(&map.entries),
        Some(Kind::Entity(id)) => json!({ ENTITY: id.to_string() }),
        _ => Json::Null,
    }
}

/// Searches valid JSON as text, because serde_json quietly reads a huge integer as a float.
fn oversized_integer(json: &str) -> Option<&str> {
    let (mut in_string, mut escaped) = (false, false);
    let mut tokens = json.split(move |c: char| {
        if in_string {
            in_string = escaped || c != '"';
            escaped = !escaped && c == '\\';
            return true;
        }
        in_string = c == '"';
        !(c.is_ascii_alphanumeric() || matches!(c, '-' | '+' | '.'))
    });
    tokens.find(|token| {
        let digits = token.strip_prefix('-').unwrap_or(token);
        let is_integer = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        is_integer && token.parse::<i64>().is_err()
    })
}

fn read_map(object: Map<String, Json>) -> Result<Props, String> {
    let entries = object.into_iter().map(|(name, json)| match read(json) {
        Ok(value) => Ok((name, value)),
        Err(cause) => Err(format!("in {name:?}: {cause}")),
    });
    entries.collect()
}

fn read(json: Json) -> Result<Value, String> {
    Ok(match json {
        Json::Null => Value::NULL,
        Json::Bool(value) => value.into(),
        Json::Number(number) => match (number.as_i64(), number.as_f64()) {
            (Some(integer), _) => integer.into(),
            (None, Some(float)) => float.into(),
            (None, None) => return Err(format!("{number} is out of range")),
        },
        Json::String(value) => value.into(),
        Json::Array(items) => items.into_iter().map(read).collect::<Result<Vec<_>, _>>()?.into(),
        Json::Object(object) if object.contains_key(ENTITY) => read_entity(&object)
            .ok_or(r#"a reference is {"$entity": "12"}, with an id above 0 and no other key"#)?,
        Json::Object(object) if object.contains_key(BYTES) => read_bytes(&object)
            .ok_or(r#"bytes are {"$bytes": "AQID"}, with padded base64 and no other key"#)?,
        Json::Object(object) => read_map(object)?.into(),
    })
}

fn read_entity(object: &Map<String, Json>) -> Option<Value> {
    let id: EntityId = match only_value(object)? {
        Json::String(text) => text.parse().ok()?,
        other => other.to_string().parse().ok()?,
    };
    Some(id.into())
}

fn read_bytes(object: &Map<String, Json>) -> Option<Value> {
    let bytes = BASE64_STANDARD.decode(only_value(object)?.as_str()?).ok()?;
    Some(Kind::Bytes(bytes).into())
}

fn only_value(object: &Map<String, Json>) -> Option<&Json> {
    object.values().next().filter(|_| object.len() == 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(json: &str) -> Result<Value, String> {
        parse(&format!(r#"{{"p": {json}}}"#)).map(|props| props["p"].clone())
    }

    #[test]
    fn every_kind_of_value_reads_and_prints_back() {
        for (json, expected) in [
            ("null", Value::NULL),
            ("true", true.into()),
            ("12", 12.into()),
            ("12.0", 12.0.into()),
            ("0.6", 0.6.into()),
            ("9223372036854775807", i64::MAX.into()),
            ("-9223372036854775808", i64::MIN.into()),
            (r#""12""#, "12".into()),
            (r#"{"$entity":"18446744073709551615"}"#, Value::entity(u64::MAX)),
            (r#"{"$bytes":"AQID"}"#, Kind::Bytes(vec![1, 2, 3]).into()),
            (r#"[1,{"$entity":"7"}]"#, vec![1.into(), Value::entity(7)].into()),
            (r#"{"a":null}"#, Props::from([("a".into(), Value::NULL)]).into()),
        ] {
            assert_eq!(to_json(&expected).to_string(), json);
            assert_eq!(value(json), Ok(expected));
        }
    }

    #[test]
    fn a_reference_may_give_its_id_as_a_number() {
        assert_eq!(value(r#"{"$entity": 12}"#), Ok(Value::entity(12)));
    }

    #[test]
    fn long_digits_are_fine_in_a_float_or_a_string() {
        for json in [
            "99999999999999999999.0",
            "99999999999999999999e+1",
            r#""99999999999999999999""#,
            r#""\" 99999999999999999999 \"""#,
        ] {
            assert!(value(json).is_ok(), "{json}");
        }
    }

    #[test]
    fn a_bad_value_is_told_what_is_wrong_with_it() {
        for (json, cause) in [
            ("9223372036854775808", "too large"),
            ("-9223372036854775809", "too large"),
            (r#"["\\", 99999999999999999999999]"#, "too large"),
            ("1e999", "out of range"),
            ("NaN", "column 7"),
            (r#"{"$entity": "0"}"#, r#"in "p": a reference"#),
            (r#"{"$entity": "1", "b": 2}"#, "no other key"),
            (r#"{"$bytes": "?"}"#, "base64"),
            (&"[".repeat(1000), "recursion limit"),
        ] {
            let message = value(json).unwrap_err();
            assert!(message.contains(cause), "{json}: {message}");
        }
        assert!(parse("[]").unwrap_err().contains("a JSON object"));
    }
}
