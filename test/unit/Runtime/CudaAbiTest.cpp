//===- CudaAbiTest.cpp - Holds our declarations against NVIDIA's ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The CUDA device declares for itself what it calls. Where a CUDA Toolkit is
// installed, this checks those declarations without a GPU.
//
//===----------------------------------------------------------------------===//

#include "Cuda/ConditionalGraphs.h"
#include "Cuda/Dnn.h"
#include "Cuda/Fft.h"
#include "Cuda/Matmul.h"
#include "Cuda/NcclTeam.h"
#include "Cuda/Solvers.h"

#include <cublasLt.h>
#include <cuda.h>
#include <cudnn.h>
#include <cufftXt.h>
#include <cusolverDn.h>
#include <gtest/gtest.h>
#include <nccl.h>

using namespace mlir::hlogpu::runtime;
using namespace mlir::hlogpu::runtime::cuda;

namespace {

/// Returns whether a call passes both types alike. What a pointer points to
/// counts too, unless one side leaves it opaque.
template <typename Ours, typename Theirs>
constexpr bool isPassedAlike() {
  if constexpr (std::is_void_v<Ours> || std::is_void_v<Theirs>)
    return true;
  else if constexpr (std::is_function_v<Ours>)
    return std::is_same_v<Ours, Theirs>;
  else if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>)
    return std::is_same_v<Ours, Nccl::Config *> ||
           isPassedAlike<std::remove_pointer_t<Ours>,
                         std::remove_pointer_t<Theirs>>();
  else
    return sizeof(Ours) == sizeof(Theirs) &&
           std::is_pointer_v<Ours> == std::is_pointer_v<Theirs> &&
           std::is_floating_point_v<Ours> == std::is_floating_point_v<Theirs>;
}

template <typename... Ours, typename Code, typename... Theirs>
constexpr bool isCalledAlike(int (*)(Ours...), Code (*)(Theirs...)) {
  return sizeof(Code) == sizeof(int) && (isPassedAlike<Ours, Theirs>() && ...);
}

#define SAME_CALL(entry, function)                                             \
  static_assert(                                                               \
      isCalledAlike(static_cast<decltype(entry)::Signature *>(nullptr),        \
                    static_cast<decltype(&function)>(nullptr)))
#define SAME_VALUE(ours, theirs)                                               \
  static_assert(static_cast<int64_t>(ours) == static_cast<int64_t>(theirs))

