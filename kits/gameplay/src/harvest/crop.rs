//! One entry of `yields`.

use demesne_domains::{Code, Error, Value, closest};

const KEYS: [&str; 5] = ["type", "amount", "stock", "regrow", "into"];
const MAX_AMOUNT: i64 = 100;
const MAX_STOCK: i64 = 10_000;
const YEAR_S: f64 = 365.0 * 86_400.0;

pub(super) struct Crop {
    pub(super) type_name: String,
    pub(super) amount: i64,
    /// `None` if it never runs out.
    pub(super) stock: Option<i64>,
    pub(super) regrow_s: Option<f32>,
    pub(super) is_dropped: bool,
}

impl Crop {
    pub(super) fn read(value: &Value) -> Result<Self, Error> {
        let invalid = |message: String| Error::new(Code::Invalid, message);
        let entries = value.as_map().ok_or_else(|| {
            invalid("expected a map for each verb".into()).with_hint("such as { type = \"log\" }")
        })?;
        if let Some(key) = entries.keys().find(|key| !KEYS.contains(&key.as_str())) {
            let hint = closest(key, KEYS).map_or_else(
                || format!("its keys are {}", KEYS.join(", ")),
                |meant| format!("did you mean {meant:?}?"),
            );
            return Err(invalid(format!("a yield has no key {key:?}")).with_hint(hint));
        }
        let count = |key: &str, most: i64| {
            let read = |value: &Value| {
                let count = value.as_i64().filter(|count| (1..=most).contains(count));
                count.ok_or_else(|| invalid(format!("`{key}` is a whole number from 1 to {most}")))
            };
            entries.get(key).map(read).transpose()
        };
        let seconds = |value: &Value| {
            let seconds = value.as_f64().filter(|seconds| (0.0..=YEAR_S).contains(seconds));
            seconds.ok_or_else(|| invalid("`regrow` is a number of seconds, up to a year".into()))
        };
        let type_name = entries.get("type").and_then(Value::as_str);
        Ok(Self {
            type_name: type_name.ok_or_else(|| invalid("a yield needs a `type`".into()))?.into(),
            amount: count("amount", MAX_AMOUNT)?.unwrap_or(1),
            stock: count("stock", MAX_STOCK)?,
            regrow_s: entries.get("regrow").map(seconds).transpose()?.map(|it| it as f32),
            is_dropped: match entries.get("into").map(Value::as_str) {
                None | Some(Some("inventory")) => false,
                Some(Some("ground")) => true,
                _ => return Err(invalid("`into` is \"inventory\" or \"ground\"".into())),
            },
        })
    }
}
