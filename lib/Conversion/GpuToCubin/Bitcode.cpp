//===- Bitcode.cpp - PTX for kernels that are stored as bitcode -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Conversion/GpuToCubin/Bitcode.h"

#include "PtxCompiler.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;

Expected<std::string> mlir::hlogpu::compileBitcodeToPtx(StringRef bitcode,
                                                        StringRef name) {
  std::optional<Chip> chip = Chip::find(name);
  if (!chip)
    return createStringError("unknown chip '" + name + "'");
  LLVMContext context;
  Expected<std::unique_ptr<Module>> module =
      parseBitcodeFile(MemoryBufferRef(bitcode, "kernel"), context);
  if (!module)
    return module.takeError();
  if (verifyModule(**module))
    return createStringError("the bitcode is not valid LLVM IR");

  // The instructions that may be contracted say so themselves.
  PtxCompiler compiler(*chip, /*fastMath=*/false);
  cantFail(compiler.optimize(**module, /*toolkit=*/nullptr));
  return compiler.emit(**module);
}
