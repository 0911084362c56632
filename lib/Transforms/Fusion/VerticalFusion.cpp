//===- VerticalFusion.cpp - Fuses producers into consumers ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Sweeps go from the block's end to its start, so a producer is decided when
// its consumers have their final form. Recomputing a producer in a consumer
// never makes a cycle, since the consumer only gains the producer's inputs.
//
//===----------------------------------------------------------------------===//

#include "FusionGraph.h"
#include "SingleRows.h"

#include "HloGpu/Kernels/Duplication.h"
#include "HloGpu/Transforms/Fusion/Passes.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_VERTICALFUSIONPASS
#include "HloGpu/Transforms/Fusion/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

/// Later sweeps revisit only what changed, and seldom find anything.
static constexpr int kMaxDuplicatingSweeps = 4;

/// Copies of an op with more than a few operands, such as a concatenate, may
/// have this many in all.
static constexpr size_t kFewOperands = 8, kMaxCopiedOperands = 1024;

/// Savings below this are rounding errors.
static constexpr double kNegligibleSeconds = 1e-10;

/// Returns whether the result of `op` is a larger form of its operand, which
/// any number of consumers do better to read.
static bool expands(Operation *op) {
  if (isa<ConvertOp>(op))
    return getByteSize(op->getResult(0)) > getByteSize(op->getOperand(0));
  return isa<BroadcastOp, IotaOp>(op);
}

namespace {

class VerticalFuser {
public:
  VerticalFuser(FusionGraph &graph, const DuplicationOptions &duplication,
                int64_t maxOps)
      : graph(graph), duplication(duplication), maxOps(maxOps),
        singleRows(graph), visits(graph.getNumNodes()) {}

  void run(bool mayDuplicate, FusionRemarks remarks);

private:
  using NodeId = FusionGraph::NodeId;
  using ArrayId = FusionGraph::ArrayId;

  /// A consumer as it would be with the producer. It must be accepted or
  /// rejected before that consumer is tried again.
  struct Trial {
    NodeId consumer;
    double addedSeconds;
    /// Set if the kernel takes a new shape. Otherwise its model was extended.
    std::optional<FusionGraph::Union> kernel;
  };

  /// What the last visit of a producer left.
  struct Visit {
    std::optional<unsigned> time;
    /// Why the producer is still a kernel of its own, if a kernel reads it.
    StringRef reason;
    /// The counts by source, if they are needed and current.
    std::unique_ptr<Duplication> counts;
  };

  bool sweep(bool mayDuplicate);
  void visit(NodeId producer, bool mayDuplicate);
  void choose(NodeId producer, SmallVector<Trial> trials, bool coversAllReaders,
              bool mayDuplicate);
  FailureOr<Trial> tryFusing(NodeId producer, NodeId consumer);
  StringRef findObstacle(NodeId producer, NodeId consumer) const;
  bool picksFromSharedArray(NodeId producer) const;
  bool keepsShape(NodeId producer, NodeId consumer) const;
  LogicalResult checkDuplication(NodeId producer, const Trial &trial);
  void reject(const Trial &trial);
  bool isExpansion(NodeId node) const {
    Operation *op = graph.getNode(node).origin;
    return op && expands(op);
  }

  FusionGraph &graph;
  DuplicationOptions duplication;
  int64_t maxOps;
  SingleRows singleRows;
  std::vector<Visit> visits;
};

} // namespace

/// Returns whether `producer` gathers a few elements of an array that another
/// step reads too. That step has them in its cache, and a reduction of the few
/// has too few threads to hide their latency, so the choice is left to the
/// passes that merge siblings.
bool VerticalFuser::picksFromSharedArray(NodeId producer) const {
  constexpr int64_t minSparseness = 32;
  const FusionGraph::Node &node = graph.getNode(producer);
  Value result = graph.getArray(node.results.front()).value;
  return result.getDefiningOp<GatherOp>() &&
         llvm::any_of(node.inputs, [&](ArrayId input) {
           const FusionGraph::Array &array = graph.getArray(input);
           return array.readers.size() > 1 &&
                  getNumElements(array.value) / minSparseness >=
                      getNumElements(result);
         });
}

