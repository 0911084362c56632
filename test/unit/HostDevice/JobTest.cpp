//===- JobTest.cpp - Messages between processes ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// test/Tools/hlogpu-run/mpi.test starts this under `mpirun`.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/HostDevice/Job.h"
#include "Harness.h"

#include <filesystem>
#include <thread>

using namespace mlir::hlogpu::runtime;

namespace {

/// Makes the sender wait for the receiver to get here, without a call to MPI.
void meet(const std::string &name, bool isReceiver) {
  std::string sign = testing::TempDir() + name;
  if (isReceiver)
    std::filesystem::create_directory(sign);
  auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!std::filesystem::exists(sign)) {
    ASSERT_LT(std::chrono::steady_clock::now(), deadline) << name << " hangs";
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

TEST(JobTest, DeliversWhileTheSenderWaitsElsewhere) {
  auto joined = joinJob(HLOGPU_MPI_MODULE);
  ASSERT_TRUE(succeeds(joined.status()));
  if (!*joined)
    GTEST_SKIP() << "not started by mpirun";
  Job &job = **joined;
  std::string own(8 << 20, char('a' + job.getRank()));

  Result<std::string> received = job.broadcast(own, /*root=*/1);
  ASSERT_TRUE(succeeds(received.status()));
  EXPECT_TRUE(*received == std::string(own.size(), 'b'));
  meet("broadcast", job.getRank() == 0);

  Result<std::vector<std::string>> gathered = job.gather(own);
  ASSERT_TRUE(succeeds(gathered.status()));
  EXPECT_TRUE(job.getRank() != 0 || *gathered == std::vector({own, *received}));
  meet("gather", job.getRank() == 0);
  EXPECT_TRUE(succeeds(job.finish()));
}

} // namespace
