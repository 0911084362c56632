// Plays XLA's part in a foreign call on a GPU, by jaxlib's own header.

#include "xla/ffi/api/c_api.h"

#include <stdio.h>

typedef struct {
  void *stream;
  int32_t ordinal;
} Context;

static void *state;
static char message[1024];

static XLA_FFI_Error *createError(XLA_FFI_Error_Create_Args *args) {
  snprintf(message, sizeof(message), "%s", args->message);
  return (XLA_FFI_Error *)message;
}

static XLA_FFI_Error *setState(XLA_FFI_State_Set_Args *args) {
  state = args->state;
  return NULL;
}

static XLA_FFI_Error *getState(XLA_FFI_State_Get_Args *args) {
  args->state = state;
  return NULL;
}

static XLA_FFI_Error *getStream(XLA_FFI_Stream_Get_Args *args) {
  args->stream = ((Context *)args->ctx)->stream;
  return NULL;
}

static XLA_FFI_Error *getOrdinal(XLA_FFI_DeviceOrdinal_Get_Args *args) {
  args->device_ordinal = ((Context *)args->ctx)->ordinal;
  return NULL;
}

static const XLA_FFI_Api api = {.XLA_FFI_Error_Create = createError,
                                .XLA_FFI_State_Set = setState,
                                .XLA_FFI_State_Get = getState,
                                .XLA_FFI_Stream_Get = getStream,
                                .XLA_FFI_DeviceOrdinal_Get = getOrdinal};

// These return the message of an error, or null.

const char *instantiate(XLA_FFI_Handler *handler, const char *bytes,
                        size_t size) {
  XLA_FFI_AttrType type = XLA_FFI_AttrType_STRING;
  void *executable = &(XLA_FFI_ByteSpan){bytes, size};
  XLA_FFI_CallFrame frame = {
      .api = &api,
      .stage = XLA_FFI_ExecutionStage_INSTANTIATE,
      .attrs = {.size = 1, .types = &type, .attrs = &executable}};
  return (const char *)handler(&frame);
}

const char *call(XLA_FFI_Handler *handler, XLA_FFI_ExecutionStage stage,
                 int ordinal, void *stream, void **addresses, int numOperands,
                 int numResults) {
  XLA_FFI_Buffer buffers[numOperands + numResults];
  void *pointers[numOperands + numResults];
  for (int i = 0; i < numOperands + numResults; ++i) {
    buffers[i] = (XLA_FFI_Buffer){.data = addresses[i]};
    pointers[i] = &buffers[i];
  }
  Context context = {stream, ordinal};
  XLA_FFI_CallFrame frame = {
      .api = &api,
      .ctx = (XLA_FFI_ExecutionContext *)&context,
      .stage = stage,
      .args = {.size = numOperands, .args = pointers},
      .rets = {.size = numResults, .rets = pointers + numOperands}};
  return (const char *)handler(&frame);
}

void destroy(const XLA_FFI_TypeInfo *info) { info->deleter(state); }
