/// @file
/// One input, the ways to solve it, and how to tell whether they did.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <functional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include "checking/compare.hpp"
#include "course/workspace.hpp"
#include "driver/array.hpp"
#include "driver/timing.hpp"

namespace course::driver {

/// Queues device work on a stream.
using DeviceWork = std::function<void(Workspace, cudaStream_t)>;

/// A step or a vendor's baseline, bound to the problem's arrays.
struct Candidate {
  std::string name;                 ///< Its row in the table.
  std::size_t workspace_bytes = 0;  ///< What `run` must be given.
  DeviceWork run;                   ///< One whole call. This is what is timed.
  DeviceWork prepare = nullptr;     ///< Initialises the workspace once, if the step asks for that.
  std::string unavailable{};        ///< Why it cannot run on this card or input, if it cannot.
};

/// A Candidate for each row in a table of steps or baselines. A row's function is called with `arguments`,
/// a workspace and a stream. Its size query is called with `size`; if that refuses, the row is unavailable.
template <typename Table, typename... Arguments, typename... Size>
std::vector<Candidate> candidates(const Table& table, const std::tuple<Arguments...>& arguments,
                                  const Size&... size) {
  std::vector<Candidate> bound;
  for (const auto& row : table) {
    const auto work = [run = row.run, arguments](Workspace workspace, cudaStream_t stream) {
      std::apply([&](const Arguments&... first) { run(first..., workspace, stream); }, arguments);
    };
    try {
      bound.push_back({row.name, row.workspace_bytes(size...), work});
    } catch (const std::length_error& refusal) {
      bound.push_back({row.name, 0, work, nullptr, refusal.what()});
    }
  }
  return bound;
}

/// A CPU version that the chapter has already run, by way of time_on_cpu().
struct CpuRun {
  std::string name;   ///< Its row in the table.
  Timing timing;      ///< How long it took.
  Shape size{};       ///< The smaller size it ran at, if the whole problem would take too long.
  Verdict verdict{};  ///< How it compares with the reference, if it is not the reference itself.
};

/// A further number about a step's result, such as its error.
struct Figure {
  std::string key;  ///< Its JSON key and, with spaces for underscores, its heading.
  double value;     ///< The number.
};

/// What the driver needs to check and time a chapter's steps on one input.
struct Problem {
  std::string title;  ///< What is computed, such as "exclusive sum".
  Shape size;         ///< As `--size` would give it.
  double bytes = 0;   ///< The least memory traffic that solves it; speeds are this over the time.
  double flops = 0;   ///< If set, the arithmetic that solves it; speeds are then in TFLOP/s.

  std::vector<Candidate> steps;      ///< Every step, in order. The driver picks those asked for.
  std::vector<Candidate> baselines;  ///< The vendor's versions; none on the emulator.
  std::vector<CpuRun> cpu;           ///< The CPU's versions.

  std::function<void()> reset;     ///< Poisons the output, and restores any input that a run overwrites.
  std::function<Verdict()> check;  ///< Compares the output of one run with the reference.
  std::function<Array()> output;   ///< Fetches the output.
  std::function<std::vector<Figure>()> figures;  ///< Optional; called after each `check` that passes.
};

}  // namespace course::driver
