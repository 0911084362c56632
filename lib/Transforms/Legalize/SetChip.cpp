//===- SetChip.cpp - Records the target -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Chip.h"
#include "HloGpu/Transforms/Legalize/Passes.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_SETCHIPPASS
#include "HloGpu/Transforms/Legalize/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

namespace {

struct SetChipPass : hlogpu::impl::SetChipPassBase<SetChipPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(Chip::resolve(getOperation(), chip)))
      signalPassFailure();
  }
};

} // namespace
