//===- AssignBuffers.cpp - Gives every value a place ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each block is planned alone. To the block around them, the temporaries of a
// loop or a conditional are one buffer that lives for one step. So plans are
// made from the inside out, and turned into addresses from the outside in.
//
//===----------------------------------------------------------------------===//

#include "Assignment.h"
#include "HloGpu/Analysis/Memory/BufferVerifier.h"
#include "HloGpu/Analysis/Memory/Lifetimes.h"
#include "HloGpu/Dialect/Effects.h"
#include "HloGpu/Dialect/Patterns.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Transforms/Buffers/Passes.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "mlir/IR/Remarks.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_ASSIGNBUFFERSPASS
#include "HloGpu/Transforms/Buffers/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

namespace {

/// The number of each distinct constant.
using ConstantPool = DenseMap<Attribute, int64_t>;

/// Where the values of a block lie, relative to its outputs and its arena.
class BlockPlan {
public:
  /// Adds the copies that the block needs, and appends them to `copies`.
  BlockPlan(Block &block, const Boundary &boundary,
            SmallVectorImpl<Operation *> &copies);

  int64_t getArenaBytes() const { return layout.arenaBytes; }
  int64_t getPeakTemporaryBytes() const;

  /// Writes the buffers of the block and of the regions in it.
  void write(ArrayRef<BufferAttr> outputs, BufferAttr arena,
             ConstantPool &constants) const;

private:
  void planRegions(StepId step, SmallVectorImpl<Operation *> &copies);
  Boundary getInnerBoundary(Block &block) const;
  BufferAttr locate(StorageId storage, ArrayRef<BufferAttr> outputs,
                    BufferAttr arena) const;

  StepGraph graph;
  std::optional<Lifetimes> lifetimes;
  Lifetimes::Layout layout;
  DenseMap<Block *, std::unique_ptr<BlockPlan>> innerPlans;
};

struct AssignBuffersPass
    : hlogpu::impl::AssignBuffersPassBase<AssignBuffersPass> {
  using Base::Base;
  void runOnOperation() override;
  void assign(func::FuncOp function);
};

} // namespace

BlockPlan::BlockPlan(Block &block, const Boundary &boundary,
                     SmallVectorImpl<Operation *> &copies)
    : graph(insertCopies(block, boundary, copies)) {
  lifetimes.emplace(graph, graph.getBlockOrder());
  for (auto [id, step] : llvm::enumerate(graph.getSteps()))
    if (step.scratch != kNoId)
      planRegions(id, copies);
  if (!innerPlans.empty())
    lifetimes.emplace(graph, graph.getBlockOrder());
  layout = lifetimes->layOut(lifetimes->getFullEffort());
}

void BlockPlan::planRegions(StepId step, SmallVectorImpl<Operation *> &copies) {
  Operation *op = graph.getSteps()[step].op;
  // All boundaries depend on what each branch returns, which copies change.
  SmallVector<Boundary> boundaries;
  for (Region &region : op->getRegions())
    boundaries.push_back(getInnerBoundary(region.front()));

  int64_t bytes = 0;
  for (auto [region, boundary] : llvm::zip(op->getRegions(), boundaries)) {
    auto plan = std::make_unique<BlockPlan>(region.front(), boundary, copies);
    bytes = std::max(bytes, plan->getArenaBytes());
    innerPlans[&region.front()] = std::move(plan);
  }
  graph.setScratchBytes(step, bytes);
}

Boundary BlockPlan::getInnerBoundary(Block &block) const {
  Boundary boundary = Boundary::of(block);
  auto conditional = dyn_cast<ConditionalOp>(block.getParentOp());
  if (!conditional)
    return boundary;
  auto getChain = [&](Value value) {
    return lifetimes->getChainOf(graph.getStorageOf(value));
  };
  for (auto [input, output] :
       llvm::zip_equal(conditional.getInputs(), boundary.arguments))
    if (output != kNoId &&
        getChain(input) != getChain(conditional.getResult(output)))
      output = kNoId;
  return boundary;
}

int64_t BlockPlan::getPeakTemporaryBytes() const {
  SmallVector<LiveRange, 0> temporaries;
  for (const Lifetimes::Chain &chain : lifetimes->getChains())
    if (chain.output == kNoId)
      temporaries.push_back(chain.liveRange);
  return *llvm::max_element(getLoad(temporaries, lifetimes->getExitTime() + 1));
}

BufferAttr BlockPlan::locate(StorageId storage, ArrayRef<BufferAttr> outputs,
                             BufferAttr arena) const {
  MLIRContext *context = arena.getContext();
  if (graph.getStorages()[storage].bytes == 0)
    return BufferAttr::get(context, MemorySpace::Arena, 0);
  auto [output, offset] = layout.places[lifetimes->getChainOf(storage)];
  BufferAttr base = output == kNoId ? arena : outputs[output];
  offset += base.getByteOffset();
  if (base.getSpace() == MemorySpace::Arena)
    return BufferAttr::get(context, MemorySpace::Arena, offset);
  return BufferAttr::get(context, base.getSpace(), base.getIndex(), offset);
}