/// Returns why `producer` is not to be in `consumer`, whatever the model says.
StringRef VerticalFuser::findObstacle(NodeId producer, NodeId consumer) const {
  const FusionGraph::Node &from = graph.getNode(producer);
  const FusionGraph::Node &into = graph.getNode(consumer);
  if (!isExpansion(producer) && graph.exceedsSize(producer, consumer, maxOps))
    return "the kernel would have too many ops";
  if (graph.breaksUpdate(producer, consumer) ||
      graph.derivesFromTarget(producer, consumer))
    return "an update would no longer work in place";
  if (into.shape.reducesRows() && picksFromSharedArray(producer))
    return "the producer is left to multi-output fusion with another reader of "
           "its input";
  if (from.shape.isMap())
    return {};
  if (into.inputs.size() > 1 &&
      getNumElements(graph.getArray(into.results.front()).value) == 1 &&
      singleRows.isOneOfMany(producer))
    return SingleRows::kReason;
  // Only an epilogue, which has the size of what it reads, is fused here.
  auto getSize = [&](ArrayId id) {
    return getNumElements(graph.getArray(id).value);
  };
  for (ArrayId result : from.results)
    if (into.inputs.count(result) &&
        getSize(result) != getSize(into.results.front()))
      return "the consumer is not an epilogue of the producer's kernel";
  return {};
}

/// Returns whether `consumer` is sure to stay a kernel of the same shape.
bool VerticalFuser::keepsShape(NodeId producer, NodeId consumer) const {
  const FusionGraph::Node &from = graph.getNode(producer);
  const FusionGraph::Node &into = graph.getNode(consumer);
  if (!from.shape.isMap())
    return false;
  if (!into.shape.isMap())
    return llvm::none_of(from.inputs, [&](ArrayId input) {
      return graph.computes(consumer, input);
    });
  // An update of a small array stops working in place if it computes that.
  return !graph.endsInUpdate(consumer) || !into.targets.empty();
}

LogicalResult VerticalFuser::checkDuplication(NodeId producer,
                                              const Trial &trial) {
  if (duplication.exact) {
    const KernelModel &model =
        trial.kernel ? *trial.kernel->model : graph.getModel(trial.consumer);
    return checkExactDuplication(model.getDemand(), duplication);
  }
  const FusionGraph::Node &consumer = graph.getNode(trial.consumer);
  std::unique_ptr<Duplication> &counts = visits[trial.consumer].counts;
  if (!counts)
    counts = std::make_unique<Duplication>(
        graph.getSpace(), graph.getOps(trial.consumer),
        graph.getValues(consumer.results), consumer.shape, duplication);
  SmallVector<Operation *> ops = graph.getOps(producer);
  return success(llvm::all_of(llvm::reverse(ops), [&](Operation *op) {
    return succeeded(counts->fuse(op));
  }));
}

void VerticalFuser::reject(const Trial &trial) {
  if (!trial.kernel)
    graph.getModel(trial.consumer).revert();
  visits[trial.consumer].counts.reset();
}

FailureOr<VerticalFuser::Trial> VerticalFuser::tryFusing(NodeId producer,
                                                         NodeId consumer) {
  StringRef &reason = visits[producer].reason;
  if (StringRef obstacle = findObstacle(producer, consumer);
      !obstacle.empty()) {
    reason = obstacle;
    return failure();
  }

  Trial trial{consumer, -graph.getSeconds(consumer), std::nullopt};
  if (keepsShape(producer, consumer)) {
    graph.getModel(consumer).add(graph.getOps(producer));
    trial.addedSeconds += graph.getSeconds(consumer);
  } else {
    trial.kernel = graph.unite(producer, consumer,
                               graph.getNode(consumer).results, reason);
    if (!trial.kernel)
      return failure();
    trial.addedSeconds += trial.kernel->model->getCost().seconds;
  }
  if (failed(checkDuplication(producer, trial)))
    reason = "an op would exceed the duplication limit";
  else if (trial.kernel && graph.getNode(consumer).shape.reduces() &&
           trial.kernel->model->getCost().registers > kMaxMergedRegisters)
    reason = "the kernel would need too many registers";
  else
    return trial;
  reject(trial);
  return failure();
}

