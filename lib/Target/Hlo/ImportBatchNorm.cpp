//===- ImportBatchNorm.cpp - Import of batch normalisation ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The three opcodes become their formulas, which are computed in f32 or f64.
// Each result is then rounded to its own type.
//
//===----------------------------------------------------------------------===//

#include "Opcodes.h"

using namespace mlir;
using namespace mlir::hlogpu;
using namespace mlir::hlogpu::hlo;

namespace {

/// Builds arithmetic on data, which has the shape of the first operand, and on
/// vectors with an element for each feature.
class BatchNorm {
public:
  explicit BatchNorm(Site &site);

  /// These return operand `index`, in the working precision.
  Value getData(size_t index) { return getOperand(index, data); }
  Value getVector(size_t index) { return getOperand(index, vector); }

  /// Applies a binary op. A vector is repeated to match data on its left.
  template <typename Op>
  Value apply(Value lhs, Value rhs) {
    if (site.hasFailed())
      return {};
    if (lhs.getType() != rhs.getType())
      rhs = site.build<BroadcastOp>(data, rhs, ArrayRef(feature));
    return site.build<Op>(lhs.getType(), lhs, rhs);
  }

  /// Returns the sum of `values` for each feature.
  Value sum(Value values) { return site.sum<ReduceOp>(values, others); }
  /// Divides `sums` by the number of their terms.
  Value average(Value sums) {
    return apply<DivideOp>(sums, site.splat(count, vector));
  }
  /// Returns `1 / sqrt(variance + epsilon)`.
  Value getInverseDeviation(Value variance) {
    return site.build<RsqrtOp>(
        vector, apply<AddOp>(variance, site.splat(epsilon, vector)));
  }

  /// Returns `results` in the precision that the instruction declares, or else
  /// in that of its first operand.
  Node *finish(ArrayRef<Value> results);

private:
  Value getOperand(size_t index, RankedTensorType type);

  Site &site;
  float epsilon;
  int64_t feature;
  /// The other dimensions, and how many elements they span.
  SmallVector<int64_t> others;
  double count = 1;
  RankedTensorType data, vector;
};

} // namespace

BatchNorm::BatchNorm(Site &site)
    : site(site), epsilon(site.fields.getFloat("epsilon")),
      feature(site.fields.getInteger("feature_index")) {
  bool isDouble = llvm::any_of(
      site.arrays, [](Value array) { return getElementType(array).isF64(); });
  data = getTensorType(site.arrays[0])
             .clone(isDouble ? site.builder.getF64Type()
                             : site.builder.getF32Type());
  vector = data;
  if (feature < 0 || feature >= data.getRank()) {
    site.error("feature_index is " + Twine(feature) + ", but the rank is " +
               Twine(data.getRank()));
    return;
  }
  vector = data.clone(data.getShape().slice(feature, 1));
  for (int64_t dimension : llvm::seq(data.getRank())) {
    if (dimension == feature)
      continue;
    others.push_back(dimension);
    count *= data.getDimSize(dimension);
  }
}

Value BatchNorm::getOperand(size_t index, RankedTensorType type) {
  Value operand = site.arrays[index];
  if (!isa<FloatType>(getElementType(operand)) ||
      getShape(operand) != type.getShape())
    site.error("operand " + Twine(index) + " is " + spell(operand.getType()) +
               ", but must be " + spell(type) + " in some precision");
  return site.convert(operand, type.getElementType());
}

Node *BatchNorm::finish(ArrayRef<Value> results) {
  SmallVector<Type> types;
  if (site.shape)
    types = site.requireTypes();
  types.resize(results.size(), site.arrays[0].getType());
  SmallVector<Value> rounded;
  for (auto [result, type] : llvm::zip_equal(results, types))
    rounded.push_back(site.matchPrecision(result, type));
  return site.wrap(rounded);
}

/// Returns `centered / sqrt(variance + epsilon) * scale + offset`.
static Value normalize(BatchNorm &norm, Value centered, Value variance) {
  Value gain = norm.getInverseDeviation(variance);
  gain = norm.apply<MultiplyOp>(gain, norm.getVector(1));
  Value scaled = norm.apply<MultiplyOp>(centered, gain);
  return norm.apply<AddOp>(scaled, norm.getVector(2));
}

/// Takes the data, the scale, the offset, the mean and the variance.
static Node *importInference(Site &site) {
  BatchNorm norm(site);
  Value x = norm.getData(0);
  Value centered = norm.apply<SubtractOp>(x, norm.getVector(3));
  return norm.finish(normalize(norm, centered, norm.getVector(4)));
}

/// Takes the data, the scale and the offset. Also gives the mean and the
/// variance.
static Node *importTraining(Site &site) {
  BatchNorm norm(site);
  Value x = norm.getData(0);
  Value mean = norm.average(norm.sum(x));
  Value centered = norm.apply<SubtractOp>(x, mean);
  Value variance =
      norm.average(norm.sum(norm.apply<MultiplyOp>(centered, centered)));
  return norm.finish({normalize(norm, centered, variance), mean, variance});
}

/// Takes the data, the scale, the mean, the variance and the gradient of the
/// output. Gives the gradients of the data, the scale and the offset.
static Node *importGradient(Site &site) {
  BatchNorm norm(site);
  Value x = norm.getData(0), dy = norm.getData(4);
  Value inverse = norm.getInverseDeviation(norm.getVector(3));
  Value normalized = norm.apply<MultiplyOp>(
      norm.apply<SubtractOp>(x, norm.getVector(2)), inverse);
  Value dOffset = norm.sum(dy);
  Value dScale = norm.sum(norm.apply<MultiplyOp>(dy, normalized));

  Value viaVariance = norm.apply<MultiplyOp>(normalized, norm.average(dScale));
  Value dx = norm.apply<SubtractOp>(dy, norm.average(dOffset));
  dx = norm.apply<SubtractOp>(dx, viaVariance);
  Value gain = norm.apply<MultiplyOp>(inverse, norm.getVector(1));
  return norm.finish({norm.apply<MultiplyOp>(dx, gain), dScale, dOffset});
}

void hlo::addBatchNormOpcodes(OpcodeTable &table) {
  table["batch-norm-inference"] = {importInference, 5, 5, Opcode::Arrays,
                                   Opcode::AllOperands};
  table["batch-norm-training"] = {importTraining, 3, 3, Opcode::Arrays,
                                  Opcode::AllOperands};
  table["batch-norm-grad"] = {importGradient, 5, 5, Opcode::Arrays,
                              Opcode::AllOperands};
}
