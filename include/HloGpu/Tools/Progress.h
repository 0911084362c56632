//===- Progress.h - Shows how far a compile has come ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TOOLS_PROGRESS_H
#define HLOGPU_TOOLS_PROGRESS_H

#include "mlir/IR/Diagnostics.h"

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

namespace mlir::hlogpu {

/// While it lives, keeps one line on standard error that says what the context
/// is at. The line appears after half a second, and goes for good before the
/// first diagnostic. If standard error is no terminal, this does nothing.
class ProgressPrinter {
public:
  ProgressPrinter(StringRef tool, MLIRContext *context);
  ~ProgressPrinter();

private:
  void watch(function_ref<void()> transform, const tracing::Action &action);
  void keepPrinting();
  void stop();

  std::string tool;
  MLIRContext *context;
  std::optional<ScopedDiagnosticHandler> handler;
  std::thread thread;

  /// Guards the members below, and standard error.
  std::mutex mutex;
  std::condition_variable stopping;
  std::string activity;
  size_t kernelsDone = 0;
  bool isShown = false, isStopped = false;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_TOOLS_PROGRESS_H
