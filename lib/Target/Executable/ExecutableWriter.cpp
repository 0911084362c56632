//===- ExecutableWriter.cpp - From lowered IR to an executable ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Target/ExecutableWriter.h"

#include "HloGpu/Analysis/Memory/BufferVerifier.h"
#include "HloGpu/Dialect/Effects.h"
#include "HloGpu/Dialect/KernelBinary.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Traffic.h"
#include "HloGpu/Target/RuntimeTypes.h"
#include "Steps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::hlogpu;
using Steps = std::vector<runtime::Step>;

static bool isEmpty(Value value) { return getNumElements(value) == 0; }

runtime::Buffer hlogpu::getBuffer(Value value) {
  using Space = runtime::Buffer::Space;
  static_assert(int(Space::Parameter) == int(MemorySpace::Parameter) &&
                int(Space::Result) == int(MemorySpace::Result) &&
                int(Space::Constant) == int(MemorySpace::Constant) &&
                int(Space::Arena) == int(MemorySpace::Arena));
  BufferAttr buffer = getAssignedBuffer(value);
  // An empty constant is not stored, but a custom call may take it.
  if (isEmpty(value) && buffer.getSpace() == MemorySpace::Constant)
    return {};
  return {static_cast<Space>(buffer.getSpace()),
          static_cast<uint32_t>(buffer.getIndex()),
          static_cast<uint64_t>(buffer.getByteOffset()),
          static_cast<uint64_t>(getByteSize(value))};
}

/// Returns the name of the instruction that `op` came from, or else the op's.
static std::string getStepName(Operation *op) {
  if (auto named = op->getLoc()->findInstanceOf<NameLoc>())
    return named.getName().str();
  return op->getName().stripDialect().str();
}

/// Returns all the elements as they lie in memory.
static std::vector<std::byte> getBytes(DenseElementsAttr elements) {
  std::vector<std::byte> bytes;
  bytes.reserve(elements.size() * getByteWidth(elements.getElementType()));
  if (elements.getElementType().isInteger(1)) {
    for (bool element : elements.getValues<bool>())
      bytes.push_back(static_cast<std::byte>(element));
    return bytes;
  }
  auto raw = std::as_bytes(std::span(elements.getRawData()));
  for (int64_t i = 0, count = elements.isSplat() ? elements.size() : 1;
       i < count; ++i)
    bytes.insert(bytes.end(), raw.begin(), raw.end());
  return bytes;
}

/// Returns the bytes that `op` touches, if that may be a part of an array.
static std::optional<uint64_t> getTrafficBytes(Operation *op) {
  if (auto bytes = op->getAttrOfType<IntegerAttr>(kTrafficBytesAttrName))
    return bytes.getValue().getSExtValue();
  if (isa<LibraryCallOpInterface>(op))
    return getTraffic(op).getBytes();
  return std::nullopt;
}

/// Appends `action`, unless it is a failure.
template <typename Action>
static LogicalResult append(Steps &steps, Operation *op,
                            FailureOr<Action> action) {
  if (succeeded(action))
    steps.push_back({getStepName(op), std::move(*action), getTrafficBytes(op)});
  return success(succeeded(action));
}

template <typename Action>
static LogicalResult append(Steps &steps, Operation *op, Action action) {
  return append(steps, op, FailureOr<Action>(std::move(action)));
}

/// An input that a result overwrites shares the result's slot. Lists that slot
/// once more, as a read, so that the step tells all that the kernel moves.
static void addInPlaceReads(LaunchOp op, runtime::LaunchStep &step) {
  DenseMap<int64_t, uint32_t> slots;
  for (ArrayRef<int64_t> pairs = op.getPointers(); !pairs.empty();
       pairs = pairs.drop_front(2))
    slots[pairs[1]] = pairs[0];
  SmallVector<int64_t> overwrites = op.getOverwritePairs();
  for (ArrayRef<int64_t> pairs = overwrites; !pairs.empty();
       pairs = pairs.drop_front(2))
    if (auto slot = slots.find(op.getNumOperands() + pairs[1]);
        slot != slots.end())
      step.pointers.push_back({slot->second, getBuffer(op.getOperand(pairs[0])),
                               /*written=*/false});
}

namespace {

/// Turns blocks into steps, and gathers the kernels and constants they use.
class StepWriter {
public:
  StepWriter(ModuleOp module, runtime::Executable &executable)
      : symbols(module), executable(executable) {}

  LogicalResult writeRegion(Region &region, Steps &steps);

private:
  runtime::Kernel getKernel(gpu::BinaryOp binary);
  LogicalResult writeOp(Operation *op, Steps &steps);
  LogicalResult write(ConstantOp op, Steps &steps);
  LogicalResult write(CopyOp op, Steps &steps);
  LogicalResult write(LaunchOp op, Steps &steps);
  LogicalResult write(LibraryCallOpInterface op, Steps &steps);
  LogicalResult write(CustomCallOp op, Steps &steps);
  LogicalResult write(CollectiveOpInterface op, Steps &steps);
  LogicalResult write(DoneOp op, Steps &steps);
  LogicalResult write(WhileOp op, Steps &steps);
  LogicalResult write(ConditionalOp op, Steps &steps);

