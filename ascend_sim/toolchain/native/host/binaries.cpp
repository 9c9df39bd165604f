// Compiling at run time, and launching by name. `device/acl/binaries.py` does the work.
#include <acl/acl_rt_compile.h>

#include <cstring>

#include "connection.h"

using host::ask;
using host::store;

namespace {

std::string text(const char* characters) { return characters ? characters : ""; }

}  // namespace

extern "C" {

aclError aclrtcCreateProg(aclrtcProg* prog, const char* source, const char* name, int count, const char** headers,
                          const char** names) {
  if (!prog || !source || count < 0 || (count && !(headers && names))) return ACL_ERROR_RTC_INVALID_INPUT;
  host::Request request("create_program");
  request.add(text(name ? name : "default_program")).add(text(source));
  for (int header = 0; header < count; ++header) request.add(text(names[header])).add(text(headers[header]));
  return store(prog, request.send());
}

aclError aclrtcDestroyProg(aclrtcProg* prog) { return ask("destroy_program", prog ? *prog : nullptr).status; }
aclError aclrtcAddNameExpr(aclrtcProg prog, const char* name) { return ask("add_name", prog, text(name)).status; }

aclError aclrtcCompileProg(aclrtcProg prog, int count, const char** options) {
  host::Request request("compile");
  request.add(prog);
  for (int option = 0; option < count; ++option) request.add(text(options[option]));
  return request.send().status;
}

aclError aclrtcGetCompileLogSize(aclrtcProg prog, size_t* size) {
  auto [status, _, log] = ask("compile_log", prog);
  return store(size, {status, static_cast<int64_t>(log.size() + 1)});
}

aclError aclrtcGetCompileLog(aclrtcProg prog, char* out) {
  auto [status, _, log] = ask("compile_log", prog);
  if (!status) strcpy(out, log.c_str());
  return status;
}

aclError aclrtcGetBinDataSize(aclrtcProg prog, size_t* size) {
  auto [status, _, digits] = ask("binary_data", prog);
  return store(size, {status, static_cast<int64_t>(digits.size() / 2)});
}

aclError aclrtcGetBinData(aclrtcProg prog, char* out) {
  auto [status, _, digits] = ask("binary_data", prog);
  for (size_t at = 0; !status && at < digits.size(); at += 2) *out++ = std::stoi(digits.substr(at, 2), nullptr, 16);
  return status;
}

aclError aclrtcGetLoweredName(aclrtcProg prog, const char* name, const char** lowered) {
  auto [status, _, symbol] = ask("lowered_name", prog, text(name));
  return store(lowered, {status, reinterpret_cast<intptr_t>(strdup(symbol.c_str()))});
}

aclError aclrtBinaryLoadFromData(const void* data, size_t size, const aclrtBinaryLoadOptions*, aclrtBinHandle* binary) {
  return store(binary, host::Request("binary_load_from_data").send(static_cast<const char*>(data), data ? size : 0));
}

aclError aclrtBinaryUnLoad(aclrtBinHandle binary) { return ask("binary_un_load", binary).status; }

aclError aclrtBinaryGetFunction(aclrtBinHandle binary, const char* name, aclrtFuncHandle* function) {
  return store(function, ask("binary_get_function", binary, text(name)));
}

aclError aclrtLaunchKernelWithArgsArray(void* function, uint32_t blocks, aclrtStream stream,
                                        aclrtLaunchKernelCfg* settings, void** arguments) {
  std::string bytes;
  for (int64_t position = 0; int64_t size = ask("parameter_size", function, position).value; ++position) {
    bytes.append(static_cast<const char*>(arguments[position]), size);
  }
  host::Request request("launch_function");
  return request.add(function).add(int64_t{blocks}).add(stream).add(settings).send(bytes.data(), bytes.size()).status;
}
}
