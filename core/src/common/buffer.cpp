#include "common/buffer.hpp"

#include <cstdint>

#ifdef __linux__
#include <sys/mman.h>
#endif
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "adsegment/common/interrupt.hpp"
#include "common/memory.hpp"

namespace adsegment::inline common {
namespace {
constexpr std::align_val_t kCacheLineAlignment{64};
constexpr std::size_t kLargeArrayBytes = std::size_t{32} << 20;
}  // namespace

void* allocate_buffer(std::size_t byte_count) {
  if (byte_count >= kLargeArrayBytes) {
    check_interrupt();
    require_memory(static_cast<Index>(byte_count), 1, "The job's next step");
  }
  void* memory = ::operator new(byte_count, kCacheLineAlignment);
#ifdef MADV_HUGEPAGE
  // Huge pages reduce TLB misses, which otherwise dominate random access to large arrays.
  constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;
  if (byte_count >= 2 * kHugePageBytes) {
    const std::size_t alignment_offset =
        kHugePageBytes - reinterpret_cast<std::uintptr_t>(memory) % kHugePageBytes;
    madvise(static_cast<char*>(memory) + alignment_offset, byte_count - alignment_offset,
            MADV_HUGEPAGE);
  }
#endif
  return memory;
}

void free_buffer(void* memory) noexcept { ::operator delete(memory, kCacheLineAlignment); }

void release_freed_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace adsegment::inline common
