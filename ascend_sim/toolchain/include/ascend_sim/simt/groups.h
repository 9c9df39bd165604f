// SIMT's cooperative groups, on top of warp functions and barriers.
#pragma once

#include "maths.h"
#include "warps.h"

namespace ascend_sim::threads {

// Some lanes of the caller's warp. Ranks count the set bits of `lanes`.
class LaneGroup {
 public:
  ASCEND_SIM_API LaneGroup(uint32_t lanes, unsigned siblings, unsigned position)
      : lanes(lanes), siblings(siblings), position(position) {}
  ASCEND_SIM_API unsigned long long num_threads() const { return simt::__popc(lanes); }
  ASCEND_SIM_API unsigned long long size() const { return num_threads(); }
  ASCEND_SIM_API unsigned long long thread_rank() const { return simt::__popc(lanes & simt::lanemask_lt()); }
  ASCEND_SIM_API unsigned long long meta_group_size() const { return siblings; }
  ASCEND_SIM_API unsigned long long meta_group_rank() const { return position; }
  ASCEND_SIM_API void sync() const { simt::asc_activemask(); }
  ASCEND_SIM_API int any(int predicate) const { return (simt::asc_ballot(predicate) & lanes) != 0; }
  ASCEND_SIM_API int all(int predicate) const { return !any(!predicate); }

  ASCEND_SIM_API unsigned ballot(int predicate) const {
    uint32_t votes = simt::asc_ballot(predicate), packed = 0;
    for (unsigned rank = 0; rank < size(); ++rank) packed |= (votes >> lane_at(rank) & 1) << rank;
    return packed;
  }
  template <class T>
  ASCEND_SIM_BY_VALUE T shfl(T value, int rank) const { return simt::asc_shfl(value, lane_at(unsigned(rank) % size())); }
  template <class T>
  ASCEND_SIM_BY_VALUE T shfl_up(T value, unsigned delta) const { return from_rank(value, thread_rank() - delta); }
  template <class T>
  ASCEND_SIM_BY_VALUE T shfl_down(T value, unsigned delta) const { return from_rank(value, thread_rank() + delta); }

  ASCEND_SIM_API LaneGroup ascend_sim_split(bool label) const {
    uint32_t votes = simt::asc_ballot(label);
    return {lanes & (label ? votes : ~votes), 2, label};
  }
  ASCEND_SIM_API LaneGroup ascend_sim_tile(unsigned tile) const {
    if (!tile || tile > simt::warpSize || (tile & (tile - 1))) issue("threads.width", tile);
    unsigned mine = thread_rank() / tile, members = 0;
    for (unsigned rank = mine * tile; rank < (mine + 1) * tile && rank < size(); ++rank) members |= 1u << lane_at(rank);
    return {members, unsigned(size() + tile - 1) / tile, mine};
  }

 protected:
  template <class T>
  ASCEND_SIM_API T from_rank(T value, unsigned long long rank) const { return shfl(value, rank < size() ? rank : thread_rank()); }
  ASCEND_SIM_API int lane_at(unsigned rank) const {
    uint32_t rest = lanes;
    while (rank--) rest &= rest - 1;
    return __builtin_ctz(rest);
  }

  uint32_t lanes;
  unsigned siblings, position;
};

// Of `tile` neighbouring threads, at most a warp, out of `parent` of them.
ASCEND_SIM_API LaneGroup neighbours(unsigned tile, unsigned parent) {
  if (!tile || tile > simt::warpSize || (tile & (tile - 1))) issue("threads.width", tile);
  unsigned rank = ascend_sim_thread_number() % parent, present = simt::min(tile, parent - rank / tile * tile);
  return {~0u >> (32 - present) << own_lane() / tile * tile, (parent + tile - 1) / tile, rank / tile};
}

// A tile of several warps.
template <unsigned Size>
class WideTile {
 public:
  ASCEND_SIM_API explicit WideTile(unsigned parent) : parent(parent) {}
  ASCEND_SIM_API unsigned long long num_threads() const { return Size; }
  ASCEND_SIM_API unsigned long long size() const { return Size; }
  ASCEND_SIM_API unsigned long long thread_rank() const { return ascend_sim_thread_number() % Size; }
  ASCEND_SIM_API unsigned long long meta_group_size() const { return parent / Size; }
  ASCEND_SIM_API unsigned long long meta_group_rank() const { return ascend_sim_thread_number() % parent / Size; }
  ASCEND_SIM_API void sync() const { ascend_sim_barrier(Size, 0, -1); }
  ASCEND_SIM_API int any(int predicate) const { return ascend_sim_barrier(Size, predicate != 0, -1) != 0; }
  ASCEND_SIM_API int all(int predicate) const { return !any(!predicate); }
  template <class T>
  ASCEND_SIM_BY_VALUE T shfl(T value, int rank) const { return from_bits<T>(ascend_sim_barrier(Size, bits_of(value), unsigned(rank) % Size)); }

