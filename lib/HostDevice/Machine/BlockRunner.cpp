//===- BlockRunner.cpp - Runs the threads of blocks -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BlockRunner.h"

#include <algorithm>

using namespace mlir::hlogpu::runtime;
using namespace mlir::hlogpu::runtime::host;

/// What a thread's stack holds besides the kernel's frames: the hooks, and
/// libm.
static constexpr uint64_t kHookStackBytes = 128 << 10;

//===----------------------------------------------------------------------===//
// Scheduling
//===----------------------------------------------------------------------===//

Status BlockRunner::run(const Launch &next, uint32_t begin, uint32_t end) {
  launch = &next;
  failure = Status();
  HLOGPU_TRY(prepare());
  for (const auto &observer : launch->observers)
    observer->beginLaunch(reinterpret_cast<uint64_t>(shared.data()));

  for (block = begin; block < end; ++block) {
    for (const auto &observer : launch->observers)
      observer->beginBlock();
    HLOGPU_TRY(runBlock());
    uint64_t operations = 0;
    for (Lane &lane : lanes)
      operations += std::exchange(lane.thread.operations, 0);
    for (const auto &observer : launch->observers)
      observer->endBlock(operations);
  }
  return {};
}

Status BlockRunner::prepare() {
  const HostKernel &kernel = launch->kernel;
  if (kernel.stackBytes + kHookStackBytes > stackBytes) {
    stackBytes = 2 * (kernel.stackBytes + kHookStackBytes);
    pool.clear();
  }
  uint32_t count = kernel.synchronizes ? launch->step.threads : 1;
  while (pool.size() < count) {
    // All threads run the same code, so the first would show a wrong bound.
    HLOGPU_TRY_VALUE(fiber,
                     Fiber::create(stackBytes, /*guarded=*/pool.empty()));
    pool.emplace_back().fiber = std::move(fiber);
  }
  shared.resize(launch->getSharedBytes() / kSharedAlignment + 1);

  lanes = std::span(pool).first(count);
  for (uint32_t index = 0; index < count; ++index) {
    Lane &lane = lanes[index];
    lane.thread = {.index = index,
                   .lane = index % kWarpSize,
                   .threads = launch->step.threads,
                   .blocks = launch->step.blocks,
                   .shared = shared.front().bytes,
                   .runner = this};
    // Even a loop over the threads gets a fiber, so that a fault can leave it.
    lane.fiber->restart(kernel.synchronizes ? runThread : runAllThreads, &lane);
  }
  return {};
}

/// UBSan would look for a signature in front of the kernel, where the JIT may
/// have mapped nothing.
#ifdef __clang__
[[clang::no_sanitize("function")]]
#endif
static void callKernel(const Launch &launch, Thread &thread) {
  launch.kernel.entry(launch.arguments, &thread);
}

void BlockRunner::runThread(void *argument) {
  auto *lane = static_cast<Lane *>(argument);
  const Launch &launch = *lane->thread.runner->launch;
  while (true) {
    callKernel(launch, lane->thread);
    lane->state = State::Exited;
    lane->fiber->suspend();
  }
}

void BlockRunner::runAllThreads(void *argument) {
  auto *lane = static_cast<Lane *>(argument);
  Thread &thread = lane->thread;
  const Launch &launch = *thread.runner->launch;
  uint32_t calls = launch.kernel.runsBlock ? 1 : launch.step.threads;
  while (true) {
    for (uint32_t index = 0; index < calls; ++index) {
      thread.index = index;
      thread.lane = index % kWarpSize;
      callKernel(launch, thread);
    }
    lane->state = State::Exited;
    lane->fiber->suspend();
  }
}

