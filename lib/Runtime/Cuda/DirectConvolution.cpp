//===- DirectConvolution.cpp - A kernel for any convolution ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DirectConvolution.h"

namespace mlir::hlogpu::runtime::cuda {
namespace {

using Kind = ConvolutionCall::Kind;

/// Every term is `input[n, q..., g, c] * filter[g, o, t..., c]`, and belongs to
/// `output[n, p..., g, o]`. A thread takes the indices of the result from its
/// number, and loops over the others.
class ConvolutionWriter : DirectWriter {
public:
  explicit ConvolutionWriter(const ConvolutionCall &call);

  std::string write() &&;

private:
  void select(const Indices &indices);
  void slideWindow(size_t dim);
  void writeSum();
  void writeEpilogue();

  const ConvolutionCall &call;
  Indices input, filter, output;
};

} // namespace

ConvolutionWriter::ConvolutionWriter(const ConvolutionCall &call)
    : DirectWriter(DirectConvolution::name,
                   {"input", "filter", "output", "bias", "addend"}, call.type),
      call(call) {
  Index n{"%n", call.batch}, g{"%g", call.groups}, c{"%c", call.inputFeatures},
      o{"%o", call.outputFeatures};
  input = output = {n};
  filter = {g, o};
  for (size_t dim = 0; dim < call.axes.size(); ++dim) {
    input.push_back({"%q" + std::to_string(dim), call.axes[dim].input});
    filter.push_back({"%t" + std::to_string(dim), call.axes[dim].filter});
    output.push_back({"%p" + std::to_string(dim), call.axes[dim].getOutput()});
  }
  input.insert(input.end(), {g, c});
  filter.push_back(c);
  output.insert(output.end(), {g, o});
}

/// Puts the number of an element in `%at`.
void ConvolutionWriter::select(const Indices &indices) {
  line("mov.b64 %at, 0");
  for (const auto &[name, size] : indices)
    line("mad.lo.s64 %at, %at, ", size, ", ", name);
}

/// Finds the third of `p`, `q` and `t` along `dim`, and skips the trip if there
/// is none. As an unsigned number, a negative one is out of range.
void ConvolutionWriter::slideWindow(size_t dim) {
  const ConvolutionCall::Axis &axis = call.axes[dim];
  const Index &p = output[dim + 1], &q = input[dim + 1], &t = filter[dim + 2];
  const Index &counter = call.kind == Kind::FilterGradient ? p : t;
  std::string skip = "@%if bra next_" + counter.name.substr(1);
  line("mad.lo.s64 %i, ", t.name, ", ", axis.dilation, ", ", -axis.low);
  if (call.kind != Kind::InputGradient) {
    line("mad.lo.s64 ", q.name, ", ", p.name, ", ", axis.stride, ", %i");
    line("setp.ge.u64 %if, ", q.name, ", ", q.size);
    return line(skip);
  }
  line("sub.s64 %i, ", q.name, ", %i");
  line("div.u64 ", p.name, ", %i, ", axis.stride);
  line("setp.ge.u64 %if, ", p.name, ", ", p.size);
  line(skip);
  line("rem.u64 %i, %i, ", axis.stride);
  line("setp.ne.u64 %if, %i, 0");
  line(skip);
}

void ConvolutionWriter::writeSum() {
  bool isFilter = call.kind == Kind::FilterGradient;
  Indices loops;
  for (size_t dim = 0; dim < call.axes.size(); ++dim) {
    openLoop(loops.emplace_back(isFilter ? output[dim + 1] : filter[dim + 2]));
    slideWindow(dim);
  }
  openLoop(loops.emplace_back(isFilter                     ? input.front()
                              : call.kind == Kind::Forward ? input.back()
                                                           : output.back()));
  bool isInput = call.kind == Kind::InputGradient;
  select(isInput ? output : input);
  load("%lhs", isInput ? "output" : "input", call.type);
  select(isFilter ? output : filter);
  load("%rhs", isFilter ? "output" : "filter", call.type);
  addProduct();
  for (; !loops.empty(); loops.pop_back())
    closeLoop(loops.back());
}

void ConvolutionWriter::writeEpilogue() {
  if (call.addend) {
    select(output);
    addElement("addend");
  }
  if (call.bias) {
    select({output.end() - 2, output.end()});
    addElement("bias");
  }
  if (call.relu)
    line("max.", real, " %sum, %sum, %zero");
}

std::string ConvolutionWriter::write() && {
  line(".reg .b64 %n, %g, %c, %o, %p<3>, %q<3>, %t<3>");
  auto [array, result] =
      call.kind == Kind::Forward         ? std::pair("output", output)
      : call.kind == Kind::InputGradient ? std::pair("input", input)
                                         : std::pair("filter", filter);
  splitThreadNumber(result);
  writeSum();
  writeEpilogue();
  select(result);
  return finish(array);
}

std::string DirectConvolution::getPtx(const ConvolutionCall &call) {
  return ConvolutionWriter(call).write();
}

uint64_t DirectConvolution::getBlocks(const ConvolutionCall &call) {
  return DirectWriter::getBlocks(call.getResult().size /
                                 getByteWidth(call.type));
}

} // namespace mlir::hlogpu::runtime::cuda
