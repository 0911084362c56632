//===- Dnn.cpp - Stands in for cuDNN --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ColumnMajor.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

using namespace mlir::hlogpu::stand_in;

namespace {

constexpr int notSupported = 3000, internalError = 4000;

enum Kind {
  Pointwise = 0,
  Convolution = 1,
  Engine = 2,
  Config = 3,
  Heuristic = 4,
  Plan = 5,
  Forward = 10,
  FilterGradient = 11,
  InputGradient = 12,
  PointwiseOp = 13,
  Graph = 15,
  Pack = 16,
  Tensor = 17,
};

/// Each heuristic proposes these engines, in this order.
enum EngineId { Nondeterministic, Declining, TensorCores, Plain, NumEngines };
/// An attribute of the stand-in's own, for an engine or a configuration.
constexpr int engineId = -1;
/// More than any compiler would guess.
constexpr int64_t workspaceBytes = 48 << 20;

using Sizes = std::vector<int64_t>;

struct Session : Object {
  Handle stream = nullptr;
};

struct Descriptor : Object {
  const Sizes &list(int name) const {
    require(attributes.contains(name),
            "attribute " + std::to_string(name) + " is not set");
    return attributes.at(name);
  }
  int64_t operator[](int name) const { return list(name).at(0); }

  /// Returns a descriptor that an attribute names, which must be finalized.
  const Descriptor &follow(int name, size_t index = 0) const {
    const auto &other =
        get<Descriptor>(reinterpret_cast<Handle>(list(name).at(index)));
    require(other.isFinal, "a descriptor is not finalized");
    return other;
  }

  int kind = 0;
  bool isFinal = false;
  std::map<int, Sizes> attributes;
};

/// A tensor, with its dimensions in the library's order.
struct View {
  explicit View(const Descriptor &tensor)
      : sizes(tensor.list(902)), strides(tensor.list(903)), id(tensor[906]),
        type(tensor[901] == 9 ? 14 : tensor[901]), isVirtual(tensor[907]) {
    require(tensor.kind == Tensor && sizes.size() == strides.size(),
            "a tensor is malformed");
  }

  /// A dimension of size 1 is broadcast.
  int64_t locate(const Sizes &index) const {
    int64_t position = 0;
    for (size_t dim = 0; dim < sizes.size(); ++dim)
      position += index[dim] % sizes[dim] * strides[dim];
    return position;
  }
  int64_t getCount() const {
    Sizes last = sizes;
    for (int64_t &index : last)
      --index;
    return locate(last) + 1;
  }

  Sizes sizes, strides;
  int64_t id;
  int type;
  bool isVirtual;
};

void forEachIndex(const Sizes &sizes,
                  const std::function<void(const Sizes &)> &visit) {
  Sizes index(sizes.size(), 0);
  for (size_t dim = 0; dim < sizes.size();) {
    visit(index);
    for (dim = 0; dim < sizes.size() && ++index[dim] == sizes[dim]; ++dim)
      index[dim] = 0;
  }
}

/// The attributes in which each kind of operation has its parts.
struct Roles {
  int convolution, input, filter, output;
};
const std::map<int, Roles> roles = {{Forward, {702, 704, 703, 705}},
                                    {InputGradient, {708, 710, 709, 711}},
                                    {FilterGradient, {714, 716, 715, 717}}};

/// A graph of one convolution and the pointwise operations after it.
struct Problem {
  explicit Problem(const Descriptor &graph)
      : Problem(graph.follow(801), roles.at(graph.follow(801).kind)) {
    for (size_t i = 1; i < graph.list(801).size(); ++i) {
      const Descriptor &op = graph.follow(801, i);
      require(kind == Forward && result.isVirtual &&
                  View(op.follow(751)).id == result.id,
              "the operations are no chain after a forward pass");
      result = View(op.follow(753));
      hasRelu = op.follow(750)[0] == 100;
      if (!hasRelu)
        summands.emplace_back(op.follow(752));
    }
    require(!result.isVirtual, "the result is virtual");
  }

  /// The real library has no engine for an epilogue that lacks a bias.
  bool hasEngines() const {
    return !output.isVirtual ||
           (!summands.empty() && summands.back().getCount() == output.sizes[1]);
  }

  void run(const std::map<int64_t, ColumnMajor> &arrays) const;