Status BlockRunner::runBlock() {
  for (Lane &lane : lanes)
    lane.thread.block = block;

  while (true) {
    for (Lane &lane : lanes)
      lane.state = State::Ready;
    for (size_t first = 0; first < lanes.size(); first += kWarpSize) {
      size_t count = std::min<size_t>(kWarpSize, lanes.size() - first);
      HLOGPU_TRY(runWarp(lanes.subspan(first, count)));
    }

    auto waiting = std::ranges::find(lanes, State::AtBarrier, &Lane::state);
    if (waiting == lanes.end())
      return {};
    for (const Lane &lane : lanes) {
      if (lane.state == State::AtBarrier && lane.site == waiting->site)
        continue;
      return locate(
          waiting->thread.index,
          Status::error("divergent barrier: thread ", lane.thread.index,
                        lane.state == State::Exited ? " has exited"
                                                    : " waits at another one"));
    }
    for (const auto &observer : launch->observers)
      observer->passBlockBarrier();
  }
}

/// Runs the lanes until each has exited or waits at a block barrier.
Status BlockRunner::runWarp(std::span<Lane> warp) {
  while (true) {
    for (Lane &lane : warp) {
      if (lane.state != State::Ready)
        continue;
      running = &lane;
      lane.fiber->resume();
      if (!failure.ok())
        return failure;
    }

    // An operation that lacks a lane may get it once another has completed.
    Status stuck;
    bool advanced = false;
    for (const Lane &lane : warp) {
      if (lane.state != State::InWarpOperation)
        continue;
      Status status = completeWarpOperation(warp, lane);
      if (status.ok())
        advanced = true;
      else if (stuck.ok())
        stuck = locate(lane.thread.index, status);
    }
    if (!advanced)
      return stuck;
  }
}

Status BlockRunner::locate(uint32_t thread, const Status &fault) const {
  return Status::error("block ", block, ", thread ", thread, ": ",
                       fault.message());
}

//===----------------------------------------------------------------------===//
// Warp operations
//===----------------------------------------------------------------------===//

static bool isShuffle(WarpOperation operation) {
  return operation >= WarpOperation::ShuffleIndex &&
         operation <= WarpOperation::ShuffleButterfly;
}

/// Returns the lane that `lane` reads in a shuffle, or nothing if that is out
/// of range. The clamp holds a segment mask, and the last lane of a segment.
static std::optional<uint32_t>
getShuffleSource(uint32_t lane, const BlockRunner::WarpRequest &request) {
  int offset = request.offset % kWarpSize;
  int segmentMask = (request.clamp >> 8) % kWarpSize;
  int segment = lane & segmentMask;
  int limit = segment | (request.clamp % kWarpSize & ~segmentMask);

  int source = lane;
  switch (request.operation) {
  case WarpOperation::ShuffleUp:
    source -= offset;
    return source >= limit ? std::optional(source) : std::nullopt;
  case WarpOperation::ShuffleDown:
    source += offset;
    break;
  case WarpOperation::ShuffleButterfly:
    source ^= offset;
    break;
  default:
    source = segment | (offset & ~segmentMask);
  }
  return source <= limit ? std::optional(source) : std::nullopt;
}

/// `ballot` has the bits of those `members` whose predicate is true.
static uint32_t countVotes(WarpOperation operation, uint32_t ballot,
                           uint32_t members) {
  switch (operation) {
  case WarpOperation::All:
    return ballot == members;
  case WarpOperation::Any:
    return ballot != 0;
  case WarpOperation::Uniform:
    return ballot == 0 || ballot == members;
  default:
    return ballot;
  }
}

