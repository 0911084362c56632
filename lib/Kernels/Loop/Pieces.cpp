//===- Pieces.cpp - Loops that write an array piece by piece --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Indexing/Concatenates.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Hardware.h"
#include "HloGpu/Kernels/Loop/Loop.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// With a few pieces whose rows are shorter than a sector, one thread had
/// better write several of them.
static constexpr size_t kMaxInterleavedPieces = 8;

std::optional<SmallVector<Value>> hlogpu::getSlicedPieces(ValueRange results) {
  // The inputs of each concatenation, by their first and last positions.
  DenseMap<std::tuple<Operation *, int64_t, int64_t>, Value> inputs;
  DenseSet<Operation *> seen;
  SmallVector<Value> pieces;
  for (Value result : results) {
    auto slice = result.getDefiningOp<SliceOp>();
    if (!slice || slice.getStrides() != ArrayRef<int64_t>{1})
      return std::nullopt;
    auto joined = slice.getOperand().getDefiningOp<ConcatenateOp>();
    if (!joined)
      return std::nullopt;
    if (seen.insert(joined).second) {
      int64_t start = 0;
      for (Value input : joined.getInputs()) {
        inputs[{joined, start, start + getNumElements(input)}] = input;
        start += getNumElements(input);
      }
    }
    pieces.push_back(
        inputs.lookup({joined, slice.getStarts()[0], slice.getLimits()[0]}));
    if (!pieces.back())
      return std::nullopt;
  }
  return pieces;
}

SmallVector<Operation *> hlogpu::findAtOwnPosition(FusionOp fusion) {
  DenseSet<Value> reached(llvm::from_range,
                          getReturnedValues(fusion.getBody()));
  SmallVector<Operation *> found;
  for (Operation &op : llvm::reverse(fusion.getBody().front())) {
    if (op.getNumResults() != 1 || !reached.contains(op.getResult(0)))
      continue;
    found.push_back(&op);
    if (op.hasTrait<Pointwise>() || isa<ReshapeOp>(op))
      reached.insert_range(op.getOperands());
  }
  return found;
}

ConcatenateOp hlogpu::getStackedSteps(FusionOp fusion) {
  for (Operation *reached : findAtOwnPosition(fusion))
    if (auto op = dyn_cast<ConcatenateOp>(reached);
        op && getNumElements(op) > 0 && stacksSteps(op))
      return op;
  return nullptr;
}

ConcatenateOp hlogpu::getRootConcatenation(FusionOp fusion) {
  if (ConcatenateOp stack = getStackedSteps(fusion))
    return stack;
  ConcatenateOp widest;
  for (Operation *reached : findAtOwnPosition(fusion))
    if (auto op = dyn_cast<ConcatenateOp>(reached);
        op && (!widest || op.getInputs().size() > widest.getInputs().size()))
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
