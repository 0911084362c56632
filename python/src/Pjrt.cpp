//===- Pjrt.cpp - The PJRT plugin, with Python as its front end -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Pjrt.h"

#include "Bytes.h"
#include "HloGpu/Pjrt/Plugin.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace nb = nanobind;
using namespace mlir::hlogpu;
using namespace mlir::hlogpu::python;
using namespace mlir::hlogpu::runtime;
using pjrt::Program;

static std::string toString(nb::handle object) {
  return std::string(view(nb::cast<nb::bytes>(object)));
}

/// Takes a `_pjrt.Program`.
static Program readProgram(nb::handle program) {
  return {std::make_shared<Executable>(
              nb::cast<const Executable &>(program.attr("executable"))),
          nb::cast<std::vector<uint32_t>>(program.attr("devices")),
          nb::cast<uint32_t>(program.attr("replicas")),
          toString(program.attr("options")),
          toString(program.attr("assignment")),
          toString(program.attr("description")),
          toString(program.attr("notes"))};
}

/// Returns the element type, the shape and the address of each buffer.
static nb::list describe(std::span<const HloGpuBuffer> buffers) {
  nb::list list;
  for (const HloGpuBuffer &buffer : buffers)
    list.append(nb::make_tuple(
        buffer.elementType,
        std::vector<int64_t>(buffer.shape, buffer.shape + buffer.rank),
        reinterpret_cast<uintptr_t>(buffer.data)));
  return list;
}

namespace {

/// Leaves everything to the module `hlogpu._pjrt`.
class PythonFrontend final : public pjrt::Frontend {
public:
  Result<Program> compile(std::string_view code,
                          std::string_view options) override {
    return call<Result<Program>>([&](nb::handle module) {
      return readProgram(
          module.attr("compile")(toBytes(code), toBytes(options)));
    });
  }

  Result<std::string> serialize(const Program &program) override {
    std::string executable = runtime::serialize(*program.executable);
    return call<Result<std::string>>([&](nb::handle module) {
      return toString(module.attr("serialize")(
          toBytes(executable), toBytes(program.options),
          toBytes(program.description), toBytes(program.notes)));
    });
  }

  Result<Program> deserialize(std::string_view bytes,
                              std::string_view options) override {
    return call<Result<Program>>([&](nb::handle module) {
      return readProgram(
          module.attr("deserialize")(toBytes(bytes), toBytes(options)));
    });
  }

  Result<std::map<std::string, float>>
  analyze(const Program &program) override {
    using Costs = std::map<std::string, float>;
    return call<Result<Costs>>([&](nb::handle module) {
      return nb::cast<Costs>(module.attr("analyze")(toBytes(program.notes)));
    });
  }

  Status callHost(const std::string &target, const HloGpuCall &host) override {
    return call<Status>([&](nb::handle module) {
      module.attr("call_host")(target, toBytes({host.config, host.configSize}),
                               describe({host.operands, host.numOperands}),
                               describe({host.results, host.numResults}));
      return Status();
    });
  }

private:
  /// Gives `work` the module. An exception becomes a failure.
  template <typename Outcome>
  static Outcome call(const auto &work) {
    nb::gil_scoped_acquire acquire;
    nb::module_ module = nb::module_::import_("hlogpu._pjrt");
    try {
      return work(module);
    } catch (const nb::python_error &error) {
      return Status::error(toString(module.attr("explain")(error.value())));
    }
  }
};

} // namespace

void python::definePjrt(nb::module_ &module) {
  module.def("get_pjrt_api", [](const std::string &version,
                                const std::vector<std::string> &hostCalls) {
    auto frontend = std::make_unique<PythonFrontend>();
    frontend->version = version;
    frontend->hostCalls = hostCalls;
    return nb::capsule(pjrt::getApi(std::move(frontend)), "pjrt_c_api");
  });
  module.def("finish_pjrt_work", pjrt::finishWork,
             nb::call_guard<nb::gil_scoped_release>());
}
