//===- HloGpuAttrs.td - Attributes and enumerations --------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_DIALECT_HLOGPUATTRS_TD
#define HLOGPU_DIALECT_HLOGPUATTRS_TD

include "HloGpu/Dialect/HloGpuBase.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"

// `cases` holds pairs of a C++ name and a keyword.
class HloGpu_Enum<string name, string summary, list<list<string>> cases>
    : I32EnumAttr<name, summary,
                  !foreach(i, !range(cases),
                           I32EnumAttrCase<cases[i][0], i, cases[i][1]>)> {
  let cppNamespace = "::mlir::hlogpu";
}

def HloGpu_Direction : HloGpu_Enum<"Direction", "comparison direction",
  [["EQ", "eq"], ["NE", "ne"], ["LT", "lt"], ["LE", "le"], ["GT", "gt"],
   ["GE", "ge"]]>;

def HloGpu_Precision : HloGpu_Enum<"Precision", "precision of a product",
  [["Default", "default"], ["High", "high"], ["Highest", "highest"]]>;

def HloGpu_Activation : HloGpu_Enum<"Activation", "function of a product",
  [["None", "none"], ["Relu", "relu"], ["Gelu", "gelu"]]>;

def HloGpu_ConvKind : HloGpu_Enum<"ConvKind", "pass of a convolution",
  [["Forward", "forward"], ["InputGradient", "input_gradient"],
   ["FilterGradient", "filter_gradient"]]>;

def HloGpu_FftKind : HloGpu_Enum<"FftKind", "kind of Fourier transform",
  [["FFT", "fft"], ["IFFT", "ifft"], ["RFFT", "rfft"], ["IRFFT", "irfft"]]>;

def HloGpu_MatrixForm : HloGpu_Enum<"MatrixForm", "how a matrix is read",
  [["Plain", "plain"], ["Transposed", "transposed"], ["Adjoint", "adjoint"]]>;

def HloGpu_VectorSet : HloGpu_Enum<"VectorSet", "which vectors are computed",
  [["None", "none"], ["Thin", "thin"], ["Full", "full"]]>;

def HloGpu_LapackRoutine : HloGpu_Enum<"LapackRoutine", "LAPACK routine",
  [["Getrf", "getrf"], ["Geqrf", "geqrf"], ["Orgqr", "orgqr"],
   ["Syevd", "syevd"], ["Gesvd", "gesvd"], ["Gesvdj", "gesvdj"]]>;

def HloGpu_RngAlgorithm : HloGpu_Enum<"RngAlgorithm", "random bit generator",
  [["Default", "default"], ["ThreeFry", "three_fry"], ["Philox", "philox"]]>;

def HloGpu_Placement : HloGpu_Enum<"Placement", "place in the schedule",
  [["Any", "any"], ["Earliest", "earliest"], ["Latest", "latest"]]>;

def HloGpu_KernelFamily : HloGpu_Enum<"KernelFamily", "kernel family",
  [["Loop", "loop"], ["Transpose", "transpose"], ["Row", "row"],
   ["Column", "column"], ["Scatter", "scatter"], ["Sort", "sort"],
   ["Scan", "scan"], ["Product", "product"], ["Depthwise", "depthwise"],
   ["Solver", "solver"], ["Recurrence", "recurrence"],
   ["Histogram", "histogram"], ["CountingSort", "counting_sort"],
   ["TopK", "topk"]]>;

def HloGpu_MemorySpace : HloGpu_Enum<"MemorySpace", "allocation of a buffer",
  [["Parameter", "parameter"], ["Result", "result"], ["Constant", "constant"],
   ["Arena", "arena"]]>;

class HloGpu_Attr<string name, string keyword> : AttrDef<HloGpu_Dialect, name> {
  let mnemonic = keyword;
  let assemblyFormat = "`<` struct(params) `>`";
}

def HloGpu_List : OptionalArrayRefParameter<"int64_t"> {
  let parser = "::mlir::hlogpu::parseIntegerList($_parser)";
  let printer = "::mlir::hlogpu::printIntegerList($_printer, $_self)";
}

def HloGpu_WindowAttr : HloGpu_Attr<"Window", "window"> {
  let summary = "A window that slides over an array";
  let description = [{
    The array is dilated by `base_dilations` and then padded, or cropped by
    negative padding. The window is dilated by `window_dilations`. Each list
    has an entry for each dimension, or is left out for its neutral value.

    ```mlir
    #hlogpu.window<sizes = [3, 3], strides = [2, 2], high = [1, 1]>
    ```
  }];
  let parameters = (ins HloGpu_List:$sizes, HloGpu_List:$strides,
                        HloGpu_List:$low, HloGpu_List:$high,
                        HloGpu_List:$base_dilations,
                        HloGpu_List:$window_dilations);
  let builders = [
    AttrBuilder<(ins "::llvm::ArrayRef<WindowDimension>":$dimensions)>
  ];
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// Returns each dimension, with the neutral values filled in.
    ::llvm::SmallVector<WindowDimension> getDimensions() const;
  }];
}

def HloGpu_DotDimsAttr : HloGpu_Attr<"DotDims", "dot"> {
  let summary = "The batch and contracting dimensions of a dot";
  let parameters = (ins HloGpu_List:$lhs_batch, HloGpu_List:$lhs_contracting,
                        HloGpu_List:$rhs_batch, HloGpu_List:$rhs_contracting);
}

def HloGpu_ConvDimsAttr : HloGpu_Attr<"ConvDims", "conv"> {
  let summary = "The roles of a convolution's dimensions";
  let description = [{
    `input` and `output` list the batch dimension, the feature dimension and
    then the spatial ones. `kernel` lists the output features, the input
    features and then the spatial dimensions.
  }];
  let parameters = (ins HloGpu_List:$input, HloGpu_List:$kernel,
                        HloGpu_List:$output);
}

