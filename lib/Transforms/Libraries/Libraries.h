//===- Libraries.h - The parts of hlogpu-use-libraries ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_LIBRARIES_LIBRARIES_H
#define HLOGPU_LIB_TRANSFORMS_LIBRARIES_LIBRARIES_H

#include "DotShape.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/Remarks.h"

namespace mlir::hlogpu {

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
void convertToReduction(RewriterBase &rewriter, Operation *product);

/// Returns whether `op` is a product of 8-bit integers that is worth computing
/// as exact sums of floats.
bool hasFloatForm(DotOp op);
void convertToFloatProduct(RewriterBase &rewriter, DotOp op);

/// Replaces `op`, for which there are types, with a `matmul`.
void convertToMatmul(RewriterBase &rewriter, DotOp op, int64_t minPaddedReuse);

/// Joins those of `dots` that share an operand, where that saves traffic. They
/// are in one block, in its order. Returns the dots that are left.
SmallVector<DotOp> mergeProducts(RewriterBase &rewriter, ArrayRef<DotOp> dots);

/// Folds `op` into a `matmul` that gives one of its operands, if that can add
/// the other.
void foldIntoMatmul(RewriterBase &rewriter, AddOp op);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_LIBRARIES_LIBRARIES_H
