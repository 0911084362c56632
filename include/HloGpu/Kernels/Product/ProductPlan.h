//===- ProductPlan.h - The roles of a product kernel's ops ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A product kernel computes an intermediate of shape [batch, rows, terms] a
// tile at a time, in registers, and combines it along its terms:
//
//   scores      dot([batch, rows, k], [batch, terms, k])       any number
//   the map     pointwise ops on the scores and on other arrays, its leaves
//   sums        dot(weights, [batch, terms, columns])          any number
//   reductions  reduce over the terms                          any number
//   epilogue    pointwise ops on those, and a broadcast of rows over columns
//   views       reshapes and transposes, to the results
//
// Indexed ops may compute the operands and the leaves. Without scores there is
// one sum, whose weights are an operand too. That may be a `ragged_dot` of
// [rows, terms] and either [groups, terms, columns] or [terms, columns].
//
// The map may read one reduction, a running maximum `m` of some `x`, as
// `exponential(x - broadcast(clamp(lowest, m, highest)))`, if all that follows
// is linear in that. The kernel then rescales its sums as `m` grows.
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_KERNELS_PRODUCT_PRODUCTPLAN_H
#define HLOGPU_KERNELS_PRODUCT_PRODUCTPLAN_H

#include "HloGpu/Analysis/Indexing/IndexSpace.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::hlogpu {

/// The dimensions of the intermediate, other than the batch, that a value
/// varies along.
enum class Variation : unsigned {
  None = 0,
  Rows = 1,
  Terms = 2,
  Both = Rows | Terms,
  LLVM_MARK_AS_BITMASK_ENUM(Terms)
};

/// A batch of matrices that passes through shared memory.
struct ProductOperand {
  /// What a dimension of the matrices runs over. A block takes all of `Whole`.
  enum Axis { Rows, Terms, Columns, Whole };

  Value value;
  std::array<Axis, 2> axes;
  /// Whether neighbours in memory are along the first dimension.
  bool isTransposed = false;
  /// Whether there are such neighbours along either.
  bool isContiguous = false;
  /// The input whose aligned runs of 16 bytes it consists of, or null.
  Value stored = {};
  /// Whether that input has 8-bit integers, which stay so in shared memory and
  /// are widened in the fragments.
  bool isPacked = false;
  /// What an element takes in memory, and the instructions that compute it.
  double bytes = 0, operations = 0;

  int64_t getSize(int dim) const { return getShape(value).take_back(2)[dim]; }
  /// Returns the type of an element in shared memory.
  Type getTileType() const { return getElementType(isPacked ? stored : value); }
  /// Returns whether each trip needs another part of it.
  bool isStreamed() const { return llvm::is_contained(axes, Terms); }
};

/// A product, with the numbers of its operands in the plan.
struct TileProduct {
  Operation *op;
  /// Nothing if the map gives it.
  std::optional<unsigned> lhs;
  unsigned rhs;

  Value getResult() const { return op->getResult(0); }
};

/// An array that the map reads.
struct ProductLeaf {
  Variation variation = Variation::Both;
  /// If not 0, an element is its row or its term divided by this.
  int64_t indexDivisor = 0;
  double operations = 0;
  /// All that it reads.
  double bytes = 0;
};

struct RunningMaximum {
  ReduceOp reduction;
  /// What the map subtracts: the clamped maximum, broadcast.
  Value shift;
  /// The sums and reductions that are proportional to the exponential.
  SmallVector<Operation *> scaled;
};

struct ProductPlan {
  /// Returns the plan for `ops`, which are in topological order, or fails and
  /// sets `reason`.
  static FailureOr<ProductPlan> get(ArrayRef<Operation *> ops,
                                    ValueRange results, StringRef &reason);
  /// Returns that of a fusion that `classifyKernel` has accepted.
  static ProductPlan get(FusionOp fusion);

  /// Returns whether a dot or a ragged one may round f32 operands to TF32.
  static bool allowsTf32(Operation *product);

  /// Returns the columns of the widest sum, or 0.
  int64_t getColumns() const;

  /// Returns whether the sums' right operands are packed. A thread then has
  /// four neighbouring columns of each fragment, and not two pairs.
  bool hasPackedColumns() const {
    return !sums.empty() && operands[sums.front().rhs].isPacked;
  }

  /// Returns what a score, a leaf or a value of the map varies along.
  Variation getVariation(Value value) const;

  /// Returns what the kernel adds up or combines along the terms.
  SmallVector<Value> getWeights() const;

  /// Returns whether `sum` has f32 weights and bf16 values. Each weight then
  /// goes to the tensor cores as the sum of two bf16s.
  static bool splitsWeights(const TileProduct &sum) {
    return getElementType(sum.op->getOperand(0)) !=
           getElementType(sum.op->getOperand(1));
  }

  /// Returns whether the one sum is cut into groups along `axis`. Groups of
  /// terms are the batch.
  bool isRagged(ProductOperand::Axis axis) const {
    return groupSizes && raggedAxis == axis;
  }

  int64_t batch = 1, rows = 1, terms = 1;
  Value groupSizes;
  ProductOperand::Axis raggedAxis = ProductOperand::Whole;
  SmallVector<ProductOperand> operands;
  SmallVector<TileProduct> scores, sums;
  SmallVector<ReduceOp> reductions;
  std::optional<RunningMaximum> maximum;
  /// The results of the map's ops, in topological order.
  llvm::MapVector<Value, Variation> map;
  llvm::MapVector<Value, ProductLeaf> leaves;
  /// The values that come from memory and vary only along the terms, where the
  /// rest of the map reads them. With each, whether that divides by it.
  llvm::MapVector<Value, bool> termValues;
  /// The bytes that the ops after the sums read of other arrays, and their
  /// instructions.
  double epilogueBytes = 0, epilogueOperations = 0;
  /// For each result, its value in the epilogue and then each view of that.
  SmallVector<SmallVector<Value>> results;
};

/// Returns whether the map of a product kernel computes `op` by the hardware's
/// approximation, which is good to about 2 ULP.
bool isApproximatedInMap(Operation *op);

/// Returns whether each element of `op` is one of its first operand, wherever
/// it is.
inline bool isView(Operation *op) {
  return isa_and_present<BroadcastOp, DynamicSliceOp, GatherOp, ReshapeOp,
                         ReverseOp, SliceOp, TransposeOp>(op);
}

/// Follows the element of `value` at `position` through the views for which
/// `isInside` holds, and returns the array and the position that it comes from.
/// With `widens`, it also passes a conversion from 8-bit integers.
std::pair<Value, AffineExpr>
traceViews(IndexSpace &space, Value value, AffineExpr position,
           function_ref<bool(Operation *)> isInside, bool widens = false);

} // namespace mlir::hlogpu

#endif // HLOGPU_KERNELS_PRODUCT_PRODUCTPLAN_H
