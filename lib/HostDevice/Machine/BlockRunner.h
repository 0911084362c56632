//===- BlockRunner.h - Runs the warps of thread blocks ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_HOSTDEVICE_MACHINE_BLOCKRUNNER_H
#define HLOGPU_LIB_HOSTDEVICE_MACHINE_BLOCKRUNNER_H

#include "Warp.h"

namespace mlir::hlogpu::runtime::host {

/// Plays one multiprocessor that holds one block at a time. Its warps take
/// turns from one barrier to the next.
class BlockRunner {
public:
  /// Runs the blocks from `begin` up to `end`.
  Status run(const Launch &launch, uint32_t begin, uint32_t end);

private:
  void runWarpsInTurn();
  void runWarpsTogether();
  bool waitsAtBarrier(std::span<Warp> active);

  ThreadBlock block;
  std::vector<Warp> warps;
  std::vector<Column> shared;
};

} // namespace mlir::hlogpu::runtime::host

#endif // HLOGPU_LIB_HOSTDEVICE_MACHINE_BLOCKRUNNER_H
