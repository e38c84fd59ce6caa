#include "cli/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <memory>
#include <set>
#include <stdexcept>

#include "base/closest.hpp"
#include "guidesweep/base/error.hpp"

namespace guidesweep::cli {
namespace {

std::string message_prefix(const std::string& origin) {
  return origin.empty() ? "" : origin + ": ";
}

[[noreturn]] void reject_value(const Option& option, const std::string& text, const std::string& origin,
                               std::string_view rule) {
  const bool is_sentence = rule.ends_with('.') || rule.ends_with('?');
  throw InputError("{}{}{} '{}': {}{}", message_prefix(origin),
                   option.name == Options::input_name ? "" : "--", option.name, text, rule,
                   is_sentence ? "" : ".");
}

SweepAxis parse_sweep_axis(const std::string& text, const Options& options) {
  const auto equals = text.find('=');
  if (equals == std::string::npos) throw InputError("must look like NAME=V1,V2");
  SweepAxis axis{.name = text.substr(0, equals), .values = {}};
  if (!options.at(axis.name).affects_results || axis.name == "sweep") {
    throw InputError("--{} is not an option of the analysis, so it cannot be swept", axis.name);
  }
  auto values = text.substr(equals + 1);
  std::ranges::replace(values, ',', ' ');
  axis.values = split_words(values);
  if (axis.values.empty()) throw InputError("gives no values for {}", axis.name);
  return axis;
}

}  // namespace

Option& Option::incidental() {
  affects_results = false;
  return *this;
}

Option& Option::required() {
  is_required = true;
  return *this;
}

Option& Option::preset(std::function<void()> apply) {
  apply_preset = std::move(apply);
  return *this;
}

Option& Options::custom_list(const char* name, std::string value_name, const char* help,
                             std::function<void(const Words&)> parse, std::function<Words()> print) {
  if (find(name) != nullptr) throw std::logic_error(fmt::format("--{} is declared twice", name));
  Option& option = options_.emplace_back();
  option.name = name;
  option.value_name = std::move(value_name);
  option.help = help;
  option.group = group_;
  option.takes = Option::Takes::many;
  option.parse = std::move(parse);
  option.print = std::move(print);
  return option;
}

Option& Options::custom(const char* name, std::string value_name, const char* help,
                        std::function<void(const std::string&)> parse, std::function<std::string()> print) {
  Option& option = custom_list(
      name, std::move(value_name), help, [parse = std::move(parse)](const Words& words) { parse(words[0]); },
      [print = std::move(print)] { return Words{print()}; });
  option.takes = Option::Takes::one;
  return option;
}

Option& Options::one_of(const char* name, const Words& names, const char* help,
                        std::function<void(std::size_t)> choose, std::function<bool(std::size_t)> is_chosen) {
  return custom(
      name, fmt::format("{}", fmt::join(names, "|")), help,
      [names, choose = std::move(choose)](const std::string& text) { choose(parse_choice(text, names)); },
      [names, is_chosen = std::move(is_chosen)] {
        for (std::size_t index = 0; index < names.size(); ++index) {
          if (is_chosen(index)) return names[index];
        }
        return std::string();
      });
}

Option& Options::text(const char* name, std::string& field, const char* value_name, const char* help) {
  return custom(
      name, value_name, help, [&field](const std::string& text) { field = text; },
      [&field] { return field; });
}

Option& Options::path(const char* name, std::filesystem::path& field, const char* value_name,
                      const char* help) {
  return custom(
      name, value_name, help, [&field](const std::string& text) { field = text; },
      [&field] { return field.string(); });
}

Option& Options::paths(const char* name, std::vector<std::filesystem::path>& field, const char* value_name,
                       const char* help) {
  return custom_list(
      name, value_name, help, [&field](const Words& words) { field.assign(words.begin(), words.end()); },
      [&field] { return Words(field.begin(), field.end()); });
}

Option& Options::list(const char* name, Words& field, const char* value_name, const char* help) {
  return custom_list(
      name, value_name, help, [&field](const Words& words) { field = words; }, [&field] { return field; });
}

Option& Options::flag(const char* name, bool& field, const char* help) {
  Option& option = custom(
      name, "", help, [&field](const std::string& text) { field = parse_switch(text); },
      [&field] { return field ? "true" : "false"; });
  option.takes = Option::Takes::nothing;
  return option;
}

Option& Options::inputs(std::vector<std::filesystem::path>& field, const char* help) {
  return paths(input_name, field, "INPUT...", help).required().incidental();
}

Option& Options::input(std::filesystem::path& field, const char* value_name, const char* help) {
  return path(input_name, field, value_name, help).required().incidental();
}

void Options::job_file() {
  const auto file = std::make_shared<std::string>();
  custom(
      "job", "FILE", "Read options from a file of 'name = value' lines. The command line wins.",
      [file](const std::string& text) { *file = text; }, [file] { return *file; })
      .incidental();
}

Option& Options::sweeps(std::vector<SweepAxis>& field) {
  const auto parse = [this, &field](const Words& words) {
    std::set<std::string> named;
    for (const auto& word : words) {
      auto axis = parse_sweep_axis(word, *this);
      const auto earlier = std::ranges::find(field, axis.name, &SweepAxis::name);
      if (earlier != field.end() && !named.insert(axis.name).second) {
        earlier->values.insert(earlier->values.end(), axis.values.begin(), axis.values.end());
        continue;
      }
      // The command line's axis replaces the job file's.
      if (earlier != field.end()) field.erase(earlier);
      named.insert(axis.name);
      field.push_back(std::move(axis));
    }
  };
  const auto print = [&field] {
    Words words;
    for (const auto& axis : field)
      words.push_back(fmt::format("{}={}", axis.name, fmt::join(axis.values, ",")));
    return words;
  };
  return custom_list("sweep", "NAME=V1,V2...",
                     "Run with each of these values of an option, and compare the results. In a job file: "
                     "'name = v1 v2' lines under [sweep].",
                     parse, print);
}

void Options::set(const std::string& name, const Words& words, const std::string& origin) {
  auto& option = const_cast<Option&>(at(name, origin));
  const bool takes_many = option.takes == Option::Takes::many;
  try {
    if (words.empty()) throw InputError("needs a value");
    if (words.size() > 1 && !takes_many) throw InputError("takes one value");
    option.parse(words);
  } catch (const InputError& rule) {
    reject_value(option, fmt::format("{}", fmt::join(words, " ")), origin, rule.what());
  }
  option.is_given = true;
}

void Options::set(const std::string& name, const std::string& text, const std::string& origin) {
  const Option& option = at(name, origin);
  Words words{text};
  try {
    if (option.takes == Option::Takes::many || text.find_first_of("\"'") == 0) words = split_words(text);
  } catch (const InputError& rule) {
    reject_value(option, text, origin, rule.what());
  }
  set(name, words, origin);
}

std::string Options::value(const std::string& name) const {
  const Option& option = at(name);
  return option.takes == Option::Takes::many ? join_words(option.print()) : option.print().front();
}

Record Options::record() const {
  Record values;
  for (const auto& option : options_) values.emplace_back(option.name, value(option.name));
  return values;
}

Record Options::result_record() const {
  Record values = record();
  std::erase_if(values, [this](const auto& entry) { return !at(entry.first).affects_results; });
  return values;
}

const Option* Options::find(const std::string& name) const {
  const auto found = std::ranges::find(options_, name, &Option::name);
  return found == options_.end() ? nullptr : &*found;
}

const Option& Options::at(const std::string& name, const std::string& origin) const {
  if (const Option* option = find(name)) return *option;
  Words known;
  for (const auto& option : options_) known.push_back(option.name);
  const auto hint = did_you_mean(name, known, "--");
  throw InputError("{}there is no option --{}.{}", message_prefix(origin), name,
                   hint.empty() ? " --help-all lists the options." : hint);
}

}  // namespace guidesweep::cli
