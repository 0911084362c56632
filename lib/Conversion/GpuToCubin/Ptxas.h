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
  /// Shared with the other kernels of its batch, which it holds too.
  std::shared_ptr<const std::string> bytes;
  int64_t registers = 0, sharedBytes = 0;
  /// The bytes of spill stores plus those of spill loads.
  int64_t spillBytes = 0;
};

/// Runs the program `ptxas` once on a `batch` of PTX modules, and returns what
/// it made of each. With `lineInfo`, the cubin keeps their source lines.
llvm::Expected<std::vector<Cubin>> runPtxas(StringRef ptxas,
                                            ArrayRef<StringRef> batch,
                                            StringRef chip, bool lineInfo);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_CONVERSION_GPUTOCUBIN_PTXAS_H
