//===- Matmul.cpp - Matrix products through cuBLASLt ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The library is column-major, and reads a row-major matrix as its transpose.
// So it is asked for `result^T = rhs^T * lhs^T`: its `a` is our rhs, and its
// `b` our lhs. The bias, which it adds to every column, then meets every row.
//
//===----------------------------------------------------------------------===//

#include "Matmul.h"

#include "DirectMatmul.h"
#include "Scalars.h"

#include <algorithm>
#include <bit>
#include <cstdio>

namespace mlir::hlogpu::runtime::cuda {
namespace {

/// Batches go along a grid dimension that ends here.
constexpr int64_t maxBatch = 65535;

/// No more algorithms than this are asked for.
constexpr uint32_t maxAlgorithms = 32;

std::optional<int> getDataType(ElementType type) {
  constexpr std::pair<ElementType, int> table[] = {
      {ElementType::S8, BlasLt::realS8},
      {ElementType::S32, BlasLt::realS32},
      {ElementType::F8E4M3FN, BlasLt::realF8E4M3},
      {ElementType::F8E5M2, BlasLt::realF8E5M2},
      {ElementType::F16, BlasLt::realF16},
      {ElementType::BF16, BlasLt::realBF16},
      {ElementType::F32, BlasLt::realF32},
      {ElementType::F64, BlasLt::realF64},
      {ElementType::C64, BlasLt::complexF32},
      {ElementType::C128, BlasLt::complexF64}};
  for (auto [ours, theirs] : table)
    if (ours == type)
      return theirs;
  return std::nullopt;
}

/// Returns the type in which products accumulate, which `alpha` and `beta`
/// have.
ElementType getScaleType(const MatmulCall &step) {
  return DirectWriter::getSumType(step.resultType);
}

int getComputeType(const MatmulCall &step) {
  ElementType scale = getPartType(getScaleType(step));
  if (scale == ElementType::F64)
    return BlasLt::computeF64;
  if (scale == ElementType::S32)
    return BlasLt::computeS32;
  return step.allowTf32 && getPartType(step.operandType) == ElementType::F32
             ? BlasLt::computeTf32
             : BlasLt::computeF32;
}

/// Returns 0 if there is none.
uint32_t getEpilogue(const MatmulCall &step) {
  using enum MatmulCall::Activation;
  return (step.bias ? BlasLt::epilogueBias : 0) |
         (step.activation == Relu ? BlasLt::epilogueRelu : 0) |
         (step.activation == Gelu ? BlasLt::epilogueGelu : 0);
}

/// The library distinguishes alignments up to 256 bytes.
uint32_t getAlignment(DeviceAddress address) {
  return 1u << std::countr_zero(address | 256);
}

template <typename T>
Status set(const BlasLt::SetAttribute &entry, const Owned &object,
           int attribute, std::type_identity_t<T> value) {
  return entry(object.get(), attribute, &value, sizeof(value));
}

} // namespace

Status Matmuls::prepare(const MatmulCall &step) {
  if (!getDataType(step.operandType) || !getDataType(step.resultType))
    return Status::error("cuBLASLt has no product from ",
                         getName(step.operandType), " to ",
                         getName(step.resultType));
  if (handle.get())
    return {};
  HLOGPU_TRY_VALUE(loaded, Api::load<BlasLt>(context.gpu.driverVersion));
  api = std::move(loaded);
  return handle.create(api->create, api->destroy);
}

/// Describes the transpose of a `rows` by `columns` matrix.
Status Matmuls::describeMatrix(Owned &layout, const Matrix &matrix,
                               ElementType type, int64_t batch, int64_t rows,
                               int64_t columns) const {
  int64_t contiguous = matrix.columnMajor ? rows : columns;
  int64_t strided = matrix.columnMajor ? columns : rows;
  // The stride of a single row is arbitrary to us, but not to the library.
  int64_t stride = std::max({matrix.leadingStride, contiguous, int64_t{1}});
  HLOGPU_TRY(layout.create(api->layoutCreate, api->layoutDestroy,
                           *getDataType(type), contiguous, strided, stride));
  if (batch == 1)
    return {};
  HLOGPU_TRY(set<int32_t>(api->layoutSet, layout, BlasLt::batchCount, batch));
  return set<int64_t>(api->layoutSet, layout, BlasLt::batchStride,
                      matrix.batchStride);
}

Status Matmuls::describeProduct(Plan &plan, const MatmulCall &step,
                                const Operands &operands) const {
  HLOGPU_TRY(describeMatrix(plan.a, step.rhs, step.getRhsType(), step.batch,
                            step.k, step.n));
  HLOGPU_TRY(describeMatrix(plan.b, step.lhs, step.operandType, step.batch,
                            step.m, step.k));
  HLOGPU_TRY(describeMatrix(plan.d, step.result, step.resultType, step.batch,
                            step.m, step.n));
  HLOGPU_TRY(plan.product.create(api->productCreate, api->productDestroy,
                                 getComputeType(step),
                                 *getDataType(getScaleType(step))));
  HLOGPU_TRY(set<int32_t>(api->productSet, plan.product, BlasLt::transposeA,
                          step.rhs.columnMajor));
  HLOGPU_TRY(set<int32_t>(api->productSet, plan.product, BlasLt::transposeB,
                          step.lhs.columnMajor));
  if (uint32_t epilogue = getEpilogue(step))
    HLOGPU_TRY(set<uint32_t>(api->productSet, plan.product, BlasLt::epilogue,
                             epilogue));
  // The choice of algorithm depends on these pointers' alignment.
  return setPointers(plan, step, operands);
}

/// Sets the addresses that are part of the product's descriptor.
Status Matmuls::setPointers(const Plan &plan, const MatmulCall &step,
                            const Operands &operands) const {
  if (step.bias)
    HLOGPU_TRY(set<DeviceAddress>(api->productSet, plan.product,
                                  BlasLt::biasPointer, operands.bias));
  if (step.scale)
    HLOGPU_TRY(set<DeviceAddress>(api->productSet, plan.product,
                                  BlasLt::scalePointerA, operands.scale));
  return {};
}

Status Matmuls::chooseAlgorithm(Plan &plan, const Operands &operands,
                                uint64_t workspaceBytes, uint32_t rank) const {
  Owned preference;
  HLOGPU_TRY(preference.create(api->preferenceCreate, api->preferenceDestroy));
  HLOGPU_TRY(set<uint64_t>(api->preferenceSet, preference,
                           BlasLt::maxWorkspaceBytes, workspaceBytes));
  for (auto [attribute, value] :
       {std::pair(BlasLt::alignmentA, getAlignment(operands.a)),
        std::pair(BlasLt::alignmentB, getAlignment(operands.b)),
        std::pair(BlasLt::alignmentC, getAlignment(operands.c)),
        std::pair(BlasLt::alignmentD, getAlignment(operands.d)),
        // The other ways to split a sum round its parts to the result's type.
        std::pair(BlasLt::reductionSchemes, BlasLt::reduceInComputeType)})
    HLOGPU_TRY(set<uint32_t>(api->preferenceSet, preference, attribute, value));

  std::vector<BlasLt::Heuristic> found(rank < maxAlgorithms ? rank + 1 : 1);
  int numFound = 0;
  int code = api->getHeuristic.getCode(handle.get(), plan.product.get(),
                                       plan.a.get(), plan.b.get(), plan.d.get(),
                                       plan.d.get(), preference.get(),
                                       found.size(), found.data(), &numFound);
  if (code == BlasLt::notSupported)
    return {};
  HLOGPU_TRY(api->getHeuristic.check(code));
  found.resize(numFound);
  std::erase_if(found, [](const BlasLt::Heuristic &heuristic) {
    return heuristic.state != 0;
  });
  if (!found.empty())
    plan.heuristic = found[rank < found.size() ? rank : 0];
  return {};
}

Status Matmuls::fallBack(Plan &plan, const MatmulCall &step) const {
  Status lack = Status::error(
      "cuBLASLt has no algorithm for the product of ",
      ArrayType{step.operandType, {step.batch, step.m, step.k}}.str(), " and ",
      ArrayType{step.getRhsType(), {step.batch, step.k, step.n}}.str(), " in ",
      getName(step.resultType), " on ", context.gpu.name);
  if (!DirectMatmul::supports(step))
    return lack;
  std::fprintf(stderr, "hlogpu: warning: %s, so a slow kernel runs it\n",
               lack.message().c_str());
  return plan.kernel.load(context, DirectMatmul::getPtx(step),
                          DirectMatmul::name);
}

Status Matmuls::runBatch(const MatmulCall &step, const Operands &operands,
                         const Bindings &bindings) {
  std::vector<int64_t> key = {step.batch,
                              step.m,
                              step.n,
                              step.k,
                              static_cast<int64_t>(step.operandType),
                              static_cast<int64_t>(step.resultType),
                              step.allowTf32,
                              static_cast<int64_t>(step.getRhsType()),
                              step.scale.has_value(),
                              step.addend.has_value(),
                              getEpilogue(step),
                              step.algorithm,
                              static_cast<int64_t>(bindings.workspaceBytes)};
  for (const Matrix *matrix : {&step.lhs, &step.rhs, &step.result})
    key.insert(key.end(), {matrix->batchStride, matrix->leadingStride,
                           matrix->columnMajor});
  for (DeviceAddress address : {operands.a, operands.b, operands.c, operands.d,
                                operands.bias, operands.scale})
    key.push_back(getAlignment(address));

  auto found = plans.find(key);
  if (found == plans.end()) {
    Plan made;
    HLOGPU_TRY(describeProduct(made, step, operands));
    HLOGPU_TRY(chooseAlgorithm(made, operands, bindings.workspaceBytes,
                               step.algorithm));
    if (!made.heuristic)
      HLOGPU_TRY(fallBack(made, step));
    found = plans.emplace(std::move(key), std::move(made)).first;
  }
  const Plan &plan = found->second;
  if (!plan.heuristic)
    return plan.kernel.launch(context, DirectMatmul::getBlocks(step),
                              std::array{operands.b, operands.a, operands.d,
                                         operands.bias, operands.c,
                                         operands.scale});
  HLOGPU_TRY(setPointers(plan, step, operands));
  const void *one = getOne(getScaleType(step));
  return api->matmul(handle.get(), plan.product.get(), one,
                     toPointer(operands.a), plan.a.get(), toPointer(operands.b),
                     plan.b.get(), step.addend ? one : getZero(),
                     toPointer(operands.c), plan.d.get(), toPointer(operands.d),
                     plan.d.get(), plan.heuristic->algorithm,
                     toPointer(bindings.workspace), bindings.workspaceBytes,
                     context.getStream());
}

Status Matmuls::run(const MatmulCall &step, const Bindings &bindings) {
  for (int64_t first = 0; first < step.batch; first += maxBatch) {
    auto locate = [&](const Buffer &buffer, const Matrix &matrix,
                      ElementType type) {
      return bindings.resolve(buffer) +
             first * matrix.batchStride * getByteWidth(type);
    };
    Operands operands{locate(step.rhs.buffer, step.rhs, step.getRhsType()),
                      locate(step.lhs.buffer, step.lhs, step.operandType),
                      locate(step.addend.value_or(step.result.buffer),
                             step.result, step.resultType),
                      locate(step.result.buffer, step.result, step.resultType),
                      step.bias ? bindings.resolve(*step.bias) : 0,
                      step.scale ? bindings.resolve(*step.scale) : 0};
    MatmulCall part = step;
    part.batch = std::min(step.batch - first, maxBatch);
    HLOGPU_TRY(runBatch(part, operands, bindings));
  }
  return {};
}

} // namespace mlir::hlogpu::runtime::cuda
