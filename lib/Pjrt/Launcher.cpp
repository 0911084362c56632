//===- Launcher.cpp - Runs a program on its devices -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Launcher.h"

#include "Arguments.h"
#include "HloGpu/Runtime/Executor.h"

#include <algorithm>
#include <set>

namespace mlir::hlogpu::pjrt {

using runtime::LoadedProgram;

/// How many pieces of work may wait for a device before a call waits too.
constexpr size_t maxQueuedWork = 32;

DescribedProgram::DescribedProgram(Program program, Frontend &frontend)
    : Program(std::move(program)), frontend(frontend) {
  ProgramSizes::Bytes &bytes = sizes.device;
  for (const runtime::ArrayType &type : executable->parameters)
    bytes.arguments += parameterSizes.emplace_back(type.getByteSize());
  for (const auto &[type, holder] : executable->results) {
    const Shape &shape =
        *resultShapes.emplace_back(std::make_shared<Shape>(type));
    resultTypes.push_back(shape.type);
    resultRanks.push_back(shape.array.shape.size());
    std::ranges::copy(shape.array.shape, std::back_inserter(resultDimensions));
    bytes.results += shape.bytes;
    bytes.aliased += holder ? shape.bytes : 0;
  }
  std::set<const std::string *> counted;
  for (const runtime::Kernel &kernel : executable->kernels) {
    const std::string &code = kernel.cubin ? *kernel.cubin : kernel.ptx;
    if (counted.insert(&code).second)
      bytes.code += code.size();
  }
  for (const std::vector<std::byte> &constant : executable->constants)
    bytes.code += constant.size();
  bytes.temporaries = executable->arenaBytes + executable->workspaceBytes;
  sizes.peak = sizes.total =
      bytes.arguments + bytes.results - bytes.aliased + bytes.temporaries;

  size_t count = std::max(parameterSizes.size(), resultShapes.size());
  memoryKinds.assign(count, Memory::kind.data());
  memoryKindSizes.assign(count, Memory::kind.size());
}

Result<Properties> ProgramHandle::getCosts() {
  std::unique_lock lock(mutex);
  if (!costs) {
    // The front end may wait for a lock that another caller of this has.
    lock.unlock();
    HLOGPU_TRY_VALUE(found, program->frontend.analyze(*program));
    lock.lock();
    if (!costs)
      for (const auto &[name, cost] : costs.emplace(std::move(found)))
        properties.push_back({{sizeof(NamedValue)},
                              name,
                              NamedValue::Kind::Float,
                              {.number = cost}});
  }
  return Properties{properties.size(), properties.data()};
}

/// Only the work of its device uses `loaded`.
struct Launcher::Part {
  /// Does nothing once it has succeeded.
  Status load();
  Status run(Arguments &arguments);

