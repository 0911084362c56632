//===- Functions.h - How a pass enters a function ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TRANSFORMS_UTILS_FUNCTIONS_H
#define HLOGPU_TRANSFORMS_UTILS_FUNCTIONS_H

#include "mlir/IR/Operation.h"

namespace mlir::hlogpu {

/// Returns whether `function` is part of a tensor program, and no helper that
/// another dialect computes on scalars.
bool isTensorFunction(Operation *function);

/// Takes the buffers off `function` and its ops.
void dropBuffers(Operation *function);

/// Gives `rewrite` each function under `root`, until it fails. It sees no
/// buffers, and no loop with invariants. A function that it leaves as it was
/// gets its buffers back; any other needs new ones.
LogicalResult
rewriteFunctions(Operation *root,
                 function_ref<LogicalResult(Operation *)> rewrite);

/// Does the same for each step block, outer ones first.
void rewriteStepBlocks(Operation *root, function_ref<void(Block &)> rewrite);

/// Returns how many ops of the given kinds `root` holds, for a statistic.
template <typename... Ops>
unsigned countOps(Operation *root) {
  unsigned count = 0;
  root->walk([&](Operation *op) { count += isa<Ops...>(op); });
  return count;
}

} // namespace mlir::hlogpu

#endif // HLOGPU_TRANSFORMS_UTILS_FUNCTIONS_H
