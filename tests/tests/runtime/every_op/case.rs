//! One op with its operands and the values that it must give, written on one line:
//!
//! ```text
//! [MESH] NAME(OPERAND; ...) [{ATTRIBUTES}] => OUTPUT; ...
//! 1x2 all_gather(1x1xf32 = 1 | 2) {all_gather_dim = 1 : si32, cluster_axis = 1 : ui32} => 1x2xf32 = 1 2
//! ```
//!
//! An operand or an output is `device`, `semaphore` or `TYPE = VALUES`, with a type in the tests' shorthand. The output
//! `%1 = VALUES` is operand 1 after the op. In values, `|` separates chips, `7*3` is `7 7 7`, and a lone number fills
//! its tensor.

use std::fmt::Write;

#[derive(Clone, Debug)]
pub(super) struct Case {
    pub mesh: String,
    pub name: String,
    pub operands: Vec<Item>,
    pub attributes: String,
    pub outputs: Vec<Item>,
}

#[derive(Clone, Debug)]
pub(super) struct Item {
    pub ty: String,
    /// One list for each chip, or one for all. None for a value that is no tensor.
    pub shards: Vec<Vec<f32>>,
}

impl Item {
    fn parse(text: &str) -> Self {
        match text.rsplit_once(" = ") {
            Some((ty, shards)) => Self { ty: ty.to_owned(), shards: shards.split('|').map(values).collect() },
            None => Self { ty: text.to_owned(), shards: Vec::new() },
        }
    }

    pub(super) fn is_tensor(&self) -> bool {
        !self.shards.is_empty()
    }
}

fn values(text: &str) -> Vec<f32> {
    let mut values = Vec::new();
    for word in text.split_whitespace() {
        let (value, count) = word.split_once('*').unwrap_or((word, "1"));
        values.extend(std::iter::repeat_n(value.parse::<f32>().expect(word), count.parse().expect(word)));
    }
    values
}

fn items(list: &str) -> Vec<Item> {
    list.split(';').map(str::trim).filter(|item| !item.is_empty()).map(Item::parse).collect()
}

impl Case {
    /// The cases of a file, in which a line that starts with `#` is a comment.
    pub(super) fn all_in(file: &str) -> Vec<Self> {
        file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(Self::parse).collect()
    }

    fn parse(line: &str) -> Self {
        let (op, outputs) = line.split_once(" =>").expect(line);
        let (head, rest) = op.split_once('(').expect(line);
        let (mesh, name) = head.split_once(' ').unwrap_or(("1x1", head));
        let (operands, attributes) = rest.split_once(')').expect(line);
        Self {
            mesh: mesh.to_owned(),
            name: name.to_owned(),
            operands: items(operands),
            attributes: attributes.trim().to_owned(),
            outputs: items(outputs),
        }
    }

    /// A function in the shorthand that takes the operands, and returns the outputs that are tensors.
    pub(super) fn program(&self, dialect: &str) -> String {
        let spelled = |item: &Item| match item.ty.as_str() {
            "semaphore" => "!ttnn.global_semaphore".to_owned(),
            // The shorthand would add a layout, which TTIR has no use for.
            ty if dialect == "ttir" && !ty.contains('<') => format!("tensor<{ty}>"),
            ty => ty.to_owned(),
        };
        let operands: Vec<_> = (0..self.operands.len()).map(|index| format!("%x{index}")).collect();
        let parameters: Vec<_> =
            operands.iter().zip(&self.operands).map(|(name, item)| format!("{name}: {}", spelled(item))).collect();
        let mut results = Vec::new();
        let mut result_types = Vec::new();
        let mut returned = Vec::new();
        for (index, output) in self.outputs.iter().enumerate() {
            if let Some(operand) = output.ty.strip_prefix('%') {
                returned.push(format!("%x{operand}"));
                continue;
            }
            results.push(format!("%y{index}"));
            result_types.push(spelled(output));
            if output.is_tensor() {
                returned.push(format!("%y{index}"));
            }
        }

        let mut text = format!("func main({})\n", parameters.join(", "));
        if !results.is_empty() {
            write!(text, "{} = ", results.join(", ")).unwrap();
        }
        let Self { name, attributes, .. } = self;
        writeln!(text, "{dialect}.{name}({}) {attributes} : {}", operands.join(", "), result_types.join(", ")).unwrap();
        text + "return " + &returned.join(", ")
    }
}