  int kind;
  View input, filter, output, result;
  Sizes dilations, strides, lows;
  std::vector<View> summands;
  bool hasRelu = false;
  /// Whether the factors lose the bits that TF32 lacks.
  bool usesTf32 = false;

private:
  Problem(const Descriptor &op, const Roles &names);
};

Problem::Problem(const Descriptor &op, const Roles &names)
    : kind(op.kind), input(op.follow(names.input)),
      filter(op.follow(names.filter)), output(op.follow(names.output)),
      result(kind == Forward         ? output
             : kind == InputGradient ? input
                                     : filter) {
  const Descriptor &window = op.follow(names.convolution);
  dilations = window.list(102), strides = window.list(103);
  lows = window.list(105);
  require(window[101] == 1, "the stand-in takes only cross-correlations");
  require(window[100] == (input.type == RealF64 ? RealF64 : RealF32),
          "the sums have another type than is usual");
  require(input.sizes[1] % filter.sizes[1] == 0 &&
              filter.sizes[0] % (input.sizes[1] / filter.sizes[1]) == 0,
          "the features make no groups");
  Sizes sizes = {input.sizes[0], filter.sizes[0]};
  for (int64_t i = 0; i < window[106]; ++i) {
    int64_t padded =
        input.sizes.at(i + 2) + lows.at(i) + window.list(104).at(i);
    int64_t span = (filter.sizes.at(i + 2) - 1) * dilations.at(i) + 1;
    sizes.push_back((padded - span) / strides.at(i) + 1);
  }
  require(sizes == output.sizes, "the output has the wrong shape");
}

void Problem::run(const std::map<int64_t, ColumnMajor> &arrays) const {
  auto read = [&](const View &view, const Sizes &index) {
    return arrays.at(view.id).get(view.locate(index), 0).real();
  };
  auto readFactor = [&](const View &view, const Sizes &index) {
    double x = read(view, index);
    if (!usesTf32)
      return x;
    return double(
        std::bit_cast<float>(std::bit_cast<uint32_t>(float(x)) & ~0x1fffu));
  };
  std::vector<double> sums(result.getCount());
  int64_t depth = filter.sizes[1];
  int64_t perGroup = filter.sizes[0] / (input.sizes[1] / depth);
  Sizes taps = filter.sizes;
  taps[0] = 1;
  forEachIndex(output.sizes, [&](const Sizes &y) {
    forEachIndex(taps, [&](Sizes w) {
      w[0] = y[1];
      Sizes x = {y[0], y[1] / perGroup * depth + w[1]};
      for (size_t i = 0; i < lows.size(); ++i) {
        x.push_back(y[i + 2] * strides[i] + w[i + 2] * dilations[i] - lows[i]);
        if (x.back() < 0 || x.back() >= input.sizes[i + 2])
          return;
      }
      if (kind == Forward)
        sums[result.locate(y)] += readFactor(input, x) * readFactor(filter, w);
      else if (kind == InputGradient)
        sums[result.locate(x)] += readFactor(output, y) * readFactor(filter, w);
      else
        sums[result.locate(w)] += readFactor(output, y) * readFactor(input, x);
    });
  });
  forEachIndex(result.sizes, [&](const Sizes &index) {
    double sum = sums[result.locate(index)];
    for (const View &summand : summands)
      sum += read(summand, index);
    arrays.at(result.id).set(result.locate(index), 0,
                             hasRelu ? std::fmax(sum, 0) : sum);
  });
}

/// Returns the bytes of a value of a `cudnnBackendAttributeType_t`.
size_t getValueBytes(int type) {
  const std::map<int, size_t> widths = {{0, 8},  {1, 4}, {2, 1}, {3, 8},
                                        {6, 8},  {7, 4}, {8, 4}, {11, 4},
                                        {14, 4}, {15, 8}};
  return widths.at(type);
}

/// Returns an attribute that the library computes. Those that are descriptors
/// fill in the caller's own, `outputs`.
Sizes query(const Descriptor &descriptor, int name, std::span<Handle> outputs) {
  auto fill = [&](size_t index, int kind, int64_t engine, int64_t graph) {
    auto &output = get<Descriptor>(outputs[index]);
    require(output.kind == kind, "a result is of the wrong kind");
    output.attributes = {{engineId, {engine}}, {201, {graph}}};
    output.isFinal = true;
  };
  if (descriptor.kind == Heuristic && name == 202) {
    bool hasEngines = Problem(descriptor.follow(201)).hasEngines() &&
                      !Machine::get().settings.hasNoPlans;
    Sizes configs(hasEngines ? NumEngines : 0);
    for (size_t i = 0; i < std::min(configs.size(), outputs.size()); ++i)
      fill(i, Config, i, descriptor[201]);
    return configs;
  }
  if (descriptor.kind == Config && name == 300) {
    fill(0, Engine, descriptor[engineId], descriptor[201]);
    return Sizes(1);
  }
  if (descriptor.kind == Engine && name == 1303)
    return descriptor[engineId] == Nondeterministic ? Sizes{0, 4}
           : descriptor[engineId] == TensorCores    ? Sizes{0}
                                                    : Sizes();
  require(descriptor.kind == Plan && name == 402, "unknown attribute");
  return {descriptor.follow(401)[engineId] == TensorCores ? workspaceBytes : 0};
}

} // namespace