/// Fuses `producer` into all its readers if that is fastest, which saves its
/// own kernel, and otherwise into each that is faster with it.
void VerticalFuser::choose(NodeId producer, SmallVector<Trial> trials,
                           bool coversAllReaders, bool mayDuplicate) {
  auto gains = [&](const Trial &trial) {
    return mayDuplicate && trial.addedSeconds < -kNegligibleSeconds;
  };
  double addedByOthers = 0;
  for (const Trial &trial : trials)
    addedByOthers += gains(trial) ? 0 : trial.addedSeconds;
  bool fusesAll =
      coversAllReaders && addedByOthers < graph.getSeconds(producer);

  for (Trial &trial : trials) {
    if (fusesAll || gains(trial)) {
      graph.recompute(trial.consumer, producer, std::move(trial.kernel));
    } else {
      reject(trial);
      visits[producer].reason =
          "storing the result is faster than recomputing it";
    }
  }
  if (graph.getNode(producer).erased)
    visits[producer].counts.reset();
}

void VerticalFuser::visit(NodeId producer, bool mayDuplicate) {
  const FusionGraph::Node &node = graph.getNode(producer);
  std::set<NodeId> readers;
  for (ArrayId result : node.results)
    readers.insert(graph.getArray(result).readers.begin(),
                   graph.getArray(result).readers.end());
  auto consumers = llvm::filter_to_vector(
      readers, [&](NodeId reader) { return graph.getNode(reader).isKernel(); });

  Visit &last = visits[producer];
  auto isAsVisited = [&](NodeId id) {
    return last.time && graph.getNode(id).version <= *last.time;
  };
  if (isAsVisited(producer) && llvm::all_of(consumers, isAsVisited))
    return;
  last.time = graph.getTime();
  last.reason = {};
  if (consumers.empty())
    return;

  mayDuplicate |= isExpansion(producer);
  if (graph.hasControlSuccessor(producer)) {
    last.reason = "a control dependency waits for the producer";
    return;
  }
  bool isRecomputable = node.results.size() == 1 && node.shape.isMap();
  if (readers.size() > 1 && node.widestOp > kFewOperands &&
      readers.size() * node.widestOp > kMaxCopiedOperands) {
    last.reason = "copies of the producer would have too many operands";
    return;
  }
  if (readers.size() > 1 && !(mayDuplicate && isRecomputable)) {
    last.reason = "the producer has other users, and is not to be duplicated";
    last.time.reset();
    return;
  }

  SmallVector<Trial> trials;
  for (NodeId consumer : consumers)
    if (FailureOr<Trial> trial = tryFusing(producer, consumer);
        succeeded(trial))
      trials.push_back(std::move(*trial));
  bool coversAllReaders = trials.size() == readers.size();
  choose(producer, std::move(trials), coversAllReaders, mayDuplicate);
}

/// Returns whether anything changed.
bool VerticalFuser::sweep(bool mayDuplicate) {
  unsigned start = graph.getTime();
  for (NodeId producer : llvm::reverse(llvm::seq(graph.getNumNodes())))
    if (graph.getNode(producer).isKernel())
      visit(producer, mayDuplicate);
  return graph.getTime() != start;
}

void VerticalFuser::run(bool mayDuplicate, FusionRemarks remarks) {
  // What has one consumer goes first. A shared producer is then judged with all
  // the work and the inputs that duplicating it would bring along.
  sweep(/*mayDuplicate=*/false);
  for (int i = 0; i < kMaxDuplicatingSweeps; ++i)
    if (!sweep(mayDuplicate))
      break;
  for (auto [id, visit] : llvm::enumerate(visits))
    if (graph.getNode(id).isKernel() && !visit.reason.empty())
      remarks.declined(graph.getLoc(id), visit.reason);
}

namespace {

struct VerticalFusionPass
    : hlogpu::impl::VerticalFusionPassBase<VerticalFusionPass> {
  using Base::Base;

  void runOnOperation() override {
    FusionRemarks remarks(*this);
    DuplicationOptions duplication{maxDuplication, /*rootUsageCount=*/1, exact,
                                   guardedLoads};
    auto fuse = [&](FusionGraph &graph) {
      VerticalFuser(graph, duplication, maxOps).run(mayDuplicate, remarks);
    };
    if (failed(fuseStepBlocks(getOperation(), chip, remarks, numKernels, fuse)))
      signalPassFailure();
  }
};

} // namespace
