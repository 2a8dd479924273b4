//! Interned op names.

use crate::id::id;
use crate::{Context, OpInfo};

id! {
    /// The name of an op, such as `ttnn.add`, with the definition that it is bound to.
    OperationName
}

pub(crate) struct NameData {
    text: Box<str>,
    info: Option<&'static OpInfo>,
}

impl OperationName {
    /// The op that `ctx` knows by this name, or else an unregistered one.
    pub fn get(ctx: &Context, name: &str) -> Self {
        Self::intern(ctx, name, ctx.op_info(name))
    }

    pub(crate) fn of(ctx: &Context, info: &'static OpInfo) -> Self {
        Self::intern(ctx, info.name, Some(info))
    }

    fn intern(ctx: &Context, name: &str, info: Option<&'static OpInfo>) -> Self {
        let same = |name: &&str, stored: &NameData| stored.info == info && *stored.text == **name;
        Self::from_index(ctx.op_names.intern_by(name, same, |name| NameData { text: name.into(), info }))
    }

    /// The whole name.
    pub fn as_str(self, ctx: &Context) -> &str {
        &ctx.op_names.get(self).text
    }

    /// What comes before the first dot.
    pub fn dialect(self, ctx: &Context) -> &str {
        let name = self.as_str(ctx);
        name.split_once('.').map_or(name, |(dialect, _)| dialect)
    }

    /// The op's definition, unless it is unregistered.
    #[inline]
    pub fn info(self, ctx: &Context) -> Option<&'static OpInfo> {
        ctx.op_names.get(self).info
    }
}
