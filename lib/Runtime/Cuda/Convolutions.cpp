//===- Convolutions.cpp - Convolutions, by cuDNN --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Convolutions.h"

#include "DirectConvolution.h"

#include <cstdio>

namespace mlir::hlogpu::runtime::cuda {

Convolutions::Key Convolutions::getKey(const ConvolutionCall &step) {
  Key key = {static_cast<int64_t>(step.kind),
             static_cast<int64_t>(step.type),
             step.batch,
             step.groups,
             step.inputFeatures,
             step.outputFeatures,
             step.bias.has_value(),
             step.addend.has_value(),
             step.relu,
             step.allowTf32,
             step.algorithm};
  for (const ConvolutionCall::Axis &axis : step.axes)
    std::apply([&](auto... fields) { key.insert(key.end(), {fields...}); },
               ConvolutionCall::Axis::getFields(axis));
  return key;
}

Result<Convolutions::Method>
Convolutions::choose(const ConvolutionCall &step) const {
  Result<DnnPlan> plan = DnnPlan::build(*api, step, {.handle = handle.get()});
  if (plan.ok())
    return Method{.plan = std::move(*plan)};
  std::fprintf(stderr,
               "hlogpu: warning: cuDNN has no plan for the convolution of %s "
               "and %s, so a slow kernel runs it: %s\n",
               step.getInputType().str().c_str(),
               step.getFilterType().str().c_str(),
               plan.status().message().c_str());
  Method method;
  HLOGPU_TRY(method.kernel.load(context, DirectConvolution::getPtx(step),
                                DirectConvolution::name));
  return method;
}

Status Convolutions::prepare(const ConvolutionCall &step) {
  if (!handle.get()) {
    HLOGPU_TRY_VALUE(loaded, Api::load<Dnn>());
    api = std::move(loaded);
    HLOGPU_TRY(handle.create(api->create, api->destroy));
  }
  Key key = getKey(step);
  if (methods.contains(key))
    return {};
  HLOGPU_TRY_VALUE(method, choose(step));
  methods.emplace(std::move(key), std::move(method));
  return {};
}

Result<uint64_t>
Convolutions::getWorkspaceBytes(const ConvolutionCall &step) const {
  const Method &method = methods.at(getKey(step));
  return method.plan ? method.plan->getWorkspaceBytes() : 0;
}

Status Convolutions::run(const ConvolutionCall &step,
                         const Bindings &bindings) {
  const Method &method = methods.at(getKey(step));
  if (method.plan) {
    HLOGPU_TRY(api->setStream(handle.get(), context.getStream()));
    return method.plan->run(*api, handle.get(), step, bindings);
  }
  std::vector<DeviceAddress> addresses;
  for (const Buffer &buffer : DirectConvolution::getParameters(step))
    addresses.push_back(bindings.resolve(buffer));
  return method.kernel.launch(context, DirectConvolution::getBlocks(step),
                              addresses);
}

} // namespace mlir::hlogpu::runtime::cuda
