//===- Bytecode.h - The dialect's version in bytecode -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_DIALECT_BYTECODE_H
#define HLOGPU_LIB_DIALECT_BYTECODE_H

#include "mlir/Bytecode/BytecodeImplementation.h"

namespace mlir::hlogpu {

/// Stamps bytecode with a version, so that a later release can upgrade it and
/// an earlier one does not misread it.
struct HloGpuBytecode final : BytecodeDialectInterface {
  explicit HloGpuBytecode(Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  void writeVersion(DialectBytecodeWriter &writer) const override;

  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const override;
};

/// Returns the version of the dialect in the bytecode that is being read.
uint64_t getBytecodeVersion(DialectBytecodeReader &reader);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_DIALECT_BYTECODE_H
