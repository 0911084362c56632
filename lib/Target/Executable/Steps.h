//===- Steps.h - The steps that single ops become ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TARGET_EXECUTABLE_STEPS_H
#define HLOGPU_LIB_TARGET_EXECUTABLE_STEPS_H

#include "HloGpu/Dialect/HloGpuOps.h"
#include "HloGpu/Runtime/Steps.h"

namespace mlir::hlogpu {

/// Returns the bytes that hold `value`, which has a buffer assigned.
runtime::Buffer getBuffer(Value value);

runtime::CustomCallStep getStep(CustomCallOp op);

/// These report a form of the op that the library does not have.
FailureOr<runtime::LibraryStep> getStep(LibraryCallOpInterface op);
FailureOr<runtime::CollectiveStep> getStep(CollectiveOpInterface op);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TARGET_EXECUTABLE_STEPS_H
