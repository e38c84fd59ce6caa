#pragma once

#include <cstddef>

// Loops that do nothing but press on one limit of the core, on the instruction set in use.
namespace guidesweep::bench {

/// Does about `count` multiply-adds in registers.
float multiply_add(std::size_t count);

/// Reads `count` aligned floats.
float read_all(const float* values, std::size_t count);

/// Reads and rewrites `count` aligned floats.
void rewrite_all(float* values, std::size_t count);

}  // namespace guidesweep::bench
