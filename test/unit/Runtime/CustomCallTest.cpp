//===- CustomCallTest.cpp - Tests custom calls from a library -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Runtime/CustomCall.h"
#include "Programs.h"

using namespace mlir::hlogpu::runtime;

namespace {

TEST(CustomCall, FindsTargetsInALibrary) {
  CustomCallRegistry registry;
  EXPECT_TRUE(failsWith(registry.addLibrary("./missing.so"), "missing.so"));
  ASSERT_EQ(describe(registry.addLibrary(HLOGPU_CUSTOM_CALLS)), "ok");

  Array x = f32({1, 2}), y = f32({0, 0});
  auto negate = [&](Platform platform, const ArrayType &type) {
    return registry.call(platform, "test.negate", "", {{{&type, x.data()}}},
                         {{{&type, y.data()}}});
  };
  EXPECT_EQ(describe(negate(Platform::Host, x.getType())), "ok");
  EXPECT_EQ(getValues<float>(y), (Floats{-1, -2}));
  EXPECT_TRUE(failsWith(negate(Platform::Host, {ElementType::S32, {2}}),
                        "'test.negate' failed: it takes an f32 vector"));
  EXPECT_TRUE(failsWith(negate(Platform::Cuda, x.getType()),
                        "exports hlogpu_cuda_test_negate"));

  registry.add(Platform::Host, "test.negate",
               [](const HloGpuCall &) { return Status::error("first"); });
  EXPECT_TRUE(failsWith(negate(Platform::Host, x.getType()), "first"));
}

TEST(SharedLibrary, SaysWhyOneThatIsThereDoesNotLoad) {
  std::string broken = HLOGPU_INPUTS "/version1.hlogpu";
  EXPECT_TRUE(failsWith(
      SharedLibrary::open({"libmissing.so", broken, "./missing.so"}), broken));
  EXPECT_TRUE(failsWith(SharedLibrary::open({"libmissing.so", "./other.so"}),
                        "libmissing.so"));
}

} // namespace
