//===- CostModel.cpp - The time of the steps of a program -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/CostModel.h"

#include "HloGpu/Dialect/Collectives.h"
#include "HloGpu/Dialect/Program.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// The share of the peak arithmetic rate that a library reaches.
static constexpr double kLibraryEfficiency = 0.7;
/// What a collective costs before any byte moves, in launches.
static constexpr double kCollectiveLaunches = 5;

static double getBytes(ValueRange values) {
  double bytes = 0;
  for (Value value : values)
    bytes += getByteSize(value);
  return bytes;
}

PackCost::PackCost(const KernelCost &member, const Chip &chip)
    : longestSeconds(member.seconds - chip.launchSeconds),
      busySeconds(member.busySeconds),
      secondsPerRegister(member.busySeconds / member.registerBudget),
      registers(member.registers) {}

PackCost &PackCost::operator+=(const PackCost &other) {
  longestSeconds = std::max(longestSeconds, other.longestSeconds);
  busySeconds += other.busySeconds;
  secondsPerRegister += other.secondsPerRegister;
  registers = std::max(registers, other.registers);
  return *this;
}

double PackCost::getSeconds() const {
  return std::max(
      {longestSeconds, busySeconds, secondsPerRegister * registers});
}

namespace {

class StepModel {
public:
  StepModel(MLIRContext *context, const Chip &chip)
      : space(context), chip(chip) {}

  double getSeconds(Operation *op);

private:
  double getSeconds(Region &region);
  double getStreamingSeconds(Operation *op) const;
  double getMatmulSeconds(MatmulOp matmul) const;
  double getCollectiveSeconds(CollectiveOpInterface collective) const;
  double getKernelSeconds(Operation *op);
  double getPackSeconds(PackOp pack);

  PositionSpace space;
  const Chip &chip;
};

} // namespace

/// Returns the time of a step that reads and writes each of its arrays once.
double StepModel::getStreamingSeconds(Operation *op) const {
  return chip.launchSeconds +
         (getBytes(op->getOperands()) + getBytes(op->getResults())) /
             chip.bytesPerSecond;
}

double StepModel::getMatmulSeconds(MatmulOp matmul) const {
  double flops = 2;
  for (int64_t size : matmul.getSizes())
    flops *= size;
  Type type = getElementType(matmul.getLhs());
  int64_t width = getByteWidth(type);
  bool usesTensorCores =
      width <= 2 || (type.isF32() && chip.capability >= 80 &&
                     matmul.getPrecision() != Precision::Highest);
  // The tensor cores' rate is for two bytes, and an FMA is two operations.
  double rate = usesTensorCores ? chip.tensorFlopsPerSecond * 2 / width
                                : 2 * chip.operationsPerSecond * 4 / width;
  return std::max(getStreamingSeconds(matmul),
                  chip.launchSeconds + flops / (rate * kLibraryEfficiency));
}

double StepModel::getCollectiveSeconds(CollectiveOpInterface collective) const {
  double devices = getGroupSize(collective).value_or(getNumIds(collective));
  double bytes = std::max(getBytes(collective->getOperands()),
                          getBytes(collective->getResults()));
  // In a ring, a device sends all parts but its own; an all-reduce does twice.
  if (!isa<CollectivePermuteOp>(collective))
    bytes *= (devices - 1) / devices;
  if (isa<AllReduceOp>(collective))
    bytes *= 2;
  return kCollectiveLaunches * chip.launchSeconds +
         bytes / chip.linkBytesPerSecond;
}

double StepModel::getKernelSeconds(Operation *op) {
  FailureOr<KernelCost> cost = getKernelCost(space, op, chip);
  return succeeded(cost) ? cost->seconds : getStreamingSeconds(op);
}

double StepModel::getPackSeconds(PackOp pack) {
  PackCost total;
  for (FusionOp member : pack.getBody().getOps<FusionOp>()) {
    FailureOr<KernelCost> cost = getKernelCost(space, member, chip);
    if (failed(cost))
      return getStreamingSeconds(pack);
    total += PackCost(*cost, chip);
  }
  return chip.launchSeconds + total.getSeconds();
}

double StepModel::getSeconds(Region &region) {
  double seconds = 0;
  for (Operation &op : region.getOps())
    seconds += getSeconds(&op);
  return seconds;
}

double StepModel::getSeconds(Operation *op) {
  return llvm::TypeSwitch<Operation *, double>(op)
      .Case(
          [&](func::FuncOp function) { return getSeconds(function.getBody()); })
      .Case([&](PackOp pack) { return getPackSeconds(pack); })
      .Case([&](WhileOp loop) {
        if (std::optional<int64_t> trips = loop.getTripCount())
          return *trips * getSeconds(loop.getBody());
        return getSeconds(loop.getCondition()) + getSeconds(loop.getBody());
      })
      .Case([&](ConditionalOp conditional) {
        double slowest = 0;
        for (Region &branch : conditional.getBranches())
          slowest = std::max(slowest, getSeconds(branch));
        return slowest;
      })
      .Case([&](MatmulOp matmul) { return getMatmulSeconds(matmul); })
      .Case([&](CollectiveOpInterface collective) {
        return getCollectiveSeconds(collective);
      })
      .Case<ConstantOp, UninitializedOp, ReshapeOp, AfterOp,
            OptimizationBarrierOp, DoneOp, ReturnOp, func::ReturnOp>(
          [](auto) { return 0; })
      .Case<FusionOp, IndexedOpInterface, ScatterOp, SortOp, ScanOp>(
          [&](auto) { return getKernelSeconds(op); })
      .Default([&](Operation *) {
        bool isOurs = isa_and_present<HloGpuDialect>(op->getDialect());
        return isOurs ? getStreamingSeconds(op) : 0;
      });
}

double hlogpu::getModelledSeconds(Operation *op, const Chip &chip) {
  return StepModel(op->getContext(), chip).getSeconds(op);
}
