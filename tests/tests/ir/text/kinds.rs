//! What a caller can tell of a diagnostic without reading its message.

use std::error::Error;
use std::io;

use ttnn_ir::bytecode::{self, ReadOptions, WriteOptions};
use ttnn_ir::text::{self, ParseOptions};
use ttnn_ir::{Context, Diagnostic, ErrorKind, SourceLines};

use super::open_context;

#[test]
fn each_fault_of_text_has_its_kind() {
    let deep = format!("module attributes {{a.b = {}}} {{}}", "[".repeat(300));
    for (source, kind) in [
        ("module {", ErrorKind::Syntax),
        ("ttir.add", ErrorKind::UnregisteredDialect("ttir".into())),
        ("\"ttir.add\"() : () -> ()", ErrorKind::UnregisteredDialect("ttir".into())),
        ("func.func private @f(!ttir.x)", ErrorKind::UnregisteredDialect("ttir".into())),
        ("func.nothing", ErrorKind::Undefined("func.nothing".into())),
        ("func.func private @f(!quant.nothing)", ErrorKind::Undefined("quant.nothing".into())),
        ("func.func @f()", ErrorKind::Invalid),
        (&deep, ErrorKind::Limit),
    ] {
        let error = text::parse(&mut Context::new(), source, &ParseOptions::new("t.mlir")).unwrap_err();
        assert_eq!(*error.kind(), kind, "{error}");
    }
}

#[test]
fn each_fault_of_bytecode_has_its_kind() {
    let mut ctx = open_context();
    let module = text::parse(&mut ctx, "\"ttir.add\"() : () -> ()", &ParseOptions::new("t.mlir")).unwrap().module;
    let bytes = bytecode::write(&ctx, module, &WriteOptions::new()).unwrap();
    let kind = |bytes| bytecode::read(&mut Context::new(), bytes, &ReadOptions::new("t")).unwrap_err().kind().clone();
    assert_eq!(kind(&bytes), ErrorKind::UnregisteredDialect("ttir".into()));
    assert_eq!(kind(&bytes[..20]), ErrorKind::Bytecode);
}

#[test]
fn a_cause_is_kept() {
    let error = Diagnostic::io("cannot open it", io::ErrorKind::NotFound.into()).prefixed("first");
    assert_eq!(error.message(), "first: cannot open it: entity not found");
    assert_eq!(*error.kind(), ErrorKind::Io);
    assert!(error.source().is_some());
    let outer = Diagnostic::error("it failed").caused_by(error);
    assert_eq!(outer.cause::<io::Error>().map(io::Error::kind), Some(io::ErrorKind::NotFound));
}

#[test]
fn lines_that_are_found_once_serve_every_diagnostic() {
    let source = b"one\r\ntwo three\nfour";
    let lines = SourceLines::new(source);
    let shown = |line, column| Diagnostic::error("x").at_position("f", line, column).with_lines("f", source, &lines);
    assert_eq!(shown(1, 2).to_string(), "f:1:2: error: x\none\n ^");
    assert_eq!(shown(2, 5).to_string(), "f:2:5: error: x\ntwo three\n    ^");
    assert_eq!(shown(3, 9).to_string(), "f:3:9: error: x\nfour\n    ^");
    assert_eq!(shown(4, 1).to_string(), "f:4:1: error: x");
}
