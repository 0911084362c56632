//===- ImportCublas.cpp - Import of XLA's calls of cuBLAS -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An optimised XLA:GPU dump has its dots as custom calls, which compute
// `activation(alpha * dot(lhs, rhs) + beta * addend + bias)`.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Program.h"
#include "Limits.h"
#include "Opcodes.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::hlogpu;
using namespace mlir::hlogpu::hlo;
namespace json = llvm::json;

namespace {

/// The `gemm_backend_config` of a call.
struct Gemm {
  DotDimsAttr dims;
  Precision precision = Precision::Default;
  /// As a dot spells it, or empty.
  std::string algorithm;
  double alpha = 0, beta = 0;
  bool bias = false, relu = false;
};

} // namespace

/// Protocol buffers write 64-bit integers as JSON strings.
static SmallVector<int64_t> readDimensions(const json::Object &dims,
                                           StringRef name) {
  SmallVector<int64_t> list;
  if (const json::Array *array = dims.getArray(name))
    for (const json::Value &item : *array)
      if (item.getAsString().value_or("").getAsInteger(10, list.emplace_back()))
        list.back() = item.getAsInteger().value_or(-1);
  return list;
}

static std::string readAlgorithm(const json::Object &gemm) {
  const json::Object *config = gemm.getObject("precision_config");
  StringRef name = config ? config->getString("algorithm").value_or("") : "";
  return name.consume_front("ALG_") && name != "UNSET" ? name.lower() : "";
}

static std::optional<Gemm> readGemm(Site &site) {
  std::string text =
      site.fields.getOptionalString("backend_config").value_or("");
  // The JSON parser recurses once for each bracket.
  if (llvm::count(text, '{') + llvm::count(text, '[') > kMaxNesting)
    text.clear();
  std::optional<json::Value> root = llvm::expectedToOptional(json::parse(text));
  const json::Object *config = root ? root->getAsObject() : nullptr;
  config = config ? config->getObject("gemm_backend_config") : nullptr;
  const json::Object *dims =
      config ? config->getObject("dot_dimension_numbers") : nullptr;
  if (!dims) {
    site.error("expected a gemm_backend_config with dot_dimension_numbers");
    return std::nullopt;
  }
  StringRef epilogue = config->getString("epilogue").value_or("DEFAULT");
  if (!llvm::is_contained({"DEFAULT", "BIAS", "RELU", "BIAS_RELU"}, epilogue) ||
      config->getNumber("alpha_imag").value_or(0) != 0) {
    site.error(
        "this call of cuBLAS, with epilogue " + epilogue +
        ", is not supported; import the module from before optimisation");
    return std::nullopt;
  }
  return Gemm{
      .dims =
          DotDimsAttr::get(site.builder.getContext(),
                           readDimensions(*dims, "lhs_batch_dimensions"),
                           readDimensions(*dims, "lhs_contracting_dimensions"),
                           readDimensions(*dims, "rhs_batch_dimensions"),
                           readDimensions(*dims, "rhs_contracting_dimensions")),
      .precision = StringRef(text).contains("\"HIGHEST\"") ? Precision::Highest
                                                           : Precision::Default,
      .algorithm = readAlgorithm(*config),
      .alpha = config->getNumber("alpha_real").value_or(0),
      .beta = config->getNumber("beta").value_or(0),
      .bias = epilogue.starts_with("BIAS"),
      .relu = epilogue.ends_with("RELU")};
}

static Value scale(Site &site, Value value, double factor) {
  if (factor == 1 || site.hasFailed())
    return value;
  return site.build<MultiplyOp>(value.getType(), value,
                                site.splat(factor, getTensorType(value)));
}

/// The bias runs along the dimensions of `result` that are minor in memory.
static Value spreadBias(Site &site, Value bias, const Shape &result) {
  SmallVector<int64_t> order = getMemoryOrder(&result, result.type.getRank());
  SmallVector<int64_t> dimensions, sizes;
  while (!order.empty() && llvm::product_of(sizes) < getNumElements(bias)) {
    dimensions.insert(dimensions.begin(), order.pop_back_val());
    sizes.insert(sizes.begin(), result.type.getDimSize(dimensions.front()));
  }
  return site.build<BroadcastOp>(
      getTensorType(bias).clone(result.type.getShape()),
      site.reshape(bias, sizes), dimensions);
}

Node *hlo::importCublasCall(Site &site) {
  site.fields.take("output_to_operand_aliasing");
  SmallVector<Type> types = site.requireTypes();
  SmallVector<Value> inputs =
      site.flatten(site.importer.makeTuple(site.operands));
  std::optional<Gemm> gemm = readGemm(site);
  if (site.hasFailed())
    return nullptr;
  if (types.empty() || types.size() > 2 ||
      std::ssize(inputs) != 2 + (gemm->beta != 0) + gemm->bias)
    return site.error("the operands or results do not suit the backend_config");
  const Shape &result =
      site.shape->isTuple() ? site.shape->elements[0] : *site.shape;
  if (result.isTuple())
    return site.error("expected an array as the first result");

  if (!gemm->algorithm.empty())
    gemm->precision =
        applyDotAlgorithm(site, gemm->algorithm, inputs[0], inputs[1]);

  // The library rounds once, at the end.
  Type element = result.type.getElementType();
  RankedTensorType wide = result.type;
  if (inputs.size() > 2 || gemm->alpha != 1)
    wide = wide.clone(getSumType(element));
  Value sum = scale(site,
                    site.build<DotOp>(wide, inputs[0], inputs[1], gemm->dims,
                                      gemm->precision),
                    gemm->alpha);
  auto widen = [&](Value value) {
    return site.convert(value, wide.getElementType());
  };
  if (gemm->beta != 0)
    sum =
        site.build<AddOp>(wide, sum, scale(site, widen(inputs[2]), gemm->beta));
  if (gemm->bias)
    sum = site.build<AddOp>(wide, sum,
                            widen(spreadBias(site, inputs.back(), result)));
  if (gemm->relu)
    sum = site.build<MaximumOp>(wide, sum, site.splat(0, wide));

  Value product = site.convert(sum, element);
  if (types.size() == 1)
    return site.wrap(product);
  Value nothing = site.zeros(getTokenType(site.builder.getContext()));
  return site.importer.makeTuple(
      {site.importer.makeArray(product),
       site.importer.makeNode({.array = nothing, .scratch = true})});
}
