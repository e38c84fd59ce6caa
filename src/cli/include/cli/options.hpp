#pragma once

#include <fmt/core.h>

#include <filesystem>
#include <functional>
#include <list>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "cli/values.hpp"
#include "guidesweep/base/record.hpp"

namespace guidesweep::cli {

/// One option, bound to a field. The field's value before parsing is its default.
struct Option {
  enum class Takes { nothing, one, many };

  std::string name;  ///< Without dashes.
  std::string value_name;
  std::string help;
  std::string group;
  Takes takes = Takes::one;
  std::function<void(const Words&)> parse;
  std::function<Words()> print;

  bool affects_results = true;
  bool is_required = false;
  bool is_given = false;               ///< On the command line or in the job file.
  std::function<void()> apply_preset;  ///< Empty for ordinary options.

  /// Marks an option that leaves the results as they are, so that a resumed run may change it.
  Option& incidental();
  Option& required();

  /// Has this option read before the others, and `apply` called then, to change their defaults.
  Option& preset(std::function<void()> apply);
};

/// The values that a hyperparameter sweep gives to one option.
struct SweepAxis {
  std::string name;
  Words values;
};

/// The options of a command. The fields that they are bound to must outlive it. To vary one option, bind a
/// second Options to a copy of the struct, and call set().
class Options {
 public:
  /// The positional arguments, which a job file calls `input`. They are required and incidental.
  static constexpr const char* input_name = "input";

  /// Starts a heading of --help, or goes back to an earlier one.
  void group(std::string title) { group_ = std::move(title); }

  template <class T>
  Option& number(const char* name, T& field, Range range, const char* help) {
    return custom(
        name, std::is_integral_v<T> ? "N" : "X", help,
        [&field, range](const std::string& text) { field = parse_number<T>(text, range); },
        [&field] { return print_number(field); });
  }

  /// A number, or a word such as "all" or "auto", which the field holds as `meaning`.
  template <class T>
  Option& number_or(const char* name, T& field, Range range, const char* word,
                    std::type_identity_t<T> meaning, const char* help) {
    return custom(
        name, fmt::format("{}|{}", std::is_integral_v<T> ? "N" : "X", word), help,
        [=, &field](const std::string& text) {
          field = is_word(text, word) ? meaning : parse_number<T>(text, range, word);
        },
        [=, &field] { return field == meaning ? std::string(word) : print_number(field); });
  }

  template <class T>
  Option& choice(const char* name, T& field, const std::vector<std::pair<std::string, T>>& choices,
                 const char* help) {
    Words names;
    for (const auto& entry : choices) names.push_back(entry.first);
    return one_of(
        name, names, help, [&field, choices](std::size_t index) { field = choices[index].second; },
        [&field, choices](std::size_t index) { return field == choices[index].second; });
  }

  Option& text(const char* name, std::string& field, const char* value_name, const char* help);
  Option& path(const char* name, std::filesystem::path& field, const char* value_name, const char* help);
  Option& paths(const char* name, std::vector<std::filesystem::path>& field, const char* value_name,
                const char* help);
  Option& list(const char* name, Words& field, const char* value_name, const char* help);

  /// `--NAME` and `--no-NAME`; in a job file, `NAME = true` or `false`.
  Option& flag(const char* name, bool& field, const char* help);

  Option& inputs(std::vector<std::filesystem::path>& field, const char* help);
  Option& input(std::filesystem::path& field, const char* value_name, const char* help);

  /// `parse` throws an InputError that gives only the rule that was broken.
  Option& custom(const char* name, std::string value_name, const char* help,
                 std::function<void(const std::string&)> parse, std::function<std::string()> print);
  Option& custom_list(const char* name, std::string value_name, const char* help,
                      std::function<void(const Words&)> parse, std::function<Words()> print);

  /// Adds `--job FILE`.
  void job_file();

  /// Adds `--sweep NAME=V1,V2...` and the job file's [sweep] section. Names are checked, values are not.
  Option& sweeps(std::vector<SweepAxis>& field);

  /// Sets an option as a job file's line would. An error starts with `origin`.
  void set(const std::string& name, const std::string& text, const std::string& origin = "");
  void set(const std::string& name, const Words& words, const std::string& origin = "");

  /// An option's present value, in the one spelling that records use.
  std::string value(const std::string& name) const;
  bool given(const std::string& name) const { return at(name).is_given; }

  /// Every option's present value, and those of the options that affect results.
  Record record() const;
  Record result_record() const;

  const std::list<Option>& all() const { return options_; }
  const Option* find(const std::string& name) const;

  /// Throws an InputError, with a suggestion, if there is no such option.
  const Option& at(const std::string& name, const std::string& origin = "") const;

 private:
  Option& one_of(const char* name, const Words& names, const char* help,
                 std::function<void(std::size_t)> choose, std::function<bool(std::size_t)> is_chosen);

  std::list<Option> options_;
  std::string group_ = "Options";
};

}  // namespace guidesweep::cli
