//===- Steps.cpp - What an executable asks of a device --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Runtime/Steps.h"

namespace mlir::hlogpu::runtime {

Status walkSteps(std::span<const Step> steps,
                 const std::function<Status(const Step &)> &visit) {
  for (const Step &step : steps) {
    HLOGPU_TRY(visit(step));
    if (const auto *loop = std::get_if<LoopStep>(&step.action)) {
      HLOGPU_TRY(walkSteps(loop->condition, visit));
      HLOGPU_TRY(walkSteps(loop->body, visit));
    }
    if (const auto *branch = std::get_if<BranchStep>(&step.action))
      for (const std::vector<Step> &arm : branch->branches)
        HLOGPU_TRY(walkSteps(arm, visit));
  }
  return {};
}

} // namespace mlir::hlogpu::runtime
