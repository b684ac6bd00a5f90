/// @file
/// Checks a launch against the card's limits and runs it. Also the few device calls that belong nowhere else.
#include <unwind.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "device.hpp"
#include "scheduler.hpp"
#include "text.hpp"

// Every `extern __shared__` array is given the symbol emulator_dynamic_shared, which lies between two
// margins.
static_assert(emulator::detail::kSharedMargin == 65536 && emulator::card::kOptInShared == 232448);
asm(R"(
  .pushsection .bss
  .balign 1024
  .zero 65536
  .globl emulator_dynamic_shared
  .type emulator_dynamic_shared, %object
  .size emulator_dynamic_shared, 232448
emulator_dynamic_shared:
  .zero 232448 + 65536
  .popsection
)");
extern "C" char emulator_dynamic_shared[];

namespace emulator {
namespace {

struct Configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
  cudaStream_t stream;
};

/// A stack, as working out an argument may launch a kernel.
thread_local std::vector<Configuration> configurations;

bool fits(dim3 size, dim3 limit) {
  return size.x - 1 < limit.x && size.y - 1 < limit.y && size.z - 1 < limit.z;
}

/// Ends the program at a mistake that nvcc would not have compiled.
[[noreturn]] void refuse(Site site, const std::string& message) {
  report({FaultKind::kInvalidCall, site, message});
  std::exit(1);
}

cudaError_t run(Device& card, const detail::Kernel& kernel, const Configuration& wanted, Site site) {
  if (!fits(wanted.grid, card::kMaxGrid) || !fits(wanted.block, card::kMaxBlock))
    return cudaErrorInvalidValue;
  const unsigned threads = wanted.block.x * wanted.block.y * wanted.block.z;
  if (threads > card::kMaxBlockThreads) return cudaErrorInvalidValue;
  if (kernel.max_threads != 0 && threads > kernel.max_threads) return cudaErrorInvalidValue;
  if (!card.knows(wanted.stream)) return cudaErrorInvalidResourceHandle;

  const auto opt_in = card.shared_opt_ins.find(_Unwind_FindEnclosingFunction(const_cast<void*>(site)));
  const bool opted_in = opt_in != card.shared_opt_ins.end();
  if (wanted.shared_bytes > (opted_in ? opt_in->second : card::kDefaultShared)) return cudaErrorInvalidValue;

  Grid grid;
  grid.kernel = kernel;
  grid.size = wanted.grid;
  grid.block_size = wanted.block;
  grid.dynamic_shared = {address_of(emulator_dynamic_shared), wanted.shared_bytes, Space::kShared,
                         Origin::kVariable};
  grid.shared_limit = opted_in ? card::kOptInShared : card::kDefaultShared;
  grid.counting = card.counting;
  grid.random = Random(card.random.next());
  run_grid(grid, card.block_order);
  if (grid.refused) return cudaErrorInvalidValue;
  if (grid.counting) card.counters.push_back(grid.tally.by_line(kernel.name));
  return cudaSuccess;
}

}  // namespace

Thread& device_thread(Site site) {
  if (running == nullptr) refuse(site, "host code calls a function that only a kernel can call.");
  return *running;
}

void detail::configure(dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream) {
  configurations.push_back({grid, block, shared_bytes, stream});
}

void detail::launch(const Kernel& kernel) {
  const Site site = EMULATOR_CALLER;
  const std::string_view advice = " like a function. Launch it from the host, with <<<blocks, threads>>>.";
  if (running != nullptr) fail(FaultKind::kInvalidCall, site, join("calls the kernel ", kernel.name, advice));
  if (configurations.empty()) refuse(site, join("host code calls the kernel ", kernel.name, advice));
  const Configuration wanted = configurations.back();
  configurations.pop_back();
  api_call([&](Device& card) { return run(card, kernel, wanted, site); });
}

bool detail::declare(Space space, const volatile void* begin, std::size_t bytes, const char* name) {
  const Region variable{address_of(begin), bytes, space, Origin::kVariable, name};
  if (running == nullptr) {
    const std::lock_guard lock(device().mutex);
    device().memory.add_variable(variable);
    return true;
  }
  // Every thread passes the declarations in its kernel, so a repeat must be cheap. The launch holds the lock.
  for (const KnownRegion& known : running->grid->regions) {
    if (known.region.begin == variable.begin) return true;
  }
  device().memory.add_variable(variable);
  return true;
}

void detail::sleep() { pause(device_thread(EMULATOR_CALLER)); }

long long detail::clock_ticks() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void detail::trap() {
  device_thread(EMULATOR_CALLER);
  fail(FaultKind::kAssertion, EMULATOR_CALLER, "calls __trap().");
}

/// What assert() calls in a .cu file.
extern "C" [[noreturn]] void emulator_assert_fail(const char* condition, const char* file, unsigned line,
                                                  const char* function) {
  if (running != nullptr)
    fail(FaultKind::kAssertion, EMULATOR_CALLER, join("finds `", condition, "` false."));
  std::fprintf(stderr, "%s:%u: %s: Assertion `%s' failed.\n", file, line, function, condition);
  std::abort();
}

}  // namespace emulator
