//===- SparseUpdates.cpp - Adds few elements to a carry in place ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The gradient of `table[i]` is a table of zeros with one row set, and a loop
// adds one such table to a carry in each trip. Only that row need be touched.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Dialect/Program.h"
#include "Rewrites.h"
#include "SliceAddressing.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// A term is sparse if it is zero in all but one of this many elements.
static constexpr int64_t kMinSparsity = 4;

/// Each of a term's windows is compared with each other one.
static constexpr size_t kMaxWindows = 8;

/// A smaller array is rewritten in less time than sparse scatters take to
/// launch.
static constexpr int64_t kMinScatteredBytes = 4 << 20;

/// Appends the updates of zeros that `term` is the sum of.
static LogicalResult findWindows(Value term,
                                 SmallVectorImpl<DynamicUpdateSliceOp> &windows,
                                 size_t depth = 0) {
  if (auto sum = term.getDefiningOp<AddOp>(); sum && depth < kMaxWindows)
    return success(succeeded(findWindows(sum.getLhs(), windows, depth + 1)) &&
                   succeeded(findWindows(sum.getRhs(), windows, depth + 1)));
  auto update = term.getDefiningOp<DynamicUpdateSliceOp>();
  if (!update || !isSplatOf(update.getOperand(), 0))
    return failure();
  windows.push_back(update);
  return success(windows.size() <= kMaxWindows);
}

/// Returns whether any two of `windows` coincide or are disjoint.
static bool areAligned(ArrayRef<DynamicUpdateSliceOp> windows) {
  DynamicUpdateSliceOp first = windows.front();
  auto isAlike = [&](DynamicUpdateSliceOp window) {
    return window.getUpdate().getType() == first.getUpdate().getType();
  };
  auto isAligned = [](int64_t part, int64_t whole) {
    return part == 1 || part == whole;
  };
  return windows.size() == 1 || (llvm::all_of(windows, isAlike) &&
                                 llvm::all_of_zip(getShape(first.getUpdate()),
                                                  getShape(first), isAligned));
}

/// Returns the part of `term`, a sum of aligned windows, that `window` covers.
static Value buildPart(ArrayBuilder &builder, Value term,
                       DynamicUpdateSliceOp window) {
  if (auto sum = term.getDefiningOp<AddOp>()) {
    Value lhs = buildPart(builder, sum.getLhs(), window);
    return builder.create<AddOp>(lhs, buildPart(builder, sum.getRhs(), window));
  }
  auto other = term.getDefiningOp<DynamicUpdateSliceOp>();
  Value part = other.getUpdate();
  for (auto [size, extent, own, start] :
       llvm::zip_equal(getShape(part), getShape(term), window.getStarts(),
                       other.getStarts())) {
    if (size == extent || own == start)
      continue;
    // A slice of the indices is a start as it is clamped.
    Value indices = builder.iota(extent, builder.getIndexType(extent), 0);
    Value lhs = builder.create<DynamicSliceOp>(indices, own, Dims{1});
    Value rhs = builder.create<DynamicSliceOp>(indices, start, Dims{1});
    Value coincide =
        builder.reshape(builder.compare(Direction::EQ, lhs, rhs), {});
    part = builder.select(builder.broadcast(coincide, getShape(part)), part,
                          builder.splatLike(part, 0));
  }
  return part;
}

/// Returns `total + term` as updates of `total`, or null.
static Value addWindows(ArrayBuilder &builder, Value total, Value term) {
  SmallVector<DynamicUpdateSliceOp> windows;
  if (failed(findWindows(term, windows)) || !areAligned(windows) ||
      getNumElements(windows.front().getUpdate()) * int64_t(windows.size()) >
          getNumElements(total) / kMinSparsity)
    return nullptr;
  Value result = total;
  for (DynamicUpdateSliceOp window : windows) {
    Value part = buildPart(builder, term, window);
    Value old = builder.create<DynamicSliceOp>(total, window.getStarts(),
                                               getShape(part));
    result = builder.create<DynamicUpdateSliceOp>(
        result, builder.create<AddOp>(old, part), window.getStarts());
  }
  return result;
}

