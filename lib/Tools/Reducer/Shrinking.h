//===- Shrinking.h - The ways to make a program smaller ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A reduction visits the places that it could change in a fixed order, and
// changes those that a selection picks. The outcome need not verify, or be
// smaller: the reducer checks both.
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TOOLS_REDUCER_SHRINKING_H
#define HLOGPU_LIB_TOOLS_REDUCER_SHRINKING_H

#include "HloGpu/Dialect/Program.h"

namespace mlir::hlogpu::reducer {

/// Picks the places whose numbers are in [begin, end).
class Selection {
public:
  Selection(size_t begin, size_t end) : begin(begin), end(end) {}

  /// Counts a place, and returns whether to change it.
  bool pick() {
    size_t place = count++;
    return begin <= place && place < end;
  }

  size_t getCount() const { return count; }

private:
  size_t begin, end, count = 0;
};

/// `entry` is null in a module that has none.
struct Candidate {
  ModuleOp module;
  func::FuncOp entry;
};

/// Drops results of the entry, and the ops that only they need.
void dropResults(Candidate program, Selection &selection);

/// Erases ops. In the entry, their results become parameters, and operands
/// without another use become results. Elsewhere, their results become zeros.
void cutOps(Candidate program, Selection &selection);

/// Replaces ops by operands of their results' types.
void bypassOps(Candidate program, Selection &selection);

/// Replaces calls, fusions, loops and branches by the ops of one region.
void inlineRegions(Candidate program, Selection &selection);

/// Drops the state of loops, and inputs and results of fusions and branches.
void narrowRegions(Candidate program, Selection &selection);

/// Drops the parameters and functions that nothing uses.
void dropUnused(Candidate program, Selection &selection);

/// Drops donations, and makes constants uniform.
void dropDetails(Candidate program, Selection &selection);

/// Makes all dimensions of one size smaller.
void shrinkEqualSizes(Candidate program, Selection &selection);

/// Does the same to the multiples of that size too, which keeps reshapes valid.
void shrinkMultipleSizes(Candidate program, Selection &selection);

} // namespace mlir::hlogpu::reducer

#endif // HLOGPU_LIB_TOOLS_REDUCER_SHRINKING_H
