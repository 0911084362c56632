//===- ExecutorTest.cpp - Tests the executor and the CUDA device ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Runtime/DeviceMemory.h"
#include "StandInTest.h"

#include <deque>
#include <thread>

using namespace mlir::hlogpu;
using namespace mlir::hlogpu::runtime;

namespace {

using Executor = StandInTest;

/// Returns a program whose result counts the trips of a loop twice.
Program makeCountedLoop(uint64_t tripCount) {
  Program program;
  Buffer sum = program.addInitializedResult(s32({0}));
  Step add = Program::accumulate(sum, program.addParameter(s32({1})));
  program.add(LoopStep{.tripCount = tripCount, .body = {add, add}});
  return program;
}

TEST_F(Executor, RunsEveryKindOfStep) {
  EXPECT_EQ(runAll<int32_t>(makeProgramWithEveryStep(2)),
            std::vector<Ints>(2, {32}));
}

TEST_F(Executor, UnrollsAShortLoopIntoOneGraph) {
  EXPECT_EQ(run<int32_t>(makeCountedLoop(5)), Ints{10});
  EXPECT_EQ(countCalls("cuStreamEndCapture 11"), 1u);
  EXPECT_EQ(countCalls("cuGraphLaunch"), 1u);
  // No library is touched that the program does not need.
  EXPECT_EQ(countCalls("cublas") + countCalls("nccl") + countCalls("cufft"),
            0u);
}

TEST_F(Executor, ReplaysTheBodyOfALongLoopWithoutWaiting) {
  run<int32_t>(makeCountedLoop(1));
  size_t waits = countCalls("cuStreamSynchronize");
  SetUp();
  EXPECT_EQ(run<int32_t>(makeCountedLoop(3000)), Ints{6000});
  EXPECT_EQ(countCalls("cuLaunchKernel"), 2u);
  EXPECT_EQ(countCalls("cuGraphLaunch"), 3000u);
  EXPECT_EQ(countCalls("cuStreamSynchronize"), waits);
}

TEST_F(Executor, TurnsGraphsOff) {
  GraphSwitch off("off");
  EXPECT_EQ(run<int32_t>(makeCountedLoop(5)), Ints{10});
  EXPECT_EQ(countCalls("cuLaunchKernel"), 10u);
  EXPECT_EQ(countCalls("cuStreamBeginCapture") + countCalls("cuGraph"), 0u);
  GraphSwitch misspelt("no");
  EXPECT_TRUE(failsWith(createCudaDevices(), "HLOGPU_GRAPHS is 'no', and not"));
}

TEST_F(Executor, IssuesStepsDirectlyIfACaptureFails) {
  stand_in::reset({.refusesCaptures = true});
  testing::internal::CaptureStderr();
  EXPECT_EQ(run<int32_t>(makeCountedLoop(5)), Ints{10});
  std::string warning = testing::internal::GetCapturedStderr();
  EXPECT_NE(warning.find("issued directly: cuStreamEndCapture failed"),
            std::string::npos);
  EXPECT_EQ(std::ranges::count(warning, '\n'), 1);
  // The whole program and the loop's body are each tried once.
  EXPECT_EQ(countCalls("cuStreamBeginCapture"), 2u);
  EXPECT_EQ(countCalls("cuGraphLaunch"), 0u);
}

TEST_F(Executor, DropsARecordingThatItCannotUpdate) {
  Program program = makeCountedLoop(1);
  auto runOnNewAddresses = [&] {
    return runRepeatedly(program, *createCudaDevices(), Arrays{program.inputs},
                         LoadedProgram::maxAddressSets + 1, [](Arrays results) {
                           EXPECT_EQ(getValues<int32_t>(results[0][0]),
                                     Ints{2});
                           return Status();
                         });
  };
  ASSERT_EQ(describe(runOnNewAddresses()), "ok");
  std::vector<std::string> calls = stand_in::getHistory().calls;
  size_t update =
      std::ranges::find(calls, "cuGraphExecUpdate_v2") - calls.begin();
  stand_in::reset({.failingCall = update + 1});
  EXPECT_EQ(describe(runOnNewAddresses()), "ok");
  EXPECT_EQ(stand_in::getHistory().failedCall, "cuGraphExecUpdate_v2");
}

TEST_F(Executor, KeepsLargeArgumentBlocksOutOfGraphsUnlessAsked) {
  for (auto [size, isAsked] :
       {std::pair<size_t, bool>(4096, false), {4104, false}, {4104, true}}) {
    stand_in::reset({.takesLargeArguments = isAsked});
    GraphSwitch mode(isAsked ? "large-arguments" : "on");
    stand_in::defineKernel("wide", size, [](std::span<const std::byte>) {});
    Program program;
    program.kernels = {{"wide", std::make_shared<std::string>("wide")}};
    program.addInitializedResult(s32({7}));
    program.add(LaunchStep{.arguments = std::vector<std::byte>(size)});
    EXPECT_EQ(run<int32_t>(program), Ints{7});
    EXPECT_EQ(countCalls("cuGraphLaunch"), size == 4096 || isAsked ? 1u : 0u);
  }
}

TEST_F(Executor, SharesAGpuAndAnExecutableAmongThreads) {
  Program program = makeProgramWithEveryStep(1);
  std::vector<std::jthread> threads;
  for (int i = 0; i < 4; ++i)
    threads.emplace_back([&] {
      for (int round = 0; round < 10; ++round)
        EXPECT_EQ(run<int32_t>(program), Ints{16});
    });
}

TEST_F(Executor, RecordsAgainOnlyWhenAddressesChange) {
  Program program;
  Buffer sum = program.addInitializedResult(s32({100}));
  program.steps.push_back(Program::accumulate(
      sum, program.addParameter(s32({0})), /*indirect=*/true));
  auto devices = createCudaDevices();
  ASSERT_EQ(describe(devices), "ok");
  Device &device = *devices->front();
  auto loaded = LoadedProgram::load(program, device);
  ASSERT_EQ(describe(loaded), "ok");

  for (int value : {1, 2}) {
    DeviceArguments spare(program, device), arguments(program, device);
    // The spare keeps the second round off the first one's addresses.
    for (DeviceArguments *each : {&spare, &arguments})
      if (each == &arguments || value == 2) {
        ASSERT_EQ(describe(each->initialize({{s32({value})}})), "ok");
      }
    for (int repeat = 0; repeat < 3; ++repeat)
      ASSERT_EQ(describe((*loaded)->run(arguments.getParameters(),
                                        arguments.getResults())),
                "ok");
    EXPECT_EQ(getValues<int32_t>(arguments.downloadResults()->front()),
              Ints{100 + value});
  }
  EXPECT_EQ(countCalls("cuStreamBeginCapture"), 2u);
  EXPECT_EQ(countCalls("cuGraphLaunch"), 6u);
  EXPECT_TRUE(failsWith((*loaded)->run({}, {}), "has 1 parameters"));
  EXPECT_TRUE(failsWith((*loaded)->run({{256}}, {{260}}),
                        "result 0: the address is null, or no multiple of 16"));
}

TEST_F(Executor, KeepsRecentRecordingsAndUpdatesTheOldest) {
  constexpr size_t kept = LoadedProgram::maxAddressSets;
  for (bool refusesUpdates : {false, true}) {
    stand_in::reset({.refusesUpdates = refusesUpdates});
    Program program;
    Buffer sum = program.addInitializedResult(s32({100}));
    Buffer x = program.addParameter(s32({0}));
    for (bool indirect : {false, true})
      program.steps.push_back(Program::accumulate(sum, x, indirect));
    auto devices = createCudaDevices();
    auto loaded = LoadedProgram::load(program, *devices->front());
    ASSERT_EQ(describe(loaded), "ok");
    std::deque<DeviceArguments> sets;
    for (size_t i = 0; i <= kept; ++i)
      ASSERT_EQ(describe(sets.emplace_back(program, *devices->front())
                             .initialize({{s32({int(i)})}})),
                "ok");
    auto runOn = [&](size_t i) {
      EXPECT_EQ(describe((*loaded)->run(sets[i].getParameters(),
                                        sets[i].getResults())),
                "ok");
      EXPECT_EQ(getValues<int32_t>(sets[i].downloadResults()->front()),
                Ints{100 + 2 * int(i)});
    };

    for (size_t i = 0; i <= 2 * kept; ++i)
      runOn(i % kept);
    EXPECT_EQ(countCalls("cuStreamBeginCapture"), kept);
    // The last set takes the place of set 1, since set 0 has just run.
    for (size_t i : {kept, size_t{0}, kept, size_t{1}})
      runOn(i);
    EXPECT_EQ(countCalls("cuGraphExecUpdate"), 2u);
    EXPECT_EQ(countCalls("cuGraphInstantiate"), kept + 2 * refusesUpdates);
  }
}

TEST_F(Executor, RunsOnTheCallersStreamsAndScratchMemory) {
  Program program = makeProgramWithEveryStep(1);
  // The first device only runs the program. The others lend their streams.
  std::vector<std::unique_ptr<Device>> devices;
  for (int i = 0; i < 3; ++i)
    devices.push_back(
        std::move(createCudaDevices({.customCalls = &customCalls, .gpus = {2}})
                      ->front()));
  EXPECT_EQ(countCalls("cuDevicePrimaryCtxRetain 2"), 3u);
  auto &gpu = static_cast<CudaDevice &>(*devices[0]);
  auto loaded =
      LoadedProgram::load(program, gpu, LoadedProgram::Scratch::Callers);
  ASSERT_EQ(describe(loaded), "ok");

  for (size_t lender : {1, 2}) {
    auto &caller = static_cast<CudaDevice &>(*devices[lender]);
    DeviceArguments arguments(program, caller);
    ASSERT_EQ(describe(arguments.initialize(program.inputs)), "ok");
    DeviceMemory memory(caller);
    uint64_t bytes = LoadedProgram::getScratchBytes(program);
    auto runWith = [&](DeviceAddress scratch) {
      return gpu.runOnStream(caller.getStream(), [&] {
        return (*loaded)->run(arguments.getParameters(), arguments.getResults(),
                              scratch);
      });
    };
    EXPECT_TRUE(failsWith(runWith(0), "scratch memory is null"));
    ASSERT_EQ(describe(runWith(*memory.allocate(bytes + 1, "scratch") + 1)),
              "ok");
    // This waits for the caller's stream alone.
    EXPECT_EQ(getValues<int32_t>(arguments.downloadResults()->front()),
              Ints{16});
  }
}

TEST_F(Executor, WaitsForEarlierWorkOnAStreamWithTheSameHandle) {
  auto devices = createCudaDevices(), lenders = createCudaDevices();
  auto &gpu = static_cast<CudaDevice &>(*devices->front());
  void *stream = static_cast<CudaDevice &>(*lenders->front()).getStream();
  for (size_t waits : {0, 2})
    EXPECT_EQ(describe(gpu.runOnStream(
                  stream,
                  [&] {
                    EXPECT_EQ(countCalls("cuStreamWaitEvent"), waits);
                    return Status();
                  })),
              "ok");
}

TEST_F(Executor, LetsGoOfAStreamAfterAnException) {
  auto devices = createCudaDevices(), lenders = createCudaDevices();
  auto &gpu = static_cast<CudaDevice &>(*devices->front());
  void *own = gpu.getStream();
  void *lent = static_cast<CudaDevice &>(*lenders->front()).getStream();
  auto fail = []() -> Status { throw std::runtime_error("no luck"); };
  EXPECT_TRUE(failsWith(gpu.runOnStream(lent, fail), "no luck"));
  EXPECT_EQ(gpu.getStream(), own);
  EXPECT_TRUE(failsWith(gpu.record(fail), "no luck"));
  EXPECT_EQ(describe(gpu.synchronize()), "ok");
}

TEST_F(Executor, RestoresDonatedParameters) {
  Program program;
  Buffer x = program.addParameter(s32({3}), /*isDonated=*/true);
  program.results.push_back({program.parameters[0], 0});
  program.steps.push_back(Program::accumulate(x, x));
  auto devices = createCudaDevices();
  Instance instance;
  ASSERT_EQ(describe(instance.load(program, *devices->front(), program.inputs)),
            "ok");
  auto runOnce = [&] {
    EXPECT_EQ(describe(instance.run()), "ok");
    return getValues<int32_t>(instance.arguments->downloadResults()->front());
  };
  EXPECT_EQ(runOnce(), Ints{6});
  EXPECT_EQ(runOnce(), Ints{12});
  ASSERT_EQ(describe(instance.arguments->restoreDonated(program.inputs)), "ok");
  EXPECT_EQ(runOnce(), Ints{6});
  EXPECT_TRUE(failsWith(instance.program->run({{256}}, {{512}}), "donated"));
}

TEST_F(Executor, SkipsEmptyWork) {
  Program program;
  Buffer in = program.addParameter(f32({}));
  Buffer out = program.addResult(ElementType::F32, 0);
  program.add(CopyStep{in, out});
  program.add(CopyStep{program.addConstant(f32({})), Buffer()});
  program.add(LaunchStep{.blocks = 0});
  program.add(MatmulCall{.lhs = {in}, .rhs = {in}, .result = {out}});
  program.add(FftCall{.batch = 0, .lengths = {4}, .source = in, .target = out});
  program.add(TriangularSolveCall{.a = in, .b = out});
  EXPECT_EQ(run<float>(program), Floats());
  EXPECT_EQ(countCalls("cuMem") + countCalls("cuLaunch"), 0u);
}

TEST_F(Executor, ChecksInputs) {
  Program program = makeCountedLoop(1);
  EXPECT_TRUE(failsWith(tryRun(program, Arrays(1)), "expected 1, but got 0"));
  EXPECT_TRUE(failsWith(tryRun(program, {{f32({1})}}),
                        "input 0: expected s32[1], but got f32[1]"));
  EXPECT_TRUE(failsWith(tryRun(program, {{s32({1, 2})}}), "but got s32[2]"));
}

TEST_F(Executor, ChecksTheChip) {
  auto tryChip = [&](const char *chip, int capability) {
    stand_in::reset({.capability = capability});
    Program program = makeCountedLoop(1);
    program.chip = chip;
    return tryRun(program);
  };
  EXPECT_EQ(describe(tryChip("sm_80", 86)), "ok");
  EXPECT_EQ(describe(tryChip("sm_90a", 90)), "ok");
  EXPECT_EQ(describe(tryChip("sm_100f", 103)), "ok");
  EXPECT_TRUE(failsWith(tryChip("sm_86", 80), "--chip sm_80"));
  EXPECT_TRUE(failsWith(tryChip("sm_100a", 103), "is for sm_100a"));
  EXPECT_TRUE(failsWith(tryChip("sm_80", 90), "Stand-in GPU is sm_90"));
}

TEST_F(Executor, OptsInToSharedMemory) {
  Program program;
  Buffer x = program.addInitializedResult(s32({1}));
  program.steps.push_back(Program::accumulate(x, x));
  std::get<LaunchStep>(program.steps.back().action).dynamicSharedBytes = 227
                                                                         << 10;
  EXPECT_EQ(run<int32_t>(program), Ints{2});
  program.kernels[0].sharedBytes = 1;
  EXPECT_TRUE(
      failsWith(tryRun(program), "needs 232449 bytes of shared memory"));
}

TEST_F(Executor, SaysWhatTheMachineLacks) {
  Program program = makeCountedLoop(1);
  program.kernels[1].cubin.reset();
  EXPECT_TRUE(failsWith(tryRun(program), "for the host device only"));
  program.kernels[1].cubin = std::make_shared<std::string>("of a later CUDA");
  EXPECT_TRUE(failsWith(tryRun(program), "the driver is for CUDA 13.0, so"));

  program = makeCountedLoop(1);
  program.arenaBytes = uint64_t{1} << 40;
  EXPECT_TRUE(failsWith(tryRun(program),
                        "for temporaries: cuMemAlloc_v2 failed: "
                        "CUDA_ERROR_OUT_OF_MEMORY"));
  program.replicas = 5;
  EXPECT_TRUE(
      failsWith(tryRun(program), "needs 5 GPUs, but this machine has 4"));
  EXPECT_TRUE(failsWith(createCudaDevices({.numDevices = 2, .gpus = {0, 4}}),
                        "there is no GPU 4: this machine has 4"));
  EXPECT_TRUE(failsWith(createCudaDevices({.numDevices = 3, .gpus = {0, 1}}),
                        "2 GPUs are given for 3 devices"));
  EXPECT_EQ(*findCudaChip(), "sm_90");
  EXPECT_EQ(stand_in::getHistory().complaints.size(), 0u);

  stand_in::reset({.numGpus = 0});
  EXPECT_TRUE(failsWith(findCudaChip(), "no CUDA device: cuInit failed"));
}

TEST_F(Executor, CallsUsersFunctionsOnItsStream) {
  Program program;
  ArrayType type{ElementType::S32, {1}};
  Buffer x = program.addInitializedResult(s32({3}));
  program.add(CustomCallStep{"my.scale", "5", {{type, x}}, {{type, x}}});
  EXPECT_TRUE(
      failsWith(tryRun(program), "unknown custom call target 'my.scale'"));
  EXPECT_EQ(countCalls("cuMemAlloc"), 0u);

  customCalls.add(Platform::Cuda, "my.scale", [](const HloGpuCall &call) {
    EXPECT_STREQ(call.operands[0].elementType, "s32");
    EXPECT_EQ(call.results[0].shape[0], 1);
    stand_in::enqueueOnStream(call.stream, [data = call.results[0].data,
                                            by = std::stoi(call.config)] {
      *static_cast<int32_t *>(data) *= by;
    });
    return Status();
  });
  EXPECT_EQ(run<int32_t>(program), Ints{15});

  customCalls.add(Platform::Cuda, "my.scale",
                  [](const HloGpuCall &) { return Status::error("no luck"); });
  EXPECT_TRUE(failsWith(tryRun(program),
                        "step 's1': custom call 'my.scale' failed: no luck"));
}

/// Fails each call in turn. How often a device polls varies from run to run, so
/// the sweep ends with the first run that makes fewer calls.
class Faults : public StandInTest {
protected:
  void sweep(const Program &program, const Ints &expected,
             stand_in::Settings settings = {.numGpus = 2}) {
    sweep([&] { return tryRun(program); }, expected, std::move(settings));
  }

