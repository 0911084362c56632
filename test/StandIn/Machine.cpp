//===- Machine.cpp - The state of the stand-in for CUDA -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <thread>

namespace mlir::hlogpu::stand_in {
namespace {

thread_local std::optional<int> currentGpu;
/// The index of the thread's current call in the history.
thread_local size_t currentCall = 0;

template <typename T>
void readVariable(const char *name, T &value) {
  if (const char *text = std::getenv(name))
    value = std::strtoull(text, nullptr, 10);
}

void readVariable(const char *name, std::string &value) {
  if (const char *text = std::getenv(name))
    value = text;
}

/// Takes the settings from the environment, and judges the process at its end.
struct Process {
  Process() {
    readVariable("STAND_IN_GPUS", machine.settings.numGpus);
    readVariable("STAND_IN_CAPABILITY", machine.settings.capability);
    readVariable("STAND_IN_DRIVER", machine.settings.driverVersion);
    readVariable("STAND_IN_MEMORY", machine.settings.memoryBytes);
    readVariable("STAND_IN_FAIL", machine.settings.failingCall);
    readVariable("STAND_IN_TRACE", machine.settings.trace);
    readVariable("STAND_IN_REFUSES_CAPTURES", machine.settings.refusesCaptures);
    readVariable("STAND_IN_LARGE_ARGUMENTS",
                 machine.settings.takesLargeArguments);
    readVariable("STAND_IN_FAST", machine.settings.fastCall);
    readVariable("STAND_IN_WRONG", machine.settings.wrongCall);
    readVariable("STAND_IN_NO_PLANS", machine.settings.hasNoPlans);
    readVariable("STAND_IN_FAULT", machine.settings.faultingKernel);
    readVariable("STAND_IN_CRASH", machine.settings.crashingKernel);
  }

  ~Process() {
    std::vector<std::string> complaints = getHistory().complaints;
    for (const std::string &complaint : complaints)
      std::fprintf(stderr, "stand-in: %s\n", complaint.c_str());
    if (!complaints.empty())
      std::_Exit(70);
  }

