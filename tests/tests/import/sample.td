// A dialect with one of each thing that an import has to deal with.

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Lab_Dialect : Dialect {
  let name = "lab";
  let cppNamespace = "::mlir::lab";
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let hasConstantMaterializer = 1;
}

def Lab_Speed : I32EnumAttr<"Speed", "How fast it goes",
    [I32EnumAttrCase<"slow", 0>, I32EnumAttrCase<"VERY_FAST", 5, "very fast">, I32EnumAttrCase<"Self", 6, "self">]> {
  let cppNamespace = "::mlir::lab";
}

def Lab_Care : I32BitEnum<"Care", "Precautions",
    [I32BitEnumCaseNone<"none">, I32BitEnumCaseBit<"gloves", 0>, I32BitEnumCaseBit<"mask", 1>]> {
  let cppNamespace = "::mlir::lab";
  let separator = ", ";
}

def Lab_CareAttr : EnumAttr<Lab_Dialect, Lab_Care, "care"> { let assemblyFormat = "`<` $value `>`"; }

def Lab_LabelAttr : AttrDef<Lab_Dialect, "Label"> {
  let mnemonic = "label";
  let parameters = (ins StringRefParameter<"What it says">:$text, DefaultValuedParameter<"unsigned", "12">:$fontSize,
                        OptionalParameter<"CareAttr">:$care, OptionalArrayRefParameter<"int64_t">:$type);
  let assemblyFormat = "`<` $text `,` $fontSize (`care` $care^)? (`[` $type^ `]`)? `>`";
}

def Lab_DoseAttr : AttrDef<Lab_Dialect, "Dose", [TypedAttrInterface]> {
  let mnemonic = "dose";
  let parameters = (ins "int64_t":$amount, AttributeSelfTypeParameter<"">:$type);
  let assemblyFormat = "`<` $amount `>`";
}

def Lab_Token : TypeDef<Lab_Dialect, "Token"> { let mnemonic = "token"; }

def Lab_Option : TypeDef<Lab_Dialect, "Option"> {
  let mnemonic = "option";
  let parameters = (ins "::mlir::Type":$content, "::llvm::APInt":$tag);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

class Lab_Op<string name, list<Trait> traits = []> : Op<Lab_Dialect, name, traits>;

def Lab_MixOp : Lab_Op<"mix", [Pure, Commutative, SameOperandsAndResultType]> {
  let summary = "Mixes \"two\" samples */ <script>alert(1)</script>\n] pub struct Injected;";
  let description = [{
    Blocks of code are no doctests:

    ```
    compile_error!("fenced");
    ```

        compile_error!("indented");

    > ```rust
    > compile_error!("quoted");

    See [the manual](https://example.org/lab), [`Missing`] and `tensor<[4]>`.
  }];
  let arguments = (ins Arg<FloatLike, "The first">:$lhs, FloatLike:$rhs,
                       DefaultValuedAttr<Lab_CareAttr, "::mlir::lab::Care::none">:$care);
  let results = (outs FloatLike);
  let assemblyFormat = [{ $lhs `,` $rhs (`care` `` $care^)?
                          attr-dict `:` type($lhs) }];
  let hasFolder = 1;
}

def Lab_ProbeOp : Lab_Op<"probe", [TypesMatchWith<"element", "rack", "value",
                                                  "::llvm::cast<::mlir::MemRefType>($_self).getElementType()">]> {
  let arguments = (ins Arg<MemRefRankOf<[F32, I32], [1]>, "", [MemRead]>:$rack, Index:$position, Lab_Speed:$speed);
  let results = (outs AnyType:$value);
  let assemblyFormat = "$speed $rack `[` $position `]` attr-dict `:` type($rack)";
}

def Lab_RunOp : Lab_Op<"run", [RecursiveMemoryEffects, SingleBlockImplicitTerminator<"DoneOp">]> {
  let arguments = (ins Optional<Lab_Token>:$after);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "(`after` $after^)? $body attr-dict";
}

def Lab_DoneOp : Lab_Op<"done", [Pure, Terminator, ReturnLike, HasParent<"RunOp">]>;

def Lab_BatchOp : Lab_Op<"batch"> {
  let arguments = (ins VariadicOfVariadic<AnyType, "group_sizes">:$groups, DenseI32ArrayAttr:$group_sizes,
                       I64Prop:$count, DefaultValuedProp<EnumProp<Lab_Speed>, "Speed::slow">:$speed, UnitProp:$urgent);
}

def Lab_VecOp : Lab_Op<"odd.names"> {
  let arguments = (ins Lab_Option:$self, ConfinedAttr<I32Attr, [IntPositive]>:$build,
                       DefaultValuedStrAttr<StrAttr, "a \\\"b\\\"">:$type,
                       DefaultValuedAttr<F32Attr, "1e-05f">:$someValue,
                       DefaultValuedAttr<I64ArrayAttr, "{1, 2}">:$steps,
                       DefaultValuedAttr<I64Attr, "computeIt()">:$computed,
                       OptionalAttr<AnyAttrOf<[I32Attr, Lab_LabelAttr]>>:$either);
  let assemblyFormat = "custom<Odd>($self, type($self)) attr-dict";
  let hasVerifier = 1;
}
