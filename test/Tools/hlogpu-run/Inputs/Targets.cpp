//===- Targets.cpp - Custom call targets for the tests --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Runtime/CustomCallAbi.h"

#include <csignal>
#include <cstring>

static uint32_t &getScalar(const HloGpuBuffer *buffer) {
  return *static_cast<uint32_t *>(buffer->data);
}

// NOLINTBEGIN(readability-identifier-naming): the ABI gives the names.

extern "C" const char *hlogpu_host_double_it(const HloGpuCall *call) {
  getScalar(call->results) = 2 * getScalar(call->operands);
  return nullptr;
}

extern "C" const char *hlogpu_host_copy_six(const HloGpuCall *call) {
  std::memcpy(call->results->data, call->operands->data, 6 * sizeof(uint32_t));
  return nullptr;
}

extern "C" const char *hlogpu_host_die_unless_zero(const HloGpuCall *call) {
  if (getScalar(call->operands) != 0)
    std::raise(SIGKILL);
  getScalar(call->results) = 0;
  return nullptr;
}

extern "C" const char *hlogpu_host_fail_on_zero(const HloGpuCall *call) {
  getScalar(call->results) = getScalar(call->operands);
  return getScalar(call->operands) == 0 ? "the operand is zero" : nullptr;
}

// NOLINTEND(readability-identifier-naming)
