//===- Family.h - The interface of a kernel family --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A family is one way to spread a fusion over threads. Fusion, tiling, the cost
// model and buffer assignment ask it through this interface.
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_KERNELS_FAMILY_H
#define HLOGPU_KERNELS_FAMILY_H

#include "HloGpu/Kernels/Chip.h"
#include "HloGpu/Kernels/KernelShape.h"

namespace mlir::hlogpu {

/// Ops that are to be one kernel, in topological order.
struct KernelOps {
  ArrayRef<Operation *> ops;
  ValueRange results;
  /// Those that several threads share.
  SmallVector<Operation *> reductions = {};
  /// The one that cannot compute an element alone, such as a sort, or null.
  Operation *hero = nullptr;
};

/// What a tiling adds to the arithmetic and the accesses of a fusion's ops.
struct TilingCost {
  double threads = 0;
  /// What each of them spends on finding its work and on exchanging values.
  double operations = 0;
  /// How often an element is computed, counting further passes and idle lanes.
  double repetition = 1;
};

class Family {
public:
  virtual ~Family() = default;

  /// Returns the family that `id` names, and all of them.
  static const Family &get(KernelFamily id);
  static ArrayRef<const Family *> getAll();

  /// Returns whether the hero or the reductions of `kernel` call for this
  /// family. At most one says so.
  virtual bool claims(const KernelOps &kernel) const = 0;

  /// Returns the shape of a kernel that it claims, or fails and sets `reason`.
  virtual FailureOr<KernelShape> classify(const KernelOps &kernel,
                                          StringRef &reason) const = 0;

  /// Returns which pass must rewrite the hero of a classified fusion before it
  /// can be emitted, as a message, or nothing.
  virtual std::string findMissingPass(FusionOp fusion) const { return {}; }

  /// Returns whether the family can compute a fusion of another's `shape` too.
  virtual bool canReplace(FusionOp fusion, const KernelShape &shape) const {
    return false;
  }

  /// Returns the tilings that are worth pricing, the likeliest first.
  virtual SmallVector<TilingAttr> getCandidates(FusionOp fusion,
                                                const KernelShape &shape,
                                                const Chip &chip) const = 0;

  /// Returns the number that the vector of `tiling` must divide, or 0 for any.
  virtual int64_t getAlignment(FusionOp fusion, const KernelShape &shape,
                               TilingAttr tiling) const = 0;

  /// Returns any other reason why its emitter cannot obey `tiling`.
  virtual StringRef findFault(const KernelShape &shape,
                              TilingAttr tiling) const {
    return {};
  }

  /// Prices a valid `tiling` of `fusion`, which iterates over `elements`. The
  /// figures are issue slots in the PTX of the family's emitter.
  virtual TilingCost getCost(FusionOp fusion, const KernelShape &shape,
                             TilingAttr tiling, int64_t elements) const = 0;

  /// Returns the inputs that results may overwrite, under any tiling.
  virtual SmallVector<Overwrite> getOverwrites(FusionOp fusion,
                                               const KernelShape &shape) const {
    return {};
  }

protected:
  static LogicalResult refuse(StringRef &reason, StringRef why) {
    reason = why;
    return failure();
  }
};

} // namespace mlir::hlogpu

#endif // HLOGPU_KERNELS_FAMILY_H
