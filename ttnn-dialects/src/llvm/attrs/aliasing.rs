//! What tells an optimizer that two accesses touch different memory.

use ttnn_ir::builtin::{ArrayAttr, DistinctAttr, StringAttr};
use ttnn_ir::prelude::*;

use super::all_are;

/// A set of accesses that a loop annotation can name.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.access_group", alias = "access_group", format = "`<` struct(params) `>`")]
pub struct AccessGroup {
    /// What tells it from other groups.
    pub id: DistinctAttr,
}

/// A family of [`AliasScope`]s.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.alias_scope_domain", alias = "alias_scope_domain", format = "`<` struct(params) `>`")]
pub struct AliasScopeDomain {
    /// A distinct attribute or a string, which tells it from other domains.
    pub id: Attribute,
    /// A note for people.
    pub description: Option<StringAttr>,
}

/// A set of accesses that others can be declared not to alias.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.alias_scope", alias = "alias_scope", verify, format = "`<` struct(params) `>`")]
pub struct AliasScope {
    /// A distinct attribute or a string, which tells it from other scopes.
    pub id: Attribute,
    /// Its family.
    pub domain: AliasScopeDomainAttr,
    /// A note for people.
    pub description: Option<StringAttr>,
}

impl Verify for AliasScopeAttr {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let id = self.value(ctx).id;
        ensure!(
            id.is::<StringAttr>(ctx) || id.is::<DistinctAttr>(ctx),
            "`id` must be a string or a distinct attribute"
        );
        Ok(())
    }
}

/// The root of a language's tree of types, for type-based alias analysis.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.tbaa_root", alias = "tbaa_root", format = "(`<` struct(params)^ `>`)?")]
pub struct TbaaRoot {
    /// Its name.
    pub id: Option<StringAttr>,
}

/// A member of a [`TbaaTypeDescriptor`], or the parent of a scalar type.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.tbaa_member", format = "`<` params `>`")]
pub struct TbaaMember {
    /// Its type.
    #[ttnn_attr(name = "typeDesc")]
    pub type_desc: TbaaNodeAttr,
    /// Where it starts, in bytes.
    pub offset: i64,
}

/// A source-level type, for type-based alias analysis.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.tbaa_type_desc", alias = "tbaa_type_desc")]
#[ttnn_attr(format = "`<` `id` `=` $id `,` `members` `=` `{` $members `}` `>`")]
pub struct TbaaTypeDescriptor {
    /// Its name.
    pub id: String,
    /// What it holds.
    pub members: Vec<TbaaMemberAttr>,
}

/// The source-level type of an access.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.tbaa_tag", alias = "tbaa_tag", format = "`<` struct(params) `>`")]
pub struct TbaaTag {
    /// The type of the whole object.
    pub base_type: TbaaTypeDescriptorAttr,
    /// The type of the part that is accessed.
    pub access_type: TbaaTypeDescriptorAttr,
    /// Where that part starts, in bytes.
    pub offset: i64,
    /// Whether the memory never changes.
    #[ttnn_attr(default)]
    pub constant: bool,
}

/// A label that relaxes the memory model between accesses whose labels disagree.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.mmra_tag", alias = "mmra_tag", format = "`<` $prefix `` `:` `` $suffix `>`")]
pub struct MmraTag {
    /// The kind of label.
    pub prefix: String,
    /// Its value.
    pub suffix: String,
}

attr_constraint! {
    /// A node of a tree of source-level types.
    pub struct TbaaNodeAttr(Attribute): "a TBAA root or type descriptor" =
        |ctx, node| node.is::<TbaaRootAttr>(ctx) || node.is::<TbaaTypeDescriptorAttr>(ctx)
}

attr_constraint! {
    /// An array of [`AccessGroup`]s.
    pub struct AccessGroupsAttr(ArrayAttr): "an array of access groups" = all_are::<AccessGroupAttr>
}

attr_constraint! {
    /// An array of [`AliasScope`]s.
    pub struct AliasScopesAttr(ArrayAttr): "an array of alias scopes" = all_are::<AliasScopeAttr>
}

attr_constraint! {
    /// An array of [`TbaaTag`]s.
    pub struct TbaaTagsAttr(ArrayAttr): "an array of TBAA tags" = all_are::<TbaaTagAttr>
}
