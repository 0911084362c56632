//===- FusionRemarks.h - What a fusion pass did and declined ----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_FUSION_FUSIONREMARKS_H
#define HLOGPU_LIB_TRANSFORMS_FUSION_FUSIONREMARKS_H

#include "HloGpu/Transforms/Utils/Remarks.h"
#include "mlir/Pass/Pass.h"

namespace mlir::hlogpu {

/// Emits remarks whose category is the name of a pass.
class FusionRemarks {
public:
  explicit FusionRemarks(const Pass &pass) : category(pass.getArgument()) {}

  /// Reports a new kernel at `loc` that joins `count` of `what`.
  void fused(Location loc, StringRef what, size_t count) const {
    remark::passed(loc, remark::RemarkOpts::name("Fused").category(category))
        << remark::add("joined {0} {1}", count, what);
  }

  /// Reports why the kernel at `loc` was not joined, with `neighbour` if the
  /// reason is about one pair.
  void declined(Location loc, StringRef reason,
                LocationAttr neighbour = {}) const {
    reportDeclined(category, loc, reason, neighbour);
  }

private:
  StringRef category;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_FUSION_FUSIONREMARKS_H
