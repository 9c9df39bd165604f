// Writes an API call into the mailbox. `device/records.py` describes the words, and reads them.
#include <algorithm>
#include <cstring>

#include "runtime.h"

namespace runtime {

bool building;

namespace {

constexpr int64_t TICKS_PER_CALL = 4;
constexpr size_t LONGEST_TEXT = 16384;

int64_t* next_word;
int gm_slots;

template <class... Words>
void write(Words... words) {
  if (next_word + sizeof...(words) > core->header + MAILBOX_WORDS) fault("fault.arguments", MAILBOX_WORDS * 8);
  ((*next_word++ = (int64_t)words), ...);
}

// GM addresses and immediates go beside the record, so that the record is the same for every tile of a loop.
int slot(int64_t value) {
  if (gm_slots == GM_SLOT_COUNT) fault("fault.arguments", GM_SLOT_COUNT);
  core->header[GM_SLOTS + gm_slots] = value;
  return gm_slots++;
}

int gm_slot(const volatile void* pointer) { return slot(reinterpret_cast<intptr_t>(pointer) - BASE); }

__attribute__((noinline)) void take_turns(void* frame) {
  uintptr_t stack[DEEPEST_STACK];
  core->last_turn = ticks;
  flush_accesses();
  begin_at("core.take_turns", stack, walk(frame, stack, DEEPEST_STACK));
  ascend_sim_send();
}

}  // namespace

void begin_at(const char* name, const uintptr_t* stack, int depth) {
  building = true;
  next_word = core->header + HEADER_WORDS;
  gm_slots = 0;
  write(name, depth);
  for (int level = 0; level < depth; ++level) write(stack[level]);
}

}  // namespace runtime

using namespace runtime;

__attribute__((noipa)) static void on_alarm() {
  if (thread) {
    thread_step(__builtin_frame_address(0));
  } else if (core && ticks - core->last_turn >= TICKS_PER_TURN && !building) {
    take_turns(__builtin_frame_address(0));
  }
}

// The compiler calls this in every basic block of the learner's code.
ASCEND_SIM_EXPORT FRAMELESS void __sanitizer_cov_trace_pc() {
  if (++ticks >= alarm_tick) on_alarm();
}

ASCEND_SIM_EXPORT void ascend_sim_begin(const char* name) {
  if (core && !thread && ticks - core->last_turn >= TICKS_PER_TURN) take_turns(__builtin_frame_address(0));
  flush_accesses();
  ticks += TICKS_PER_CALL;
  uintptr_t stack[DEEPEST_STACK];
  begin_at(name, stack, walk(__builtin_frame_address(0), stack, DEEPEST_STACK));
}

ASCEND_SIM_EXPORT int64_t ascend_sim_send() {
  building = false;
  yield((next_word - core->header) * sizeof(int64_t));
  if (out_of_time) fault("fault.timeout", 0);
  return core->header[REPLY];
}

ASCEND_SIM_EXPORT void ascend_sim_put(char tag, int64_t value) { write(tag, value); }

ASCEND_SIM_EXPORT void ascend_sim_put_named(char tag, const char* name, int64_t value) { write(tag, name, value); }

ASCEND_SIM_EXPORT void ascend_sim_put_immediate(const char* type, int64_t bits) { write('x', type, slot(bits)); }

ASCEND_SIM_EXPORT void ascend_sim_put_text(const char* text) {
  size_t length = text ? strnlen(text, LONGEST_TEXT) : 0;
  write('s', length);
  for (size_t at = 0; at < length; at += sizeof(int64_t)) {
    int64_t word = 0;
    memcpy(&word, text + at, std::min(length - at, sizeof word));
    write(word);
  }
}

ASCEND_SIM_EXPORT void ascend_sim_put_pointer(const char* type, const volatile void* pointer) {
  auto address = reinterpret_cast<uintptr_t>(pointer);
  uintptr_t on_chip = address - reinterpret_cast<uintptr_t>(ascend_sim_chip);
  if (on_chip < CORE_BYTES) {
    write('p', type, on_chip);
  } else if (address < SPACE_BYTES) {
    write('o', type, address);
  } else {
    write('g', type, gm_slot(pointer));
  }
}

ASCEND_SIM_EXPORT void ascend_sim_put_global(const char* type, const volatile void* pointer, bool bypasses_l2) {
  write('G', type, gm_slot(pointer), bypasses_l2);
}

ASCEND_SIM_EXPORT void ascend_sim_put_local(const char* type, const ascend_sim::Slice* slice) {
  write('t', type, slice->address, slice->bytes, slice->buffer_start, slice->buffer_end, slice->queue_buffer);
}
