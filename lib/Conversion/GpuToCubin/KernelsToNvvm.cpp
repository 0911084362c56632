//===- KernelsToNvvm.cpp - Lowers kernels to LLVM and NVVM ops ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Conversion/GpuToCubin/Passes.h"
#include "mlir/Conversion/ArithCommon/AttrToLLVMConverter.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ComplexToLLVM/ComplexToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Threading.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_KERNELSTONVVMPASS
#include "HloGpu/Conversion/GpuToCubin/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;

/// Upstream's intrinsics rank below libdevice, and our chosen ones above it.
static constexpr unsigned kLibdeviceBenefit = 2, kIntrinsicBenefit = 3;

namespace {

/// Prefers an intrinsic to a libdevice call: it needs no linking, and can be
/// packed. An `Approximation` is only taken for f32, and where it is allowed.
template <typename SourceOp, typename Intrinsic, bool Approximation = false>
struct LowerToIntrinsic : ConvertOpToLLVMPattern<SourceOp> {
  explicit LowerToIntrinsic(const LLVMTypeConverter &converter)
      : ConvertOpToLLVMPattern<SourceOp>(converter, kIntrinsicBenefit) {}

  LogicalResult
  matchAndRewrite(SourceOp op, typename SourceOp::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    if (Approximation && !(op.getType().isF32() &&
                           arith::bitEnumContainsAll(
                               op.getFastmath(), arith::FastMathFlags::afn)))
      return rewriter.notifyMatchFailure(op, "may not be approximated");
    arith::AttrConvertFastMathToLLVM<SourceOp, Intrinsic> attributes(op);
    rewriter.replaceOpWithNewOp<Intrinsic>(
        op, op.getType(), adaptor.getOperands(), attributes.getAttrs());
    return success();
  }
};

struct KernelsToNvvm : hlogpu::impl::KernelsToNvvmPassBase<KernelsToNvvm> {
  void runOnOperation() override;
};

} // namespace

static FrozenRewritePatternSet getPatterns(const LLVMTypeConverter &converter) {
  RewritePatternSet patterns(&converter.getContext());
  patterns.add<LowerToIntrinsic<math::AbsFOp, LLVM::FAbsOp>,
               LowerToIntrinsic<math::CeilOp, LLVM::FCeilOp>,
               LowerToIntrinsic<math::CopySignOp, LLVM::CopySignOp>,
               LowerToIntrinsic<math::FloorOp, LLVM::FFloorOp>,
               LowerToIntrinsic<math::FmaOp, LLVM::FMAOp>,
               LowerToIntrinsic<math::RoundEvenOp, LLVM::RoundEvenOp>,
               LowerToIntrinsic<math::RoundOp, LLVM::RoundOp>,
               LowerToIntrinsic<math::SqrtOp, LLVM::SqrtOp>,
               LowerToIntrinsic<math::Exp2Op, LLVM::Exp2Op, true>,
               LowerToIntrinsic<math::TanhOp, LLVM::TanhOp, true>>(converter);
  populateGpuToNVVMConversionPatterns(converter, patterns, kLibdeviceBenefit);
  populateMathToLLVMConversionPatterns(converter, patterns);
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  populateComplexToLLVMConversionPatterns(converter, patterns);
  populateSCFToControlFlowConversionPatterns(patterns);
  populateVectorToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);
  return patterns;
}

/// Gives `function` the argument attributes of the `gpu.func` that it was, most
/// of which upstream's conversion drops. By-value arguments also become grid
/// constants, so that they are indexed in place; `gpu.func` cannot say that.
static void restoreArgumentAttributes(LLVM::LLVMFuncOp function,
                                      ArrayAttr attributes) {
  // A memref would have turned into several arguments.
  if (!attributes || attributes.size() != function.getNumArguments())
    return;
  function.setAllArgAttrs(attributes);
  for (unsigned i = 0; i < function.getNumArguments(); ++i)
    if (function.getArgAttr(i, LLVM::LLVMDialect::getByValAttrName()))
      function.setArgAttr(i, NVVM::NVVMDialect::getGridConstantAttrName(),
                          UnitAttr::get(function.getContext()));
}

static LogicalResult convert(gpu::GPUModuleOp module,
                             const ConversionTarget &target,
                             const FrozenRewritePatternSet &patterns) {
  DenseMap<StringAttr, ArrayAttr> argumentAttributes;
  for (auto function : module.getOps<gpu::GPUFuncOp>())
    if (function.isKernel())
      argumentAttributes[function.getNameAttr()] = function.getArgAttrsAttr();

  // LLVM folds later, and no pattern needs undoing: both only cost time.
  ConversionConfig config;
  config.allowPatternRollback = false;
  config.foldingMode = DialectConversionFoldingMode::AfterPatterns;
  if (failed(applyFullConversion(module, target, patterns, config)))
    return failure();

  for (auto function : module.getOps<LLVM::LLVMFuncOp>())
    restoreArgumentAttributes(
        function, argumentAttributes.lookup(function.getNameAttr()));
  return success();
}

void KernelsToNvvm::runOnOperation() {
  MLIRContext *context = &getContext();
  SmallVector<gpu::GPUModuleOp> modules;
  getOperation().walk<WalkOrder::PreOrder>([&](gpu::GPUModuleOp module) {
    modules.push_back(module);
    return WalkResult::skip();
  });
  if (modules.empty())
    return markAllAnalysesPreserved();

  LowerToLLVMOptions options(context);
  options.overrideIndexBitwidth(32);
  LLVMTypeConverter converter(context, options);
  configureGpuToNVVMTypeConverter(converter);
  FrozenRewritePatternSet patterns = getPatterns(converter);

  ConversionTarget target(*context);
  target.addLegalDialect<LLVM::LLVMDialect, NVVM::NVVMDialect>();
  target.addLegalOp<gpu::GPUModuleOp>();
  if (failed(failableParallelForEach(context, modules,
                                     [&](gpu::GPUModuleOp module) {
                                       return convert(module, target, patterns);
                                     })))
    signalPassFailure();
}
