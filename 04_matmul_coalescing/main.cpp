/// @file
/// Chapter 04's driver.

#include <algorithm>
#include <cmath>
#include <limits>

#include "04_matmul_coalescing/matmul_coalescing.hpp"
#include "04_matmul_coalescing/product_problem.hpp"
#include "checking/random.hpp"
#include "driver/session.hpp"

namespace course::matmul_coalescing {
namespace {

float factor(const driver::Session& session, const std::string& flag, double otherwise) {
  const double value = session.number(flag, otherwise);
  if (std::abs(value) > std::numeric_limits<float>::max() || (value != 0 && static_cast<float>(value) == 0)) {
    throw driver::UsageError(flag + ": f32 cannot hold " + session.text(flag, ""));
  }
  return static_cast<float>(value);
}

bool has_tiny_items(const std::vector<float>& matrix) {
  return std::any_of(matrix.begin(), matrix.end(),
                     [](float item) { return item != 0 && std::abs(item) < kSmallestForTensorCores; });
}

void run(driver::Session& session) {
  const float alpha = factor(session, "--alpha", 1);
  const float beta = factor(session, "--beta", 0);
  if (beta != 0 && session.operands().size() == 2) {
    throw driver::UsageError("--beta is not 0, so C is needed: give it as a third --input");
  }
  const driver::Shape extents = extents_of(session);
  require_room(extents);
  const std::size_t m = extents[0];
  const std::size_t n = extents[1];
  const std::size_t k = extents[2];
  const auto matrix = [&](std::size_t index, std::size_t count) {
    return session.operands().empty() ? random_reals<float>(count, 3 * session.seed() + index)
                                      : session.operand<float>(index);
  };
  const std::vector<float> a = matrix(0, m * k);
  const std::vector<float> b = matrix(1, k * n);
  std::vector<float> c = beta == 0 ? std::vector<float>() : matrix(2, m * n);

  ProductProblem product(session, {a.data(), b.data(), c.data(), m, n, k, alpha, beta});
  driver::Problem problem = product.problem();
  problem.title = alpha == 1 && beta == 0 ? "A B" : "alpha A B + beta C";
  for (const Step& step : steps()) {
    const auto work = [&, step](Workspace, cudaStream_t stream) { step.run(product.on_device(), stream); };
    problem.steps.push_back({step.name, 0, work, nullptr, step.unavailable()});
    if (step.run == tensor_cores && (has_tiny_items(a) || has_tiny_items(b))) {
      problem.steps.back().unavailable = "it would lose precision on operands below 2^-113";
    }
  }
  session.solve(problem);
}

driver::Chapter chapter() {
  driver::Chapter chapter;
  chapter.name = "04_matmul_coalescing";
  chapter.summary = "Multiplies row-major matrices: C = alpha A B + beta C.";
  chapter.types.push_back(driver::Type::kF32);  // g++ 12.4 warns, wrongly, if a list of one is assigned.
  chapter.size_form = "MxNxK";
  chapter.gpu_size = "4096x4096x4096";
  chapter.emulator_size = "128x128x64";
  chapter.operands = "A, then B, then C if beta is not 0";
  chapter.min_operands = 2;
  chapter.max_operands = 3;
  chapter.flags = {{"--alpha", "X", "The factor of A B (default: 1)"},
                   {"--beta", "X", "The factor of what C held before (default: 0)"}};
  chapter.steps = driver::summarize(steps());
  chapter.baselines = {"cublas"};
  const std::string last_two = "--step optimized --step tensor_cores --size";
  chapter.sweeps = {
      {"headline", {"--size 4096x4096x4096"}},
      {"size",
       driver::each_with(last_two, {"128x128x128", "256x256x256", "512x512x512", "1024x1024x1024",
                                    "1536x1536x1536", "2048x2048x2048", "3072x3072x3072", "4096x4096x4096"})},
      {"unaligned",
       driver::each_with(last_two, {"4095x4095x4095", "1023x1023x1023", "1024x1024x1024 --offset 1"})},
      {"short_sums", driver::each_with(last_two, {"4096x4096x32", "4095x4095x31"})},
  };
  chapter.run = run;
  return chapter;
}

}  // namespace
}  // namespace course::matmul_coalescing

int main(int argc, char** argv) {
  return course::driver::run(course::matmul_coalescing::chapter(), argc, argv);
}