def HloGpu_SliceDimsAttr : HloGpu_Attr<"SliceDims", "slices"> {
  let summary = "How a gather or a scatter addresses slices of its operand";
  let description = [{
    | Field | HLO's gather | HLO's scatter |
    |---|---|---|
    | `window` | `offset_dims` | `update_window_dims` |
    | `collapsed` | `collapsed_slice_dims` | `inserted_window_dims` |
    | `indexed` | `start_index_map` | `scatter_dims_to_operand_dims` |
    | `operand_batch` | `operand_batching_dims` | `input_batching_dims` |
    | `indices_batch` | `start_indices_batching_dims` | `scatter_indices_batching_dims` |
    | `index_vector` | `index_vector_dim` | `index_vector_dim` |
  }];
  let parameters = (ins HloGpu_List:$window, HloGpu_List:$collapsed,
                        HloGpu_List:$indexed, HloGpu_List:$operand_batch,
                        HloGpu_List:$indices_batch, "int64_t":$index_vector);
}

def HloGpu_MatrixAttr : HloGpu_Attr<"Matrix", "matrix"> {
  let summary = "A batch of matrices within an array";
  let description = [{
    Element (b, i, j) is at the row-major position
    `offset + b * batch + i * row + j * column`. `row` or `column` is 1.
  }];
  let parameters = (ins DefaultValuedParameter<"int64_t", "0">:$offset,
                        DefaultValuedParameter<"int64_t", "0">:$batch,
                        "int64_t":$row, "int64_t":$column);
}

def HloGpu_TilingAttr : HloGpu_Attr<"Tiling", "tiling"> {
  let summary = "A fusion's kernel family and launch configuration";
  let description = [{
    | Field | Meaning |
    |---|---|
    | `threads` | Threads in a block |
    | `vector` | The vector width: adjacent elements per thread and access |
    | `width` | Threads along the minor dimension, in families with a 2-D block |
    | `unroll` | The unroll factor: vectors that a thread holds at once |

    In a solver kernel, `width` is the number of threads per matrix.

    A product (tensor-core) kernel is tiled by warps, in fragments of 16 rows or
    columns:

    | Field | Meaning |
    |---|---|
    | `vector` | Fragments along the columns of a warp's results |
    | `width` | Warps along those columns |
    | `unroll` | Fragments along the rows of a warp's results |
    | `depth` | The k-tile: terms of each sum per iteration of the main loop |
    | `stages` | Pipeline stages: k-tiles in shared memory at once |
    | `group` | Warps that multiply together: 1 with `mma.sync`, 4 with `wgmma` |

    A thread of a depthwise kernel has a tile of results along one row:

    | Field | Meaning |
    |---|---|
    | `vector` | Neighbouring features |
    | `unroll` | Neighbouring results along the row |
    | `depth` | Filter taps along the row per iteration |

    A recurrence kernel runs a whole loop, whose state it partitions into
    independent slices:

    | Field | Meaning |
    |---|---|
    | `width` | Threads per slice: 1, or a whole block |
    | `unroll` | Iterations whose loads are in flight together |
  }];
  let parameters = (ins EnumParameter<HloGpu_KernelFamily>:$family,
                        "int64_t":$threads, "int64_t":$vector,
                        DefaultValuedParameter<"int64_t", "1">:$width,
                        DefaultValuedParameter<"int64_t", "1">:$unroll,
                        DefaultValuedParameter<"int64_t", "1">:$depth,
                        DefaultValuedParameter<"int64_t", "1">:$stages,
                        DefaultValuedParameter<"int64_t", "1">:$group);
  let builders = [
    AttrBuilder<(ins "KernelFamily":$family, "int64_t":$threads,
                     "int64_t":$vector, "int64_t":$width, "int64_t":$unroll), [{
      return $_get($_ctxt, family, threads, vector, width, unroll, 1, 1, 1);
    }]>
  ];
  let assemblyFormat = [{
    `<` $family `,`
    struct($threads, $vector, $width, $unroll, $depth, $stages, $group) `>`
  }];
  let genVerifyDecl = 1;
}

def HloGpu_BufferAttr : HloGpu_Attr<"Buffer", "buffer"> {
  let summary = "Where a value is stored";
  let description = [{
    `position` is the number of the parameter, result or constant, or the offset
    in bytes within the arena. A temporary that reuses part of a result or of a
    donated parameter is `offset` bytes into it.

    ```mlir
    #hlogpu.buffer<arena 4096>
    #hlogpu.buffer<result 2 + 256>
    ```
  }];
  let parameters = (ins EnumParameter<HloGpu_MemorySpace>:$space,
                        "int64_t":$position,
                        DefaultValuedParameter<"int64_t", "0">:$offset);
  let builders = [
    AttrBuilder<(ins "MemorySpace":$space, "int64_t":$position), [{
      return $_get($_ctxt, space, position, 0);
    }]>
  ];
  let assemblyFormat = "`<` $space $position (`+` $offset^)? `>`";
  let extraClassDeclaration = [{
    /// Returns which parameter, result or constant this is; 0 in the arena.
    int64_t getIndex() const {
      return getSpace() == MemorySpace::Arena ? 0 : getPosition();
    }
    /// Returns the distance from the start of the allocation, in any space.
    int64_t getByteOffset() const {
      return getPosition() - getIndex() + getOffset();
    }
  }];
}

#endif // HLOGPU_DIALECT_HLOGPUATTRS_TD
