//===- Collectives.cpp - Collectives through NCCL -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Collectives.h"

#include <algorithm>
#include <numeric>
#include <thread>

namespace mlir::hlogpu::runtime::cuda {
namespace {

using Kind = CollectiveStep::Kind;
using Reduction = CollectiveStep::Reduction;

bool isReducing(const CollectiveStep &step) {
  return step.kind == Kind::AllReduce || step.kind == Kind::ReduceScatter;
}

/// How NCCL computes a reduction.
struct NcclReduction {
  int type;
  int op;
};

Result<NcclReduction> getNcclReduction(ElementType type, Reduction reduction) {
  bool isOrdering = reduction == Reduction::Min || reduction == Reduction::Max;
  if (type == ElementType::Pred) {
    bool isOr = reduction == Reduction::Sum || reduction == Reduction::Max;
    return NcclReduction{Nccl::u8, isOr ? Nccl::max : Nccl::min};
  }
  if (isComplex(type) && reduction != Reduction::Sum)
    return Status::error("NCCL reduces ", getName(type), " only by sums");

  struct Row {
    ElementType ours;
    int theirs;
    bool isFloat = false;
  };
  constexpr Row types[] = {{ElementType::S8, Nccl::s8},
                           {ElementType::U8, Nccl::u8},
                           {ElementType::S32, Nccl::s32},
                           {ElementType::U32, Nccl::u32},
                           {ElementType::S64, Nccl::s64},
                           {ElementType::U64, Nccl::u64},
                           {ElementType::F16, Nccl::f16, true},
                           {ElementType::BF16, Nccl::bf16, true},
                           {ElementType::F32, Nccl::f32, true},
                           {ElementType::F64, Nccl::f64, true}};
  constexpr int ops[] = {Nccl::sum, Nccl::product, Nccl::min, Nccl::max};
  const Row *row = std::ranges::find(types, getPartType(type), &Row::ours);
  if (row == std::end(types))
    return Status::error("NCCL cannot reduce ", getName(type));
  if (row->isFloat && isOrdering)
    return Status::error("NCCL's minimum and maximum of ", getName(type),
                         " would lose NaNs");
  return NcclReduction{row->theirs, ops[static_cast<int>(reduction)]};
}

/// Asks NCCL for one transfer. What is only moved goes as bytes, so that every
/// type can go.
Status issueTransfer(const Nccl &nccl, const CollectiveStep &step,
                     const CollectiveStep::Transfer &transfer,
                     const Bindings &bindings, int groupSize,
                     Handle communicator, Handle stream) {
  DeviceAddress source = bindings.resolve(transfer.source);
  DeviceAddress target = bindings.resolve(transfer.target);
  if (isReducing(step)) {
    HLOGPU_TRY_VALUE(how, getNcclReduction(transfer.type, step.reduction));
    const Nccl::Reduce &reduce =
        step.kind == Kind::AllReduce ? nccl.allReduce : nccl.reduceScatter;
    size_t width = getByteWidth(getPartType(transfer.type));
    return reduce(toPointer(source), toPointer(target),
                  transfer.target.size / width, how.type, how.op, communicator,
                  stream);
  }
  if (step.kind == Kind::AllGather)
    return nccl.allGather(toPointer(source), toPointer(target),
                          transfer.source.size, Nccl::u8, communicator, stream);
  size_t part = transfer.source.size / groupSize;
  for (int peer = 0; peer < groupSize; ++peer) {
    HLOGPU_TRY(nccl.send(toPointer(source + peer * part), part, Nccl::u8, peer,
                         communicator, stream));
    HLOGPU_TRY(nccl.receive(toPointer(target + peer * part), part, Nccl::u8,
                            peer, communicator, stream));
  }
  return {};
}

/// Calls `visit` on each transfer that is not empty.
template <typename Visitor>
Status forEachTransfer(const CollectiveStep &step, Visitor visit) {
  for (const CollectiveStep::Transfer &transfer : step.transfers)
    if (transfer.target.size)
      HLOGPU_TRY(visit(transfer));
  return {};
}

} // namespace

Collectives::~Collectives() {
  for (const auto &[group, communicator] : communicators)
    team->leave(communicator);
  // With the last communicator of a group NCCL frees those of all its GPUs, and
  // may leave any of their contexts current.
  if (!communicators.empty())
    (void)context.activate();
}

Collectives::Group Collectives::getAllDevices() const {
  Group all(numDevices);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

Status Collectives::connect(const Group &group) {
  if (group.size() == 1 || communicators.contains(group))
    return {};
  HLOGPU_TRY_VALUE(communicator, team->join(group, rank));
  communicators[group] = communicator;
  return {};
}

Status Collectives::prepare(const CollectiveStep &step) {
  if (isReducing(step) && step.groups.size() < numDevices)
    HLOGPU_TRY(forEachTransfer(step, [&](const auto &transfer) -> Status {
      return getNcclReduction(transfer.type, step.reduction).status();
    }));
  if (!stream.get())
    HLOGPU_TRY(stream.create(driver.streamCreate, driver.streamDestroy,
                             Driver::streamNonBlocking));
  HLOGPU_TRY(context.createEvent(ready));
  HLOGPU_TRY(context.createEvent(done[step.ticket]));
  if (step.kind == Kind::Permute)
    return connect(getAllDevices());
  for (const Group &group : step.groups)
    HLOGPU_TRY(connect(group));
  return {};
}

Status Collectives::copyLocally(const CollectiveStep &step,
                                const Bindings &bindings) {
  return forEachTransfer(step, [&](const auto &transfer) {
    if (transfer.source == transfer.target)
      return Status();
    return driver.memcpyDtoDAsync(bindings.resolve(transfer.target),
                                  bindings.resolve(transfer.source),
                                  transfer.target.size, stream.get());
  });
}

Status Collectives::exchange(const CollectiveStep &step,
                             const Bindings &bindings) {
  const Group &group = *std::ranges::find_if(step.groups, [&](const Group &g) {
    return std::ranges::count(g, rank) != 0;
  });
  if (group.size() == 1)
    return copyLocally(step, bindings);
  Handle communicator = communicators.at(group);
  return team->enqueue(communicator, [&](const Nccl &nccl) {
    return forEachTransfer(step, [&](const auto &transfer) {
      return issueTransfer(nccl, step, transfer, bindings, group.size(),
                           communicator, stream.get());
    });
  });
}

Status Collectives::permute(const CollectiveStep &step,
                            const Bindings &bindings) {
  std::optional<uint32_t> from, to;
  for (const Group &pair : step.groups) {
    if (pair[0] == rank)
      to = pair[1];
    if (pair[1] == rank)
      from = pair[0];
  }
  if (from == rank)
    return copyLocally(step, bindings);
  if (!from)
    HLOGPU_TRY(forEachTransfer(step, [&](const auto &transfer) {
      return driver.memsetD8Async(bindings.resolve(transfer.target), 0,
                                  transfer.target.size, stream.get());
    }));
  if (!from && !to)
    return {};
  Handle communicator = communicators.at(getAllDevices());
  return team->enqueue(communicator, [&](const Nccl &nccl) {
    return forEachTransfer(step, [&](const auto &transfer) {
      size_t size = transfer.target.size;
      if (to)
        HLOGPU_TRY(nccl.send(toPointer(bindings.resolve(transfer.source)), size,
                             Nccl::u8, *to, communicator, stream.get()));
      if (from)
        HLOGPU_TRY(nccl.receive(toPointer(bindings.resolve(transfer.target)),
                                size, Nccl::u8, *from, communicator,
                                stream.get()));
      return Status();
    });
  });
}

Status Collectives::run(const CollectiveStep &step, const Bindings &bindings) {
  HLOGPU_TRY(driver.eventRecord(ready.get(), context.getStream()));
  HLOGPU_TRY(driver.streamWaitEvent(stream.get(), ready.get(), 0));
  HLOGPU_TRY(step.kind == Kind::Permute ? permute(step, bindings)
                                        : exchange(step, bindings));
  Handle end = done.at(step.ticket).get();
  HLOGPU_TRY(driver.eventRecord(end, stream.get()));
  return step.ticket ? Status()
                     : driver.streamWaitEvent(context.getStream(), end, 0);
}

Status Collectives::run(const WaitStep &step, const Bindings &) {
  return driver.streamWaitEvent(context.getStream(), done.at(step.ticket).get(),
                                0);
}

Status Collectives::synchronize() {
  if (communicators.empty())
    return driver.streamSynchronize(context.getStream());
  while (true) {
    int code = driver.streamQuery.getCode(context.getStream());
    // An aborted collective also ends, with wrong results, so look afterwards.
    for (const auto &[group, communicator] : communicators)
      if (communicator)
        HLOGPU_TRY(team->checkHealth(communicator));
    if (code != Driver::errorNotReady)
      return driver.streamQuery.check(code);
    std::this_thread::yield();
  }
}

} // namespace mlir::hlogpu::runtime::cuda
