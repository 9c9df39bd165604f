// `AscendC::Reg`: loads, stores and the barriers between them.
#pragma once

#include "basic.h"

namespace AscendC::Reg {

using AddrReg = steps::Address;
using UnalignRegForLoad = steps::UnalignedLoad;
using UnalignRegForStore = steps::UnalignedStore;

enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class MaskDist { DIST_NORM = 1, DIST_US = 2, DIST_PACK = 2, DIST_DS = 0 };  // The spacing of `load_mask`.
ASCEND_SIM_ENUM(MemType, int, VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL)
ASCEND_SIM_ENUM(LoadDist, int, DIST_NORM, DIST_BRC_B8, DIST_BRC_B16, DIST_BRC_B32, DIST_US_B8, DIST_US_B16, DIST_DS_B8,
                DIST_DS_B16, DIST_UNPACK_B8, DIST_UNPACK_B16, DIST_UNPACK_B32, DIST_UNPACK4_B8, DIST_BLK, DIST_E2B_B16,
                DIST_E2B_B32, DIST_DINTLV_B8, DIST_DINTLV_B16, DIST_DINTLV_B32)
ASCEND_SIM_ENUM(StoreDist, int, DIST_NORM, DIST_NORM_B8, DIST_NORM_B16, DIST_NORM_B32, DIST_FIRST_ELEMENT_B8,
                DIST_FIRST_ELEMENT_B16, DIST_FIRST_ELEMENT_B32, DIST_PACK_B16, DIST_PACK_B32, DIST_PACK_B64,
                DIST_PACK4_B32, DIST_INTLV_B8, DIST_INTLV_B16, DIST_INTLV_B32)

template <auto dist, decltype(dist) first = decltype(dist){}>
inline constexpr int interleaved_size = [] {
  static_assert(dist >= first, "two registers need an interleaving mode, such as DIST_DINTLV_B32 or DIST_INTLV_B32");
  return 1 << (static_cast<int>(dist) - static_cast<int>(first));
}();
template <LoadDist dist>
inline constexpr int load_size = interleaved_size<dist, LoadDist::DIST_DINTLV_B8>;
template <StoreDist dist>
inline constexpr int store_size = interleaved_size<dist, StoreDist::DIST_INTLV_B8>;

#define ASCEND_SIM_UPDATING static_assert(post == PostLiteral::POST_MODE_UPDATE, "this form has only POST_MODE_UPDATE")
#define ASCEND_SIM_DEFAULT_POST PostLiteral post = PostLiteral::POST_MODE_UPDATE

template <class T>
ASCEND_SIM_API AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, uint16_t index1 = 0, uint32_t stride1 = 0,
                                     uint16_t index2 = 0, uint32_t stride2 = 0, uint16_t index3 = 0, uint32_t stride3 = 0) {
  return {int32_t(index0 * stride0 + index1 * stride1 + index2 * stride2 + index3 * stride3) * int64_t{sizeof(T)}};
}
template <MemType earlier, MemType later>
ASCEND_SIM_API void LocalMemBar() {
  steps::step({}, "barrier", earlier, later);
}

