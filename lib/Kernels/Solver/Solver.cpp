//===- Solver.cpp - Kernels for batches of small matrices -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Solver/Solver.h"

#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Hardware.h"
#include "HloGpu/Kernels/Tiling.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// More instructions in one thread's code would never compile.
static constexpr double kMaxUnrolledSize = 1 << 16;

/// That of the widest scalar.
static constexpr int64_t kPlaneAlignment = 8;

Type WorkArray::getPartType() const {
  auto complex = dyn_cast<ComplexType>(type);
  return complex ? complex.getElementType() : type;
}

int64_t WorkArray::getPlaneBytes() const {
  return llvm::alignTo(rows * getRowStride() * getByteWidth(getPartType()),
                       kPlaneAlignment);
}

SmallVector<WorkArray> hlogpu::getWorkArrays(Operation *solver) {
  size_t batchRank = cast<SolverOpInterface>(solver).getBatchShape().size();
  auto like = [&](Value value, bool isTriangle = false) {
    ArrayRef<int64_t> sizes = getShape(value).drop_front(batchRank);
    return WorkArray{getSumType(getElementType(value)),
                     sizes.size() == 2 ? sizes.front() : 1, sizes.back(),
                     isTriangle};
  };
  SmallVector<WorkArray> arrays;
  for (Value result : solver->getResults())
    arrays.push_back(like(result, isa<CholeskyOp>(solver)));

  WorkArray first = like(solver->getOperand(0));
  int64_t longer = std::max(first.rows, first.columns);
  int64_t shorter = std::min(first.rows, first.columns);
  Type type = first.type, i32 = IntegerType::get(solver->getContext(), 32);
  WorkArray elements = {type, 1, shorter}, indices = {i32, 1, shorter};
  WorkArray reals = {first.getPartType(), 1, shorter};
  WorkArray square = {type, shorter, shorter};
  llvm::TypeSwitch<Operation *>(solver)
      .Case([&](TriangularSolveOp op) {
        arrays.push_back(like(op.getA(), /*isTriangle=*/true));
      })
      .Case([&](PivotsToPermutationOp) { arrays.push_back(first); })
      .Case([&](TridiagonalSolveOp) {
        arrays.append({first, first, first, first, {i32, 1, first.columns}});
      })
      .Case([&](QrOp op) {
        if (op.getPivoting())
          arrays.push_back({first.getPartType(), 1, first.columns});
      })
      .Case([&](HouseholderProductOp op) {
        arrays.push_back(like(op.getTaus()));
      })
      .Case([&](EighOp) {
        arrays.append({reals, indices, indices, square, reals, elements});
      })
      .Case([&](SvdOp op) {
        // The matrix and the first basis are tall, whatever the operand is.
        arrays.append({{type, longer, shorter}, reals, indices, indices});
        if (op.getVectors() == VectorSet::None)
          return;
        arrays[1] = {type, longer,
                     op.getVectors() == VectorSet::Full ? longer : shorter};
        arrays[2] = square;
        arrays.append({square, elements, elements});
      });
  return arrays;
}

int64_t hlogpu::getGroupSize(int64_t width, int64_t items, int64_t length) {
  return std::clamp<int64_t>(width / roundUpToPowerOfTwo(items), 1,
                             std::min(roundUpToPowerOfTwo(length), kWarpSize));
}

bool hlogpu::staysInProblem(OpOperand &use, int64_t batch) {
  int64_t size = getNumElements(use.getOwner()->getResult(0));
  if (size == 0 || size % batch != 0)
    return false;
  IndexSpace space(use.get().getContext());
  AffineExpr problem = space.addVariable(Interval::below(batch));
  AffineExpr element = space.addVariable(Interval::below(size / batch));
  AffineExpr read =
      space.getAccess(use, space.simplify(problem * (size / batch) + element))
          .position;
  return !read || batch == 1 ||
         space.simplify(read.floorDiv(getNumElements(use.get()) / batch)) ==
             problem;
}

/// Returns why `solver` cannot be in a kernel for `batch` problems, or nothing.
static StringRef findSolverFault(SolverOpInterface solver, int64_t batch) {
  if (llvm::product_of(solver.getBatchShape()) != batch)
    return "the solvers' batches differ";
  if (llvm::any_of(solver->getOperands(),
                   [](Value operand) { return getNumElements(operand) == 0; }))
    return "a solver has an empty operand";
  for (const WorkArray &array : getWorkArrays(solver))
    if (!llvm::isInt<31>(array.rows * array.getRowStride()))
      return "a matrix has too many elements";
  return {};
}