extern "C" {

const char *cudnnGetErrorString(int status) {
  return status == notSupported ? "CUDNN_STATUS_NOT_SUPPORTED"
                                : "CUDNN_STATUS_INTERNAL_ERROR";
}

int cudnnCreate(Handle *handle) {
  return enter(__func__, internalError, [&] { create<Session>(handle); });
}

int cudnnDestroy(Handle handle) {
  return destroy<Session>(__func__, internalError, handle);
}

int cudnnSetStream(Handle handle, Handle stream) {
  return enter(__func__, internalError,
               [&] { get<Session>(handle).stream = stream; });
}

int cudnnBackendCreateDescriptor(int kind, Handle *handle) {
  return enter(__func__, internalError, [&] {
    create<Descriptor>(handle, /*needsContext=*/false).kind = kind;
  });
}

int cudnnBackendDestroyDescriptor(Handle handle) {
  return destroy<Descriptor>(__func__, internalError, handle);
}

int cudnnBackendSetAttribute(Handle handle, int name, int type, int64_t count,
                             const char *values) {
  return enter(__func__, internalError, [&] {
    auto &descriptor = get<Descriptor>(handle);
    require(!descriptor.isFinal, "the descriptor is finalized");
    Sizes &list = descriptor.attributes[name] = Sizes(count);
    size_t width = getValueBytes(type);
    for (int64_t i = 0; i < count; ++i)
      std::memcpy(&list[i], values + i * width, width);
  });
}

int cudnnBackendGetAttribute(Handle handle, int name, int type,
                             int64_t capacity, int64_t *count, char *values) {
  return enter(__func__, internalError, [&] {
    const auto &descriptor = get<Descriptor>(handle);
    require(descriptor.isFinal, "the descriptor is not finalized");
    bool areDescriptors = type == 15;
    Sizes list = query(descriptor, name,
                       {reinterpret_cast<Handle *>(values),
                        size_t(areDescriptors ? capacity : 0)});
    *count = capacity ? std::min(capacity, std::ssize(list)) : std::ssize(list);
    size_t width = getValueBytes(type);
    for (int64_t i = 0; !areDescriptors && i < std::min(capacity, *count); ++i)
      std::memcpy(values + i * width, &list[i], width);
  });
}

int cudnnBackendFinalize(Handle handle) {
  return enter(__func__, internalError, [&] {
    auto &descriptor = get<Descriptor>(handle);
    if (descriptor.kind == Graph)
      (void)Problem(descriptor);
    if (descriptor.kind == Plan) {
      get<Session>(reinterpret_cast<Handle>(descriptor[400]));
      if (descriptor.follow(401)[engineId] == Declining)
        throw Refusal{notSupported};
    }
    descriptor.isFinal = true;
  });
}

int cudnnBackendExecute(Handle handle, Handle planHandle, Handle packHandle) {
  return enter(__func__, internalError, [&] {
    const auto &plan = get<Descriptor>(planHandle),
               &pack = get<Descriptor>(packHandle);
    require(plan.kind == Plan && plan.isFinal && pack.kind == Pack &&
                pack.isFinal,
            "the plan or the pack is not ready");
    int64_t engine = plan.follow(401)[engineId];
    require(engine != Nondeterministic, "the result may differ between runs");
    Problem problem(plan.follow(401).follow(201));
    problem.usesTf32 = engine == TensorCores && problem.input.type == RealF32;
    note(std::string(problem.kind == Forward         ? "forward"
                     : problem.kind == InputGradient ? "input_gradient"
                                                     : "filter_gradient") +
         " type " + std::to_string(problem.input.type) + ", summands " +
         std::to_string(problem.summands.size()) +
         (problem.hasRelu ? ", relu" : "") +
         (engine == TensorCores ? ", tensor cores" : ""));

    std::vector<View> views = problem.summands;
    views.insert(views.end(),
                 {problem.input, problem.filter,
                  problem.kind == Forward ? problem.result : problem.output});
    const Sizes &ids = pack.list(1000);
    require(ids.size() == views.size(), "the pack has other tensors");
    std::map<int64_t, ColumnMajor> arrays;
    std::vector<Range> read,
        written = {
            {Address(pack[1003]), uint64_t(query(plan, 402, {}).front())}};
    for (const View &view : views) {
      Address address =
          pack.list(1001).at(std::ranges::find(ids, view.id) - ids.begin());
      require(address % 16 == 0, "a tensor is not aligned as promised");
      arrays[view.id] = {address, view.type, view.getCount()};
      (view.id == problem.result.id ? written : read)
          .push_back(arrays[view.id].getRange());
    }
    requireApart(written, read);
    read.insert(read.end(), written.begin(), written.end());
    get<Stream>(get<Session>(handle).stream).enqueue(read, [=] {
      double terms = double(problem.output.getCount()) *
                     problem.filter.getCount() / problem.filter.sizes[0];
      if (isComputable(problem.input.type) && terms <= 1 << 20)
        problem.run(arrays);
    });
  });
}

} // extern "C"
