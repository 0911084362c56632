//===- KernelStructure.cpp - The ops that shape a kernel's code -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Hardware.h"
#include "HloGpu/Analysis/InPlace.h"
#include "HloGpu/Analysis/Runs.h"
#include "HloGpu/Analysis/Tiling.h"
#include "HloGpu/Dialect/Program.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// With a few pieces whose rows are shorter than a sector, one thread had
/// better write several of them.
static constexpr size_t kMaxInterleavedPieces = 8;
/// Tiles of shorter dimensions would be mostly empty.
static constexpr int64_t kMinTiledSize = 8;
/// The tiles of a kernel take at most this many words for each element.
static constexpr int64_t kMaxTiledWords = 8;

/// Returns the ops of type `Op` that are needed at the results' own positions,
/// through pointwise ops and reshapes.
template <typename Op>
static SmallVector<Op> findAtOwnPosition(FusionOp fusion) {
  DenseSet<Value> reached(llvm::from_range,
                          getReturnedValues(fusion.getBody()));
  SmallVector<Op> found;
  for (Operation &op : llvm::reverse(fusion.getBody().front())) {
    if (op.getNumResults() != 1 || !reached.contains(op.getResult(0)))
      continue;
    if (auto match = dyn_cast<Op>(op))
      found.push_back(match);
    else if (op.hasTrait<Pointwise>() || isa<ReshapeOp>(op))
      reached.insert_range(op.getOperands());
  }
  return found;
}

ConcatenateOp hlogpu::getRootConcatenation(FusionOp fusion) {
  ConcatenateOp widest;
  for (ConcatenateOp op : findAtOwnPosition<ConcatenateOp>(fusion))
    if (!widest || op.getInputs().size() > widest.getInputs().size())
      widest = op;
  if (!widest || getNumElements(widest) == 0)
    return nullptr;
  int64_t pieces = widest.getInputs().size();
  int64_t rows =
      llvm::product_of(getShape(widest).take_front(widest.getDimension()));
  bool interleaved = rows > 1 && size_t(pieces) <= kMaxInterleavedPieces &&
                     getByteSize(widest) / rows < pieces * kSectorBytes;
  return interleaved ? nullptr : widest;
}

/// Returns `op` alone, in its simplest shape.
static TiledTransposes normalize(TransposeOp op) {
  ArrayRef<int64_t> shape = getShape(op.getOperand());
  // Runs of operand dimensions, in the result's order: first one, and size.
  SmallVector<std::pair<int64_t, int64_t>> runs;
  int64_t expected = -1;
  for (int64_t dim : op.getPermutation()) {
    if (shape[dim] == 1)
      continue;
    if (dim != expected)
      runs.emplace_back(dim, 1);
    runs.back().second *= shape[dim];
    for (expected = dim + 1;
         size_t(expected) < shape.size() && shape[expected] == 1;)
      ++expected;
  }

  TiledTransposes result{{op}};
  auto ordered = runs;
  llvm::sort(ordered);
  llvm::append_range(result.shape, llvm::make_second_range(ordered));
  for (auto run : runs)
    result.permutation.push_back(llvm::lower_bound(ordered, run) -
                                 ordered.begin());
  return result;
}

TiledTransposes hlogpu::findTiledTransposes(FusionOp fusion) {
  TiledTransposes all;
  int64_t words = 0;
  for (TransposeOp op : findAtOwnPosition<TransposeOp>(fusion)) {
    TiledTransposes one = normalize(op);
    if (getNumElements(op) == 0 || one.shape.size() < 2 ||
        size_t(one.permutation.back()) == one.shape.size() - 1 ||
        std::min(one.shape.back(), one.shape[one.permutation.back()]) <
            kMinTiledSize)
      continue;
    words += getNumWords(op->getResults());
    if (all.ops.empty())
      all = one;
    else if (words <= kMaxTiledWords && one.shape == all.shape &&
             one.permutation == all.permutation)
      all.ops.push_back(op);
  }
  return all;
}

bool hlogpu::canTile(FusionOp fusion, const TiledTransposes &transposes) {
  unsigned target = 0;
  return !transposes.ops.empty() && !getRootUpdate(fusion, target) &&
         !getSlicedPieces(getReturnedValues(fusion.getBody()));
}

RowPlan hlogpu::planRows(FusionOp fusion, const KernelShape &shape) {
  RowPlan plan;
  // For each op, how many levels must be complete before it has a value.
  DenseMap<Operation *, size_t> depths;
  for (Operation *op : getFusedOps(fusion)) {
    size_t depth = 0;
    for (Value operand : op->getOperands())
      depth = std::max(depth, depths.lookup(operand.getDefiningOp()));
    if (isCooperativeReduction(op) && getReductionView(op) != shape.view) {
      plan.columnSums.push_back(op);
    } else if (isCooperativeReduction(op)) {
      plan.levels.resize(std::max(plan.levels.size(), depth + 1));
      plan.levels[depth++].push_back(op);
    }
    depths[op] = depth;
  }

  for (auto [number, result] :
       llvm::enumerate(getReturnedValues(fusion.getBody()))) {
    Operation *op = result.getDefiningOp();
    if (llvm::is_contained(plan.columnSums, op)) {
      plan.columnResults.push_back(number);
    } else if (getNumElements(result) == shape.view.getNumResults()) {
      plan.rowResults.push_back(number);
    } else {
      plan.elementResults.push_back(number);
      plan.elementsNeedLastLevel |= depths.lookup(op) == plan.levels.size();
    }
  }
  return plan;
}

FailureOr<KernelShape> hlogpu::getKernelShape(FusionOp fusion) {
  StringRef reason;
  FailureOr<KernelShape> shape = classifyKernel(fusion, reason);
  if (failed(shape))
    return fusion.emitError("no kernel can compute this fusion: ") << reason;
  for (auto constant : fusion.getBody().getOps<ConstantOp>())
    if (!constant.getElements().isSplat() && getNumElements(constant) > 0)
      return constant.emitError("a fused constant must be a splat; "
                                "hlogpu-isolate-kernels moves others out");
  if (failed(verifyRuns(fusion, shape->family)))
    return failure();
  return shape;
}
