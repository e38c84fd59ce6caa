#include "run_claim.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "guidesweep/base/error.hpp"
#include "run_identity.hpp"

namespace guidesweep::cluster {

namespace fs = std::filesystem;

RunClaim::RunClaim(const RunRequest& request, const io::Dataset& dataset, Manifest manifest)
    : folder_(request.run.out), options_(request.run), manifest_(std::move(manifest)) {
  new_folders_.emplace(folder_.path(), "--out");
  if (!options_.dry_run) lock_.emplace(folder_);
  earlier_ = folder_.manifest();
  if (earlier_)
    std::tie(manifest_.files, manifest_.checksums) = std::tie(earlier_->files, earlier_->checksums);
  compare();

  auto inputs = dataset.files;
  inputs.insert(inputs.end(), request.side_files.begin(), request.side_files.end());
  if (!(resumes_ && earlier_->finished)) refuse_foreign_files(inputs);
}

void RunClaim::compare() {
  if (!earlier_) return;
  if (const std::string other = other_version(*earlier_); !other.empty() && !earlier_->finished) {
    reason_to_refit_ =
        fmt::format("its unfinished run is from {}, whose journal is of no use to this version", other);
    return;
  }
  const auto changes = differences(*earlier_, manifest_);
  if (!changes.empty() && !options_.overwrite) {
    throw InputError("{} holds another run:\n  {}\nChoose another --out, or give --overwrite to replace it.",
                     folder_.path().string(), fmt::join(changes, "\n  "));
  }
  if (changes.empty() && earlier_->finished && !options_.overwrite) {
    Manifest expected = manifest_;
    expected.seal = earlier_->seal;
    reason_to_refit_ = folder_.damage(expected);
  }
  // An unfinished run resumes even under --overwrite, or a requeued job would start afresh for ever.
  resumes_ = changes.empty() && !(earlier_->finished && (options_.overwrite || !reason_to_refit_.empty()));
}

void RunClaim::refuse_foreign_files(const std::vector<fs::path>& inputs) const {
  const auto refuse_input = [&](const fs::path& file, const char* option) {
    if (fs::exists(file) &&
        std::ranges::any_of(inputs, [&](const fs::path& input) { return fs::equivalent(input, file); })) {
      throw InputError("{} is an input, and the results would replace it. Choose another {}.", file.string(),
                       option);
    }
  };
  for (const std::string& name : publish::published_names()) {
    refuse_input(folder_.path() / name, "--out");
    folder_.check_replaceable(manifest_, name, options_.overwrite);
  }
  for (const std::string& file : manifest_.exports) {
    refuse_input(file, "name");
    if (!fs::exists(file) || options_.overwrite ||
        (earlier_ && std::ranges::count(earlier_->exports, file) > 0))
      continue;
    throw InputError("{}: the file exists. Choose another name, or add --overwrite.", file);
  }
}

void RunClaim::check_matrix(const data::MatrixSummary& summary) {
  add_matrix(manifest_, summary);
  compare();
  matrix_checked_ = true;
}

bool RunClaim::is_finished() const {
  return resumes_ && earlier_->finished && (matrix_checked_ || earlier_->stamps == manifest_.stamps);
}

bool RunClaim::shows(const std::string& view) const {
  return earlier_->view == view && std::ranges::all_of(earlier_->files, [&](const auto& name) {
           return fs::exists(folder_.path() / name);
         });
}

void RunClaim::begin() {
  if (options_.dry_run || std::exchange(begun_, true)) return;
  if (!resumes_) {
    fs::remove_all(folder_.journals());
  } else if (std::string& sets = manifest_.instruction_sets;
             earlier_->instruction_sets.find(sets) == std::string::npos) {
    sets = earlier_->instruction_sets + ' ' + sets;
  } else {
    sets = earlier_->instruction_sets;
    return;
  }
  folder_.write(manifest_);
}

void RunClaim::finish(const std::string& view) {
  if (is_finished()) manifest_ = *earlier_;
  folder_.install_pending(manifest_, options_.overwrite);
  manifest_.view = view;
  manifest_.finished = true;
  folder_.write(manifest_);
}

void RunClaim::withdraw() {
  if (options_.dry_run) return;
  std::error_code ignored;
  if (!earlier_ || earlier_->finished) fs::remove_all(folder_.work(), ignored);
}

}  // namespace guidesweep::cluster
