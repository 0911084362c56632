//===- Evaluator.cpp - Runs a program on one device -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Evaluator.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::hlogpu;
using namespace mlir::hlogpu::interpreter;

/// Only a function that calls itself without end reaches this.
constexpr size_t kMaxFrames = 1 << 18;

/// How deep scalar regions may nest. Each level takes room on the host's stack.
constexpr unsigned kMaxDepth = 64;

BlockPlan::BlockPlan(Block &block) {
  DenseMap<Value, unsigned> numbers;
  std::vector<size_t> lastSteps;
  auto define = [&](ValueRange values) {
    for (Value value : values) {
      numbers[value] = numValues++;
      lastSteps.push_back(steps.empty() ? 0 : steps.size() - 1);
    }
  };
  define(block.getArguments());
  for (Operation &op : block) {
    steps.push_back({&op, {}, numValues, {}});
    for (Value operand : op.getOperands()) {
      unsigned number = numbers.at(operand);
      steps.back().operands.push_back(number);
      lastSteps[number] = steps.size() - 1;
    }
    define(op.getResults());
  }
  for (unsigned number = 0; number < numValues; ++number)
    steps[lastSteps[number]].dying.push_back(number);
}

const BlockPlan &World::getPlan(Block &block) {
  std::unique_ptr<BlockPlan> &plan = plans[&block];
  if (!plan)
    plan = std::make_unique<BlockPlan>(block);
  return *plan;
}

Region *World::getCallee(Operation *op) {
  auto call = dyn_cast<func::CallOp>(op);
  if (!call)
    return nullptr;
  Region &body =
      symbols.lookupNearestSymbolFrom<func::FuncOp>(call, call.getCalleeAttr())
          .getBody();
  bool returns = !body.empty() && isa<func::ReturnOp>(body.front().back());
  return returns ? &body : nullptr;
}

Evaluator::Evaluator(World &world, DeviceId device, Region &region,
                     std::vector<Tensor> arguments, unsigned depth)
    : world(world), device(device), depth(depth) {
  enter(region, std::move(arguments));
}

LogicalResult Evaluator::run() {
  while (!frames.empty() && !collective)
    if (failed(step()))
      return failure();
  return success();
}

void Evaluator::receive(std::vector<Tensor> results) {
  collective = nullptr;
  values.clear();
  complete(std::move(results));
}

FailureOr<std::vector<Tensor>>
Evaluator::evaluate(Region &region, std::vector<Tensor> arguments) {
  if (depth == kMaxDepth)
    return region.getParentOp()->emitOpError()
           << "is nested in " << kMaxDepth
           << " scalar regions, which is more than the interpreter runs";
  Evaluator nested(world, device, region, std::move(arguments), depth + 1);
  if (failed(nested.run()))
    return failure();
  if (nested.collective)
    return nested.collective->emitOpError("cannot run within a scalar region");
  return std::move(nested.values);
}

LogicalResult Evaluator::step() {
  Frame &frame = frames.back();
  const BlockPlan::Step &step = frame.getStep();
  std::vector<Tensor> operands;
  operands.reserve(step.operands.size());
  for (unsigned number : step.operands)
    operands.push_back(frame.values[number]);
  for (unsigned number : step.dying)
    frame.values[number] = {};

  Operation *op = step.op;
  if (world.semantics.lookup(op))
    return compute(op, operands);
  LogicalResult status = success();
  llvm::TypeSwitch<Operation *>(op)
      .Case<ReturnOp, func::ReturnOp>([&](Operation *) {
        leave(*op->getParentRegion(), std::move(operands));
      })
      .Case<AfterOp, ReshapeOp>([&](Operation *) {
        complete({operands.front().reshapeLike(op->getResult(0))});
      })
      // A start has already waited for its exchange.
      .Case<DoneOp, OptimizationBarrierOp>(
          [&](Operation *) { complete(std::move(operands)); })
      .Case<FusionOp, PackOp>(
          [&](Operation *) { enter(op->getRegion(0), std::move(operands)); })
      .Case([&](func::CallOp) { status = call(op, std::move(operands)); })
      .Case([&](ConditionalOp conditional) {
        branch(conditional, std::move(operands));
      })
      .Case([&](WhileOp loop) {
        frame.trips = 0;
        frame.invariants.assign(operands.begin() + loop.getNumResults(),
                                operands.end());
        operands.resize(loop.getNumResults());
        iterate(loop, std::move(operands));
      })
      .Case([&](CollectiveOpInterface reached) {
        collective = reached;
        values = std::move(operands);
      })
      .Default([&](Operation *) {
        status = op->emitOpError("cannot be interpreted");
      });
  return status;
}

