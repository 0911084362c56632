//===- HloGpuBase.td - The dialect, its types and base ops -*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_DIALECT_HLOGPUBASE_TD
#define HLOGPU_DIALECT_HLOGPUBASE_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def HloGpu_Dialect : Dialect {
  let name = "hlogpu";
  let cppNamespace = "::mlir::hlogpu";
  let summary = "Tensor programs, modelled on XLA's HLO";
  let description = [{
    Ops work on builtin tensors of static shape, whose elements are in logical,
    row-major order. There are no layouts and no tuples. Signless integers are
    signed, `i1` is HLO's `pred`, and `tensor<0xi1>` stands for a token. An
    element of 2 or 4 bits lies in the low bits of a byte of its own.

    A program is a module with one public `func.func`, its entry. The order of
    a block is its schedule. Regions are isolated from above, and those that
    combine or compare elements work on tensors of rank 0.

    | Attribute | On | Meaning |
    |---|---|---|
    | `hlogpu.replica_count` | the module | How many replicas run the program; 1 if absent |
    | `hlogpu.num_partitions` | the module | How many partitions each replica has; 1 if absent |
    | `hlogpu.chip` | the module, or a function | The GPU to compile for, such as `"sm_80"`; `"sm_90"` if absent |
    | `hlogpu.alias` | an entry argument | Donates it to the result with this number, which has the same size |
    | `hlogpu.donated` | an entry argument | Donates it to no particular result |
    | `hlogpu.buffers` | an op | The buffer of each result. The op then has memory effects, so no pass merges or moves it |
    | `hlogpu.arena_bytes` | a function | The size of the arena, once buffers are assigned |
  }];
  let dependentDialects = ["::mlir::func::FuncDialect"];
  let discardableAttrs = (ins
    "::mlir::IntegerAttr":$replica_count,
    "::mlir::IntegerAttr":$num_partitions,
    "::mlir::StringAttr":$chip,
    "::mlir::IntegerAttr":$alias,
    "::mlir::UnitAttr":$donated,
    "::mlir::ArrayAttr":$buffers,
    "::mlir::IntegerAttr":$arena_bytes
  );
  let hasCanonicalizer = 1;
  let hasConstantMaterializer = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let useDefaultAttributePrinterParser = 1;
  let extraClassDeclaration = [{
    void registerAttributes();
  }];
}

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

// A tensor whose elements are of one of `kinds`, which name `ElementKind`s.
class HloGpu_TensorOf<list<string> kinds, string elements> : Type<
    CPred<"::mlir::hlogpu::isTensorOf($_self, " #
          !interleave(!foreach(kind, kinds,
                               "::mlir::hlogpu::ElementKind::" # kind), " | ") #
          ")">,
    "static tensor of " # elements # " values", "::mlir::RankedTensorType">;

def HloGpu_Tensor : HloGpu_TensorOf<["Pred", "Integer", "Float", "Complex"],
                                    "pred, integer, float or complex">;
def HloGpu_PredTensor : HloGpu_TensorOf<["Pred"], "pred">;
def HloGpu_IntTensor : HloGpu_TensorOf<["Integer"], "integer">;
def HloGpu_BitsTensor : HloGpu_TensorOf<["Pred", "Integer"], "pred or integer">;
def HloGpu_FloatTensor : HloGpu_TensorOf<["Float"], "float">;
def HloGpu_ComplexTensor : HloGpu_TensorOf<["Complex"], "complex">;
def HloGpu_InexactTensor
    : HloGpu_TensorOf<["Float", "Complex"], "float or complex">;
def HloGpu_NumberTensor : HloGpu_TensorOf<["Integer", "Float", "Complex"],
                                          "integer, float or complex">;
def HloGpu_RealTensor : HloGpu_TensorOf<["Integer", "Float"],
                                        "integer or float">;
def HloGpu_OrderedTensor : HloGpu_TensorOf<["Pred", "Integer", "Float"],
                                           "pred, integer or float">;

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

class HloGpu_Op<string mnemonic, list<Trait> traits = []>
    : Op<HloGpu_Dialect, mnemonic, traits>;

// A list of dimensions that the printed form leaves out when it is empty.
def HloGpu_OptionalDims : DefaultValuedOptionalAttr<DenseI64ArrayAttr, "{}">;

// A property that bytecode holds from `version` of the dialect on. It has its
// default value in older bytecode.
class HloGpu_Since<int version, Property property, string default,
                   string storageDefault = "">
    : DefaultValuedProp<property, default, storageDefault> {
  let readFromMlirBytecode =
      "if (::mlir::hlogpu::getBytecodeVersion($_reader) >= " # version # ") {" #
      baseProperty.readFromMlirBytecode # "}";
}

class HloGpu_ListSince<int version>
    : HloGpu_Since<version, IntArrayProp<I64Prop>, "::llvm::ArrayRef<int64_t>{}",
                   "::llvm::SmallVector<int64_t>{}">;

// A size or a position, with signed accessors.
def HloGpu_I64 : TypedSignlessIntegerAttrBase<I64, "int64_t", "64-bit integer"> {
  let convertFromStorage = "$_self.getInt()";
}

#endif // HLOGPU_DIALECT_HLOGPUBASE_TD
