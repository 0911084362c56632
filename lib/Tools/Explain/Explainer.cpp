//===- Explainer.cpp - Follows a compile, to explain it -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A remark names its ops by their locations, and passes copy those freely: each
// inlined call of a function has the same. So before fusion starts, every op
// gets a location of its own, which prints as the one that it had.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Tools/Explainer.h"

#include "HloGpu/Dialect/Program.h"
#include "mlir/IR/Remarks.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

#include <mutex>

using namespace mlir;
using namespace mlir::hlogpu;

static constexpr StringLiteral kVerticalPass = "hlogpu-vertical-fusion",
                               kHorizontalPass = "hlogpu-horizontal-fusion",
                               kConversionPass = "convert-hlogpu-to-gpu";

namespace {

class Collector : public remark::detail::MLIRRemarkStreamerBase {
public:
  explicit Collector(std::vector<Decision> &decisions) : decisions(decisions) {}

  void streamOptimizationRemark(const remark::detail::Remark &remark) override {
    // That ops were fused is plain from the steps.
    if (remark.getRemarkName() == "Fused")
      return;
    Decision decision{.pass = remark.getCategoryName().str(),
                      .isMissed =
                          remark.getRemarkType() == llvm::remarks::Type::Missed,
                      .loc = remark.getLocation()};
    for (const remark::detail::Remark::Arg &argument : remark.getArgs()) {
      if (auto loc = dyn_cast_if_present<LocationAttr>(argument.getAttribute()))
        decision.neighbour = loc;
      else
        decision.text += argument.val;
    }
    std::lock_guard lock(mutex);
    decisions.push_back(std::move(decision));
  }

private:
  std::vector<Decision> &decisions;
  std::mutex mutex;
};

class Watcher : public PassInstrumentation {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Watcher)

  explicit Watcher(OwningOpRef<ModuleOp> &planned) : planned(planned) {}

  void runBeforePass(Pass *pass, Operation *module) override {
    if (pass->getArgument() == kConversionPass)
      planned = cast<ModuleOp>(module).clone();
    if (pass->getArgument() != kVerticalPass)
      return;
    module->walk([&](Operation *op) {
      op->setLoc(OpaqueLoc::get(++count, TypeID::get<Watcher>(), op->getLoc()));
    });
  }

private:
  OwningOpRef<ModuleOp> &planned;
  uintptr_t count = 0;
};

/// Gives each step the decisions that still hold for it. A later pass may have
/// joined what an earlier one left apart.
class NoteWriter {
public:
  explicit NoteWriter(MutableArrayRef<Explanation::Step> steps);

  void add(const Decision &decision);

private:
  using StepsByLoc = DenseMap<Attribute, llvm::SmallSetVector<unsigned, 1>>;

  ArrayRef<unsigned> findSteps(LocationAttr loc) const;
  bool areNeighbours(unsigned earlier, unsigned later) const;
  void note(unsigned step, const Decision &decision,
            std::optional<unsigned> other = {});

  MutableArrayRef<Explanation::Step> steps;
  /// The steps that store the value of an op, that compute it, and that read it
  /// from memory into a kernel.
  StepsByLoc storing, computing, reading;
};

} // namespace

NoteWriter::NoteWriter(MutableArrayRef<Explanation::Step> steps)
    : steps(steps) {
  for (auto [index, step] : llvm::enumerate(steps)) {
    for (Value result : step.op->getResults())
      storing[getInnermostValue(result).getLoc()].insert(index);
    for (Operation *op : step.ops) {
      computing[op->getLoc()].insert(index);
      if (auto own = dyn_cast<OpaqueLoc>(op->getLoc()))
        computing[own.getFallbackLocation()].insert(index);
    }
    if (isa<FusionOp, PackOp>(step.op))
      for (const Explanation::Input &input : step.inputs)
        reading[getInnermostValue(input.value).getLoc()].insert(index);
  }
}

ArrayRef<unsigned> NoteWriter::findSteps(LocationAttr loc) const {
  for (const StepsByLoc *map : {&storing, &computing})
    if (auto found = map->find(loc); found != map->end())
      return found->second.getArrayRef();
  return {};
}

/// Returns whether `later` reads what `earlier` writes or reads.
bool NoteWriter::areNeighbours(unsigned earlier, unsigned later) const {
  DenseSet<Value> read;
  for (const Explanation::Input &input : steps[earlier].inputs)
    read.insert(input.value);
  return llvm::any_of(steps[later].inputs, [&](const auto &input) {
    return input.writer == earlier || read.contains(input.value);
  });
}

void NoteWriter::note(unsigned step, const Decision &decision,
                      std::optional<unsigned> other) {
  Explanation::Note note{decision.pass, decision.text, decision.isMissed,
                         other};
  if (!llvm::is_contained(steps[step].notes, note))
    steps[step].notes.push_back(std::move(note));
}

void NoteWriter::add(const Decision &decision) {
  for (unsigned step : findSteps(decision.loc)) {
    if (decision.neighbour) {
      for (unsigned other : findSteps(decision.neighbour))
        if (auto [earlier, later] = std::minmax(step, other);
            earlier != later && areNeighbours(earlier, later))
          note(later, decision, earlier);
    } else if (decision.pass == kVerticalPass) {
      for (unsigned reader : reading.lookup(decision.loc))
        if (llvm::any_of(steps[reader].inputs, [&](const auto &input) {
              return input.writer == step;
            }))
          note(reader, decision, step);
    } else if (decision.pass != kHorizontalPass ||
               !isa<PackOp>(steps[step].op)) {
      note(step, decision);
    }
  }
}

Explainer::Explainer(ModuleOp module, const Chip &chip,
                     const llvm::SourceMgr *sourceMgr)
    : module(module), chip(chip), sourceMgr(sourceMgr) {
  // Only a streamer to a file can fail to start.
  (void)remark::enableOptimizationRemarks(
      *module.getContext(), std::make_unique<Collector>(decisions),
      std::make_unique<remark::RemarkEmittingPolicyAll>(),
      {.passed = ".*", .missed = ".*"});
}

Explainer::~Explainer() { module.getContext()->setRemarkEngine(nullptr); }

void Explainer::watch(PassManager &pm) {
  pm.addInstrumentation(std::make_unique<Watcher>(planned));
}

/// Returns the steps of `entry` that are one of `Ops`.
template <typename... Ops>
static SmallVector<Operation *> getSteps(func::FuncOp entry) {
  SmallVector<Operation *> found;
  for (Block *block : getStepBlocks(entry))
    for (Operation &op : *block)
      if (isa<Ops...>(op))
        found.push_back(&op);
  return found;
}

std::string Explainer::getPage(const Report &report) {
  func::FuncOp before = *getEntry(*planned), after = *getEntry(module);
  Explanation explanation = survey(before, chip);
  explanation.name = module.getName().value_or(after.getName());

  DenseMap<Operation *, LaunchOp> launches;
  for (auto [kernel, launch] : llvm::zip_equal(
           getSteps<FusionOp, PackOp>(before), getSteps<LaunchOp>(after)))
    launches[kernel] = cast<LaunchOp>(launch);
  for (Explanation::Step &step : explanation.steps)
    step.launch = launches.lookup(step.op);

  NoteWriter writer(explanation.steps);
  for (const Decision &decision : decisions)
    writer.add(decision);
  return renderPage(explanation, report, sourceMgr);
}
