#include "guide_names.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>
#include <tuple>
#include <vector>

#include "data/text.hpp"
#include "guidesweep/base/error.hpp"

namespace guidesweep::resolve {
namespace {

constexpr std::string_view separators = "-_.# ";
constexpr std::string_view digits = "0123456789";
// Longer markers come before their endings. "G" and "SG" would cut the genes ATG5 and ISG15.
constexpr std::array<std::string_view, 8> guide_markers{"sgRNA", "sgrna", "gRNA", "grna",
                                                        "guide", "Guide", "sg",   "g"};

std::string_view without_trailing(std::string_view text, std::string_view letters) {
  return text.substr(0, text.find_last_not_of(letters) + 1);
}

// A pattern gives the target's name, or nothing if it does not fit.

/// STAT1_2
std::string_view before_number(std::string_view guide) {
  const auto unnumbered = without_trailing(guide, digits);
  const auto stem = without_trailing(unnumbered, separators);
  return unnumbered.size() < guide.size() && stem.size() < unnumbered.size() ? stem : "";
}

/// STAT1g2, STAT1_sg_2
std::string_view before_marker(std::string_view guide) {
  const auto unnumbered = without_trailing(guide, digits);
  if (unnumbered.size() == guide.size()) return "";
  const auto marked = without_trailing(unnumbered, separators);
  for (const auto marker : guide_markers) {
    if (!marked.ends_with(marker)) continue;
    return without_trailing(marked.substr(0, marked.size() - marker.size()), separators);
  }
  return "";
}

/// sgSTAT1
std::string_view after_marker(std::string_view guide) {
  for (const auto marker : guide_markers) {
    if (!guide.starts_with(marker)) continue;
    const auto start = guide.find_first_not_of(separators, marker.size());
    if (start == std::string_view::npos) return "";
    if (start == marker.size() && std::isupper(static_cast<unsigned char>(guide[start])) == 0) return "";
    return guide.substr(start);
  }
  return "";
}

/// sgSTAT1, sgSTAT1-2
std::string_view between_marker_and_number(std::string_view guide) {
  const auto rest = after_marker(guide);
  return before_number(rest).empty() ? rest : before_number(rest);
}

/// STAT1_+_191878.23-P1P2
std::string_view before_strand(std::string_view guide) {
  const auto strand = std::min(guide.find("_+_"), guide.find("_-_"));
  return strand == std::string_view::npos ? "" : guide.substr(0, strand);
}

/// The field of that number in 10023_ZC3H18_P1P2, m_Stat1_3 or p_sgSTAT1_2.
template <int number>
std::string_view field(std::string_view guide) {
  if (guide.find('_') == std::string_view::npos) return "";
  for (int skipped = 0; skipped < number; ++skipped)
    guide.remove_prefix(std::min(guide.find('_'), guide.size() - 1) + 1);
  guide = guide.substr(0, guide.find('_'));
  return after_marker(guide).empty() ? guide : after_marker(guide);
}

constexpr std::array patterns{before_strand, before_marker, between_marker_and_number, before_number};

/// These fit almost any name, so they count only where the input's genes bear them out.
constexpr std::array loose_patterns{field<0>, field<1>, field<2>};

bool is_control_word(std::string_view word) {
  constexpr std::size_t longest = 64;  // Spares the labels that list a cell's many guides.
  return word.size() <= longest &&
         is_one_of(word, {"nontargeting", "nontarget", "nontargetingcontrol", "nontargetingctrl", "notarget",
                          "nontargetingcontrolguideforhuman", "nontargetingcontrolguideformouse", "nt", "ntc",
                          "ntctrl", "ntcontrol", "control", "ctrl", "neg", "negctrl", "negcontrol",
                          "negativecontrol", "scramble", "scrambled"});
}

/// The control label that a guide's name holds, or nothing.
std::string_view control_in(std::string_view guide, std::span<const std::string> controls) {
  std::vector<std::string_view> readings{guide,
                                         without_trailing(without_trailing(guide, digits), separators)};
  for (const auto pattern : patterns) readings.push_back(pattern(guide));
  for (const auto reading : readings) {
    if (std::ranges::count(controls, reading) > 0) return reading;
  }
  const auto usual = std::ranges::find_if(readings, is_control_word);
  return usual == readings.end() ? "" : *usual;
}

bool could_name_target(std::string_view stem) {
  return stem.find_first_not_of(digits) != std::string_view::npos &&
         !is_one_of(stem, {"g", "sg", "grna", "sgrna", "guide", "protospacer", "feature"});
}

}  // namespace

bool names_guides(const std::string& name) {
  return has_word(name, {"guide", "grna", "sgrna", "protospacer", "sg"});
}

bool is_control_name(std::string_view label) {
  return !control_in(label, {}).empty();
}

std::map<std::string, std::string> targets_from_names(std::span<const std::string> guides,
                                                      std::span<const std::string> controls,
                                                      std::span<const std::string> genes) {
  std::map<std::string, std::string> targets;
  std::vector<std::string> targeting;
  for (const auto& guide : guides) {
    const auto control = control_in(guide, controls);
    if (control.empty()) targeting.push_back(guide);
    targets[guide] = control.empty() ? guide : control;
  }

  const std::set<std::string_view> symbols(genes.begin(), genes.end());
  const auto is_gene = [&](const std::string& name) { return symbols.contains(name); };
  if (std::ranges::all_of(targeting, is_gene)) return targets;

  // The genes settle what the patterns cannot: sgNKX2-1 targets NKX2-1, and Ifng_1 does not target Ifn.
  std::vector<std::string> fewest_misfits = targeting;
  std::map<std::string, std::string> best;
  std::ptrdiff_t most_genes = -1;
  const auto try_pattern = [&](const auto pattern, bool is_loose) {
    std::vector<std::string> misfits;
    std::set<std::string> distinct;
    std::ptrdiff_t found_genes = 0;
    for (const auto& guide : targeting) {
      const bool is_marked_gene =
          pattern == between_marker_and_number && symbols.contains(after_marker(guide));
      const std::string& target = targets[guide] = is_marked_gene ? after_marker(guide) : pattern(guide);
      if (is_gene(guide) || !could_name_target(target)) misfits.push_back(guide);
      found_genes += is_gene(target) ? 1 : 0;
      distinct.insert(target);
    }
    // A pattern that makes each guide a target of its own has found no targets, unless they are genes.
    constexpr std::size_t telling_guides = 8;
    const bool groups_none = targeting.size() >= telling_guides && distinct.size() == targeting.size();
    const std::ptrdiff_t one_in = is_loose ? 2 : groups_none ? 10 : 0;
    if (one_in > 0 && one_in * found_genes < std::ssize(targeting)) return;
    if (misfits.empty() && found_genes > most_genes)
      std::tie(best, most_genes) = std::tie(targets, found_genes);
    if (misfits.size() < fewest_misfits.size()) fewest_misfits = std::move(misfits);
  };
  for (const auto pattern : patterns) try_pattern(pattern, false);
  for (const auto pattern : loose_patterns) try_pattern(pattern, true);
  if (most_genes >= 0) return best;
  throw InputError(
      "cannot tell the targets of the guides {} from their names. Give --guide-table FILE, with the columns "
      "guide and target.",
      quote_some(fewest_misfits));
}

}  // namespace guidesweep::resolve