  std::shared_ptr<const DescribedProgram> program;
  Device &device;
  /// Null if the device runs the program alone.
  std::shared_ptr<Team> team;
  runtime::Device &runner;
  std::unique_ptr<LoadedProgram> loaded;
};

Status Launcher::Part::load() {
  if (loaded)
    return {};
  auto attempt = [&] {
    return LoadedProgram::load(*program->executable, runner,
                               LoadedProgram::Scratch::Callers);
  };
  // Constants and the libraries need memory that the pool may have. A team has
  // no second attempt, since its devices load together.
  if (team && device.isGpu())
    device.pool->trim();
  auto result = attempt();
  if (!result.ok() && !team) {
    device.pool->trim();
    result = attempt();
  }
  HLOGPU_TRY(result.status());
  loaded = std::move(*result);
  return {};
}

Status Launcher::Part::run(Arguments &arguments) {
  HLOGPU_TRY(arguments.begin());
  auto issue = [&] {
    // On a GPU, a run that can be stopped is awaited.
    return loaded->run(
        arguments.parameters, arguments.results, arguments.scratch,
        device.isGpu() ? std::stop_token() : device.client.stop.get_token());
  };
  Status status = load();
  if (status.ok() && team && device.isGpu())
    status = static_cast<runtime::CudaDevice &>(runner).runOnStream(
        device.getCuda().getStream(), issue);
  else if (status.ok())
    status = issue();
  return status.within(program->executable->name);
}

namespace {

/// Work of several devices, which wait for each other.
class JointWork {
public:
  /// Does `work`. If that fails, it frees the others, and returns the earliest
  /// failure, which may have caused this one.
  Status attempt(Team &team, runtime::Device &member,
                 const Device::Work &work) {
    Status status = runtime::catchExceptions(work);
    if (status.ok())
      return status;
    std::call_once(failed, [&] { earliest = status; });
    team.isAbandoned = true;
    member.abandonCollectives();
    return earliest;
  }

private:
  std::once_flag failed;
  Status earliest;
};

} // namespace

Launcher::Launcher(Client &client, Program compiled)
    : client(client), program(std::make_shared<DescribedProgram>(
                          std::move(compiled), client.frontend)) {
  int partitions = program->devices.size() / program->replicas;
  for (uint32_t id : program->devices) {
    int rank = devices.size();
    logicalIds.push_back({rank / partitions, rank % partitions});
    devices.push_back(client.devices[id]);
  }
  (void)walkSteps(program->executable->steps, [&](const runtime::Step &step) {
    isQuick &= !std::holds_alternative<runtime::CustomCallStep>(step.action) &&
               !std::holds_alternative<runtime::LoopStep>(step.action) &&
               !std::holds_alternative<runtime::BranchStep>(step.action);
    return Status();
  });
}

Result<std::unique_ptr<Launcher>> Launcher::create(Client &client,
                                                   Program program) {
  size_t count = program.devices.size();
  uint32_t needed = program.executable->getNumDevices();
  if (count == 0 || program.replicas == 0 || count % program.replicas ||
      (needed != 1 && needed != count))
    return Status::error("the program is for ", needed, " devices, but ", count,
                         " are assigned to it");
  for (uint32_t id : program.devices) {
    if (id >= client.devices.size())
      return Status::error("the program is for device ", id, ", but there are ",
                           client.devices.size(), " devices");
    if (std::ranges::count(program.devices, id) > 1)
      return Status::error("the program has device ", id, " twice");
  }
  HLOGPU_TRY(client.checkCustomCalls(*program.executable));
  return std::unique_ptr<Launcher>(new Launcher(client, std::move(program)));
}

/// Frees what a device holds of a program, after the device's earlier work.
static void release(Device &device, std::shared_ptr<void> part) {
  if (part)
    device.submit([part = std::move(part)] { return Status(); },
                  std::make_shared<Event>());
}

Result<Launcher::Parts> Launcher::place(const std::vector<Device *> &targets) {
  std::shared_ptr<Team> team;
  if (program->executable->getNumDevices() > 1) {
    HLOGPU_TRY_VALUE(found, client.getTeam(devices));
    team = std::move(found);
  }
  Parts placed;
  std::lock_guard lock(mutex);
  for (Device *device : targets) {
    std::shared_ptr<Part> &part = parts[device];
    if (!part || part->team != team) {
      release(*device, std::move(part));
      part = std::make_shared<Part>(
          Part{program, *device, team,
               team ? *team->members[placed.size()] : device->getRuntime()});
    }
    placed.push_back(part);
  }
  return placed;
}

void Launcher::unload() {
  std::lock_guard lock(mutex);
  for (auto &[device, part] : std::exchange(parts, {}))
    release(*device, std::move(part));
}

void Launcher::erase() {
  deleted = true;
  unload();
}

Outcome Launcher::execute(ExecuteArgs &args) {
  const runtime::Executable &executable = *program->executable;
  std::vector<Device *> targets = devices;
  if (args.device && executable.getNumDevices() == 1)
    targets = {args.device};
  if (deleted)
    return Status::error("the executable has been deleted");
  if (args.numDevices != targets.size() ||
      args.numArguments != executable.parameters.size())
    return Status::error("expected ", executable.parameters.size(),
                         " arguments on ", targets.size(), " devices, but got ",
                         args.numArguments, " on ", args.numDevices);
  bool isJoint = executable.getNumDevices() > 1;
  if (isJoint && Device::getCurrent())
    return Status::error("a callback cannot run a program on several devices");
  for (Device *device : targets)
    device->waitUntilIssued(maxQueuedWork);
  HLOGPU_TRY_VALUE(placed, place(targets));

  std::vector<std::shared_ptr<Arguments>> arguments;
  auto getBuffers = [&](size_t rank) {
    return std::span(args.numArguments ? args.arguments[rank] : nullptr,
                     args.numArguments);
  };
  for (size_t rank = 0; rank < targets.size(); ++rank) {
    arguments.push_back(
        std::make_shared<Arguments>(executable, *targets[rank]));
    Outcome outcome = arguments[rank]->prepare(
        getBuffers(rank), program->parameterSizes, args.options->notDonated,
        program->resultShapes);
    if (outcome.status.ok())
      continue;
    for (size_t taken = 0; taken <= rank; ++taken)
      arguments[taken]->cancel(getBuffers(taken));
    return {outcome.status.within(executable.name), outcome.code};
  }

  auto joint = isJoint ? std::make_shared<JointWork>() : nullptr;
  auto submit = [&](size_t rank, auto action, std::shared_ptr<Event> done) {
    targets[rank]->submit(
        [joint, part = placed[rank], action = std::move(action)] {
          auto work = [&] { return action(*part); };
          return joint ? joint->attempt(*part->team, part->runner, work)
                       : work();
        },
        std::move(done), isQuick && !isJoint && targets[rank]->isGpu());
  };
  // No GPU may load, unload or allocate while only some have launched a
  // collective, since that can wait for the collective and hold up the others.
  bool isGuarded = isJoint && targets.front()->isGpu();
  auto waitForGpus = [&] {
    if (isGuarded)
      for (Device *device : client.devices)
        device->waitUntilIssued();
  };
  std::unique_lock<std::mutex> lock;
  if (isJoint)
    lock = client.holdCollectives();
  waitForGpus();
  if (isGuarded && !placed.front()->loaded) {
    for (size_t rank = 0; rank < targets.size(); ++rank)
      submit(
          rank, [](Part &part) { return part.load(); },
          std::make_shared<Event>());
    waitForGpus();
  }

  for (size_t rank = 0; rank < targets.size(); ++rank) {
    auto done = std::make_shared<Event>();
    for (size_t i = 0; i < program->resultShapes.size(); ++i)
      args.results[rank][i] =
          new Buffer(*targets[rank], program->resultShapes[i],
                     arguments[rank]->resultBlocks[i], done);
    if (args.done)
      args.done[rank] = new EventHandle{done};
    submit(
        rank, [own = arguments[rank]](Part &part) { return part.run(*own); },
        done);
    std::exchange(arguments[rank], nullptr)->commit();
  }
  waitForGpus();
  return {};
}

} // namespace mlir::hlogpu::pjrt
