//! What JSON adds to lists: objects, and escapes in strings.

use std::{borrow::Cow, collections::HashMap};

use serde_json::value::RawValue;

use super::decode::visible;

/// What an object may keep its boards under. The first two are also the names of totals.
pub(super) const KEYS: [&str; 11] = [
    "solutions",
    "boards",
    "solution",
    "board",
    "grid",
    "matrix",
    "rows",
    "fen",
    "perm",
    "columns",
    "queens",
];

pub(super) struct Object<'a> {
    /// A list or a string.
    pub boards: &'a str,
    pub size: Option<u32>,
    pub after: &'a str,
}

/// Whether the brace that `text` starts with opens an object, and not a list.
pub(super) fn opens_object(text: &str) -> bool {
    let key = text[1..].trim_start().strip_prefix('"').and_then(|rest| rest.split_once('"'));
    key.is_some_and(|(_, after)| !after.trim_start().starts_with([',', '}']))
}

/// The object at the start of `text`, or else a piece of it and what is wrong there.
pub(super) fn object(text: &str) -> Result<Object<'_>, (&str, String)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<HashMap<String, &RawValue>>();
    let fields = values.next().transpose().map_err(|cause| {
        let line = text.split('\n').nth(cause.line().saturating_sub(1)).unwrap_or(text);
        let reason = cause.to_string();
        let reason =
            format!("this is not valid JSON: {}", reason.split(" at line ").next().unwrap_or_default());
        (&line[line.floor_char_boundary(cause.column().saturating_sub(1))..], reason)
    })?;
    let field = |key: &str| {
        fields.iter().flatten().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value.get())
    };
    if let Some(blocked) = field("blocked") {
        return Err((
            blocked,
            "\"blocked\" is not read from JSON; draw blocked squares as #, or list them as #a1".into(),
        ));
    }
    let mut held = KEYS.iter().filter_map(|key| field(key)).filter(|value| value.starts_with(['[', '"']));
    let (Some(boards), None) = (held.next(), held.next()) else {
        return Err((
            text,
            format!("a JSON object needs its boards under exactly one of: {}", KEYS.join(", ")),
        ));
    };
    let size = field("n").or_else(|| field("size"));
    let size = size.map(|size| {
        size.trim_matches('"').parse().map_err(|_| (size, "the size must be a whole number".into()))
    });
    Ok(Object { boards, size: size.transpose()?, after: &text[values.byte_offset()..] })
}

/// `text` with the escapes of its strings decoded. Those that are not JSON's stay, to be refused.
pub(super) fn unescaped(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let mut plain = String::new();
    for piece in text.split_inclusive('"') {
        let string = piece.trim_end_matches('"');
        plain += serde_json::from_str::<String>(&format!("\"{string}\"")).as_deref().unwrap_or(string);
        plain += &piece[string.len()..];
    }
    visible(plain.into())
}
