#pragma once

#include <fmt/core.h>

#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// From the text of an option's value to the value. A parser throws an InputError that gives only the rule
// that was broken ("must be at least 2"); Options adds the option, the value and where it came from.
namespace guidesweep::cli {

using Words = std::vector<std::string>;

/// The valid values of a number. `Range{}` is any finite number.
struct Range {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool excludes_ends = false;
};

constexpr Range at_least(double low) {
  return {.low = low};
}
constexpr Range above(double low) {
  return {.low = low, .excludes_ends = true};
}
constexpr Range between(double low, double high) {
  return {low, high};
}
constexpr Range strictly_between(double low, double high) {
  return {low, high, true};
}

namespace detail {
long double parse_number(std::string_view text, Range range, bool whole, long double lowest,
                         long double highest, std::string_view word);
}

/// `word` is what the caller would have taken instead of a number, for the error message.
template <class T>
T parse_number(std::string_view text, Range range = {}, std::string_view word = "") {
  using Limits = std::numeric_limits<T>;
  return static_cast<T>(
      detail::parse_number(text, range, std::is_integral_v<T>, Limits::lowest(), Limits::max(), word));
}

/// The shortest text that parses back to `value`.
template <class T>
std::string print_number(T value) {
  return fmt::format("{}", value);
}

/// true, yes, on or 1; false, no, off or 0.
bool parse_switch(std::string_view text);

/// The position of `text` among `names`, in any letter case.
std::size_t parse_choice(std::string_view text, std::span<const std::string> names);

/// Whether `text` is `word`, in any letter case.
bool is_word(std::string_view text, std::string_view word);

/// Words separated by spaces or by ", ". Quotes keep a word with spaces together.
Words split_words(const std::string& text);

/// The inverse of split_words().
std::string join_words(const Words& words);

}  // namespace guidesweep::cli
