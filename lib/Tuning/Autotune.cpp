//===- Autotune.cpp - Choices from measurements ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Benchmark.h"
#include "Choices.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Tiling.h"
#include "HloGpu/Target/Report.h"
#include "HloGpu/Target/RuntimeTypes.h"
#include "HloGpu/Tuning/Passes.h"
#include "Trial.h"
#include "TuningFile.h"
#include "mlir/IR/Remarks.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_AUTOTUNEPASS
#include "HloGpu/Tuning/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

/// Another choice wins only below this share of the present one's time, so that
/// noise changes little.
static constexpr double kClearGain = 0.97;
static constexpr unsigned kMaxCandidates = 1000;

namespace {

struct Step {
  Operation *op;
  std::string key;
};

struct AutotunePass : hlogpu::impl::AutotunePassBase<AutotunePass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(run()))
      signalPassFailure();
  }

  LogicalResult run();
  FailureOr<SmallVector<Step>> findSteps(const TrialSettings &settings);
  LogicalResult measureMissing(ArrayRef<Step> steps,
                               const TrialSettings &settings,
                               TuningFile &winners);
  LogicalResult measureStep(const Step &step, const TrialSettings &settings,
                            runtime::Benchmark &benchmark, TuningFile &winners);
  void apply(const Step &step, const Chip &target, const TuningFile &winners);
};

} // namespace

static remark::RemarkOpts getRemarkOptions(StringRef name) {
  return remark::RemarkOpts::name(name).category("hlogpu-autotune");
}

/// Returns how far the results of two choices may differ.
static runtime::Tolerance getTolerance(Operation *step, bool fastMath) {
  auto fusion = dyn_cast<FusionOp>(step);
  // Some of a library's algorithms use TF32 where it is allowed, and some not.
  if (!fusion)
    return runtime::Tolerance::CloseAfterTf32;
  bool keepsOrder =
      llvm::is_contained({KernelFamily::Loop, KernelFamily::Transpose},
                         fusion.getTilingAttr().getFamily());
  return keepsOrder && !fastMath ? runtime::Tolerance::Exact
                                 : runtime::Tolerance::Close;
}

/// Returns what a tuning file says about a winner.
static std::string describe(Operation *step, double seconds,
                            double untunedSeconds, StringRef gpu) {
  return llvm::formatv("{0} of {1}: {2:f1} us instead of {3:f1} us on {4}",
                       step->getName().stripDialect(),
                       getRuntimeType(getTensorType(step->getResult(0))).str(),
                       seconds * 1e6, untunedSeconds * 1e6, gpu);
}

FailureOr<SmallVector<Step>>
AutotunePass::findSteps(const TrialSettings &settings) {
  SmallVector<Step> steps;
  for (Block *block : getStepBlocks(getOperation())) {
    for (Operation &op : *block) {
      if (!getChoice(&op) && !isa<PackOp>(op))
        continue;
      if (auto fusion = dyn_cast<FusionOp>(op)) {
        if (hasNoElements(fusion))
          continue;
        if (failed(getKernelShape(fusion)))
          return failure();
      }
      if (StringRef why = findWhyUntuned(&op); !why.empty())
        remark::missed(op.getLoc(), getRemarkOptions("Tuning"))
            << remark::reason("{0}", why);
      else
        steps.push_back({&op, getStepKey(&op, settings)});
    }
  }
  return steps;
}

