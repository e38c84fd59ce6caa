#include <algorithm>
#include <cctype>
#include <set>

#include "data/text.hpp"
#include "guidesweep/base/error.hpp"
#include "input/steps.hpp"
#include "multiplicity.hpp"
#include "target_genes.hpp"

namespace guidesweep::resolve {
namespace {

/// Upper case, without the prefix of GRCh38_STAT1 or mm10___Stat1, or the version of ENSG00000115415.19.
std::string gene_key(const std::string& written) {
  std::string name = without_genome(written);
  for (char& letter : name) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return name.starts_with("ENS") && name.size() > 15 ? name.substr(0, name.find('.')) : name;
}

}  // namespace

GeneFinder::GeneFinder(const Annotations& input) {
  for (const auto* names : {&input.genes, &input.gene_symbols, &input.gene_ids}) {
    for (std::uint32_t gene = 0; gene < names->size(); ++gene) {
      if ((*names)[gene].empty()) continue;
      auto& known = genes_[gene_key((*names)[gene])];
      if (std::ranges::count(known, gene) == 0) known.insert(std::ranges::upper_bound(known, gene), gene);
    }
  }
  genes_.erase("");
}

std::vector<std::uint32_t> GeneFinder::named(const std::string& name) const {
  const auto found = genes_.find(gene_key(name));
  return found == genes_.end() ? std::vector<std::uint32_t>() : found->second;
}

std::vector<std::uint32_t> GeneFinder::named_in(const std::string& label) const {
  if (auto genes = named(label); !genes.empty()) return genes;
  std::set<std::vector<std::uint32_t>> found;
  for (const std::string_view part : split_names(label, "_ :/")) {
    std::string field(part);
    if (field.starts_with("sg")) field.erase(0, 2);
    // A guide's number may follow. Any other ending, as in HLA-A or KIF9-AS1, makes another gene.
    const std::size_t last = field.find_last_not_of("0123456789");
    if (named(field).empty() && last + 1 < field.size() && last < field.size() &&
        std::string_view("-.g").find(field[last]) != std::string_view::npos)
      field.resize(last);
    constexpr std::size_t shortest = 3;  // P1 or T may be anything.
    if (field.size() >= shortest && !parse_number(field) && !named(field).empty()) found.insert(named(field));
  }
  return found.size() == 1 ? *found.begin() : std::vector<std::uint32_t>();
}

void match_own_genes(const Annotations& input, const GeneFinder& finder, CellDesign& design) {
  std::multimap<std::string, std::string> listed;
  for (const auto& [guide, gene] : input.guide_genes) {
    if (!input.guide_targets.contains(guide)) continue;
    const auto targets = split_pair(input.guide_targets.at(guide)), genes = split_pair(gene);
    for (std::size_t i = 0; i < genes.size(); ++i) listed.emplace(targets[i % targets.size()], genes[i]);
  }
  std::size_t targets = 0, matched = 0;
  for (const auto& parts : design.target_parts) {
    std::set<std::uint32_t> genes;
    const auto add = [&](const std::vector<std::uint32_t>& more) { genes.insert(more.begin(), more.end()); };
    for (const std::string& part : parts) {
      const std::size_t before = genes.size();
      for (auto [entry, end] = listed.equal_range(part); entry != end; ++entry)
        add(finder.named(entry->second));
      if (genes.size() == before) add(finder.named_in(part));
    }
    design.own_genes.emplace_back(genes.begin(), genes.end());
    targets += parts.empty() ? 0 : 1;
    matched += genes.empty() ? 0 : 1;
  }
  design.notes.push_back(
      fmt::format("{} of {} targets have their own gene in the matrix.{}", matched, targets,
                  2 * matched < targets ? " A column 'gene' in --guide-table can name it." : ""));
}

}  // namespace guidesweep::resolve