  void sweep(const std::function<Result<Arrays>()> &attempt,
             const Ints &expected, stand_in::Settings settings = {}) {
    for (size_t call = 1;; ++call) {
      settings.failingCall = call;
      stand_in::reset(settings);
      testing::internal::CaptureStderr();
      Result<Arrays> results = attempt();
      std::string warning = testing::internal::GetCapturedStderr();
      stand_in::History history = stand_in::getHistory();
      SCOPED_TRACE("call " + std::to_string(call) + ", " + history.failedCall);
      ASSERT_EQ(history.complaints, std::vector<std::string>());
      if (results.ok()) {
        // Only a release, or the wait and the switch of context before one, may
        // fail unreported. A failure while recording is a warning.
        ASSERT_EQ(getValues<int32_t>(results->back().front()), expected);
        if (history.failedCall.empty())
          return;
        ASSERT_TRUE(warning.find(history.failedCall + " failed: ") !=
                        std::string::npos ||
                    history.failedInCleanup ||
                    history.failedCall == "cuCtxSetCurrent" ||
                    history.failedCall == "cuStreamSynchronize");
      } else {
        ASSERT_TRUE(failsWith(results, history.failedCall + " failed: "));
      }
    }
  }
};

TEST_F(Faults, OnOneDevice) { sweep(makeProgramWithEveryStep(1), {16}); }

TEST_F(Faults, WithoutSwitchNodes) {
  Program program;
  Buffer x = program.addInitializedResult(s32({1}));
  program.add(BranchStep{x, {{}, {Program::accumulate(x, x)}, {}}});
  sweep(program, {2}, {.driverVersion = 12040});
}

/// A batch takes other routines than a single matrix does.
TEST_F(Faults, InSolvers) {
  using enum LapackCall::Routine;
  Program program;
  program.addInitializedResult(s32({7}));
  for (int64_t batch : {1, 2}) {
    auto array = [&] { return program.addTemporary(batch * sizeof(float)); };
    program.add(TriangularSolveCall{
        .batch = batch, .m = 1, .n = 1, .a = array(), .b = array()});
    program.add(CholeskyCall{
        .batch = batch, .n = 1, .matrices = array(), .info = array()});
    for (auto routine : {Getrf, Geqrf, Orgqr, Syevd, Gesvd, Gesvdj}) {
      LapackCall call{routine,
                      LapackCall::Vectors::Full,
                      ElementType::F32,
                      batch,
                      1,
                      1,
                      1,
                      array(),
                      array()};
      if (call.isSvd())
        call.u = array(), call.v = array();
      if (call.iterates())
        call.info = array();
      program.add(call);
    }
  }
  sweep(program, {7});
}

TEST_F(Faults, WhileTimingAndSharingStreams) {
  auto attempt = [&]() -> Result<Arrays> {
    HLOGPU_TRY_VALUE(devices, createCudaDevices({.numDevices = 2}));
    auto &gpu = static_cast<CudaDevice &>(*devices[0]);
    auto &peer = static_cast<CudaDevice &>(*devices[1]);
    // The peer's memory must outlast the copies from it.
    DeviceMemory peerMemory(peer), memory(gpu);
    Array sent = s32({7}), received = s32({0});
    HLOGPU_TRY_VALUE(here, memory.allocate(4, "a word"));
    HLOGPU_TRY_VALUE(there, peerMemory.allocate(4, "a word"));
    HLOGPU_TRY(peer.queueUpload(there, sent.data(), 4));
    HLOGPU_TRY_VALUE(awaitUpload, peer.mark());
    HLOGPU_TRY(awaitUpload());
    HLOGPU_TRY(gpu.holdStream(std::chrono::microseconds(1)));
    auto copy = [&] { return gpu.copyFromPeer(here, peer, there, 4); };
    HLOGPU_TRY(gpu.measure(copy).status());
    for (int turn = 0; turn < 2; ++turn)
      HLOGPU_TRY(gpu.runOnStream(gpu.getStream(), copy));
    HLOGPU_TRY(gpu.download(received.data(), here, 4));
    Arrays results(1);
    results[0].push_back(std::move(received));
    return results;
  };
  sweep(attempt, {7}, {.numGpus = 2});
}

TEST_F(Faults, InCollectives) {
  Program program;
  program.kernels.clear();
  program.replicas = 2;
  Buffer x = program.addInitializedResult(s32({1, 2}));
  Buffer half = program.addTemporary(4), whole = program.addTemporary(8);
  using Kind = CollectiveStep::Kind;
  for (auto [kind, source, target] : {std::tuple(Kind::AllReduce, x, x),
                                      std::tuple(Kind::ReduceScatter, x, half),
                                      std::tuple(Kind::AllGather, half, whole),
                                      std::tuple(Kind::AllToAll, whole, x),
                                      std::tuple(Kind::AllToAll, x, whole),
                                      std::tuple(Kind::Permute, whole, x)})
    program.add(
        CollectiveStep{.kind = kind,
                       .groups = {{0, 1}},
                       .transfers = {{ElementType::S32, source, target}}});
  sweep(program, {4, 8});
}

} // namespace