LogicalResult Evaluator::compute(Operation *op, ArrayRef<Tensor> operands) {
  std::vector<Tensor> results;
  bool hasWork = isa<CustomCallOp>(op);
  for (Value value : op->getResults()) {
    FailureOr<Tensor> result = Tensor::allocate(value);
    if (failed(result))
      return failure();
    hasWork |= result->size() != 0;
    results.push_back(std::move(*result));
  }
  if (hasWork &&
      failed((*world.semantics.lookup(op))(op, {operands, results, *this})))
    return failure();
  complete(std::move(results));
  return success();
}

LogicalResult Evaluator::call(Operation *op, std::vector<Tensor> arguments) {
  Region *callee = world.getCallee(op);
  if (!callee)
    return op->emitOpError(
        "calls a function without a body that ends with 'func.return'");
  if (frames.size() >= kMaxFrames)
    return op->emitOpError()
           << "is nested in " << kMaxFrames
           << " calls, which is more than the interpreter runs";
  enter(*callee, std::move(arguments));
  return success();
}

void Evaluator::branch(ConditionalOp op, std::vector<Tensor> operands) {
  int64_t chosen = operands.front().getIndexAt(0),
          last = op.getNumRegions() - 1;
  if (operands.front().getFormat().kind == Format::Pred)
    chosen = chosen ? 0 : 1;
  operands.erase(operands.begin());
  enter(op.getRegion(chosen < 0 || chosen > last ? last : chosen),
        std::move(operands));
}

void Evaluator::iterate(WhileOp op, std::vector<Tensor> state) {
  Frame &frame = frames.back();
  llvm::append_range(state, frame.invariants);
  std::optional<int64_t> trips = op.getTripCount();
  if (!trips) {
    frame.loopState = state;
    return enter(op.getCondition(), std::move(state));
  }
  if (frame.trips++ < *trips)
    return enter(op.getBody(), std::move(state));
  complete(std::move(state));
}

void Evaluator::enter(Region &region, std::vector<Tensor> arguments) {
  const BlockPlan &plan = world.getPlan(region.front());
  arguments.resize(plan.numValues);
  frames.push_back({&plan, std::move(arguments)});
}

void Evaluator::leave(Region &region, std::vector<Tensor> results) {
  frames.pop_back();
  if (frames.empty()) {
    values = std::move(results);
    return;
  }
  auto loop = dyn_cast<WhileOp>(region.getParentOp());
  if (!loop)
    return complete(std::move(results));
  if (&region == &loop.getBody())
    return iterate(loop, std::move(results));
  std::vector<Tensor> state = std::exchange(frames.back().loopState, {});
  if (results.front().getIndexAt(0))
    return enter(loop.getBody(), std::move(state));
  complete(std::move(state));
}

void Evaluator::complete(std::vector<Tensor> results) {
  Frame &frame = frames.back();
  const BlockPlan::Step &step = frame.getStep();
  // The last state of a loop ends with its invariants.
  results.resize(step.op->getNumResults());
  frame.invariants.clear();
  llvm::move(results, frame.values.begin() + step.firstResult);
  for (unsigned number : step.dying)
    if (number >= step.firstResult)
      frame.values[number] = {};
  ++frame.next;
}
