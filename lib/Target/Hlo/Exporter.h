//===- Exporter.h - The stages of export ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TARGET_HLO_EXPORTER_H
#define HLOGPU_LIB_TARGET_HLO_EXPORTER_H

#include "HloGpu/Dialect/HloGpuOps.h"
#include "HloGpu/Target/HloText.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::hlogpu::hlo {

/// How a computation takes the arguments of its block.
enum class Parameters { Separate, Bundled };

/// Writes computations, each after those that it calls.
class ModuleWriter {
public:
  ModuleWriter(ModuleOp module, ExportOptions options)
      : options(options), symbols(module) {}

  /// These write a computation and return its name.
  StringRef writeRegion(Region &region, const Twine &name,
                        Parameters parameters, bool isEntry = false);
  StringRef writeCallee(func::CallOp call);

  /// Returns a name like `wanted`, with its `%`, that nothing has yet.
  StringRef claim(StringRef wanted);

  void error(Operation *op, const Twine &message) {
    if (!std::exchange(failed, true))
      op->emitOpError(message);
  }

  const ExportOptions options;
  std::string text;
  bool failed = false;

private:
  SymbolTable symbols;
  DenseMap<Operation *, StringRef> callees;
  /// Each name in use, with the last suffix that was tried after it.
  llvm::StringMap<unsigned> names;
  int depth = 0;
};

/// Returns the lines of the computation for `block`, once `module` has written
/// the computations that they call.
std::string spellInstructions(ModuleWriter &module, Block &block,
                              Parameters parameters);

/// Writes `, name=value` for each of HLO's attributes of `op`, but for those
/// that name computations or instructions.
void printFields(raw_ostream &os, Operation *op);

/// Lists the shapes of `count` of the arrays of `call`, which has layouts.
std::string spellWithLayouts(CustomCallOp call, size_t first, size_t count);

} // namespace mlir::hlogpu::hlo

#endif // HLOGPU_LIB_TARGET_HLO_EXPORTER_H