template <class T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, class U, ASCEND_SIM_IF_REGISTER(U)>
ASCEND_SIM_API void LoadAlign(U& dst, T* src, AddrReg offset = {}) {
  steps::load(dist, sizeof(T), dst, steps::moved(src, offset.bytes));
}
template <class T = DefaultType, PostLiteral post, LoadDist dist = LoadDist::DIST_NORM, class U, ASCEND_SIM_IF_REGISTER(U)>
ASCEND_SIM_API void LoadAlign(U& dst, T*& src, int32_t stride) {
  ASCEND_SIM_UPDATING;
  steps::load(dist, sizeof(T), dst, src);
  src += stride;
}
template <class T = DefaultType, LoadDist dist, class U>
ASCEND_SIM_API void LoadAlign(U& even, U& odd, T* src, AddrReg offset = {}) {
  steps::load_two(load_size<dist>, even, odd, steps::moved(src, offset.bytes));
}
template <class T = DefaultType, PostLiteral post, LoadDist dist, class U>
ASCEND_SIM_API void LoadAlign(U& even, U& odd, T*& src, int32_t stride) {
  ASCEND_SIM_UPDATING;
  steps::load_two(load_size<dist>, even, odd, src);
  src += stride;
}
template <class T = DefaultType, DataCopyMode, class U>
ASCEND_SIM_API void LoadAlign(U& dst, T* src, uint32_t block_stride, const MaskReg& mask) {
  steps::load_blocks(dst, src, block_stride, mask);
}
template <class T = DefaultType, DataCopyMode, PostLiteral post, class U>
ASCEND_SIM_API void LoadAlign(U& dst, T*& src, uint32_t block_stride, uint32_t repeat_stride, const MaskReg& mask) {
  T* next = steps::moved(src, int32_t(repeat_stride) * 32);
  steps::load_blocks(dst, post == PostLiteral::POST_MODE_UPDATE ? src : next, block_stride, mask);
  if (post == PostLiteral::POST_MODE_UPDATE) src = next;
}
template <class T, MaskDist dist = MaskDist::DIST_NORM>
ASCEND_SIM_API void LoadAlign(MaskReg& dst, T* src, AddrReg offset = {}) {
  steps::load_mask(static_cast<int>(dist), dst, steps::moved(src, offset.bytes));
}
template <class T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM>
ASCEND_SIM_API void LoadAlign(MaskReg& dst, T*& src, int32_t bytes) {
  ASCEND_SIM_UPDATING;
  steps::load_mask(static_cast<int>(dist), dst, src);
  src = steps::moved(src, bytes);
}

template <class T = DefaultType, class U>
ASCEND_SIM_API void Load(U& dst, T* src) {
  steps::load("ANYWHERE", sizeof(T), dst, src);
}
template <class T>
ASCEND_SIM_API void LoadUnAlignPre(UnalignRegForLoad& buffer, T* src, AddrReg offset = {}) {
  steps::prime(buffer, steps::moved(src, offset.bytes));
}
template <class T = DefaultType, class U>
ASCEND_SIM_API void LoadUnAlign(U& dst, UnalignRegForLoad& buffer, T* src, AddrReg offset = {}, uint32_t = 0) {
  steps::load("UNALIGNED", sizeof(T), dst, steps::moved(src, offset.bytes), buffer.value);
}
template <class T = DefaultType, ASCEND_SIM_DEFAULT_POST, class U>
ASCEND_SIM_API void LoadUnAlign(U& dst, UnalignRegForLoad& buffer, T*& src, uint32_t stride) {
  ASCEND_SIM_UPDATING;
  steps::load("UNALIGNED", sizeof(T), dst, src, buffer.value);
  src += stride;
}
template <class T0 = DefaultType, class T1, class T2 = DefaultType, class U, class Index>
ASCEND_SIM_API void Gather(U& dst, T1* src, Index& index, const MaskReg& mask) {
  steps::gather(dst, src, index, mask);
}
template <class T = DefaultType, class U, class Index>
ASCEND_SIM_API void GatherB(U& dst, T* src, Index& index, const MaskReg& mask) {
  steps::gather_blocks(dst, src, index, mask);
}

