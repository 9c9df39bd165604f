// aclblas. `device/acl/blas.py` does the work.
#include <cann_ops_blas.h>

#include <cstring>

#include "connection.h"

namespace {

// The runtime's own errors have larger numbers.
aclblasStatus_t status_of(host::Reply reply) {
  return reply.status > ACLBLAS_STATUS_UNKNOWN ? ACLBLAS_STATUS_EXECUTION_FAILED : aclblasStatus_t(reply.status);
}

// The bits of a float, if the host can read it.
int64_t bits_at(const void* scalar) {
  uint32_t bits = 0;
  if (scalar && !host::is_device_pointer(scalar)) memcpy(&bits, scalar, sizeof bits);
  return bits;
}

}  // namespace

using host::ask;

extern "C" {

aclblasStatus_t aclblasCreate(aclblasHandle_t* handle) {
  host::Reply reply = ask("blas_create", handle, handle ? *handle : nullptr);
  host::store(handle, reply);
  return status_of(reply);
}

aclblasStatus_t aclblasDestroy(aclblasHandle_t handle) {
  host::lift_guards();
  return status_of(ask("blas_destroy", handle));
}

aclblasStatus_t aclblasSetStream(aclblasHandle_t handle, aclrtStream stream) {
  return status_of(ask("blas_set_stream", handle, stream));
}

aclblasStatus_t aclblasGetStream(aclblasHandle_t handle, aclrtStream* stream) {
  host::Reply reply = ask("blas_get_stream", handle, stream);
  host::store(stream, reply);
  return status_of(reply);
}

aclblasStatus_t aclblasSetWorkspace(aclblasHandle_t handle, void* workspace, size_t size) {
  return status_of(ask("blas_set_workspace", handle, workspace, size));
}

aclblasStatus_t aclblasGemmEx(aclblasHandle_t handle, aclblasOperation_t transA, aclblasOperation_t transB, int m, int n,
                              int k, const void* alpha, const void* A, aclDataType Atype, int lda, const void* B,
                              aclDataType Btype, int ldb, const void* beta, void* C, aclDataType Ctype, int ldc,
                              aclblasComputeType_t computeType, aclblasGemmAlgo_t algo) {
  return status_of(ask("blas_gemm_ex", bits_at(alpha), bits_at(beta), handle, transA, transB, m, n, k, alpha, A, Atype,
                       lda, B, Btype, ldb, beta, C, Ctype, ldc, computeType, algo));
}

aclblasStatus_t aclblasSgemmEx(aclblasHandle_t handle, aclblasOperation_t transA, aclblasOperation_t transB, int m, int n,
                               int k, const float* alpha, const float* A, int lda, const float* B, int ldb,
                               const float* beta, float* C, int ldc, aclblasGemmAlgo_t algo) {
  return status_of(ask("blas_sgemm_ex", bits_at(alpha), bits_at(beta), handle, transA, transB, m, n, k, alpha, A, lda, B,
                       ldb, beta, C, ldc, algo));
}
}
