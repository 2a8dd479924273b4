//! `index` to `llvm`.

use ttnn_ir::rewrite::ConversionRewriter;

use super::arith::resize;
use super::division;
use super::emit::Emit;
use super::patterns::{Patterns, Site};
use crate::index::{self, CmpPredicate};
use crate::llvm::{self, ICmpPredicate, intr};

pub(super) fn add(patterns: &mut Patterns) {
    patterns.rename::<index::AddOp, llvm::AddOp>();
    patterns.rename::<index::SubOp, llvm::SubOp>();
    patterns.rename::<index::MulOp, llvm::MulOp>();
    patterns.rename::<index::DivSOp, llvm::SDivOp>();
    patterns.rename::<index::DivUOp, llvm::UDivOp>();
    patterns.rename::<index::RemSOp, llvm::SRemOp>();
    patterns.rename::<index::RemUOp, llvm::URemOp>();
    patterns.rename::<index::ShlOp, llvm::ShlOp>();
    patterns.rename::<index::ShrSOp, llvm::AShrOp>();
    patterns.rename::<index::ShrUOp, llvm::LShrOp>();
    patterns.rename::<index::AndOp, llvm::AndOp>();
    patterns.rename::<index::OrOp, llvm::OrOp>();
    patterns.rename::<index::XOrOp, llvm::XOrOp>();
    patterns.rename::<index::MaxSOp, intr::SMaxOp>();
    patterns.rename::<index::MinSOp, intr::SMinOp>();
    patterns.rename::<index::MaxUOp, intr::UMaxOp>();
    patterns.rename::<index::MinUOp, intr::UMinOp>();
    patterns.compute::<index::CeilDivSOp>(division::ceil_signed);
    patterns.compute::<index::CeilDivUOp>(division::ceil_unsigned);
    patterns.compute::<index::FloorDivSOp>(division::floor_signed);
    patterns.compute::<index::CastSOp>(resize::<llvm::SExtOp>);
    patterns.compute::<index::CastUOp>(resize::<llvm::ZExtOp>);
    patterns.compute::<index::SizeOfOp>(|b, _| b.index(64));
    patterns.rewrite(compare);
    patterns.rewrite(|op: index::ConstantOp, _, rewriter| {
        let number = op.value(rewriter.ctx());
        let value = rewriter.index(number);
        rewriter.replace(op, [value])
    });
    patterns.rewrite(|op: index::BoolConstantOp, site, rewriter| {
        let truth = op.value(rewriter.ctx());
        let value = rewriter.integer(site.types[0], truth.into());
        rewriter.replace(op, [value])
    });
}

fn compare(op: index::CmpOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let predicate = match op.predicate(rewriter.ctx()) {
        CmpPredicate::Eq => ICmpPredicate::Eq,
        CmpPredicate::Ne => ICmpPredicate::Ne,
        CmpPredicate::Slt => ICmpPredicate::Slt,
        CmpPredicate::Sle => ICmpPredicate::Sle,
        CmpPredicate::Sgt => ICmpPredicate::Sgt,
        CmpPredicate::Sge => ICmpPredicate::Sge,
        CmpPredicate::Ult => ICmpPredicate::Ult,
        CmpPredicate::Ule => ICmpPredicate::Ule,
        CmpPredicate::Ugt => ICmpPredicate::Ugt,
        CmpPredicate::Uge => ICmpPredicate::Uge,
    };
    let [lhs, rhs] = site.pair();
    let holds = rewriter.compare(predicate, lhs, rhs);
    rewriter.replace(op, [holds])
}
