//===- Options.h - The command line of hlogpu-exec --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TOOLS_HLOGPU_EXEC_OPTIONS_H
#define HLOGPU_TOOLS_HLOGPU_EXEC_OPTIONS_H

#include "HloGpu/Arrays/Compare.h"

namespace mlir::hlogpu::runtime {

struct ExecOptions {
  std::string executable;
  std::vector<std::string> inputs, expected, libraries;
  std::string outputDirectory, report;
  Criterion tolerance = Tolerance::Close;
  uint64_t seed = 0, runs = 1, warmUps = 3, repeats = 20;
  bool showHelp = false, showVersion = false, listGpus = false,
       listLibraries = false, batch = false;

  /// Parses the arguments that follow the program's name.
  static Result<ExecOptions> parse(std::span<const std::string> arguments);

  static std::string getHelp();
};

} // namespace mlir::hlogpu::runtime

#endif // HLOGPU_TOOLS_HLOGPU_EXEC_OPTIONS_H
