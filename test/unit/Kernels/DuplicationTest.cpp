//===- DuplicationTest.cpp - Properties of the counts ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Duplication.h"
#include "HloGpu/Kernels/CostModel.h"

#include <gtest/gtest.h>

#include <random>

using namespace mlir;
using namespace mlir::hlogpu;

namespace {

/// A seeded graph of elementwise ops, transposes, shifts and pads on square
/// arrays. Its last op is the result.
class RandomKernel : public testing::TestWithParam<unsigned> {
protected:
  static constexpr int64_t kSide = 6;

  RandomKernel() : random(GetParam()) {
    context.loadDialect<HloGpuDialect>();
    builder.setInsertionPointToEnd(&block);
    Type f32 = builder.getF32Type();
    zero = block.addArgument(RankedTensorType::get({}, f32), loc);
    squares.push_back(
        block.addArgument(RankedTensorType::get({kSide, kSide}, f32), loc));
    for (int i = 0; i < 30; ++i)
      squares.push_back(createSquare());
    result = squares.back();
  }

  Value pick() {
    return squares[squares.size() - 1 -
                   random() % std::min<size_t>(squares.size(), 4)];
  }

  Value createSquare() {
    Value operand = pick();
    unsigned kind = random() % 4;
    if (kind < 2)
      return AddOp::create(builder, loc, operand, pick());
    if (kind == 2)
      return TransposeOp::create(builder, loc, operand,
                                 ArrayRef<int64_t>{1, 0});
    int64_t shift = random() % 2;
    Value part = SliceOp::create(
        builder, loc, operand, ArrayRef<int64_t>{0, shift},
        ArrayRef<int64_t>{kSide, kSide - 1 + shift}, ArrayRef<int64_t>{1, 1});
    return PadOp::create(builder, loc, part, zero, ArrayRef<int64_t>{0, 0},
                         ArrayRef<int64_t>{0, 1}, ArrayRef<int64_t>{0, 0});
  }

  /// Returns a random op that the kernel of `ops` reads, or null. The kernel
  /// may have some of that op's operands already.
  Operation *pickProducer(ArrayRef<Operation *> ops) {
    SmallVector<Operation *> producers;
    for (Operation *op : ops)
      for (Value operand : op->getOperands())
        if (Operation *producer = operand.getDefiningOp();
            producer && !llvm::is_contained(ops, producer))
          producers.push_back(producer);
    return producers.empty() ? nullptr : producers[random() % producers.size()];
  }

  static void insertInOrder(SmallVectorImpl<Operation *> &ops, Operation *op) {
    ops.insert(
        llvm::partition_point(
            ops, [&](Operation *other) { return other->isBeforeInBlock(op); }),
        op);
  }

  void checkIncrementalCounts(bool exact) {
    DuplicationOptions options{15, /*rootUsageCount=*/1 + GetParam() % 2,
                               exact};
    PositionSpace space(&context);
    SmallVector<Operation *> ops{result.getDefiningOp()};
    Duplication incremental(space, ops, result, {}, options);
    while (Operation *producer = pickProducer(ops)) {
      int64_t predicted = incremental.getCount(producer->getResult(0));
      (void)incremental.fuse(producer);
      insertInOrder(ops, producer);

      Duplication recomputed(space, ops, result, {}, options);
      ASSERT_EQ(predicted, recomputed.getCount(producer->getResult(0)));
      ASSERT_EQ(incremental.isAnyTooDuplicated(),
                recomputed.isAnyTooDuplicated());
      for (Operation &op : block)
        ASSERT_EQ(incremental.getCount(op.getResult(0)),
                  recomputed.getCount(op.getResult(0)));
    }
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  OpBuilder builder{&context};
  Location loc = builder.getUnknownLoc();
  Block block;
  std::mt19937 random;
  Value zero, result;
  SmallVector<Value> squares;
};

} // namespace

TEST_P(RandomKernel, IncrementalCountsEqualRecomputedOnes) {
  checkIncrementalCounts(/*exact=*/false);
  checkIncrementalCounts(/*exact=*/true);
}

TEST_P(RandomKernel, RevertingRestoresTheCost) {
  Chip chip = *Chip::lookup(kDefaultChip, loc);
  PositionSpace space(&context);
  SmallVector<Operation *> ops{result.getDefiningOp()};
  KernelModel model(space, chip, ops, result, {});
  while (Operation *producer = pickProducer(ops)) {
    double before = model.getCost().seconds;
    model.add(producer);
    double after = model.getCost().seconds;
    model.revert();
    ASSERT_EQ(model.getCost().seconds, before);
    model.add(producer);
    ASSERT_EQ(model.getCost().seconds, after);
    insertInOrder(ops, producer);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomKernel, testing::Range(0U, 25U));
