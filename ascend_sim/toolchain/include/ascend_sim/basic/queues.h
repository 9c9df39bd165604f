// TPipe, its queues, buffers and pools. Python keeps their state; each object holds only its number there.
#pragma once

#include <tuple>

#include "std.h"
#include "sync.h"
#include "tensors.h"

namespace AscendC {

struct TQueConfig {
  bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
  uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
  TPosition consumer[8] = {};
  bool enableStaticEvtId = false, enableLoopQueue = false;
};

using TBufHandle = uint8_t*;

// TPosition::MAX as the source or target stands for the usual neighbour of the other.
template <TPosition source, TPosition target, int32_t depth, auto mask = 0>
class TQueBind {
 public:
  template <class T>
  ASCEND_SIM_API LocalTensor<T> AllocTensor() {
    static_assert(depth != 0, "a queue of depth 0 works in place: call AllocTensor(tensor)");
    return tensor<T>(ascend_sim::issue("queue.allocate", number_));
  }
  template <class T>
  ASCEND_SIM_API void AllocTensor(LocalTensor<T>& local) {
    local = tensor<T>(ascend_sim::issue("queue.allocate", number_));
  }

  template <class T>
  ASCEND_SIM_API bool EnQue(const LocalTensor<T>& local) {
    return ascend_sim::issue("queue.enqueue", local, number_);
  }
  template <TPosition from, TPosition to, class T>
  ASCEND_SIM_API bool EnQue(const LocalTensor<T>& local) {
    return ascend_sim::issue("queue.enqueue", local, number_, from, to);
  }

  template <class T>
  ASCEND_SIM_API LocalTensor<T> DeQue() {
    static_assert(depth != 0, "a queue of depth 0 works in place: call DeQue(tensor)");
    return tensor<T>(ascend_sim::issue("queue.dequeue", number_));
  }
  template <class T>
  ASCEND_SIM_API void DeQue(LocalTensor<T>& local) {
    local = tensor<T>(ascend_sim::issue("queue.dequeue", number_));
  }
  template <TPosition from, TPosition to, class T>
  ASCEND_SIM_API LocalTensor<T> DeQue() {
    return tensor<T>(ascend_sim::issue("queue.dequeue", number_, from, to));
  }

  template <class T>
  ASCEND_SIM_API void FreeTensor(LocalTensor<T>& local) {
    ascend_sim::issue("queue.free", local, number_);
  }
  ASCEND_SIM_API void FreeAllEvent() { ascend_sim::issue("queue.free_events", number_); }

  ASCEND_SIM_API int32_t GetTensorCountInQue() { return ascend_sim::issue("queue.count", number_); }
  ASCEND_SIM_API bool HasTensorInQue() { return GetTensorCountInQue() > 0; }
  ASCEND_SIM_API bool VacantInQue() { return GetTensorCountInQue() < depth; }
  ASCEND_SIM_API bool HasIdleBuffer() { return ascend_sim::issue("queue.count_free", number_); }

  // For a pool of the program's own. The queue has memory once its last buffer has a place.
  ASCEND_SIM_API void InitStartBufHandle(TBufHandle, uint8_t count, uint32_t) { number_ = -count; }
  template <class Pool>
  ASCEND_SIM_API void InitBufHandle(Pool* pool, uint32_t index, TBufHandle, uint32_t address, uint32_t bytes) {
    auto& own = pool->ascend_sim_pool;
    if (index >= std::size(own.places)) ascend_sim::issue("queue.too_many_places", std::size(own.places));
    own.places[index][0] = address, own.places[index][1] = bytes;
    if (int32_t(index) + 1 != -number_) return;
    const ascend_sim::List<int64_t[2]> places{own.places, index + 1};
    number_ = ascend_sim::issue("queue.init_at", places, pool->number_, source, target, depth);
  }

