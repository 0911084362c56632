//===- KernelOps.cpp - Ops that stand for one launch ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/HloGpuOps.h"
#include "HloGpu/Dialect/Program.h"

#include "Verification.h"

using namespace mlir;
using namespace mlir::hlogpu;

LogicalResult FusionOp::verifyRegions() {
  return verifySignature(getBody(), "body", getOperandTypes(),
                         getResultTypes());
}

LogicalResult PackOp::verifyRegions() {
  if (failed(verifySignature(getBody(), "body", getOperandTypes(),
                             getResultTypes())))
    return failure();
  Block &body = getBody().front();
  size_t numMemberResults = 0;
  for (Operation &member : body.without_terminator()) {
    if (!isa<FusionOp>(member))
      return member.emitOpError("is in a pack, which holds only fusions");
    if (!llvm::all_of(member.getOperands(), llvm::IsaPred<BlockArgument>))
      return member.emitOpError("reads another member of its pack");
    for (OpResult result : member.getResults())
      if (!result.hasOneUse())
        return member.emitOpError() << "result " << result.getResultNumber()
                                    << " must be returned once by its pack";
    numMemberResults += member.getNumResults();
  }
  // Only the terminator uses the members' results, so any more are arguments.
  return verifyCount(getOperation(), "results", getNumResults(),
                     numMemberResults);
}

LogicalResult LaunchOp::verify() {
  Reporter error(*this);
  ShapedType bytes = getArgumentBytes().getType();
  if (bytes.getRank() != 1 || !bytes.getElementType().isInteger(8))
    return error("'arguments' is ", bytes, ", but must list bytes");
  ArrayRef<int64_t> pointers = getPointers();
  if (failed(verifyRange(error, "'blocks'", getBlocks(), 1, INT32_MAX)) ||
      failed(verifyRange(error, "'threads'", getThreads(), 1, 1024)) ||
      failed(verifyRange(error, "'shared'", getSharedBytes(), 0, INT32_MAX)) ||
      failed(verifyPairs(error, "'pointers'", pointers)))
    return failure();

  constexpr int64_t kPointerBytes = 8;
  int64_t numValues = getNumOperands() + getNumResults();
  for (size_t i = 0; i < pointers.size(); i += 2) {
    if (failed(verifyRange(error, "position of a pointer", pointers[i], 0,
                           bytes.getNumElements() - kPointerBytes)) ||
        failed(verifyRange(error, "value of a pointer", pointers[i + 1], 0,
                           numValues - 1)))
      return failure();
    if (pointers[i] % kPointerBytes != 0)
      return error("has a misaligned pointer at position ", pointers[i]);
  }

  ArrayRef<int64_t> pairs = getOverwrites();
  if (failed(verifyPairs(error, "'overwrites'", pairs)))
    return failure();
  for (; !pairs.empty(); pairs = pairs.drop_front(2))
    if (failed(verifyRange(error, "overwritten input", pairs[0], 0,
                           int64_t(getNumOperands()) - 1)) ||
        failed(verifyRange(error, "overwriting result", pairs[1], 0,
                           int64_t(getNumResults()) - 1)) ||
        failed(verifyCount(error, "bytes in an overwriting result",
                           getByteSize(getResult(pairs[1])),
                           getByteSize(getOperand(pairs[0])))))
      return failure();
  return success();
}

LogicalResult LaunchOp::verifySymbolUses(SymbolTableCollection &symbols) {
  Operation *kernel = symbols.lookupNearestSymbolFrom(*this, getKernelAttr());
  // A dead launch needs no kernel, and files of version 1 hold such launches.
  if (!kernel && (*this)->use_empty())
    return success();
  if (!kernel || !llvm::is_contained({"gpu.module", "gpu.binary"},
                                     kernel->getName().getStringRef()))
    return emitOpError("launches ")
           << getKernelAttr()
           << ", but there is no 'gpu.module' or 'gpu.binary' of that name";
  return success();
}

SmallVector<int64_t> LaunchOp::getOverwritePairs() {
  SmallVector<int64_t> pairs(getOverwrites());
  if (!pairs.empty())
    return pairs;

  DenseMap<Attribute, int64_t> resultIn;
  for (OpResult result : getResults())
    if (BufferAttr buffer = getAssignedBuffer(result);
        buffer && getNumElements(result) != 0)
      resultIn[buffer] = result.getResultNumber();
  DenseSet<int64_t> pointedTo;
  for (size_t i = 1; i < getPointers().size(); i += 2)
    pointedTo.insert(getPointers()[i]);
  for (auto [number, input] : llvm::enumerate(getInputs()))
    if (auto result = resultIn.find(getAssignedBuffer(input));
        result != resultIn.end() && !pointedTo.contains(number) &&
        getNumElements(input) != 0)
      pairs.append({int64_t(number), result->second});
  return pairs;
}
