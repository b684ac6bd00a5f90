#include "driver/parse.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string_view>
#include <vector>

namespace course::driver {
namespace {

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

// Text copied from a web page or a paper has these in place of their ASCII look-alikes.
std::string plain(const std::string& text) {
  return replace_all(replace_all(replace_all(text, "\u2212", "-"), "\u00a0", " "), "\u00d7", "x");
}

std::vector<std::string> split(const std::string& text, const char* separators) {
  std::vector<std::string> parts;
  for (std::size_t first = 0; first <= text.size();) {
    const std::size_t last = std::min(text.find_first_of(separators, first), text.size());
    parts.push_back(text.substr(first, last - first));
    first = last + 1;
  }
  return parts;
}

std::string trim(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

// The whole of `text` as a T, or nothing.
template <typename T>
std::optional<T> read(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

// Drops the commas of "1,000,000". Any other comma stays, to be refused: "3,5" may mean 3.5 or 3x5.
std::string without_grouping(const std::string& text) {
  const std::vector<std::string> groups = split(text, ",");
  const bool grouped = !groups[0].empty() && groups[0].size() <= 3 &&
                       std::all_of(groups.begin() + 1, groups.end(), [](auto& g) { return g.size() == 3; });
  return replace_all(grouped ? replace_all(text, ",", "") : text, "_", "");
}

std::optional<long double> read_power(const std::string& text, std::size_t caret) {
  const std::size_t sign = std::min(text.find_first_of("+-", caret), text.size());
  const auto base = read<std::uint64_t>(trim(text.substr(0, caret)));
  const auto exponent = read<unsigned>(trim(text.substr(caret + 1, sign - caret - 1)));
  const auto extra = read<std::int64_t>(sign == text.size() ? "0" : replace_all(text.substr(sign), " ", ""));
  if (!base || !exponent || !extra) return std::nullopt;
  return std::round(std::pow(static_cast<long double>(*base), *exponent)) + static_cast<long double>(*extra);
}

}  // namespace

std::uint64_t parse_count(const std::string& text, const std::string& flag) {
  const std::string digits = without_grouping(replace_all(trim(plain(text)), "**", "^"));
  if (const auto exact = read<std::uint64_t>(digits)) return *exact;
  const std::size_t caret = digits.find('^');
  std::optional<long double> value = read<double>(digits);
  if (caret != std::string::npos) value = read_power(digits, caret);
  // "1.000" is a thousand in some countries and one in others, so a point needs an exponent after it.
  const bool ambiguous =
      digits.find('.') != std::string::npos && digits.find_first_of("eE") == std::string::npos;
  if (!value || ambiguous || *value < 0 || *value != std::floor(*value)) {
    throw UsageError(
        fmt::format("{}: '{}' is not a whole number from 0, such as 1000003, 2^20 or 1e6", flag, text));
  }
  if (*value >= 0x1p64L) throw UsageError(fmt::format("{}: {} does not fit 64 bits", flag, text));
  return static_cast<std::uint64_t>(*value);
}

Shape parse_size(const std::string& text, const std::string& flag) {
  Shape shape;
  for (const std::string& extent : split(plain(text), "xX")) shape.push_back(parse_count(extent, flag));
  return shape;
}

double parse_number(const std::string& text, const std::string& flag) {
  const std::optional<double> value = read<double>(trim(plain(text)));
  if (!value || !std::isfinite(*value)) {
    throw UsageError(fmt::format("{}: '{}' is not a finite number, such as 2 or 0.5", flag, text));
  }
  return *value;
}

Array parse_items(const std::string& text, std::optional<Type> asked, Type whole) {
  std::string list = trim(plain(replace_all(text, "\ufeff", "")));
  for (const std::string_view brackets : {"[]", "()", "{}"}) {
    if (list.size() >= 2 && list.front() == brackets[0] && list.back() == brackets[1]) {
      list = list.substr(1, list.size() - 2);
    }
  }

  std::vector<double> values;
  bool all_integers = true;
  for (const std::string& word : split(list, " ,\t\r\n")) {
    if (word.empty()) continue;
    const std::optional<double> value = read<double>(word);
    if (!value) {
      throw UsageError(
          fmt::format("--items: item {}, '{}', is not a number; put spaces or commas between items",
                      values.size() + 1, word));
    }
    values.push_back(*value);
    all_integers = all_integers && word.find_first_not_of("+-0123456789") == std::string::npos;
  }
  Array typed = Array::of(values);
  typed.source = "--items";
  return convert(typed, asked.value_or(all_integers ? whole : Type::kF32));
}

}  // namespace course::driver
