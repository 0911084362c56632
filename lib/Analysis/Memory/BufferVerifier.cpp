//===- BufferVerifier.cpp - Proves that buffers lose no value -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The verifier knows nothing of lifetimes. It acts the program out on a model
// of memory in which each write evicts the values that it touches, and checks
// that no step needs an evicted value.
//
// Regions are isolated from above, so each is acted out once, in a memory that
// holds only its arguments. For a loop's body that is an induction: it must end
// with the state in the buffers where it found it.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Memory/BufferVerifier.h"
#include "HloGpu/Analysis/Memory/Overwrites.h"
#include "HloGpu/Dialect/Effects.h"
#include "HloGpu/Dialect/Program.h"

#include <map>

using namespace mlir;
using namespace mlir::hlogpu;

namespace {

/// The space, the allocation within it, and the byte within that.
using Address = std::tuple<MemorySpace, int64_t, int64_t>;

struct Extent {
  Address begin, end;
};

/// Which values are still intact.
class Memory {
public:
  /// Evicts what `extent` touches, and puts `value` there unless it is null.
  void write(Extent extent, Value value, Operation *writer);

  void addView(Value view, Value of) { roots.insert({view, getRoot(of)}); }
  Value getRoot(Value value) const { return roots.lookup_or(value, value); }

  /// Returns the op that overwrote `value`, or null if it is intact.
  Operation *getEvictor(Value value) const {
    return evictors.lookup(getRoot(value));
  }

  /// Returns all that steps have written.
  ArrayRef<Extent> getWrites() const { return writes; }

  /// Puts `value` into `extent` without counting that as a step's write.
  void addArgument(Extent extent, Value value, Operation *parent) {
    // Equal constants share their bytes, which nothing may write.
    if (std::get<MemorySpace>(extent.begin) == MemorySpace::Constant)
      return;
    write(extent, value, parent);
    writes.clear();
  }

private:
  struct Resident {
    Address end;
    Value value;
  };
  std::map<Address, Resident> residents;
  DenseMap<Value, Value> roots;
  DenseMap<Value, Operation *> evictors;
  SmallVector<Extent> writes;
};

class BufferVerifier {
public:
  explicit BufferVerifier(func::FuncOp entry);

  LogicalResult verify();

private:
  LogicalResult verifySteps(Block &block, Memory &memory);
  LogicalResult verifyStep(Operation *op, Memory &memory);
  LogicalResult verifyControlFlow(Operation *op, Memory &memory);
  LogicalResult verifyComputation(Operation *op, Memory &memory);
  LogicalResult verifyRegion(Region &region, const Memory &outer,
                             SmallVectorImpl<Extent> &writes);
  LogicalResult verifyPlace(OpResult result);
  LogicalResult verifyWritable(Operation *op, Value value);
  std::optional<int64_t> getAllocationBytes(BufferAttr buffer);

  func::FuncOp entry;
  int64_t arenaBytes = 0;
  /// Where each result of the program must end.
  SmallVector<BufferAttr> outputs;
  DenseMap<int64_t, Attribute> constants;
};

} // namespace

void Memory::write(Extent extent, Value value, Operation *writer) {
  if (extent.begin == extent.end)
    return;
  auto resident = residents.lower_bound(extent.begin);
  if (resident != residents.begin() &&
      std::prev(resident)->second.end > extent.begin)
    --resident;
  while (resident != residents.end() && resident->first < extent.end) {
    evictors[resident->second.value] = writer;
    resident = residents.erase(resident);
  }
  if (value)
    residents[extent.begin] = {extent.end, value};
  writes.push_back(extent);
}

static int64_t getBytes(Value value) {
  return isArray(value) ? getByteSize(value) : 0;
}

static Extent getExtent(Value value) {
  if (getBytes(value) == 0)
    return {};
  BufferAttr buffer = getAssignedBuffer(value);
  int64_t offset = buffer.getByteOffset();
  return {{buffer.getSpace(), buffer.getIndex(), offset},
          {buffer.getSpace(), buffer.getIndex(), offset + getByteSize(value)}};
}

//===----------------------------------------------------------------------===//
// Rules about one step
//===----------------------------------------------------------------------===//

static LogicalResult verifyIsIn(OpOperand &operand, BufferAttr expected) {
  BufferAttr actual = getAssignedBuffer(operand.get());
  if (actual == expected || getBytes(operand.get()) == 0)
    return success();
  return operand.getOwner()->emitOpError("needs operand ")
         << operand.getOperandNumber() << " in " << expected
         << ", but it is in " << actual;
}

static LogicalResult reportLoss(Operation *op, const Twine &what,
                                Operation *evictor) {
  InFlightDiagnostic error = op->emitOpError("needs ")
                             << what << ", which has been overwritten";
  error.attachNote(evictor->getLoc()) << "overwritten here";
  return error;
}

