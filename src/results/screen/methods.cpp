#include "results/screen/methods.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "guidesweep/base/version.hpp"

namespace guidesweep::results {
namespace {

/// Text in which {NAME} stands for the value of an option.
class Paragraph {
 public:
  explicit Paragraph(Record options) : options_(std::move(options)) {}

  bool is(std::string_view option, std::string_view value) const {
    return option_value(options_, option) == value;
  }
  bool has_several(std::string_view option) const {
    return option_value(options_, option).find_first_of(" ,") != std::string::npos;
  }
  const std::string& text() const { return text_; }

  Paragraph& operator<<(std::string_view words) {
    for (std::size_t open = 0; (open = words.find('{')) != std::string_view::npos;) {
      const std::size_t close = words.find('}', open);
      const std::string value = option_value(options_, words.substr(open + 1, close - open - 1));
      text_.append(words.substr(0, open)).append(value.empty() ? "?" : value);
      words.remove_prefix(close + 1);
    }
    text_.append(words);
    return *this;
  }

 private:
  Record options_;
  std::string text_;
};

void describe_data(Paragraph& p) {
  p << "The cells of each {by}" << (p.is("max-cells", "all") ? "" : " (at most {max-cells})")
    << " were compared with the control cells of the same condition"
    << (p.is("max-controls", "all") ? "" : " (at most {max-controls}, matched on batch)") << ", on "
    << (p.is("genes", "all") ? "all genes" : "up to {genes} genes with the most counts")
    << (p.is("exclude-target-gene", "true") ? ", without the target's own gene. " : ". ");
  if (!p.is("controls-per-cell", "any")) {
    p << "Beyond 500, at most {controls-per-cell} controls were sampled per targeted cell. ";
  }
  if (!p.is("batch-column", "")) p << "Batches came from the column '{batch-column}'. ";
  if (!p.is("library-size-column", "")) p << "Library sizes came from the column '{library-size-column}'. ";
  p << (p.is("normalisation", "log")
            ? "Counts were transformed to log(1 + count) and centred. "
            : "Counts were transformed to Pearson residuals within each batch (negative binomial size "
              "{residual-size}, clipped at ±{residual-clip}). ");
  if (!p.is("components", "0")) {
    p << "Up to {components} leading components, learned without labels, were taken out of the genes and "
         "used as "
         "inputs of their own. ";
  }
  if (p.is("cycle", "test") || p.is("cycle", "remove")) {
    p << "The cell cycle was fitted without labels, and each {by} was tested for a shift around it"
      << (p.is("cycle", "remove") ? "; the cycle was then removed from the genes. " : ". ");
  }
}

void describe_sparsity(Paragraph& p) {
  if (p.is("projection", "none")) {
    p << "Its first layer was not projected. ";
    return;
  }
  p << "Between two descents its first layer was projected onto the "
    << (p.is("projection", "l11")     ? "bilevel ℓ1,1"
        : p.is("projection", "l1inf") ? "ℓ1,∞"
        : p.is("projection", "l21")   ? "ℓ2,1"
                                      : "ℓ1")
    << " ball, ";
  if (p.is("eta", "auto")) {
    p << "with the radius η chosen within each training fold by golden-section search on {eta-criterion} "
         "({eta-steps} steps, from {eta-min} to {eta-max}";
  } else {
    p << (p.has_several("eta")
              ? "with the radius η chosen within each training fold on {eta-criterion} (among {eta}"
              : "with a fixed radius (η = {eta}");
  }
  p << (p.is("relative-eta", "true") ? ", in units of the median gene's norm). " : "). ");
}

void describe_training(Paragraph& p) {
  p << "A sparse supervised autoencoder with {hidden} hidden units was trained on cross-entropy"
    << (p.is("lambda", "0")     ? " alone, without its decoder. "
        : p.is("loss", "huber") ? " plus {lambda} × the Huber loss of the reconstruction. "
                                : " plus {lambda} × the squared error of the reconstruction. ");
  describe_sparsity(p);
  p << "Cells were scored by {folds}-fold cross-validation"
    << (p.is("seeds", "1") ? "" : " with {seeds} seeds") << " (base seed {seed})";
  if (!p.is("rounds", "1")) {
    p << ", in up to {rounds} rounds, each later one "
      << (p.is("selection", "soft") ? "weighing cells by their probability of having responded"
                                    : "keeping the targeted cells that scored above 0.5");
  }
  p << ". Genes were ordered by their mean rank over the fits, by "
    << (p.is("ranking", "deeplift") ? "DeepLIFT weight. " : "association with the response. ");
}

}  // namespace

std::string option_value(const Record& options, std::string_view name) {
  const auto found = std::ranges::find(options, name, &Record::value_type::first);
  return found == options.end() ? "" : found->second;
}

std::string screen_methods(const Record& options, const studies::screen::Findings& findings) {
  // What a sweep's first setting varies comes first, and so hides the option's own value.
  Record in_force = findings.settings.empty() ? Record() : findings.settings.front();
  in_force.insert(in_force.end(), options.begin(), options.end());

  Paragraph p(std::move(in_force));
  p << "The screen was analysed with guidesweep " << version() << " ({protocol} protocol). ";
  describe_data(p);
  describe_training(p);
  p << "Each comparison's p-value joins a held-out test of a network to tests of single genes and of gene "
       "modules, "
       "all adjusted for library size and batch. Hits were called at a false discovery rate of {fdr} "
       "(Benjamini–Hochberg).";
  const auto fakes = std::ranges::count_if(findings.comparisons,
                                           [](const auto& c) { return c.calibration && c.setting == 0; });
  if (fakes > 0)
    p << fmt::format(" As a check, the same analysis was run on fake targets made of control cells (n = {}).",
                     fakes);
  if (findings.settings.size() > 1)
    p << fmt::format(" These are the first of the {} settings of a sweep.", findings.settings.size());
  return p.text();
}

}  // namespace guidesweep::results
