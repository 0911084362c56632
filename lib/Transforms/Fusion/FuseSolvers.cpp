//===- FuseSolvers.cpp - Forms the kernels of small solvers ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/CostModel.h"
#include "HloGpu/Kernels/Solver/Solver.h"
#include "HloGpu/Transforms/Fusion/Passes.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "HloGpu/Transforms/Utils/Outlining.h"
#include "HloGpu/Transforms/Utils/Remarks.h"

#include <set>

namespace mlir::hlogpu {
#define GEN_PASS_DEF_FUSESOLVERSPASS
#include "HloGpu/Transforms/Fusion/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

/// A library spreads a matrix of a greater order over many multiprocessors,
/// which pays unless there are this many matrices.
static constexpr int64_t kMaxLoneOrder = 64, kMinBatch = 4;

/// Where the library would take one matrix after another, a block for each is
/// faster even in device memory: up to this order, and with a matrix for every
/// so many of its rows.
static constexpr int64_t kMaxScratchOrder = 384, kRowsPerScratchMatrix = 4;

/// A kernel looks this far for ops to fuse, and fuses this many. That keeps
/// the pass linear.
static constexpr int64_t kMaxDistance = 256;
static constexpr size_t kMaxOps = 128;

/// An indexed op in the kernel combines at most this many terms, is computed at
/// this many positions, and is this many times as large as a solver's arrays.
static constexpr int64_t kMaxTerms = 16, kMaxDuplication = 16, kMaxGrowth = 2;

namespace {

using OpSet = SetVector<Operation *>;

/// A kernel that could be formed.
struct Proposal {
  /// In the order of their block.
  SmallVector<Operation *> ops;
  SmallVector<Value> results;
  TilingAttr tiling;
  double seconds = 0;
  /// What each problem takes of device memory, if it is kept there.
  int64_t scratchBytes = 0;
};

struct FuseSolversPass : hlogpu::impl::FuseSolversPassBase<FuseSolversPass> {
  using Base::Base;

  void runOnOperation() override;

private:
  std::optional<Proposal> price(const OpSet &members, const OpSet &producers,
                                bool hasScratch = false) const;
  std::optional<Proposal> propose(const OpSet &members) const;
  bool gainsFrom(OpSet members, SolverOpInterface solver) const;
  OpSet grow(SolverOpInterface seed) const;
  void form(const Proposal &proposal, const OpSet &members);
  void fuse(SolverOpInterface solver);

