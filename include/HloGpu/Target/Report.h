//===- Report.h - What the compiler made of a program -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TARGET_REPORT_H
#define HLOGPU_TARGET_REPORT_H

#include "HloGpu/Runtime/Executable.h"
#include "mlir/Support/LLVM.h"

namespace mlir::hlogpu {

/// The cost of an executable. A loop body or a branch counts once, except where
/// trip counts are multiplied in.
struct Report {
  /// One distinct compiled kernel.
  struct Kernel {
    std::string name;
    uint64_t launches = 0, registers = 0, sharedBytes = 0, spillBytes = 0;
  };

  std::string chip;
  /// Kernel launches, library calls, collectives, copies and fills.
  uint64_t launches = 0;
  /// The same, with known trip counts multiplied in.
  uint64_t executedLaunches = 0;
  uint64_t allReduces = 0;
  /// All device memory but parameters, results, constants and the workspace.
  uint64_t tempBytes = 0;
  uint64_t workspaceBytes = 0;
  /// Over the launches outside loops, the size of each distinct buffer read
  /// plus that of each buffer written.
  uint64_t trafficBytes = 0;
  /// The bytes that each launch touches, with known trip counts multiplied in.
  uint64_t executedTrafficBytes = 0;
  uint64_t spillBytes = 0;
  /// The cost model's run time, with known trip counts multiplied in.
  double modelledSeconds = 0;
  /// How long the model has the program wait for collectives.
  double exposedSeconds = 0;
  std::vector<Kernel> kernels;

  /// Counts everything but the times, which only the IR can tell.
  static Report count(const runtime::Executable &executable);

  void writeJson(raw_ostream &os) const;
};

/// Returns a modelled figure as JSON can hold it. A product of trip counts may
/// have overflowed.
double clampForJson(double figure);

} // namespace mlir::hlogpu

#endif // HLOGPU_TARGET_REPORT_H
