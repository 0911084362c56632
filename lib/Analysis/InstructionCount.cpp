//===- InstructionCount.cpp - The arithmetic of one element ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/CostModel.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Returns the count for f32 or a 32-bit integer. Those of functions are the
/// rounded lengths of libdevice's usual paths.
static double getBaseCount(Operation *op) {
  return llvm::TypeSwitch<Operation *, double>(op)
      .Case<ConstantOp, BroadcastOp, ReshapeOp, SliceOp, TransposeOp, ReverseOp,
            CopyOp, BitcastConvertOp, RealOp, ImagOp, ComplexOp, ReturnOp>(
          [](auto) { return 0; })
      .Case<DynamicSliceOp, GatherOp, PadOp, DynamicUpdateSliceOp, ClampOp,
            DotOp, ConvolutionOp>([](auto) { return 2; })
      .Case([](ConcatenateOp op) {
        return 1 + llvm::Log2_64_Ceil(op.getInputs().size());
      })
      .Case<RsqrtOp, Exp2Op, ReducePrecisionOp, RoundNearestAfzOp>(
          [](auto) { return 5; })
      .Case<DivideOp, SqrtOp, ExponentialOp>([](auto) { return 10; })
      .Case<TanhOp, LogOp, LogisticOp, ErfOp, ExponentialMinusOneOp,
            LogPlusOneOp, Log2Op, CbrtOp>([](auto) { return 20; })
      .Case<SineOp, CosineOp, TanOp, SinhOp, CoshOp, AsinOp, AcosOp,
            RemainderOp>([](auto) { return 30; })
      .Case<AsinhOp, AcoshOp, AtanhOp, Atan2Op>([](auto) { return 50; })
      .Case([](PowerOp) { return 100; })
      .Default(1.0);
}

/// Returns how much dearer arithmetic on `type` is than on f32.
static double getTypeFactor(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return 4 * getTypeFactor(complex.getElementType());
  return getByteWidth(type) == 8 ? 3 : 1;
}

double hlogpu::getInstructionCount(Operation *op) {
  if (op->getNumRegions() == 0) {
    double count = getBaseCount(op);
    return count == 0 ? 0
                      : count * getTypeFactor(getElementType(op->getResult(0)));
  }
  double count = 0;
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      count += getInstructionCount(&nested);
  return count;
}
