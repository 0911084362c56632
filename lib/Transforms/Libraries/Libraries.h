//===- Libraries.h - The parts of hlogpu-use-libraries ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_LIBRARIES_LIBRARIES_H
#define HLOGPU_LIB_TRANSFORMS_LIBRARIES_LIBRARIES_H

#include "DotShape.h"
#include "HloGpu/Transforms/Libraries/Passes.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/Remarks.h"

namespace mlir::hlogpu {

class ArrayBuilder;
struct Chip;
struct Layer;

inline remark::RemarkOpts getLibraryRemarkOptions(StringRef name) {
  return remark::RemarkOpts::name(name).category("hlogpu-use-libraries");
}

/// The element types of a call of the library.
struct MatmulTypes {
  Type operands;
  Type result;
};

/// Returns the types in which the library computes the dot or the convolution
/// `op` as it is specified, if it can.
std::optional<MatmulTypes> getMatmulTypes(Operation *op);

/// Returns whether the dot or convolution `product` is bound by memory. As a
/// reduction it fuses with its neighbours, and many threads share each long
/// sum.
bool isThinProduct(Operation *product);

/// Sums each of `terms` over `dims`, in one reduction.
ValueRange buildSums(ArrayBuilder &builder, ValueRange terms,
                     ArrayRef<int64_t> dims);

/// Computes only once the rows and columns of `op` that are equal because an
/// operand is a broadcast, as in the gradient of a sum or a mean.
void dropRepeatedRows(RewriterBase &rewriter, DotOp op);

/// Returns whether `op` is a `Layer`, and what runs it wants the features last.
bool runsWithFeaturesLast(ConvolutionOp op,
                          const UseLibrariesPassOptions &options);

/// Returns whether a depthwise kernel can run `op`, which is `layer`.
bool suitsDepthwiseKernel(ConvolutionOp op, const Layer &layer);
/// Replaces `op` with a tiled fusion, which may include its users.
void convertToDepthwiseKernel(RewriterBase &rewriter, ConvolutionOp op,
                              const Layer &layer, const Chip &chip);

/// Returns whether `op` is a product of 8-bit integers that is worth bringing
/// into the one form that the library has.
bool hasInt8Form(DotOp op);
/// Returns whether `op` has that form: s8 factors, and s32 sums that cannot
/// overflow.
bool isInt8Product(DotOp op);
void convertToInt8Product(RewriterBase &rewriter, DotOp op);

/// Returns whether the library has activations and 8-bit products for a result
/// of `type`.
inline bool isLibraryResult(Type type) {
  return type.isF16() || type.isBF16() || type.isF32();
}

/// Replaces `op` with a `matmul` of 8-bit floats, if its operands are made from
/// such and the library has kernels for them.
LogicalResult convertToFloat8Matmul(RewriterBase &rewriter, DotOp op,
                                    bool strictProducts);

/// Returns the operand of `op` that it multiplies or divides by one number, or
/// null if it does neither.
Value getScaledOperand(Operation *op);
/// Returns the f32 scalar `scale`, or 1 for null, after such an op.
Value applyScaling(ArrayBuilder &builder, Value scale, Operation *op);

/// Replaces `op`, for which there are types, with a `matmul`.
void convertToMatmul(RewriterBase &rewriter, DotOp op, int64_t minPaddedReuse);
/// Replaces `op`, whose own types the library has, with a `matmul`. `scale` may
/// be null.
void replaceWithMatmul(RewriterBase &rewriter, DotOp op, Value scale,
                       int64_t minPaddedReuse);

/// Joins those of `dots` that share an operand, where that saves traffic. They
/// are in one block, in its order. Returns the dots that are left.
SmallVector<DotOp> mergeProducts(RewriterBase &rewriter, ArrayRef<DotOp> dots);

/// Returns whether `value` would be in memory even if no product read it.
bool isStoredAnyway(Value value);

/// Folds the sum `op` into a `conv` that gives one of its operands, if the
/// library can do it.
void foldIntoConv(RewriterBase &rewriter, AddOp op, bool strictProducts);
/// Gives `conv` a bias that changes nothing, if it has an addend or a ReLU and
/// no bias. The library has no engines for those without.
void completeEpilogue(RewriterBase &rewriter, ConvOp conv);

/// Folds the sum, scaling or conversion `op` into a `matmul` that gives one of
/// its operands, if the library can do it.
void foldIntoMatmul(RewriterBase &rewriter, Operation *op, bool strictProducts);

/// Folds the function that alone reads `matmul` into it, if the library has
/// that. The function's ops are left dead.
void foldActivation(RewriterBase &rewriter, MatmulOp matmul,
                    const UseLibrariesPassOptions &options);
void foldActivation(RewriterBase &rewriter, ConvOp conv,
                    const UseLibrariesPassOptions &options);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_LIBRARIES_LIBRARIES_H
