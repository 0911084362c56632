//===- PtxFuzzer.cpp - Fuzzes the host device's PTX reader ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fuzzer.h"
#include "HostDevice/Decoder/DecodeKernel.h"

using namespace mlir::hlogpu::runtime;

void fuzz(std::string_view bytes) {
  Result<host::Program> program = host::decodeKernel(bytes, /*name=*/"");
  require(program.ok() || !program.status().message().empty(),
          "PTX that is refused gets a message");
}
