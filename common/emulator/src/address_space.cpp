/// @file
/// The allocator, and the searches that say what an address belongs to.
#include "address_space.hpp"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "card.hpp"
#include "text.hpp"

namespace emulator {
namespace {

constexpr std::size_t kPage = std::size_t{64} << 10;  // A multiple of every system's page size.
constexpr std::size_t kMaxGap = std::size_t{64} << 20;
constexpr std::size_t kMaxFill = std::size_t{64} << 20;  // More would make a large, idle buffer costly.
constexpr std::size_t kFreedKept = 256;
constexpr std::size_t kNearBytes = 256;

std::size_t whole_pages(std::size_t bytes) { return (bytes + kPage - 1) / kPage * kPage; }
std::size_t gap_around(std::size_t bytes) { return std::min(whole_pages(bytes + 1), kMaxGap); }
void* pointer_to(Address address) { return reinterpret_cast<void*>(address); }  // NOLINT(*-int-to-ptr)
bool is_allocation(const Region& region) { return region.origin != Origin::kVariable; }

}  // namespace

std::string describe(const Region& region) {
  if (region.origin == Origin::kRegistered) return join("a registered range of ", region.bytes, " bytes");
  if (region.origin == Origin::kReadOnly) return "the program's constant data";
  if (is_allocation(region)) return join("an allocation of ", region.bytes, " bytes");
  if (region.name == nullptr) return join("the dynamic shared memory (", region.bytes, " bytes)");
  const char* qualifier = region.space == Space::kShared   ? "shared"
                          : region.space == Space::kGlobal ? "device"
                                                           : "constant";
  return join("the ", qualifier, " variable '", region.name, "' (", region.bytes, " bytes)");
}

void* AddressSpace::allocate(std::size_t bytes, Origin origin) {
  const std::size_t counted = origin == Origin::kPinned ? 0 : bytes;
  if (bytes > kArenaBytes / 2 || counted > card::kMemory - bytes_in_use_) return nullptr;
  if (arenas_ == 0) {
    void* reserved = mmap(nullptr, 2 * kArenaBytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (reserved == MAP_FAILED) return nullptr;
    device_only_begin_ = arenas_ = address_of(reserved);
  }

  const std::size_t arena = origin == Origin::kDevice ? 0 : 1;
  const Address base = arenas_ + arena * kArenaBytes;
  const std::size_t gap = gap_around(bytes);
  const std::size_t span = gap + whole_pages(bytes) + gap;
  std::size_t& cursor = cursors_[arena];
  for (bool wrapped = false;;) {
    if (cursor + span > kArenaBytes) {
      if (wrapped) return nullptr;
      wrapped = true;
      cursor = 0;
    }
    const auto after = owned_.lower_bound(base + cursor + span);
    const Address taken_to =
        after == owned_.begin() ? 0 : std::prev(after)->first + std::prev(after)->second.bytes;
    if (taken_to <= base + cursor) break;
    cursor = whole_pages(taken_to - base);
  }

  const Address begin = base + cursor + gap;
  cursor += span;
  owned_[begin] = {begin, bytes, Space::kGlobal, origin};
  bytes_in_use_ += counted;
  return std::memset(pointer_to(begin), 0xff, std::min(bytes, kMaxFill));
}

void AddressSpace::discard(const Region& allocation) {
  madvise(pointer_to(allocation.begin), whole_pages(allocation.bytes), MADV_DONTNEED);
  if (allocation.origin != Origin::kPinned) bytes_in_use_ -= allocation.bytes;
  if (freed_.size() == kFreedKept) freed_.erase(freed_.begin());
  freed_.push_back(allocation);
}

bool AddressSpace::release(void* pointer, bool pinned) {
  const auto found = owned_.find(address_of(pointer));
  if (found == owned_.end() || !is_allocation(found->second)) return false;
  if (pinned != (found->second.origin == Origin::kPinned)) return false;
  discard(found->second);
  owned_.erase(found);
  return true;
}

void AddressSpace::release_all() {
  for (auto entry = owned_.begin(); entry != owned_.end();) {
    if (is_allocation(entry->second)) discard(entry->second);
    entry = is_allocation(entry->second) ? owned_.erase(entry) : std::next(entry);
  }
}

void AddressSpace::add_registered(Address begin, std::size_t bytes) {
  registered_.push_back({begin, bytes, Space::kGlobal, Origin::kRegistered});
}

bool AddressSpace::remove_registered(Address begin, std::size_t bytes) {
  const auto found = std::find_if(registered_.begin(), registered_.end(), [&](const Region& region) {
    return region.begin == begin && region.bytes == bytes;
  });
  if (found == registered_.end()) return false;
  registered_.erase(found);
  return true;
}

std::optional<Region> AddressSpace::find(Address address, std::size_t bytes) const {
  const auto after = owned_.upper_bound(address);
  if (after != owned_.begin() && std::prev(after)->second.contains(address, bytes))
    return std::prev(after)->second;
  for (const Region& region : registered_) {
    if (region.contains(address, bytes)) return region;
  }
  return std::nullopt;
}

std::optional<Region> AddressSpace::find_near(Address address) const {
  std::optional<Region> nearest;
  const bool in_arena = arenas_ != 0 && address - arenas_ < 2 * kArenaBytes;
  const auto consider = [&](const Region& region) {
    // Host data may lie right beside a global variable or a registered range, so only a near miss is theirs.
    std::size_t reach = kNearBytes;
    if (region.origin == Origin::kVariable) reach = std::min(reach, region.bytes);
    if (region.space == Space::kShared) reach = detail::kSharedMargin;
    if (region.origin < Origin::kRegistered && in_arena) reach = kArenaBytes;
    if (region.distance(address) > reach) return;
    if (!nearest || region.distance(address) < nearest->distance(address)) nearest = region;
  };
  for (const auto& entry : owned_) consider(entry.second);
  for (const Region& region : registered_) consider(region);
  return nearest;
}

std::optional<Region> AddressSpace::find_freed(Address address) const {
  const auto found = std::find_if(freed_.rbegin(), freed_.rend(),
                                  [&](const Region& region) { return region.contains(address, 1); });
  return found == freed_.rend() ? std::nullopt : std::optional(*found);
}

bool is_mapped(Address address) {
  const auto page = static_cast<Address>(sysconf(_SC_PAGESIZE));
  unsigned char in_memory = 0;
  return mincore(pointer_to(address / page * page), 1, &in_memory) == 0;
}

std::optional<Region> find_read_only(Address address) {
  Region region{address, 0, Space::kConstant, Origin::kReadOnly};
  const auto search = [](dl_phdr_info* file, std::size_t /*size*/, void* data) {
    Region& wanted = *static_cast<Region*>(data);
    for (int i = 0; i < file->dlpi_phnum; ++i) {
      const auto& segment = file->dlpi_phdr[i];
      const bool read_only =
          segment.p_type == PT_GNU_RELRO || (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0);
      const Address begin = file->dlpi_addr + segment.p_vaddr;
      if (read_only && wanted.begin - begin < segment.p_memsz) {
        wanted.begin = begin;
        wanted.bytes = segment.p_memsz;
        return 1;
      }
    }
    return 0;
  };
  return dl_iterate_phdr(search, &region) != 0 ? std::optional(region) : std::nullopt;
}

}  // namespace emulator