  template <class... Places>
  ASCEND_SIM_API bool ascend_sim_init(int64_t pool, int64_t count, int64_t bytes, const Places&... places) {
    number_ = ascend_sim::issue("queue.init", count, bytes, pool, source, target, depth, places...);
    return true;
  }

 private:
  template <class T>
  ASCEND_SIM_API static LocalTensor<T> tensor(int64_t ticket) {
    constexpr bool at_source = target == TPosition::MAX || target == TPosition::GM || target == TPosition::CO2;
    return LocalTensor<T>(ascend_sim::slice_of(ticket), at_source ? source : target);
  }

  int32_t number_ = 0;
};

template <TPosition position, int32_t depth, auto mask = 0>
class TQue : public TQueBind<position, TPosition::MAX, depth, mask> {};

template <TPosition source, int32_t depth = 1, auto mask = 0>
class TSCM : public TQueBind<source == TPosition::GM ? source : TPosition::VECOUT, TPosition::TSCM, depth, mask> {};

template <TPosition position = TPosition::LCM>
class TBuf {
 public:
  template <class T>
  ASCEND_SIM_API LocalTensor<T> Get() {
    if (slice_.address < 0) ascend_sim::issue("queue.uninitialised");
    return LocalTensor<T>(slice_, position);
  }
  template <class T>
  ASCEND_SIM_API LocalTensor<T> Get(uint32_t count) {
    return GetWithOffset<T>(count, 0);
  }
  template <class T>
  ASCEND_SIM_API LocalTensor<T> GetWithOffset(uint32_t count, uint32_t bytes) {
    auto local = Get<uint8_t>()[bytes].template ReinterpretCast<T>();
    local.SetSize(count);
    return local;
  }

  // As a queue of one buffer with no flags.
  template <class T>
  ASCEND_SIM_API LocalTensor<T> AllocTensor() {
    return Get<T>();
  }
  template <class T>
  ASCEND_SIM_API void FreeTensor(LocalTensor<T>&) {}

  ASCEND_SIM_API void InitStartBufHandle(TBufHandle, uint8_t, uint32_t) { slice_ = {}; }
  template <class Pool>
  ASCEND_SIM_API void InitBufHandle(Pool* pool, uint32_t, TBufHandle, uint32_t address, uint32_t bytes) {
    slice_ = ascend_sim::slice_of(ascend_sim::issue("memory.init_buffer", bytes, pool->number_, position, address));
  }

  ASCEND_SIM_API bool ascend_sim_init(int64_t pool, int64_t bytes) {
    slice_ = ascend_sim::slice_of(ascend_sim::issue("memory.init_buffer", bytes, pool, position));
    return true;
  }

 private:
  ascend_sim::Slice slice_;
};

}  // namespace AscendC

namespace ascend_sim {

// What TPipe and TBufPool share. The pipe is pool 0.
class Pool {
 public:
  template <class Queue>
  ASCEND_SIM_API bool InitBuffer(Queue& queue, int64_t count, int64_t bytes) {
    return queue.ascend_sim_init(number_, count, bytes);
  }
  template <AscendC::TPosition position>
  ASCEND_SIM_API bool InitBuffer(AscendC::TBuf<position>& buffer, int64_t bytes) {
    return buffer.ascend_sim_init(number_, bytes);
  }
  template <class Other>
  ASCEND_SIM_API bool InitBufPool(Other& pool, uint32_t bytes) {
    pool.number_ = issue("memory.init_pool", bytes, number_, Other::ascend_sim_position, 0);
    return true;
  }
  template <class Other, class Shared>
  ASCEND_SIM_API bool InitBufPool(Other& pool, uint32_t bytes, Shared& shared) {
    pool.number_ = issue("memory.init_pool", bytes, number_, Other::ascend_sim_position, shared.number_);
    return true;
  }
  ASCEND_SIM_API void Reset() { issue("queue.reset", number_); }

