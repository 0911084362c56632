//===- Explanation.h - What the page shows ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TOOLS_EXPLANATION_H
#define HLOGPU_TOOLS_EXPLANATION_H

#include "HloGpu/Dialect/HloGpuOps.h"
#include "HloGpu/Kernels/Chip.h"
#include "HloGpu/Kernels/Traffic.h"
#include "HloGpu/Target/Report.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::hlogpu {

/// The steps of a program in their order, with those of a loop or a conditional
/// right after it. Steps are named by their places in that list.
struct Explanation {
  /// Why a step is apart from the earlier step `other`, or else any decision
  /// about it.
  struct Note {
    std::string pass, text;
    /// Whether the pass declined to do something.
    bool isMissed;
    std::optional<unsigned> other;
    bool operator==(const Note &) const = default;
  };

  /// An array that a step reads.
  struct Input {
    /// The value that was stored, and not a view of it.
    Value value;
    /// None for a parameter or a constant.
    std::optional<unsigned> writer;
  };

  struct Step {
    Operation *op = nullptr;
    /// The loop or conditional around the step.
    std::optional<unsigned> parent;
    /// The last step within this one, or else this one.
    unsigned last = 0;
    /// The product of the known trip counts around the step.
    double runs = 1;
    /// The modelled time of one run.
    double seconds = 0;
    Traffic traffic;
    SmallVector<Input> inputs;
    /// The ops that the step computes, within fusions or not.
    SmallVector<Operation *> ops;
    /// For a fusion or a pack, what it became.
    LaunchOp launch;
    SmallVector<Note, 0> notes;
  };

  /// A value that is no result, and the first and last step that it occupies
  /// memory for. One that is overwritten in place ends a step earlier.
  struct Temporary {
    Value value;
    unsigned first, last;
  };

  std::string name;
  std::vector<Step> steps;
  std::vector<Temporary> temporaries;
};

/// Returns the steps and temporaries of `entry`, which has buffers and still
/// its fusions. Leaves out launches and notes.
Explanation survey(Operation *entry, const Chip &chip);

/// Returns the value within a fusion or a pack that `value` is, or else itself.
Value getInnermostValue(Value value);

/// Returns the HTML page. `sourceMgr` may be null.
std::string renderPage(const Explanation &explanation, const Report &report,
                       const llvm::SourceMgr *sourceMgr);

} // namespace mlir::hlogpu

#endif // HLOGPU_TOOLS_EXPLANATION_H
