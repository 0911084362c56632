//===- ConvertHloGpuToGpu.cpp - Turns fusions into launches ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Assembly/Kernel.h"
#include "Families/Families.h"
#include "HloGpu/Analysis/CostModel.h"
#include "HloGpu/Analysis/Tiling.h"
#include "HloGpu/Analysis/Traffic.h"
#include "HloGpu/Conversion/HloGpuToGpu/Passes.h"
#include "HloGpu/Dialect/KernelBinary.h"
#include "HloGpu/Dialect/Program.h"
#include "KernelName.h"
#include "Thread/ElementEmitter.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Threading.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_CONVERTHLOGPUTOGPUPASS
#include "HloGpu/Conversion/HloGpuToGpu/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

/// Returns, for each input of `launch` and then each result, the number of the
/// last of them that has its buffer.
static SmallVector<unsigned> numberBuffers(Operation *launch) {
  SmallVector<Value> values(launch->getOperands());
  llvm::append_range(values, launch->getResults());
  SmallVector<unsigned> numbers(values.size());
  DenseMap<const void *, unsigned> known;
  for (unsigned i : llvm::reverse(llvm::seq<unsigned>(values.size()))) {
    BufferAttr buffer =
        getNumElements(values[i]) ? getAssignedBuffer(values[i]) : nullptr;
    const void *key =
        buffer ? buffer.getAsOpaquePointer() : values[i].getAsOpaquePointer();
    numbers[i] = known.try_emplace(key, i).first->second;
  }
  return numbers;
}

/// Returns the members of `launch`, a fusion or a pack, without their tilings.
static SmallVector<Member> getMembers(Operation *launch, bool fastMath) {
  SmallVector<unsigned> buffers = numberBuffers(launch);
  unsigned numInputs = launch->getNumOperands();
  Member blank{.numLaunchInputs = numInputs, .fastMath = fastMath};
  if (auto fusion = dyn_cast<FusionOp>(launch)) {
    blank.fusion = fusion;
    blank.inputBuffers.assign(buffers.begin(), buffers.begin() + numInputs);
    blank.resultBuffers.assign(buffers.begin() + numInputs, buffers.end());
    return {blank};
  }

  SmallVector<Member> members;
  Region &body = cast<PackOp>(launch).getBody();
  blank.packed = !llvm::hasSingleElement(body.getOps<FusionOp>());
  for (FusionOp fusion : body.getOps<FusionOp>()) {
    Member &member = members.emplace_back(blank);
    member.fusion = fusion;
    for (Value input : fusion.getInputs())
      member.inputBuffers.push_back(
          buffers[cast<BlockArgument>(input).getArgNumber()]);
    for (Value result : fusion.getResults())
      member.resultBuffers.push_back(
          buffers[numInputs + result.use_begin()->getOperandNumber()]);
  }
  return members;
}

/// Sets the tiling of `member`, and emits its parts.
static LogicalResult emitMember(Member &member, const Chip &chip,
                                SmallVectorImpl<Part> &parts) {
  FusionOp fusion = member.fusion;
  FailureOr<KernelShape> shape = getKernelShape(fusion);
  if (failed(shape) || failed(ElementEmitter::checkOps(fusion)))
    return failure();
  member.tiling = fusion.getTilingAttr();
  if (!member.tiling)
    member.tiling = chooseTiling(fusion, *shape, chip);
  if (failed(verifyTiling(fusion, *shape, member.tiling)))
    return failure();

  switch (member.tiling.getFamily()) {
  case KernelFamily::Loop:
    emitLoopParts(member, parts);
    return success();
  case KernelFamily::Transpose:
    parts.push_back(emitTransposePart(member));
    return success();
  case KernelFamily::Row:
    parts.push_back(emitRowPart(member, *shape));
    return success();
  case KernelFamily::Column:
    parts.push_back(emitColumnPart(member, *shape));
    return success();
  case KernelFamily::Scatter:
    return emitScatterParts(member, parts);
  case KernelFamily::Sort:
    parts.push_back(emitSortPart(member));
    return success();
  case KernelFamily::Scan:
    parts.push_back(emitScanPart(member));
    return success();
  }
  llvm_unreachable("unknown kernel family");
}

