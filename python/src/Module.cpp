//===- Module.cpp - The extension module hlogpu._native -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// python/hlogpu/_native.pyi describes what this defines.
//
//===----------------------------------------------------------------------===//

#include "Bytes.h"
#include "Compiler.h"
#include "DlPack.h"
#include "FfiHandler.h"
#include "HloGpu/Runtime/ByteSize.h"
#include "HloGpu/Runtime/CudaDevice.h"
#include "HloGpu/Runtime/File.h"
#include "Pjrt.h"

#include <future>
#include <map>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace nb = nanobind;
using namespace nb::literals;
using namespace mlir::hlogpu::python;
using namespace mlir::hlogpu::runtime;

/// A name or a message may come from a program that is no valid UTF-8.
static nb::object toText(std::string_view text) {
  return toBytes(text).attr("decode")("utf-8", "backslashreplace");
}

/// Raises the exception of that name from the Python package.
static void check(const Status &status, const char *exception) {
  if (status.ok())
    return;
  nb::object type = nb::module_::import_("hlogpu._errors").attr(exception);
  PyErr_SetObject(type.ptr(), toText(status.message()).ptr());
  throw nb::python_error();
}

/// Returns the value of `work`, during which other Python threads may run.
template <typename Work>
static auto getValue(const char *exception, const Work &work) {
  auto result = [&] {
    nb::gil_scoped_release release;
    return work();
  }();
  check(result.status(), exception);
  return std::move(*result);
}

/// Does the same for `work` that takes a stop token. It runs on a thread of its
/// own, so that this one can handle signals, and stops if a handler raises.
template <typename Work>
static auto getValueUnlessInterrupted(const char *exception, const Work &work) {
  bool isInterrupted = false;
  auto result = [&] {
    nb::gil_scoped_release release;
    std::stop_source stop;
    auto future = std::async(std::launch::async, work, stop.get_token());
    while (!isInterrupted && future.wait_for(std::chrono::milliseconds(50)) ==
                                 std::future_status::timeout) {
      nb::gil_scoped_acquire acquire;
      isInterrupted = PyErr_CheckSignals() != 0;
    }
    stop.request_stop();
    return future.get();
  }();
  if (isInterrupted)
    throw nb::python_error();
  check(result.status(), exception);
  return std::move(*result);
}

/// Returns what `work` makes of the program in `bytes`.
template <typename Work, typename... Args>
static auto workOn(const nb::bytes &bytes, const std::string &name,
                   const Work &work, const Args &...args) {
  return getValueUnlessInterrupted(
      "CompileError", [&, data = view(bytes)](const std::stop_token &stop) {
        return work({data, name, stop}, args...);
      });
}

static nb::list describe(const std::vector<ArrayType> &types) {
  nb::list list;
  for (const ArrayType &type : types)
    list.append(
        nb::make_tuple(std::string(getName(type.elementType)), type.shape));
  return list;
}

static void defineExecutable(nb::module_ &module) {
  nb::class_<Executable>(module, "Executable")
      .def_static("deserialize",
                  [](const nb::bytes &bytes) {
                    return getValue("Error", [data = view(bytes)] {
                      return deserialize(data);
                    });
                  })
      .def("serialize",
           [](const Executable &self) { return toBytes(serialize(self)); })
      .def("count_costs", countCosts)
      .def_prop_ro("name",
                   [](const Executable &self) { return toText(self.name); })
      .def_ro("chip", &Executable::chip)
      .def_prop_ro("num_devices", &Executable::getNumDevices)
      .def_prop_ro("scratch_bytes", LoadedProgram::getScratchBytes)
      .def_prop_ro(
          "parameters",
          [](const Executable &self) { return describe(self.parameters); })
      .def_prop_ro("results",
                   [](const Executable &self) {
                     return describe(self.getResultTypes());
                   })
      .def_prop_ro("holders",
                   [](const Executable &self) {
                     nb::list holders;
                     for (const Output &result : self.results)
                       holders.append(result.parameter);
                     return holders;
                   })
      .def_prop_ro("custom_call_targets",
                   [](const Executable &self) {
                     std::vector<std::string> targets;
                     (void)walkActions<CustomCallStep>(
                         self.steps, [&](const CustomCallStep &step) {
                           targets.push_back(step.target);
                           return Status();
                         });
                     return targets;
                   })
      .def_prop_ro("cubins", [](const Executable &self) {
        nb::dict cubins;
        std::map<const std::string *, nb::bytes> copies = {
            {nullptr, toBytes("")}};
        for (const Kernel &kernel : self.kernels) {
          auto [copy, isNew] = copies.try_emplace(kernel.cubin.get());
          if (isNew)
            copy->second = toBytes(*kernel.cubin);
          cubins[kernel.name.c_str()] = copy->second;
        }
        return cubins;
      });
}