/// Returns `total + term` as scatters into `total`, or null. Updates that
/// collide are summed before they meet the total, so that it rounds as before:
/// their windows are set aside and cleared, and take the sums in the meantime.
static Value addScatter(ArrayBuilder &builder, Value total, Value term) {
  auto scatter = term.getDefiningOp<ScatterOp>();
  if (!scatter || !term.hasOneUse() || scatter.getNumResults() != 1 ||
      !isSplatOf(scatter.getInputs().front(), 0) ||
      !isa_and_present<AddOp>(getSoleCombiner(scatter.getBody())))
    return nullptr;
  Value updates = scatter.getUpdates().front();
  if (getByteSize(total) < kMinScatteredBytes || getNumElements(updates) == 0 ||
      getNumElements(updates) > getNumElements(total) / kMinSparsity / 4)
    return nullptr;

  Value scalar = builder.splat(getTensorType(total).clone(Dims()), 0);
  auto write = [&](Value target, Value windows, bool adds) {
    auto op = builder.create<ScatterOp>(target, scatter.getIndices(), windows,
                                        scatter.getDims(), scatter.getUnique(),
                                        scatter.getSorted());
    builder.buildReducer(op.getBody(), scalar,
                         [&](ValueRange a, ValueRange b) -> SmallVector<Value> {
                           return {adds ? builder.create<AddOp>(a[0], b[0])
                                        : b[0]};
                         });
    return op.getResult(0);
  };
  // The barrier keeps the read out of the kernel that next writes the array.
  auto read = [&](Value source) {
    Value windows = builder.create<GatherOp>(
        source, scatter.getIndices(), scatter.getDims(),
        SliceAddressing(scatter).getWindowShape());
    return builder.create<OptimizationBarrierOp>(windows.getType(), windows)
        .getResult(0);
  };
  if (getElementType(total).isInteger())
    return write(total, updates, /*adds=*/true);
  Value old = read(total);
  Value cleared = write(total, builder.splatLike(updates, 0), /*adds=*/false);
  Value sums = write(cleared, updates, /*adds=*/true);
  return write(sums, builder.create<AddOp>(old, read(sums)), /*adds=*/false);
}

/// Returns the uses by which sums lead from a carry to its next value.
static SmallVector<OpOperand *> findSums(WhileOp loop, unsigned carry) {
  SmallVector<OpOperand *> uses;
  Value total = loop.getBody().getArgument(carry);
  while (total != getReturnedValues(loop.getBody())[carry]) {
    if (!total.hasOneUse() || !isa<AddOp>(*total.user_begin()) ||
        hasControlDependencies(*total.user_begin()))
      return {};
    uses.push_back(&*total.use_begin());
    total = uses.back()->getOwner()->getResult(0);
  }
  return uses;
}

bool hlogpu::keepUpdatesSparse(RewriterBase &rewriter, WhileOp loop) {
  bool changed = false;
  for (auto [carry, init] : llvm::enumerate(loop.getInits())) {
    // Adding 0 changes only -0, and no sum that starts from 0 comes to that.
    if (!isSplatOf(init, 0) && !getElementType(init).isInteger())
      continue;
    for (OpOperand *use : findSums(loop, carry)) {
      Operation *sum = use->getOwner();
      Value term = sum->getOperand(1 - use->getOperandNumber());
      rewriter.setInsertionPoint(sum);
      ArrayBuilder builder(rewriter, sum->getLoc());
      Value updated = addWindows(builder, use->get(), term);
      if (!updated)
        updated = addScatter(builder, use->get(), term);
      if (!updated)
        continue;
      remark::passed(sum->getLoc(), getSimplifyRemarkOptions("SparseUpdate"))
          << remark::add(
                 "an accumulator of {0} bytes is updated only where it changes",
                 getByteSize(updated));
      rewriter.replaceOp(sum, updated);
      changed = true;
    }
  }
  return changed;
}