static LogicalResult verifyOperandsIntact(Operation *op, const Memory &memory) {
  for (OpOperand *use : getInputUses(op))
    if (Operation *evictor = memory.getEvictor(use->get());
        evictor && !isControlUse(*use))
      return reportLoss(use->getOwner(),
                        "operand " + Twine(use->getOperandNumber()), evictor);
  return success();
}

/// Checks that only the start itself has written over its operands.
static LogicalResult verifyStartUndisturbed(DoneOp done, const Memory &memory) {
  if (done.getInputs().empty())
    return success();
  Operation *start = done.getOperand(0).getDefiningOp();
  for (Value operand : start->getOperands())
    if (Operation *evictor = memory.getEvictor(operand);
        evictor && evictor != start)
      return reportLoss(done, "an operand of its start", evictor);
  return success();
}

/// Writes the results of `op`, and checks that they do not overlap.
static LogicalResult verifyResults(Operation *op, Memory &memory) {
  for (OpResult result : op->getResults())
    if (memory.getRoot(result) == result)
      memory.write(getExtent(result), result, op);
  for (OpResult result : op->getResults())
    if (memory.getEvictor(result))
      return op->emitOpError("writes over its own result ")
             << result.getResultNumber();
  return success();
}

/// Checks, once `op` has written, that it wrote over the operands that it must
/// and over none that it may not.
static LogicalResult verifyOverwrites(Operation *op,
                                      ArrayRef<Overwrite> overwrites,
                                      const Memory &memory) {
  SmallVector<bool> excused(op->getNumOperands()), taken(op->getNumResults());
  for (const Overwrite &overwrite : overwrites) {
    OpOperand &operand = op->getOpOperand(overwrite.operand);
    if (!overwrite.result)
      continue;
    BufferAttr target = getAssignedBuffer(op->getResult(*overwrite.result));
    if (overwrite.need == Overwrite::Need::Required &&
        failed(verifyIsIn(operand, target)))
      return failure();
    if (getAssignedBuffer(operand.get()) == target && !overwrite.contested &&
        !std::exchange(taken[*overwrite.result], true))
      excused[overwrite.operand] = true;
  }
  for (OpOperand &operand : op->getOpOperands())
    if (memory.getEvictor(operand.get()) && !isControlUse(operand) &&
        !excused[operand.getOperandNumber()])
      return op->emitOpError("writes over operand ")
             << operand.getOperandNumber() << ", which it still reads";
  return success();
}

//===----------------------------------------------------------------------===//
// BufferVerifier
//===----------------------------------------------------------------------===//

BufferVerifier::BufferVerifier(func::FuncOp entry) : entry(entry) {
  for (unsigned result : llvm::seq(entry.getNumResults()))
    outputs.push_back(
        BufferAttr::get(entry.getContext(), MemorySpace::Result, result));
  for (BlockArgument parameter : entry.getArguments())
    if (auto result = getAliasedResult(entry, parameter.getArgNumber()))
      outputs[*result] = getAssignedBuffer(parameter);
}

std::optional<int64_t> BufferVerifier::getAllocationBytes(BufferAttr buffer) {
  uint64_t index = buffer.getIndex();
  if (buffer.getSpace() == MemorySpace::Arena)
    return arenaBytes;
  if (buffer.getSpace() == MemorySpace::Parameter &&
      index < entry.getNumArguments())
    return getBytes(entry.getArgument(index));
  if (buffer.getSpace() == MemorySpace::Result && index < outputs.size() &&
      outputs[index].getSpace() == MemorySpace::Result)
    return getBytes(getReturnedValues(entry.getBody())[index]);
  return std::nullopt;
}

LogicalResult BufferVerifier::verifyWritable(Operation *op, Value value) {
  BufferAttr buffer = getAssignedBuffer(value);
  int64_t bytes = getByteSize(value), offset = buffer.getByteOffset();
  if (bytes == 0)
    return success();
  std::optional<int64_t> room = getAllocationBytes(buffer);
  if (!room || (buffer.getSpace() == MemorySpace::Parameter &&
                !isDonated(entry, buffer.getIndex())))
    return op->emitOpError("writes to ") << buffer << ", which is read-only";
  if (offset < 0 || offset > *room - bytes)
    return op->emitOpError("writes ") << bytes << " bytes to " << buffer
                                      << ", in an allocation of " << *room;
  if (offset % 16 != 0)
    return op->emitOpError("writes to ")
           << buffer << ", which is not aligned to 16 bytes";
  return success();
}

LogicalResult BufferVerifier::verifyPlace(OpResult result) {
  Operation *op = result.getOwner();
  BufferAttr buffer = getAssignedBuffer(result);
  if (!isArray(result))
    return success();
  if (!buffer)
    return op->emitOpError("has no buffer");
  if (OpOperand *viewed = getViewedOperand(result))
    return verifyIsIn(*viewed, buffer);
  auto constant = dyn_cast<ConstantOp>(op);
  if (!constant)
    return verifyWritable(op, result);
  if (buffer.getSpace() != MemorySpace::Constant || buffer.getOffset() != 0 ||
      constants.try_emplace(buffer.getIndex(), constant.getValue())
              .first->second != constant.getValue())
    return op->emitOpError("is in ") << buffer << ", which holds other data";
  return success();
}

