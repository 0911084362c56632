//===- FfiHandler.h - Runs an executable as a call from XLA -----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_PYTHON_SRC_FFIHANDLER_H
#define HLOGPU_PYTHON_SRC_FFIHANDLER_H

#include "HloGpu/Runtime/CustomCall.h"
#include "xla/ffi/api/c_api.h"

namespace mlir::hlogpu::python {

/// What to register with JAX for one platform.
///
/// The call's one attribute is a serialised executable for one device. Its
/// operands are the parameters. Its results are the program's and then a buffer
/// of `LoadedProgram::getScratchBytes`, which XLA can thus share among calls.
struct FfiTarget {
  /// Serves three stages: XLA instantiates a call once, and then initialises
  /// and executes it in each run.
  XLA_FFI_Handler *handler;
  /// The type of the state that instantiating makes. XLA assigns the number.
  XLA_FFI_TypeId *stateType;
  const XLA_FFI_TypeInfo *stateInfo;
};

FfiTarget getFfiTarget(runtime::Platform platform);

} // namespace mlir::hlogpu::python

#endif // HLOGPU_PYTHON_SRC_FFIHANDLER_H
