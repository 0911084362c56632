//===- Collectives.h - Collectives through NCCL -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_RUNTIME_CUDA_COLLECTIVES_H
#define HLOGPU_LIB_RUNTIME_CUDA_COLLECTIVES_H

#include "Context.h"
#include "NcclTeam.h"

namespace mlir::hlogpu::runtime::cuda {

/// Runs the collectives of one device, on a stream beside the main one.
class Collectives {
public:
  Collectives(const Context &context, std::shared_ptr<NcclTeam> team,
              uint32_t rank, uint32_t numDevices)
      : context(context), driver(context.driver), team(std::move(team)),
        rank(rank), numDevices(numDevices) {}
  Collectives(const Collectives &) = delete;
  ~Collectives();

  /// Checks that NCCL gives the step's exact result, and connects its groups.
  Status prepare(const CollectiveStep &step);

  Status run(const CollectiveStep &step, const Bindings &bindings);
  Status run(const WaitStep &step, const Bindings &bindings);

  /// Waits for the main stream, but not for a peer that has failed.
  Status synchronize();

  void abandon() { team->abandon(); }

private:
  using Group = NcclTeam::Group;

  Group getAllDevices() const;
  Status connect(const Group &group);
  Status exchange(const CollectiveStep &step, const Bindings &bindings);
  Status permute(const CollectiveStep &step, const Bindings &bindings);
  Status copyLocally(const CollectiveStep &step, const Bindings &bindings);

  const Context &context;
  const Driver &driver;
  std::shared_ptr<NcclTeam> team;
  uint32_t rank, numDevices;
  /// Null for the groups that this device is not in.
  std::map<Group, Handle> communicators;
  Owned stream;
  /// Marks the point on the main stream at which a collective may start.
  Owned ready;
  /// Marks the end of the collective with each ticket, or with none.
  std::map<std::optional<uint32_t>, Owned> done;
};

} // namespace mlir::hlogpu::runtime::cuda

#endif // HLOGPU_LIB_RUNTIME_CUDA_COLLECTIVES_H
