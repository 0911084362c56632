//===- Scatter.cpp - Kernels that scatter in place ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Scatter/Scatter.h"
#include "../HeroFamily.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Hardware.h"
#include "HloGpu/Kernels/Tiling.h"

using namespace mlir;
using namespace mlir::hlogpu;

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

static int64_t getRowLength(FusionOp fusion) {
  return getShape(getHero<ScatterOp>(fusion).getResult(0)).back();
}

namespace {

struct ScatterFamily final : HeroFamily<ScatterOp, KernelFamily::Scatter> {
  FailureOr<KernelShape> classify(const KernelOps &kernel,
                                  StringRef &reason) const override {
    FailureOr<KernelShape> shape = HeroFamily::classify(kernel, reason);
    for (Value input : cast<ScatterOp>(kernel.hero).getInputs())
      if (succeeded(shape) &&
          llvm::is_contained(kernel.ops, input.getDefiningOp()))
        return refuse(reason, "a scatter updates its inputs in memory");
    return shape;
  }

  std::string findMissingPass(FusionOp fusion) const override {
    auto scatter = getHero<ScatterOp>(fusion);
    if (isPlainScatter(scatter) &&
        llvm::all_of(scatter.getInputs(),
                     [](Value input) { return input.hasOneUse(); }))
      return {};
    return "this form of scatter has no kernel; run hlogpu-lower-scatters "
           "before fusion";
  }

  SmallVector<TilingAttr> getCandidates(FusionOp fusion,
                                        const KernelShape &shape,
                                        const Chip &chip) const override {
    int64_t vector = std::gcd(limitCodeSize(fusion, chooseVector(fusion)),
                              getRowLength(fusion));
    return {TilingAttr::get(fusion.getContext(), KernelFamily::Scatter,
                            kBlockThreads, vector, /*width=*/1, /*unroll=*/4)};
  }

  int64_t getAlignment(FusionOp fusion, const KernelShape &shape,
                       TilingAttr tiling) const override {
    return getRowLength(fusion);
  }

  TilingCost getCost(FusionOp fusion, const KernelShape &shape,
                     TilingAttr tiling, int64_t elements) const override {
    return {double(elements) / tiling.getVector(),
            getHero<ScatterOp>(fusion).getUnique() ? 14.0 : 60.0};
  }

  SmallVector<Overwrite>
  getOverwrites(FusionOp fusion, const KernelShape &shape) const override {
    SmallVector<Overwrite> overwrites;
    for (auto [number, value] :
         llvm::enumerate(getReturnedValues(fusion.getBody()))) {
      auto result = cast<OpResult>(value);
      auto input = cast<BlockArgument>(
          result.getOwner()->getOperand(result.getResultNumber()));
      overwrites.push_back({input.getArgNumber(), number,
                            Overwrite::Need::Required,
                            /*contested=*/!input.hasOneUse()});
    }
    return overwrites;
  }
};

} // namespace

const Family &hlogpu::getScatterFamily() {
  static const ScatterFamily family;
  return family;
}
