// aclrtc: compiles Ascend C while the program runs.
#pragma once

#include "acl.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef void* aclrtcProg;

static const int ACL_ERROR_RTC_INVALID_PROG = 176000;
static const int ACL_ERROR_RTC_INVALID_INPUT = 176001;
static const int ACL_ERROR_RTC_INVALID_OPTION = 176002;
static const int ACL_ERROR_RTC_COMPILATION = 176003;
static const int ACL_ERROR_RTC_LINKING = 176004;
static const int ACL_ERROR_RTC_NO_NAME_EXPR_AFTER_COMPILATION = 176005;
static const int ACL_ERROR_RTC_NO_LOWERED_NAMES_BEFORE_COMPILATION = 176006;
static const int ACL_ERROR_RTC_NAME_EXPR_NOT_VALID = 176007;
static const int ACL_ERROR_RTC_PROG_CREATION_FAILURE = 276000;
static const int ACL_ERROR_RTC_OUT_OF_MEMORY = 276001;
static const int ACL_ERROR_RTC_FAILURE = 576000;

aclError aclrtcCreateProg(aclrtcProg* prog, const char* source, const char* name, int numHeaders, const char** headers,
                          const char** includeNames);
aclError aclrtcDestroyProg(aclrtcProg* prog);
aclError aclrtcAddNameExpr(aclrtcProg prog, const char* name);
aclError aclrtcCompileProg(aclrtcProg prog, int numOptions, const char** options);
aclError aclrtcGetCompileLogSize(aclrtcProg prog, size_t* size);
aclError aclrtcGetCompileLog(aclrtcProg prog, char* log);
aclError aclrtcGetBinDataSize(aclrtcProg prog, size_t* size);
aclError aclrtcGetBinData(aclrtcProg prog, char* data);
aclError aclrtcGetLoweredName(aclrtcProg prog, const char* name, const char** lowered);

#ifdef __cplusplus
}
#endif
