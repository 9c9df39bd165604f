#include "connection.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <utility>
#include <vector>

namespace host {

thread_local int last_error;
thread_local char last_message[1024];
volatile bool waiting, out_of_time;

namespace {

// As in `device/protocol.py`.
struct Header {
  uint32_t json_bytes, payload_bytes;
  int64_t status, value;
};

int channel = -1;
pid_t own_worker, connected_process;
char* gm;
std::recursive_mutex lock;
size_t images_sent;

// In a torch binding, Python answers in place of a device. It returns the status.
using Redirect = int64_t (*)(const char* json, const char* payload, size_t size, int64_t* value, char* text);
Redirect redirect;

std::vector<const char*>& images() {
  static auto* all = new std::vector<const char*>;  // Never freed: the last request comes at exit.
  return *all;
}

[[noreturn]] void give_up(const char* what) {
  fprintf(stderr, "ascend-sim: %s\n", what);
  fflush(nullptr);
  _exit(1);
}

void transfer(void* data, size_t size, bool sending) {
  for (char* at = static_cast<char*>(data); size;) {
    ssize_t moved = sending ? ::send(channel, at, size, MSG_NOSIGNAL) : recv(channel, at, size, 0);
    if (moved <= 0 && (moved == 0 || errno != EINTR)) give_up("the simulated device has stopped");
    if (moved > 0) at += moved, size -= moved;
  }
}

// Nobody supervises this program, so it starts the device itself.
int start_worker() {
  int ends[2], lifeline[2];
  int gm_file = memfd_create("gm", 0);
  if (gm_file < 0 || ftruncate(gm_file, GM_END - GM_START) || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) || pipe(lifeline)) {
    give_up("cannot set up the simulated device");
  }
  fcntl(ends[0], F_SETFD, FD_CLOEXEC);
  fcntl(lifeline[1], F_SETFD, FD_CLOEXEC);
  std::string memory = std::to_string(gm_file), socket = std::to_string(ends[1]);
  const char* command[] = {WORKER_COMMAND, memory.c_str(), socket.c_str(), "--standalone", nullptr};
  posix_spawnattr_t own_group;
  posix_spawnattr_init(&own_group);
  posix_spawnattr_setflags(&own_group, POSIX_SPAWN_SETPGROUP);
  if (posix_spawn(&own_worker, command[0], nullptr, &own_group, const_cast<char**>(command), environ)) {
    give_up("cannot start the Python that this program was built with: build it again");
  }
  // However this process ends, its end of the pipe closes, and the kernel then kills the worker.
  fcntl(lifeline[0], F_SETOWN, -own_worker);
  fcntl(lifeline[0], F_SETSIG, SIGKILL);
  fcntl(lifeline[0], F_SETFL, O_ASYNC);
  close(lifeline[0]);
  close(ends[1]);
  channel = ends[0];
  return gm_file;
}

void at_exit(int status, void*) {
  if (getpid() != connected_process) return;
  bool failed = ask("exit").value;
  if (!own_worker) return;
  fflush(nullptr);
  kill(own_worker, SIGKILL);
  waitpid(own_worker, nullptr, 0);
  if (failed && status == 0) _exit(1);
}

void connect() {
  int gm_file;
  const char* lent = getenv(DEVICE_VARIABLE);
  if (!lent || sscanf(lent, "%d,%d", &gm_file, &channel) != 2) gm_file = start_worker();
  unsetenv(DEVICE_VARIABLE);
  fcntl(channel, F_SETFD, FD_CLOEXEC);
  gm = static_cast<char*>(mmap(nullptr, GM_END - GM_START, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, gm_file, 0));
  if (gm == MAP_FAILED) give_up("cannot map the simulated device's memory");
  close(gm_file);
  connected_process = getpid();
  on_exit(at_exit, nullptr);
}

std::string hexadecimal(const std::string& text) {
  std::string digits = "\"";
  for (unsigned char byte : text) digits += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
  return digits + '"';
}

// The caller's stack, as [[file, offset], ...]. The device finds its lines if it ever needs them.
std::string stack() {
  void* frames[24];
  std::string json;
  Dl_info self, found;
  dladdr(reinterpret_cast<void*>(stack), &self);
  for (int level = 0, depth = backtrace(frames, 24); level < depth; ++level) {
    link_map* object;
    if (!dladdr1(frames[level], &found, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP)) continue;
    if (found.dli_fbase == self.dli_fbase || strstr(object->l_name, "/libc.so")) continue;
    char path[4096] = {};
    if (!*object->l_name && readlink("/proc/self/exe", path, sizeof path - 1) < 0) continue;
    json += (json.empty() ? "[" : ",[") + hexadecimal(*path ? path : object->l_name) + ',' +
            std::to_string(reinterpret_cast<uintptr_t>(frames[level]) - object->l_addr) + ']';
  }
  return '[' + json + ']';
}

}  // namespace

