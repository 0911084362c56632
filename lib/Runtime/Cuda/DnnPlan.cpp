//===- DnnPlan.cpp - cuDNN's plan for a convolution -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DnnPlan.h"

#include <algorithm>
#include <array>

namespace mlir::hlogpu::runtime::cuda {
namespace {

/// Names a tensor of the graph. Those between two operations are virtual.
enum TensorId : int64_t { Input = 1, Filter, Output, Bias, Addend, Virtual };

/// The values of one attribute of a descriptor.
struct Attribute {
  template <typename T>
  Attribute(int name, int type, const T &value)
      : name(name), type(type), count(1), values(&value) {}
  template <typename T>
  Attribute(int name, int type, const std::vector<T> &list)
      : name(name), type(type), count(std::ssize(list)), values(list.data()) {}

  int name, type;
  int64_t count;
  const void *values;
};

Result<Owned> createDescriptor(const Dnn &api, int kind) {
  Handle made = nullptr;
  HLOGPU_TRY(api.createDescriptor(kind, &made));
  return Owned(made, api.destroyDescriptor);
}

Result<Owned> buildDescriptor(const Dnn &api, int kind,
                              const std::vector<Attribute> &attributes) {
  HLOGPU_TRY_VALUE(descriptor, createDescriptor(api, kind));
  for (auto [name, type, count, values] : attributes)
    HLOGPU_TRY(api.set(descriptor.get(), name, type, count, values));
  HLOGPU_TRY(api.finalize(descriptor.get()));
  return std::move(descriptor);
}

int getDataType(ElementType type) {
  if (type == ElementType::F16 || type == ElementType::BF16)
    return type == ElementType::F16 ? Dnn::f16 : Dnn::bf16;
  return type == ElementType::F32 ? Dnn::f32 : Dnn::f64;
}

} // namespace

class DnnPlan::Builder {
public:
  Builder(const Dnn &api, const ConvolutionCall &call, DnnTarget target)
      : api(api), call(call), target(target),
        sumType(call.type == ElementType::F64 ? Dnn::f64 : Dnn::f32) {}

  Result<DnnPlan> build() &&;

private:
  Result<Handle> keep(Result<Owned> descriptor);
  Result<Handle> add(int kind, const std::vector<Attribute> &attributes) {
    return keep(buildDescriptor(api, kind, attributes));
  }
  Result<Handle> addTensor(int64_t id, std::vector<int64_t> sizes);
  Result<Handle> addConvolution(Handle output);
  Result<Handle> addPointwise(int mode, Handle lhs, Handle rhs, Handle output);
  Result<Handle> addGraph();
  Result<std::vector<Handle>> getConfigs(Handle graph, int mode);
  Result<std::vector<int>> getNotes(Handle config);
  bool isForbidden(int note) const;
  Result<Handle> addPlan(Handle config);

