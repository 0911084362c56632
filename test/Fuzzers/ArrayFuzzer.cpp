//===- ArrayFuzzer.cpp - Fuzzes .npy and .npz files -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fuzzer.h"
#include "HloGpu/Arrays/Npy.h"
#include "HloGpu/Arrays/Npz.h"

using namespace mlir::hlogpu::runtime;

static void checkRoundTrip(const Result<Array> &array) {
  if (!array.ok())
    return;
  std::string written = formatNpy(*array);
  Result<Array> again = parseNpy(written, array->getType());
  require(again.ok() && formatNpy(*again) == written,
          "an array that was read survives writing and reading");
}

void fuzz(std::string_view bytes) {
  if (!isNpz(bytes))
    return checkRoundTrip(parseNpy(bytes));
  Result<std::vector<NpzEntry>> entries = parseNpz(bytes);
  if (entries.ok())
    for (const NpzEntry &entry : *entries)
      checkRoundTrip(entry.read({ElementType::F32, {2, 3}}));
}
