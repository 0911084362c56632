//===- Reducer.h - Shrinks a program that shows a fault ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TOOLS_REDUCER_H
#define HLOGPU_TOOLS_REDUCER_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::hlogpu {

/// Returns a program that is no larger than `module`, and for which
/// `isInteresting` holds as it does for `module`. It need not compute the same.
///
/// `isInteresting` sees only programs that verify, and must not change them.
/// Each one that it accepts is smaller than the last, and the last is returned.
OwningOpRef<ModuleOp> reduceProgram(ModuleOp module,
                                    function_ref<bool(ModuleOp)> isInteresting);

} // namespace mlir::hlogpu

#endif // HLOGPU_TOOLS_REDUCER_H
