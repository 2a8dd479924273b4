//! The section `{-# ... #-}`, which holds data apart from the IR.

use foldhash::HashSet;

use super::printer::Printer;
use crate::builtin::Resource;
use crate::builtin::resource::{Blob, ExternalValue};

impl Printer<'_> {
    /// Prints `dense_resource<name>`, and notes that the file needs its data.
    pub(super) fn resource(&mut self, resource: Resource) {
        let name = resource.name(self.ctx);
        self.resources.push(resource);
        self.angled("dense_resource", |printer| printer.keyword_or_string(name));
    }

    /// Prints the resources that were mentioned, and all that belong to tools.
    pub(super) fn file_metadata(&mut self) {
        let ctx = self.ctx;
        let mut seen = HashSet::default();
        let mentioned = self.resources.iter().filter(|&&resource| seen.insert(resource));
        let blobs: Vec<_> = mentioned.filter_map(|resource| Some((resource.name(ctx), resource.blob(ctx)?))).collect();
        let external = ctx.resources.external();
        if blobs.is_empty() && external.is_empty() {
            return;
        }
        self.write("\n{-#");
        if !blobs.is_empty() {
            self.braced(1, "dialect_resources", ["builtin"], |printer, dialect| {
                printer.braced(2, dialect, &blobs, |printer, (name, blob)| {
                    printer.key(3, name);
                    printer.blob(blob);
                });
            });
        }
        if !external.is_empty() {
            self.write(if blobs.is_empty() { "" } else { "," });
            self.braced(1, "external_resources", external.chunk_by(|a, b| a.group == b.group), |printer, group| {
                printer.braced(2, &group[0].group, group, |printer, entry| {
                    printer.key(3, &entry.key);
                    match &entry.value {
                        ExternalValue::Blob(blob) => printer.blob(blob),
                        ExternalValue::Bool(value) => write!(printer, "{value}"),
                        ExternalValue::String(text) => printer.string(text),
                    }
                });
            });
        }
        self.write("\n#-}\n");
    }

    fn key(&mut self, level: usize, key: &str) {
        write!(self, "\n{:indent$}", "", indent = 2 * level);
        self.keyword_or_string(key);
        self.write(": ");
    }

    fn braced<T>(&mut self, level: usize, key: &str, items: impl IntoIterator<Item = T>, print: impl Fn(&mut Self, T)) {
        self.key(level, key);
        for (index, item) in items.into_iter().enumerate() {
            self.write(if index == 0 { "{" } else { "," });
            print(self, item);
        }
        write!(self, "\n{:indent$}}}", "", indent = 2 * level);
    }

    fn blob(&mut self, blob: &Blob) {
        self.hex_string(&[&blob.alignment.to_le_bytes(), &blob.data]);
    }
}
