//===- Fft.cpp - Fourier transforms through cuFFT -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fft.h"

namespace mlir::hlogpu::runtime::cuda {

Ffts::~Ffts() {
  for (const auto &[key, plan] : plans)
    (void)api->destroy(plan.handle);
}

Ffts::Key Ffts::getKey(const FftCall &step) {
  int type = Fft::complexToComplex;
  if (step.kind == FftCall::Kind::RealForward)
    type = Fft::realToComplex;
  if (step.kind == FftCall::Kind::RealInverse)
    type = Fft::complexToReal;
  return {type + (step.doublePrecision ? Fft::doublePrecision : 0), step.batch,
          step.lengths};
}

Status Ffts::makePlan(Plan &plan, const FftCall &step) const {
  // Left alone, every plan would hold a work area of its own.
  HLOGPU_TRY(api->setAutoAllocation(plan.handle, 0));
  std::vector<Fft::Size> lengths(step.lengths.begin(), step.lengths.end());
  // Without embeddings, the arrays are dense and the strides are ignored.
  return api->makePlan(plan.handle, lengths.size(), lengths.data(), nullptr, 1,
                       0, nullptr, 1, 0, std::get<0>(getKey(step)), step.batch,
                       &plan.workspaceBytes);
}

Status Ffts::prepare(const FftCall &step) {
  Key key = getKey(step);
  if (step.target.size == 0 || plans.contains(key))
    return {};
  if (!api) {
    HLOGPU_TRY_VALUE(loaded, Api::load<Fft>(context.gpu.driverVersion));
    api = std::move(loaded);
  }
  Plan plan;
  HLOGPU_TRY(api->create(&plan.handle));
  Status status = makePlan(plan, step);
  if (status.ok())
    plans.emplace(key, plan);
  else
    (void)api->destroy(plan.handle);
  return status;
}

Result<uint64_t> Ffts::getWorkspaceBytes(const FftCall &step) const {
  return step.target.size ? plans.at(getKey(step)).workspaceBytes : 0;
}

Status Ffts::run(const FftCall &step, const Bindings &bindings) {
  const Plan &plan = plans.at(getKey(step));
  // Programs share the plan, but each has its own workspace.
  if (plan.workspaceBytes)
    HLOGPU_TRY(api->setWorkArea(plan.handle, toPointer(bindings.workspace)));
  bool isForward = step.kind == FftCall::Kind::Forward ||
                   step.kind == FftCall::Kind::RealForward;
  HLOGPU_TRY(api->setStream(plan.handle, context.getStream()));
  return api->execute(plan.handle, toPointer(bindings.resolve(step.source)),
                      toPointer(bindings.resolve(step.target)),
                      isForward ? Fft::forward : Fft::inverse);
}

} // namespace mlir::hlogpu::runtime::cuda
