// The hooks of the exported test dialects, and a tool that reads a file and prints it.

#include "dialects.cpp"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;

void my_toy::MyToyDialect::initialize() { addOperations<GreetOp>(); }
LogicalResult my_toy::GreetOp::verify() { return success(); }
MutableOperandRange my_toy::GreetOp::getDpsInitsMutable() { return MutableOperandRange(*this, 0, 0); }

void d::DDialect::initialize() {
  addAttributes<ColorAttr, MathAttr, RecordAttr, ListAttr, GroupsAttr, SpanAttr, TreeAttr, BoundAttr>();
  addTypes<TokenType, ArrayType, TwoType>();
}

LogicalResult d::SpanAttr::verify(function_ref<InFlightDiagnostic()>, int32_t, int32_t, std::optional<uint32_t>) {
  return success();
}

template <typename T>
ParseResult d::SpanAttr::parseEnd(AsmParser &parser, const int32_t &start, int32_t &end, const T &unit) {
  bool failed = parser.parsePlus() || parser.parseInteger(end);
  end = start + unit * end;
  return failure(failed);
}

template <typename T> void d::SpanAttr::printEnd(AsmPrinter &printer, int32_t start, int32_t end, T unit) {
  printer << "+" << (end - start) / unit;
}

OptionalParseResult d::SpanAttr::parseStep(AsmParser &parser, std::optional<uint32_t> &step) {
  if (parser.parseOptionalKeyword("s"))
    return std::nullopt;
  return parser.parseInteger(step.emplace());
}

void d::SpanAttr::printStep(AsmPrinter &printer, std::optional<uint32_t> step) { printer << "s " << *step; }

Attribute d::BoundAttr::parse(AsmParser &parser, Type) { return {}; }
void d::BoundAttr::print(AsmPrinter &) const {}

void t::TDialect::initialize() {
  addOperations<ConstantOp, AddOp, CmpOp, LoadOp, UnpackOp, PackOp, GlobalOp, BranchOp, WhenOp, ListedOp>();
  addAttributes<OverflowAttr>();
  addTypes<PtrType>();
}

Type t::LoadOp::deriveResultType(Type pointer) { return cast<PtrType>(pointer).getPointee(); }

LogicalResult t::UnpackOp::inferReturnTypes(MLIRContext *, std::optional<Location>, ValueRange operands, DictionaryAttr,
                                            OpaqueProperties, RegionRange, SmallVectorImpl<Type> &types) {
  llvm::append_range(types, cast<TupleType>(operands[0].getType()).getTypes());
  return success();
}

ParseResult t::PackOp::parsePacked(OpAsmParser &parser, SmallVectorImpl<Type> &types, Type &tuple) {
  bool failed = parser.parseLParen() || parser.parseTypeList(types) || parser.parseRParen();
  tuple = TupleType::get(parser.getContext(), types);
  return failure(failed);
}

void t::PackOp::printPacked(OpAsmPrinter &printer, PackOp, TypeRange types, Type) { printer << "(" << types << ")"; }

int main(int count, char **arguments) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  context.loadDialect<my_toy::MyToyDialect, d::DDialect, t::TDialect>();
  auto module = parseSourceFile<ModuleOp>(arguments[1], &context);
  if (!module)
    return 1;
  module->print(llvm::outs(), OpPrintingFlags().printGenericOpForm(count > 2));
}
