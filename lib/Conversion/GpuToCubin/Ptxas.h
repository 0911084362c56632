//===- Ptxas.h - Runs NVIDIA's assembler ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_CONVERSION_GPUTOCUBIN_PTXAS_H
#define HLOGPU_LIB_CONVERSION_GPUTOCUBIN_PTXAS_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

namespace mlir::hlogpu {

/// What `ptxas` made of a kernel.
struct Cubin {
  std::string bytes;
  int64_t registers = 0, sharedBytes = 0;
  /// The bytes of spill stores plus those of spill loads.
  int64_t spillBytes = 0;
};

/// Runs the program `ptxas`. With `lineInfo`, the cubin keeps the source lines
/// in `ptx`.
llvm::Expected<Cubin> runPtxas(StringRef ptxas, StringRef ptx, StringRef chip,
                               bool lineInfo);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_CONVERSION_GPUTOCUBIN_PTXAS_H