 protected:
  ASCEND_SIM_API explicit Pool(int32_t number) : number_(number) {}
  int32_t number_;
};

template <size_t buffers>
struct OwnPool {
  uint32_t used = 0;
  uint8_t count = 0, handles[buffers] = {};
  int64_t places[buffers][2] = {};
};

}  // namespace ascend_sim

#define EXTERN_IMPL_BUFPOOL(Name, position, buffers)                                                                  \
 public:                                                                                                              \
  static constexpr ::AscendC::TPosition ascend_sim_position = position;                                               \
  int32_t number_ = -1;                                                                                               \
  ::ascend_sim::OwnPool<buffers> ascend_sim_pool;                                                                     \
  ASCEND_SIM_API void Init() { ascend_sim_pool.used = ascend_sim_pool.count = 0; }                                    \
  ASCEND_SIM_API void Reset() { ::ascend_sim::issue("queue.reset", number_), Init(); }                                \
  ASCEND_SIM_API ::AscendC::TBufHandle GetBufHandle(uint8_t offset) { return ascend_sim_pool.handles + offset; }      \
  ASCEND_SIM_API uint32_t GetCurAddr() { return ::ascend_sim::issue("memory.pool_start", number_) + ascend_sim_pool.used; } \
  ASCEND_SIM_API void SetCurAddr(uint32_t address) { ascend_sim_pool.used += address - GetCurAddr(); }                \
  ASCEND_SIM_API uint8_t GetCurBufSize() { return ascend_sim_pool.count; }                                            \
  ASCEND_SIM_API void SetCurBufSize(uint8_t count) { ascend_sim_pool.count = count; }

namespace AscendC {

template <TPosition position, uint32_t buffers = 4>
class TBufPool : public ascend_sim::Pool {
 public:
  static constexpr TPosition ascend_sim_position = position;
  ASCEND_SIM_API TBufPool() : Pool(-1) {}
};

class TPipe : public ascend_sim::Pool {
 public:
  ASCEND_SIM_API TPipe() : Pool(0) { Init(); }
  ASCEND_SIM_API ~TPipe() { Destroy(); }
  TPipe(const TPipe&) = delete;

  ASCEND_SIM_API void Init() { ascend_sim::issue("queue.open_pipe", reinterpret_cast<intptr_t>(this)); }
  ASCEND_SIM_API void Destroy() { ascend_sim::issue("queue.close_pipe", reinterpret_cast<intptr_t>(this), true); }
  ASCEND_SIM_API void DestroyWithoutPipeAll() {
    ascend_sim::issue("queue.close_pipe", reinterpret_cast<intptr_t>(this), false);
  }

  using Pool::InitBuffer;
  template <class Queue, class Address, class Length, class... More>
  ASCEND_SIM_API bool InitBuffer(Queue& queue, const std::tuple<Address, Length>& first, const More&... more) {
    using Place = int64_t[2];
    return queue.ascend_sim_init(0, 1 + sizeof...(more), 0, Place{int64_t(std::get<0>(first)), int64_t(std::get<1>(first))},
                                 Place{int64_t(std::get<0>(more)), int64_t(std::get<1>(more))}...);
  }

  template <HardEvent event>
  ASCEND_SIM_API TEventID AllocEventID() {
    return ascend_sim::issue("sync.find_id", event, true);
  }
  template <HardEvent event>
  ASCEND_SIM_API void ReleaseEventID(TEventID id) {
    ascend_sim::issue("sync.release_id", id, event);
  }
  template <HardEvent event>
  ASCEND_SIM_API TEventID FetchEventID() {
    return FetchEventID(event);
  }
  ASCEND_SIM_API TEventID FetchEventID(HardEvent event) { return ascend_sim::issue("sync.find_id", event, false); }
};

}  // namespace AscendC

ASCEND_SIM_API AscendC::TPipe* GetTPipePtr() {
  return reinterpret_cast<AscendC::TPipe*>(ascend_sim::issue("queue.current_pipe"));
}

namespace AscendC {
using ::GetTPipePtr;
}
