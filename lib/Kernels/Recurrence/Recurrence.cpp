//===- Recurrence.cpp - Kernels that run a whole loop ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Recurrence/Recurrence.h"

#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Hardware.h"
#include "HloGpu/Kernels/Recurrence/RecurrenceModel.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Each trip that a tiling unrolls has its own code.
static constexpr int64_t kMaxUnroll = 64;

/// Returns what `ask` makes of the model of `fusion`, whose tiling is valid.
template <typename Fn>
static auto askModel(FusionOp fusion, Fn ask) {
  LoopNest nest = LoopNest::get(fusion);
  Columns columns(nest);
  StringRef reason;
  FailureOr<RecurrencePlan> plan = RecurrencePlan::get(
      nest, columns, fusion.getTilingAttr().getWidth(), reason);
  return succeeded(plan) ? std::optional(ask(RecurrenceModel(*plan)))
                         : std::nullopt;
}

namespace {

class RecurrenceFamily : public PretiledFamily {
public:
  StringRef findMissingFeature(FusionOp fusion,
                               const Chip &chip) const override {
    auto getBytes = [&](const RecurrenceModel &model) {
      return model.getSharedBytes(fusion.getTilingAttr());
    };
    return askModel(fusion, getBytes) > chip.sharedBytesPerBlock
               ? "more shared memory"
               : "";
  }

  FailureOr<KernelShape> classify(const KernelOps &kernel,
                                  StringRef &reason) const override {
    if (failed(LoopNest::get(kernel.ops, kernel.results, reason)))
      return failure();
    return KernelShape{KernelFamily::Recurrence};
  }

  int64_t getAlignment(FusionOp fusion, const KernelShape &shape,
                       TilingAttr tiling) const override {
    return 1;
  }

  StringRef findFault(FusionOp fusion, const KernelShape &shape,
                      TilingAttr tiling) const override {
    if (tiling.getWidth() != 1 && tiling.getWidth() != tiling.getThreads())
      return "the tiling's width must be 1, or all its threads";
    if (tiling.getUnroll() > kMaxUnroll)
      return "the tiling may unroll at most 64 iterations";
    LoopNest nest = LoopNest::get(fusion);
    Columns columns(nest);
    StringRef reason;
    if (failed(RecurrencePlan::get(nest, columns, tiling.getWidth(), reason)))
      return "the tiling's width leaves a thread too much state or code";
    return {};
  }

  std::optional<KernelCost> getWholeCost(FusionOp fusion,
                                         const Chip &chip) const override {
    return askModel(fusion, [&](const RecurrenceModel &model) {
      return model.getCost(fusion.getTilingAttr(), chip);
    });
  }

  std::optional<Traffic> getWholeTraffic(FusionOp fusion) const override {
    StringRef reason;
    if (failed(classifyKernel(fusion, reason)))
      return std::nullopt;
    return askModel(fusion, [](const RecurrenceModel &model) {
      return model.getTraffic();
    });
  }

  bool canOverwrite() const override { return true; }

  SmallVector<Overwrite>
  getOverwrites(FusionOp fusion, const KernelShape &shape) const override {
    LoopNest nest = LoopNest::get(fusion);
    Columns columns(nest);
    SmallVector<Overwrite> overwrites;
    for (auto [number, result] :
         llvm::enumerate(getReturnedValues(fusion.getBody()))) {
      auto input = dyn_cast<BlockArgument>(
          nest.getLoop().getInputs()[cast<OpResult>(result).getResultNumber()]);
      // No other column reads the elements that a column starts from.
      if (nest.findArray(result))
        overwrites.push_back(
            {input.getArgNumber(), number, Overwrite::Need::Required});
      else if (input && input.hasOneUse() &&
               columns.getLayout(result).getNumAxes() ==
                   columns.getShape().size())
        overwrites.push_back(
            {input.getArgNumber(), number, Overwrite::Need::Optional});
    }
    return overwrites;
  }
};

} // namespace

const Family &hlogpu::getRecurrenceFamily() {
  static const RecurrenceFamily family;
  return family;
}

FailureOr<TilingAttr> hlogpu::chooseRecurrenceTiling(FusionOp fusion,
                                                     const Chip &chip,
                                                     StringRef &reason) {
  FailureOr<LoopNest> nest = LoopNest::get(
      getFusedOps(fusion), getReturnedValues(fusion.getBody()), reason);
  if (failed(nest))
    return failure();
  Columns columns(*nest);
  TilingAttr best;
  double bestSeconds = std::numeric_limits<double>::infinity();
  for (int64_t width = 1; width <= kMaxThreadsPerBlock;
       width = std::max(2 * width, kWarpSize)) {
    FailureOr<RecurrencePlan> plan =
        RecurrencePlan::get(*nest, columns, width, reason);
    if (failed(plan))
      continue;
    reason = "an independent slice of the loop needs more registers or shared "
             "memory than a block has";
    RecurrenceModel model(*plan);
    TilingAttr tiling = model.chooseTiling(chip);
    if (!tiling)
      continue;
    if (double seconds = model.getCost(tiling, chip).seconds;
        seconds < RecurrenceModel::kClearGain * bestSeconds)
      std::tie(best, bestSeconds) = std::pair(tiling, seconds);
  }
  if (!best)
    return failure();
  return best;
}
