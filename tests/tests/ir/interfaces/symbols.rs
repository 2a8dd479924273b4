//! Uses of symbols, renaming and insertion.

use ttnn_ir::{IrMapping, SymbolTables, SymbolUsers, Visibility};

use super::*;

const NESTED: &str = r#"
    func.func private @f()
    module @inner attributes {x.beside = @f2} {
      func.func nested @f()
      "t.inside"() {direct = @f} : () -> ()
    }
    func.func private @f2()
    "t.outside"() {deep = [{a = #flow.link<[@inner::@f, @f]>}], gone = @nothing} : () -> ()"#;

fn symbol(ctx: &Context, module: Operation, reference: &str) -> Operation {
    let reference = ttnn_ir::text::parse_attribute(ctx, reference).unwrap();
    SymbolTables::new().lookup(ctx, module, reference).unwrap()
}

#[test]
fn uses_are_found_at_any_depth_and_through_tables() {
    let (ctx, module) = read(NESTED);
    let uses = |reference| -> Vec<String> {
        let uses = symbol(&ctx, module, reference).symbol_uses(&ctx, module);
        let describe = |used: &ttnn_ir::SymbolUse| {
            format!("{} {}", used.user.name(&ctx), Attribute::from(used.reference).display(&ctx))
        };
        uses.iter().map(describe).collect()
    };
    assert_eq!(uses("@f"), ["t.outside @f"]);
    assert_eq!(uses("@inner::@f"), ["t.inside @f", "t.outside @inner::@f"]);
    assert_eq!(uses("@inner"), ["t.outside @inner::@f"]);
    assert_eq!(uses("@f2"), ["builtin.module @f2"]);
    assert_eq!(find(&ctx, module, "t.outside").symbol_references(&ctx).len(), 3);
}

#[test]
fn renaming_rewrites_only_the_references_to_that_symbol() {
    let (mut ctx, module) = read(NESTED);
    let mut users = SymbolUsers::new(&ctx, module);
    for (reference, name) in [("@inner::@f", "g"), ("@inner", "other"), ("@f2", "h")] {
        let op = symbol(&ctx, module, reference);
        users.rename(&mut ctx, op, name).unwrap();
    }
    let renamed = NESTED.replace("@inner::@f", "@other::@g").replace("@inner", "@other").replace("@f2", "@h");
    let (expected_ctx, expected) =
        read(&renamed.replace("nested @f", "nested @g").replace("direct = @f", "direct = @g"));
    assert_eq!(module.display(&ctx).to_string(), expected.display(&expected_ctx).to_string());
}

#[test]
fn a_name_that_is_taken_is_refused() {
    let (mut ctx, module) = read(NESTED);
    let before = module.display(&ctx).to_string();
    let error = symbol(&ctx, module, "@f").rename_symbol(&mut ctx, "f2").unwrap_err();
    assert_eq!(error.message(), "'func.func' op cannot be renamed to 'f2', which is taken");
    assert_eq!(module.display(&ctx).to_string(), before);
}

#[test]
fn inserted_symbols_get_free_names() {
    let (mut ctx, module) = read("func.func private @f()\nfunc.func private @f_1()");
    let original = symbol(&ctx, module, "@f");
    let mut tables = SymbolTables::new();
    let mut insert_copy = |ctx: &mut Context| {
        let copy = original.duplicate(ctx, &mut IrMapping::new());
        tables.insert(ctx, module, copy).unwrap().value(ctx).to_owned()
    };
    assert_eq!([insert_copy(&mut ctx), insert_copy(&mut ctx)], ["f_0", "f_2"]);
    module.verify(&ctx).unwrap();

    assert!(original.is_discardable_symbol(&ctx));
    original.set_symbol_visibility(&mut ctx, Visibility::Public);
    assert!(!original.is_discardable_symbol(&ctx));
    tables.erase(&mut ctx, original);
    assert_eq!(tables.lookup_in(&ctx, module, "f"), None);
}
