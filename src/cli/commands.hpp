#pragma once

#include <vector>

#include "guidesweep/cli/command.hpp"

// The command table. Each command is defined in NAME_command.cpp.
namespace guidesweep::cli {

// clang-format off
extern const Command screen_command;

extern const Command cycle_command;

extern const Command inspect_command;

extern const Command status_command;

extern const Command report_command;

extern const Command simulate_command;

inline const std::vector<const Command*> command_table{
    &screen_command,

    &cycle_command,

    &inspect_command,

    &status_command,

    &report_command,

    &simulate_command,
};
// clang-format on

}  // namespace guidesweep::cli