static void defineCompiler(nb::module_ &module) {
  nb::class_<Options>(module, "Options")
      .def(nb::init<>())
      .def("__copy__", [](const Options &self) { return self; })
      .def_rw("chip", &Options::chip)
      .def_rw("toolkit", &Options::toolkit)
      .def_rw("dump_dir", &Options::dumpDirectory)
      .def_rw("tuning_file", &Options::tuningFile)
      .def_rw("autotune", &Options::autotune)
      .def_rw("pipeline", &Options::pipeline)
      .def_rw("memory_limit", &Options::memoryLimit)
      .def_rw("fast_math", &Options::fastMath)
      .def_rw("strict_products", &Options::strictProducts)
      .def_rw("cubins", &Options::cubins);
  module.def("compile", [](const nb::bytes &bytes, const std::string &name,
                           const Options &options) {
    Compiled compiled = workOn(bytes, name, compileSource, options);
    if (!compiled.warnings.empty())
      nb::module_::import_("warnings").attr("warn")(toText(compiled.warnings));
    return nb::make_tuple(std::move(compiled.executable), compiled.report);
  });
  module.def("explain", [](const nb::bytes &bytes, const std::string &name,
                           const Options &options) {
    return toBytes(workOn(bytes, name, explainSource, options));
  });
  module.def("optimize", [](const nb::bytes &bytes, const std::string &name,
                            const std::string &pipeline, bool asHlo) {
    return toBytes(workOn(bytes, name, optimizeSource, pipeline, asHlo));
  });
  module.def("read_program", [](const nb::bytes &bytes) {
    std::string path(view(bytes));
    return toBytes(getValue("CompileError", [&] { return readProgram(path); }));
  });
  module.def("parse_byte_size",
             [](const std::string &text) { return parseByteSize(text); });
  module.def("find_in_toolkit", findInToolkit);
  module.attr("version") = getCompilerVersion();
  module.attr("llvm_version") = getLlvmVersion();
}

static nb::list
run(Runner &runner,
    const std::vector<std::pair<InputArray, std::string>> &inputs) {
  std::vector<ArrayView> views;
  for (const auto &[array, elementType] : inputs) {
    Result<ArrayView> view = viewArray(array, elementType, runner.getGpu());
    check(view.status().within("input ", views.size()), "RunError");
    views.push_back(std::move(*view));
  }
  nb::list results;
  auto work = [&](const std::stop_token &stop) {
    return runner.run(views, stop);
  };
  for (const OwnedArray &result : getValueUnlessInterrupted("RunError", work))
    results.append(exportArray(result, runner.getGpu()));
  return results;
}

static void defineRuntime(nb::module_ &module) {
  nb::class_<Runner>(module, "Runner")
      .def_static(
          "create",
          [](std::shared_ptr<const Executable> executable,
             std::optional<uint32_t> gpu, bool checks,
             const std::vector<std::string> &libraries) {
            return getValue("RunError", [&] {
              return Runner::create(executable, {gpu, checks, libraries});
            });
          },
          "executable"_a, "gpu"_a.none(), "check"_a, "libraries"_a)
      .def("run", run)
      .def_prop_ro("stream", [](const Runner &self) {
        return reinterpret_cast<uintptr_t>(self.getStream());
      });
  module.def("list_gpu_chips", [] {
    std::vector<std::string> chips;
    if (Result<std::vector<CudaGpu>> gpus = listCudaGpus(); gpus.ok())
      for (const CudaGpu &gpu : *gpus)
        chips.push_back(gpu.chip);
    return chips;
  });
  module.def("write_file", [](const nb::bytes &path, const nb::bytes &bytes) {
    check(writeFile(std::string(view(path)), view(bytes)), "FileError");
  });
  module.def("get_ffi_target", [](bool isGpu) {
    FfiTarget target = getFfiTarget(isGpu ? Platform::Cuda : Platform::Host);
    return nb::make_tuple(nb::capsule(reinterpret_cast<void *>(target.handler)),
                          nb::capsule(target.stateType),
                          nb::capsule(target.stateInfo));
  });
}

NB_MODULE(_native, module) {
  // JAX's caches keep executables to the end of the process.
  nb::set_leak_warnings(false);
  registerAllPasses();
  defineExecutable(module);
  defineCompiler(module);
  defineRuntime(module);
  definePjrt(module);
}
