//===- ImportRaggedDot.cpp - Import of products in groups -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A ragged dot cuts one dimension of its left operand into groups, whose sizes
// are known only at run time. It becomes a dense dot for each group. Both sides
// of a product are masked, or else its result, since a NaN times 0 is a NaN.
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

/// Returns `array` with zeros outside the group that dimension `group` numbers.
/// The groups cut the last of `dimensions`, and may differ along the others.
static Value maskGroups(Site &site, Value array, Value sizes, Value ends,
                        ArrayRef<int64_t> dimensions, int64_t group) {
  if (site.hasFailed())
    return {};
  RankedTensorType type = getTensorType(array);
  RankedTensorType indices = getTensorType(sizes).clone(type.getShape());
  Type preds = getPredTensorLike(type);

  Dimensions places;
  if (getShape(sizes).size() > 1)
    places.assign(dimensions.drop_back());
  places.push_back(group);
  Value starts = site.build<SubtractOp>(sizes.getType(), ends, sizes);
  Value index = site.build<IotaOp>(indices, dimensions.back());
  auto compare = [&](Direction direction, Value bounds) {
    return site.build<CompareOp>(
        preds, direction, index,
        site.build<BroadcastOp>(indices, bounds, places));
  };
  Value begun = compare(Direction::GE, starts);
  Value inside = site.build<AndOp>(preds, begun, compare(Direction::LT, ends));
  return site.build<SelectOp>(type, inside, array, site.splat(0, type));
}

/// Returns a masked copy of `operand` for each group, along a new first
/// dimension.
static Value maskCopies(Site &site, Value operand, Value sizes, Value ends,
                        ArrayRef<int64_t> dimensions) {
  if (site.hasFailed())
    return {};
  Dimensions shape = {getShape(sizes).back()};
  llvm::append_range(shape, getShape(operand));
  Value copies = site.build<BroadcastOp>(
      getTensorType(operand).clone(shape), operand,
      llvm::to_vector(llvm::seq<int64_t>(1, shape.size())));
  return maskGroups(site, copies, sizes, ends, shift(dimensions), /*group=*/0);
}

/// Returns how many dimensions below `limit` are in neither list.
static int64_t countFree(int64_t limit, ArrayRef<int64_t> batch,
                         ArrayRef<int64_t> contracting) {
  return llvm::count_if(llvm::seq(limit), [&](int64_t dimension) {
    return !llvm::is_contained(batch, dimension) &&
           !llvm::is_contained(contracting, dimension);
  });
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
  if (group.empty()) {
    // The groups cut a sum, and each has a result of its own.
    size_t position =
        llvm::find(lhsContracting, ragged[0]) - lhsContracting.begin();
    lhs = maskCopies(site, lhs, sizes, ends,
                     getLeading(lhsBatch, lhsContracting, position));
    rhs = maskCopies(site, rhs, sizes, ends,
                     getLeading(rhsBatch, rhsContracting, position));
    dims = DotDimsAttr::get(site.builder.getContext(), shift(lhsBatch, {0}),
                            shift(lhsContracting), shift(rhsBatch, {0}),
                            shift(rhsContracting));
    return site.emit<DotOp>(type, lhs, rhs, dims, precision);
  }

  // The groups cut the rows, and each has a right operand of its own.
  auto countBefore = [&](int64_t lhsDimension) -> int64_t {
    return lhsBatch.size() + countFree(lhsDimension, lhsBatch, lhsContracting);
  };
  int64_t groups = countBefore(getTensorType(lhs).getRank()) +
                   countFree(group[0], rhsBatch, rhsContracting);
  if (groups > type.getRank())
    return site.error("the result has too few dimensions");
  Dimensions shape(type.getShape());
  shape.insert(shape.begin() + groups, getShape(rhs)[group[0]]);
  Value all = site.build<DotOp>(type.clone(shape), lhs, rhs, dims, precision);
  Value own = maskGroups(site, all, sizes, ends,
                         llvm::to_vector(llvm::seq(countBefore(ragged[0]) + 1)),
                         groups);
  return site.importer.makeArray(site.sum<ReduceOp>(own, ArrayRef(groups)));
}

void hlo::addRaggedDotOpcode(OpcodeTable &table) {
  table["ragged-dot"] = {importRaggedDot, 3, 3, Opcode::Arrays,
                         Opcode::AllOperands};
}
