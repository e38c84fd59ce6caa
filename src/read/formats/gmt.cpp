#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "guidesweep/base/error.hpp"
#include "read/text_table.hpp"
#include "text/line_reader.hpp"

namespace guidesweep::io {

std::vector<NamedGenes> read_gene_sets(const std::filesystem::path& file) {
  std::vector<NamedGenes> sets;
  LineReader lines(file);
  while (const auto line = lines.next()) {
    if (line->find_first_not_of(" \t") == std::string_view::npos) continue;
    std::vector<std::string> fields;
    boost::split(fields, *line, [](char c) { return c == '\t'; });
    if (fields.size() < 2) {
      throw InputError(
          "{} has no tabs. A GMT file's lines hold a name, a description and genes, between tabs.",
          lines.where());
    }
    for (std::string& field : fields) boost::trim_if(field, [](char c) { return c == ' ' || c == '"'; });
    sets.push_back({fields.front(), {fields.begin() + 2, fields.end()}});
    std::erase(sets.back().genes, "");
  }
  return sets;
}

}  // namespace guidesweep::io
