//===- Runs.cpp - Scatters, sorts and scans as kernels --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Runs.h"

#include "HloGpu/Analysis/Hardware.h"
#include "HloGpu/Analysis/Tiling.h"
#include "HloGpu/Dialect/Hints.h"

#include <numeric>

using namespace mlir;
using namespace mlir::hlogpu;

/// The words of shared memory for a sort's tile.
static constexpr int64_t kSortWords = kStaticSharedBytes / kWordBytes;
static constexpr int64_t kMaxKeyWords = 11;
/// The most elements that one thread of a merge takes.
static constexpr int64_t kMaxMergeUnroll = 8;
/// A scan's warps exchange one slot each, but short rows one for each row.
static constexpr size_t kMaxGroupScanInputs = 8;

RunView RunView::around(Value array, int64_t dim) {
  ArrayRef<int64_t> shape = getShape(array);
  return {llvm::product_of(shape.take_front(dim)), shape[dim],
          llvm::product_of(shape.drop_front(dim + 1))};
}

SliceDimsAttr hlogpu::getPlainScatterDims(MLIRContext *context) {
  return SliceDimsAttr::get(context, /*window=*/{0, 2}, /*collapsed=*/{1},
                            /*indexed=*/{1}, /*operand_batch=*/{},
                            /*indices_batch=*/{}, /*index_vector=*/1);
}

bool hlogpu::isPlainScatter(ScatterOp op) {
  if (op.getDims() != getPlainScatterDims(op.getContext()))
    return false;
  ArrayRef<int64_t> input = getShape(op.getInputs().front());
  ArrayRef<int64_t> update = getShape(op.getUpdates().front());
  Type index = getElementType(op.getIndices());
  return update.size() == 3 && input[0] == update[0] && input[2] == update[2] &&
         (index.isSignlessInteger(64) ||
          (index.isSignlessInteger(32) && llvm::isInt<32>(input[1])));
}

static int64_t getNumKeyWords(SortOp op, ArrayRef<unsigned> keys) {
  int64_t words = 0;
  for (unsigned key : keys)
    words += getNumWords(op.getInputs()[key]);
  return words;
}

SmallVector<unsigned> hlogpu::getSharedSortKeys(SortOp op) {
  SmallVector<unsigned> keys;
  for (BlockArgument argument : op.getComparator().getArguments())
    if (!argument.use_empty() &&
        (keys.empty() || keys.back() != argument.getArgNumber() / 2))
      keys.push_back(argument.getArgNumber() / 2);
  if (getNumKeyWords(op, keys) > kMaxKeyWords)
    keys.clear();
  return keys;
}

int64_t hlogpu::getMaxSortTile(SortOp op) {
  // One more word holds each element's position.
  int64_t words = getNumKeyWords(op, getSharedSortKeys(op)) + 1;
  return llvm::bit_floor<uint64_t>(kSortWords / std::max<int64_t>(words, 2));
}

static RunView getView(ScanOp op) {
  return RunView::around(op.getResult(0), op.getDimension());
}

int64_t hlogpu::getRunAlignment(FusionOp fusion, KernelFamily family) {
  if (family == KernelFamily::Sort)
    return 1;
  if (family == KernelFamily::Scatter)
    return getShape(getHero<ScatterOp>(fusion).getResult(0)).back();
  RunView view = getView(getHero<ScanOp>(fusion));
  return view.inner == 1 ? view.length : view.inner;
}

TilingAttr hlogpu::tileRuns(FusionOp fusion, KernelFamily family,
                            int64_t vector, const Chip &chip) {
  int64_t threads = kBlockThreads, width = 1, unroll = 4;
  vector = std::gcd(vector, getRunAlignment(fusion, family));
  if (family == KernelFamily::Sort) {
    auto sort = getHero<SortOp>(fusion);
    int64_t length = getShape(sort.getResult(0))[sort.getDimension()];
    // A thread's search costs as much as merging many elements.
    unroll = 1;
    if (hasSortedHalves(sort))
      unroll = std::clamp<int64_t>(
          llvm::bit_floor<uint64_t>(
              std::min(length / threads, getNumElements(sort.getResult(0)) /
                                             (chip.multiprocessors * threads))),
          1, kMaxMergeUnroll);
    else
      threads = std::clamp<int64_t>(llvm::PowerOf2Ceil(length) / 4, threads,
                                    kMaxThreadsPerBlock);
  } else if (family == KernelFamily::Scan) {
    auto scan = getHero<ScanOp>(fusion);
    RunView view = getView(scan);
    if (view.inner == 1 && scan.getNumResults() <= kMaxGroupScanInputs)
      width = std::clamp<int64_t>(llvm::PowerOf2Ceil(view.length / vector), 1,
                                  threads);
    while (view.inner > 1 && vector > 1 &&
           view.getNumRuns() / vector < chip.getResidentThreads() / 4)
      vector /= 2;
  }
  return TilingAttr::get(fusion.getContext(), family, threads, vector, width,
                         unroll);
}

LogicalResult hlogpu::verifyRuns(FusionOp fusion, KernelFamily family) {
  if (family == KernelFamily::Scatter) {
    auto scatter = getHero<ScatterOp>(fusion);
    if (!isPlainScatter(scatter) ||
        !llvm::all_of(scatter.getInputs(),
                      [](Value input) { return input.hasOneUse(); }))
      return scatter.emitError("this form of scatter has no kernel; run "
                               "hlogpu-lower-scatters before fusion");
  }
  if (family == KernelFamily::Sort) {
    auto sort = getHero<SortOp>(fusion);
    int64_t length = getShape(sort.getResult(0))[sort.getDimension()];
    if (!hasSortedHalves(sort) && length > getMaxSortTile(sort))
      return sort.emitError("rows of ")
             << length << " elements are too long for one kernel; run "
             << "hlogpu-split-sorts before fusion";
  }
  return success();
}
