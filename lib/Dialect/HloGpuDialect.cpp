//===- HloGpuDialect.cpp - The dialect and its interfaces -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Effects.h"
#include "HloGpu/Dialect/Hints.h"
#include "HloGpu/Dialect/HloGpuOps.h"
#include "HloGpu/Dialect/KernelBinary.h"
#include "HloGpu/Dialect/Patterns.h"

#include "Bytecode.h"
#include "Verification.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Transforms/InliningUtils.h"

#include <set>

using namespace mlir;
using namespace mlir::hlogpu;

#include "HloGpu/Dialect/HloGpuDialect.cpp.inc"

namespace {

/// Any op may be inlined, and into any of the dialect's regions, but for those
/// with buffers: these belong to their function.
struct HloGpuInliner final : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *, Operation *, bool) const override {
    return true;
  }
  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const override {
    return true;
  }
  bool isLegalToInline(Operation *op, Region *, bool,
                       IRMapping &) const override {
    return !op->hasAttr(HloGpuDialect::BuffersAttrHelper::getNameStr());
  }
};

} // namespace

void HloGpuDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "HloGpu/Dialect/HloGpuOps.cpp.inc"
      >();
  registerAttributes();
  addInterfaces<HloGpuBytecode, HloGpuInliner>();
}

Operation *HloGpuDialect::materializeConstant(OpBuilder &builder,
                                              Attribute value, Type type,
                                              Location loc) {
  if (!isa<DenseElementsAttr, DenseResourceElementsAttr>(value) ||
      cast<ElementsAttr>(value).getType() != type || !isArray(type) ||
      isSettled(builder.getInsertionBlock()))
    return nullptr;
  return ConstantOp::create(builder, loc, type, cast<ElementsAttr>(value));
}

void HloGpuDialect::getCanonicalizationPatterns(
    RewritePatternSet &patterns) const {
  populateEmptyArrayPatterns(patterns);
  populateAlgebraPatterns(patterns);
  populateShapePatterns(patterns);
}

//===----------------------------------------------------------------------===//
// Discardable attributes
//===----------------------------------------------------------------------===//

/// The most replicas, and the most partitions. Device ids then fit 32 bits.
static constexpr int64_t kMaxDeviceCount = 1 << 15;

/// The highest offset in a buffer. Adding offsets and sizes cannot overflow.
static constexpr int64_t kMaxBytes = int64_t(1) << 60;

static LogicalResult verifyInteger(Operation *op, NamedAttribute attribute,
                                   int64_t low, int64_t high) {
  StringRef name = attribute.getName();
  auto integer = dyn_cast<IntegerAttr>(attribute.getValue());
  if (!integer || !(integer.getType().isSignlessInteger(32) ||
                    integer.getType().isSignlessInteger(64)))
    return op->emitOpError() << name << " is " << attribute.getValue()
                             << ", but must be an i32 or an i64";
  return verifyRange(op, name, integer.getInt(), low, high);
}

static LogicalResult verifyBuffers(Operation *op, NamedAttribute attribute) {
  auto buffers = dyn_cast<ArrayAttr>(attribute.getValue());
  if (!buffers || !llvm::all_of(buffers, llvm::IsaPred<BufferAttr>))
    return op->emitOpError()
           << attribute.getName().getValue() << " is " << attribute.getValue()
           << ", but must be an array of buffers";
  for (auto buffer : buffers.getAsRange<BufferAttr>())
    if (failed(verifyRange(op, "buffer position", buffer.getPosition(), 0,
                           kMaxBytes)) ||
        failed(
            verifyRange(op, "buffer offset", buffer.getOffset(), 0, kMaxBytes)))
      return failure();
  return verifyCount(op, "buffers", buffers.size(), op->getNumResults());
}

LogicalResult
HloGpuDialect::verifyOperationAttribute(Operation *op,
                                        NamedAttribute attribute) {
  StringAttr name = attribute.getName();
  bool isCount = name == getReplicaCountAttrHelper().getName() ||
                 name == getNumPartitionsAttrHelper().getName();
  if (isCount && isa<ModuleOp>(op))
    return verifyInteger(op, attribute, 1, kMaxDeviceCount);
  if (name == getArenaBytesAttrHelper().getName() && isa<func::FuncOp>(op))
    return verifyInteger(op, attribute, 0, kMaxBytes);
  if (name == getChipAttrHelper().getName() &&
      isa<ModuleOp, FunctionOpInterface>(op) &&
      isa<StringAttr>(attribute.getValue()))
    return success();
  if (name == getBuffersAttrHelper().getName())
    return verifyBuffers(op, attribute);
  if (name == kTrafficBytesAttrName && isa<LaunchOp>(op))
    return verifyInteger(op, attribute, 0, std::numeric_limits<int64_t>::max());
  if (name == kSortedHalvesAttrName && isa<SortOp>(op))
    return success();
  return op->emitOpError() << "cannot have the attribute " << name;
}

/// Checks that no two arguments of `function` are donated to one result.
static LogicalResult verifyDistinctAliases(func::FuncOp function,
                                           StringAttr name) {
  std::set<int64_t> results;
  for (unsigned i = 0, e = function.getNumArguments(); i < e; ++i) {
    auto alias = function.getArgAttrOfType<IntegerAttr>(i, name);
    if (!alias || alias.getValue().getBitWidth() > 64)
      continue;
    int64_t result = alias.getValue().getSExtValue();
    if (!results.insert(result).second)
      return function.emitOpError()
             << "donates more than one argument to result " << result;
  }
  return success();
}

static LogicalResult verifyAlias(func::FuncOp function, unsigned argument,
                                 NamedAttribute attribute) {
  int64_t numResults = function.getNumResults();
  if (failed(verifyInteger(function, attribute, 0, numResults - 1)))
    return failure();
  int64_t result = cast<IntegerAttr>(attribute.getValue()).getInt();
  Type from = function.getArgumentTypes()[argument];
  Type to = function.getResultTypes()[result];
  auto getBytes = [](Type type) {
    auto tensor = cast<RankedTensorType>(type);
    return tensor.getNumElements() * getByteWidth(tensor.getElementType());
  };
  if (!isArray(from) || !isArray(to) || getBytes(from) != getBytes(to))
    return function.emitOpError()
           << "donates argument " << argument << " of type " << from
           << " to result " << result << " of type " << to
           << ", but they must be tensors of one size";

  // Only the first donated argument checks them all, which keeps this linear.
  for (unsigned earlier = argument; earlier-- > 0;)
    if (function.getArgAttr(earlier, attribute.getName()))
      return success();
  return verifyDistinctAliases(function, attribute.getName());
}

LogicalResult HloGpuDialect::verifyRegionArgAttribute(
    Operation *op, unsigned, unsigned argument, NamedAttribute attribute) {
  StringAttr name = attribute.getName();
  auto function = dyn_cast<func::FuncOp>(op);
  if (function && name == getAliasAttrHelper().getName())
    return verifyAlias(function, argument, attribute);
  if (function && name == getDonatedAttrHelper().getName() &&
      isa<UnitAttr>(attribute.getValue()))
    return success();
  return op->emitOpError() << "argument " << argument
                           << " cannot have the attribute " << name << " = "
                           << attribute.getValue();
}
