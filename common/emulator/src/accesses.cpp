/// @file
/// Finds the region of each access, and says what is wrong if there is none.
#include "accesses.hpp"

#include "device.hpp"
#include "text.hpp"

namespace emulator {
namespace {

constexpr std::size_t kSharedAlignment = 128;
constexpr Address kNullPage = Address{1} << 20;

std::string describe(const Access& access) {
  return join(is_write(access.use) ? "writes " : "reads ", access.bytes,
              access.bytes == 1 ? " byte" : " bytes");
}

std::string place(const Access& access, const Region& region) {
  return join(describe(access), " at offset ", static_cast<std::ptrdiff_t>(access.address - region.begin),
              " of ", describe(region));
}

[[noreturn]] void fail_outside(const Grid& grid, const Access& access) {
  const AddressSpace& memory = device().memory;
  const Address address = access.address;
  if (grid.dynamic_shared.distance(address) <= detail::kSharedMargin ||
      address - grid.dynamic_shared.begin < card::kOptInShared) {
    fail(FaultKind::kOutOfBounds, access.site,
         place(access, grid.dynamic_shared) +
             ". Check the index, and the size in bytes that the launch gives as its third parameter.");
  }
  if (const auto freed = memory.find_freed(address)) {
    fail(FaultKind::kOutOfBounds, access.site,
         place(access, *freed) + " that has been freed. Free it only after the last kernel that uses it.");
  }
  if (const auto near = memory.find_near(address)) {
    const bool among_host_data = near->origin == Origin::kVariable && near->space != Space::kShared;
    fail(FaultKind::kOutOfBounds, access.site,
         place(access, *near) + ". Check the index, and guard it if there are more threads than elements." +
             (among_host_data ? " If the line means another global variable, that one needs __device__."
                              : ""));
  }
  if (address < kNullPage) {
    fail(FaultKind::kOutOfBounds, access.site,
         describe(access) +
             " through a null pointer. Check that the memory was allocated, and that this succeeded.");
  }
  if (is_mapped(address) && !AddressSpace::is_device_only(address)) {
    fail(
        FaultKind::kHostPointer, access.site,
        describe(access) +
            " of host memory, which a kernel cannot reach. Allocate with cudaMalloc, copy the data over with "
            "cudaMemcpy and pass that pointer; a global variable needs __device__.");
  }
  fail(FaultKind::kOutOfBounds, access.site,
       describe(access) + " far from any allocation. Check for an index that overflows or is never set.");
}

void add_shared_variable(Grid& grid, KnownRegion& known, Site site) {
  known.shared_offset = grid.shared_bytes;
  grid.shared_bytes += (known.region.bytes + kSharedAlignment - 1) / kSharedAlignment * kSharedAlignment;
  if (known.region.begin == grid.dynamic_shared.begin) return;
  grid.static_shared_bytes += known.region.bytes;
  if (grid.static_shared_bytes > card::kDefaultShared ||
      grid.static_shared_bytes + grid.dynamic_shared.bytes > grid.shared_limit) {
    // A card knows the static size beforehand and refuses the launch. So do we, unless it has left a trace.
    // Too much static memory alone does not compile for a card, and stays a fault.
    const bool left_no_trace = grid.progress == 1;  // Every store to global memory is progress.
    grid.refused = left_no_trace && grid.static_shared_bytes <= card::kDefaultShared;
    fail(FaultKind::kSharedLimit, site,
         join("uses ", grid.static_shared_bytes, " bytes of static and ", grid.dynamic_shared.bytes,
              " of dynamic shared memory, so a card would refuse the kernel. Past 48 KiB in all, the memory "
              "must be dynamic and be asked for with cudaFuncSetAttribute; the most is 227 KiB."));
  }
}

/// Adds the region to grid.regions if the launch had not touched it yet.
const KnownRegion& search_region(Grid& grid, const Access& access) {
  for (const KnownRegion& known : grid.regions) {
    if (known.region.contains(access.address, access.bytes)) return known;
  }
  std::optional<Region> region = grid.dynamic_shared;
  if (!region->contains(access.address, access.bytes))
    region = device().memory.find(access.address, access.bytes);
  if (!region) region = find_read_only(access.address);
  if (!region) fail_outside(grid, access);

  KnownRegion known{*region};
  if (region->space == Space::kShared) add_shared_variable(grid, known, access.site);
  return grid.regions.emplace_back(known);
}

[[noreturn]] void fail_misaligned(const Access& access, const Region& region) {
  fail(FaultKind::kMisaligned, access.site,
       join(place(access, region), ", but the address is not a multiple of ", access.width,
            ". Cast a pointer to a wider type only where it is aligned, and handle the rest one element at a "
            "time."));
}

[[noreturn]] void fail_read_only(const Access& access, const Region& region) {
  fail(
      FaultKind::kOutOfBounds, access.site,
      place(access, region) + ", which a kernel can only read. Keep data that changes in __device__ memory.");
}

}  // namespace

const KnownRegion& find_region(Grid& grid, const Access& access) {
  const KnownRegion& known = search_region(grid, access);
  if ((access.address & (access.width - 1)) != 0) fail_misaligned(access, known.region);
  if (known.region.space == Space::kConstant && is_write(access.use)) fail_read_only(access, known.region);
  return known;
}

void count(Thread& thread, const Access& access, Space space) {
  const bool is_store = access.use != Use::kRead;
  // One site can read and write, and its lanes can point into different spaces.
  const std::uint64_t instruction = mix(thread.path.hash() + address_of(access.site)) +
                                    (space == Space::kShared ? 2 : 0) + (is_store ? 1 : 0);
  for (std::size_t offset = 0; offset < access.bytes; offset += access.width) {
    const OpenRequests::Part part{instruction + 4 * offset,
                                  access.site,
                                  space,
                                  access.address + offset,
                                  static_cast<unsigned>(access.width),
                                  is_store};
    thread.warp->requests.add(part, thread.lane(), thread.warp->live & ~thread.warp->at_barrier,
                              thread.grid->tally);
  }
}

void report_host_access(Site site, Use use) {
  report({FaultKind::kDevicePointer, site,
          join("host code ", use == Use::kRead ? "reads" : "writes",
               " memory from cudaMalloc, which only kernels can reach. Copy it with cudaMemcpy, or allocate "
               "it with cudaMallocManaged.")});
}

}  // namespace emulator
