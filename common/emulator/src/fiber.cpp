/// @file
/// The pool of fibers.
#include "fiber.hpp"

#include <sys/mman.h>

#include <memory>
#include <new>

namespace emulator {
namespace {

constexpr std::size_t kGuardBytes = std::size_t{64} << 10;

Fiber* idle = nullptr;  // The one used last comes first, while its stack is still in the cache.
std::size_t created = 0;

/// Tells Boost.Context that the stack is not its to free.
struct KeepStack {
  void deallocate(boost::context::stack_context& /*stack*/) {}
};

}  // namespace

Fiber::Fiber(std::size_t number) {
  void* memory = mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  mprotect(memory, kGuardBytes, PROT_NONE);
  stack_ = static_cast<char*>(memory);
  // Equal offsets would make all stacks share a few cache sets.
  top_ = stack_ + kStackBytes - number % 64 * 768;
  start();
}

void Fiber::start() {
  const auto bytes = static_cast<std::size_t>(top_ - stack_);
  boost::context::stack_context stack;
  stack.sp = top_;
  stack.size = bytes;
  // Overwriting the old contexts skips their destructors, which would throw an exception through a kernel.
  new (&caller_) boost::context::fiber();
  new (&self_)
      boost::context::fiber(std::allocator_arg, boost::context::preallocated(top_, bytes, stack), KeepStack{},
                            [this](boost::context::fiber&& caller) -> boost::context::fiber {
                              caller_ = std::move(caller);
                              for (;;) {
                                run_thread();
                                suspend();
                              }
                            });
}

Fiber* Fiber::acquire() {
  return idle != nullptr ? std::exchange(idle, idle->next_idle_) : new Fiber(created++);
}

void Fiber::release(bool abandoned) {
  if (abandoned) start();
  next_idle_ = std::exchange(idle, this);
}

}  // namespace emulator
