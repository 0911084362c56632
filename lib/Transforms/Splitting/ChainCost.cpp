//===- ChainCost.cpp - What a chain takes, whole or in chunks -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Nothing is fused yet, so this takes each stored array to have one kernel, and
// that kernel to be bound by memory.
//
//===----------------------------------------------------------------------===//

#include "Chain.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/LibraryCost.h"

using namespace mlir;
using namespace mlir::hlogpu;

static double getAccumulatorBytes(Value result) {
  return double(getNumElements(result)) *
         double(getByteWidth(getSumType(getElementType(result))));
}

/// Returns the most bytes of `stored` that are live at once. An array lives
/// until the last op into which its large, unstored descendants fuse.
static double getPeakBytes(const Chain &chain, const DenseSet<Value> &stored) {
  // How the live bytes change at each member, and when its operands are read.
  SmallVector<double> change(chain.members.size() + 1);
  DenseMap<Operation *, size_t> readTime;
  for (size_t time = chain.members.size(); time-- > 0;) {
    Operation *op = chain.members.begin()[time].first;
    readTime[op] = time;
    for (Value result : op->getResults()) {
      size_t end = time;
      for (Operation *user : result.getUsers())
        end = std::max(end, readTime.lookup(user));
      if (stored.contains(result)) {
        change[time] += double(getByteSize(result));
        change[end + 1] -= double(getByteSize(result));
      } else if (chain.isLarge(result) && !needsMemory(op)) {
        readTime[op] = end;
      }
    }
  }
  double live = 0, peak = 0;
  for (double bytes : change)
    peak = std::max(peak, live += bytes);
  return peak;
}

ChainCost::ChainCost(const Chain &chain, const Chip &chip, bool countShared)
    : chain(chain), chip(chip) {
  DenseSet<Value> stored;
  for (const auto &[op, cut] : chain.members) {
    for (Value result : op->getResults()) {
      auto bytes = double(getByteSize(result));
      bool isOutput = llvm::is_contained(chain.outputs, result);
      if (isOutput)
        endBytes += bytes;
      if (cut.accumulates()) {
        fixedBytes += getAccumulatorBytes(result) - bytes;
      } else if (isOutput) {
        copiedBytes += bytes;
        fixedBytes += chain.isLarge(result) ? bytes : 0;
      }
      // The library reads through these.
      bool isView =
          isa<ReshapeOp, TransposeOp>(op) && stored.contains(op->getOperand(0));
      if (!isOutput && (isView || !isStored(result, countShared)))
        continue;
      ++numKernels;
      kernelBytes += bytes;
      if (!isOutput && !cut.accumulates())
        stored.insert(result);
    }
  }
  intermediateBytes = getPeakBytes(chain, stored);

  for (auto [input, dim] : chain.inputs) {
    auto bytes = double(getByteSize(input));
    endBytes += bytes;
    auto producer = input.getDefiningOp<IndexedOpInterface>();
    if (producer && chain.isLarge(input) &&
        !isStored(input, /*orShared=*/false))
      fixedBytes += bytes;
    if (dim != kWhole) {
      copiedBytes += bytes;
      ++numKernels;
    } else if (!llvm::all_of(input.getUsers(), llvm::IsaPred<DotOp>)) {
      rereadBytes += bytes;
    }
  }
}

double ChainCost::getBytes(int64_t chunk) const {
  return (intermediateBytes + copiedBytes) * double(chunk) /
             double(chain.units) +
         fixedBytes;
}

double ChainCost::getProductSeconds(DotOp op, const OpCut &cut,
                                    double share) const {
  double bytes = double(getByteSize(op)) * (cut.accumulates() ? 1 : share);
  if (cut.accumulates() && share < 1)
    bytes = 2 * getAccumulatorBytes(op);
  for (auto [operand, dim] :
       llvm::zip_equal(op->getOperands(), cut.operandDims))
    bytes += double(getByteSize(operand)) * (dim == kWhole ? 1 : share);
  double terms = llvm::product_of(
      pick(getShape(op.getLhs()), op.getDims().getLhsContracting()), 1.0);
  Type type = getElementType(op.getLhs());
  LibraryWork work{.multiplyAdds = share * terms * double(getNumElements(op)),
                   .allowsTensorCores =
                       getByteWidth(type) <= 2 ||
                       op.getPrecision() != Precision::Highest};
  return getLibrarySeconds(work, type, bytes, chip);
}

double ChainCost::getSeconds(int64_t chunk) const {
  auto getTripSeconds = [&](int64_t units) {
    double share = double(units) / double(chain.units);
    double bytes =
        rereadBytes + share * (kernelBytes + (share < 1 ? 2 * copiedBytes : 0));
    double seconds =
        double(numKernels) * chip.launchSeconds + bytes / chip.bytesPerSecond;
    for (const auto &[op, cut] : chain.members)
      if (isa<DotOp>(op) && needsMemory(op))
        seconds += getProductSeconds(cast<DotOp>(op), cut, share);
    return seconds;
  };
  int64_t trips = chain.units / chunk, rest = chain.units % chunk;
  return double(trips) * getTripSeconds(chunk) +
         (rest == 0 ? 0 : getTripSeconds(rest));
}