template <class T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, class U, ASCEND_SIM_IF_REGISTER(U)>
ASCEND_SIM_API void StoreAlign(T* dst, U& src, const MaskReg& mask) {
  steps::store(dist, sizeof(T), dst, src, mask.value);
}
template <class T = DefaultType, PostLiteral post, StoreDist dist = StoreDist::DIST_NORM, class U>
ASCEND_SIM_API void StoreAlign(T*& dst, U& src, int32_t stride, const MaskReg& mask) {
  ASCEND_SIM_UPDATING;
  steps::store(dist, sizeof(T), dst, src, mask.value);
  dst += stride;
}
template <class T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, class U>
ASCEND_SIM_API void StoreAlign(T* dst, U& src, AddrReg offset, const MaskReg& mask) {
  steps::store(dist, sizeof(T), steps::moved(dst, offset.bytes), src, mask.value);
}
template <class T = DefaultType, StoreDist dist, class U>
ASCEND_SIM_API void StoreAlign(T* dst, U& even, U& odd, const MaskReg&) {
  steps::store_two(store_size<dist>, dst, even, odd);
}
template <class T = DefaultType, StoreDist dist, class U>
ASCEND_SIM_API void StoreAlign(T* dst, U& even, U& odd, AddrReg offset, const MaskReg&) {
  steps::store_two(store_size<dist>, steps::moved(dst, offset.bytes), even, odd);
}
template <class T = DefaultType, DataCopyMode, class U>
ASCEND_SIM_API void StoreAlign(T* dst, U& src, uint32_t block_stride, const MaskReg& mask) {
  steps::store_blocks(dst, src, block_stride, mask);
}
template <class T = DefaultType, DataCopyMode, PostLiteral post, class U>
ASCEND_SIM_API void StoreAlign(T*& dst, U& src, uint32_t block_stride, uint32_t repeat_stride, const MaskReg& mask) {
  T* next = steps::moved(dst, int32_t(repeat_stride) * 32);
  steps::store_blocks(post == PostLiteral::POST_MODE_UPDATE ? dst : next, src, block_stride, mask);
  if (post == PostLiteral::POST_MODE_UPDATE) dst = next;
}
template <class T, MaskDist dist = MaskDist::DIST_NORM>
ASCEND_SIM_API void StoreAlign(T* dst, const MaskReg& src, AddrReg offset = {}) {
  steps::store_mask("MASK", static_cast<int>(dist), steps::moved(dst, offset.bytes), src);
}
template <class T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM>
ASCEND_SIM_API void StoreAlign(T*& dst, const MaskReg& src, int32_t bytes) {
  ASCEND_SIM_UPDATING;
  steps::store_mask("MASK", static_cast<int>(dist), dst, src);
  dst = steps::moved(dst, bytes);
}

template <class T = DefaultType, class U>
ASCEND_SIM_API void Store(T* dst, U& src, uint32_t count = U::lanes) {
  steps::store_first("ANYWHERE", dst, src, count);
}
template <class T = DefaultType, ASCEND_SIM_DEFAULT_POST, class U>
ASCEND_SIM_API void StoreUnAlign(T*& dst, U& src, UnalignRegForStore& buffer, uint32_t count) {
  ASCEND_SIM_UPDATING;
  buffer.value = steps::store_first("UNALIGNED", dst, src, count, buffer.value);
  dst += count;
}
template <class T = DefaultType, ASCEND_SIM_DEFAULT_POST, class U>
ASCEND_SIM_API void StoreUnAlign(T*&, U&, UnalignRegForStore&, AddrReg) {
  steps::step({}, "missing", ascend_sim::Text{"an unaligned store with an address register"});
}
template <class T = DefaultType, ASCEND_SIM_DEFAULT_POST, class U, ASCEND_SIM_IF_REGISTER(U)>
ASCEND_SIM_API void StoreUnAlign(T* dst, U& src, UnalignRegForStore& buffer) {
  if (post == PostLiteral::POST_MODE_NORMAL) steps::step({}, "missing", ascend_sim::Text{"POST_MODE_NORMAL with AR"});
  steps::store_squeezed(dst, src, buffer);
}
template <class T>
ASCEND_SIM_API void StoreUnAlign(T*& dst, const MaskReg& src, UnalignRegForStore& buffer) {
  buffer.value = steps::store_mask("UNALIGNED_MASK", sizeof(T), dst, src, buffer.value);
  dst = steps::moved(dst, 32 / sizeof(T));
}
template <class T, ASCEND_SIM_DEFAULT_POST>
ASCEND_SIM_API void StoreUnAlignPost(T*& dst, UnalignRegForStore& buffer, int32_t stride) {
  steps::flush(buffer);
  if (post == PostLiteral::POST_MODE_UPDATE) dst += stride;
}
template <class T>
ASCEND_SIM_API void StoreUnAlignPost(T*, UnalignRegForStore& buffer, AddrReg = {}) {
  steps::flush(buffer);
}
template <class T = DefaultType, class U = DefaultType, class S, class Index>
ASCEND_SIM_API void Scatter(T* dst, S& src, Index& index, const MaskReg& mask) {
  steps::scatter(dst, src, index, mask);
}

#undef ASCEND_SIM_UPDATING
#undef ASCEND_SIM_DEFAULT_POST
#undef ASCEND_SIM_IF_REGISTER

}  // namespace AscendC::Reg
