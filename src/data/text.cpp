#include "data/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <unordered_map>

namespace guidesweep::data {
namespace {

constexpr std::size_t longest_word = 32;

std::optional<double> parse_with_point(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

std::optional<double> parse_with_comma(std::string_view text) {
  std::array<char, 64> copy{};
  if (text.size() > copy.size()) return std::nullopt;
  std::ranges::replace_copy(text, copy.begin(), ',', '.');
  return parse_with_point({copy.data(), text.size()});
}

bool could_group_thousands(std::string_view text, char mark) {
  if (text.starts_with('-')) text.remove_prefix(1);
  const std::size_t at = text.find(mark);
  return at >= 1 && at <= 3 && text.size() == at + 4 && text.front() != '0';
}

/// Whether a word may start or end before position `at`.
bool is_word_edge(std::string_view name, std::size_t at) {
  if (at == 0 || at == name.size()) return true;
  const auto is = [&](int (*test)(int), std::size_t place) {
    return place < name.size() && test(static_cast<unsigned char>(name[place])) != 0;
  };
  if (is(std::isdigit, at - 1) && is(std::isdigit, at)) return false;
  if (!is(std::isalpha, at - 1) || !is(std::isalpha, at)) return true;
  return is(std::isupper, at) && (is(std::islower, at - 1) || is(std::islower, at + 1));
}

/// The first `most` letters of fold(name).
std::string fold_start(std::string_view name, std::size_t most) {
  // <cctype> would cost two calls a letter, and a screen's labels may have millions.
  std::string folded;
  for (const unsigned char letter : name) {
    if (folded.size() == most) break;
    const char lower = static_cast<char>(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
    if (letter >= 0x80 || (lower >= 'a' && lower <= 'z') || (lower >= '0' && lower <= '9')) folded += lower;
  }
  return folded;
}

}  // namespace

std::string fold(std::string_view name) {
  return fold_start(name, name.size());
}

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> words) {
  // A label may list dozens of guides, of which the first letters settle it.
  const std::size_t longest = std::ranges::max_element(words, {}, &std::string_view::size)->size();
  return std::ranges::count(words, fold_start(name, longest + 1)) > 0;
}

bool mentions(std::string_view name, std::initializer_list<std::string_view> words) {
  const std::string folded = fold(name);
  return std::ranges::any_of(words, [&](auto word) { return folded.find(word) != std::string::npos; });
}

bool has_word(std::string_view name, std::initializer_list<std::string_view> words) {
  if (!mentions(name, words)) return false;
  for (std::size_t start = 0; start < name.size(); ++start) {
    if (!is_word_edge(name, start)) continue;
    for (std::size_t end = start + 1; end <= std::min(name.size(), start + longest_word); ++end) {
      if (!is_word_edge(name, end)) continue;
      const std::string_view run = name.substr(start, end - start);
      if (is_one_of(run, words) || (run.ends_with('s') && is_one_of(run.substr(0, run.size() - 1), words)))
        return true;
    }
  }
  return false;
}

bool is_missing(std::string_view text) {
  constexpr std::array<std::string_view, 8> spellings{"", "NA", "<NA>", "N/A", "n/a", "#N/A", "NaN", "nan"};
  return std::ranges::find(spellings, text) != spellings.end();
}

std::size_t make_unique(std::vector<std::string>& names) {
  // The keys view first occurrences and finished replacements, neither of which changes again.
  std::unordered_map<std::string_view, std::size_t> last_ending(names.size());
  std::vector<std::size_t> repeats;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!last_ending.emplace(names[i], 0).second) repeats.push_back(i);
  }
  for (const std::size_t i : repeats) {
    std::size_t& ending = last_ending[names[i]];
    std::string fresh;
    do {
      fresh = fmt::format("{}-{}", names[i], ++ending);
    } while (last_ending.contains(fresh));
    names[i] = std::move(fresh);
    last_ending.emplace(names[i], 0);
  }
  return repeats.size();
}

std::vector<std::int64_t> match_names(std::span<const std::string> wanted,
                                      std::span<const std::string> names) {
  std::unordered_map<std::string_view, std::int64_t> position(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) position.emplace(names[i], i);
  std::vector<std::int64_t> found(wanted.size(), -1);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (const auto match = position.find(wanted[i]); match != position.end()) found[i] = match->second;
  }
  return found;
}

std::string printable(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::size_t length = std::min(text.size(), longest);
  while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80) --length;  // Inside a letter.
  std::string shown(text.substr(0, length));
  std::ranges::replace_if(
      shown, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, '?');
  return length < text.size() ? shown + "..." : shown;
}

std::string quote(std::string_view text) {
  return fmt::format("'{}'", printable(text));
}

std::string quote_some(std::span<const std::string> names, std::size_t most) {
  if (names.empty()) return "none";
  std::string list = quote(names.front());
  for (std::size_t i = 1; i < std::min(most, names.size()); ++i) list += ", " + quote(names[i]);
  return names.size() > most ? fmt::format("{} and {} more", list, names.size() - most) : list;
}

std::optional<double> parse_number(std::string_view text, bool commas_are_decimal) {
  if (const auto value = parse_with_point(text)) return value;
  return commas_are_decimal || !could_group_thousands(text, ',') ? parse_with_comma(text) : std::nullopt;
}

bool shows_decimal_comma(std::string_view text) {
  return text.find(',') != std::string_view::npos && parse_number(text).has_value();
}

std::optional<std::string_view> point_for_thousands(std::span<const std::string> texts) {
  std::optional<std::string_view> grouped;
  bool has_whole_number = false;
  for (const auto& text : texts) {
    const double value = parse_with_point(text).value_or(0);
    if (value == 0) continue;
    if (text.find('.') == std::string::npos) {
      has_whole_number = true;
    } else if (could_group_thousands(text, '.')) {
      grouped = text;
    } else {
      return std::nullopt;
    }
  }
  return has_whole_number ? grouped : std::nullopt;
}

const char* why_not_a_number(std::string_view text) {
  if (parse_with_comma(text)) {
    return "could have a decimal mark or a thousands separator. Save the numbers with decimal points and no "
           "thousands separators";
  }
  return "is not a number. Save plain numbers, with no gaps, units or thousands separators";
}

}  // namespace guidesweep::data
