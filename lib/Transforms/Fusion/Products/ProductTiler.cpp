//===- ProductTiler.cpp - Tiles each distinct product kernel once ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ProductTiler.h"

#include "HloGpu/Kernels/Product/Product.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// A warp has registers for this many columns of sums.
static constexpr int64_t kMaxColumns = 256;

/// Returns words that are equal for kernels with the same code.
static std::vector<uintptr_t> describe(ArrayRef<Operation *> ops,
                                       ValueRange results) {
  std::vector<uintptr_t> words;
  auto add = [&](auto unique) {
    words.push_back(reinterpret_cast<uintptr_t>(unique.getAsOpaquePointer()));
  };
  DenseMap<Value, uintptr_t> numbers;
  auto addValues = [&](ValueRange values) {
    words.push_back(values.size());
    for (Value value : values) {
      words.push_back(numbers.try_emplace(value, numbers.size()).first->second);
      add(value.getType());
    }
  };
  for (Operation *root : ops) {
    root->walk([&](Operation *op) {
      add(op->getName());
      add(op->getPropertiesAsAttribute());
      addValues(op->getOperands());
      addValues(op->getResults());
      for (Region &region : op->getRegions())
        addValues(region.getArguments());
    });
  }
  addValues(results);
  return words;
}

static TiledProduct tileAnew(ArrayRef<Operation *> ops, ValueRange results,
                             const Chip &chip) {
  StringRef reason;
  FailureOr<ProductPlan> plan = ProductPlan::get(ops, results, reason);
  if (failed(plan))
    return {.reason = reason};
  int64_t columns = 0;
  for (const TileProduct &sum : plan->sums)
    columns += getShape(sum.getResult()).back();
  if (!plan->scores.empty() && columns > kMaxColumns)
    return {.reason =
                "the matmuls that consume the scores have over 256 columns"};
  if (plan->rows == 1 && !plan->groupSizes &&
      getElementType(plan->operands[0].value).isF32())
    return {.reason = "an f32 matrix-vector product is not rounded to TF32"};

  ProductModel model(*plan, chip);
  TilingAttr tiling = model.chooseTiling();
  if (!tiling)
    return {.reason = "no tile fits the registers and the shared memory"};
  return {.tiling = tiling,
          .cost = model.getCost(tiling),
          .blocks = ProductTiles(*plan, tiling).getBlocks(),
          .scores = plan->scores.empty()
                        ? 0
                        : double(plan->batch) * plan->rows * plan->terms};
}

const TiledProduct &ProductTiler::tile(ArrayRef<Operation *> ops,
                                       ValueRange results) {
  auto [entry, isNew] = known.try_emplace(describe(ops, results));
  if (isNew)
    entry->second = tileAnew(ops, results, chip);
  return entry->second;
}