  Machine machine;
};

int call(const char *name, int failure, bool isCleanup,
         const std::function<void()> &body) {
  Machine &machine = Machine::get();
  History &history = machine.history;
  std::lock_guard lock(machine.mutex);
  currentCall = history.calls.size();
  history.calls.emplace_back(name);
  int status = machine.hasFaulted ? failure : 0;
  if (history.calls.size() == machine.settings.failingCall) {
    history.failedCall = name;
    history.failedInCleanup = isCleanup;
    status = failure;
  }
  try {
    if (status == 0 || isCleanup)
      body();
  } catch (const Refusal &refusal) {
    status = refusal.code;
  } catch (const std::logic_error &violation) {
    history.complaints.push_back(std::string(name) + ": " + violation.what());
    status = failure;
  }
  if (machine.settings.trace)
    std::fprintf(stderr, "%s\n", history.calls[currentCall].c_str());
  return status;
}

} // namespace

Machine &Machine::get() {
  static Process process;
  return process.machine;
}

int Machine::getCurrentGpu() const {
  require(currentGpu && retains.contains(*currentGpu),
          "the thread has no live context");
  return *currentGpu;
}

std::optional<int> Machine::findCurrentGpu() const { return currentGpu; }

void Machine::setCurrentGpu(std::optional<int> gpu) { currentGpu = gpu; }

void Machine::requireRange(const Range &range, int gpu) const {
  if (range.size == 0)
    return;
  auto next = allocations.upper_bound(range.address);
  require(next != allocations.begin(), "the address is not allocated");
  const auto &[start, allocation] = *--next;
  require(range.address - start + range.size <= allocation.size,
          "the range leaves its allocation");
  require(allocation.gpu == gpu, "the memory is on another GPU");
}

void Range::spoil() const { std::fill_n(data<uint8_t>(), size, 0xff); }

void requireApart(const std::vector<Range> &written,
                  const std::vector<Range> &read) {
  for (const Range &range : written)
    for (const std::vector<Range> *others : {&written, &read})
      for (const Range &other : *others)
        require(&other == &range || !range.overlaps(other),
                "an array that the call writes overlaps another");
}

int getMaxSharedBytes() {
  std::map<int, int> kibibytes = {{75, 64},   {80, 163},  {87, 163}, {90, 227},
                                  {100, 227}, {103, 227}, {110, 227}};
  auto found = kibibytes.find(Machine::get().settings.capability);
  return (found == kibibytes.end() ? 99 : found->second) << 10;
}

void require(bool holds, const std::string &rule) {
  if (!holds)
    throw std::logic_error(rule);
}

int enter(const char *name, int failure, const std::function<void()> &body) {
  return call(name, failure, /*isCleanup=*/false, body);
}

int enterCleanup(const char *name, int failure,
                 const std::function<void()> &body) {
  return call(name, failure, /*isCleanup=*/true, body);
}

void note(const std::string &details) {
  Machine::get().history.calls[currentCall] += " " + details;
}

bool isCurrentCall(const std::string &part) {
  const std::string &call = Machine::get().history.calls[currentCall];
  return !part.empty() && call.find(part) != std::string::npos;
}

Handle adopt(std::shared_ptr<Object> object, bool needsContext) {
  Machine &machine = Machine::get();
  if (needsContext)
    object->gpu = machine.getCurrentGpu();
  object->origin = machine.history.calls[currentCall];
  // Handles are never used again, so a stale one is always caught.
  auto *handle = reinterpret_cast<Handle>(++machine.lastHandle);
  machine.objects[handle] = std::move(object);
  return handle;
}

std::shared_ptr<Object> lookUp(Handle handle) {
  Machine &machine = Machine::get();
  auto found = machine.objects.find(handle);
  require(found != machine.objects.end(), "the handle is not live");
  // Who cannot switch contexts can only try to clean up from the wrong one.
  if (found->second->gpu && machine.history.failedCall != "cuCtxSetCurrent")
    require(found->second->gpu == machine.getCurrentGpu(),
            "the handle is of another context");
  return found->second;
}

void Stream::enqueue(Operation operation) {
  for (const Range &range : operation.ranges)
    Machine::get().requireRange(range, *gpu);
  if (isCurrentCall(Machine::get().settings.fastCall))
    operation.microseconds /= 2;
  if (capture)
    return capture->push_back(std::move(operation));
  microseconds += operation.microseconds;
  queue.push_back(std::move(operation));
}

void Stream::enqueue(std::vector<Range> ranges, std::function<void()> work,
                     NodeType type) {
  auto run = [work = std::move(work)] {
    work();
    return true;
  };
  enqueue({std::move(ranges), std::move(run), type});
}

bool Stream::advance(uint64_t count) {
  for (; numRun < count && queue.front().tryRun(); ++numRun)
    queue.pop_front();
  return numRun >= count;
}

void Stream::finish() {
  requireNoCapture();
  drain();
}

void Stream::drain(uint64_t count) {
  auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!advance(std::min(count, getNumQueued()))) {
    require(std::chrono::steady_clock::now() < deadline, "the stream hangs");
    Machine::get().mutex.unlock();
    std::this_thread::yield();
    Machine::get().mutex.lock();
  }
}

void Stream::requireNoCapture() const {
  require(!capture, "the stream is being captured");
}

void reset(const Settings &settings) {
  Machine &machine = Machine::get();
  std::lock_guard lock(machine.mutex);
  machine.settings = settings;
  machine.history = {};
  machine.isInitialized = machine.hasSkippedKernel = machine.hasFaulted = false;
  machine.retains.clear();
  machine.allocations.clear();
  machine.objects.clear();
}

History getHistory() {
  Machine &machine = Machine::get();
  std::lock_guard lock(machine.mutex);
  History history = machine.history;
  for (const auto &[handle, object] : machine.objects)
    history.complaints.push_back("leaked the result of " + object->origin);
  if (!machine.allocations.empty())
    history.complaints.emplace_back("leaked device memory");
  if (!machine.retains.empty())
    history.complaints.emplace_back("leaked a context");
  return history;
}

void defineKernel(const std::string &name, size_t argumentBytes,
                  std::function<void(std::span<const std::byte>)> body) {
  Machine &machine = Machine::get();
  std::lock_guard lock(machine.mutex);
  machine.definedKernels[name] = {argumentBytes, 1024, std::move(body)};
}

void enqueueOnStream(void *stream, std::function<void()> work) {
  std::lock_guard lock(Machine::get().mutex);
  get<Stream>(stream).enqueue({}, std::move(work));
}

} // namespace mlir::hlogpu::stand_in
