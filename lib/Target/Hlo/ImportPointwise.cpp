//===- ImportPointwise.cpp - Import of ops on single elements -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Opcodes.h"

#include <cfloat>
#include <cmath>

using namespace mlir;
using namespace mlir::hlogpu;
using namespace mlir::hlogpu::hlo;

// The opcodes whose ops have the same name and no attributes.
static constexpr StringLiteral kUnaryOpcodes[] = {
    // clang-format off
    "abs", "acos", "acosh", "asin", "asinh", "atanh", "cbrt", "ceil", "cosh",
    "cosine", "count-leading-zeros", "erf", "exp2", "exponential",
    "exponential-minus-one", "floor", "imag", "is-finite", "log", "log2",
    "log-plus-one", "logistic", "negate", "not", "popcnt", "real",
    "round-nearest-afz", "round-nearest-even", "rsqrt", "sign", "sine", "sinh",
    "sqrt", "tan", "tanh",
    // clang-format on
};
static constexpr StringLiteral kBinaryOpcodes[] = {
    // clang-format off
    "add", "and", "atan2", "complex", "divide", "maximum", "minimum", "mulhi",
    "multiply", "or", "power", "remainder", "shift-left",
    "shift-right-arithmetic", "shift-right-logical", "subtract", "xor",
    // clang-format on
};

/// Returns the error in ULP that `result_accuracy` allows, if it asks for
/// anything: infinity for the best that there is.
static std::optional<double> readAccuracy(Site &site, FloatType type) {
  double epsilon = std::exp2(1.0 - type.getFPMantissaWidth()), ulps = 0;
  bool isBounded = llvm::is_contained(
      {"cosine", "erf", "logistic", "sine", "tanh"}, site.opcode);
  auto readBound = [&](Lexer &lexer) {
    StringRef name = lexer.readName("atol, rtol or ulps");
    lexer.expect("=");
    double bound = 0;
    if (Lexer start = lexer; lexer.readNumber().getAsDouble(bound))
      start.expected("a number");
    // Only a function with a bounded range can promise an absolute error.
    double unit = name == "ulps"                ? 1
                  : name == "rtol" || isBounded ? epsilon
                                                : HUGE_VAL;
    if (bound > 0)
      ulps = std::max({ulps, bound / unit, DBL_MIN});
  };
  site.fields.read(site.fields.take("result_accuracy"), [&](Lexer &lexer) {
    lexer.readList("{}", [&] {
      bool isTolerance = lexer.consumeKeyword("tolerance");
      if (!isTolerance)
        lexer.expect("mode");
      lexer.expect("=");
      if (isTolerance)
        lexer.readList("{}", [&] { readBound(lexer); });
      else if (lexer.consumeKeyword("highest"))
        ulps = HUGE_VAL;
      else
        lexer.expect("default");
    });
  });
  return ulps > 0 ? std::optional(ulps) : std::nullopt;
}

/// Returns the element type in which the site's function is as accurate as the
/// instruction asks. No function is ever approximated in double precision.
static Type chooseAccurateType(Site &site, Type type) {
  /// The errors in ULP after rounding a double, and of a double itself.
  constexpr double narrowError = 1, doubleError = 4;
  auto complex = dyn_cast<ComplexType>(type);
  auto part = dyn_cast<FloatType>(complex ? complex.getElementType() : type);
  std::optional<double> ulps = part ? readAccuracy(site, part) : std::nullopt;
  if (!ulps)
    return type;
  double error = !part.isF64() ? narrowError : complex ? DBL_MAX : doubleError;
  if (*ulps < error)
    site.error("cannot meet this result_accuracy; " +
               (error == DBL_MAX ? "c128 has no bound on its error"
                                 : "the least that it can promise is ulps=" +
                                       std::to_string(int(error))));
  Type wide = site.builder.getF64Type();
  return complex ? ComplexType::get(wide) : wide;
}

static Node *importByName(Site &site) {
  Type type = getElementType(site.arrays[0]);
  Type accurate = chooseAccurateType(site, type);
  if (accurate != type)
    for (Value &array : site.arrays)
      array = site.convert(array, accurate);
  if (site.hasFailed())
    return nullptr;
  SmallString<32> name = {HloGpuDialect::getDialectNamespace(), ".",
                          site.opcode};
  llvm::replace(name, '-', '_');
  Operation *op =
      site.builder.create(site.loc, site.builder.getStringAttr(name),
                          site.arrays, site.arrays[0].getType());
  if (failed(site.finish(op)))
    return nullptr;
  Value result = op->getResult(0);
  return site.importer.makeArray(
      getElementType(result) == accurate ? site.convert(result, type) : result);
}

