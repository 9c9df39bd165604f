// What the two-step calls of packaged operators take.
#pragma once

#include "../acl/acl.h"

typedef int32_t aclnnStatus;
typedef struct aclTensor aclTensor;
typedef struct aclOpExecutor aclOpExecutor;
#define ACLNN_SUCCESS 0

extern "C" {

// Strides, if given, must be those of a contiguous tensor.
aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType, const int64_t* stride,
                           int64_t offset, aclFormat format, const int64_t* storageDims, uint64_t storageDimsNum,
                           void* tensorData);
aclnnStatus aclDestroyTensor(const aclTensor* tensor);
aclnnStatus aclnnInit(const char* configPath);
aclnnStatus aclnnFinalize();

}
