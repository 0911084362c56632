//===- Estimates.cpp - The times of the ways to scatter -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Estimates.h"

#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Caches.h"
#include "HloGpu/Kernels/Hardware.h"
#include "HloGpu/Kernels/Scatter/Scatter.h"
#include "HloGpu/Kernels/Sort/Radix.h"

#include <cmath>

using namespace mlir;
using namespace mlir::hlogpu;

/// One block sorts the updates of each private copy.
static constexpr int64_t kMinPrivateChunk = 256, kMaxPrivateChunk = 4096;
/// What a bitonic network spends on an element, for the square of its depth.
static constexpr double kNetworkOperations = 10;
/// One block reduces this many elements.
static constexpr int64_t kOneStageTerms = 32768;
/// What a reduction spends on an element that it masks.
static constexpr double kMaskOperations = 12;
/// What a thread spends on each of its atomics.
static constexpr double kAtomicOperations = 20;
/// A kernel too small to fill the chip takes about this many launches' time.
static constexpr double kLaunchesPerSmallKernel = 1.5;

ScatterEstimates::ScatterEstimates(const PlainScatter &scatter,
                                   const Chip &chip)
    : scatter(scatter), chip(chip), rows(scatter.getNumRows()),
      count(scatter.getNumUpdates()),
      rowBytes(getByteSize(scatter.updates.front()) / count) {}

double ScatterEstimates::getMemory(double bytes) const {
  return bytes / chip.bytesPerSecond;
}

double ScatterEstimates::getCache(double bytes) const {
  return getMemory(bytes) / kL2Speedup;
}

double ScatterEstimates::getArithmetic(double operations) const {
  return operations / chip.operationsPerSecond;
}

double ScatterEstimates::getSmallKernel() const {
  return kLaunchesPerSmallKernel * chip.launchSeconds;
}

/// Returns the time to fill the input, which has `bytes`, if it is a fill.
double ScatterEstimates::getFill(double bytes) const {
  return scatter.startsFromFill() ? chip.launchSeconds + getMemory(bytes) : 0;
}

/// Returns this scatter's part of the time to sort each `length` keys.
double ScatterEstimates::getSorting(int64_t length) const {
  if (scatter.order != PlainScatter::Order::Any)
    return 0;
  double seconds =
      std::ceil(std::log2(rows + 1) / kMaxDigitBits) *
      estimateRadixPassSeconds(std::ceil(count / length), length, chip);
  if (length <= kMaxPrivateChunk) {
    // A block takes as long on an idle chip as beside others.
    double keys = std::max<double>(count, length * chip.multiprocessors);
    double each = kNetworkOperations * std::pow(std::log2(length), 2);
    seconds =
        std::min(seconds, chip.launchSeconds + getArithmetic(keys * each));
  }
  return seconds / scatter.usesOfKeys;
}

/// Returns the time to read the updates in the order of their keys. Each thread
/// of a row also reads where that comes from.
double ScatterEstimates::getSortedReads() const {
  return getMemory(count * rowBytes) +
         getCache(count * rowBytes * kWordBytes / kVectorBytes);
}

double ScatterEstimates::getAtomics(Type type) const {
  Value input = scatter.inputs.front();
  ScatterWork work =
      ScatterWork::getAtomic(input, scatter.updates.front(), type);
  double size = getNumElements(input) * getByteWidth(type);
  double elements = getNumElements(scatter.updates.front());
  double seconds = getSmallKernel() +
                   getMemory(count * (rowBytes + kWordBytes) + work.dramBytes) +
                   getCache(work.cacheBytes);
  seconds = std::max(seconds, getArithmetic(elements * kAtomicOperations));
  if (type == getElementType(input))
    return seconds + getFill(size);
  // The rows are widened before, and narrowed after.
  return seconds + 2 * (chip.launchSeconds + getMemory(rows * rowBytes + size));
}

double ScatterEstimates::getCounts(const PlainScatter &counting) const {
  Value counts = counting.inputs.front();
  return ScatterEstimates(counting, chip).getAtomics(getElementType(counts)) +
         chip.launchSeconds +
         getMemory(getByteSize(counts) +
                   (scatter.startsFromFill() ? 1 : 2) * rows * rowBytes);
}

double ScatterEstimates::getMasks() const {
  double terms = rows * getNumElements(scatter.updates.front());
  double bytes = count * (rowBytes + kWordBytes);
  double rereads = getMemory((rows - 1) * bytes);
  if (bytes <= chip.l2Bytes / 2.0)
    rereads /= kL2Speedup * (bytes <= kL1Bytes ? kL1Speedup : 1);
  bool hasOneStage = getNumElements(scatter.updates.front()) <= kOneStageTerms;
  return chip.launchSeconds + (hasOneStage ? 0 : getSmallKernel()) +
         getMemory(bytes) +
         std::max(rereads, getArithmetic(terms * kMaskOperations));
}

double ScatterEstimates::getPrivatized(int64_t chunk) const {
  // The copies are filled, updated and reduced.
  double copies = std::ceil(count / chunk) * rows;
  double bytes =
      scatter.getRowSize() *
      getByteWidth(getSumType(getElementType(scatter.inputs.front())));
  return getSorting(chunk) + 2 * chip.launchSeconds + getSmallKernel() +
         getSortedReads() +
         getMemory(2 * (copies + count) * bytes + rows * rowBytes);
}

int64_t ScatterEstimates::choosePrivateChunk() const {
  int64_t best = kMinPrivateChunk;
  for (int64_t chunk = 2 * kMinPrivateChunk; chunk <= kMaxPrivateChunk;
       chunk *= 2)
    if (getPrivatized(chunk) < getPrivatized(best))
      best = chunk;
  return best;
}

double ScatterEstimates::getSort() const {
  double seconds = chip.launchSeconds + getSorting(count) + getSortedReads();
  double inPlace = getFill(rows * rowBytes) + getMemory(2 * count * rowBytes);
  if (count <= kMaxOrderedUpdates)
    return seconds + inPlace;
  seconds += countLevelsOfTotals(count) * getSmallKernel();
  if (!writesAllRows(scatter))
    return seconds + inPlace;
  return seconds + getSmallKernel() / scatter.usesOfKeys +
         getMemory((scatter.startsFromFill() ? 1 : 2) * rows * rowBytes);
}
