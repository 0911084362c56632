//===- VerifyBuffers.cpp - Runs the buffer verifier -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Assignment.h"
#include "HloGpu/Analysis/Memory/BufferVerifier.h"
#include "HloGpu/Transforms/Buffers/Passes.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_VERIFYBUFFERSPASS
#include "HloGpu/Transforms/Buffers/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

namespace {

struct VerifyBuffersPass
    : hlogpu::impl::VerifyBuffersPassBase<VerifyBuffersPass> {
  void runOnOperation() override {
    markAllAnalysesPreserved();
    auto functions = getBufferedFunctions(getOperation());
    if (failed(functions) ||
        llvm::any_of(*functions, [](func::FuncOp function) {
          return failed(verifyBuffers(function));
        }))
      signalPassFailure();
  }
};

} // namespace
