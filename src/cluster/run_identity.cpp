#include "run_identity.hpp"

#include "base/hash.hpp"
#include "guidesweep/base/error.hpp"
#include "guidesweep/base/version.hpp"

namespace guidesweep::cluster {
namespace {

constexpr const char* program_key = "the program";

class Checksum {
 public:
  void add(std::string_view text) { value_ = hash_bytes(text, value_); }

  void add(const std::vector<std::string>& texts) {
    for (const std::string& text : texts) add(text);
  }

  template <class Number>
  void add(const std::vector<Number>& numbers) {
    add({reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)});
  }

  void add(const data::Labels& labels) {
    add(labels.levels);
    add(labels.codes);
  }

  void add(const data::Table& table) {
    for (const std::string& name : table.names()) {
      add(name);
      try {
        std::visit([&](const auto& column) { add(column); }, table.column(name));
      } catch (const InputError&) {
        add("unreadable");  // It is an error only for a run that uses this column.
      }
    }
  }

  std::string text() const { return fmt::format("checksum {:016x}", value_); }

 private:
  std::uint64_t value_ = 0;
};

std::string describe_cells(const io::Dataset& dataset) {
  Checksum checksum;
  checksum.add(dataset.cells);
  checksum.add(dataset.cell_table);
  checksum.add(dataset.lane);
  return fmt::format("{} with {} columns, {}", dataset.cells.size(), dataset.cell_table.names().size(),
                     checksum.text());
}

std::string describe_features(const io::Dataset& dataset) {
  Checksum checksum;
  for (const auto* names :
       {&dataset.genes, &dataset.gene_symbols, &dataset.gene_ids, &dataset.guides, &dataset.hashtags}) {
    checksum.add(*names);
  }
  checksum.add(dataset.gene_table);
  checksum.add(dataset.guide_ids);
  checksum.add(fmt::format("{} {}", dataset.has_guide_counts_apart, dataset.hashtags_are_guessed));
  for (const auto* table : {&dataset.guide_targets, &dataset.guide_genes, &dataset.hashtag_conditions}) {
    for (const auto& [tag, meaning] : *table) checksum.add(std::vector{tag, meaning});
  }
  for (const auto& [guide, locus] : dataset.guide_positions)
    checksum.add(fmt::format("{} {} {} {}", guide, locus.chromosome, locus.start, locus.end));
  return fmt::format("{}, {}", dataset.features(), checksum.text());
}

std::string describe_side_files(const std::vector<std::filesystem::path>& files) {
  if (files.empty()) return "none";
  Checksum checksum;
  for (const auto& file : files) checksum.add(file_checksum(file));
  return checksum.text();
}

/// The manifest is JSON, which cannot hold bytes that are not UTF-8.
std::string with_escapes(const std::string& text) {
  const std::string quoted = fmt::format("{:?}", text);
  return quoted.substr(1, quoted.size() - 2);
}

}  // namespace

Manifest describe_run(const RunRequest& request, const io::Dataset& dataset, const FileStamps& stamps) {
  Record identity{{program_key, fmt::format("guidesweep {} {}", version(), request.command)}};
  for (const auto& [name, value] : request.options) identity.emplace_back("--" + name, value);
  identity.emplace_back("the files that options name", describe_side_files(request.side_files));
  identity.emplace_back("the input's cells", describe_cells(dataset));
  identity.emplace_back("the input's features", describe_features(dataset));
  identity.emplace_back("the input's matrix", dataset.matrix_name);
  for (auto& entry : identity) entry.second = with_escapes(entry.second);
  Manifest manifest{.identity = identity,
                    .input = with_escapes(dataset.name),
                    .stamps = fmt::format("{:016x}", stamps.hash())};
  for (const auto& file : request.exports) manifest.exports.push_back(absolute(file).lexically_normal());
  return manifest;
}

std::string other_version(const Manifest& manifest) {
  const std::string program = find_value(manifest.identity, program_key).value_or("");
  return program.starts_with(fmt::format("guidesweep {} ", version()))
             ? ""
             : program.substr(0, program.rfind(' '));
}

void add_matrix(Manifest& manifest, const data::MatrixSummary& summary) {
  manifest.identity.emplace_back("the input's values", fmt::format("checksum {:016x}", summary.fingerprint));
}

std::vector<std::string> differences(const Manifest& before, const Manifest& now) {
  const auto shown = [](const std::string& value) { return value.empty() ? "not set" : value; };
  std::vector<std::string> lines;
  for (const auto& [name, value] : now.identity) {
    const std::string old_value = find_value(before.identity, name).value_or("");
    if (old_value == value) continue;
    lines.push_back(fmt::format("{}: was {}, is now {}", name, shown(old_value), shown(value)));
    if (name == program_key) break;  // Another command's options would all differ.
  }
  if (!lines.empty() && before.input != now.input) {
    lines.push_back(fmt::format("the input's name: was {}, is now {}", before.input, now.input));
  }
  return lines;
}

}  // namespace guidesweep::cluster
