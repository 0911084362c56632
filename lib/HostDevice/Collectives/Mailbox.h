//===- Mailbox.h - Waits for peers, but never forever -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A device that waits for a peer gets its data or one of three errors. The peer
// may have failed, or finished its run; it announces both. Or it may wait too,
// in a ring of devices. So a device that begins to wait sends a probe to the
// peer, which passes it on if it waits as well. A probe that comes home has
// found a deadlock (Chandy, Misra and Haas's edge chasing).
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_HOSTDEVICE_COLLECTIVES_MAILBOX_H
#define HLOGPU_LIB_HOSTDEVICE_COLLECTIVES_MAILBOX_H

#include "HloGpu/HostDevice/Transport.h"

#include <list>
#include <map>

namespace mlir::hlogpu::runtime::host {

class Mailbox {
public:
  explicit Mailbox(std::unique_ptr<Transport> transport)
      : transport(std::move(transport)) {}

  uint32_t getRank() const { return transport->getRank(); }
  uint32_t getSize() const { return transport->getSize(); }

  /// `subject` says what the data is for. Both sides must name the same.
  Status send(uint32_t target, uint64_t subject, std::string data);
  Result<std::string> receive(uint32_t source, uint64_t subject);

  /// Tells the peers that no more data comes in this run, and begins the next.
  void finishRun();

  /// Tells the peers that no more data comes at all.
  void abandon();

private:
  /// Follows the data of each message.
  struct Envelope {
    enum class Kind : uint64_t { Data, Probe, Finished, Failed };

    Kind kind;
    uint64_t run = 0, subject = 0;
    /// A probe has the device and the wait that it started from, and how much
    /// data its last sender has had from its target.
    uint64_t origin = 0, wait = 0, received = 0;
  };

  struct Peer {
    std::list<std::pair<Envelope, std::string>> unread;
    uint64_t sent = 0, received = 0, finishedRuns = 0;
    bool failed = false;
  };

  Status post(uint32_t target, Envelope envelope, std::string data = {});
  void announce(Envelope::Kind kind);
  Status sendProbe(uint32_t awaited, uint64_t origin, uint64_t wait);
  Status handleNextMessage(uint32_t awaited);

  std::unique_ptr<Transport> transport;
  /// Only those that this device has dealt with, since a group may be small.
  std::map<uint32_t, Peer> peers;
  /// The numbers of the present run and of the present wait.
  uint64_t run = 0, wait = 0;
};

} // namespace mlir::hlogpu::runtime::host

#endif // HLOGPU_LIB_HOSTDEVICE_COLLECTIVES_MAILBOX_H