  SymbolTable symbols;
  runtime::Executable &executable;
  DenseMap<Operation *, uint32_t> kernelIndices, tickets;
  DenseMap<StringAttr, std::shared_ptr<const std::string>> cubins;
};

} // namespace

runtime::Kernel StepWriter::getKernel(gpu::BinaryOp binary) {
  runtime::Kernel kernel;
  kernel.name = binary.getName().str();
  for (auto object : binary.getObjects().getAsRange<gpu::ObjectAttr>()) {
    if (object.getFormat() == gpu::CompilationTarget::Assembly)
      kernel.ptx = object.getObject().str();
    if (object.getFormat() == gpu::CompilationTarget::Offload)
      kernel.bitcode = object.getObject().str();
    if (object.getFormat() != gpu::CompilationTarget::Binary)
      continue;
    auto getCount = [&](StringRef name) -> uint32_t {
      DictionaryAttr properties = object.getProperties();
      auto count = properties ? properties.getAs<IntegerAttr>(name) : nullptr;
      return count ? count.getInt() : 0;
    };
    std::shared_ptr<const std::string> &cubin = cubins[object.getObject()];
    if (!cubin)
      cubin = std::make_shared<std::string>(object.getObject().str());
    kernel.cubin = cubin;
    kernel.registers = getCount(kRegistersProperty);
    kernel.sharedBytes = getCount(kSharedBytesProperty);
    kernel.spillBytes = getCount(kSpillBytesProperty);
  }
  return kernel;
}

LogicalResult StepWriter::write(ConstantOp op, Steps &) {
  runtime::Buffer buffer = getBuffer(op.getResult());

  if (buffer.index >= executable.constants.size())
    executable.constants.resize(buffer.index + 1);
  if (executable.constants[buffer.index].empty())
    executable.constants[buffer.index] = getBytes(op.getElements());
  return success();
}

LogicalResult StepWriter::write(CopyOp op, Steps &steps) {
  return append(
      steps, op,
      runtime::CopyStep{getBuffer(op.getOperand()), getBuffer(op.getResult())});
}

LogicalResult StepWriter::write(LaunchOp op, Steps &steps) {
  auto binary = symbols.lookup<gpu::BinaryOp>(op.getKernelAttr().getAttr());
  if (!binary)
    return op.emitError("kernel ") << op.getKernelAttr() << " is not compiled";
  auto [index, isNew] =
      kernelIndices.try_emplace(binary, executable.kernels.size());
  if (isNew)
    executable.kernels.push_back(getKernel(binary));

  runtime::LaunchStep step;
  step.kernel = index->second;
  step.blocks = op.getBlocks();
  step.threads = op.getThreads();
  step.dynamicSharedBytes = op.getSharedBytes();
  step.arguments = getBytes(cast<DenseElementsAttr>(op.getArgumentBytes()));
  step.indirect = op.getIndirect();
  ArrayRef<int64_t> pairs = op.getPointers();
  for (int64_t inputs = op.getInputs().size(); !pairs.empty();
       pairs = pairs.drop_front(2)) {
    bool written = pairs[1] >= inputs;
    Value value =
        written ? op.getResult(pairs[1] - inputs) : op.getInputs()[pairs[1]];
    step.pointers.push_back(
        {static_cast<uint32_t>(pairs[0]), getBuffer(value), written});
  }
  addInPlaceReads(op, step);
  return append(steps, op, std::move(step));
}

LogicalResult StepWriter::write(LibraryCallOpInterface op, Steps &steps) {
  return append(steps, op, getStep(op));
}

LogicalResult StepWriter::write(CustomCallOp op, Steps &steps) {
  if (!op.getLayouts().empty())
    return op.emitOpError("has layouts; run hlogpu-expand first");
  return append(steps, op, getStep(op));
}

LogicalResult StepWriter::write(CollectiveOpInterface op, Steps &steps) {
  FailureOr<runtime::CollectiveStep> step = getStep(op);
  if (succeeded(step) && getDone(op))
    step->ticket = tickets.try_emplace(op, tickets.size()).first->second;
  return append(steps, op, std::move(step));
}

LogicalResult StepWriter::write(DoneOp op, Steps &steps) {
  Operation *start = op.getInputs().front().getDefiningOp();
  return append(steps, op, runtime::WaitStep{tickets.at(start)});
}

LogicalResult StepWriter::write(WhileOp op, Steps &steps) {
  runtime::LoopStep loop;
  loop.tripCount = op.getTripCount();
  if (!loop.tripCount) {
    if (failed(writeRegion(op.getCondition(), loop.condition)))
      return failure();
    loop.predicate = getBuffer(getReturnedValues(op.getCondition()).front());
  }
  if (failed(writeRegion(op.getBody(), loop.body)))
    return failure();
  return append(steps, op, std::move(loop));
}

