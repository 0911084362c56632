//===- UnrollRotations.cpp - Lets carries take turns without copies -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Memory/Lifetimes.h"
#include "HloGpu/Dialect/Effects.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Transforms/Buffers/Passes.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "HloGpu/Transforms/Utils/Remarks.h"
#include "mlir/IR/IRMapping.h"

#include <numeric>

namespace mlir::hlogpu {
#define GEN_PASS_DEF_UNROLLROTATIONSPASS
#include "HloGpu/Transforms/Buffers/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

/// Each trip that is unrolled, or left over, has kernels of its own.
static constexpr int64_t kMaxPeriod = 4, kMaxBodyOps = 512;

/// Returns through how many carries a value passes on its way to `carry`, up to
/// one more than `kMaxPeriod`.
static int64_t countPlaces(Region &body, unsigned carry) {
  int64_t places = 1;
  for (unsigned place = carry; places <= kMaxPeriod; ++places) {
    auto source = dyn_cast<BlockArgument>(getReturnedValues(body)[place]);
    if (!source || source.getArgNumber() == place ||
        source.getArgNumber() == carry)
      break;
    place = source.getArgNumber();
  }
  return places;
}

/// Returns whether `body` would copy a carry of at least `minBytes` only
/// because a fusion or a library call makes its next value while the old one is
/// still needed, as in a stencil. Two buffers can then take turns.
static bool needsTwoBuffers(Block &body, int64_t minBytes) {
  StepGraph graph(body);
  Lifetimes lifetimes(graph, graph.getBlockOrder());
  auto isOptional = [](const StepGraph::Source &source) {
    return source.need == Overwrite::Need::Optional;
  };
  return llvm::any_of(lifetimes.getOutputsToCopyInto(), [&](OutputId carry) {
    const StepGraph::OutputBuffer &buffer = graph.getOutputs()[carry];
    if (buffer.bytes < minBytes || !graph.getStorages()[buffer.final].owned)
      return false;
    const Lifetimes::Chain &chain =
        lifetimes.getChains()[lifetimes.getChainOf(buffer.final)];
    const StepGraph::Storage &first = graph.getStorages()[chain.head];
    // An update in place would need its copy in any trip.
    return chain.output == kNoId && llvm::all_of(first.sources, isOptional) &&
           isa<FusionOp, PackOp, LibraryCallOpInterface>(
               graph.getSteps()[first.writer].op);
  });
}

/// Returns after how many trips the carries of at least `minBytes` are in their
/// own buffers again, or 0 if that takes too many.
static int64_t findPeriod(WhileOp loop, int64_t minBytes) {
  OperandRange next = getReturnedValues(loop.getBody());
  int64_t period = 1;
  for (BlockArgument carry : loop.getBody().getArguments()) {
    unsigned number = carry.getArgNumber();
    int64_t places = countPlaces(loop.getBody(), number);
    // Of a chain of carries, the last one counts.
    auto isFurther = [&](auto use) {
      return use.value() == carry &&
             countPlaces(loop.getBody(), use.index()) > places;
    };
    if (getByteSize(carry) < minBytes ||
        llvm::any_of(llvm::enumerate(next), isFurther))
      continue;
    period = std::lcm(period, places);
    if (period > kMaxPeriod)
      return 0;
  }
  return period == 1 && needsTwoBuffers(loop.getBody().front(), minBytes)
             ? 2
             : period;
}

/// Returns why the body of `loop` is not to be repeated, or nothing.
static StringRef findObstacle(WhileOp loop, int64_t period) {
  if (!loop.getTripCount())
    return "the trip count is unknown";
  if (period == 0)
    return "the carries take too many iterations to return to their buffers";
  int64_t count = 0;
  WalkResult search = loop.getBody().walk([&](Operation *op) {
    return ++count > kMaxBodyOps || isa<CollectiveOpInterface>(op)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  if (search.wasInterrupted() || hasSideEffects(loop) ||
      hasControlDependencies(loop))
    return "the body is too large, or has side effects or control dependencies";
  return {};
}

/// Appends `count` trips of `body` to `state`. A barrier between the trips
/// keeps fusion from recomputing one in the next, which would keep the arrays
/// alive that the next is to overwrite.
static SmallVector<Value> buildTrips(OpBuilder &builder, Block &body,
                                     SmallVector<Value> state, int64_t count) {
  for (int64_t trip = 0; trip < count; ++trip) {
    IRMapping mapping;
    mapping.map(body.getArguments(), state);
    for (Operation &op : body.without_terminator())
      builder.clone(op, mapping);
    for (auto [value, next] :
         llvm::zip_equal(state, body.getTerminator()->getOperands())) {
      value = mapping.lookup(next);
      if (trip + 1 < count && next.getDefiningOp() && !getShape(next).empty())
        value = OptimizationBarrierOp::create(builder, value.getLoc(),
                                              value.getType(), value)
                    .getResult(0);
    }
  }
  return state;
}

static void unroll(WhileOp loop, int64_t period) {
  Region trip;
  trip.takeBody(loop.getBody());
  int64_t trips = *loop.getTripCount();
  OpBuilder builder(loop);
  loop->setOperands(
      buildTrips(builder, trip.front(), loop.getInputs(), trips % period));
  loop.setTripCount(trips / period);

  Block *body = builder.createBlock(
      &loop.getBody(), {}, loop.getResultTypes(),
      SmallVector<Location>(loop.getNumResults(), loop.getLoc()));
  ReturnOp::create(builder, loop.getLoc(),
                   buildTrips(builder, trip.front(),
                              ValueRange(body->getArguments()), period));
}

namespace {

struct UnrollRotationsPass
    : hlogpu::impl::UnrollRotationsPassBase<UnrollRotationsPass> {
  using Base::Base;

  void runOnOperation() override {
    (void)rewriteFunctions(getOperation(), [&](Operation *function) {
      // Inner loops come first, since their blocks go with an outer body.
      SmallVector<Block *> blocks = getStepBlocks(function);
      for (Block *block : llvm::reverse(blocks))
        for (WhileOp loop : llvm::to_vector(block->getOps<WhileOp>()))
          visit(loop);
      return success();
    });
  }

  void visit(WhileOp loop) {
    int64_t period = findPeriod(loop, minBytes);
    if (period == 1)
      return;
    if (StringRef reason = findObstacle(loop, period); !reason.empty())
      return reportDeclined(getArgument(), loop.getLoc(), reason);
    unroll(loop, period);
    reportDone(getArgument(), loop.getLoc(), "unrolled by " + Twine(period));
    ++numUnrolledLoops;
  }
};

} // namespace
