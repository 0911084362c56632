//===- Scan.h - Kernels for prefix sums -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_KERNELS_SCAN_SCAN_H
#define HLOGPU_KERNELS_SCAN_SCAN_H

#include "HloGpu/Kernels/Family.h"
#include "HloGpu/Kernels/Runs.h"

namespace mlir::hlogpu {

/// Takes a scan, and the indexed ops that compute its inputs.
const Family &getScanFamily();

} // namespace mlir::hlogpu

#endif // HLOGPU_KERNELS_SCAN_SCAN_H
