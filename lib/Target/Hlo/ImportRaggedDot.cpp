//===- ImportRaggedDot.cpp - Import of products in groups -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A ragged dot cuts one dimension of its left operand into groups, whose sizes
// are known only at run time. As in JAX, it becomes a dense dot on a copy of
// that operand for each group, with zeros outside the group.
//
//===----------------------------------------------------------------------===//

#include "Opcodes.h"

using namespace mlir;
using namespace mlir::hlogpu;
using namespace mlir::hlogpu::hlo;

using Dimensions = SmallVector<int64_t>;

/// Returns `first`, then what `dimensions` are behind a new first dimension.
static Dimensions shift(ArrayRef<int64_t> dimensions, Dimensions first = {}) {
  for (int64_t dimension : dimensions)
    first.push_back(dimension + 1);
  return first;
}

/// Returns `operand` for each group, along a new first dimension. The groups
/// cut the last of `dimensions`, and may differ along the others.
static Value maskGroups(Site &site, Value operand, Value sizes, Value ends,
                        ArrayRef<int64_t> dimensions) {
  if (site.hasFailed())
    return {};
  Dimensions shape = {getShape(sizes).back()};
  llvm::append_range(shape, getShape(operand));
  RankedTensorType type = getTensorType(operand).clone(shape);
  RankedTensorType indices = getTensorType(sizes).clone(shape);
  Type preds = getPredTensorLike(type);

  Dimensions places;
  if (getShape(sizes).size() > 1)
    places = shift(dimensions.drop_back());
  places.push_back(0);
  Value starts = site.build<SubtractOp>(sizes.getType(), ends, sizes);
  Value index = site.build<IotaOp>(indices, dimensions.back() + 1);
  auto compare = [&](Direction direction, Value bounds) {
    return site.build<CompareOp>(
        preds, direction, index,
        site.build<BroadcastOp>(indices, bounds, places));
  };
  Value begun = compare(Direction::GE, starts);
  Value inside = site.build<AndOp>(preds, begun, compare(Direction::LT, ends));
  Value copies = site.build<BroadcastOp>(
      type, operand, llvm::to_vector(llvm::seq<int64_t>(1, shape.size())));
  return site.build<SelectOp>(type, inside, copies, site.splat(0, type));
}

/// Returns `batch`, then `others` up to and with the one at `position`.
static Dimensions getLeading(ArrayRef<int64_t> batch, ArrayRef<int64_t> others,
                             size_t position) {
  Dimensions leading(batch);
  llvm::append_range(leading, others.take_front(position + 1));
  return leading;
}

/// Checks as much as the decomposition needs. Its ops check the rest.
static LogicalResult checkOperands(Site &site, DotDimsAttr dims,
                                   ArrayRef<int64_t> ragged,
                                   ArrayRef<int64_t> group) {
  auto areWithin = [](Value operand, auto dimensions) {
    return llvm::all_of(dimensions, [&](int64_t dimension) {
      return dimension >= 0 && dimension < getTensorType(operand).getRank();
    });
  };
  using llvm::concat;
  if (!areWithin(site.arrays[0],
                 concat<const int64_t>(dims.getLhsBatch(),
                                       dims.getLhsContracting(), ragged)) ||
      !areWithin(site.arrays[1],
                 concat<const int64_t>(dims.getRhsBatch(),
                                       dims.getRhsContracting(), group)))
    site.error("a dimension is beyond the rank of its operand");
  if (dims.getLhsContracting().size() != dims.getRhsContracting().size())
    site.error("expected as many contracting dimensions on each side");
  if (!isTensorOf(site.arrays[2].getType(), ElementKind::Integer) ||
      getShape(site.arrays[2]).empty())
    site.error("expected the sizes of the groups in an array of integers");
  if (ragged.size() != 1)
    site.error("expected one entry in 'lhs_ragged_dims'");
  if (site.hasFailed())
    return failure();
  bool isFree = !llvm::is_contained(dims.getLhsBatch(), ragged[0]) &&
                !llvm::is_contained(dims.getLhsContracting(), ragged[0]);
  if (group.size() != (isFree ? 1 : 0))
    site.error("expected one entry in 'rhs_group_dims' if the ragged dimension "
               "is neither contracting nor a batch, and otherwise none");
  return failure(site.hasFailed());
}

static Node *importRaggedDot(Site &site) {
  RankedTensorType type = site.requireType();
  DotDimsAttr dims = site.fields.getDotDims();
  Precision precision = site.fields.getPrecision();
  Dimensions ragged = site.fields.getList("lhs_ragged_dims");
  Dimensions group = site.fields.getOptionalList("rhs_group_dims");
  if (failed(checkOperands(site, dims, ragged, group)))
    return nullptr;
  Value lhs = site.arrays[0], rhs = site.arrays[1];
  ArrayRef<int64_t> lhsBatch = dims.getLhsBatch(),
                    rhsBatch = dims.getRhsBatch(),
                    lhsContracting = dims.getLhsContracting(),
                    rhsContracting = dims.getRhsContracting();
  if (llvm::is_contained(lhsBatch, ragged[0]))
    return site.emit<DotOp>(type, lhs, rhs, dims, precision);

  Value sizes = site.convert(site.arrays[2], site.builder.getI64Type());
  Value ends = site.sum<ScanOp>(sizes, getTensorType(sizes).getRank() - 1);
  MLIRContext *context = site.builder.getContext();
  if (group.empty()) {
    // The groups cut a sum, and each has a result of its own.
    size_t position =
        llvm::find(lhsContracting, ragged[0]) - lhsContracting.begin();
    lhs = maskGroups(site, lhs, sizes, ends,
                     getLeading(lhsBatch, lhsContracting, position));
    rhs = maskGroups(site, rhs, sizes, ends,
                     getLeading(rhsBatch, rhsContracting, position));
    dims =
        DotDimsAttr::get(context, shift(lhsBatch, {0}), shift(lhsContracting),
                         shift(rhsBatch, {0}), shift(rhsContracting));
  } else {
    // The groups cut the rows, and each has a right operand of its own.
    Dimensions leading(lhsBatch);
    for (int64_t dimension : llvm::seq(ragged[0] + 1))
      if (!llvm::is_contained(lhsBatch, dimension) &&
          !llvm::is_contained(lhsContracting, dimension))
        leading.push_back(dimension);
    lhs = maskGroups(site, lhs, sizes, ends, leading);
    llvm::append_range(group, rhsContracting);
    dims = DotDimsAttr::get(context, shift(lhsBatch),
                            shift(lhsContracting, {0}), rhsBatch, group);
  }
  return site.emit<DotOp>(type, lhs, rhs, dims, precision);
}

void hlo::addRaggedDotOpcode(OpcodeTable &table) {
  table["ragged-dot"] = {importRaggedDot, 3, 3, Opcode::Arrays,
                         Opcode::AllOperands};
}
