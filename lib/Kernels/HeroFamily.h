//===- HeroFamily.h - What scatters, sorts and scans share ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_KERNELS_HEROFAMILY_H
#define HLOGPU_LIB_KERNELS_HEROFAMILY_H

#include "HloGpu/Kernels/Family.h"

namespace mlir::hlogpu {

/// A family in whose kernels one `Hero` op gives all the results. Indexed ops
/// without a cooperative reduction may compute its operands.
template <typename Hero, KernelFamily Id>
class HeroFamily : public Family {
public:
  bool claims(const KernelOps &kernel) const override {
    return isa_and_present<Hero>(kernel.hero);
  }

  FailureOr<KernelShape> classify(const KernelOps &kernel,
                                  StringRef &reason) const override {
    if (!kernel.reductions.empty())
      return refuse(reason, "a scatter, sort or scan cannot share a kernel "
                            "with a cross-thread reduction");
    if (llvm::any_of(kernel.results, [&](Value result) {
          return result.getDefiningOp() != kernel.hero;
        }))
      return refuse(
          reason,
          "a scatter, sort or scan must produce all of its kernel's results");
    return KernelShape{Id};
  }
};

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_KERNELS_HEROFAMILY_H
