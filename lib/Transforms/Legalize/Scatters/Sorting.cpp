//===- Sorting.cpp - The sorts of the keys of scatters --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PlainScatter.h"

#include "HloGpu/Dialect/Matchers.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// With this many keys, the launches of a sort no longer count.
static constexpr int64_t kMaxBatchedKeys = 1 << 22;
/// The most ops that move up so that a sort can join an earlier one.
static constexpr size_t kMaxHoistedOps = 64;

/// Sorts `keys`, which are at most `last`, and `payload` along the last
/// dimension.
static SortOp buildSort(ArrayBuilder &build, Value keys, int64_t last,
                        Value payload) {
  // This changes no key, but shows a radix sort which digits can differ.
  keys = build.create<ClampOp>(build.bitsLike(keys, 0), keys,
                               build.bitsLike(keys, last));
  auto sort = build.create<SortOp>(ValueRange{keys, payload},
                                   getShape(keys).size() - 1, /*stable=*/true);
  Type key = getTensorType(keys).clone(Dims()),
       carried = getTensorType(payload).clone(Dims());
  build.buildRegion(
      sort.getComparator(), {key, key, carried, carried},
      [&](ValueRange arguments) -> SmallVector<Value> {
        return {build.compare(Direction::LT, arguments[0], arguments[1])};
      });
  return sort;
}

/// Sorts the keys as an array of `shape`, along its last dimension.
static void sortRows(ArrayBuilder &build, PlainScatter &scatter,
                     ArrayRef<int64_t> shape) {
  int64_t count = llvm::product_of(shape);
  auto fillUp = [&](Value array, int64_t filler) {
    array = build.reshape(array, getNumElements(array));
    if (int64_t missing = count - getNumElements(array); missing > 0)
      array = build.concatenate(
          {array, build.splat(getTensorType(array).clone(missing), filler)}, 0);
    return build.reshape(array, shape);
  };
  // Gathering a scalar would read a whole sector.
  bool carriesUpdates = scatter.usesOfKeys == 1 &&
                        scatter.updates.size() == 1 &&
                        scatter.getRowSize() == 1;
  Value payload =
      carriesUpdates
          ? fillUp(scatter.updates.front(), 0)
          : build.reshape(build.iota(count, build.getIndexType(count), 0),
                          shape);
  SortOp sort = buildSort(build, fillUp(scatter.keys, scatter.getNumRows()),
                          scatter.getNumRows(), payload);
  scatter.keys = build.reshape(sort.getResult(0), count);
  payload = build.reshape(sort.getResult(1), count);
  for (Value &update : scatter.updates) {
    if (carriesUpdates)
      update = build.reshape(payload, {1, count, 1});
    else if (!getSplat(update) || getShape(update)[1] != count)
      update = build.take(update, /*dim=*/1, payload);
  }
}

void hlogpu::sortUpdates(ArrayBuilder &build, PlainScatter &scatter) {
  if (scatter.order != PlainScatter::Order::Any)
    return;
  sortRows(build, scatter, scatter.getNumUpdates());
  scatter.order = PlainScatter::Order::Ascending;
}

void hlogpu::sortChunks(ArrayBuilder &build, PlainScatter &scatter,
                        int64_t chunk) {
  if (scatter.order == PlainScatter::Order::Any)
    sortRows(build, scatter,
             {llvm::divideCeilSigned(scatter.getNumUpdates(), chunk), chunk});
}

/// Moves the ops that compute `value` before `anchor`, if they are few and
/// cheap.
static LogicalResult hoist(Value value, Operation *anchor) {
  llvm::SmallSetVector<Operation *, 16> late;
  auto visit = [&](Value operand) {
    Operation *op = operand.getDefiningOp();
    if (op && op->getBlock() == anchor->getBlock() &&
        !op->isBeforeInBlock(anchor))
      late.insert(op);
  };
  visit(value);
  for (size_t i = 0; i < late.size(); ++i) {
    if (i == kMaxHoistedOps ||
        !(isElementwise(late[i]) ||
          isa<BroadcastOp, ConstantOp, IotaOp, ReshapeOp, SliceOp>(late[i])))
      return failure();
    llvm::for_each(late[i]->getOperands(), visit);
  }
  auto ops = late.takeVector();
  llvm::sort(ops, [](Operation *lhs, Operation *rhs) {
    return lhs->isBeforeInBlock(rhs);
  });
  for (Operation *op : ops)
    op->moveBefore(anchor);
  return success();
}

static ClampOp getClamp(SortOp sort) {
  return sort.getInputs().front().getDefiningOp<ClampOp>();
}

/// Replaces `sorts`, whose keys are all there before the first, with one.
static void joinSorts(RewriterBase &rewriter, ArrayRef<SortOp> sorts) {
  rewriter.setInsertionPoint(sorts.front());
  ArrayBuilder build(rewriter, sorts.front()->getLoc());
  SmallVector<Value> rows;
  int64_t last = 0;
  for (ClampOp clamp : llvm::map_range(sorts, getClamp)) {
    rows.push_back(
        build.reshape(clamp.getOperand(), {1, getNumElements(clamp)}));
    last = std::max(last, *getSplatInteger(clamp.getHigh()));
  }
  Value keys = build.concatenate(rows, 0);
  SortOp joined =
      buildSort(build, keys, last,
                build.iota(getShape(keys),
                           getElementType(sorts.front()->getResult(1)), 1));
  for (auto [row, sort] : llvm::enumerate(sorts))
    rewriter.replaceAllOpUsesWith(
        sort, {build.extract(joined.getResult(0), /*dim=*/0, row),
               build.extract(joined.getResult(1), /*dim=*/0, row)});
}

void hlogpu::batchSorts(RewriterBase &rewriter, ArrayRef<SortOp> sorts) {
  SmallVector<SmallVector<SortOp>> batches;
  DenseMap<Type, size_t> openBatches;
  for (SortOp sort : sorts) {
    // The updates themselves may come late.
    if (!sort.getInputs().back().getDefiningOp<IotaOp>() ||
        !getElementType(sort.getResult(1)).isSignlessInteger(32))
      continue;
    int64_t count = getNumElements(sort.getResult(0));
    auto [open, isFirst] =
        openBatches.try_emplace(getClamp(sort).getType(), batches.size());
    if (isFirst ||
        int64_t(batches[open->second].size() + 1) * count > kMaxBatchedKeys ||
        failed(hoist(getClamp(sort).getOperand(),
                     batches[open->second].front()))) {
      open->second = batches.size();
      batches.emplace_back();
    }
    batches[open->second].push_back(sort);
  }
  for (ArrayRef<SortOp> batch : batches)
    if (batch.size() > 1)
      joinSorts(rewriter, batch);
}
