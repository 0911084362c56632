//===- FileTest.cpp - Tests that files are written whole ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Runtime/File.h"
#include "HloGpu/Arrays/ArrayFiles.h"
#include "HloGpu/Arrays/Compare.h"
#include "Programs.h"

#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <sys/resource.h>
#include <unistd.h>

using namespace mlir::hlogpu::runtime;

namespace {

class File : public testing::Test {
protected:
  void SetUp() override {
    directory = testing::TempDir() + "hlogpu-XXXXXX";
    ASSERT_TRUE(mkdtemp(directory.data()));
    path = directory + "/old";
    ASSERT_EQ(describe(writeFile(path, "older")), "ok");
  }
  void TearDown() override { std::filesystem::remove_all(directory); }

  void expectOnlyTheOlderFile() {
    EXPECT_EQ(*readFile(path), "older");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(directory), {}),
              1);
  }

  /// Ends the process, after a write that passes its limit on file sizes.
  void writePastTheLimit(void (*signalHandler)(int)) {
    rlimit limit = {1000, 1000}, noCore = {};
    setrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_CORE, &noCore);
    std::signal(SIGXFSZ, signalHandler);
    std::_Exit(
        !failsWith(writeFile(path, std::string(2000, 'x')), "too large"));
  }

  std::string directory, path;
};

TEST_F(File, ReplacesWhatALinkNames) {
  std::filesystem::create_symlink(path, directory + "/link");
  ASSERT_EQ(describe(writeFile(directory + "/link", "newer")), "ok");
  EXPECT_EQ(*readFile(path), "newer");
}

TEST_F(File, KeepsPermissions) {
  namespace fs = std::filesystem;
  fs::perms own = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(path, own);
  ASSERT_EQ(describe(writeFile(path, "newer")), "ok");
  EXPECT_EQ(fs::status(path).permissions(), own);
}

TEST_F(File, StopsReadingAtALimit) {
  EXPECT_EQ(*readFile(path, 5), "older");
  EXPECT_TRUE(failsWith(readFile(path, 4), "beyond the limit of 4 bytes"));
  EXPECT_TRUE(failsWith(readFile("/dev/zero", 1 << 20), "beyond the limit"));
}

TEST_F(File, WritesAllOrNothing) {
  for (const std::string &bad : {directory + "/missing/file", directory}) {
    FileContents files[] = {
        {path, "newer"}, {directory + "/new", ""}, {bad, "x"}};
    EXPECT_TRUE(failsWith(writeFiles(files), "cannot write '" + bad + "': "));
    expectOnlyTheOlderFile();
  }
  EXPECT_TRUE(failsWith(readFile(directory), "Is a directory"));
  EXPECT_TRUE(failsWith(readFile(directory + "/new"), "No such file"));
}

TEST_F(File, LeavesNoDirectoryAfterAFailure) {
  std::vector<std::vector<Array>> arrays = {{f32({1})}};
  FileContents others[] = {{path, "newer"}, {directory + "/missing/file", ""}};
  EXPECT_TRUE(failsWith(writeArrayFiles(directory + "/a/b/", arrays, others),
                        "cannot write"));
  expectOnlyTheOlderFile();
}

TEST_F(File, WritesThroughADescriptorOfTheProcess) {
  int log = open(path.c_str(), O_WRONLY | O_APPEND);
  for (const char *folder : {"/dev/fd/", "/proc/self/fd/"})
    EXPECT_EQ(describe(writeFile(folder + std::to_string(log), "+")), "ok");
  close(log);
  EXPECT_EQ(*readFile(path), "older++");
}

TEST_F(File, SurvivesAFullDiskAndAKill) {
  EXPECT_EXIT(writePastTheLimit(SIG_IGN), testing::ExitedWithCode(0), "");
  expectOnlyTheOlderFile();
  EXPECT_EXIT(writePastTheLimit(SIG_DFL), testing::KilledBySignal(SIGXFSZ), "");
  EXPECT_EQ(*readFile(path), "older");
}

TEST_F(File, StacksTheArraysOfDevices) {
  std::vector<std::vector<Array>> arrays = {{f32({1, 2}), s32({})},
                                            {f32({3, 4}), s32({})}};
  ASSERT_EQ(describe(writeArrayFiles(directory + "/a/b", arrays)), "ok");
  std::string paths[] = {directory + "/a/b/0.npy", directory + "/a/b/1.npy"};
  ArrayType types[] = {arrays[0][0].getType(), arrays[0][1].getType()};
  auto read = readArrayFiles(paths, types, 2);
  ASSERT_EQ(describe(read), "ok");
  EXPECT_EQ(describe(compareResults(*read, arrays, Tolerance::Exact)), "ok");
  EXPECT_TRUE(
      failsWith(readArrayFiles(paths, types, 1),
                "0.npy: wrong shape: expected f32[2], but got f32[2,2]"));
  EXPECT_TRUE(failsWith(readArrayFiles({}, types, 2), "wrong input count"));
}

} // namespace