void BlockPlan::write(ArrayRef<BufferAttr> outputs, BufferAttr arena,
                      ConstantPool &constants) const {
  MLIRContext *context = arena.getContext();
  auto getBuffer = [&](Value result) {
    StorageId storage = graph.getStorageOf(result);
    Value root = graph.getStorages()[storage].value;
    if (root != result)
      return getAssignedBuffer(root);
    auto constant = result.getDefiningOp<ConstantOp>();
    if (!constant)
      return locate(storage, outputs, arena);
    auto entry = constants.try_emplace(constant.getValue(), constants.size());
    return BufferAttr::get(context, MemorySpace::Constant, entry.first->second);
  };

  HloGpuDialect::BuffersAttrHelper attribute(context);
  for (const StepGraph::Step &step : graph.getSteps()) {
    SmallVector<BufferAttr> buffers =
        llvm::map_to_vector(step.op->getResults(), getBuffer);
    if (llvm::any_of(step.op->getResults(),
                     [](Value result) { return isArray(result); }))
      attribute.setAttr(
          step.op,
          ArrayAttr::get(context, llvm::to_vector_of<Attribute>(buffers)));
    if (step.scratch == kNoId)
      continue;
    for (Region &region : step.op->getRegions())
      innerPlans.find(&region.front())
          ->second->write(buffers, locate(step.scratch, outputs, arena),
                          constants);
  }
}

/// Returns the buffer of each output of the entry.
static SmallVector<BufferAttr> getEntryOutputs(func::FuncOp entry,
                                               const Boundary &boundary) {
  MLIRContext *context = entry.getContext();
  SmallVector<BufferAttr> outputs;
  for (unsigned result : llvm::seq(entry.getNumResults()))
    outputs.push_back(BufferAttr::get(context, MemorySpace::Result, result));
  outputs.resize(outputs.size() + entry.getNumArguments());
  for (auto [argument, output] : llvm::enumerate(boundary.arguments))
    if (output != kNoId)
      outputs[output] =
          BufferAttr::get(context, MemorySpace::Parameter, argument);
  return outputs;
}

Assignment hlogpu::assignBuffers(func::FuncOp entry) {
  pairDonations(entry);
  Assignment assignment;
  Boundary boundary = Boundary::of(entry.front());
  BlockPlan plan(entry.front(), boundary, assignment.copies);
  assignment.arenaBytes = plan.getArenaBytes();
  assignment.peakTemporaryBytes = plan.getPeakTemporaryBytes();

  MLIRContext *context = entry.getContext();
  // Parameters have buffers once the entry has this attribute.
  HloGpuDialect::ArenaBytesAttrHelper(context).setAttr(
      entry, Builder(context).getI64IntegerAttr(assignment.arenaBytes));
  ConstantPool constants;
  plan.write(getEntryOutputs(entry, boundary),
             BufferAttr::get(context, MemorySpace::Arena, 0), constants);
  return assignment;
}

FailureOr<SmallVector<func::FuncOp>>
hlogpu::getBufferedFunctions(Operation *root) {
  SmallVector<func::FuncOp> functions;
  for (Operation *op : getFunctions(root)) {
    auto function = dyn_cast<func::FuncOp>(op);
    if (!function || !isTensorFunction(function))
      continue;
    if (!function.getBody().hasOneBlock() ||
        !isa<func::ReturnOp>(function.front().back()))
      return emitError(
          function.getLoc(),
          "a function on tensors must be one block that ends with "
          "'func.return'; branch with 'hlogpu.conditional' and 'hlogpu.while'");
    functions.push_back(function);
  }
  return functions;
}

/// Returns whether no op was added to `function` since it got its buffers.
static bool hasAllBuffers(func::FuncOp function) {
  auto isPlaced = [](Value value) {
    return !isArray(value) || getAssignedBuffer(value);
  };
  return hasBuffers(function) &&
         llvm::all_of(getStepBlocks(function), [&](Block *block) {
           return llvm::all_of(*block, [&](Operation &op) {
             return llvm::all_of(op.getResults(), isPlaced);
           });
         });
}

void AssignBuffersPass::assign(func::FuncOp function) {
  dropBuffers(function);
  carryInvariants(function);
  Assignment assignment = assignBuffers(function);
  numCopies += assignment.copies.size();
  arenaBytes += assignment.arenaBytes;

  auto options = remark::RemarkOpts::name("buffers").category(getArgument());
  for (Operation *copy : assignment.copies)
    remark::missed(copy->getLoc(), options) << remark::reason(
        "copies {0} values that would otherwise be overwritten",
        copy->getNumResults());
  remark::analysis(function.getLoc(), options)
      << remark::metric("arena_bytes", assignment.arenaBytes)
      << remark::metric("peak_temporary_bytes", assignment.peakTemporaryBytes);
}

void AssignBuffersPass::runOnOperation() {
  auto functions = getBufferedFunctions(getOperation());
  if (failed(functions))
    return signalPassFailure();
  for (func::FuncOp function : *functions) {
    if (!keepAssigned || !hasAllBuffers(function))
      assign(function);
    if (failed(verifyBuffers(function)))
      return signalPassFailure();
  }
}