  Chip target;
  /// The solvers that are yet to be visited.
  DenseSet<Operation *> unfused;
};

} // namespace

static bool hasLibraryCall(Operation *solver) {
  auto qr = dyn_cast<QrOp>(solver);
  return qr ? !qr.getPivoting()
            : !isa<PivotsToPermutationOp, TridiagonalSolveOp>(solver);
}

static int64_t getBatch(Operation *solver) {
  return llvm::product_of(cast<SolverOpInterface>(solver).getBatchShape());
}

static ArrayRef<int64_t> getMatrixSizes(Operation *solver) {
  return getShape(solver->getOperand(0)).take_back(2);
}

static bool suitsLibrary(Operation *solver) {
  return hasLibraryCall(solver) && getBatch(solver) < kMinBatch &&
         *llvm::min_element(getMatrixSizes(solver)) > kMaxLoneOrder;
}

/// Returns whether a problem beyond shared memory still gets a kernel.
static bool suitsScratch(Operation *solver) {
  if (!hasLibraryCall(solver))
    return true;
  ArrayRef<int64_t> sizes = getMatrixSizes(solver);
  bool isBatched = isa<CholeskyOp, QrOp, TriangularSolveOp>(solver) ||
                   (isa<LuOp>(solver) && sizes[0] == sizes[1]);
  return !isBatched &&
         sizes[0] * sizes[1] <= kMaxScratchOrder * kMaxScratchOrder &&
         *llvm::max_element(sizes) <= getBatch(solver) * kRowsPerScratchMatrix;
}

/// Returns whether `op` is a library call as it stands.
static bool isCall(Operation *op) {
  Type type = getElementType(op->getOperand(0));
  return isa<LibraryCallOpInterface>(op) && getSumType(type) == type;
}

/// Returns whether a team computes an element of `op` at little cost.
static bool isLight(Operation *op) {
  auto isEmpty = [](Value array) { return getNumElements(array) == 0; };
  return isa<IndexedOpInterface>(op) &&
         !isa<ConstantOp, ConvolutionOp, CopyOp, DynamicUpdateSliceOp,
              ReduceWindowOp>(op) &&
         llvm::none_of(op->getOperands(), isEmpty) &&
         IndexSpace(op->getContext()).getTripCount(op) <= kMaxTerms;
}

static bool isStaticView(Operation *op) {
  return isa<BroadcastOp, ReshapeOp, ReverseOp, SliceOp, TransposeOp>(op);
}

/// Returns whether a few instructions make `op` from nothing, as for a mask.
static bool isCheapToGenerate(Operation *op, int depth = 6) {
  if (isSplatConstant(op) || isa_and_present<IotaOp>(op))
    return true;
  return op && depth > 0 && (isStaticView(op) || op->hasTrait<Pointwise>()) &&
         isLight(op) && getInstructionCount(op) <= 2 &&
         llvm::all_of(op->getOperands(), [&](Value operand) {
           return isCheapToGenerate(operand.getDefiningOp(), depth - 1);
         });
}

/// Returns the ops before `members` that their kernel should compute too: views
/// and masks, and with `takesArithmetic` what nothing else needs.
static OpSet findProducers(const OpSet &members, int64_t batch,
                           bool takesArithmetic) {
  auto isLater = [](Operation *a, Operation *b) {
    return b->isBeforeInBlock(a);
  };
  std::set<Operation *, decltype(isLater)> pending;
  auto addOperands = [&](Operation *user) {
    for (Value operand : user->getOperands())
      if (Operation *op = operand.getDefiningOp();
          op && op->getBlock() == user->getBlock() && !members.contains(op))
        pending.insert(op);
  };
  llvm::for_each(members, addOperands);

  OpSet producers;
  DenseSet<Operation *> absorbed(llvm::from_range, members);
  while (!pending.empty() && producers.size() < kMaxOps) {
    Operation *op = pending.extract(pending.begin()).value();
    bool isPrivate = llvm::all_of(op->getUsers(), [&](Operation *user) {
      return absorbed.contains(user);
    });
    bool isFree = isCheapToGenerate(op) || (isStaticView(op) && isLight(op));
    bool isOwn = takesArithmetic && isPrivate && isLight(op) &&
                 getNumElements(op->getResult(0)) % batch == 0;
    if (!isFree && !isOwn)
      continue;
    producers.insert(op);
    if (isPrivate)
      absorbed.insert(op);
    addOperands(op);
  }
  return producers;
}

std::optional<Proposal> FuseSolversPass::price(const OpSet &members,
                                               const OpSet &producers,
                                               bool hasScratch) const {
  Proposal proposal;
  llvm::append_range(proposal.ops,
                     llvm::concat<Operation *const>(members, producers));
  llvm::sort(proposal.ops,
             [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  for (Operation *op : members)
    for (Value result : op->getResults())
      if (llvm::any_of(result.getUsers(), [&](Operation *user) {
            return !members.contains(user);
          }))
        proposal.results.push_back(result);
  if (proposal.results.empty())
    proposal.results.push_back(members.back()->getResult(0));

  StringRef reason;
  FailureOr<SolverPlan> plan =
      SolverPlan::get(proposal.ops, proposal.results, reason);
  if (failed(plan))
    return std::nullopt;
  plan->hasScratch = hasScratch;
  SolverModel model(*plan);
  proposal.tiling = model.chooseTiling(target);
  if (!proposal.tiling || model.getDuplication() > kMaxDuplication)
    return std::nullopt;
  proposal.seconds = model.getCost(proposal.tiling, target).seconds;
  if (hasScratch)
    proposal.scratchBytes =
        plan->getBytesPerProblem(proposal.tiling.getWidth());
  return proposal;
}

/// `members` are a solver and ops that depend on it, in the order of their
/// block.
std::optional<Proposal> FuseSolversPass::propose(const OpSet &members) const {
  int64_t batch = getBatch(members.front());
  for (bool takesArithmetic : {true, false})
    if (std::optional<Proposal> proposal =
            price(members, findProducers(members, batch, takesArithmetic)))
      return proposal;
  return std::nullopt;
}

/// Returns whether `solver` is better off with `members` than in a kernel of
/// its own.
bool FuseSolversPass::gainsFrom(OpSet members, SolverOpInterface solver) const {
  if (suitsLibrary(solver) || getBatch(solver) != getBatch(members.front()))
    return false;
  OpSet lone;
  lone.insert(solver);
  std::optional<Proposal> first = price(members, {}), second = price(lone, {});
  members.insert(solver);
  std::optional<Proposal> both = price(members, {});
  return first && second && both &&
         both->seconds <= first->seconds + second->seconds;
}

/// Returns `seed` and the later ops that its kernel should compute.
OpSet FuseSolversPass::grow(SolverOpInterface seed) const {
  OpSet members;
  int64_t batch = getBatch(seed), largest = 0;
  auto add = [&](Operation *op) {
    members.insert(op);
    if (isa<SolverOpInterface>(op))
      for (const WorkArray &array : getWorkArrays(op))
        largest = std::max(largest, batch * array.rows * array.columns);
  };
  add(seed);

  // These must wait for the kernel, so it cannot have what reads them.
  DenseSet<Operation *> waiting;
  Operation *op = seed->getNextNode();
  for (int64_t distance = 0;
       distance < kMaxDistance && members.size() < kMaxOps && op &&
       isHloGpuOp(op) && isMemoryEffectFree(op) &&
       !op->hasTrait<OpTrait::IsTerminator>();
       ++distance, op = op->getNextNode()) {
    bool readsMember = false, waits = false;
    for (Value operand : op->getOperands()) {
      readsMember |= members.contains(operand.getDefiningOp());
      waits |= waiting.contains(operand.getDefiningOp());
    }
    auto isLocal = [&](OpOperand &use) {
      return !members.contains(use.get().getDefiningOp()) ||
             staysInProblem(use, batch);
    };
    auto fits = [&] {
      if (auto solver = dyn_cast<SolverOpInterface>(op))
        return gainsFrom(members, solver);
      return isLight(op) &&
             getNumElements(op->getResult(0)) <= kMaxGrowth * largest &&
             llvm::all_of(op->getOpOperands(), isLocal);
    };
    if (readsMember && !waits && fits())
      add(op);
    else if (readsMember || waits)
      waiting.insert(op);
  }

  // A view that only others read is free for them.
  for (Operation *member : llvm::to_vector(llvm::reverse(members)))
    if (isa<BroadcastOp, ReshapeOp>(member) &&
        llvm::none_of(member->getUsers(),
                      [&](Operation *user) { return members.contains(user); }))
      members.remove(member);
  return members;
}

void FuseSolversPass::form(const Proposal &proposal, const OpSet &members) {
  OpBuilder builder(members.back());
  SmallVector<Operation *> ops = proposal.ops;
  SmallVector<Value> results = proposal.results;
  if (proposal.scratchBytes > 0) {
    auto scratch = UninitializedOp::create(
        builder, members.back()->getLoc(),
        RankedTensorType::get(
            {getBatch(members.front()), proposal.scratchBytes},
            builder.getI8Type()));
    ops.push_back(scratch);
    results.push_back(scratch);
  }
  FusionOp fusion = createFusion(builder, ops, results);
  fusion.setTilingAttr(proposal.tiling);
  for (auto [old, result] : llvm::zip(proposal.results, fusion.getResults()))
    Value(old).replaceUsesWithIf(result, [&](OpOperand &use) {
      return !members.contains(use.getOwner());
    });

  // What stood among the members, and reads one, now follows the kernel.
  DenseSet<Operation *> followers = {fusion};
  Operation *last = fusion, *next = members.front();
  while (next != fusion && next != members.back()) {
    Operation *op = std::exchange(next, next->getNextNode());
    if (llvm::any_of(op->getOperands(),
                     [&](Value operand) {
                       return followers.contains(operand.getDefiningOp());
                     }) &&
        !members.contains(op)) {
      op->moveAfter(std::exchange(last, op));
      followers.insert(op);
    }
  }
  for (Operation *op : llvm::reverse(ops)) {
    unfused.erase(op);
    if (op->use_empty())
      op->erase();
  }
  ++numKernels;
}

void FuseSolversPass::fuse(SolverOpInterface solver) {
  if (onlyNeeded && isCall(solver))
    return;
  auto decline = [&](StringRef reason) {
    reportDeclined(getArgument(), solver.getLoc(), reason);
  };
  if (StringRef reason;
      failed(SolverPlan::get(solver.getOperation(), {}, reason)))
    return decline(reason);
  if (!onlyNeeded && suitsLibrary(solver))
    return decline("a library call is faster for so few matrices of this size");

  OpSet members;
  std::optional<Proposal> proposal;
  if (!onlyNeeded)
    proposal = propose(members = grow(solver));
  if (!proposal) {
    members.clear();
    members.insert(solver);
    proposal = price(members, {});
  }
  if (!proposal && !onlyNeeded && !suitsScratch(solver))
    return decline("a matrix does not fit in shared memory");
  if (!proposal)
    proposal = price(members, {}, /*hasScratch=*/true);
  reportDone(getArgument(), solver.getLoc(),
             "fused into a solver kernel; threads per matrix: " +
                 Twine(proposal->tiling.getWidth()));
  form(*proposal, members);
}

void FuseSolversPass::runOnOperation() {
  FailureOr<Chip> found = Chip::resolve(getOperation(), chip);
  if (failed(found))
    return signalPassFailure();
  target = *found;
  if (countOps<SolverOpInterface>(getOperation()) == 0)
    return markAllAnalysesPreserved();
  rewriteStepBlocks(getOperation(), [&](Block &block) {
    auto solvers =
        llvm::to_vector_of<Operation *>(block.getOps<SolverOpInterface>());
    unfused = DenseSet<Operation *>(llvm::from_range, solvers);
    for (Operation *solver : solvers)
      if (unfused.erase(solver))
        fuse(cast<SolverOpInterface>(solver));
  });
}