LogicalResult BufferVerifier::verifyRegion(Region &region, const Memory &outer,
                                           SmallVectorImpl<Extent> &writes) {
  Operation *parent = region.getParentOp();
  auto loop = dyn_cast<WhileOp>(parent);
  OperandRange inputs = parent->getOperands().drop_front(loop ? 0 : 1);
  Memory memory;
  DenseMap<Value, Value> argumentOf;
  for (auto [i, argument] : llvm::enumerate(region.getArguments())) {
    // Carries that change are distinct values, whatever they start as.
    bool changes = loop && !getViewedOperand(loop->getResult(i));
    Value root = changes ? argument : outer.getRoot(inputs[i]);
    auto [first, isNew] = argumentOf.try_emplace(root, argument);
    if (isNew)
      memory.addArgument(getExtent(argument), argument, parent);
    else
      memory.addView(argument, first->second);
  }

  Operation *terminator = region.front().getTerminator();
  if (failed(verifySteps(region.front(), memory)))
    return failure();
  llvm::append_range(writes, memory.getWrites());

  if (loop && &region == &loop.getCondition()) {
    for (BlockArgument carry : region.getArguments())
      if (Operation *evictor = memory.getEvictor(carry))
        return reportLoss(loop, "carry " + Twine(carry.getArgNumber()),
                          evictor);
    return success();
  }
  for (auto [returned, result] :
       llvm::zip_equal(terminator->getOpOperands(), parent->getResults()))
    if (failed(verifyIsIn(returned, getAssignedBuffer(result))))
      return failure();
  return success();
}

LogicalResult BufferVerifier::verifyControlFlow(Operation *op, Memory &memory) {
  if (auto loop = dyn_cast<WhileOp>(op)) {
    if (!loop.getInvariants().empty())
      return op->emitOpError("has invariants; run hlogpu-assign-buffers again");
    for (auto [init, result] :
         llvm::zip_equal(op->getOpOperands(), op->getResults()))
      if (failed(verifyIsIn(init, getAssignedBuffer(result))))
        return failure();
  }
  SmallVector<Extent> writes;
  for (Region &region : op->getRegions())
    if (failed(verifyRegion(region, memory, writes)))
      return failure();
  for (Extent extent : writes)
    memory.write(extent, nullptr, op);
  return verifyResults(op, memory);
}

LogicalResult BufferVerifier::verifyComputation(Operation *op, Memory &memory) {
  SmallVector<Overwrite> overwrites = getOverwrites(op);
  if (failed(verifyResults(op, memory)) ||
      failed(verifyOverwrites(op, overwrites, memory)))
    return failure();
  for (const Overwrite &overwrite : overwrites) {
    if (overwrite.result)
      continue;
    Value destroyed = op->getOperand(overwrite.operand);
    if (failed(verifyWritable(op, destroyed)))
      return failure();
    memory.write(getExtent(destroyed), nullptr, op);
  }
  return success();
}

LogicalResult BufferVerifier::verifyStep(Operation *op, Memory &memory) {
  for (OpResult result : op->getResults()) {
    if (failed(verifyPlace(result)))
      return failure();
    if (OpOperand *viewed = getViewedOperand(result))
      memory.addView(result, viewed->get());
  }
  if (isFreeStep(op))
    return success();
  if (failed(verifyOperandsIntact(op, memory)))
    return failure();
  if (auto done = dyn_cast<DoneOp>(op))
    return verifyStartUndisturbed(done, memory);
  return isa<WhileOp, ConditionalOp>(op) ? verifyControlFlow(op, memory)
                                         : verifyComputation(op, memory);
}

LogicalResult BufferVerifier::verifySteps(Block &block, Memory &memory) {
  for (Operation &op : block.without_terminator())
    if (failed(verifyStep(&op, memory)))
      return failure();
  return verifyOperandsIntact(block.getTerminator(), memory);
}

LogicalResult BufferVerifier::verify() {
  IntegerAttr size =
      HloGpuDialect::ArenaBytesAttrHelper(entry.getContext()).getAttr(entry);
  if (!size)
    return entry.emitOpError("has no buffers; run hlogpu-assign-buffers");
  if (!entry.getBody().hasOneBlock() ||
      !isa<func::ReturnOp>(entry.front().back()))
    return entry.emitOpError("must be one block that returns, to have buffers");
  arenaBytes = size.getInt();

  Memory memory;
  for (BlockArgument parameter : entry.getArguments())
    memory.addArgument(getExtent(parameter), parameter, entry);
  if (failed(verifySteps(entry.front(), memory)))
    return failure();
  for (auto [returned, output] :
       llvm::zip_equal(entry.front().getTerminator()->getOpOperands(), outputs))
    if (failed(verifyIsIn(returned, output)))
      return failure();
  return success();
}

LogicalResult hlogpu::verifyBuffers(func::FuncOp entry) {
  return BufferVerifier(entry).verify();
}
