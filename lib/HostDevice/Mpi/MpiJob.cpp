//===- MpiJob.cpp - A job on top of MPI -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This is a module of its own, so that nothing else needs MPI to load.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/HostDevice/Job.h"

#include <mpi.h>

#include <chrono>
#include <list>
#include <thread>

using namespace mlir::hlogpu::runtime;

static Status check(int code) {
  if (code == MPI_SUCCESS)
    return {};
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(code, text, &length);
  return Status::error("MPI failed: ", std::string_view(text, length));
}

namespace {

/// Messages of any size on a communicator of their own.
class Channel {
public:
  /// MPI counts in `int`, so a long message travels in pieces.
  enum Tag { LastPiece, Piece, Closed };

  Channel(MPI_Comm communicator, int size)
      : communicator(communicator), size(size) {}

  Status send(int target, std::string bytes, Tag tag = LastPiece);
  Result<Transport::Message> receive(int source = MPI_ANY_SOURCE);

  /// Waits until no message needs this process any more. MPI moves a message
  /// only during its sender's calls, and the caller may go on to wait for the
  /// receiver elsewhere, as in NCCL.
  Status flush();

  /// Discards what is still on its way, as MPI wants every send received.
  Status close();

private:
  struct Outgoing {
    std::string bytes;
    std::vector<MPI_Request> requests;
  };

  Status releaseSent();
  Result<MPI_Status> probe(int source);
  Status receivePiece(const MPI_Status &piece, std::string &bytes);

  MPI_Comm communicator;
  int size;
  int closedPeers = 0;
  std::list<Outgoing> outgoing;
};

class MpiTransport : public Transport {
public:
  MpiTransport(const Job &job, Channel &channel) : job(job), channel(channel) {}

  uint32_t getRank() const override { return job.getRank(); }
  uint32_t getSize() const override { return job.getSize(); }
  Status send(uint32_t target, std::string bytes) override {
    return channel.send(target, std::move(bytes));
  }
  Result<Message> receive() override { return channel.receive(); }

private:
  const Job &job;
  Channel &channel;
};

class MpiJob : public Job {
public:
  static Result<std::unique_ptr<Job>> join();

  uint32_t getRank() const override { return rank; }
  uint32_t getSize() const override { return size; }
  uint32_t getLocalRank() const override { return localRank; }

  Result<std::string> broadcast(const std::string &bytes,
                                uint32_t root) override;
  Result<std::vector<std::string>> gather(std::string bytes) override;
  Result<std::unique_ptr<Transport>> createTransport() override;
  Status finish() override;

private:
  Status addChannel();

  int rank = 0, size = 0, localRank = 0;
  /// The first is the job's own.
  std::list<Channel> channels;
};

} // namespace

Status Channel::releaseSent() {
  while (!outgoing.empty()) {
    std::vector<MPI_Request> &requests = outgoing.front().requests;
    int done = 0;
    HLOGPU_TRY(check(MPI_Testall(requests.size(), requests.data(), &done,
                                 MPI_STATUSES_IGNORE)));
    if (!done)
      break;
    outgoing.pop_front();
  }
  return {};
}

Status Channel::send(int target, std::string bytes, Tag tag) {
  constexpr size_t kPieceBytes = 1 << 30;
  Outgoing &message = outgoing.emplace_back(Outgoing{std::move(bytes)});
  std::string_view rest = message.bytes;
  do {
    std::string_view piece = rest.substr(0, kPieceBytes);
    rest.remove_prefix(piece.size());
    HLOGPU_TRY(check(MPI_Isend(piece.data(), piece.size(), MPI_BYTE, target,
                               rest.empty() ? tag : Piece, communicator,
                               &message.requests.emplace_back())));
  } while (!rest.empty());
  return releaseSent();
}

/// Pauses between two looks at the network. MPI's own waits would spin, on a
/// core that the awaited process may need.
static void backOff(uint64_t attempt) {
  constexpr uint64_t kEagerAttempts = 200;
  if (attempt > kEagerAttempts)
    std::this_thread::sleep_for(std::chrono::microseconds(200));
}

Status Channel::flush() {
  for (uint64_t attempt = 0; !outgoing.empty(); ++attempt) {
    backOff(attempt);
    HLOGPU_TRY(releaseSent());
  }
  return {};
}

