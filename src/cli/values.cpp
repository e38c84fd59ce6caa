#include "cli/values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "base/closest.hpp"
#include "guidesweep/base/error.hpp"

namespace guidesweep::cli {
namespace {

bool range_holds(Range range, double value) {
  return range.excludes_ends ? value > range.low && value < range.high
                             : value >= range.low && value <= range.high;
}

std::string range_rule(Range range) {
  if (std::isinf(range.high)) {
    return fmt::format("{} {}", range.excludes_ends ? "above" : "at least", range.low);
  }
  if (range.excludes_ends) return fmt::format("above {} and below {}", range.low, range.high);
  return fmt::format("from {} to {}", range.low, range.high);
}

}  // namespace

// A long double holds every 64-bit integer, so one parser serves all types.
long double detail::parse_number(std::string_view text, Range range, bool whole, long double lowest,
                                 long double highest, std::string_view word) {
  if (text.starts_with('+')) text.remove_prefix(1);
  long double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) {
    throw InputError(
        "must be a {}number{}{}", whole ? "whole " : "", word.empty() ? "" : fmt::format(" or '{}'", word),
        text.find_first_of(", ") == std::string_view::npos
            ? ""
            : " (decimals take a point; a list has spaces between its values, and no quotes around it)");
  }
  if (whole && value != std::floor(value)) throw InputError("must be a whole number");
  if (!range_holds(range, static_cast<double>(value))) throw InputError("must be {}", range_rule(range));
  if (value < lowest) throw InputError("must be at least {}", lowest);
  if (value > highest) throw InputError("must be at most {}", highest);
  return value;
}

bool is_word(std::string_view text, std::string_view word) {
  return std::ranges::equal(
      text, word, [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); });
}

bool parse_switch(std::string_view text) {
  const auto matches = [&](std::string_view word) { return is_word(text, word); };
  if (std::ranges::any_of(Words{"true", "yes", "on", "1"}, matches)) return true;
  if (std::ranges::any_of(Words{"false", "no", "off", "0"}, matches)) return false;
  throw InputError("must be true or false");
}

std::size_t parse_choice(std::string_view text, std::span<const std::string> names) {
  const auto found = std::ranges::find_if(names, [&](const auto& name) { return is_word(text, name); });
  if (found != names.end()) return found - names.begin();
  throw InputError("must be one of {}.{}", fmt::join(names, ", "), did_you_mean(text, names));
}

Words split_words(const std::string& text) {
  Words words;
  std::istringstream stream(text);
  while (!(stream >> std::ws).eof()) {
    const bool is_single_quoted = stream.peek() == '\'';
    const bool quoted = is_single_quoted || stream.peek() == '"';
    std::string word;
    if (!(stream >> std::quoted(word, is_single_quoted ? '\'' : '"')))
      throw InputError("has a quote that is never closed");
    if (!quoted && word.ends_with(',')) word.pop_back();
    if (quoted || !word.empty()) words.push_back(word);
  }
  return words;
}

std::string join_words(const Words& words) {
  std::ostringstream text;
  for (const auto& word : words) {
    if (&word != words.data()) text << ' ';
    if (word.empty() || word.find_first_of(" \t\r\n\"',") != std::string::npos) {
      text << std::quoted(word);
    } else {
      text << word;
    }
  }
  return text.str();
}

}  // namespace guidesweep::cli
