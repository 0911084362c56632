//===- hlogpu-lsp-server.cpp - The language server for .mlir files --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Pipelines/Registration.h"
#include "HloGpu/Tools/Tool.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"

int main(int argc, char **argv) {
  mlir::hlogpu::hideLlvmOptions();
  mlir::DialectRegistry registry;
  mlir::hlogpu::registerDialects(registry);
  mlir::hlogpu::setVersionPrinter();
  return mlir::failed(mlir::MlirLspServerMain(argc, argv, registry));
}
