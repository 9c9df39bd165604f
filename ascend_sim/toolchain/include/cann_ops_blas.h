// aclblas: C = alpha op(A) op(B) + beta C, on column-major matrices in GM. alpha and beta are floats on the host.
#pragma once

#include "cann_ops_blas_common.h"

#ifdef __cplusplus
extern "C" {
#endif

aclblasStatus_t aclblasCreate(aclblasHandle_t* handle);  // *handle must be null.
aclblasStatus_t aclblasDestroy(aclblasHandle_t handle);  // It waits for the handle's stream.
aclblasStatus_t aclblasSetStream(aclblasHandle_t handle, aclrtStream stream);
aclblasStatus_t aclblasGetStream(aclblasHandle_t handle, aclrtStream* stream);
aclblasStatus_t aclblasSetWorkspace(aclblasHandle_t handle, void* workspace, size_t workspaceSize);

aclblasStatus_t aclblasGemmEx(aclblasHandle_t handle, aclblasOperation_t transA, aclblasOperation_t transB, int m, int n,
                              int k, const void* alpha, const void* A, aclDataType Atype, int lda, const void* B,
                              aclDataType Btype, int ldb, const void* beta, void* C, aclDataType Ctype, int ldc,
                              aclblasComputeType_t computeType, aclblasGemmAlgo_t algo);
aclblasStatus_t aclblasSgemmEx(aclblasHandle_t handle, aclblasOperation_t transA, aclblasOperation_t transB, int m, int n,
                               int k, const float* alpha, const float* A, int lda, const float* B, int ldb,
                               const float* beta, float* C, int ldc, aclblasGemmAlgo_t algo);

#ifdef __cplusplus
}
#endif
