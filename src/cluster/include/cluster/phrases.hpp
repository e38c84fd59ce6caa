#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Quantities and commands as people read them.
namespace guidesweep::cluster {

/// "0.25 s", "42 s", "3 min 5 s" or "2 h 10 min".
std::string duration_phrase(double seconds);

/// "35 MiB" or "1.5 GiB".
std::string size_phrase(double bytes);

/// "1 rank" or "2 ranks".
std::string count_phrase(std::uint64_t count, std::string_view noun);

/// A line that a shell splits into exactly these words.
std::string shell_line(const std::vector<std::string>& words);

}  // namespace guidesweep::cluster
