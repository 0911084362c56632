//===- GraphSegments.h - Which steps are recorded together ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_RUNTIME_GRAPHSEGMENTS_H
#define HLOGPU_LIB_RUNTIME_GRAPHSEGMENTS_H

#include "HloGpu/Runtime/Steps.h"

namespace mlir::hlogpu::runtime {

/// Consecutive steps of a block.
struct GraphSegment {
  std::span<const Step> steps;
  bool isWorthRecording = false;
};

/// Cuts a block into the longest segments that a device can record, and the
/// single steps between them. No recorded launch passes more than
/// `maxArgumentBytes`.
std::vector<GraphSegment> cutIntoSegments(std::span<const Step> steps,
                                          size_t maxArgumentBytes);

} // namespace mlir::hlogpu::runtime

#endif // HLOGPU_LIB_RUNTIME_GRAPHSEGMENTS_H
