#include "cluster/phrases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

namespace guidesweep::cluster {

std::string duration_phrase(double seconds) {
  if (seconds < 10) return fmt::format("{:.{}f} s", seconds, seconds < 1 ? 2 : 1);
  const long whole = std::lround(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

std::string size_phrase(double bytes) {
  const double mebibytes = bytes / (1U << 20U);
  if (mebibytes < 1024) return fmt::format("{:.0f} MiB", std::ceil(mebibytes));
  return fmt::format("{:.1f} GiB", mebibytes / 1024);
}

std::string count_phrase(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string shell_line(const std::vector<std::string>& words) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("%+,-./:=@_").find(letter) != std::string_view::npos;
  };
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty()) line += ' ';
    if (!word.empty() && std::ranges::all_of(word, is_plain)) {
      line += word;
      continue;
    }
    line += '\'';
    for (const char letter : word) line += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
    line += '\'';
  }
  return line;
}

}  // namespace guidesweep::cluster
