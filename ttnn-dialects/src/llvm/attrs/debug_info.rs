//! Debug information. It is kept as it was written, and neither understood nor verified.

use ttnn_ir::nested::Parts;
use ttnn_ir::prelude::*;
use ttnn_ir::text::{Parser, Printer};
use ttnn_ir::{DefSyntax, Parameter};

/// The text after the name of a node of debug information, cut where it holds another attribute.
#[derive(Clone, Default, PartialEq, Eq, Hash, Debug)]
pub struct DebugText(Vec<Piece>);

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
enum Piece {
    Text(String),
    Attribute(Attribute),
}

impl DebugText {
    /// `<>`
    pub(in crate::llvm) fn empty_brackets() -> Self {
        Self(vec![Piece::Text("<>".to_owned())])
    }

    fn push_text(&mut self, text: &str) {
        match self.0.last_mut() {
            Some(Piece::Text(last)) => last.push_str(text),
            _ => self.0.push(Piece::Text(text.to_owned())),
        }
    }
}

impl Parameter for DebugText {
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
        let mut text = Self::default();
        if !parser.eat("<") {
            return Ok(text);
        }
        text.push_text("<");
        let mut open = 1usize;
        while open > 0 {
            if parser.follows_space() {
                text.push_text(" ");
            }
            if matches!(parser.peek(), Some(b'#' | b'!')) || parser.at("distinct") {
                text.0.push(Piece::Attribute(parser.attribute()?));
                continue;
            }
            let Some(token) = parser.token() else { return Err(parser.expected("'>'")) };
            match token {
                "<" => open += 1,
                ">" => open -= 1,
                _ => {}
            }
            text.push_text(token);
        }
        Ok(text)
    }

    fn print(&self, printer: &mut Printer<'_>) {
        for piece in &self.0 {
            match piece {
                Piece::Text(text) => printer.write(text),
                Piece::Attribute(attr) => printer.attribute(*attr),
            }
        }
    }

    fn visit_parts(&mut self, parts: &mut Parts<'_>) {
        for piece in &mut self.0 {
            if let Piece::Attribute(attr) = piece {
                parts.attribute(attr);
            }
        }
    }
}

/// Declares the nodes, each with its handle, its name and any alias.
macro_rules! nodes {
    ($($node:ident $handle:ident $name:tt $(as $alias:tt)?;)*) => {$(
        #[doc = concat!("The debug information `#", $name, "`.")]
        #[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
        #[ttnn_attr(name = $name, class = $handle, custom_format $(, alias = $alias)?)]
        pub struct $node(pub DebugText);

        impl DefSyntax for $node {
            fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
                DebugText::parse(parser).map(Self)
            }

            fn print(&self, printer: &mut Printer<'_>) {
                self.0.print(printer);
            }
        }
    )*};
}

nodes! {
    DiExpressionElem DiExpressionElemAttr "llvm.di_expression_elem";
    DiExpression DiExpressionAttr "llvm.di_expression";
    DiNullType DiNullTypeAttr "llvm.di_null_type" as "di_null_type";
    DiBasicType DiBasicTypeAttr "llvm.di_basic_type" as "di_basic_type";
    DiCompileUnit DiCompileUnitAttr "llvm.di_compile_unit" as "di_compile_unit";
    DiCompositeType DiCompositeTypeAttr "llvm.di_composite_type" as "di_composite_type";
    DiDerivedType DiDerivedTypeAttr "llvm.di_derived_type" as "di_derived_type";
    DiFile DiFileAttr "llvm.di_file" as "di_file";
    DiGlobalVariableExpression DiGlobalVariableExpressionAttr "llvm.di_global_variable_expression" as "di_global_variable_expression";
    DiGlobalVariable DiGlobalVariableAttr "llvm.di_global_variable" as "di_global_variable";
    DiLexicalBlock DiLexicalBlockAttr "llvm.di_lexical_block" as "di_lexical_block";
    DiLexicalBlockFile DiLexicalBlockFileAttr "llvm.di_lexical_block_file" as "di_lexical_block_file";
    DiLocalVariable DiLocalVariableAttr "llvm.di_local_variable" as "di_local_variable";
    DiSubprogram DiSubprogramAttr "llvm.di_subprogram" as "di_subprogram";
    DiModule DiModuleAttr "llvm.di_module" as "di_module";
    DiNamespace DiNamespaceAttr "llvm.di_namespace" as "di_namespace";
    DiImportedEntity DiImportedEntityAttr "llvm.di_imported_entity" as "di_imported_entity";
    DiAnnotation DiAnnotationAttr "llvm.di_annotation";
    DiSubrange DiSubrangeAttr "llvm.di_subrange";
    DiCommonBlock DiCommonBlockAttr "llvm.di_common_block" as "di_common_block";
    DiGenericSubrange DiGenericSubrangeAttr "llvm.di_generic_subrange";
    DiSubroutineType DiSubroutineTypeAttr "llvm.di_subroutine_type" as "di_subroutine_type";
    DiLabel DiLabelAttr "llvm.di_label" as "di_label";
    DiStringType DiStringTypeAttr "llvm.di_string_type" as "di_string_type";
}