SAME_CALL(Driver::getErrorName, cuGetErrorName);
SAME_CALL(Driver::getErrorString, cuGetErrorString);
SAME_CALL(Driver::init, cuInit);
SAME_CALL(Driver::driverGetVersion, cuDriverGetVersion);
SAME_CALL(Driver::deviceGetCount, cuDeviceGetCount);
SAME_CALL(Driver::deviceGet, cuDeviceGet);
SAME_CALL(Driver::deviceGetName, cuDeviceGetName);
SAME_CALL(Driver::deviceGetAttribute, cuDeviceGetAttribute);
SAME_CALL(Driver::deviceTotalMem, cuDeviceTotalMem_v2);
SAME_CALL(Driver::primaryCtxRetain, cuDevicePrimaryCtxRetain);
SAME_CALL(Driver::primaryCtxRelease, cuDevicePrimaryCtxRelease_v2);
SAME_CALL(Driver::ctxGetCurrent, cuCtxGetCurrent);
SAME_CALL(Driver::ctxSetCurrent, cuCtxSetCurrent);
SAME_CALL(Driver::memAlloc, cuMemAlloc_v2);
SAME_CALL(Driver::memFree, cuMemFree_v2);
SAME_CALL(Driver::memGetInfo, cuMemGetInfo_v2);
SAME_CALL(Driver::pointerGetAttribute, cuPointerGetAttribute);
SAME_VALUE(Driver::pointerDevice, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
SAME_CALL(Driver::memcpyHtoDAsync, cuMemcpyHtoDAsync_v2);
SAME_CALL(Driver::memcpyDtoHAsync, cuMemcpyDtoHAsync_v2);
SAME_CALL(Driver::memcpyDtoDAsync, cuMemcpyDtoDAsync_v2);
SAME_CALL(Driver::memcpyPeerAsync, cuMemcpyPeerAsync);
SAME_CALL(Driver::memsetD8Async, cuMemsetD8Async);
SAME_CALL(Driver::memsetD32Async, cuMemsetD32Async);
SAME_CALL(Driver::moduleLoadData, cuModuleLoadData);
SAME_CALL(Driver::moduleUnload, cuModuleUnload);
SAME_CALL(Driver::moduleGetFunction, cuModuleGetFunction);
SAME_CALL(Driver::funcSetAttribute, cuFuncSetAttribute);
SAME_CALL(Driver::launchKernel, cuLaunchKernel);
SAME_CALL(Driver::launchHostFunc, cuLaunchHostFunc);
SAME_CALL(Driver::streamCreate, cuStreamCreate);
SAME_CALL(Driver::streamDestroy, cuStreamDestroy_v2);
SAME_CALL(Driver::streamSynchronize, cuStreamSynchronize);
SAME_CALL(Driver::streamQuery, cuStreamQuery);
SAME_CALL(Driver::streamWaitEvent, cuStreamWaitEvent);
SAME_CALL(Driver::eventCreate, cuEventCreate);
SAME_CALL(Driver::eventDestroy, cuEventDestroy_v2);
SAME_CALL(Driver::eventRecord, cuEventRecord);
SAME_CALL(Driver::eventSynchronize, cuEventSynchronize);
SAME_CALL(Driver::eventElapsedTime, cuEventElapsedTime);
SAME_CALL(Driver::streamBeginCapture, cuStreamBeginCapture_v2);
SAME_CALL(Driver::streamEndCapture, cuStreamEndCapture);
SAME_CALL(Driver::graphDestroy, cuGraphDestroy);
SAME_CALL(Driver::graphInstantiate, cuGraphInstantiateWithFlags);
SAME_CALL(Driver::graphExecUpdate, cuGraphExecUpdate_v2);
SAME_CALL(Driver::graphExecDestroy, cuGraphExecDestroy);
SAME_CALL(Driver::graphLaunch, cuGraphLaunch);
SAME_VALUE(Driver::errorInvalidImage, CUDA_ERROR_INVALID_IMAGE);
SAME_VALUE(Driver::errorNoBinary, CUDA_ERROR_NO_BINARY_FOR_GPU);
SAME_VALUE(Driver::errorNotReady, CUDA_ERROR_NOT_READY);
SAME_VALUE(Driver::errorGraphUpdate, CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
SAME_VALUE(Driver::l2CacheSize, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
SAME_VALUE(Driver::capabilityMajor,
           CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
SAME_VALUE(Driver::capabilityMinor,
           CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
SAME_VALUE(Driver::maxSharedBytesOptIn,
           CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
SAME_VALUE(Driver::maxDynamicSharedBytes,
           CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
SAME_VALUE(Driver::streamNonBlocking, CU_STREAM_NON_BLOCKING);
SAME_VALUE(Driver::eventDisableTiming, CU_EVENT_DISABLE_TIMING);
SAME_VALUE(Driver::captureRelaxed, CU_STREAM_CAPTURE_MODE_RELAXED);
SAME_VALUE(Driver::launchBufferPointer, CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT);
SAME_VALUE(Driver::launchBufferSize, CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT);

#define SAME_PLACE(ours, theirs)                                               \
  SAME_VALUE(offsetof(GraphDriver::NodeParams, ours),                          \
             offsetof(CUgraphNodeParams, theirs))

SAME_CALL(GraphDriver::memAllocHost, cuMemAllocHost_v2);
SAME_CALL(GraphDriver::memFreeHost, cuMemFreeHost);
SAME_CALL(GraphDriver::graphCreate, cuGraphCreate);
SAME_CALL(GraphDriver::graphGetNodes, cuGraphGetNodes);
#if CUDA_VERSION >= 12080
SAME_CALL(GraphDriver::graphAddNode, cuGraphAddNode_v2);
SAME_CALL(GraphDriver::conditionCreate, cuGraphConditionalHandleCreate);
SAME_VALUE(GraphDriver::kernelNode, CU_GRAPH_NODE_TYPE_KERNEL);
SAME_VALUE(GraphDriver::childNode, CU_GRAPH_NODE_TYPE_GRAPH);
SAME_VALUE(GraphDriver::conditionalNode, CU_GRAPH_NODE_TYPE_CONDITIONAL);
SAME_VALUE(GraphDriver::ifNode, CU_GRAPH_COND_TYPE_IF);
SAME_VALUE(GraphDriver::whileNode, CU_GRAPH_COND_TYPE_WHILE);
SAME_VALUE(GraphDriver::switchNode, CU_GRAPH_COND_TYPE_SWITCH);
SAME_PLACE(kernel.function, kernel.func);
SAME_PLACE(kernel.grid, kernel.gridDimX);
SAME_PLACE(kernel.block, kernel.blockDimX);
SAME_PLACE(kernel.sharedBytes, kernel.sharedMemBytes);
SAME_PLACE(kernel.arguments, kernel.kernelParams);
SAME_PLACE(child, graph.graph);
SAME_PLACE(conditional.condition, conditional.handle);
SAME_PLACE(conditional.type, conditional.type);
SAME_PLACE(conditional.numBodies, conditional.size);
SAME_PLACE(conditional.bodies, conditional.phGraph_out);
SAME_PLACE(conditional.context, conditional.ctx);
#endif

SAME_CALL(BlasLt::create, cublasLtCreate);
SAME_CALL(BlasLt::destroy, cublasLtDestroy);
SAME_CALL(BlasLt::layoutCreate, cublasLtMatrixLayoutCreate);
SAME_CALL(BlasLt::layoutDestroy, cublasLtMatrixLayoutDestroy);
SAME_CALL(BlasLt::layoutSet, cublasLtMatrixLayoutSetAttribute);
SAME_CALL(BlasLt::productCreate, cublasLtMatmulDescCreate);
SAME_CALL(BlasLt::productDestroy, cublasLtMatmulDescDestroy);
SAME_CALL(BlasLt::productSet, cublasLtMatmulDescSetAttribute);
SAME_CALL(BlasLt::preferenceCreate, cublasLtMatmulPreferenceCreate);
SAME_CALL(BlasLt::preferenceDestroy, cublasLtMatmulPreferenceDestroy);
SAME_CALL(BlasLt::preferenceSet, cublasLtMatmulPreferenceSetAttribute);
SAME_CALL(BlasLt::getHeuristic, cublasLtMatmulAlgoGetHeuristic);
SAME_CALL(BlasLt::matmul, cublasLtMatmul);
SAME_VALUE(BlasLt::realF32, CUDA_R_32F);
SAME_VALUE(BlasLt::realF64, CUDA_R_64F);
SAME_VALUE(BlasLt::realF16, CUDA_R_16F);
SAME_VALUE(BlasLt::realS8, CUDA_R_8I);
SAME_VALUE(BlasLt::complexF32, CUDA_C_32F);
SAME_VALUE(BlasLt::complexF64, CUDA_C_64F);
SAME_VALUE(BlasLt::realS32, CUDA_R_32I);
SAME_VALUE(BlasLt::realBF16, CUDA_R_16BF);
SAME_VALUE(BlasLt::realF8E4M3, CUDA_R_8F_E4M3);
SAME_VALUE(BlasLt::realF8E5M2, CUDA_R_8F_E5M2);
SAME_VALUE(BlasLt::computeF32, CUBLAS_COMPUTE_32F);
SAME_VALUE(BlasLt::computeF64, CUBLAS_COMPUTE_64F);
SAME_VALUE(BlasLt::computeS32, CUBLAS_COMPUTE_32I);
SAME_VALUE(BlasLt::computeTf32, CUBLAS_COMPUTE_32F_FAST_TF32);
SAME_VALUE(BlasLt::batchCount, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT);
SAME_VALUE(BlasLt::batchStride, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET);
SAME_VALUE(BlasLt::transposeA, CUBLASLT_MATMUL_DESC_TRANSA);
SAME_VALUE(BlasLt::transposeB, CUBLASLT_MATMUL_DESC_TRANSB);
SAME_VALUE(BlasLt::epilogue, CUBLASLT_MATMUL_DESC_EPILOGUE);
SAME_VALUE(BlasLt::biasPointer, CUBLASLT_MATMUL_DESC_BIAS_POINTER);
SAME_VALUE(BlasLt::scalePointerA, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER);
SAME_VALUE(BlasLt::epilogueRelu, CUBLASLT_EPILOGUE_RELU);
SAME_VALUE(BlasLt::epilogueGelu, CUBLASLT_EPILOGUE_GELU);
SAME_VALUE(BlasLt::epilogueRelu | BlasLt::epilogueBias,
           CUBLASLT_EPILOGUE_RELU_BIAS);
SAME_VALUE(BlasLt::epilogueGelu | BlasLt::epilogueBias,
           CUBLASLT_EPILOGUE_GELU_BIAS);
SAME_VALUE(BlasLt::maxWorkspaceBytes, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES);
SAME_VALUE(BlasLt::reductionSchemes,
           CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK);
SAME_VALUE(BlasLt::alignmentA, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES);
SAME_VALUE(BlasLt::alignmentB, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES);
SAME_VALUE(BlasLt::alignmentC, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES);
SAME_VALUE(BlasLt::alignmentD, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES);
SAME_VALUE(BlasLt::epilogueBias, CUBLASLT_EPILOGUE_BIAS);
SAME_VALUE(BlasLt::reduceInComputeType, CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE);
SAME_VALUE(BlasLt::notSupported, CUBLAS_STATUS_NOT_SUPPORTED);
SAME_VALUE(offsetof(BlasLt::Heuristic, state),
           offsetof(cublasLtMatmulHeuristicResult_t, state));

SAME_CALL(Blas::create, cublasCreate_v2);
SAME_CALL(Blas::destroy, cublasDestroy_v2);
SAME_CALL(Blas::setStream, cublasSetStream_v2);
SAME_CALL(Blas::trsm, cublasZtrsm_v2);
SAME_CALL(Blas::trsmBatched, cublasZtrsmBatched);
SAME_VALUE(Blas::lower, CUBLAS_FILL_MODE_LOWER);
SAME_VALUE(Blas::upper, CUBLAS_FILL_MODE_UPPER);
SAME_VALUE(Blas::left, CUBLAS_SIDE_LEFT);
SAME_VALUE(Blas::right, CUBLAS_SIDE_RIGHT);
SAME_VALUE(TriangularSolveCall::Transpose::Transpose, CUBLAS_OP_T);
SAME_VALUE(TriangularSolveCall::Transpose::Adjoint, CUBLAS_OP_C);
SAME_VALUE(true, CUBLAS_DIAG_UNIT);

SAME_CALL(Solver::create, cusolverDnCreate);
SAME_CALL(Solver::destroy, cusolverDnDestroy);
SAME_CALL(Solver::setStream, cusolverDnSetStream);
SAME_CALL(Solver::potrfBufferSize, cusolverDnZpotrf_bufferSize);
SAME_CALL(Solver::potrf, cusolverDnZpotrf);
SAME_CALL(Solver::potrfBatched, cusolverDnZpotrfBatched);
SAME_CALL(Blas::getrfBatched, cublasZgetrfBatched);
SAME_CALL(Blas::geqrfBatched, cublasZgeqrfBatched);
SAME_CALL(Solver::getrfBufferSize, cusolverDnZgetrf_bufferSize);
SAME_CALL(Solver::getrf, cusolverDnZgetrf);
SAME_CALL(Solver::geqrfBufferSize, cusolverDnZgeqrf_bufferSize);
SAME_CALL(Solver::geqrf, cusolverDnZgeqrf);
SAME_CALL(Solver::orgqrBufferSize, cusolverDnZungqr_bufferSize);
SAME_CALL(Solver::orgqr, cusolverDnZungqr);
SAME_CALL(Solver::syevdBufferSize, cusolverDnZheevd_bufferSize);
SAME_CALL(Solver::syevd, cusolverDnZheevd);
SAME_CALL(Solver::gesvdBufferSize, cusolverDnZgesvd_bufferSize);
SAME_CALL(Solver::gesvd, cusolverDnZgesvd);
SAME_CALL(Solver::gesvdjBufferSize, cusolverDnZgesvdj_bufferSize);
SAME_CALL(Solver::gesvdj, cusolverDnZgesvdj);
SAME_CALL(Solver::createJacobiOptions, cusolverDnCreateGesvdjInfo);
SAME_CALL(Solver::destroyJacobiOptions, cusolverDnDestroyGesvdjInfo);
SAME_VALUE(Solver::valuesOnly, CUSOLVER_EIG_MODE_NOVECTOR);
SAME_VALUE(Solver::withVectors, CUSOLVER_EIG_MODE_VECTOR);

SAME_CALL(Dnn::create, cudnnCreate);
SAME_CALL(Dnn::destroy, cudnnDestroy);
SAME_CALL(Dnn::setStream, cudnnSetStream);
SAME_CALL(Dnn::createDescriptor, cudnnBackendCreateDescriptor);
SAME_CALL(Dnn::destroyDescriptor, cudnnBackendDestroyDescriptor);
SAME_CALL(Dnn::set, cudnnBackendSetAttribute);
SAME_CALL(Dnn::get, cudnnBackendGetAttribute);
SAME_CALL(Dnn::finalize, cudnnBackendFinalize);
SAME_CALL(Dnn::execute, cudnnBackendExecute);
SAME_VALUE(Dnn::f32, CUDNN_DATA_FLOAT);
SAME_VALUE(Dnn::f64, CUDNN_DATA_DOUBLE);
SAME_VALUE(Dnn::f16, CUDNN_DATA_HALF);
SAME_VALUE(Dnn::bf16, CUDNN_DATA_BFLOAT16);
SAME_VALUE(Dnn::typeHandle, CUDNN_TYPE_HANDLE);
SAME_VALUE(Dnn::typeDataType, CUDNN_TYPE_DATA_TYPE);
SAME_VALUE(Dnn::typeBoolean, CUDNN_TYPE_BOOLEAN);
SAME_VALUE(Dnn::typeInt64, CUDNN_TYPE_INT64);
SAME_VALUE(Dnn::typePointer, CUDNN_TYPE_VOID_PTR);
SAME_VALUE(Dnn::typeConvolutionMode, CUDNN_TYPE_CONVOLUTION_MODE);
SAME_VALUE(Dnn::typeHeuristicMode, CUDNN_TYPE_HEUR_MODE);
SAME_VALUE(Dnn::typeNumericalNote, CUDNN_TYPE_NUMERICAL_NOTE);
SAME_VALUE(Dnn::typePointwiseMode, CUDNN_TYPE_POINTWISE_MODE);
SAME_VALUE(Dnn::typeDescriptor, CUDNN_TYPE_BACKEND_DESCRIPTOR);
SAME_VALUE(Dnn::pointwise, CUDNN_BACKEND_POINTWISE_DESCRIPTOR);
SAME_VALUE(Dnn::convolution, CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR);
SAME_VALUE(Dnn::engine, CUDNN_BACKEND_ENGINE_DESCRIPTOR);
SAME_VALUE(Dnn::config, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
SAME_VALUE(Dnn::heuristic, CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
SAME_VALUE(Dnn::plan, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
SAME_VALUE(Dnn::forwardOp,
           CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR);
SAME_VALUE(Dnn::filterGradientOp,
           CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR);
SAME_VALUE(Dnn::inputGradientOp,
           CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR);
SAME_VALUE(Dnn::pointwiseOp, CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR);
SAME_VALUE(Dnn::graph, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR);
SAME_VALUE(Dnn::variantPack, CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR);
SAME_VALUE(Dnn::tensor, CUDNN_BACKEND_TENSOR_DESCRIPTOR);
SAME_VALUE(Dnn::pointwiseMode, CUDNN_ATTR_POINTWISE_MODE);
SAME_VALUE(Dnn::pointwiseType, CUDNN_ATTR_POINTWISE_MATH_PREC);
SAME_VALUE(Dnn::convolutionType, CUDNN_ATTR_CONVOLUTION_COMP_TYPE);
SAME_VALUE(Dnn::convolutionMode, CUDNN_ATTR_CONVOLUTION_CONV_MODE);
SAME_VALUE(Dnn::convolutionDilations, CUDNN_ATTR_CONVOLUTION_DILATIONS);
SAME_VALUE(Dnn::convolutionStrides, CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES);
SAME_VALUE(Dnn::convolutionHigh, CUDNN_ATTR_CONVOLUTION_POST_PADDINGS);
SAME_VALUE(Dnn::convolutionLow, CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS);
SAME_VALUE(Dnn::convolutionRank, CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS);
SAME_VALUE(Dnn::heuristicMode, CUDNN_ATTR_ENGINEHEUR_MODE);
SAME_VALUE(Dnn::heuristicGraph, CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH);
SAME_VALUE(Dnn::heuristicResults, CUDNN_ATTR_ENGINEHEUR_RESULTS);
SAME_VALUE(Dnn::heuristicDevice, CUDNN_ATTR_ENGINEHEUR_DEVICEPROP);
SAME_VALUE(Dnn::configEngine, CUDNN_ATTR_ENGINECFG_ENGINE);
SAME_VALUE(Dnn::engineNotes, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE);
SAME_VALUE(Dnn::planHandle, CUDNN_ATTR_EXECUTION_PLAN_HANDLE);
SAME_VALUE(Dnn::planConfig, CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG);
SAME_VALUE(Dnn::planWorkspace, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE);
SAME_VALUE(Dnn::planDevice, CUDNN_ATTR_EXECUTION_PLAN_DEVICEPROP);
SAME_VALUE(Dnn::pointwiseOpFunction,
           CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR);
SAME_VALUE(Dnn::pointwiseOpLhs, CUDNN_ATTR_OPERATION_POINTWISE_XDESC);
SAME_VALUE(Dnn::pointwiseOpRhs, CUDNN_ATTR_OPERATION_POINTWISE_BDESC);
SAME_VALUE(Dnn::pointwiseOpResult, CUDNN_ATTR_OPERATION_POINTWISE_YDESC);
SAME_VALUE(Dnn::graphHandle, CUDNN_ATTR_OPERATIONGRAPH_HANDLE);
SAME_VALUE(Dnn::graphOps, CUDNN_ATTR_OPERATIONGRAPH_OPS);
SAME_VALUE(Dnn::tensorAlignment, CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT);
SAME_VALUE(Dnn::tensorType, CUDNN_ATTR_TENSOR_DATA_TYPE);
SAME_VALUE(Dnn::tensorSizes, CUDNN_ATTR_TENSOR_DIMENSIONS);
SAME_VALUE(Dnn::tensorStrides, CUDNN_ATTR_TENSOR_STRIDES);
SAME_VALUE(Dnn::tensorId, CUDNN_ATTR_TENSOR_UNIQUE_ID);
SAME_VALUE(Dnn::tensorIsVirtual, CUDNN_ATTR_TENSOR_IS_VIRTUAL);
SAME_VALUE(Dnn::packIds, CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS);
SAME_VALUE(Dnn::packPointers, CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS);
SAME_VALUE(Dnn::packWorkspace, CUDNN_ATTR_VARIANT_PACK_WORKSPACE);
SAME_VALUE(Dnn::forward.convolution,
           CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC);
SAME_VALUE(Dnn::forward.input, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X);
SAME_VALUE(Dnn::forward.filter, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W);
SAME_VALUE(Dnn::forward.output, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y);
SAME_VALUE(Dnn::inputGradient.convolution,
           CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC);
SAME_VALUE(Dnn::inputGradient.input,
           CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX);
SAME_VALUE(Dnn::inputGradient.filter,
           CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W);
SAME_VALUE(Dnn::inputGradient.output,
           CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY);
SAME_VALUE(Dnn::filterGradient.convolution,
           CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC);
SAME_VALUE(Dnn::filterGradient.input,
           CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X);
SAME_VALUE(Dnn::filterGradient.filter,
           CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW);
SAME_VALUE(Dnn::filterGradient.output,
           CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY);
SAME_VALUE(Dnn::crossCorrelation, CUDNN_CROSS_CORRELATION);
SAME_VALUE(Dnn::add, CUDNN_POINTWISE_ADD);
SAME_VALUE(Dnn::relu, CUDNN_POINTWISE_RELU_FWD);
SAME_VALUE(Dnn::modeFallback, CUDNN_HEUR_MODE_FALLBACK);
SAME_VALUE(Dnn::modeFast, CUDNN_HEUR_MODE_A);
SAME_VALUE(Dnn::noteTensorCores, CUDNN_NUMERICAL_NOTE_TENSOR_CORE);
SAME_VALUE(Dnn::noteNarrowsInputs, CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS);
SAME_VALUE(Dnn::noteNarrowsSums,
           CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION);
SAME_VALUE(Dnn::noteFft, CUDNN_NUMERICAL_NOTE_FFT);
SAME_VALUE(Dnn::noteNondeterministic, CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC);
SAME_VALUE(Dnn::noteWinograd, CUDNN_NUMERICAL_NOTE_WINOGRAD);

SAME_CALL(Fft::create, cufftCreate);
SAME_CALL(Fft::destroy, cufftDestroy);
SAME_CALL(Fft::makePlan, cufftMakePlanMany64);
SAME_CALL(Fft::setAutoAllocation, cufftSetAutoAllocation);
SAME_CALL(Fft::setWorkArea, cufftSetWorkArea);
SAME_CALL(Fft::setStream, cufftSetStream);
SAME_CALL(Fft::execute, cufftXtExec);
SAME_VALUE(Fft::complexToComplex, CUFFT_C2C);
SAME_VALUE(Fft::realToComplex, CUFFT_R2C);
SAME_VALUE(Fft::complexToReal, CUFFT_C2R);
SAME_VALUE(Fft::doublePrecision, CUFFT_Z2Z - CUFFT_C2C);
SAME_VALUE(Fft::forward, CUFFT_FORWARD);
SAME_VALUE(Fft::inverse, CUFFT_INVERSE);

SAME_CALL(Nccl::getUniqueId, ncclGetUniqueId);
SAME_CALL(Nccl::commInit, ncclCommInitRankConfig);
SAME_CALL(Nccl::commGetAsyncError, ncclCommGetAsyncError);
SAME_CALL(Nccl::commAbort, ncclCommAbort);
SAME_CALL(Nccl::commDestroy, ncclCommDestroy);
SAME_CALL(Nccl::groupStart, ncclGroupStart);
SAME_CALL(Nccl::groupEnd, ncclGroupEnd);
SAME_CALL(Nccl::allReduce, ncclAllReduce);
SAME_CALL(Nccl::reduceScatter, ncclReduceScatter);
SAME_CALL(Nccl::allGather, ncclAllGather);
SAME_CALL(Nccl::send, ncclSend);
SAME_CALL(Nccl::receive, ncclRecv);
SAME_VALUE(Nccl::inProgress, ncclInProgress);
SAME_VALUE(Nccl::sum, ncclSum);
SAME_VALUE(Nccl::product, ncclProd);
SAME_VALUE(Nccl::max, ncclMax);
SAME_VALUE(Nccl::min, ncclMin);
SAME_VALUE(Nccl::s8, ncclInt8);
SAME_VALUE(Nccl::u8, ncclUint8);
SAME_VALUE(Nccl::s32, ncclInt32);
SAME_VALUE(Nccl::u32, ncclUint32);
SAME_VALUE(Nccl::s64, ncclInt64);
SAME_VALUE(Nccl::u64, ncclUint64);
SAME_VALUE(Nccl::f16, ncclFloat16);
SAME_VALUE(Nccl::f32, ncclFloat32);
SAME_VALUE(Nccl::f64, ncclFloat64);
SAME_VALUE(Nccl::bf16, ncclBfloat16);
SAME_VALUE(offsetof(Nccl::Config, blocking), offsetof(ncclConfig_t, blocking));
SAME_VALUE(Nccl::Config().padding, NCCL_CONFIG_UNDEF_INT);

/// Binds every entry point to the toolkit's own file.
template <typename Library>
void expectAllSymbols(const std::string &file) {
  Result<SharedLibrary> opened =
      SharedLibrary::open({HLOGPU_CUDA_LIBRARIES "/" + file});
  if (!opened.ok())
    GTEST_SKIP() << opened.status().message();
  Status bound = Library(*opened).getBindingStatus();
  EXPECT_TRUE(bound.ok()) << bound.message();
}

TEST(CudaAbi, Driver) { expectAllSymbols<Driver>("stubs/libcuda.so"); }
TEST(CudaAbi, GraphDriver) {
  if (CUDA_VERSION >= GraphDriver::leastVersion)
    expectAllSymbols<GraphDriver>("stubs/libcuda.so");
}
TEST(CudaAbi, BlasLt) { expectAllSymbols<BlasLt>("libcublasLt.so"); }
TEST(CudaAbi, Blas) { expectAllSymbols<Blas>("libcublas.so"); }
TEST(CudaAbi, Solver) { expectAllSymbols<Solver>("libcusolver.so"); }
TEST(CudaAbi, Dnn) { expectAllSymbols<Dnn>("libcudnn.so.9"); }
TEST(CudaAbi, Fft) { expectAllSymbols<Fft>("libcufft.so"); }
TEST(CudaAbi, Nccl) { expectAllSymbols<Nccl>("libnccl.so"); }

} // namespace
