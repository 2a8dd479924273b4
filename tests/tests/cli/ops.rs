//! `ttnn ops`

use super::ttnn;

#[test]
fn lists_each_op_on_a_line() {
    let listing = ttnn("ops ttnn", "");
    let line = |name: &str| listing.output().lines().find(|line| line.starts_with(name)).unwrap();
    assert!(line("ttnn.add ").ends_with("(lhs, rhs) -> result"), "{}", line("ttnn.add "));
    assert!(line("ttnn.generic ").contains("no kernel"));
    assert!(listing.output().lines().all(|line| line.starts_with("ttnn.")));
}

#[test]
fn describes_one_op() {
    let page = ttnn("ops all_reduce --revision 2025", "");
    assert!(page.output().contains("num_links?") && page.output().contains("by default 1 : si32"), "{page:#?}");
    ttnn("ops matmull", "").assert_fails(1, "did you mean 'matmul'?");
}

#[test]
fn an_export_covers_other_dialects_only_by_name() {
    let dialects = |arguments| -> Vec<String> {
        let page = ttnn(arguments, "");
        page.output().lines().filter_map(|line| line.strip_prefix("# The ")).map(str::to_owned).collect()
    };
    assert_eq!(dialects("export markdown"), ["`ttcore` dialect", "`ttnn` dialect"]);
    assert_eq!(dialects("export markdown memref"), ["`memref` dialect"]);
}

#[test]
fn ops_whose_handles_share_a_name_get_two_records() {
    let tablegen = ttnn("export tablegen llvm", "");
    assert!(tablegen.output().contains(r#"def Llvm_TruncOp : Op<Llvm_Dialect, "trunc""#));
    assert!(tablegen.output().contains(r#"def Llvm_IntrTruncOp : Op<Llvm_Dialect, "intr.trunc""#));
}