static Node *importCopy(Site &site) {
  site.flatten(site.operands[0]);
  return site.importer.mapArrays(site.operands[0], [&](Value array) {
    return site.build<CopyOp>(array.getType(), array);
  });
}

/// In the weak order the zeros are equal, and so are all NaNs, which come last.
static Node *compareWeakly(Site &site, Direction direction) {
  Value x = site.arrays[0], y = site.arrays[1];
  Type type = getPredTensorLike(x.getType());
  auto compare = [&](Direction direction, Value lhs, Value rhs) {
    return site.build<CompareOp>(type, direction, lhs, rhs, /*total=*/false);
  };
  Value numbers = compare(direction, x, y);
  Value xIsNan = compare(Direction::NE, x, x);
  Value yIsNan = compare(Direction::NE, y, y);
  Value nans = compare(direction, xIsNan, yIsNan);
  return site.emit<SelectOp>(type, site.build<OrOp>(type, xIsNan, yIsNan), nans,
                             numbers);
}

static Node *importCompare(Site &site) {
  enum class Order { Partial, Total, Weak, Signed, Unsigned };
  FieldReader &fields = site.fields;
  auto direction =
      fields.getEnum<Direction>(fields.require("direction"), kDirections);
  // XLA wrote `type` up to jaxlib 0.10, and writes `order` since.
  const Field *type = fields.take("type"), *field = fields.take("order");
  if (type && field)
    return site.error("expected 'type' or 'order', but found both");
  auto order =
      type ? fields.getEnum<Order>(type, {"FLOAT", "TOTALORDER", "WEAKORDER",
                                          "SIGNED", "UNSIGNED"})
           : fields.getEnum<Order>(field, {"PARTIAL", "TOTAL", "WEAK"});
  Value lhs = site.arrays[0];
  if (!isa<FloatType>(getElementType(lhs)))
    order = Order::Partial;
  if (order == Order::Weak)
    return compareWeakly(site, direction);
  return site.emit<CompareOp>(getPredTensorLike(lhs.getType()), direction, lhs,
                              site.arrays[1], order == Order::Total);
}

/// Broadcasts `value` to the shape of `like` if it is a scalar.
static Value spread(Site &site, Value value, Value like) {
  if (!getShape(value).empty() || getShape(like).empty())
    return value;
  return site.build<BroadcastOp>(getTensorType(value).clone(getShape(like)),
                                 value, ArrayRef<int64_t>());
}

static Node *importSelect(Site &site) {
  Value onTrue = site.arrays[1];
  return site.emit<SelectOp>(onTrue.getType(),
                             spread(site, site.arrays[0], onTrue), onTrue,
                             site.arrays[2]);
}

static Node *importClamp(Site &site) {
  Value operand = site.arrays[1];
  Value low = spread(site, site.arrays[0], operand);
  Value high = spread(site, site.arrays[2], operand);
  return site.emit<ClampOp>(operand.getType(), low, operand, high);
}

template <typename Op>
static Node *importConversion(Site &site) {
  return site.emit<Op>(site.requireType(), site.arrays[0]);
}

static Node *importReducePrecision(Site &site) {
  int64_t exponent = site.fields.getInteger("exponent_bits");
  int64_t mantissa = site.fields.getInteger("mantissa_bits");
  return site.emit<ReducePrecisionOp>(site.arrays[0].getType(), site.arrays[0],
                                      exponent, mantissa);
}

static Node *importMap(Site &site) {
  site.fields.take("dimensions");
  const Computation *body = site.fields.getComputation("to_apply");
  auto map = site.start<MapOp>(site.arrays[0].getType(), site.arrays);
  Node *root = map ? site.importer.importRegion(*body, map.getBody()) : nullptr;
  if (root && root->array)
    map.getResult().setType(
        getTensorType(site.arrays[0]).clone(getElementType(root->array)));
  return failed(site.finish(map)) ? nullptr : site.wrap(map.getResult());
}

void hlo::addPointwiseOpcodes(OpcodeTable &table) {
  for (StringRef opcode : kUnaryOpcodes)
    table[opcode] = {importByName, 1, 1};
  for (StringRef opcode : kBinaryOpcodes)
    table[opcode] = {importByName, 2, 2};
  table["fma"] = {importByName, 3, 3};
  table["copy"] = {importCopy, 1, 1, Opcode::Trees, Opcode::AllOperands};
  table["compare"] = {importCompare, 2, 2};
  table["select"] = {importSelect, 3, 3};
  table["clamp"] = {importClamp, 3, 3};
  table["convert"] = {importConversion<ConvertOp>, 1, 1};
  table["bitcast-convert"] = {importConversion<BitcastConvertOp>, 1, 1};
  table["reduce-precision"] = {importReducePrecision, 1, 1};
  table["map"] = {importMap, 1, Opcode::kMany};
}
