//! A short way to write TTNN programs in tests. Each line becomes one line of MLIR, so line numbers carry over.
//!
//! ```text
//! func main(%x: 1x3xf32/tiled)
//!   %device = get_device() : device
//!   %sum = all_reduce(%x) {cluster_axis = 1 : ui32, reduce_type = #ttcore.reduce_type<sum>} : 1x3xf32/tiled
//!   return %sum
//! ```
//!
//! A tensor is row-major and in DRAM unless `/tiled`, `/l1` or `/host` follows. A type with a `<` or a `!` in it, and
//! a line of no such form, is taken as it stands. Only `main` is public.

use std::collections::HashMap;

/// The MLIR for `program` on a mesh such as `2x4`.
pub fn mlir(mesh: &str, program: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    let mut types = HashMap::new();
    let mut header = 0;
    for line in program.trim().lines().map(str::trim) {
        let types_of = |names: &str| {
            split(names).map(|name| types.get(name).cloned().expect(name)).collect::<Vec<String>>().join(", ")
        };
        if let Some(signature) = line.strip_prefix("func ") {
            let (name, arguments) = signature.trim_end_matches(')').split_once('(').unwrap();
            let arguments = arguments.split('%').skip(1).map(|argument| {
                let (name, rest) = argument.trim_end_matches([',', ' ']).split_once(": ").unwrap();
                let (ty, attributes) = rest.split_at(rest.find(" {").unwrap_or(rest.len()));
                types.insert(format!("%{name}"), mlir_type(ty));
                format!("%{name}: {}{attributes}", mlir_type(ty))
            });
            let arguments = arguments.collect::<Vec<_>>().join(", ");
            header = lines.len();
            lines.push(format!("func.func {}@{name}({arguments})", if name == "main" { "" } else { "private " }));
        } else if let Some(values) = line.strip_prefix("return") {
            lines[header] += &format!(" -> ({}) {{", types_of(values));
            lines.push(format!("\"func.return\"({}) : ({}) -> () }}", values.trim(), types_of(values)));
        } else if let Some(op) = Op::parse(line) {
            let operand_types = types_of(op.operands);
            let result_types = split(op.types).map(mlir_type).collect::<Vec<_>>();
            types.extend(split(op.results).map(str::to_owned).zip(result_types.clone()));
            let assignment = if op.results.is_empty() { String::new() } else { format!("{} = ", op.results) };
            let dialect = if op.name.contains('.') { "" } else { "ttnn." };
            let Op { name, operands, attributes, .. } = op;
            lines.push(format!(
                "{assignment}\"{dialect}{name}\"({operands}) {attributes} : ({operand_types}) -> ({})",
                result_types.join(", ")
            ));
        } else {
            lines.push(line.to_owned());
        }
    }
    let body = lines.join("\n");
    let text = format!("module attributes {{ttcore.meshes = #ttcore.meshes<[<\"mesh\" = {mesh}>]>}} {{ {body} }}\n");
    crate::fuzzing::keep_seed(&text);
    text
}

struct Op<'a> {
    results: &'a str,
    name: &'a str,
    operands: &'a str,
    attributes: &'a str,
    types: &'a str,
}

impl<'a> Op<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (head, rest) = line.split_once('(')?;
        let (results, name) = head.split_once(" = ").unwrap_or(("", head));
        let (operands, rest) = rest.split_once(')')?;
        let (attributes, types) =
            rest.split_at(rest.rfind('}').map_or(0, |end| end + 1 + usize::from(rest.starts_with(" <"))));
        let types = types.trim_start_matches([' ', ':']);
        name.chars().all(|c| c.is_alphanumeric() || "._".contains(c)).then_some(Self {
            results,
            name,
            operands,
            attributes,
            types,
        })
    }
}

/// The items of a list, not split inside angle brackets.
fn split(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let mut previous = ' ';
    let is_separator = move |c: char| {
        depth += i32::from(c == '<') - i32::from(c == '>' && previous != '-');
        previous = c;
        c == ',' && depth == 0
    };
    list.split(is_separator).map(str::trim).filter(|item| !item.is_empty())
}

/// The MLIR for a type such as `2x3xbf16/tiled`, `device` or `trace`.
pub fn mlir_type(short: &str) -> String {
    match short {
        "device" => return "!ttnn.device".to_owned(),
        "trace" => return "tensor<ui32, #ttnn.trace_id>".to_owned(),
        _ if short.contains(['<', '!']) => return short.to_owned(),
        _ => {}
    }
    let has = |option| short.split('/').any(|part| part == option);
    let mut parts: Vec<_> = short.split('/').next().unwrap().split('x').collect();
    let scalar = parts.pop().unwrap();
    let shape: Vec<u64> = parts.iter().map(|extent| extent.parse().unwrap()).collect();
    let tile = if has("tiled") { 32 } else { 1 };
    let (&width, outer) = shape.split_last().expect("a tensor of rank 1 or more");

    let mut height = 1;
    let mut terms = Vec::new();
    for (dim, &extent) in outer.iter().enumerate().rev() {
        terms.insert(0, format!("d{dim} * {height}"));
        height *= if dim + 1 == outer.len() { extent.next_multiple_of(tile) } else { extent };
    }
    let dims: Vec<_> = (0..shape.len()).map(|dim| format!("d{dim}")).collect();
    let row = if terms.is_empty() { "0".to_owned() } else { terms.join(" + ") };
    let map = format!("({}) -> ({row}, d{})", dims.join(", "), outer.len());

    let tiled = format!("!ttcore.tile<32x32, {}>", scalar.replace("ui", "u"));
    let stored = if has("tiled") { &tiled } else { scalar };
    let element = if scalar.starts_with("bfp") { &tiled } else { scalar };
    let (memory, spread) = match (has("host"), has("l1")) {
        (true, _) => ("system_memory", ""),
        (_, true) => ("l1", ", <interleaved>"),
        _ => ("dram", ", <interleaved>"),
    };
    let memref =
        format!("memref<{}x{}x{stored}, #ttnn.buffer_type<{memory}>>", height.div_ceil(tile), width.div_ceil(tile));
    format!("tensor<{}x{element}, #ttnn.ttnn_layout<{map}, <1x1>, {memref}{spread}>>", parts.join("x"))
}