static FailureOr<Kernel> emitKernel(Operation *launch, const Chip &chip,
                                    bool fastMath) {
  BodySet bodies;
  std::optional<int64_t> threads;
  for (Member &member : getMembers(launch, fastMath)) {
    if (hasNoElements(member.fusion))
      continue;
    SmallVector<Part> parts;
    if (failed(emitMember(member, chip, parts)))
      return failure();
    if (threads.value_or(member.tiling.getThreads()) !=
        member.tiling.getThreads())
      return member.fusion.emitError("the members of a pack must have the same "
                                     "threads, but this has ")
             << member.tiling.getThreads() << " and another " << *threads;
    threads = member.tiling.getThreads();
    for (Part &part : parts)
      bodies.insert(std::move(part));
  }
  return assembleKernel(launch->getLoc(), bodies.getBodies(),
                        threads.value_or(kBlockThreads), chip);
}

/// Adds each distinct one of `kernels` to `module`, and returns the name of
/// each. `launches` are the ops that they were emitted for.
static SmallVector<StringAttr> addKernels(ModuleOp module,
                                          MutableArrayRef<Kernel> kernels,
                                          ArrayRef<Operation *> launches) {
  // For the first of each set of equal kernels, all of them.
  llvm::MapVector<size_t, SmallVector<size_t>> sets;
  DenseMap<llvm::hash_code, SmallVector<size_t, 1>> byHash;
  for (size_t i : llvm::seq(kernels.size())) {
    Region &code = kernels[i].module->getBodyRegion();
    auto &candidates = byHash[hashCode(code)];
    size_t *first = llvm::find_if(candidates, [&](size_t known) {
      return isSameCode(kernels[known].module->getBodyRegion(), code);
    });
    sets[first == candidates.end() ? candidates.emplace_back(i) : *first]
        .push_back(i);
  }

  SymbolTable symbols(module);
  SmallVector<StringAttr> names(kernels.size());
  for (auto [number, set] : llvm::enumerate(llvm::make_second_range(sets))) {
    gpu::GPUModuleOp kernel = kernels[set.front()].module.release();
    auto users =
        llvm::map_to_vector(set, [&](size_t i) { return launches[i]; });
    kernel.setSymName(getKernelName(users) + "_" + std::to_string(number));
    StringAttr name = symbols.insert(kernel);
    for (auto function : kernel.getOps<gpu::GPUFuncOp>())
      function.setName(name);
    for (size_t i : set)
      names[i] = name;
  }
  if (!kernels.empty())
    module->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                    UnitAttr::get(module.getContext()));
  return names;
}

namespace {

struct ConvertHloGpuToGpuPass
    : hlogpu::impl::ConvertHloGpuToGpuPassBase<ConvertHloGpuToGpuPass> {
  using Base::Base;

  void runOnOperation() override;
};

} // namespace

static void replaceWithLaunch(Operation *op, StringAttr name,
                              const Kernel &kernel) {
  OpBuilder builder(op);
  auto bytes = DenseIntElementsAttr::get(
      RankedTensorType::get(kernel.arguments.size(), builder.getI8Type()),
      kernel.arguments);
  auto launch = LaunchOp::create(
      builder, op->getLoc(), op->getResultTypes(), name.getValue(),
      op->getOperands(), kernel.blocks, kernel.threads, bytes, kernel.pointers,
      kernel.indirect, kernel.dynamicSharedBytes);
  launch->setDiscardableAttrs(op->getDiscardableAttrDictionary());
  launch->setDiscardableAttr(
      kTrafficBytesAttrName,
      builder.getI64IntegerAttr(getTraffic(op).getBytes()));
  op->replaceAllUsesWith(launch);
  op->erase();
}

void ConvertHloGpuToGpuPass::runOnOperation() {
  ModuleOp module = getOperation();
  FailureOr<Chip> target = Chip::lookup(chip, module.getLoc());
  if (failed(target))
    return signalPassFailure();

  SmallVector<Operation *> launches;
  for (Block *block : getStepBlocks(module))
    for (Operation &op : *block)
      if (isa<FusionOp, PackOp>(op))
        launches.push_back(&op);

  std::vector<Kernel> kernels(launches.size());
  if (failed(failableParallelForEachN(
          &getContext(), 0, launches.size(), [&](size_t i) {
            FailureOr<Kernel> kernel =
                emitKernel(launches[i], *target, fastMath);
            if (succeeded(kernel))
              kernels[i] = std::move(*kernel);
            return LogicalResult(kernel);
          })))
    return signalPassFailure();

  SmallVector<StringAttr> names = addKernels(module, kernels, launches);
  for (auto [launch, name, kernel] :
       llvm::zip_equal(launches, names, kernels)) {
    remarkOnCost(launch, *target, getArgument(), name);
    replaceWithLaunch(launch, name, kernel);
  }
}
