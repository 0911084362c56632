//===- Compile.h - From a program to an executable --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_PIPELINES_COMPILE_H
#define HLOGPU_PIPELINES_COMPILE_H

#include "HloGpu/Analysis/Chip.h"
#include "HloGpu/Dialect/DeviceCounts.h"
#include "HloGpu/Pipelines/Report.h"
#include "HloGpu/Runtime/Executable.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/SourceMgr.h"

#include <stop_token>

namespace mlir {
class FallbackAsmResourceMap;
class PassManager;
} // namespace mlir

namespace mlir::hlogpu {

struct LoadOptions {
  /// For HLO text whose header is silent on them; see `inferDeviceCounts`.
  DeviceCounts counts = {};
  /// Gets the external resources of MLIR, such as a reproducer's pipeline.
  FallbackAsmResourceMap *resources = nullptr;
};

/// Returns the verified module in the main buffer of `sourceMgr`, which holds
/// HLO text, MLIR text or MLIR bytecode. Otherwise reports an error and returns
/// null. `context` needs the dialects of `registerDialects`.
OwningOpRef<ModuleOp> loadProgram(llvm::SourceMgr &sourceMgr,
                                  MLIRContext *context,
                                  const LoadOptions &options = {});

/// Does the same for the file `path`, or for standard input if that is "-".
/// The text becomes the main buffer of `sourceMgr`, which has none yet.
OwningOpRef<ModuleOp> loadProgram(StringRef path, llvm::SourceMgr &sourceMgr,
                                  MLIRContext *context,
                                  const LoadOptions &options = {});

/// Returns a copy of `contents` without a byte-order mark.
std::unique_ptr<llvm::MemoryBuffer> makeProgramBuffer(StringRef contents,
                                                      StringRef name);

/// Returns the contents of the file `path`, or of standard input if that is
/// "-", without a byte-order mark. Otherwise reports an error and returns null.
std::unique_ptr<llvm::MemoryBuffer> readProgramFile(StringRef path,
                                                    MLIRContext *context);

/// Reports an error if the main buffer of `sourceMgr` is MLIR text that
/// nests so deeply that MLIR might run out of stack.
LogicalResult checkNesting(llvm::SourceMgr &sourceMgr, MLIRContext *context);

/// Returns how to convert `contents` if they look like StableHLO, or nothing.
StringRef getStableHloAdvice(StringRef contents);

struct CompileOptions {
  std::string chip = kDefaultChip.str();
  bool fastMath = false;
  /// The most bytes that temporaries may take.
  std::optional<int64_t> memoryLimit;
  /// Without `ptxas` there are no cubins, and only the host device can run the
  /// executable. No CUDA Toolkit is needed then.
  bool runPtxas = true;
  /// The folder with `bin/ptxas` and `nvvm/libdevice`; searched for if empty.
  std::string toolkit;
  /// If set, the folder that gets the IR after each pass, the PTX and cubins.
  std::string dumpDirectory;
  /// Whether cubins map their instructions to source lines, for profilers.
  bool lineInfo = false;
  /// Whether to make the page that explains the compilation. That does not
  /// change the executable, but it replaces the context's remark engine.
  bool explain = false;
  /// If set, what the program was loaded from. The page quotes its lines.
  const llvm::SourceMgr *sourceMgr = nullptr;
  /// If set, registered passes that run in place of `hlogpu-optimize`. Whatever
  /// they leave undone that lowering needs is done after them.
  std::optional<std::string> pipeline;
  /// If set, the file that gets the IR and the pipeline when a pass crashes or
  /// fails, for `hlogpu-opt --run-reproducer`.
  std::string crashReproducer;
  /// See `makeStoppable`.
  std::stop_token stop;
};

/// Makes `pm` fail before its next pass or kernel once `stop` is requested. If
/// it can be, this replaces the action handler of the context.
void makeStoppable(PassManager &pm, const std::stop_token &stop);

struct Compilation {
  runtime::Executable executable;
  Report report;
  /// With `explain`, a self-contained HTML page. It can also stand within
  /// another page, any number of times.
  std::string explanation = {};
};

/// Compiles `module`, which is verified, and leaves it lowered. Errors go to
/// the diagnostic handler of its context.
FailureOr<Compilation> compile(ModuleOp module, const CompileOptions &options);

} // namespace mlir::hlogpu

#endif // HLOGPU_PIPELINES_COMPILE_H
