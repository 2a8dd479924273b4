//! Rust's names for what a dialect defines. A name that is good already stays, so a second import changes none.

use std::collections::BTreeSet;

use heck::{ToSnakeCase, ToUpperCamelCase};

use super::{attributes, traits, types};

/// What the imported file uses from preludes and imports, besides handles and traits.
const IN_SCOPE: &str = "AdaptorBase AffineMap AttrDef AttrHandle Attribute Block Box Builder Clone Context Copy Debug \
    DefSyntax Default Diagnostic Eq Err Flags Fold FoldAdaptor Folded From HasParent Hash InferTypes Into IntoValue \
    Location None Ok Op OpDef OpResult OpTrait Operand Operation Option Parameter Parser PartialEq Printer Properties \
    Property RawText Region Result Self Send SingleBlockImplicitTerminator Sized Some String Successor Sync Type \
    TypeDef TypeHandle TypedValue V Value Vec Verify";

const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false final fn \
    for gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true try \
    type typeof unsafe unsized use virtual where while yield";

/// Keywords that have no raw form, and the methods that every op has.
const NOT_FIELDS: &str = "crate self super operation build builder to_def infer result_types";

/// The types that come with the handle of an op.
pub(super) const OP_COMPANIONS: &[&str] = &["", "Builder", "Properties", "Adaptor", "AdaptorBase"];

fn is_listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

fn ascii_words(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

/// `name` as that of a type or a variant.
pub(super) fn type_name(name: &str) -> String {
    if name.starts_with(|c: char| c.is_ascii_uppercase()) && name.chars().all(|c| c.is_ascii_alphanumeric()) {
        return name.to_owned();
    }
    let name = ascii_words(name).to_upper_camel_case();
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("N{name}") }
}

/// The keyword that the derive gives a variant that has no `name`.
pub(super) fn default_keyword(variant: &str) -> String {
    variant.to_snake_case()
}

/// The names that are taken in one scope.
#[derive(Default)]
pub(super) struct Names(BTreeSet<String>);

impl Names {
    /// The scope of the imported file.
    pub(super) fn of_file() -> Self {
        let handles = attributes::handle_names().chain(types::handle_names());
        Self(IN_SCOPE.split_whitespace().chain(handles).chain(traits::names()).map(str::to_owned).collect())
    }

    /// The scope of an enum's variants.
    pub(super) fn of_enum() -> Self {
        Self(["Self", "ALL", "INFO"].map(str::to_owned).into())
    }

    /// Takes the first of `choices` that is free with each of `suffixes`, or else the last with a number.
    pub(super) fn claim(&mut self, choices: &[&str], suffixes: &[&str]) -> String {
        let with_suffixes = |name: &str| suffixes.iter().map(|suffix| format!("{name}{suffix}")).collect();
        self.claim_with(choices, with_suffixes)
    }

    fn claim_with(&mut self, choices: &[&str], family: impl Fn(&str) -> Vec<String>) -> String {
        let last = choices.last().copied().unwrap_or_default();
        let mut attempt = 0;
        loop {
            let name = choices
                .get(attempt)
                .map_or_else(|| format!("{last}{}", attempt + 2 - choices.len()), |&name| name.to_owned());
            let wanted = family(&name);
            if wanted.iter().all(|name| !self.0.contains(name)) {
                self.0.extend(wanted);
                return name;
            }
            attempt += 1;
        }
    }
}

/// An identifier for each of the fields that have these distinct names in MLIR.
pub(super) fn field_identifiers(names: &[&str]) -> Vec<String> {
    const METHODS: [(&str, &str); 8] = [
        ("", ""),
        ("", "_attr"),
        ("", "_mut"),
        ("", "_use"),
        ("set_", ""),
        ("set_", "_attr"),
        ("remove_", "_attr"),
        ("maybe_", ""),
    ];
    let methods = |name: &str| METHODS.iter().map(|(prefix, suffix)| format!("{prefix}{name}{suffix}")).collect();
    let mut taken = Names(NOT_FIELDS.split_whitespace().map(str::to_owned).collect());
    let mut identifiers = Vec::new();
    for &name in names {
        let mut snake = ascii_words(name).to_snake_case();
        // A format takes a name for that of the Rust field first, so none may be another field's in MLIR.
        if !snake.starts_with(|c: char| c.is_ascii_alphabetic()) || (snake != name && names.contains(&snake.as_str())) {
            snake = format!("field_{snake}");
        }
        let identifier = taken.claim_with(&[&snake, &format!("{snake}_field")], methods);
        identifiers.push(if is_listed(KEYWORDS, &identifier) { format!("r#{identifier}") } else { identifier });
    }
    identifiers
}

/// Whether MLIR and the derives take `word` as one part of a dotted name.
pub(super) fn is_word(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "_$".contains(c))
}

/// Whether `name` can be written without quotes.
pub(super) fn is_keyword(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.split('.').all(|part| part.is_empty() || is_word(part))
}
