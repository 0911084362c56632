//===- StepConstraints.h - What a moving step may not pass ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_FUSION_STEPCONSTRAINTS_H
#define HLOGPU_LIB_TRANSFORMS_FUSION_STEPCONSTRAINTS_H

#include "HloGpu/Analysis/Memory/StepGraph.h"

namespace mlir::hlogpu {

/// The steps that must stay before and after one step.
struct StepConstraints {
  SmallVector<StepId, 2> predecessors, successors;
  /// Whether the step should overwrite a donated, carried or updated array.
  bool overwrites = false;
};

/// Returns the constraints of each step of `graph`. Dependences pass through
/// reshapes and constants, which have none themselves. A step that should
/// overwrite an array also keeps its order with that array's other readers.
std::vector<StepConstraints> getStepConstraints(const StepGraph &graph);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_FUSION_STEPCONSTRAINTS_H
