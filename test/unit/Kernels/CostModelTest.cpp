//===- CostModelTest.cpp - The terms of the cost model --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/CostModel.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"

#include <gtest/gtest.h>

using namespace mlir;
using namespace mlir::hlogpu;

namespace {

class CostModel : public testing::Test {
protected:
  /// The bytes of `!big`, which is larger than the L2 cache.
  static constexpr double kBig = 8192.0 * 8192 * 4;

  CostModel() { context.loadDialect<HloGpuDialect, func::FuncDialect>(); }

  /// Returns the last of `ops`, which may read the arguments below.
  Operation *parse(const std::string &ops) {
    module = parseSourceString<ModuleOp>(
        "!big = tensor<8192x8192xf32>\n"
        "func.func @main(%x: !big, %v: tensor<8192xf32>, %i: tensor<i32>,"
        "                %u: tensor<1x8192xf32>) {\n" +
            ops + "\nreturn\n}",
        &context);
    auto function = cast<func::FuncOp>(module->getBody()->front());
    return function.front().getTerminator()->getPrevNode();
  }

  KernelCost getCost(const std::string &op) {
    PositionSpace space(&context);
    return *getKernelCost(space, parse(op), chip);
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  Chip chip = *Chip::lookup(kDefaultChip, UnknownLoc::get(&context));
  OwningOpRef<ModuleOp> module;
};

} // namespace

TEST_F(CostModel, AMapRunsAtTheRateOfMemory) {
  KernelCost cost = getCost("hlogpu.add %x, %x : !big");
  EXPECT_EQ(cost.dramBytes, 2 * kBig);
  EXPECT_EQ(cost.cacheBytes, 0);
  double streaming = 2 * kBig / chip.bytesPerSecond;
  EXPECT_NEAR(cost.seconds, chip.launchSeconds + streaming, 0.01 * streaming);
}

TEST_F(CostModel, ATilingHasItsPrice) {
  auto getSeconds = [&](const std::string &tiling) {
    return getCost("hlogpu.fusion (%x) tiling <loop, " + tiling +
                   "> : (!big) -> !big {\n^bb0(%a: !big):\n%b = hlogpu.negate "
                   "%a : !big\nhlogpu.return %b : !big\n}")
        .seconds;
  };
  double vectors = getSeconds("threads = 256, vector = 4");
  double scalars = getSeconds("threads = 256, vector = 1");
  EXPECT_GT(scalars, vectors);
  EXPECT_GT(getSeconds("threads = 32, vector = 1"), 1.5 * scalars);
}

TEST_F(CostModel, ADearMapRunsAtTheRateOfArithmetic) {
  KernelCost cost = getCost("hlogpu.power %x, %x : !big");
  EXPECT_GT(cost.operations / chip.operationsPerSecond,
            cost.dramBytes / chip.bytesPerSecond);
  EXPECT_GT(cost.seconds, cost.operations / chip.operationsPerSecond);
}

TEST_F(CostModel, ABroadcastReadsDramOnce) {
  KernelCost cost =
      getCost("hlogpu.broadcast %v [1] : tensor<8192xf32> to !big");
  EXPECT_EQ(cost.dramBytes, kBig + 8192 * 4);
  EXPECT_GT(cost.cacheBytes, 0);
}

TEST_F(CostModel, AStrideFetchesWholeSectors) {
  auto getBytesRead = [&](const std::string &columns) {
    return getCost("hlogpu.slice %x [0:8192, " + columns +
                   "] : !big to tensor<8192x512xf32>")
               .dramBytes -
           kBig / 16;
  };
  EXPECT_EQ(getBytesRead("0:512"), kBig / 16);
  EXPECT_EQ(getBytesRead("0:1024:2"), kBig / 8);
  EXPECT_EQ(getBytesRead("0:8192:16"), kBig / 2);
}

TEST_F(CostModel, ATiledTransposeIsCoalesced) {
  KernelCost cost = getCost("hlogpu.transpose %x [1, 0] : !big to !big");
  EXPECT_EQ(cost.dramBytes, 2 * kBig);
  EXPECT_EQ(cost.cacheBytes, 0);
}

TEST_F(CostModel, AnUpdateMovesOnlyItsBox) {
  KernelCost cost = getCost(
      "hlogpu.dynamic_update_slice %x, %u[%i, %i]"
      " : (!big, tensor<1x8192xf32>, tensor<i32>, tensor<i32>) -> !big");
  EXPECT_EQ(cost.dramBytes, 2 * 8192 * 4 + 4);
}

TEST_F(CostModel, ALoopCountsItsTrips) {
  double once = getCost("hlogpu.negate %x : !big").seconds;
  Operation *loop = parse(R"(
    hlogpu.while (%x) trips 7 : !big condition {
    ^bb0(%a: !big):
      %true = hlogpu.constant dense<true> : tensor<i1>
      hlogpu.return %true : tensor<i1>
    } body {
    ^bb0(%a: !big):
      %b = hlogpu.negate %a : !big
      %c = hlogpu.reshape %b : !big to !big
      hlogpu.return %c : !big
    })");
  EXPECT_DOUBLE_EQ(getModelledSeconds(loop->getParentOp(), chip), 7 * once);
}