  const Dnn &api;
  const ConvolutionCall &call;
  DnnTarget target;
  int sumType;
  DnnPlan result;
};

Result<Handle> DnnPlan::Builder::keep(Result<Owned> descriptor) {
  HLOGPU_TRY(descriptor.status());
  return result.descriptors.emplace_back(std::move(*descriptor)).get();
}

/// Describes a dense array with its features last. The library lists them
/// second, whatever their stride.
Result<Handle> DnnPlan::Builder::addTensor(int64_t id,
                                           std::vector<int64_t> sizes) {
  std::vector<int64_t> strides(sizes.size(), 1);
  for (size_t dim = sizes.size() - 1; dim > 0; --dim)
    strides[dim - 1] = strides[dim] * sizes[dim];
  for (std::vector<int64_t> *list : {&sizes, &strides})
    std::rotate(list->begin() + 1, list->end() - 1, list->end());
  bool isVirtual = id >= Virtual;
  return add(Dnn::tensor,
             {{Dnn::tensorType, Dnn::typeDataType,
               isVirtual ? sumType : getDataType(call.type)},
              {Dnn::tensorSizes, Dnn::typeInt64, sizes},
              {Dnn::tensorStrides, Dnn::typeInt64, strides},
              {Dnn::tensorId, Dnn::typeInt64, id},
              {Dnn::tensorAlignment, Dnn::typeInt64, int64_t{16}},
              {Dnn::tensorIsVirtual, Dnn::typeBoolean, isVirtual}});
}

Result<Handle> DnnPlan::Builder::addConvolution(Handle output) {
  using Axis = ConvolutionCall::Axis;
  auto list = [&](int64_t Axis::*field) {
    std::vector<int64_t> values;
    for (const Axis &axis : call.axes)
      values.push_back(axis.*field);
    return values;
  };
  // The library finds the groups from the features of the input and the filter.
  HLOGPU_TRY_VALUE(
      window,
      add(Dnn::convolution,
          {{Dnn::convolutionType, Dnn::typeDataType, sumType},
           {Dnn::convolutionMode, Dnn::typeConvolutionMode,
            Dnn::crossCorrelation},
           {Dnn::convolutionRank, Dnn::typeInt64, int64_t(call.axes.size())},
           {Dnn::convolutionStrides, Dnn::typeInt64, list(&Axis::stride)},
           {Dnn::convolutionDilations, Dnn::typeInt64, list(&Axis::dilation)},
           {Dnn::convolutionLow, Dnn::typeInt64, list(&Axis::low)},
           {Dnn::convolutionHigh, Dnn::typeInt64, list(&Axis::high)}}));
  HLOGPU_TRY_VALUE(input, addTensor(Input, call.getInputType().shape));
  HLOGPU_TRY_VALUE(filter, addTensor(Filter, call.getFilterType().shape));
  constexpr std::array ops = {Dnn::forward, Dnn::inputGradient,
                              Dnn::filterGradient};
  const Dnn::ConvolutionOp &op = ops[static_cast<size_t>(call.kind)];
  // `alpha` and `beta` keep the library's defaults, which are 1 and 0.
  return add(op.kind, {{op.convolution, Dnn::typeDescriptor, window},
                       {op.input, Dnn::typeDescriptor, input},
                       {op.filter, Dnn::typeDescriptor, filter},
                       {op.output, Dnn::typeDescriptor, output}});
}

/// `rhs` is null for a function of one argument.
Result<Handle> DnnPlan::Builder::addPointwise(int mode, Handle lhs, Handle rhs,
                                              Handle output) {
  HLOGPU_TRY_VALUE(
      function,
      add(Dnn::pointwise, {{Dnn::pointwiseMode, Dnn::typePointwiseMode, mode},
                           {Dnn::pointwiseType, Dnn::typeDataType, sumType}}));
  std::vector<Attribute> attributes = {
      {Dnn::pointwiseOpFunction, Dnn::typeDescriptor, function},
      {Dnn::pointwiseOpLhs, Dnn::typeDescriptor, lhs},
      {Dnn::pointwiseOpResult, Dnn::typeDescriptor, output}};
  if (rhs)
    attributes.emplace_back(Dnn::pointwiseOpRhs, Dnn::typeDescriptor, rhs);
  return add(Dnn::pointwiseOp, attributes);
}

Result<Handle> DnnPlan::Builder::addGraph() {
  std::vector<int64_t> shape = call.getOutputType().shape;
  // The precompiled engines know these operations only in this order.
  std::vector<std::pair<int, Handle>> epilogue;
  if (call.addend) {
    HLOGPU_TRY_VALUE(addend, addTensor(Addend, shape));
    epilogue.emplace_back(Dnn::add, addend);
  }
  if (call.bias) {
    std::vector<int64_t> row(shape.size(), 1);
    row.back() = shape.back();
    HLOGPU_TRY_VALUE(bias, addTensor(Bias, row));
    epilogue.emplace_back(Dnn::add, bias);
  }
  if (call.relu)
    epilogue.emplace_back(Dnn::relu, nullptr);

  std::vector<Handle> results;
  for (int64_t step = 0; step <= std::ssize(epilogue); ++step) {
    bool isLast = step == std::ssize(epilogue);
    HLOGPU_TRY_VALUE(tensor,
                     addTensor(isLast ? Output : Virtual + step, shape));
    results.push_back(tensor);
  }
  HLOGPU_TRY_VALUE(convolution, addConvolution(results.front()));
  std::vector<Handle> ops = {convolution};
  for (auto [mode, rhs] : epilogue) {
    HLOGPU_TRY_VALUE(op, addPointwise(mode, results[ops.size() - 1], rhs,
                                      results[ops.size()]));
    ops.push_back(op);
  }
  std::vector<Attribute> attributes = {
      {Dnn::graphOps, Dnn::typeDescriptor, ops}};
  if (target.handle)
    attributes.emplace_back(Dnn::graphHandle, Dnn::typeHandle, target.handle);
  return add(Dnn::graph, attributes);
}

/// Returns the engine configurations that a heuristic proposes, best first.
Result<std::vector<Handle>> DnnPlan::Builder::getConfigs(Handle graph,
                                                         int mode) {
  std::vector<Attribute> attributes = {
      {Dnn::heuristicGraph, Dnn::typeDescriptor, graph},
      {Dnn::heuristicMode, Dnn::typeHeuristicMode, mode}};
  if (!target.handle)
    attributes.emplace_back(Dnn::heuristicDevice, Dnn::typeDescriptor,
                            target.properties);
  HLOGPU_TRY_VALUE(heuristic, add(Dnn::heuristic, attributes));
  int64_t count = 0;
  HLOGPU_TRY(api.get(heuristic, Dnn::heuristicResults, Dnn::typeDescriptor, 0,
                     &count, nullptr));
  std::vector<Handle> configs;
  while (std::ssize(configs) < count) {
    HLOGPU_TRY_VALUE(config, keep(createDescriptor(api, Dnn::config)));
    configs.push_back(config);
  }
  HLOGPU_TRY(api.get(heuristic, Dnn::heuristicResults, Dnn::typeDescriptor,
                     std::ssize(configs), &count, configs.data()));
  configs.resize(count);
  return configs;
}

Result<std::vector<int>> DnnPlan::Builder::getNotes(Handle config) {
  HLOGPU_TRY_VALUE(engine, keep(createDescriptor(api, Dnn::engine)));
  int64_t count = 0;
  HLOGPU_TRY(api.get(config, Dnn::configEngine, Dnn::typeDescriptor, 1, &count,
                     &engine));
  HLOGPU_TRY(api.get(engine, Dnn::engineNotes, Dnn::typeNumericalNote, 0,
                     &count, nullptr));
  std::vector<int> notes(count);
  HLOGPU_TRY(api.get(engine, Dnn::engineNotes, Dnn::typeNumericalNote,
                     std::ssize(notes), &count, notes.data()));
  notes.resize(count);
  return notes;
}

/// Transforms lose digits, and spread a NaN over its whole tile.
bool DnnPlan::Builder::isForbidden(int note) const {
  if (note == Dnn::noteTensorCores)
    return call.type == ElementType::F32 && !call.allowTf32;
  // All fast engines cut such a gradient into parts, and round each of those.
  if (note == Dnn::noteNarrowsSums)
    return call.kind != ConvolutionCall::Kind::FilterGradient ||
           std::max(call.input.size, call.output.size) /
                   getByteWidth(call.type) <=
               INT32_MAX;
  return note == Dnn::noteNarrowsInputs || note == Dnn::noteFft ||
         note == Dnn::noteWinograd || note == Dnn::noteNondeterministic;
}

Result<Handle> DnnPlan::Builder::addPlan(Handle config) {
  return add(Dnn::plan,
             {{Dnn::planConfig, Dnn::typeDescriptor, config},
              target.handle
                  ? Attribute(Dnn::planHandle, Dnn::typeHandle, target.handle)
                  : Attribute(Dnn::planDevice, Dnn::typeDescriptor,
                              target.properties)});
}

Result<DnnPlan> DnnPlan::Builder::build() && {
  HLOGPU_TRY_VALUE(graph, addGraph());
  uint64_t numUsable = 0;
  for (int mode : {Dnn::modeFast, Dnn::modeFallback}) {
    if (result.plan)
      break;
    HLOGPU_TRY_VALUE(configs, getConfigs(graph, mode));
    for (Handle config : configs) {
      HLOGPU_TRY_VALUE(notes, getNotes(config));
      if (std::ranges::any_of(notes,
                              [&](int note) { return isForbidden(note); }))
        continue;
      // A heuristic also proposes what its engine then declines.
      Result<Handle> plan = addPlan(config);
      if (!plan.ok())
        continue;
      result.plan = *plan;
      result.hasTensorCores = std::ranges::count(notes, Dnn::noteTensorCores);
      if (++numUsable > call.algorithm)
        break;
    }
  }
  if (!result.plan)
    return Status::error("none of its engines is usable");
  int64_t count = 0;
  HLOGPU_TRY(api.get(result.plan, Dnn::planWorkspace, Dnn::typeInt64, 1, &count,
                     &result.workspaceBytes));
  return std::move(result);
}

Result<DnnPlan> DnnPlan::build(const Dnn &api, const ConvolutionCall &call,
                               DnnTarget target) {
  // The engines with an epilogue know two and three spatial dimensions.
  ConvolutionCall planar = call;
  if (planar.axes.size() == 1)
    planar.axes.emplace(planar.axes.begin());
  return Builder(api, planar, target).build();
}

Status DnnPlan::run(const Dnn &api, Handle handle, const ConvolutionCall &call,
                    const Bindings &bindings) const {
  std::vector<int64_t> ids;
  std::vector<void *> pointers;
  auto bind = [&](TensorId id, const std::optional<Buffer> &buffer) {
    if (!buffer)
      return;
    ids.push_back(id);
    pointers.push_back(toPointer(bindings.resolve(*buffer)));
  };
  bind(Input, call.input);
  bind(Filter, call.filter);
  bind(Output, call.output);
  bind(Bias, call.bias);
  bind(Addend, call.addend);
  HLOGPU_TRY_VALUE(
      pack, buildDescriptor(api, Dnn::variantPack,
                            {{Dnn::packIds, Dnn::typeInt64, ids},
                             {Dnn::packPointers, Dnn::typePointer, pointers},
                             {Dnn::packWorkspace, Dnn::typePointer,
                              toPointer(bindings.workspace)}}));
  return api.execute(handle, plan, pack.get());
}

} // namespace mlir::hlogpu::runtime::cuda
