//! Finding each argument among the keys of the user's files.

use std::collections::HashMap;

use ttnn_ir::Diagnostic;
use ttnn_tensor::TensorFile;

use crate::driver::{Port, abridged};
use crate::error::{Error, ErrorKind, Result, bail};

/// An index into [`Keys::all`].
pub(super) type Key = usize;

pub(super) struct Keys<'a> {
    all: Vec<(&'a TensorFile, &'a str)>,
    by_name: HashMap<&'a str, Vec<Key>>,
    /// Each of a key's [`tails`], with the number of words that were dropped from it.
    by_tail: HashMap<String, Vec<(usize, Key)>>,
}

/// The best keys for one argument.
struct Claim {
    /// 0 for `argN`, 1 for the very name, and from 2 on for a name that differs by ever more.
    distance: usize,
    keys: Vec<Key>,
}

impl<'a> Keys<'a> {
    pub(super) fn of(files: &[&'a TensorFile]) -> Self {
        let all: Vec<_> = files.iter().flat_map(|&file| file.names().map(move |name| (file, name))).collect();
        let mut by_name = HashMap::<_, Vec<_>>::new();
        let mut by_tail = HashMap::<_, Vec<_>>::new();
        for (key, &(_, name)) in all.iter().enumerate() {
            by_name.entry(name).or_default().push(key);
            for (dropped, tail) in tails(name).into_iter().enumerate() {
                by_tail.entry(tail).or_default().push((dropped, key));
            }
        }
        Self { all, by_name, by_tail }
    }

    pub(super) fn file(&self, key: Key) -> &'a TensorFile {
        self.all[key].0
    }

    pub(super) fn name(&self, key: Key) -> &'a str {
        self.all[key].1
    }

    /// The key of each argument that has one.
    pub(super) fn match_all(&self, ports: &[Port]) -> Result<Vec<Option<Key>>> {
        let claims: Vec<_> = ports.iter().map(|port| self.claim(port)).collect();
        // A key belongs to the arguments that it fits best: `norm.weight` is not the weight of `q_norm` as well.
        let mut owners = HashMap::<Key, (usize, &Port)>::new();
        for (port, claim) in ports.iter().zip(&claims) {
            for &key in &claim.keys {
                let owner = owners.entry(key).or_insert((claim.distance, port));
                if claim.distance < owner.0 {
                    *owner = (claim.distance, port);
                }
            }
        }
        let mut matches = Vec::new();
        for (port, Claim { distance, mut keys }) in ports.iter().zip(claims) {
            keys.retain(|key| owners[key].0 == distance);
            if keys.len() > 1 {
                let place = |&key: &Key| format!("`{}` in {}", self.name(key), self.file(key).path().display());
                let places: Vec<_> = keys.iter().map(place).collect();
                bail!(Input: "needs {}, which could be any of {}", both_names(port), abridged(&places));
            }
            if let Some(&key) = keys.first() {
                let (_, rival) = owners[&key];
                if distance > 1 && rival.label() != port.label() {
                    let rivals = format!("{} or {}", both_names(rival), both_names(port));
                    bail!(Input: "cannot tell whether the input `{}` is {rivals}", self.name(key));
                }
            }
            matches.push(keys.first().copied());
        }
        Ok(matches)
    }

    fn claim(&self, port: &Port) -> Claim {
        for (distance, name) in [Some(port.name()), port.label()].into_iter().enumerate() {
            if let Some(keys) = name.and_then(|name| self.by_name.get(name)) {
                return Claim { distance, keys: keys.clone() };
            }
        }
        // One of the two names may have come through wrappers that the other lacks, such as `model.`.
        let mut found = Vec::new();
        for (dropped, tail) in tails(port.label().unwrap_or_default()).into_iter().enumerate() {
            for &(dropped_from_key, key) in self.by_tail.get(&tail).into_iter().flatten() {
                if dropped == 0 || dropped_from_key == 0 {
                    found.push((2 + dropped + dropped_from_key, key));
                }
            }
        }
        let distance = found.iter().map(|&(distance, _)| distance).min().unwrap_or(usize::MAX);
        Claim { distance, keys: found.into_iter().filter(|it| it.0 == distance).map(|(_, key)| key).collect() }
    }

    pub(super) fn unused(&self, matches: &[Option<Key>]) -> Vec<&'a str> {
        let mut is_used = vec![false; self.all.len()];
        for &key in matches.iter().flatten() {
            is_used[key] = true;
        }
        (0..self.all.len()).filter(|&key| !is_used[key]).map(|key| self.name(key)).collect()
    }
}

/// The words of a name, without those that `torch.compile`, `torch.export` and parametrizations add.
fn words(name: &str) -> Vec<String> {
    let name = name.to_lowercase().replace("_orig_mod", "");
    let mut words: Vec<&str> = name.split(|letter: char| !letter.is_alphanumeric()).collect();
    if words.last() == Some(&"original") && words.contains(&"parametrizations") {
        words.pop();
    }
    words.retain(|word| !["", "modules", "parameters", "buffers", "parametrizations"].contains(word));
    let added = words.iter().take_while(|word| ["getattr", "l", "self"].contains(word)).count();
    words[added.min(words.len().saturating_sub(1))..].iter().map(|&word| word.to_owned()).collect()
}

/// A name's words, then those without the first, and so on. No number is dropped: layer 1 never stands for layer 2.
fn tails(name: &str) -> Vec<String> {
    const MOST_DROPPED: usize = 8;
    let words = words(name);
    let droppable = words.iter().take_while(|word| !word.contains(char::is_numeric)).count().min(MOST_DROPPED);
    (0..words.len().min(droppable + 1)).map(|dropped| words[dropped..].join(".")).collect()
}

/// For example `` `arg2` (norm.weight) ``.
pub(super) fn both_names(port: &Port) -> String {
    match port.label() {
        Some(label) => format!("`{}` ({label})", port.name()),
        None => format!("`{}`", port.name()),
    }
}

/// Names the arguments that have no key, and the spare keys that are nearest to the first.
pub(super) fn missing_error(missing: &[&Port], unused: &[&str]) -> Error {
    const NEAREST: usize = 3;
    let wanted = words(missing[0].label().unwrap_or(missing[0].name())).join(".");
    let mut nearest = unused.to_vec();
    nearest.sort_by_cached_key(|name| strsim::levenshtein(&wanted, &words(name).join(".")));
    let nearest: Vec<_> = nearest.iter().take(NEAREST).map(|name| format!("`{name}`")).collect();

    let mut message = format!("needs {}, but no input has that name", both_names(missing[0]));
    if !nearest.is_empty() {
        message += &format!("; the nearest that are not used: {}", nearest.join(", "));
    }
    let others: Vec<_> = missing[1..].iter().map(|port| both_names(port)).collect();
    let mut advice = "--seed-rest makes up the values that are missing".to_owned();
    if !others.is_empty() {
        advice = format!("also missing: {}; {advice}", abridged(&others));
    }
    Error::of(ErrorKind::Input, message).map_diagnostic(|error| error.with_note(Diagnostic::note(advice)))
}