FailureOr<SolverPlan> SolverPlan::get(ArrayRef<Operation *> ops,
                                      ValueRange results, StringRef &reason) {
  auto refuse = [&](StringRef why) {
    reason = why;
    return failure();
  };
  const auto *first = llvm::find_if(ops, llvm::IsaPred<SolverOpInterface>);
  if (first == ops.end())
    return refuse("a solver kernel needs a solver");
  SolverPlan plan;
  plan.batch =
      llvm::product_of(cast<SolverOpInterface>(*first).getBatchShape());
  plan.results = results;
  Operation *scratch = results.empty()
                           ? nullptr
                           : results.back().getDefiningOp<UninitializedOp>();
  plan.hasScratch = scratch && scratch->hasOneUse();
  if (plan.hasScratch)
    plan.results.pop_back();

  // Only its own team has the elements of these.
  DenseSet<Operation *> local;
  for (Operation *op : ops) {
    if (auto solver = dyn_cast<SolverOpInterface>(op)) {
      if (StringRef fault = findSolverFault(solver, plan.batch); !fault.empty())
        return refuse(fault);
      plan.solvers.push_back(op);
      local.insert(op);
      continue;
    }
    if (op == scratch && plan.hasScratch)
      continue;
    if (!isa<IndexedOpInterface>(op))
      return refuse("a solver kernel cannot compute one of the ops");
    plan.indexedOps.push_back(op);
    for (OpOperand &use : op->getOpOperands()) {
      if (!local.contains(use.get().getDefiningOp()))
        continue;
      if (!staysInProblem(use, plan.batch))
        return refuse("an op reads across the matrices of the batch");
      local.insert(op);
    }
  }
  for (Value result : plan.results)
    if (getNumElements(result) % plan.batch != 0 ||
        !llvm::isInt<31>(getNumElements(result) / plan.batch))
      return refuse("a result cannot be split along the batch");
  return plan;
}

SolverPlan SolverPlan::get(FusionOp fusion) {
  StringRef reason;
  return *get(getFusedOps(fusion), getReturnedValues(fusion.getBody()), reason);
}

int64_t SolverPlan::getBlocks(TilingAttr tiling) const {
  return llvm::divideCeil(batch, getTeamsPerBlock(tiling));
}

int64_t SolverPlan::getBytesPerProblem(int64_t width) const {
  int64_t kept = 0, most = 0;
  for (Operation *solver : solvers) {
    int64_t used = kept;
    for (auto [number, array] : llvm::enumerate(getWorkArrays(solver))) {
      used += array.getPlaneBytes() * (isa<ComplexType>(array.type) ? 2 : 1);
      if (number < solver->getNumResults())
        kept = used;
    }
    most = std::max(most, used);
  }
  // The teams of a warp start in different banks.
  constexpr int64_t kBankBytes = kWarpSize * kWordBytes;
  return llvm::alignTo(most, kBankBytes, width * kWordBytes % kBankBytes);
}

int64_t SolverPlan::getSharedBytes(TilingAttr tiling) const {
  if (hasScratch || tiling.getWidth() == 1)
    return 0;
  return getTeamsPerBlock(tiling) * getBytesPerProblem(tiling.getWidth());
}

namespace {

class SolverFamily final : public PretiledFamily {
public:
  StringRef findMissingFeature(FusionOp fusion,
                               const Chip &chip) const override {
    int64_t bytes =
        SolverPlan::get(fusion).getSharedBytes(fusion.getTilingAttr());
    return bytes > chip.sharedBytesPerBlock ? "more shared memory" : "";
  }

  FailureOr<KernelShape> classify(const KernelOps &kernel,
                                  StringRef &reason) const override {
    if (failed(SolverPlan::get(kernel.ops, kernel.results, reason)))
      return failure();
    return KernelShape{KernelFamily::Solver};
  }

  int64_t getAlignment(FusionOp fusion, const KernelShape &shape,
                       TilingAttr tiling) const override {
    return 1;
  }

  StringRef findFault(FusionOp fusion, const KernelShape &shape,
                      TilingAttr tiling) const override {
    SolverPlan plan = SolverPlan::get(fusion);
    int64_t width = tiling.getWidth();
    if (plan.hasScratch &&
        (width < kWarpSize || getByteSize(fusion.getResults().back()) <
                                  plan.batch * plan.getBytesPerProblem(width)))
      return "matrices in global memory need whole warps, and scratch space "
             "for each";
    if (width == 1)
      return SolverModel(plan).getUnrolledSize() > kMaxUnrolledSize
                 ? "a matrix is too large for one thread"
                 : "";
    return tiling.getThreads() != std::max(width, kWarpSize)
               ? "a block must be one matrix's threads, or one warp"
               : "";
  }

  std::optional<KernelCost> getWholeCost(FusionOp fusion,
                                         const Chip &chip) const override {
    SolverPlan plan = SolverPlan::get(fusion);
    return SolverModel(plan).getCost(fusion.getTilingAttr(), chip);
  }
};

} // namespace

const Family &hlogpu::getSolverFamily() {
  static const SolverFamily family;
  return family;
}