LogicalResult AutotunePass::measureStep(const Step &step,
                                        const TrialSettings &settings,
                                        runtime::Benchmark &benchmark,
                                        TuningFile &winners) {
  Location loc = step.op->getLoc();
  auto reject = [&](Attribute choice, StringRef why) {
    remark::missed(loc, getRemarkOptions("Candidate"))
        << remark::reason("{0}: {1}", printChoice(choice), why);
  };
  SmallVector<Attribute> tried =
      findCandidates(step.op, settings.chip, candidates);
  auto trials = compileTrials(step.op, tried, settings);
  if (!trials.front().ok())
    return emitError(loc, "cannot tune: ") << trials.front().status().message();

  SmallVector<Attribute> choices;
  std::vector<runtime::Executable> executables;
  uint64_t untunedSpills = Report::count(*trials.front()).spillBytes;
  for (auto [choice, trial] : llvm::zip_equal(tried, trials)) {
    if (!trial.ok()) {
      reject(choice, trial.status().message());
    } else if (Report::count(*trial).spillBytes > untunedSpills) {
      reject(choice, "it spills");
    } else {
      choices.push_back(choice);
      executables.push_back(std::move(*trial));
    }
  }

  runtime::Result<std::vector<runtime::Measurement>> measurements =
      benchmark.measure(executables, getTolerance(step.op, settings.fastMath));
  if (!measurements.ok())
    return emitError(loc, "tuning has failed: ")
           << measurements.status().message();
  const runtime::Measurement &untuned = measurements->front();
  if (!untuned.fault.ok()) {
    emitWarning(loc, "this step stays untuned: ") << untuned.fault.message();
    return success();
  }
  for (auto [choice, measurement] : llvm::zip_equal(choices, *measurements)) {
    if (measurement.isWrong)
      emitWarning(loc, "tuning rejects ")
          << printChoice(choice) << ": " << measurement.fault.message();
    else if (!measurement.fault.ok())
      reject(choice, measurement.fault.message());
    else
      remark::analysis(loc, getRemarkOptions("Candidate")) << remark::add(
          "{0}: {1:f1} us", printChoice(choice), measurement.seconds * 1e6);
  }

  auto best = std::ranges::min_element(*measurements, {},
                                       &runtime::Measurement::seconds);
  if (best->seconds >= kClearGain * untuned.seconds)
    best = measurements->begin();
  winners.entries[step.key] = {choices[best - measurements->begin()],
                               describe(step.op, best->seconds, untuned.seconds,
                                        benchmark.getGpuName())};
  ++numMeasured;
  return success();
}

LogicalResult AutotunePass::measureMissing(ArrayRef<Step> steps,
                                           const TrialSettings &settings,
                                           TuningFile &winners) {
  llvm::StringSet<> seen;
  SmallVector<Step> missing;
  for (const Step &step : steps)
    if (!winners.entries.contains(step.key) && seen.insert(step.key).second)
      missing.push_back(step);
  // A file that is complete needs no GPU, and may be read-only.
  if (missing.empty())
    return winners.entries.empty() ? winners.write() : success();

  runtime::Benchmark benchmark;
  if (runtime::Status status = benchmark.open(settings.chip.name); !status.ok())
    return emitError(UnknownLoc::get(&getContext()), "cannot tune: ")
           << status.message();
  for (size_t index = 0; index < missing.size(); ++index) {
    LogicalResult result = failure();
    getContext().executeAction<TuneStepAction>(
        [&] {
          result = measureStep(missing[index], settings, benchmark, winners);
        },
        {missing[index].op}, index, missing.size());
    // Each winner is kept at once, so that an interrupted run can resume.
    if (failed(result) || failed(winners.write()))
      return failure();
  }
  return success();
}

void AutotunePass::apply(const Step &step, const Chip &target,
                         const TuningFile &winners) {
  Location loc = step.op->getLoc();
  auto found = winners.entries.find(step.key);
  if (found == winners.entries.end()) {
    remark::missed(loc, getRemarkOptions("Tuning"))
        << remark::reason("the tuning file lacks this step");
    ++numMissing;
    return;
  }
  Attribute choice = found->second.choice;
  if (choice == getChoice(step.op))
    return;
  if (std::string fault = findChoiceFault(step.op, choice, target);
      !fault.empty()) {
    emitWarning(loc, "the tuning file's ")
        << printChoice(choice) << " is passed over: " << fault;
    return;
  }
  setChoice(step.op, choice);
  remark::passed(loc, getRemarkOptions("Tuning"))
      << remark::add("{0}", printChoice(choice));
  ++numChanged;
}

LogicalResult AutotunePass::run() {
  Location nowhere = UnknownLoc::get(&getContext());
  if (file.empty() || file == "-")
    return emitError(nowhere, "tuning needs the name of a tuning file");
  if (candidates < 1 || candidates > kMaxCandidates)
    return emitError(nowhere, "candidates must be from 1 to ")
           << kMaxCandidates;
  FailureOr<Chip> target = Chip::resolve(getOperation(), chip);
  if (failed(target))
    return failure();
  TrialSettings settings{*target, fastMath, toolkit};
  TuningFile winners(file, target->name, &getContext());
  if (failed(winners.read(/*mayBeNew=*/measure)))
    return failure();
  FailureOr<SmallVector<Step>> steps = findSteps(settings);
  if (failed(steps) ||
      (measure && failed(measureMissing(*steps, settings, winners))))
    return failure();
  for (const Step &step : *steps)
    apply(step, *target, winners);
  return success();
}
