//===- LibraryCalls.cpp - What the library calls overwrite and cost -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/HloGpuOps.h"

#include <cmath>

using namespace mlir;
using namespace mlir::hlogpu;

using Need = Overwrite::Need;

SmallVector<Overwrite> MatmulOp::getOverwrites() {
  if (!getAddend())
    return {};
  return {{getAddendMutable()[0].getOperandNumber(), 0, Need::Optional}};
}

LibraryWork MatmulOp::getWork() {
  bool isNarrow = getByteWidth(getElementType(getLhs())) <= 2;
  return {.multiplyAdds = llvm::product_of(getSizes(), 1.0),
          .allowsTensorCores =
              isNarrow || getPrecision() != Precision::Highest};
}

// cuDNN's graph API does not promise that an addend can be overwritten.
SmallVector<Overwrite> ConvOp::getOverwrites() { return {}; }

LibraryWork ConvOp::getWork() {
  // 500 TFLOP/s on an H100, where a matrix product has 692.
  constexpr double kRelativeRate = 0.722;
  // Tensor cores take the features of a group in whole vectors.
  int64_t width = getByteWidth(getElementType(getLhs()));
  auto align = [&](int64_t features) {
    return double(llvm::alignTo(features * width, 16)) / double(width);
  };
  ArrayRef<int64_t> filter = getShape(getFilter());
  double positions = llvm::product_of(getShape(getOutput()).drop_back(), 1.0);
  return {.multiplyAdds = positions * double(getGroups()) *
                          llvm::product_of(getWindow().getSizes(), 1.0) *
                          align(filter.front() / getGroups()) *
                          align(filter.back()),
          .allowsTensorCores =
              width <= 2 || getPrecision() != Precision::Highest,
          .relativeRate = kRelativeRate};
}

SmallVector<Overwrite> FftOp::getOverwrites() {
  if (getKind() != FftKind::IRFFT)
    return {};
  return {{0, std::nullopt, Need::Required}};
}

LibraryWork FftOp::getWork() {
  LibraryWork work{.passes = unsigned(getLengths().size())};
  for (int64_t length : getLengths())
    work.multiplyAdds += getNumElements(getOperand()) * std::log2(length + 1);
  return work;
}

/// Returns the work of a solver in which the mean result element is a sum over
/// `share` of a row of the first operand.
static LibraryWork getSolverWork(Operation *op, double share) {
  return {share * getNumElements(op->getResult(0)) *
          getShape(op->getOperand(0)).back()};
}

SmallVector<Overwrite> TriangularSolveOp::getOverwrites() {
  return {{1, 0, Need::Required}};
}

LibraryWork TriangularSolveOp::getWork() {
  return getSolverWork(*this, 1.0 / 2);
}

SmallVector<Overwrite> PotrfOp::getOverwrites() {
  return {{0, 0, Need::Required}};
}

LibraryWork PotrfOp::getWork() { return getSolverWork(*this, 1.0 / 6); }

SmallVector<Overwrite> LapackOp::getOverwrites() {
  if (getRoutine() == LapackRoutine::Gesvd ||
      getRoutine() == LapackRoutine::Gesvdj)
    return {{0, std::nullopt, Need::Required}};
  return {{0, 0, Need::Required}};
}

/// The counts are LAPACK's, for square matrices. Each column has steps that
/// wait for the one before, and only `geqrf` and a square `getrf` overlap a
/// batch's.
LibraryWork LapackOp::getWork() {
  double order = std::min(getRows(), getColumns());
  double batch = llvm::product_of(getShape(getOperand(0)).drop_back(2), 1.0);
  bool hasVectors = getVectors() != VectorSet::None;
  auto count = [&](double share, double stepsPerColumn) {
    return LibraryWork{.multiplyAdds =
                           share * order * getNumElements(getOperand(0)),
                       .serialSteps = stepsPerColumn * order};
  };
  switch (getRoutine()) {
  case LapackRoutine::Getrf:
    return count(1.0 / 3, getRows() == getColumns() ? 1 : batch);
  case LapackRoutine::Geqrf:
    return count(2.0 / 3, 2);
  case LapackRoutine::Orgqr:
    return count(2.0 / 3, batch);
  case LapackRoutine::Syevd:
    return count(hasVectors ? 7.0 / 3 : 2.0 / 3, 6 * batch);
  case LapackRoutine::Gesvd:
  case LapackRoutine::Gesvdj:
    return count(hasVectors ? 11 : 4.0 / 3, (hasVectors ? 40 : 12) * batch);
  }
  llvm_unreachable("unknown routine");
}
