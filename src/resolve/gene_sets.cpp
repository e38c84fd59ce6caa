#include "resolve/gene_sets.hpp"

#include <set>

#include "data/text.hpp"
#include "guidesweep/base/error.hpp"
#include "read/text_table.hpp"
#include "resolve/gene_finder.hpp"

namespace guidesweep::resolve {

std::vector<GeneSet> find_gene_sets(const Annotations& input, const std::filesystem::path& file) {
  if (file.empty()) return {};
  const GeneFinder finder(input);
  std::vector<GeneSet> sets;
  for (const auto& [name, members] : io::read_gene_sets(file)) {
    std::set<std::uint32_t> genes;
    for (const std::string& member : members) {
      for (const auto gene : finder.named(member)) genes.insert(gene);
    }
    if (genes.size() >= fewest_genes_in_set) sets.push_back({name, {genes.begin(), genes.end()}});
  }
  if (sets.empty()) {
    throw InputError(
        "--gene-sets: no set in {} has three genes of {}. Use sets that name genes as it does: {}.",
        file.string(), input.name, quote_some(input.genes, 3));
  }
  return sets;
}

}  // namespace guidesweep::resolve
