//===- FfiHandler.cpp - Runs an executable as a call from XLA -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FfiHandler.h"

#include "HloGpu/HostDevice/HostDevice.h"
#include "HloGpu/Runtime/CudaDevice.h"
#include "HloGpu/Runtime/Executor.h"

#include <cfenv>
#include <mutex>

using namespace mlir::hlogpu;
using namespace mlir::hlogpu::python;
using namespace mlir::hlogpu::runtime;

namespace {

/// XLA's threads flush denormals to zero, which the host device must not.
class DefaultFloatEnvironment {
public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment &) = delete;
  ~DefaultFloatEnvironment() { std::fesetenv(&saved); }

private:
  std::fenv_t saved;
};

/// The program on one of XLA's devices.
class Placement {
public:
  /// Any thread may drop XLA's executable.
  ~Placement() {
    CudaContextScope scope(dynamic_cast<CudaDevice *>(device.get()));
    program.reset();
    device.reset();
  }

  /// Does nothing once it has succeeded.
  Status load(const Executable &executable, Platform platform,
              uint32_t ordinal) {
    std::lock_guard lock(mutex);
    if (program)
      return {};
    HLOGPU_TRY_VALUE(devices,
                     platform == Platform::Cuda
                         ? createCudaDevices({.gpus = {ordinal}})
                         : createHostDevices(1, {.foreignMemory = true}));
    device = std::move(devices.front());
    HLOGPU_TRY_VALUE(loaded,
                     LoadedProgram::load(executable, *device,
                                         LoadedProgram::Scratch::Callers));
    program = std::move(loaded);
    return {};
  }

  /// Without a `stream`, runs on the host device.
  Status run(const XLA_FFI_CallFrame &frame, std::optional<void *> stream) {
    std::lock_guard lock(mutex);
    getAddresses({frame.args.args, size_t(frame.args.size)}, parameters);
    getAddresses({frame.rets.rets, size_t(frame.rets.size)}, results);
    if (results.empty())
      return Status::error("the call has no result for scratch memory");
    DeviceAddress scratch = results.back();
    results.pop_back();
    auto issue = [&] { return program->run(parameters, results, scratch); };
    if (stream)
      return static_cast<CudaDevice &>(*device).runOnStream(*stream, issue);
    DefaultFloatEnvironment environment;
    return issue();
  }

private:
  static void getAddresses(std::span<void *> buffers,
                           std::vector<DeviceAddress> &addresses) {
    addresses.clear();
    for (void *buffer : buffers)
      addresses.push_back(reinterpret_cast<DeviceAddress>(
          static_cast<XLA_FFI_Buffer *>(buffer)->data));
  }

  std::mutex mutex;
  std::unique_ptr<Device> device;
  std::unique_ptr<LoadedProgram> program;
  std::vector<DeviceAddress> parameters, results;
};

/// The state of one call in one of XLA's executables, which owns it.
struct Call {
  Placement &getPlacement(int32_t ordinal) {
    std::lock_guard lock(mutex);
    return placements[ordinal];
  }

  Executable executable;
  std::mutex mutex;
  std::map<int32_t, Placement> placements;
};

/// A GPU plugin has its own copy of XLA, which numbers types by itself.
template <Platform>
XLA_FFI_TypeId stateType = XLA_FFI_UNKNOWN_TYPE_ID;

} // namespace

static XLA_FFI_Error *toError(const XLA_FFI_CallFrame &frame,
                              const Status &status) {
  if (status.ok())
    return nullptr;
  std::string message = "hlogpu: " + status.message();
  XLA_FFI_Error_Create_Args error = {.struct_size =
                                         XLA_FFI_Error_Create_Args_STRUCT_SIZE,
                                     .message = message.c_str(),
                                     .errc = XLA_FFI_Error_Code_INTERNAL};
  return frame.api->XLA_FFI_Error_Create(&error);
}

static Result<std::unique_ptr<Call>> createCall(const XLA_FFI_Attrs &attrs) {
  if (attrs.size != 1 || attrs.types[0] != XLA_FFI_AttrType_STRING)
    return Status::error("the call has no executable");
  const auto *bytes = static_cast<const XLA_FFI_ByteSpan *>(attrs.attrs[0]);
  HLOGPU_TRY_VALUE(executable, deserialize({bytes->ptr, bytes->len}));
  auto call = std::make_unique<Call>();
  call->executable = std::move(executable);
  return call;
}