LogicalResult StepWriter::write(ConditionalOp op, Steps &steps) {
  runtime::BranchStep branch;
  branch.selector = getBuffer(op.getSelector());
  for (Region &region : op.getBranches())
    if (failed(writeRegion(region, branch.branches.emplace_back())))
      return failure();
  return append(steps, op, std::move(branch));
}

LogicalResult StepWriter::writeOp(Operation *op, Steps &steps) {
  if (isHloGpuOp(op) && llvm::all_of(op->getResults(), isEmpty) &&
      !hasSideEffects(op))
    return success();
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case<ConstantOp, CopyOp, LaunchOp, LibraryCallOpInterface, CustomCallOp,
            CollectiveOpInterface, DoneOp, WhileOp, ConditionalOp>(
          [&](auto concrete) { return write(concrete, steps); })
      .Case([](UninitializedOp) { return success(); })
      .Case<ReplicaIdOp, PartitionIdOp>([&](auto id) {
        return append(
            steps, op,
            runtime::DeviceIdStep{isa<PartitionIdOp>(op), getBuffer(id)});
      })
      .Default([](Operation *other) -> LogicalResult {
        if (other->getNumResults() != 0 &&
            getForwardedOperand(other->getResult(0)))
          return success();
        return other->emitOpError(
            "is neither in a kernel nor a library call, so it cannot run");
      });
}

LogicalResult StepWriter::writeRegion(Region &region, Steps &steps) {
  for (Operation &op : region.front().without_terminator())
    if (failed(writeOp(&op, steps)))
      return failure();
  return success();
}

/// Returns the scratch space for all the library calls, which take turns.
static uint64_t getWorkspaceBytes(const Steps &steps, uint64_t chipBytes) {
  uint64_t most = 0;
  (void)runtime::walkActions<runtime::LibraryStep>(
      steps, [&](const runtime::LibraryStep &step) {
        runtime::CallEffects effects = getEffects(step);
        most =
            std::max(most, effects.takesChipWorkspace ? chipBytes
                                                      : effects.workspaceBytes);
        return runtime::Status();
      });
  return most;
}

/// Describes the parameters and the results.
static void writeSignature(func::FuncOp entry,
                           runtime::Executable &executable) {
  for (BlockArgument argument : entry.getArguments()) {
    executable.parameters.push_back(getRuntimeType(getTensorType(argument)));
    if (isDonated(entry, argument.getArgNumber()))
      executable.donated.push_back(argument.getArgNumber());
  }
  for (auto [index, value] :
       llvm::enumerate(getReturnedValues(entry.getBody()))) {
    runtime::Output &output = executable.results.emplace_back();
    output.type = getRuntimeType(getTensorType(value));
    if (isEmpty(value))
      continue;
    runtime::Buffer buffer = getBuffer(value);
    if (buffer.space == runtime::Buffer::Space::Parameter)
      output.parameter = buffer.index;
  }
}

FailureOr<runtime::Executable>
hlogpu::translateToExecutable(ModuleOp module, StringRef chip,
                              int64_t workspaceBytes) {
  FailureOr<func::FuncOp> entry = getEntry(module);
  if (failed(entry))
    return failure();
  return translateToExecutable(*entry, chip, workspaceBytes);
}

FailureOr<runtime::Executable>
hlogpu::translateToExecutable(func::FuncOp entry, StringRef chip,
                              int64_t workspaceBytes) {
  auto module = entry->getParentOfType<ModuleOp>();
  for (Value value :
       llvm::concat<Value>(ValueRange(entry.getArguments()),
                           ValueRange(getReturnedValues(entry.getBody()))))
    if (!isArray(value))
      return emitError(value.getLoc(),
                       "an executable takes and gives only arrays, not ")
             << value.getType();
  if (failed(verifyBuffers(entry)))
    return failure();
  auto *dialect = module->getContext()->getOrLoadDialect<HloGpuDialect>();
  IntegerAttr arenaBytes = dialect->getArenaBytesAttrHelper().getAttr(entry);

  runtime::Executable executable;
  executable.name = module.getName().value_or(entry.getName()).str();
  executable.chip = chip.str();
  executable.replicas = getReplicaCount(module);
  executable.partitions = getPartitionCount(module);
  executable.arenaBytes = arenaBytes.getInt();
  StepWriter writer(module, executable);
  if (failed(writer.writeRegion(entry.getBody(), executable.steps)))
    return failure();
  writeSignature(entry, executable);
  executable.workspaceBytes =
      getWorkspaceBytes(executable.steps, workspaceBytes);
  if (runtime::Status status = runtime::validate(executable); !status.ok())
    return entry.emitError("the program cannot run: ") << status.message();
  return executable;
}