Result<MPI_Status> Channel::probe(int source) {
  for (uint64_t attempt = 0;; ++attempt) {
    MPI_Status piece;
    int found = 0;
    HLOGPU_TRY(
        check(MPI_Iprobe(source, MPI_ANY_TAG, communicator, &found, &piece)));
    if (found)
      return piece;
    backOff(attempt);
  }
}

Status Channel::receivePiece(const MPI_Status &piece, std::string &bytes) {
  int count = 0;
  HLOGPU_TRY(check(MPI_Get_count(&piece, MPI_BYTE, &count)));
  size_t start = bytes.size();
  bytes.resize(start + count);
  closedPeers += piece.MPI_TAG == Closed;
  return check(MPI_Recv(&bytes[start], count, MPI_BYTE, piece.MPI_SOURCE,
                        piece.MPI_TAG, communicator, MPI_STATUS_IGNORE));
}

Result<Transport::Message> Channel::receive(int source) {
  std::string bytes;
  while (true) {
    HLOGPU_TRY_VALUE(piece, probe(source));
    HLOGPU_TRY(receivePiece(piece, bytes));
    if (piece.MPI_TAG == LastPiece)
      return Transport::Message{uint32_t(piece.MPI_SOURCE), std::move(bytes)};
    if (piece.MPI_TAG == Piece)
      source = piece.MPI_SOURCE;
    else if (source != MPI_ANY_SOURCE)
      return Status::error("process ", source, " has left the job");
  }
}

Status Channel::close() {
  for (int target = 0; target < size; ++target)
    HLOGPU_TRY(send(target, {}, Closed));
  while (closedPeers < size) {
    std::string discarded;
    HLOGPU_TRY_VALUE(piece, probe(MPI_ANY_SOURCE));
    HLOGPU_TRY(receivePiece(piece, discarded));
  }
  HLOGPU_TRY(flush());
  return check(MPI_Comm_free(&communicator));
}

Result<std::unique_ptr<Job>> MpiJob::join() {
  int provided = 0;
  HLOGPU_TRY(check(
      MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided)));
  HLOGPU_TRY(check(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN)));
  auto job = std::make_unique<MpiJob>();
  HLOGPU_TRY(check(MPI_Comm_rank(MPI_COMM_WORLD, &job->rank)));
  HLOGPU_TRY(check(MPI_Comm_size(MPI_COMM_WORLD, &job->size)));

  MPI_Comm machine;
  HLOGPU_TRY(check(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED,
                                       job->rank, MPI_INFO_NULL, &machine)));
  HLOGPU_TRY(check(MPI_Comm_rank(machine, &job->localRank)));
  HLOGPU_TRY(check(MPI_Comm_free(&machine)));
  HLOGPU_TRY(job->addChannel());
  return job;
}

Status MpiJob::addChannel() {
  MPI_Comm communicator;
  HLOGPU_TRY(check(MPI_Comm_dup(MPI_COMM_WORLD, &communicator)));
  channels.emplace_back(communicator, size);
  return {};
}

Result<std::string> MpiJob::broadcast(const std::string &bytes, uint32_t root) {
  for (int target = 0; getRank() == root && target < size; ++target)
    HLOGPU_TRY(channels.front().send(target, bytes));
  HLOGPU_TRY_VALUE(message, channels.front().receive(root));
  HLOGPU_TRY(channels.front().flush());
  return std::move(message.bytes);
}

Result<std::vector<std::string>> MpiJob::gather(std::string bytes) {
  HLOGPU_TRY(channels.front().send(/*target=*/0, std::move(bytes)));
  std::vector<std::string> all;
  for (int source = 0; rank == 0 && source < size; ++source) {
    HLOGPU_TRY_VALUE(message, channels.front().receive(source));
    all.push_back(std::move(message.bytes));
  }
  HLOGPU_TRY(channels.front().flush());
  return all;
}

Result<std::unique_ptr<Transport>> MpiJob::createTransport() {
  HLOGPU_TRY(addChannel());
  return std::make_unique<MpiTransport>(*this, channels.back());
}

Status MpiJob::finish() {
  for (Channel &channel : channels)
    HLOGPU_TRY(channel.close());
  return check(MPI_Finalize());
}

void hlogpuJoinMpiJob(std::optional<Result<std::unique_ptr<Job>>> *job) {
  job->emplace(MpiJob::join());
}