Request& Request::add(int64_t number) {
  json_ += ',' + std::to_string(number);
  return *this;
}

Request& Request::add(const std::string& text) {
  json_ += ',' + hexadecimal(text);
  return *this;
}

Reply Request::send(const char* payload, size_t size) {
  std::lock_guard<std::recursive_mutex> guard(lock);
  if (channel < 0 && !redirect) connect();
  refuse_unlaunched_kernel();
  if (size_t number = images_sent; number < images().size()) {
    // An image starts with its size. Sending this one sends those after it first.
    const char* image = images()[images_sent++];
    int64_t image_bytes;
    memcpy(&image_bytes, image, sizeof image_bytes);
    Request("load").add(number).send(image + sizeof image_bytes, image_bytes);
  }

  // Finding frames among torch's many symbols takes a millisecond, and a binding needs its line only for a crash.
  bool with_stack = !redirect || json_.rfind("[\"crash\"", 0) == 0;
  std::string json = "{\"acl\":" + json_ + "],\"stack\":" + (with_stack ? stack() : "[]") + '}';
  if (redirect) {
    int64_t value = 0;
    char text[1024] = {};
    int64_t status = redirect(json.c_str(), payload, size, &value, text);
    return {status, value, text};
  }
  Header header{static_cast<uint32_t>(json.size()), static_cast<uint32_t>(size), 0, 0};
  fflush(stdout);  // So that findings come after what the program has printed.
  waiting = true;
  transfer(&header, sizeof header, true);
  transfer(json.data(), json.size(), true);
  transfer(const_cast<char*>(payload), size, true);
  transfer(&header, sizeof header, false);
  std::string message(header.json_bytes, 0), printed(header.payload_bytes, 0);
  transfer(message.data(), message.size(), false);
  transfer(printed.data(), printed.size(), false);
  waiting = false;
  fwrite(printed.data(), 1, printed.size(), stdout);
  if (std::exchange(out_of_time, false)) raise(SIGXCPU);
  if (header.status) {
    last_error = header.status;
    snprintf(last_message, sizeof last_message, "%s", message.c_str());
  }
  return {header.status, header.value, message};
}

char* mapped(int64_t device_pointer) { return gm + (device_pointer - BASE - GM_START); }

bool is_device_pointer(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer) - BASE < GM_END; }

int64_t device_view(const void* pointer) {
  uintptr_t offset = static_cast<const char*>(pointer) - gm;
  if (gm && offset < GM_END - GM_START) return BASE + GM_START + offset;
  return is_device_pointer(pointer) ? reinterpret_cast<intptr_t>(pointer) : 0;
}

int image_number(const char* image) { return std::find(images().begin(), images().end(), image) - images().begin(); }

}  // namespace host

extern "C" void ascend_sim_register(const char* image) { host::images().push_back(image); }

extern "C" void ascend_sim_redirect(host::Redirect answer) { host::redirect = answer; }
