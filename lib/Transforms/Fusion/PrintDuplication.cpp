//===- PrintDuplication.cpp - Shows the duplication analysis --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Duplication.h"
#include "HloGpu/Transforms/Fusion/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/AsmState.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_PRINTDUPLICATIONPASS
#include "HloGpu/Transforms/Fusion/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

static StringRef getVerdict(bool isTooDuplicated) {
  return isTooDuplicated ? ", too duplicated\n" : "\n";
}

static void printFusion(FusionOp fusion, const DuplicationOptions &options,
                        AsmState &state, raw_ostream &os) {
  PositionSpace space(fusion.getContext());
  Duplication analysis = Duplication::of(space, fusion, options);
  os << "fusion ";
  llvm::interleaveComma(fusion.getResults(), os, [&](Value result) {
    result.printAsOperand(os, state);
  });
  os << (analysis.isAnyTooDuplicated() ? ": too duplicated\n" : ": fine\n");

  for (auto [input, argument] :
       llvm::zip_equal(fusion.getInputs(), fusion.getBody().getArguments())) {
    Operation *producer = input.getDefiningOp();
    os << "  input " << argument.getArgNumber();
    if (producer)
      os << " from " << producer->getName();
    os << ": " << analysis.getCount(argument)
       << getVerdict(producer &&
                     analysis.wouldBeTooDuplicated(producer, argument));
  }
  for (Operation *op : getFusedOps(fusion)) {
    int64_t count = analysis.getCount(op->getResult(0));
    os << "  ";
    op->getResult(0).printAsOperand(os, state);
    os << " = " << op->getName() << ": " << count
       << getVerdict(isTooDuplicated(op, count, options));
  }
}

namespace {

struct PrintDuplicationPass
    : hlogpu::impl::PrintDuplicationPassBase<PrintDuplicationPass> {
  using Base::Base;

  void runOnOperation() override {
    markAllAnalysesPreserved();
    if (rootUsageCount < 1) {
      emitError(getOperation()->getLoc())
          << "root-usage-count is " << rootUsageCount.getValue()
          << ", but must be positive";
      return signalPassFailure();
    }
    DuplicationOptions options{maxDuplication, rootUsageCount, exact};
    AsmState state(getOperation());
    for (FunctionOpInterface function : getFunctions(getOperation())) {
      llvm::outs() << "@" << function.getName() << "\n";
      function.walk([&](FusionOp fusion) {
        printFusion(fusion, options, state, llvm::outs());
      });
    }
  }
};

} // namespace