 private:
  unsigned parent;
};

template <unsigned Size>
struct NarrowTile : LaneGroup {
  ASCEND_SIM_API explicit NarrowTile(unsigned parent) : LaneGroup(neighbours(Size, parent)) {}
  template <class T>
  ASCEND_SIM_BY_VALUE T shfl_xor(T value, unsigned mask) const { return from_rank(value, thread_rank() ^ mask); }
};

}  // namespace ascend_sim::threads

namespace ascend_sim::threads::simt::cooperative_groups {

template <unsigned MaxBlockSize = 1024>
struct block_tile_memory {
  static_assert(MaxBlockSize > 0 && MaxBlockSize <= 2048 && MaxBlockSize % 32 == 0, "a multiple of 32, up to 2048");
  uint64_t words[MaxBlockSize / 16];  // Its size is inferred.
};

struct thread_block {
  ASCEND_SIM_API static void sync() { ascend_sim_barrier(0, 0, 0); }
  ASCEND_SIM_API static unsigned thread_rank() { return ascend_sim_thread_number(); }
  ASCEND_SIM_API static unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
  ASCEND_SIM_API static unsigned size() { return num_threads(); }
  ASCEND_SIM_API static dim3 group_index() { return blockIdx; }
  ASCEND_SIM_API static dim3 thread_index() { return threadIdx; }
  ASCEND_SIM_API static dim3 dim_threads() { return blockDim; }
  ASCEND_SIM_API static dim3 group_dim() { return blockDim; }
  unsigned ascend_sim_scratch;  // The threads that its `block_tile_memory` has room for.
};

struct coalesced_group : LaneGroup {
  ASCEND_SIM_API coalesced_group(const LaneGroup& lanes) : LaneGroup(lanes) {}
};

template <unsigned Size, class Parent = void>
struct thread_block_tile : std::conditional_t<(Size > 32), WideTile<Size>, NarrowTile<Size>> {
  static_assert(Size && Size <= 2048 && !(Size & (Size - 1)), "a tile's size is a power of two, up to 2048");
  using Tile = std::conditional_t<(Size > 32), WideTile<Size>, NarrowTile<Size>>;
  ASCEND_SIM_API thread_block_tile(const Tile& tile) : Tile(tile) {}
};

// A whole block, or lanes of one warp.
struct thread_group {
  ASCEND_SIM_API thread_group(const thread_block&) : lanes(0, 1, 0), is_block(true) {}
  ASCEND_SIM_API thread_group(const LaneGroup& lanes) : lanes(lanes), is_block(false) {}
  ASCEND_SIM_API void sync() const { is_block ? thread_block::sync() : lanes.sync(); }
  ASCEND_SIM_API unsigned long long thread_rank() const { return is_block ? thread_block::thread_rank() : lanes.thread_rank(); }
  ASCEND_SIM_API unsigned long long num_threads() const { return is_block ? thread_block::size() : lanes.size(); }
  ASCEND_SIM_API unsigned long long size() const { return num_threads(); }
  LaneGroup lanes;
  bool is_block;
};

ASCEND_SIM_API thread_block this_thread_block() { return {0}; }
template <unsigned MaxBlockSize>
ASCEND_SIM_API thread_block this_thread_block(block_tile_memory<MaxBlockSize>& scratch) {
  if (__isLocal(&scratch)) issue("threads.local", 0);
  return {MaxBlockSize};
}
ASCEND_SIM_API coalesced_group coalesced_threads() { return LaneGroup{asc_activemask(), 1, 0}; }

template <unsigned Size, class Parent>
ASCEND_SIM_API thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  unsigned scratch = 2048;
  if constexpr (std::is_same_v<Parent, thread_block>) scratch = parent.ascend_sim_scratch;
  if (parent.size() % Size || (Size > 32 && scratch < parent.size())) issue("threads.tile", Size, parent.size());
  return typename thread_block_tile<Size, Parent>::Tile(parent.size());
}
ASCEND_SIM_API coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) { return parent.ascend_sim_tile(size); }
ASCEND_SIM_API thread_group tiled_partition(const thread_group& parent, unsigned size) {
  return parent.is_block ? neighbours(size, parent.size()) : parent.lanes.ascend_sim_tile(size);
}
ASCEND_SIM_API coalesced_group binary_partition(const LaneGroup& parent, bool label) { return parent.ascend_sim_split(label); }

}  // namespace ascend_sim::threads::simt::cooperative_groups
