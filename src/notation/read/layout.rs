//! Cuts text into logical lines. Within brackets, as in JSON and Python, those are the innermost
//! lists, wherever the real lines end.

use std::collections::HashMap;

use serde_json::value::RawValue;

use super::{Parsed, problem};

pub(super) struct Document<'a> {
    /// An empty one stands for a break between boards.
    pub lines: Vec<&'a str>,
    /// The size that a JSON object states, and where.
    pub size: Option<(u32, &'a str)>,
}

pub(super) fn document(text: &str) -> Parsed<'_, Document<'_>> {
    let mut document = Document { lines: Vec::new(), size: None };
    let mut rest = text;
    while !rest.is_empty() {
        let line = rest.split('\n').next().unwrap_or(rest);
        rest = if line.trim_start().starts_with('{') {
            json_object(rest, &mut document)?
        } else if let Some(start) = opening_bracket(line) {
            lists(&rest[start..], &mut document.lines)?
        } else {
            document.lines.push(line);
            rest.get(line.len() + 1..).unwrap_or(&rest[line.len()..])
        };
    }
    Ok(document)
}

/// Reads the object at the start of `text`, and returns what follows it.
fn json_object<'a>(text: &'a str, document: &mut Document<'a>) -> Parsed<'a, &'a str> {
    const KEYS: [&str; 11] = [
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
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<HashMap<String, &RawValue>>();
    let object = match values.next() {
        Some(Ok(object)) => object,
        Some(Err(cause)) => {
            let line = text.split('\n').nth(cause.line().saturating_sub(1)).unwrap_or(text);
            let reason = cause.to_string();
            let reason = reason.split(" at line ").next().unwrap_or_default();
            return problem(
                &line[line.floor_char_boundary(cause.column().saturating_sub(1))..],
                format!("this is not valid JSON: {reason}"),
            );
        }
        None => return problem(text, "this is not valid JSON"),
    };
    let field = |key: &str| {
        object.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value.get())
    };
    if let Some(blocked) = field("blocked") {
        return problem(
            blocked,
            "\"blocked\" is not read from JSON; draw blocked squares as #, or list them as #a1",
        );
    }
    let mut payloads = KEYS.iter().filter_map(|key| field(key)).filter(|value| value.starts_with(['[', '"']));
    let payload = match (payloads.next(), payloads.next()) {
        (Some(payload), None) => payload,
        _ => {
            return problem(
                text,
                format!("a JSON object needs its boards under exactly one of: {}", KEYS.join(", ")),
            );
        }
    };
    if let Some(size) = field("n").or_else(|| field("size")) {
        match size.trim_matches('"').parse() {
            Ok(n) if document.size.is_none_or(|(known, _)| known == n) => document.size = Some((n, payload)),
            _ => return problem(size, "the size must be a whole number, and the same in every object"),
        }
    }
    if payload.starts_with('[') {
        lists(payload, &mut document.lines)?;
    } else {
        document.lines.extend(payload.trim_matches('"').split("\\n"));
    }
    document.lines.push(&payload[..0]);
    Ok(&text[values.byte_offset()..])
}

/// Where a list opens in `line`: at its start, or after a name as in `board = [` or `array([`.
fn opening_bracket(line: &str) -> Option<usize> {
    let starts_tuple =
        line.trim_start().strip_prefix('(').is_some_and(|rest| !rest.starts_with(char::is_alphabetic));
    let start = line.find(if starts_tuple { '(' } else { '[' })?;
    let before = line[..start].trim_matches(|c: char| c.is_whitespace() || c == '"');
    ((before.is_empty() || before.ends_with(['=', ':', '('])) && !has_boxed_cells(line)).then_some(start)
}

/// Whether squares are drawn as `[Q][ ][ ]`.
pub(super) fn has_boxed_cells(line: &str) -> bool {
    let mut boxes = line.split('[').skip(1).map(|rest| rest.split_once(']'));
    line.matches('[').nth(1).is_some()
        && boxes.all(|parts| {
            parts
                .is_some_and(|(inside, after)| inside.trim().chars().nth(1).is_none() && !after.contains(','))
        })
}

/// Adds the innermost lists of the nest at the start of `text`, and returns what follows it.
fn lists<'a>(text: &'a str, lines: &mut Vec<&'a str>) -> Parsed<'a, &'a str> {
    let (mut depth, mut innermost_from) = (0usize, None);
    let mut outside_from = 0;
    for (at, bracket) in text.match_indices(['[', '(', ']', ')', '{']) {
        if bracket == "{" {
            return problem(
                bracket,
                "objects within a list are not read; give each board as rows, columns, squares or FEN",
            );
        }
        let opens = matches!(bracket, "[" | "(");
        let inner = innermost_from.take().filter(|_| !opens);
        let between = text[outside_from..at].trim_matches(|c: char| c.is_whitespace() || c == ',');
        if inner.is_none() && !between.is_empty() {
            return problem(between, "a list holds both lists and other things");
        }
        outside_from = at + 1;
        if opens {
            (depth, innermost_from) = (depth + 1, Some(at + 1));
            continue;
        }
        match inner {
            Some(from) => innermost(&text[from..at], lines),
            None => lines.push(&bracket[..0]),
        }
        depth -= 1;
        if depth == 0 {
            let rest = text[at + 1..].trim_start_matches([')', ',', ';', '"', ' ', '\t']);
            return Ok(rest.strip_prefix('\n').unwrap_or(rest));
        }
    }
    problem(text, "this bracket is never closed")
}

/// A list of strings like `".Q.."` is a line for each; any other list is one line.
fn innermost<'a>(list: &'a str, lines: &mut Vec<&'a str>) {
    let list = list.trim().trim_end_matches(',');
    let strings = || list.split(['"', '\'']).skip(1).step_by(2);
    if list.starts_with(['"', '\'']) && strings().all(|string| string.trim().chars().nth(1).is_some()) {
        lines.extend(strings());
        lines.push(&list[..0]);
    } else {
        lines.push(list);
    }
}