/// Releases the lanes of the operation in which `first` waits, or says why not.
Status BlockRunner::completeWarpOperation(std::span<Lane> warp,
                                          const Lane &first) {
  uint32_t mask = first.request.mask;
  WarpOperation operation = first.request.operation;
  auto isIn = [](uint32_t set, uint32_t lane) { return set >> lane & 1; };
  if (!isIn(mask, first.thread.lane))
    return Status::error("a warp operation's mask lacks the thread's own lane");

  uint32_t members = 0, ballot = 0;
  for (const Lane &lane : warp) {
    if (!isIn(mask, lane.thread.lane) || lane.state == State::Exited)
      continue;
    if (lane.state != State::InWarpOperation || lane.site != first.site ||
        lane.request.mask != mask)
      return Status::error("divergent warp operation: thread ",
                           lane.thread.index, " waits elsewhere");
    members |= 1u << lane.thread.lane;
    ballot |= uint32_t(lane.request.value != 0) << lane.thread.lane;
  }

  for (Lane &lane : warp) {
    if (!isIn(members, lane.thread.lane))
      continue;
    if (!isShuffle(operation)) {
      lane.reply = countVotes(operation, ballot, members);
      continue;
    }
    std::optional<uint32_t> source =
        getShuffleSource(lane.thread.lane, lane.request);
    if (source && !isIn(members, *source))
      return Status::error("divergent shuffle: lane ", lane.thread.lane,
                           " reads lane ", *source, ", which takes no part");
    lane.reply = source ? uint64_t(1) << 32 | warp[*source].request.value
                        : lane.request.value;
  }

  for (Lane &lane : warp)
    if (isIn(members, lane.thread.lane))
      lane.state = State::Ready;
  if (operation == WarpOperation::Barrier)
    for (const auto &observer : launch->observers)
      observer->passWarpBarrier(first.thread.index / kWarpSize);
  return {};
}

//===----------------------------------------------------------------------===//
// Hooks
//===----------------------------------------------------------------------===//

void BlockRunner::waitAtBarrier(uint32_t site) {
  running->state = State::AtBarrier;
  running->site = site;
  running->fiber->suspend();
}

uint64_t BlockRunner::waitForWarp(uint32_t site, const WarpRequest &request) {
  Lane &lane = *running;
  lane.state = State::InWarpOperation;
  lane.site = site;
  lane.request = request;
  lane.fiber->suspend();
  return lane.reply;
}

/// The fiber is never resumed, so its stack must own nothing at this point.
void BlockRunner::stopIfFailed() {
  if (!failure.ok())
    running->fiber->suspend();
}

void BlockRunner::observe(const Access &access) {
  if (running->fiber->isOnStack(access.address))
    return;
  for (const auto &observer : launch->observers) {
    if (Status status = observer->observe(access); !status.ok())
      failure = locate(access.thread, status);
    stopIfFailed();
  }
}

void BlockRunner::checkObjectAccess(uint32_t site, uint64_t offset,
                                    uint64_t size, uint64_t objectSize) {
  uint32_t thread = running->thread.index;
  uint32_t alignment = launch->kernel.sites[site].alignment;
  bool inBounds = offset <= objectSize && size <= objectSize - offset;
  if (!inBounds || offset % alignment != 0)
    failure =
        locate(thread, Status::error(inBounds ? "misaligned" : "out-of-bounds",
                                     " access of ", size, " bytes at offset ",
                                     int64_t(offset), " of a private array of ",
                                     objectSize, " bytes"));
  stopIfFailed();
}

void hooks::blockBarrier(Thread *thread, uint32_t site) {
  thread->runner->waitAtBarrier(site);
}

uint64_t hooks::warpOperation(Thread *thread, uint32_t site, uint32_t operation,
                              uint32_t mask, uint32_t value, uint32_t offset,
                              uint32_t clamp) {
  return thread->runner->waitForWarp(
      site, {WarpOperation(operation), mask, value, offset, clamp});
}

void hooks::access(Thread *thread, uint32_t site, uint64_t address,
                   uint64_t size, uint64_t base) {
  if (size != 0)
    thread->runner->observe({thread->index, site, address, size, base});
}

void hooks::accessObject(Thread *thread, uint32_t site, uint64_t offset,
                         uint64_t size, uint64_t objectSize) {
  thread->runner->checkObjectAccess(site, offset, size, objectSize);
}
