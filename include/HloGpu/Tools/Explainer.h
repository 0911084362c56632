//===- Explainer.h - Follows a compile, to explain it -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TOOLS_EXPLAINER_H
#define HLOGPU_TOOLS_EXPLAINER_H

#include "HloGpu/Tools/Explanation.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir {
class PassManager;
} // namespace mlir

namespace mlir::hlogpu {

/// A decision that a pass reported.
struct Decision {
  std::string pass, text;
  bool isMissed;
  /// The second is set if the decision is about a pair of kernels.
  LocationAttr loc, neighbour;
};

/// Collects the remarks of the context of a module for as long as it lives, and
/// watches the passes that compile the module.
class Explainer {
public:
  Explainer(ModuleOp module, const Chip &chip,
            const llvm::SourceMgr *sourceMgr);
  ~Explainer();

  /// To be called for each pass manager that runs on the module.
  void watch(PassManager &pm);

  /// Returns the page, once the module is lowered.
  std::string getPage(const Report &report);

private:
  ModuleOp module;
  const Chip &chip;
  const llvm::SourceMgr *sourceMgr;
  std::vector<Decision> decisions;
  /// The module with its buffers, before launches replace its fusions.
  OwningOpRef<ModuleOp> planned;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_TOOLS_EXPLAINER_H
