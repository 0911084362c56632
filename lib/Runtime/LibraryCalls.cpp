//===- LibraryCalls.cpp - The calls of NVIDIA's libraries -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Runtime/LibraryCalls.h"
#include "Checks.h"

#include <algorithm>

namespace mlir::hlogpu::runtime {

static Status checkMatrix(const Matrix &matrix, ElementType type, int64_t batch,
                          int64_t rows, int64_t columns) {
  HLOGPU_TRY(require(ArrayType{type, {batch, rows, columns}}.isValid() &&
                         matrix.batchStride >= 0 && matrix.leadingStride >= 0,
                     "a matrix has an impossible shape or stride"));
  if (batch == 0 || rows == 0 || columns == 0)
    return {};
  if (matrix.columnMajor)
    std::swap(rows, columns);
  HLOGPU_TRY(require(rows == 1 || matrix.leadingStride >= columns,
                     "a matrix's rows or columns overlap"));
  using Wide = __uint128_t;
  Wide extent = Wide(batch - 1) * matrix.batchStride +
                Wide(rows - 1) * matrix.leadingStride + columns;
  return require(extent <= matrix.buffer.size / getByteWidth(type),
                 "a matrix leaves its buffer");
}

CallEffects MatmulCall::getEffects() const {
  return {.reads = {lhs.buffer, rhs.buffer, bias.value_or(Buffer()),
                    addend.value_or(Buffer())},
          .writes = {result.buffer},
          .takesChipWorkspace = true};
}

Status MatmulCall::validate() const {
  HLOGPU_TRY(checkMatrix(lhs, operandType, batch, m, k));
  HLOGPU_TRY(checkMatrix(rhs, operandType, batch, k, n));
  HLOGPU_TRY(require(!result.columnMajor, "the result is column-major"));
  HLOGPU_TRY(checkMatrix(result, resultType, batch, m, n));
  HLOGPU_TRY(require((batch && m && n) || result.buffer.size == 0,
                     "an empty product has a result"));
  HLOGPU_TRY(require(!overlap(result.buffer, lhs.buffer) &&
                         !overlap(result.buffer, rhs.buffer),
                     "a product overwrites one of its factors"));
  if (bias)
    HLOGPU_TRY(checkHolds(*bias, {resultType, {n}}));
  if (!addend)
    return {};
  Matrix added = result;
  added.buffer = *addend;
  return checkMatrix(added, resultType, batch, m, n);
}

CallEffects FftCall::getEffects() const {
  CallEffects effects{.reads = {source},
                      .writes = {target},
                      .workspaceBytes = std::max(source.size, target.size)};
  if (kind == Kind::RealInverse)
    effects.destroyed = source;
  return effects;
}

Status FftCall::validate() const {
  HLOGPU_TRY(require(!lengths.empty() && lengths.size() <= 3,
                     "a transform needs one to three lengths"));
  ArrayType from{doublePrecision ? ElementType::C128 : ElementType::C64,
                 lengths};
  from.shape.insert(from.shape.begin(), batch);
  ArrayType to = from;
  if (kind == Kind::RealInverse || kind == Kind::RealForward) {
    from.elementType = getPartType(from.elementType);
    if (int64_t &length = to.shape.back(); length > 0)
      length = length / 2 + 1;
  }
  if (kind == Kind::RealInverse)
    std::swap(from, to);
  HLOGPU_TRY(checkHolds(source, from));
  return checkHolds(target, to);
}

/// Checks that cuBLAS's and cuSOLVER's solvers have the type.
static Status checkSolverType(ElementType type) {
  return require(getPartType(type) == ElementType::F32 ||
                     getPartType(type) == ElementType::F64,
                 "unsupported element type");
}

/// A batched routine takes a table of the addresses of its matrices.
static uint64_t getTableBytes(int64_t batch, const Buffer &matrices) {
  return batch > 1 && matrices.size ? batch * sizeof(uint64_t) : 0;
}

CallEffects TriangularSolveCall::getEffects() const {
  return {.reads = {a, b},
          .writes = {b},
          .workspaceBytes = 2 * getTableBytes(batch, b),
          .isRecordable = false};
}

Status TriangularSolveCall::validate() const {
  HLOGPU_TRY(checkSolverType(type));
  int64_t order = leftSide ? m : n;
  HLOGPU_TRY(checkHolds(a, {type, {batch, order, order}}));
  return checkHolds(b, {type, {batch, m, n}});
}

CallEffects CholeskyCall::getEffects() const {
  return {.reads = {matrices},
          .writes = {matrices, info},
          .workspaceBytes = getTableBytes(batch, matrices),
          .isRecordable = false};
}

Status CholeskyCall::validate() const {
  HLOGPU_TRY(checkSolverType(type));
  HLOGPU_TRY(checkHolds(matrices, {type, {batch, n, n}}));
  return checkHolds(info, {ElementType::S32, {batch}});
}

} // namespace mlir::hlogpu::runtime
