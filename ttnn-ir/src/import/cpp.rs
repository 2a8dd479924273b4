//! Reading the small pieces of C++ that records hold: names of classes, and literals.

use std::collections::BTreeMap;

/// `code` without blanks, and without the namespaces that records write in several ways.
pub(super) fn bare(code: &str) -> String {
    let mut code: String = code.split_whitespace().collect();
    for namespace in ["::mlir::", "mlir::", "::llvm::", "llvm::", "::std::", "std::"] {
        code = code.replace(namespace, "");
    }
    code
}

/// What is between `open` at the start of `code` and `close` at its end.
pub(super) fn between<'a>(code: &'a str, open: &str, close: &str) -> Option<&'a str> {
    code.strip_prefix(open)?.strip_suffix(close)
}

/// The last part of a qualified name.
pub(super) fn unqualified(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}

/// Finds `name` as C++ would from inside `namespace`, in a table whose keys are [`bare`].
pub(super) fn look_up<T: Copy>(table: &BTreeMap<String, T>, namespace: &str, name: &str) -> Option<T> {
    let namespace = bare(namespace);
    let is_qualified = name.trim_start().trim_start_matches("::").starts_with("mlir::");
    let name = bare(name);
    let name = name.trim_start_matches("::");
    let mut scope = if is_qualified { "" } else { namespace.trim_start_matches("::") };
    while !scope.is_empty() {
        if let Some(&found) = table.get(&format!("{scope}::{name}")) {
            return Some(found);
        }
        scope = scope.rsplit_once("::").map_or("", |(outer, _)| outer);
    }
    table.get(name).copied()
}

/// The key of a class in a table for [`look_up`].
pub(super) fn key(qualified_name: &str) -> String {
    bare(qualified_name).trim_start_matches("::").to_owned()
}

pub(super) fn integer(code: &str) -> Option<i128> {
    let digits = code.trim().trim_end_matches(['u', 'U', 'l', 'L']);
    match digits.strip_prefix("0x") {
        Some(hexadecimal) => i128::from_str_radix(hexadecimal, 16).ok(),
        None if digits.len() > 1 && digits.starts_with('0') => i128::from_str_radix(digits, 8).ok(),
        None => digits.parse().ok(),
    }
}

pub(super) fn float(code: &str) -> Option<f64> {
    let number: f64 = code.trim().trim_end_matches(['f', 'F']).parse().ok()?;
    number.is_finite().then_some(number)
}

/// The escapes that C++ strings commonly use are those of JSON.
pub(super) fn string(code: &str) -> Option<String> {
    serde_json::from_str(code).ok()
}

/// The items of `{1, 2}`, with any type or parentheses around it.
pub(super) fn list(code: &str) -> Option<Vec<String>> {
    let code = bare(code);
    if is_empty_value(&code) {
        return Some(Vec::new());
    }
    let (ty, rest) = code.split_once('{')?;
    let is_list_type = ty.is_empty() || ty.starts_with("ArrayRef<") || ty.starts_with("SmallVector<");
    let items = rest.trim_end_matches(')').strip_suffix('}')?;
    is_list_type.then(|| items.split(',').map(str::to_owned).collect())
}

/// Whether `code` is the value that a type has by default, such as `{}` or `StringAttr()`.
pub(super) fn is_empty_value(code: &str) -> bool {
    let code = bare(code);
    let ty = code.strip_suffix("()").or_else(|| code.strip_suffix("{}"));
    let is_type = |ty: &str| {
        let name = unqualified(ty.split('<').next().unwrap_or_default());
        let is_lowercase_type =
            ["", "bool", "unsigned", "int", "optional", "string"].contains(&name) || name.ends_with("_t");
        !ty.contains(['(', '.']) && (is_lowercase_type || name.starts_with(char::is_uppercase))
    };
    ty.is_some_and(is_type) || code == "nullptr" || code == "nullopt"
}