static XLA_FFI_Error *instantiate(const XLA_FFI_CallFrame &frame,
                                  XLA_FFI_TypeId &type) {
  XLA_FFI_State_Set_Args state = {.struct_size =
                                      XLA_FFI_State_Set_Args_STRUCT_SIZE,
                                  .ctx = frame.ctx,
                                  .stage = XLA_FFI_ExecutionStage_INSTANTIATE,
                                  .type_id = &type};
  Status status = catchExceptions([&]() -> Status {
    HLOGPU_TRY_VALUE(call, createCall(frame.attrs));
    state.state = call.release();
    return {};
  });
  return status.ok() ? frame.api->XLA_FFI_State_Set(&state)
                     : toError(frame, status);
}

/// Loading allocates, which can wait for ever on a collective in flight. So a
/// GPU loads in the initialise stage, which XLA ends on all devices before any
/// of them starts a collective. XLA's CPU runtime has no such stage.
static XLA_FFI_Error *initializeOrExecute(const XLA_FFI_CallFrame &frame,
                                          XLA_FFI_TypeId &type,
                                          Platform platform) {
  XLA_FFI_State_Get_Args state = {.struct_size =
                                      XLA_FFI_State_Get_Args_STRUCT_SIZE,
                                  .ctx = frame.ctx,
                                  .stage = XLA_FFI_ExecutionStage_INSTANTIATE,
                                  .type_id = &type};
  if (XLA_FFI_Error *error = frame.api->XLA_FFI_State_Get(&state))
    return error;
  XLA_FFI_DeviceOrdinal_Get_Args ordinal = {
      .struct_size = XLA_FFI_DeviceOrdinal_Get_Args_STRUCT_SIZE,
      .ctx = frame.ctx};
  if (XLA_FFI_Error *error = frame.api->XLA_FFI_DeviceOrdinal_Get(&ordinal))
    return error;
  std::optional<void *> stream;
  if (platform == Platform::Cuda) {
    XLA_FFI_Stream_Get_Args query = {
        .struct_size = XLA_FFI_Stream_Get_Args_STRUCT_SIZE, .ctx = frame.ctx};
    if (XLA_FFI_Error *error = frame.api->XLA_FFI_Stream_Get(&query))
      return error;
    stream = query.stream;
  }
  auto &call = *static_cast<Call *>(state.state);
  Status status = catchExceptions([&]() -> Status {
    Placement &placement = call.getPlacement(ordinal.device_ordinal);
    HLOGPU_TRY(
        placement.load(call.executable, platform, ordinal.device_ordinal));
    if (frame.stage != XLA_FFI_ExecutionStage_EXECUTE)
      return {};
    return placement.run(frame, stream);
  });
  return toError(frame, status.within(call.executable.name));
}

/// XLA refuses a handler of a version above its own. So this gives the version
/// that it needs, which is that of jaxlib 0.10, and not that of the header.
static void describe(XLA_FFI_Metadata &metadata, XLA_FFI_TypeId type) {
  constexpr int major = 0, minor = 3;
  static_assert(XLA_FFI_API_MAJOR == major && XLA_FFI_API_MINOR >= minor);
  metadata.api_version = {.struct_size = XLA_FFI_Api_Version_STRUCT_SIZE,
                          .major_version = major,
                          .minor_version = minor};
  metadata.traits = 0;
  metadata.state_type_id = type;
}

template <Platform platform>
static XLA_FFI_Error *handle(XLA_FFI_CallFrame *frame) {
  auto *extension = frame->extension_start;
  if (extension && extension->type == XLA_FFI_Extension_Metadata) {
    describe(
        *reinterpret_cast<XLA_FFI_Metadata_Extension *>(extension)->metadata,
        stateType<platform>);
    return nullptr;
  }
  return frame->stage == XLA_FFI_ExecutionStage_INSTANTIATE
             ? instantiate(*frame, stateType<platform>)
             : initializeOrExecute(*frame, stateType<platform>, platform);
}

FfiTarget python::getFfiTarget(Platform platform) {
  static constexpr XLA_FFI_TypeInfo info = {
      .struct_size = XLA_FFI_TypeInfo_STRUCT_SIZE,
      .deleter = [](void *call) { delete static_cast<Call *>(call); }};
  if (platform == Platform::Cuda)
    return {handle<Platform::Cuda>, &stateType<Platform::Cuda>, &info};
  return {handle<Platform::Host>, &stateType<Platform::Host>, &info};
}
