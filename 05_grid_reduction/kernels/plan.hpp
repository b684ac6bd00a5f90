/// @file
/// How a matrix is cut up among blocks.
///
/// Its columns are cut into *segments*, and its rows into *slices*. One block sums one slice of one segment.
/// The cuts depend on the shape, the item size and the card, and never on an address.
#pragma once

#include <algorithm>
#include <cstddef>

#include "05_grid_reduction/kernels/arguments.hpp"
#include "course/arithmetic.hpp"
#include "course/device.hpp"

namespace course::grid_reduction {

/// The threads in a block.
constexpr unsigned kThreads = 256;

/// The blocks that share a multiprocessor. Unless told, the compiler saves registers by making loads one by
/// one.
constexpr unsigned kBlocksAtOnce = 4;

/// The loads that a thread makes before it uses the first.
constexpr unsigned kLoadsInFlight = 8;

/// The items in one load.
template <typename T>
constexpr unsigned kPackItems = 16 / sizeof(T);

/// The running sums that a block keeps: one load's worth for each thread.
template <typename T>
constexpr unsigned kSlots = kThreads * kPackItems<T>;

/// The cuts.
struct Plan {
  std::size_t rows = 0;        ///< Of the matrix.
  std::size_t columns = 0;     ///< Of the matrix.
  unsigned width = 0;          ///< The columns in a segment; the last may have fewer.
  unsigned down = 0;           ///< The rows of a segment that fit the slots, end to end.
  unsigned segments = 0;       ///< How many segments there are.
  unsigned slices = 0;         ///< How many slices there are.
  std::size_t slice_rows = 0;  ///< The rows in a slice, a multiple of `down`; the last may have fewer.

  /// The size of the grid.
  unsigned blocks() const { return segments * slices; }
};

/// Cuts a matrix into segments of at most `widest` columns, a multiple of 8 up to `kSlots<float>`. Unless
/// `shape` gives the splits, it makes about `blocks` blocks, or fewer if each would have too little to load.
template <typename T>
Plan cut(Shape shape, std::size_t widest, std::size_t blocks) {
  check_shape(shape);
  if (shape.columns == 0) return {};
  const auto round_up = [](std::size_t count, std::size_t unit) { return ceil_div(count, unit) * unit; };
  Plan plan{shape.rows, shape.columns};

  const std::size_t even_share = ceil_div(shape.columns, ceil_div(shape.columns, widest));
  plan.width = static_cast<unsigned>(std::min(shape.columns, round_up(even_share, 8)));
  plan.segments = static_cast<unsigned>(ceil_div(shape.columns, plan.width));
  plan.down = kSlots<T> / plan.width;
  // Narrow rows are loaded as one long list, in packs that may straddle rows. Keep those packs aligned.
  if (plan.width % kPackItems<T> != 0 && plan.down > kPackItems<T>) plan.down -= plan.down % kPackItems<T>;

  const std::size_t rows = std::max<std::size_t>(shape.rows, 1);
  plan.slice_rows = shape.splits != 0
                        ? round_up(ceil_div(rows, shape.splits), plan.down)
                        : round_up(ceil_div(rows, std::max<std::size_t>(blocks / plan.segments, 1)),
                                   std::size_t{plan.down} * kLoadsInFlight);
  plan.slices = static_cast<unsigned>(ceil_div(rows, plan.slice_rows));
  require_at_most(std::size_t{plan.segments} * plan.slices, 0x7fffffff, "blocks");
  return plan;
}

/// The cuts of steps 2 to 6, which are the same so that only their ways of combining differ.
template <typename T>
Plan plain_plan(Shape shape) {
  return cut<T>(shape, 128, 2 * static_cast<std::size_t>(multiprocessor_count()));
}

/// The cuts of the optimized step.
template <typename T>
Plan tuned_plan(Shape shape) {
  check_shape(shape);
  const auto multiprocessors = static_cast<std::size_t>(multiprocessor_count());
  // What a block loads at once. With less than this to do, it spends its time starting and finishing.
  constexpr std::size_t kRound = kSlots<T> * kLoadsInFlight;

  // A short matrix needs wide segments to give each block that much.
  std::size_t widest = 256;
  while (widest < kSlots<float> && 2 * widest * shape.rows <= kRound) widest *= 2;

  // For a small matrix a second launch would cost more than it saves. Narrow segments spread it out instead.
  const bool small = shape.rows * smaller<std::size_t>(shape.columns, 8) <= 2 * kRound &&
                     shape.rows * shape.columns <= multiprocessors * kRound;
  if (shape.splits == 0 && small) shape.splits = 1;
  while (shape.splits == 1 && widest > 8 && widest * shape.rows > kRound &&
         shape.columns < multiprocessors * widest) {
    widest /= 2;
  }
  // More blocks finish more evenly, but each leaves a row of partials.
  return cut<T>(shape, widest, 8 * multiprocessors);
}

/// Cuts for summing what the blocks of `plan` stored, a row for each slice, with one block for each segment.
inline Plan plan_for_partials(const Plan& plan) {
  return cut<float>({plan.slices, plan.columns, 1}, (plan.width + 7) / 8 * 8, 0);
}

}  // namespace course::grid_reduction
